"""LU, and the solves, inverses and determinants by it."""

import numpy as np

from .. import _native as native
from .._devices import host_place
from .._failures import SINGULAR, not_finite
from .._places import COMPLEX_DOUBLE, COMPLEX_FLOAT, DOUBLE, FLOAT, INDEX, Array, DType, Entries, Part, Place
from .._stacked import stacked
from .products import SUBTRACT, Adjoint, multiply, one_norm, product

Factor = tuple[Array, Array, Array]
FACTOR = "packed(n,n), int pivots(n), int info()"
PLAIN, TRANSPOSED, ADJOINT = range(3)  # the matrix that a solve is with

_SOLVES = native.lu_solve, native.lu_solve_t, native.lu_solve_h
_ONE_PASS_INVERSE = 128  # up to this size, a solve with the identity beats storing the factor
_SMALL = 64


@stacked(f"a(n,n) -> {FACTOR}", whole=True)
def factor(place: Place, a: Array, packed: Array, pivots: Array, info: Array) -> None:
    native.lu(place.context, packed, pivots, info, a)


def factor_of(place: Place, a: Array) -> Factor:
    members = place.empty(a.shape, a.dtype), place.empty(a.shape[:-1], INDEX), place.empty(a.shape[:-2], INDEX)
    factor.body(place, a, *members)
    return members


def _factor_is_not_finite(a: Array, precision: DType) -> Array:
    return not_finite(factor(a, dtype=precision)[0])


# The library fails for a pivot that is not finite too, from such an input or from overflow. LAPACK does not.
EXACTLY_SINGULAR = SINGULAR.unless(_factor_is_not_finite)


@stacked("a(n,n), b(n,k?) -> x(n,k?), int info()", whole=True)
def solve(place: Place, a: Array, b: Array, x: Array, info: Array) -> None:
    native.solve(place.context, a, b, x, info)
    place.spoil(info, x)


def solve_one(a: Array, b: Array) -> Array | None:
    """For one small system the general path takes as long as the work. This leaves all that is unusual to that."""
    kind = a.dtype
    if kind is not b.dtype or a.ndim != 2 or b.ndim > 2 or len(a) > _SMALL:
        return None
    wide = DOUBLE if kind is FLOAT else COMPLEX_DOUBLE if kind is COMPLEX_FLOAT else kind
    if wide is not kind:
        a, b = a.astype(wide), b.astype(wide)
    x, info = np.empty(b.shape, wide), np.empty((), INDEX)
    try:
        native.solve(host_place().context, a, b, x, info)
    except ValueError:
        return None
    return None if info else x if wide is kind else x.astype(kind)


@stacked("a(n,n), b(n,k?) -> x(n,k?), real rcond(), real error(k?), int info()", whole=True)
def solve_refined(place: Place, a: Array, b: Array, x: Array, rcond: Array, error: Array, info: Array) -> None:
    native.solve_refined(place.context, a, b, x, rcond, error, info)
    place.spoil(info, x)


@stacked("a(n,n) -> x(n,n), int info()", whole=True)
def inv(place: Place, a: Array, x: Array, info: Array) -> None:
    n = a.shape[-1]
    if n <= _ONE_PASS_INVERSE and place.is_host:
        native.solve(place.context, a, np.eye(n, dtype=a.dtype), x, info)
    else:
        pivots = place.empty(a.shape[:-1], INDEX)
        native.lu(place.context, x, pivots, info, a)
        native.lu_inverse(place.context, x, pivots, info, x)
    place.spoil(info, x)


@stacked("a(n,n) -> det()")
def det(place: Place, a: Array, det: Array) -> None:
    factored_det.body(place, *factor_of(place, a), det)


@stacked("a(n,n) -> sign(), real log()")
def slogdet(place: Place, a: Array, sign: Array, log: Array) -> None:
    factored_slogdet.body(place, *factor_of(place, a), sign, log)


# From a factor that was kept


@stacked(f"{FACTOR}, b(n,k?) -> x(n,k?)", whole=True)
def factored_solve(place: Place, packed: Array, pivots: Array, info: Array, b: Array, x: Array, form: int) -> None:
    _SOLVES[form](place.context, packed, pivots, info, b, x)
    place.spoil(info, x)


@stacked(f"a(n,n), b(n,k), {FACTOR} -> x(n,k)", whole=True)
def solve_beside(
    place: Place, a: Array, b: Array, packed: Array, pivots: Array, info: Array, x: Array, adjoint: bool
) -> None:
    """A is there only for autograd."""
    factored_solve.body(place, packed, pivots, info, b, x, ADJOINT if adjoint else PLAIN)


@stacked(f"{FACTOR} -> x(n,n)", whole=True)
def factored_inv(place: Place, packed: Array, pivots: Array, info: Array, x: Array) -> None:
    native.lu_inverse(place.context, packed, pivots, info, x)
    place.spoil(info, x)


@stacked(f"{FACTOR} -> det()", whole=True)
def factored_det(place: Place, packed: Array, pivots: Array, info: Array, det: Array) -> None:
    native.lu_det(place.context, packed, pivots, info, det)
    spoil_unless_singular(place, packed, info, det)


@stacked(f"{FACTOR} -> sign(), real log()", whole=True)
def factored_slogdet(place: Place, packed: Array, pivots: Array, info: Array, sign: Array, log: Array) -> None:
    native.lu_logdet(place.context, packed, pivots, info, sign, log)
    spoil_unless_singular(place, packed, info, sign, log)


@stacked(f"{FACTOR}, real norm() -> real rcond()")
def rcond(place: Place, packed: Array, pivots: Array, info: Array, norm: Array | None, rcond: Array) -> None:
    if norm is None:  # swapping rows changes no column's sum
        lower, upper = place.part_of(packed, Part.UNIT_LOWER), place.part_of(packed, Part.UPPER)
        norm = one_norm(place, product(place, lower, upper))
    native.lu_rcond(place.context, packed, pivots, info, norm, rcond)
    spoil_unless_singular(place, packed, info, rcond)


def spoil_unless_singular(place: Place, packed: Array, info: Array, *results: Array) -> None:
    """The library's results for a failed factor are those of a singular matrix, which holds only if that is finite."""
    if (codes := place.failed_with(info, Entries.NOT_FINITE, packed)) is not None:
        place.spoil(codes, *results)


# Gradients


@stacked("a(n,n), x(n,k), dx(n,k) -> da(n,n), db(n,k)", adds=True)
def solve_backward(place: Place, a: Array, x: Array, dx: Array, da: Array, db: Array) -> None:
    """It factors A again, which for small matrices costs less than to store and load the factor."""
    packed, pivots, info = factor_of(place, a)
    native.lu_solve_backward(place.context, packed, pivots, info, x, dx, da, db)
    place.spoil(info, da, db)


@stacked("x(n,n), dx(n,n) -> da(n,n)", adds=True)
def inv_backward(place: Place, x: Array, dx: Array, da: Array) -> None:
    multiply(place, product(place, Adjoint(x), dx), Adjoint(x), da, SUBTRACT)


@stacked("a(n,n), real dlog() -> da(n,n)", adds=True)
def slogdet_backward(place: Place, a: Array, dlog: Array, da: Array) -> None:
    packed, pivots, info = factor_of(place, a)
    native.lu_logdet_backward(place.context, packed, pivots, info, dlog, da)
    if (codes := place.failed_with(info, Entries.NOT_ZERO, dlog[..., None, None])) is not None:
        place.spoil(codes, da)  # a loss may leave the singular matrices out
