"""The operators of QR, the pseudo-inverse and least squares, and their derivatives."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._failures import SVD_FAILED, not_finite
from .._families import qr as _qr
from .._families import rank as _rank
from ._formulas import halved_lower
from ._operators import Differentiable, Operator
from ._solves import lower_solve, upper_solve

qr = Differentiable("qr", _qr.reduced)
complete_qr = Differentiable("complete_qr", _qr.complete)
qr_r = Differentiable("qr_r", _qr.r_alone)
_qr_backward = Operator("qr_backward", _qr.backward)


def _check_square_enough(q: Tensor, r: Tensor) -> None:
    if q.shape[-1] > r.shape[-1]:
        raise RuntimeError("The complete QR of a matrix with more rows than columns has no derivative")


@qr.tangents
@complete_qr.tangents
def _qr_tangents(q: Tensor, r: Tensor, da: Tensor) -> tuple[Tensor, Tensor]:
    _check_square_enough(q, r)
    k = q.shape[-1]
    scaled = lower_solve(r[..., :k].mT, da[..., :k].mT).mT
    turned = q.mH @ scaled
    lower = halved_lower(turned)  # R's diagonal stays real
    rotation = lower - lower.mH
    return scaled - q @ (turned - rotation), (q.mH @ da - rotation @ r).triu()


@qr.gradients
@complete_qr.gradients
def _qr_gradients(q: Tensor, r: Tensor, dq: Tensor | None, dr: Tensor | None) -> Tensor:
    _check_square_enough(q, r)
    k = q.shape[-1]
    dq, dr = torch.zeros_like(q) if dq is None else dq, torch.zeros_like(r) if dr is None else dr.triu()
    turned = q.mH @ dq
    mixed = turned - dr @ r.mH
    scaled = dq + q @ (halved_lower(mixed - mixed.mH) - turned)
    return q @ dr + pad(upper_solve(r[..., :k], scaled.mH).mH, (0, r.shape[-1] - k))


@qr.first_gradients
@complete_qr.first_gradients
def _(q: Tensor, r: Tensor, dq: Tensor | None, dr: Tensor | None) -> Tensor:
    return (_qr_backward if r.shape[-2] == r.shape[-1] else _qr_gradients)(q, r, dq, dr)


@qr_r.tangents
def _(a: Tensor, da: Tensor) -> Tensor:
    q, r, _ = qr(a)
    return _qr_tangents(q, r, da)[1]


@qr_r.gradients
def _(a: Tensor, dr: Tensor) -> Tensor:
    q, r, _ = qr(a)
    return _qr_gradients(q, r, None, dr)


# As PyTorch's, the derivatives of these two are those among matrices of the same rank.
pinv = Differentiable("pinv", _rank.pinv, "bool hermitian", SVD_FAILED.unless(not_finite))
lstsq = Differentiable("lstsq", _rank.min_norm, "float cutoff", SVD_FAILED.unless(not_finite))
_lstsq_backward = Operator("lstsq_backward", _rank.lstsq_backward, "float cutoff")


def _whole(a: Tensor, hermitian: bool) -> Tensor:
    return halved_lower(a) + halved_lower(a).mH if hermitian else a


@pinv.tangents
def _pinv_tangent(a: Tensor, x: Tensor, da: Tensor, hermitian: bool) -> Tensor:
    """No product on the way is larger than A."""
    if a.shape[-2] < a.shape[-1]:
        return _pinv_tangent(a.mT, x.mT, da.mT, False).mT
    a, k = _whole(a, hermitian), x @ da
    return (k.mH - x @ a @ k.mH - k) @ x + x @ x.mH @ (da.mH - da.mH @ a @ x)


@pinv.gradients
def _pinv_gradient(a: Tensor, x: Tensor, dx: Tensor, hermitian: bool) -> Tensor:
    if a.shape[-2] < a.shape[-1]:
        return _pinv_gradient(a.mT, x.mT, dx.mT, False).mT
    a, k = _whole(a, hermitian), x @ dx.mH
    return x.mH @ (k - k @ (x @ a) - k.mH) + (dx.mH - a @ k) @ (x @ x.mH)


def _inverse(a: Tensor, cutoff: float) -> Tensor:
    rtol = _rank.default_cutoff(a.shape, torch.finfo(a.dtype).eps) if cutoff < 0 else cutoff
    return pinv(a, a.real.new_zeros(()), a.real.new_full((), rtol), False, False)[0]


@lstsq.tangents
def _(a: Tensor, b: Tensor, x: Tensor, da: Tensor, db: Tensor, cutoff: float) -> Tensor:
    inverse = _inverse(a, cutoff)
    free = da.mH @ (inverse.mH @ x)
    return inverse @ (db - da @ x + inverse.mH @ (da.mH @ (b - a @ x)) - a @ free) + free


@lstsq.gradients
def _(a: Tensor, b: Tensor, x: Tensor, dx: Tensor, cutoff: float) -> tuple[Tensor, Tensor]:
    return _rank.lstsq_gradients(a, b, x, dx, _inverse(a, cutoff))


@lstsq.first_gradients
def _(a: Tensor, b: Tensor, x: Tensor, rank: Tensor, dx: Tensor, cutoff: float) -> tuple[Tensor, Tensor]:
    return _lstsq_backward(a, b, x, rank, dx, cutoff)
