"""The operators of eigenproblems, the SVD, polar and the symmetric functions, and their derivatives."""

from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._failures import EIGH_FAILED, OUT_OF_DOMAIN, SVD_FAILED, lower_not_finite, not_finite
from .._families import eigh as _eigh
from .._families import functions as _functions
from .._families import svd as _svd
from ._formulas import diagonal_mask, hermitian, no_further, skew, with_value
from ._operators import Differentiable, Operator

Slope: TypeAlias = Tensor | None  # of a result that the loss may not use

_EIGH_FAILED = EIGH_FAILED.unless(lower_not_finite)
_SVD_FAILED = SVD_FAILED.unless(not_finite)


def _errors(values: Tensor, vectors: Tensor) -> Tensor:
    """Of the values, roughly. In a graded matrix, those of the small ones are small too."""
    squares = vectors.detach().abs().square()
    return 2 * torch.finfo(values.dtype).eps * (squares.mT @ (squares @ values.detach().abs()[..., None]))


def _reciprocals(divisors: Tensor, errors: Tensor | float, undetermined: float) -> Tensor:
    """No invariance holds for a second derivative, so a term that is lost has NaN for its own, as the root of 0 has."""
    is_lost = divisors.abs() <= errors
    lost = undetermined + 0 * torch.where(is_lost, divisors - divisors.detach(), 1).sqrt()
    return torch.where(is_lost, lost, 1 / torch.where(is_lost, 1, divisors))


def _over_gaps(values: Tensor, errors: Tensor, undetermined: float) -> Tensor:
    """1 / (value j - value i), with zeros on the diagonal."""
    gaps = torch.where(diagonal_mask(values), torch.inf, values[..., None, :] - values[..., None])
    return _reciprocals(gaps, errors + errors.mT, undetermined)


def _over_sums(values: Tensor, errors: Tensor, undetermined: float, is_complex: bool) -> Tensor:
    """1 / (value j + value i). The diagonal turns a pair of vectors against each other, which real ones cannot do."""
    sums = values[..., None, :] + values[..., None]
    sums = sums if is_complex else torch.where(diagonal_mask(values), torch.inf, sums)
    return _reciprocals(sums, errors + errors.mT, undetermined)


# The usual formulas leave a complex vector's phase free. Ours is fixed, since its largest component stays real.


def _phase_gradient(vectors: Tensor) -> Tensor:
    """For each column, that of the angle by which a small change turns its largest component."""
    parts = vectors.real
    if not parts.shape[-1]:
        return vectors
    row = parts.argmax(-2, keepdim=True)
    is_largest = torch.arange(parts.shape[-2], device=parts.device)[:, None] == row
    return is_largest * (1j / parts.gather(-2, row))


def _dots(a: Tensor, b: Tensor) -> Tensor:
    """Of the columns, as a row."""
    return (a.conj() * b).sum(-2, keepdim=True)


def _turn_back(vectors: Tensor, tangent: Tensor) -> Tensor:
    """The factor of each column that a tangent needs added, to keep that component real."""
    return -1j * _dots(_phase_gradient(vectors), tangent).real


def _at_fixed_phases(vectors: Tensor, gradient: Slope, dots: Tensor) -> Tensor:
    """The gradient of the loss that first fixes the phases itself. `dots` are of all that turns with its gradient."""
    return (0 if gradient is None else gradient) - dots.imag * _phase_gradient(vectors)


def _values_tangent(turned: Tensor, rotation: Tensor, invariant: bool) -> Tensor:
    """Its own derivative needs the terms that were lost, so it inherits their NaN."""
    return torch.linalg.diagonal(turned).real + (0 * rotation.real.sum(-1) if invariant else 0)


def _undetermined(invariant: bool) -> float:
    return 0.0 if invariant else torch.nan


# As PyTorch's, they read the lower triangle, and their derivatives are those among Hermitian matrices.
eigh = Differentiable("eigh", _eigh.eigh, failure=_EIGH_FAILED, hint="bool invariant")
eigvalsh = Differentiable("eigvalsh", _eigh.eigvalsh, failure=_EIGH_FAILED)
_eigh_backward = Operator("eigh_backward", _eigh.backward, "bool invariant")


