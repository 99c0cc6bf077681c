"""Cholesky's factor of the lower triangle, and what follows from it."""

import numpy as np

from .. import _native as native
from .._failures import NOT_DEFINITE, Failure, not_finite
from .._places import INDEX, Array, Entries, Part, Place, transposed
from .._stacked import Stacked, stacked
from .products import ADD, SUBTRACT, Adjoint, one_norm, product

FACTOR = "lower(n,n), int info()"

_NO_FAILURE = np.zeros((), INDEX)
_LOWER_FAILED = NOT_DEFINITE.unless(lambda a, _: not_finite(np.tril(a)))
_UPPER_FAILED = NOT_DEFINITE.unless(lambda a, _: not_finite(np.triu(a)))


@stacked(f"a(n,n) -> {FACTOR}", whole=True)
def factor(place: Place, a: Array, lower: Array, info: Array) -> None:
    """In the library's format, even for a matrix that fails."""
    native.cholesky_lower(place.context, lower, info, a)


@stacked(f"a(n,n) -> {FACTOR}", whole=True)
def lower(place: Place, a: Array, lower: Array, info: Array) -> None:
    native.cholesky_lower(place.context, lower, info, a)
    place.spoil(info, lower)


@stacked("a(n,n) -> upper(n,n), int info()", whole=True)
def upper(place: Place, a: Array, upper: Array, info: Array) -> None:
    """L' from the upper triangle."""
    lower.body(place, transposed(a), transposed(upper), info)


def root_for(is_upper: bool) -> tuple[Stacked, Failure]:
    """One of those two, and a failure that lets NaN through."""
    return (upper, _UPPER_FAILED) if is_upper else (lower, _LOWER_FAILED)


def no_failure(place: Place) -> Array:
    """A host array would make a call on a device wait."""
    return _NO_FAILURE if place.is_host else place.zeros((), INDEX)


@stacked("lower(n,n), b(n,k?) -> x(n,k?)", whole=True)
def solve_by_triangle(place: Place, lower: Array, b: Array, x: Array) -> None:
    """For a factor that carries no info."""
    native.cho_solve(place.context, lower, no_failure(place), b, x)


@stacked(f"{FACTOR}, b(n,k?) -> x(n,k?)", whole=True)
def solve(place: Place, lower: Array, info: Array, b: Array, x: Array) -> None:
    native.cho_solve(place.context, lower, info, b, x)
    place.spoil(info, x)


@stacked(f"{FACTOR} -> x(n,n)")
def inv(place: Place, lower: Array, info: Array, x: Array) -> None:
    solved = place.empty(x.shape, x.dtype)
    native.cho_solve(place.context, lower, info, place.identity(x.shape[-1], x.shape[-1], x.dtype), solved)
    place.copy_part(solved, Part.MIRRORED_LOWER, x)
    place.spoil(info, x)


@stacked(f"{FACTOR} -> real log()", whole=True)
def logdet(place: Place, lower: Array, info: Array, log: Array) -> None:
    native.cho_logdet(place.context, lower, info, log)


@stacked(f"{FACTOR}, real norm() -> real rcond()")
def rcond(place: Place, lower: Array, info: Array, norm: Array | None, rcond: Array) -> None:
    if norm is None:
        norm = one_norm(place, product(place, lower, Adjoint(lower)))
    native.cho_rcond(place.context, lower, info, norm, rcond)


@stacked("lower(n,n), int failed(), v(n,k?) -> updated(n,n), int info()")
def update(place: Place, lower: Array, failed: Array, v: Array, updated: Array, info: Array, subtracts: bool) -> None:
    place.copy(lower, updated)
    place.copy(failed, info)
    native.cholesky_update(place.context, updated, info, v, SUBTRACT if subtracts else ADD)


@stacked(f"{FACTOR}, dlower(n,n) -> da(n,n)", whole=True, adds=True)
def backward(place: Place, lower: Array, info: Array, dlower: Array, da: Array) -> None:
    native.cholesky_backward(place.context, lower, info, dlower, da)
    if (codes := place.failed_with(info, Entries.NOT_ZERO, dlower)) is not None:
        place.spoil(codes, da)  # a loss may leave the failed matrices out


@stacked("lower(n,n), x(n,k), dx(n,k) -> dlower(n,n), db(n,k)", whole=True, adds=True)
def solve_backward(place: Place, lower: Array, x: Array, dx: Array, dlower: Array, db: Array) -> None:
    native.cho_solve_backward(place.context, lower, no_failure(place), x, dx, dlower, db)
