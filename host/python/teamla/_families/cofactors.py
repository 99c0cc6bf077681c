"""The derivatives of the determinant, which a singular matrix has too. Its gradient is the cofactors' conjugate."""

import numpy as np

from .. import _native as native
from .._places import DOUBLE, INDEX, Array, Entries, Place
from .._stacked import stacked
from . import lu, svd


def _products_of_others(s: Array) -> Array:
    """Along the last axis."""
    ones = np.ones_like(s[..., :1])
    before, after = (np.concatenate([ones, t[..., :-1]], -1).cumprod(-1) for t in (s, s[..., ::-1]))
    products: Array = before * after[..., ::-1]
    return products


def _signed_svd(a: Array) -> tuple[Array, Array, Array, Array]:
    """U, s and Vh, and the conjugate of det(A) over the product of s."""
    u, s, vh, _ = svd.reduced(a, dtype=DOUBLE)
    return u, s, vh, np.sign(lu.det(u)[0] * lu.det(vh)[0]).conj()[..., None, None]


def _is_finite(place: Place, c: Array) -> bool:
    if place.is_host:
        return bool(np.isfinite(c.sum()))
    codes = place.failed_with(np.ones((), INDEX), Entries.NOT_FINITE, c)
    return codes is None or not place.fetch(codes).any()


def _scaled_inverse_adjoint(place: Place, factor: lu.Factor, scale: Array, c: Array) -> None:
    """The gradient of the logarithm takes only a real scale."""
    if c.dtype.kind == "c":
        native.lu_solve_h(place.context, *factor, scale[..., None, None] * np.eye(c.shape[-1], dtype=c.dtype), c)
    else:
        native.lu_logdet_backward(place.context, *factor, scale, c)


@stacked("a(n,n), weight() -> c(n,n)", adds=True)
def times(place: Place, a: Array, weight: Array, c: Array) -> None:
    """The gradient times the weight. (det(A) inv(A))' is accurate, however near to singular, if both are in range."""
    factor, det = lu.factor_of(place, a), place.empty(a.shape[:-2], a.dtype)
    native.lu_det(place.context, *factor, det)
    det = place.fetch(det)
    with np.errstate(all="ignore"):
        _scaled_inverse_adjoint(place, factor, np.asarray(det.conj() * place.fetch(weight)), c)
        is_sound = np.abs(det) >= np.finfo(a.dtype).tiny
        if is_sound.all() and _is_finite(place, c):
            return
        if not place.is_host:
            return times.through_host(place, a, weight, c)
        redone = ~(is_sound & np.isfinite(c).all(axis=(-2, -1)))
        u, s, vh, sign = _signed_svd(np.broadcast_to(a, c.shape)[redone])
        weights = np.broadcast_to(weight, redone.shape)[redone][:, None, None]
        c[redone] = weights * sign * u * _products_of_others(s)[:, None, :] @ vh


@stacked("a(n,n), e(n,n) -> second(n,n)", host_only=True)
def second(place: Place, a: Array, e: Array, second: Array) -> None:
    """The derivative of the gradient in the direction E."""
    u, s, vh, sign = _signed_svd(a)
    is_diagonal = np.eye(a.shape[-1], dtype=bool)
    with np.errstate(all="ignore"):
        without_two = np.where(is_diagonal, 0, _products_of_others(np.where(is_diagonal, 1, s[..., None, :])))
        turned = u.mT @ e.conj() @ vh.mT
        diagonal = without_two @ np.linalg.diagonal(turned)[..., None]
        second[...] = sign * u @ np.where(is_diagonal, diagonal, -without_two * turned.mT) @ vh
