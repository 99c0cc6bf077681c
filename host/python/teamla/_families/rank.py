"""Least squares of any rank, the pseudo-inverse and condition numbers."""

from typing import Any

import numpy as np

from .. import _native as native
from .._places import INDEX, Array, DType, Place, Shape, real_type, transposed
from .._stacked import stacked
from . import lu, svd
from .products import SUBTRACT, Adjoint, multiply, product

DEFAULT_CUTOFF = -1.0


def default_cutoff(shape: Shape, eps: float) -> float:
    """The library's own, which follows its rounding errors. It is NumPy's unless the sides differ by more than 64."""
    m, n = shape[-2:]
    return min(max(m, n), min(m, n) + 64) * eps


def eps_of(dtype: DType) -> float:
    return float(np.finfo(dtype).eps)


def lapacks_cutoff(rcond: float | None, precision: DType) -> float:
    """As in LAPACK, an rcond outside (0, 1) stands for the rounding unit."""
    return DEFAULT_CUTOFF if rcond is None else rcond if 0 < rcond < 1 else eps_of(precision) / 2


@stacked("a(m,n), b(m,k?) -> x(n,k?), int rank(), int info()", whole=True)
def min_norm(place: Place, a: Array, b: Array, x: Array, rank: Array, info: Array, cutoff: float) -> None:
    native.lstsq_min_norm(place.context, a, b, x, rank, info, cutoff)
    place.spoil(info, x, rank)


def _singular_values(place: Place, a: Array) -> tuple[Array, Array]:
    stack = a.shape[:-2]
    s, info = place.empty((*stack, min(a.shape[-2:])), real_type(a.dtype)), place.empty(stack, INDEX)
    svd.values.body(place, a, s, info)
    return s, info


@stacked("a(m,n), b(m,k?) -> x(n,k?), real residuals(k), int rank(), real s(r), int info()")
def lstsq(
    place: Place, a: Array, b: Array, x: Array, residuals: Array, rank: Array, s: Array, info: Array, cutoff: float
) -> None:
    min_norm.body(place, a, b, x, rank, info, cutoff)
    place.copy(_singular_values(place, a)[0], s)
    left = place.empty(x.shape[:-2] + b.shape[-2:], x.dtype)
    place.copy(b, left)
    multiply(place, a, x, left, SUBTRACT)
    if place.is_host:
        place.copy_real(np.einsum("...ij,...ij->...j", left.conj(), left), residuals)
    else:
        columns = transposed(left)[..., None]
        place.copy_real(product(place, Adjoint(columns), columns), residuals[..., None, None])


def _scaled_rows(place: Place, a: Array, factors: Array) -> Array:
    if place.is_host:
        return np.asarray(a * factors[..., None])
    scaled = place.empty((*factors.shape, a.shape[-1]), a.dtype)
    multiply(place, factors.astype(a.dtype)[..., None, None], a[..., None, :], scaled[..., None, :])
    return scaled


@stacked("a(m,n), real atol(), real rtol() -> x(n,m), int rank(), int info()", limited="r")
def pinv(place: Place, a: Array, atol: Array, rtol: Array, x: Array, rank: Array, info: Array, hermitian: bool) -> None:
    """Singular values count as zero up to atol, or rtol times the largest."""
    stack, (m, n), r = a.shape[:-2], a.shape[-2:], min(a.shape[-2:])
    u, vh = place.empty((*stack, m, r), a.dtype), place.empty((*stack, r, n), a.dtype)
    s, codes = place.empty((*stack, r), real_type(a.dtype)), place.empty(stack, INDEX)
    svd.reduced.body(place, a, u, s, vh, codes, hermitian)
    s = place.fetch(s)
    with np.errstate(all="ignore"):
        kept = s > np.maximum(place.fetch(atol)[..., None], place.fetch(rtol)[..., None] * s[..., :1])
        scaled = _scaled_rows(place, vh, np.where(kept, 1 / s, 0))
    multiply(place, Adjoint(scaled), Adjoint(u), x)
    place.copy(np.asarray(kept @ np.ones(r, INDEX)), rank)
    place.copy(codes, info)
    place.spoil(info, x, rank)


def _norm(a: Array, p: Any) -> Any:
    return svd.values(a)[0].sum(axis=-1) if p == "nuc" else np.linalg.norm(a, p, axis=(-2, -1))


def _settle(place: Place, a: Array, ratio: Array, cond: Array) -> None:
    if np.isnan(ratio).any():
        ratio = np.where(np.isnan(ratio) & ~np.isnan(place.fetch(a)).any(axis=(-2, -1)), np.inf, ratio)
    place.copy(np.asarray(ratio), cond)


@stacked("a(m,n) -> real cond(), int info()", limited="r")
def cond_by_svd(place: Place, a: Array, cond: Array, info: Array, p: Any) -> None:
    s, codes = _singular_values(place, a)
    place.copy(codes, info)
    s = place.fetch(s)
    with np.errstate(all="ignore"):
        _settle(place, a, s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1], cond)


@stacked("a(n,n) -> real cond(), int info()", host_only=True)
def cond_by_inverse(place: Place, a: Array, cond: Array, info: Array, p: Any) -> None:
    inverse, info[...] = lu.inv(a)
    with np.errstate(all="ignore"):
        _settle(place, a, _norm(a, p) * _norm(inverse, p), cond)


def _h(a: Any) -> Any:
    return a.conj().mT


def lstsq_gradients(a: Any, b: Any, x: Any, dx: Any, inverse: Any) -> tuple[Any, Any]:
    """Among matrices of A's rank, from its pseudo-inverse. For arrays or tensors."""
    db = _h(inverse) @ dx
    return (b - a @ x) @ _h(inverse @ db) - db @ _h(x) + _h(inverse) @ x @ _h(dx - _h(a) @ db), db


@stacked("a(m,n), b(m,k), x(n,k), int rank(), dx(n,k) -> da(m,n), db(m,k)", adds=True)
def lstsq_backward(
    place: Place, a: Array, b: Array, x: Array, rank: Array, dx: Array, da: Array, db: Array, cutoff: float
) -> None:
    if (place.fetch(rank) == a.shape[-1]).all():
        native.lstsq_backward(place.context, a, b, x, dx, da, db)
        return
    if not place.is_host:
        return lstsq_backward.through_host(place, a, b, x, rank, dx, da, db, cutoff)
    rtol = default_cutoff(a.shape, eps_of(a.dtype)) if cutoff < 0 else cutoff
    with np.errstate(all="ignore"):
        da[...], db[...] = lstsq_gradients(a, b, x, dx, pinv(a, 0, rtol, options=(False,))[0])