@eigh.tangents
def _(w: Tensor, v: Tensor, da: Tensor, invariant: bool) -> tuple[Tensor, Tensor]:
    turned = v.mH @ hermitian(da) @ v
    rotation = turned * _over_gaps(w, _errors(w, v), _undetermined(invariant))
    dv = v @ rotation
    return _values_tangent(turned, rotation, invariant), dv + v * _turn_back(v, dv) if v.is_complex() else dv


def _eigenvectors_slope(v: Tensor, dv: Slope) -> Slope:
    return _at_fixed_phases(v, dv, _dots(v, dv)) if dv is not None and v.is_complex() else dv


@eigh.gradients
def _(w: Tensor, v: Tensor, info: Tensor, dw: Slope, dv: Slope, invariant: bool) -> Tensor:
    middle, dv = torch.diag_embed(torch.zeros_like(w) if dw is None else dw).to(v.dtype), _eigenvectors_slope(v, dv)
    if dv is not None or invariant:
        middle = middle + (0 if dv is None else skew(v.mH @ dv)) * _over_gaps(w, _errors(w, v) * invariant, 0)
    return with_value(_eigh_backward(w, v, info, dw, dv, invariant), v @ middle @ v.mH)


@eigh.first_gradients
def _(w: Tensor, v: Tensor, info: Tensor, dw: Slope, dv: Slope, invariant: bool) -> Tensor:
    return _eigh_backward(w, v, info, dw, _eigenvectors_slope(v, dv), invariant)


@eigvalsh.tangents
def _(a: Tensor, da: Tensor) -> Tensor:
    v = eigh(a, False, False)[1]
    return (v.conj() * (da @ v)).sum(-2).real


@eigvalsh.gradients
def _(a: Tensor, dw: Tensor) -> Tensor:
    v = eigh(a, False, False)[1]
    return v * dw[..., None, :] @ v.mH


svd = Differentiable("svd", _svd.reduced, failure=_SVD_FAILED, hint="bool invariant")
full_svd = Differentiable("full_svd", _svd.full, failure=_SVD_FAILED, hint="bool invariant")
svdvals = Differentiable("svdvals", _svd.values, failure=_SVD_FAILED)
_svd_backward = Operator("svd_backward", _svd.backward, "bool invariant")


def _reduced(r: int, u: Slope, vh: Slope) -> tuple[Slope, Slope]:
    """U and V. As in PyTorch, the vectors that only complete a basis have no derivatives."""
    return None if u is None else u.narrow(-1, 0, r), None if vh is None else vh.narrow(-2, 0, r).mH


def _vectors_slopes(left: Tensor, right: Tensor, du: Slope, dvh: Slope) -> tuple[Slope, Slope]:
    """Those of U and V. A pair of vectors turns together."""
    dleft, dright = _reduced(left.shape[-1], du, dvh)
    if not left.is_complex() or (du is None and dvh is None):
        return dleft, dright
    dots = sum(_dots(x, dx) for x, dx in [(left, dleft), (right, dright)] if dx is not None)
    if _svd.is_turned(right.mT.shape):
        return _at_fixed_phases(left, dleft, dots), dright
    return dleft, _at_fixed_phases(right, dright, dots)


@svd.tangents
@full_svd.tangents
def _(u: Tensor, s: Tensor, vh: Tensor, da: Tensor, invariant: bool) -> tuple[Tensor, Tensor, Tensor]:
    r, lost = s.shape[-1], _undetermined(invariant)
    left, right = u[..., :r], vh[..., :r, :].mH
    errors = torch.minimum(_errors(s, left), _errors(s, right))
    turned = left.mH @ da @ right
    together = hermitian(turned) * _over_gaps(s, errors, lost)
    apart = skew(turned) * _over_sums(s, errors, lost, da.is_complex())
    du, dv = left @ (together + apart), right @ (together - apart)
    if da.shape[-2] > r:
        du = du + (da @ right - left @ turned) * _reciprocals(s[..., None, :], errors.mT, lost)
    if da.shape[-1] > r:
        dv = dv + (da.mH @ left - right @ turned.mH) * _reciprocals(s[..., None, :], errors.mT, lost)
    if da.is_complex():
        back = _turn_back(left, du) if _svd.is_turned(da.shape) else _turn_back(right, dv)
        du, dv = du + left * back, dv + right * back
    ds = _values_tangent(turned, together, invariant)
    return pad(du, (0, u.shape[-1] - r)), ds, pad(dv, (0, vh.shape[-2] - r)).mH


