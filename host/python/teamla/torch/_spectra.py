"""The operators of eigenproblems, the SVD, polar and the symmetric functions, and their derivatives."""

from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._failures import EIGH_FAILED, OUT_OF_DOMAIN, SVD_FAILED, lower_not_finite, not_finite
from .._families import eigh as _eigh
from .._families import functions as _functions
from .._families import svd as _svd
from ._formulas import diagonal_mask, no_further, skew, symmetric, with_value
from ._operators import Differentiable, Operator

Slope: TypeAlias = Tensor | None  # of a result that the loss may not use

_EIGH_FAILED = EIGH_FAILED.unless(lower_not_finite)
_SVD_FAILED = SVD_FAILED.unless(not_finite)


def _errors(values: Tensor, vectors: Tensor) -> Tensor:
    """Of the values, roughly. In a graded matrix, those of the small ones are small too."""
    squares = vectors.detach().square()
    return 2 * torch.finfo(values.dtype).eps * (squares.mT @ (squares @ values.detach().abs()[..., None]))


def _reciprocals(divisors: Tensor, errors: Tensor | float, undetermined: float) -> Tensor:
    """No invariance holds for a second derivative, so a term that is lost has NaN for its own, as the root of 0 has."""
    is_lost = divisors.abs() <= errors
    lost = undetermined + 0 * torch.where(is_lost, divisors - divisors.detach(), 1).sqrt()
    return torch.where(is_lost, lost, 1 / torch.where(is_lost, 1, divisors))


def _over_pairs(values: Tensor, errors: Tensor, undetermined: float, sign: int = -1) -> Tensor:
    """1 / (value j - value i), or of their sum, with zeros on the diagonal."""
    divisors = torch.where(diagonal_mask(values), torch.inf, values[..., None, :] + sign * values[..., None])
    return _reciprocals(divisors, errors + errors.mT, undetermined)


def _values_tangent(turned: Tensor, rotation: Tensor, invariant: bool) -> Tensor:
    """Its own derivative needs the terms that were lost, so it inherits their NaN."""
    return torch.linalg.diagonal(turned) + (0 * rotation.sum(-1) if invariant else 0)


def _undetermined(invariant: bool) -> float:
    return 0.0 if invariant else torch.nan


# As PyTorch's, they read the lower triangle, and their derivatives are those among symmetric matrices.
eigh = Differentiable("eigh", _eigh.eigh, failure=_EIGH_FAILED, hint="bool invariant")
eigvalsh = Differentiable("eigvalsh", _eigh.eigvalsh, failure=_EIGH_FAILED)
_eigh_backward = Operator("eigh_backward", _eigh.backward, "bool invariant")


@eigh.tangents
def _(w: Tensor, v: Tensor, da: Tensor, invariant: bool) -> tuple[Tensor, Tensor]:
    turned = v.mT @ symmetric(da) @ v
    rotation = turned * _over_pairs(w, _errors(w, v), _undetermined(invariant))
    return _values_tangent(turned, rotation, invariant), v @ rotation


@eigh.gradients
def _(w: Tensor, v: Tensor, info: Tensor, dw: Slope, dv: Slope, invariant: bool) -> Tensor:
    middle = torch.diag_embed(torch.zeros_like(w) if dw is None else dw)
    if dv is not None or invariant:
        middle = middle + (0 if dv is None else skew(v.mT @ dv)) * _over_pairs(w, _errors(w, v) * invariant, 0)
    return with_value(_eigh_backward(w, v, info, dw, dv, invariant), v @ middle @ v.mT)


@eigh.first_gradients
def _(w: Tensor, v: Tensor, info: Tensor, dw: Slope, dv: Slope, invariant: bool) -> Tensor:
    return _eigh_backward(w, v, info, dw, dv, invariant)


@eigvalsh.tangents
def _(a: Tensor, da: Tensor) -> Tensor:
    v = eigh(a, False, False)[1]
    return (v * (da @ v)).sum(-2)


@eigvalsh.gradients
def _(a: Tensor, dw: Tensor) -> Tensor:
    v = eigh(a, False, False)[1]
    return v * dw[..., None, :] @ v.mT


svd = Differentiable("svd", _svd.reduced, failure=_SVD_FAILED, hint="bool invariant")
full_svd = Differentiable("full_svd", _svd.full, failure=_SVD_FAILED, hint="bool invariant")
svdvals = Differentiable("svdvals", _svd.values, failure=_SVD_FAILED)
_svd_backward = Operator("svd_backward", _svd.backward, "bool invariant")


def _reduced(r: int, u: Slope, vh: Slope) -> tuple[Slope, Slope]:
    """U and V. As in PyTorch, the vectors that only complete a basis have no derivatives."""
    return None if u is None else u.narrow(-1, 0, r), None if vh is None else vh.narrow(-2, 0, r).mT


@svd.tangents
@full_svd.tangents
def _(u: Tensor, s: Tensor, vh: Tensor, da: Tensor, invariant: bool) -> tuple[Tensor, Tensor, Tensor]:
    r, lost = s.shape[-1], _undetermined(invariant)
    left, right = u[..., :r], vh[..., :r, :].mT
    errors = torch.minimum(_errors(s, left), _errors(s, right))
    turned = left.mT @ da @ right
    together = symmetric(turned) * _over_pairs(s, errors, lost)
    apart = skew(turned) * _over_pairs(s, errors, lost, 1)
    du, dv = left @ (together + apart), right @ (together - apart)
    if da.shape[-2] > r:
        du = du + (da @ right - left @ turned) * _reciprocals(s[..., None, :], errors.mT, lost)
    if da.shape[-1] > r:
        dv = dv + (da.mT @ left - right @ turned.mT) * _reciprocals(s[..., None, :], errors.mT, lost)
    ds = _values_tangent(turned, together, invariant)
    return pad(du, (0, u.shape[-1] - r)), ds, pad(dv, (0, vh.shape[-2] - r)).mT


