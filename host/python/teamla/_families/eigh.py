"""Hermitian eigenproblems, from the lower triangle or the upper one."""

from .. import _native as native
from .._places import Array, Place
from .._stacked import stacked

NOT_CONVERGED, NOT_DEFINITE = 1, 4  # the bits of info that are failures


def _solve(place: Place, a: Array, b: Array | None, w: Array, v: Array | None, info: Array, upper: bool) -> None:
    whole = place.hermitian_of(a, upper, v if b is None else None)
    if b is None:
        native.eigh(place.context, whole, w, v, info)
    else:
        native.eigh_generalized(place.context, whole, place.hermitian_of(b, upper), w, v, info)
    place.keep_bits(info, NOT_CONVERGED | NOT_DEFINITE)
    place.spoil(info, w, v)


@stacked("a(n,n) -> real w(n), v(n,n), int info()")
def eigh(place: Place, a: Array, w: Array, v: Array, info: Array, upper: bool = False) -> None:
    _solve(place, a, None, w, v, info, upper)


@stacked("a(n,n) -> real w(n), int info()")
def eigvalsh(place: Place, a: Array, w: Array, info: Array, upper: bool = False) -> None:
    _solve(place, a, None, w, None, info, upper)


@stacked("a(n,n), b(n,n) -> real w(n), v(n,n), int info()")
def generalized(place: Place, a: Array, b: Array, w: Array, v: Array, info: Array, upper: bool = False) -> None:
    _solve(place, a, b, w, v, info, upper)


@stacked("a(n,n), b(n,n) -> real w(n), int info()")
def generalized_values(place: Place, a: Array, b: Array, w: Array, info: Array, upper: bool = False) -> None:
    _solve(place, a, b, w, None, info, upper)


@stacked("real w(n), v(n,n), int info(), real dw(n), dv(n,n) -> da(n,n)", whole=True, adds=True)
def backward(
    place: Place, w: Array, v: Array, info: Array, dw: Array | None, dv: Array | None, da: Array, invariant: bool
) -> None:
    (native.eigh_backward_invariant if invariant else native.eigh_backward)(place.context, w, v, dw, dv, da)
    place.spoil(info, da)
