"""Symmetric eigenproblems, from the lower triangle."""

from .. import _native as native
from .._places import Array, Part, Place
from .._stacked import stacked

NOT_CONVERGED, NOT_DEFINITE = 1, 4  # the bits of info that are failures


def _solve(place: Place, a: Array, b: Array | None, w: Array, v: Array | None, info: Array) -> None:
    symmetric = place.empty(a.shape, a.dtype) if v is None or b is not None else v
    place.copy_part(a, Part.MIRRORED_LOWER, symmetric)
    if b is None:
        native.eigh(place.context, symmetric, w, v, info)
    else:
        native.eigh_generalized(place.context, symmetric, place.part_of(b, Part.MIRRORED_LOWER), w, v, info)
    place.keep_bits(info, NOT_CONVERGED | NOT_DEFINITE)
    place.spoil(info, w, v)


@stacked("a(n,n) -> w(n), v(n,n), int info()")
def eigh(place: Place, a: Array, w: Array, v: Array, info: Array) -> None:
    _solve(place, a, None, w, v, info)


@stacked("a(n,n) -> w(n), int info()")
def eigvalsh(place: Place, a: Array, w: Array, info: Array) -> None:
    _solve(place, a, None, w, None, info)


@stacked("a(n,n), b(n,n) -> w(n), v(n,n), int info()")
def generalized(place: Place, a: Array, b: Array, w: Array, v: Array, info: Array) -> None:
    _solve(place, a, b, w, v, info)


@stacked("a(n,n), b(n,n) -> w(n), int info()")
def generalized_values(place: Place, a: Array, b: Array, w: Array, info: Array) -> None:
    _solve(place, a, b, w, None, info)


@stacked("w(n), v(n,n), int info(), dw(n), dv(n,n) -> da(n,n)", whole=True, adds=True)
def backward(
    place: Place, w: Array, v: Array, info: Array, dw: Array | None, dv: Array | None, da: Array, invariant: bool
) -> None:
    (native.eigh_backward_invariant if invariant else native.eigh_backward)(place.context, w, v, dw, dv, da)
    place.spoil(info, da)
