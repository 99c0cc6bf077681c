"""Householder's QR."""

import numpy as np

from .. import _native as native
from .._places import INDEX, Array, Entries, Part, Place, transposed
from .._stacked import Stacked, stacked
from .lu import Factor, spoil_unless_singular
from .products import ADD, SUBTRACT, Adjoint, multiply

FACTOR = "packed(m,n), tau(r), int info()"


@stacked(f"a(m,n) -> {FACTOR}", whole=True)
def factor(place: Place, a: Array, packed: Array, tau: Array, info: Array) -> None:
    native.qr(place.context, packed, tau, info, a)


@stacked("a(m,n) -> rows(n,m), tau(r), int info()", whole=True)
def raw(place: Place, a: Array, rows: Array, tau: Array, info: Array) -> None:
    """For arrays that cannot be transposed afterwards."""
    factor.body(place, a, transposed(rows), tau, info)


@stacked("a(m,n) -> packed(m,n), tau(r), int order(n), int info()", whole=True)
def pivoted(place: Place, a: Array, packed: Array, tau: Array, order: Array, info: Array) -> None:
    native.qr_pivoted(place.context, packed, tau, info, order, a)


def factor_of(place: Place, a: Array) -> Factor:
    stack, r = a.shape[:-2], min(a.shape[-2:])
    members = place.empty(a.shape, a.dtype), place.empty((*stack, r), a.dtype), place.empty(stack, INDEX)
    factor.body(place, a, *members)
    return members


def _q_and_r(place: Place, a: Array, q: Array | None, r: Array, info: Array) -> None:
    """An R that is singular or subnormal is no failure here."""
    packed, tau, codes = factor_of(place, a)
    place.copy_part(packed[..., : r.shape[-2], :], Part.UPPER, r)
    if q is not None:
        native.qr_q(place.context, packed, tau, codes, q)
    if (out_of_range := place.failed_with(codes, Entries.NOT_FINITE, r)) is not None:
        place.spoil(codes := out_of_range, q, r)
    place.copy(codes, info)


reduced = Stacked(_q_and_r, "a(m,n) -> q(m,r), r(r,n), int info()")
complete = Stacked(_q_and_r, "a(m,n) -> q(m,m), r(m,n), int info()")


@stacked("a(m,n) -> r(r,n), int info()")
def r_alone(place: Place, a: Array, r: Array, info: Array) -> None:
    _q_and_r(place, a, None, r, info)


# From a factor that was kept


def _spoil_without_q(place: Place, packed: Array, tau: Array, info: Array, result: Array) -> None:
    """Where A was not finite, the library has written zeros."""
    if (codes := place.failed_with(info, Entries.NOT_FINITE_BELOW, packed)) is not None:
        place.spoil(codes, result)
        spoil_unless_singular(place, tau[..., None], info, result)


def _q(place: Place, packed: Array, tau: Array, info: Array, q: Array) -> None:
    native.qr_q(place.context, packed, tau, info, q)
    _spoil_without_q(place, packed, tau, info, q)


reduced_q = Stacked(_q, f"{FACTOR} -> q(m,r)", whole=True)
complete_q = Stacked(_q, f"{FACTOR} -> q(m,m)", whole=True)


@stacked(f"{FACTOR}, b(m,k?) -> x(m,k?)", whole=True)
def apply(place: Place, packed: Array, tau: Array, info: Array, b: Array, x: Array, adjoint: bool) -> None:
    native.qr_apply(place.context, packed, tau, info, b, x, adjoint)
    _spoil_without_q(place, packed, tau, info, x)


@stacked(f"{FACTOR}, b(m,k?) -> x(n,k?)", whole=True)
def solve(place: Place, packed: Array, tau: Array, info: Array, b: Array, x: Array) -> None:
    native.qr_solve(place.context, packed, tau, info, b, x)
    place.spoil(info, x)


@stacked(f"{FACTOR} -> real rcond()", whole=True)
def rcond(place: Place, packed: Array, tau: Array, info: Array, rcond: Array) -> None:
    native.qr_rcond(place.context, packed, tau, info, rcond)
    spoil_unless_singular(place, packed, info, rcond)


@stacked("a(m,n) -> int info()")
def dependent_columns(place: Place, a: Array, info: Array) -> None:
    """The first of each matrix, from 1."""
    *stack, m, n = a.shape
    native.lstsq(place.context, a, np.zeros((m, 1), a.dtype), place.empty((*stack, n, 1), a.dtype), info)


@stacked("q(m,n), r(n,n), dq(m,n), dr(n,n) -> da(m,n)")
def backward(place: Place, q: Array, r: Array, dq: Array | None, dr: Array | None, da: Array) -> None:
    """For m >= n: (dQ + Q M) inv(R)', where M is Hermitian, with the lower triangle of R dR' - dQ' Q."""
    stack, n = da.shape[:-2], da.shape[-1]
    middle, info = place.zeros((*stack, n, n), da.dtype), place.empty(stack, INDEX)
    if dr is not None:
        multiply(place, r, Adjoint(dr), middle, ADD)
    if dq is not None:
        multiply(place, Adjoint(dq), q, middle, SUBTRACT)
    if dq is None:
        place.clear(da)
    else:
        place.copy(dq, da)
    multiply(place, q, place.part_of(middle, Part.MIRRORED_LOWER), da, ADD)
    native.upper_solve(place.context, place.conjugate_of(r), da.mT, da.mT, info)
    place.spoil(info, da)