@svd.first_gradients
@full_svd.first_gradients
def _(u: Tensor, s: Tensor, vh: Tensor, info: Tensor, du: Slope, ds: Slope, dvh: Slope, invariant: bool) -> Tensor:
    left, right = _reduced(s.shape[-1], u, vh)
    dleft, dright = _vectors_slopes(left, right, du, dvh)
    return _svd_backward(left, s, right, info, dleft, ds, dright, invariant)


@svd.gradients
@full_svd.gradients
def _(u: Tensor, s: Tensor, vh: Tensor, info: Tensor, du: Slope, ds: Slope, dvh: Slope, invariant: bool) -> Tensor:
    r = s.shape[-1]
    left, right = u[..., :r], vh[..., :r, :].mH
    errors = torch.minimum(_errors(s, left), _errors(s, right)) * invariant
    da = left * (0 if ds is None else ds[..., None, :]) @ right.mH

    def through(vectors: Tensor, given: Slope) -> Tensor:
        gradient = torch.zeros_like(vectors) if given is None else given
        turned = vectors.mH @ gradient
        within = vectors @ (skew(turned) * (_over_gaps(s, errors, 0) + _over_sums(s, errors, 0, u.is_complex())))
        if vectors.shape[-2] == r:
            return within
        return within + (gradient - vectors @ turned) * _reciprocals(s[..., None, :], errors.mT, 0)

    dleft, dright = _vectors_slopes(left, right, du, dvh)
    if du is not None or dvh is not None or invariant:
        da = da + through(left, dleft) @ right.mH + left @ through(right, dright).mH
    return with_value(_svd_backward(left, s, right, info, dleft, ds, dright, invariant), da)


@svdvals.tangents
def _(a: Tensor, da: Tensor) -> Tensor:
    u, _, vh, _ = svd(a, False, False)
    return (u.conj() * (da @ vh.mH)).sum(-2).real


@svdvals.gradients
def _(a: Tensor, ds: Tensor) -> Tensor:
    u, _, vh, _ = svd(a, False, False)
    return u * ds[..., None, :] @ vh


polar = Differentiable("polar", _svd.polar, "bool proper", failure=_SVD_FAILED, hint="bool invariant")
_polar_backward = Operator("polar_backward", _svd.polar_backward, "bool invariant")
_turn = Differentiable("polar_turn", _svd.polar_turn, "bool invariant")


@polar.tangents
def _(r: Tensor, h: Tensor, info: Tensor, da: Tensor, invariant: bool) -> tuple[Tensor, Tensor]:
    turned = r.mH @ da
    y = _turn(h, turned, info, invariant)
    return r @ y, hermitian(turned - y @ h)


@polar.gradients
def _(r: Tensor, h: Tensor, info: Tensor, dr: Slope, dh: Slope, invariant: bool) -> Tensor:
    stretch = torch.zeros_like(h) if dh is None else hermitian(dh)
    da = r @ (stretch + _turn(h, (0 if dr is None else r.mH @ dr) - stretch @ h, info, invariant or dr is None))
    return with_value(_polar_backward(r, h, info, dr, dh, invariant), da)


@polar.first_gradients
def _(r: Tensor, h: Tensor, info: Tensor, dr: Slope, dh: Slope, invariant: bool) -> Tensor:
    return _polar_backward(r, h, info, dr, dh, invariant)


@_turn.tangents
def _(h: Tensor, y: Tensor, info: Tensor, dh: Tensor, dk: Tensor) -> Tensor:
    return _turn(h, dk - hermitian(dh) @ y, info, False)


@_turn.gradients
def _(h: Tensor, y: Tensor, info: Tensor, dy: Tensor) -> tuple[Tensor, Tensor]:
    dk = _turn(h, dy, info, False)
    return hermitian(dk @ y), dk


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
