"""Least squares of any rank, the pseudo-inverse and condition numbers. For host arrays."""

from typing import Any

import numpy as np

from .. import _native as native
from .._places import INDEX, Array, DType, Place, Shape
from .._stacked import stacked
from . import lu, svd
from .products import SET, SUBTRACT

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
    place.spoil(info, x)
    np.copyto(rank, -1, where=info != 0)


@stacked("a(m,n), b(m,k?) -> x(n,k?), residuals(k), int rank(), s(r), int info()")
def lstsq(
    place: Place, a: Array, b: Array, x: Array, residuals: Array, rank: Array, s: Array, info: Array, cutoff: float
) -> None:
    min_norm.body(place, a, b, x, rank, info, cutoff)
    s[...] = svd.values(a)[0]
    left = np.broadcast_to(b, x.shape[:-2] + b.shape[-2:]).copy()
    native.matmul(place.context, a, x, left, SUBTRACT)
    np.einsum("...ij,...ij->...j", left, left, out=residuals)


@stacked("a(m,n), atol(), rtol() -> x(n,m), int rank(), int info()", limited="r")
def pinv(place: Place, a: Array, atol: Array, rtol: Array, x: Array, rank: Array, info: Array, hermitian: bool) -> None:
    """Singular values count as zero up to atol, or rtol times the largest."""
    u, s, vh, info[...] = svd.reduced(a, options=(hermitian,))
    with np.errstate(all="ignore"):
        kept = s > np.maximum(atol[..., None], rtol[..., None] * s[..., :1])
        native.matmul(place.context, vh.mT * np.where(kept, 1 / s, 0)[..., None, :], u.mT, x, SET)
    rank[...] = np.where(info, -1, kept @ np.ones(s.shape[-1], INDEX))
    place.spoil(info, x)


def _norm(a: Array, p: Any) -> Any:
    return svd.values(a)[0].sum(axis=-1) if p == "nuc" else np.linalg.norm(a, p, axis=(-2, -1))


def _settle(a: Array, ratio: Array, cond: Array) -> None:
    cond[...] = ratio
    if np.isnan(ratio).any():
        cond[np.isnan(ratio) & ~np.isnan(a).any(axis=(-2, -1))] = np.inf


@stacked("a(m,n) -> cond(), int info()", limited="r")
def cond_by_svd(place: Place, a: Array, cond: Array, info: Array, p: Any) -> None:
    s, info[...] = svd.values(a)
    with np.errstate(all="ignore"):
        _settle(a, s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1], cond)


@stacked("a(n,n) -> cond(), int info()")
def cond_by_inverse(place: Place, a: Array, cond: Array, info: Array, p: Any) -> None:
    inverse, info[...] = lu.inv(a)
    with np.errstate(all="ignore"):
        _settle(a, _norm(a, p) * _norm(inverse, p), cond)


def lstsq_gradients(a: Any, b: Any, x: Any, dx: Any, inverse: Any) -> tuple[Any, Any]:
    """Among matrices of A's rank, from its pseudo-inverse. For arrays or tensors."""
    db = inverse.mT @ dx
    return (b - a @ x) @ (inverse @ db).mT - db @ x.mT + inverse.mT @ x @ (dx - a.mT @ db).mT, db


@stacked("a(m,n), b(m,k), x(n,k), int rank(), dx(n,k) -> da(m,n), db(m,k)", adds=True)
def lstsq_backward(
    place: Place, a: Array, b: Array, x: Array, rank: Array, dx: Array, da: Array, db: Array, cutoff: float
) -> None:
    if (rank == a.shape[-1]).all():
        native.lstsq_backward(place.context, a, b, x, dx, da, db)
        return
    rtol = default_cutoff(a.shape, eps_of(a.dtype)) if cutoff < 0 else cutoff
    with np.errstate(all="ignore"):
        da[...], db[...] = lstsq_gradients(a, b, x, dx, pinv(a, 0, rtol, options=(False,))[0])
