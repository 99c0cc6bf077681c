"""Solves that also give the matrix's rcond, as SciPy's do. For host arrays."""

import numpy as np

from .. import _native as native
from .._places import INDEX, Array, Part, Place, real_type
from .._stacked import stacked
from . import cholesky, lu, triangular
from .products import one_norm


@stacked("a(n,n), b(n,k?) -> x(n,k?), real rcond(), int info()")
def solve(place: Place, a: Array, b: Array, x: Array, rcond: Array, info: Array) -> None:
    factor, estimate = lu.factor_of(place, a), np.empty(a.shape[:-2], real_type(a.dtype))
    lu.factored_solve.body(place, *factor, b, x, lu.PLAIN)
    lu.rcond.body(place, *factor, one_norm(place, a), estimate)
    rcond[...], info[...] = estimate, factor[2]


@stacked("a(n,n), b(n,k?) -> x(n,k?), real rcond(), int info()")
def solve_definite(place: Place, a: Array, b: Array, x: Array, rcond: Array, info: Array, upper: bool) -> None:
    lower, codes = place.hermitian_of(a, upper), np.empty(a.shape[:-2], INDEX)
    estimate = one_norm(place, lower)
    native.cholesky_lower(place.context, lower, codes, lower)
    cholesky.solve.body(place, lower, codes, b, x)
    native.cho_rcond(place.context, lower, codes, estimate.copy(), estimate)
    place.spoil(codes, estimate)
    rcond[...], info[...] = estimate, codes


@stacked("a(n,n), b(n,k?) -> x(n,k?), real rcond(), int info()")
def solve_triangular(place: Place, a: Array, b: Array, x: Array, rcond: Array, info: Array, upper: bool) -> None:
    """An upper triangle is its own QR factor. A lower one gets the rcond of its transpose."""
    triangular.solve.body(place, a, b, x, info, upper)
    r = place.part_of(a if upper else a.mT, Part.UPPER)
    native.qr_rcond(place.context, r, np.zeros(a.shape[-1], a.dtype), info, rcond)
    place.spoil(info, rcond)
