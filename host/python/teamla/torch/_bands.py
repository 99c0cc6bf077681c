"""The operators of tridiagonal, banded and block-tridiagonal systems, and their derivatives.

With W = A' \\ dX, the gradient of A is -W X', of which each takes the entries that it stores.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._families import bands as _bands
from ._formulas import hermitian
from ._operators import Differentiable, Operator

Gradients = tuple[Tensor | None, ...]
Wanted = tuple[bool, ...]

_WIDTHS = "int below, int above"


def _row_products(w: Tensor, x: Tensor) -> Tensor:
    """The diagonal of W X'."""
    return (w * x.conj()).sum(-1)


tridiagonal = Differentiable("solve_tridiagonal", _bands.tridiagonal, failure=_bands.TRIDIAGONAL_FAILED)
_tridiagonal_backward = Operator("solve_tridiagonal_backward", _bands.tridiagonal_backward)


@tridiagonal.tangents
def _(
    below: Tensor,
    diagonal: Tensor,
    above: Tensor,
    x: Tensor,
    dbelow: Tensor,
    ddiagonal: Tensor,
    dabove: Tensor,
    db: Tensor,
) -> Tensor:
    from_before = pad(dbelow[..., None] * x[..., :-1, :], (0, 0, 1, 0))
    from_after = pad(dabove[..., None] * x[..., 1:, :], (0, 0, 0, 1))
    return tridiagonal(below, diagonal, above, db - (from_before + ddiagonal[..., None] * x + from_after), False)[0]


@tridiagonal.gradients
def _(below: Tensor, diagonal: Tensor, above: Tensor, x: Tensor, dx: Tensor, wanted: Wanted) -> Gradients:
    w = tridiagonal(above.conj(), diagonal.conj(), below.conj(), dx, False)[0]
    return (
        -_row_products(w[..., 1:, :], x[..., :-1, :]) if wanted[0] else None,
        -_row_products(w, x) if wanted[1] else None,
        -_row_products(w[..., :-1, :], x[..., 1:, :]) if wanted[2] else None,
        w,
    )


@tridiagonal.first_gradients
def _(below: Tensor, diagonal: Tensor, above: Tensor, x: Tensor, info: Tensor, dx: Tensor) -> Gradients:
    return _tridiagonal_backward(below, diagonal, above, x, dx, info)


# These go band by band, so that no temporary is larger than the bands or X.


def _shifted(a: Tensor, by: int) -> Tensor:
    """Its row i is A's row i + by, or zeros if A has none."""
    if by == 0:
        return a
    head, tail = a[..., :by, :], a[..., by:, :]
    return torch.cat([tail, torch.zeros_like(head)] if by > 0 else [torch.zeros_like(tail), head], -2)


def adjoint(bands: Tensor, below: int) -> Tensor:
    """The bands of A', where A has that many below its diagonal."""
    columns = bands.conj()[..., None].unbind(-3)[::-1]
    return torch.stack([_shifted(band, at - below) for at, band in enumerate(columns)], -3).squeeze(-1)


def _product(bands: Tensor, above: int, x: Tensor) -> Tensor:
    return sum(_shifted(band[..., None] * x, above - at) for at, band in enumerate(bands.unbind(-2)))


def _bands_of_product(w: Tensor, x: Tensor, below: int, above: int) -> Tensor:
    """Those of W X'."""
    return torch.stack([_row_products(_shifted(w, by), x) for by in range(-above, below + 1)], -2)


general = Differentiable("solve_banded", _bands.general, _WIDTHS, _bands.BANDS_FAILED)
_general_backward = Operator("solve_banded_backward", _bands.general_backward, _WIDTHS)


@general.tangents
def _(bands: Tensor, x: Tensor, dbands: Tensor, db: Tensor, below: int, above: int) -> Tensor:
    return general(bands, db - _product(dbands, above, x), below, above, False)[0]


@general.gradients
def _(bands: Tensor, x: Tensor, dx: Tensor, below: int, above: int, wanted: Wanted) -> Gradients:
    w = general(adjoint(bands, below), dx, above, below, False)[0]
    return -_bands_of_product(w, x, below, above) if wanted[0] else None, w


@general.first_gradients
def _(bands: Tensor, x: Tensor, info: Tensor, dx: Tensor, below: int, above: int) -> Gradients:
    return _general_backward(bands, x, dx, info, below, above)


definite = Differentiable("solve_banded_spd", _bands.definite, failure=_bands.LOWER_FAILED)
_definite_backward = Operator("solve_banded_spd_backward", _bands.definite_backward)


def _halved(lower: Tensor) -> Tensor:
    """With half of the diagonal's real part. They and their adjoint add up to the Hermitian matrix."""
    return torch.cat([lower[..., :1, :].real / 2, lower[..., 1:, :]], -2)


@definite.tangents
def _(bands: Tensor, x: Tensor, dbands: Tensor, db: Tensor) -> Tensor:
    half, width = _halved(dbands), bands.shape[-2] - 1
    return definite(bands, db - _product(half, 0, x) - _product(adjoint(half, width), width, x), False)[0]


@definite.gradients
def _(bands: Tensor, x: Tensor, dx: Tensor, wanted: Wanted) -> Gradients:
    w, width = definite(bands, dx, False)[0], bands.shape[-2] - 1
    return -_halved(_bands_of_product(w, x, width, 0) + _bands_of_product(x, w, width, 0)) if wanted[0] else None, w


@definite.first_gradients
def _(bands: Tensor, x: Tensor, info: Tensor, dx: Tensor) -> Gradients:
    return _definite_backward(bands, x, dx, info)


blocks = Differentiable("solve_block_tridiagonal_spd", _bands.blocks, failure=_bands.BLOCKS_FAILED)
_blocks_backward = Operator("solve_block_tridiagonal_spd_backward", _bands.blocks_backward)


@blocks.tangents
def _(below: Tensor, diagonal: Tensor, x: Tensor, dbelow: Tensor, ddiagonal: Tensor, db: Tensor) -> Tensor:
    from_before = pad(dbelow @ x[..., :-1, :, :], (0, 0, 0, 0, 1, 0))
    from_after = pad(dbelow.mH @ x[..., 1:, :, :], (0, 0, 0, 0, 0, 1))
    return blocks(below, diagonal, db - (from_before + hermitian(ddiagonal) @ x + from_after), False)[0]


@blocks.gradients
def _(below: Tensor, diagonal: Tensor, x: Tensor, dx: Tensor, wanted: Wanted) -> Gradients:
    w = blocks(below, diagonal, dx, False)[0]
    return (
        -(w[..., 1:, :, :] @ x[..., :-1, :, :].mH + x[..., 1:, :, :] @ w[..., :-1, :, :].mH) if wanted[0] else None,
        -hermitian(w @ x.mH) if wanted[1] else None,
        w,
    )


@blocks.first_gradients
def _(below: Tensor, diagonal: Tensor, x: Tensor, info: Tensor, dx: Tensor) -> Gradients:
    return _blocks_backward(below, diagonal, x, dx, info)