@svd.first_gradients
@full_svd.first_gradients
def _svd_by_the_library(
    u: Tensor, s: Tensor, vh: Tensor, info: Tensor, du: Slope, ds: Slope, dvh: Slope, invariant: bool
) -> Tensor:
    (left, right), (dleft, dright) = _reduced(s.shape[-1], u, vh), _reduced(s.shape[-1], du, dvh)
    return _svd_backward(left, s, right, info, dleft, ds, dright, invariant)


@svd.gradients
@full_svd.gradients
def _(u: Tensor, s: Tensor, vh: Tensor, info: Tensor, du: Slope, ds: Slope, dvh: Slope, invariant: bool) -> Tensor:
    r = s.shape[-1]
    left, right = u[..., :r], vh[..., :r, :].mT
    errors = torch.minimum(_errors(s, left), _errors(s, right)) * invariant
    da = left * (0 if ds is None else ds[..., None, :]) @ right.mT

    def through(vectors: Tensor, given: Slope) -> Tensor:
        gradient = torch.zeros_like(vectors) if given is None else given
        turned = vectors.mT @ gradient
        within = vectors @ (skew(turned) * (_over_pairs(s, errors, 0) + _over_pairs(s, errors, 0, 1)))
        if vectors.shape[-2] == r:
            return within
        return within + (gradient - vectors @ turned) * _reciprocals(s[..., None, :], errors.mT, 0)

    if du is not None or dvh is not None or invariant:
        dleft, dright = _reduced(r, du, dvh)
        da = da + through(left, dleft) @ right.mT + left @ through(right, dright).mT
    return with_value(_svd_by_the_library(u, s, vh, info, du, ds, dvh, invariant), da)


@svdvals.tangents
def _(a: Tensor, da: Tensor) -> Tensor:
    u, _, vh, _ = svd(a, False, False)
    return (u * (da @ vh.mT)).sum(-2)


@svdvals.gradients
def _(a: Tensor, ds: Tensor) -> Tensor:
    u, _, vh, _ = svd(a, False, False)
    return u * ds[..., None, :] @ vh


polar = Differentiable("polar", _svd.polar, "bool proper", failure=_SVD_FAILED, hint="bool invariant")
_polar_backward = Operator("polar_backward", _svd.polar_backward, "bool invariant")
_turn = Differentiable("polar_turn", _svd.polar_turn, "bool invariant")


@polar.tangents
def _(r: Tensor, h: Tensor, info: Tensor, da: Tensor, invariant: bool) -> tuple[Tensor, Tensor]:
    turned = r.mT @ da
    y = _turn(h, turned, info, invariant)
    return r @ y, symmetric(turned - y @ h)


@polar.gradients
def _(r: Tensor, h: Tensor, info: Tensor, dr: Slope, dh: Slope, invariant: bool) -> Tensor:
    stretch = torch.zeros_like(h) if dh is None else symmetric(dh)
    da = r @ (stretch + _turn(h, (0 if dr is None else r.mT @ dr) - stretch @ h, info, invariant or dr is None))
    return with_value(_polar_backward(r, h, info, dr, dh, invariant), da)


@polar.first_gradients
def _(r: Tensor, h: Tensor, info: Tensor, dr: Slope, dh: Slope, invariant: bool) -> Tensor:
    return _polar_backward(r, h, info, dr, dh, invariant)


@_turn.tangents
def _(h: Tensor, y: Tensor, info: Tensor, dh: Tensor, dk: Tensor) -> Tensor:
    return _turn(h, dk - symmetric(dh) @ y, info, False)


@_turn.gradients
def _(h: Tensor, y: Tensor, info: Tensor, dy: Tensor) -> tuple[Tensor, Tensor]:
    dk = _turn(h, dy, info, False)
    return symmetric(dk @ y), dk


_FUNCTION = "int function, float power"
symmetric_function = Differentiable("symmetric_function", _functions.apply, _FUNCTION, OUT_OF_DOMAIN.unless(not_finite))
_first = Differentiable("symmetric_function_backward", _functions.first, _FUNCTION)
_second = Differentiable("symmetric_function_second", _functions.second, _FUNCTION)


@symmetric_function.tangents
def _(a: Tensor, da: Tensor, function: int, power: float) -> Tensor:
    return _first(a, da, function, power)


@symmetric_function.gradients
def _(a: Tensor, df: Tensor, function: int, power: float) -> Tensor:
    return _first(a, df, function, power)


@_first.tangents
def _(a: Tensor, e: Tensor, da: Tensor, de: Tensor, function: int, power: float) -> Tensor:
    return _second(no_further(a), e, da, function, power) + _first(a, de, function, power)


@_first.gradients
def _(a: Tensor, e: Tensor, dfirst: Tensor, function: int, power: float) -> tuple[Tensor, Tensor]:
    return _second(no_further(a), e, dfirst, function, power), _first(a, dfirst, function, power)


@_second.tangents
def _(a: Tensor, e: Tensor, g: Tensor, de: Tensor, dg: Tensor, function: int, power: float) -> Tensor:
    return _second(a, de, g, function, power) + _second(a, e, dg, function, power)


@_second.gradients
def _(a: Tensor, e: Tensor, g: Tensor, dsecond: Tensor, function: int, power: float) -> tuple[Tensor, Tensor, Tensor]:
    return torch.zeros_like(a), _second(a, dsecond, g, function, power), _second(a, e, dsecond, function, power)
