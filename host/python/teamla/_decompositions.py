"""Allocates and computes each decomposition of arrays that are already checked. Failures are left in the codes."""

import numpy as np

from . import _routines as routines
from ._failures import not_finite
from ._library import AUTO, EIGH_NOT_CONVERGED, INDEX, MAX_N
from ._operands import codes_for, matrix_shape, square_size
from ._places import Array, Place, transposed

Factor = tuple[Array, Array, Array]  # the matrices, the pivots or tau, and the codes


def pivoted(routine: routines.Routine, place: Place, a: Array, info: Array | None = None) -> Factor:
    """LU or LDL'."""
    square_size(a)
    factor = place.empty(a.shape, a.dtype), place.empty(a.shape[:-1], INDEX), codes_for(place, a.shape[:-2], info)
    routine(place, *factor, a)
    return factor


def determinants(routine: routines.Routine, place: Place, factor: Factor) -> list[Array]:
    """The results of lu_det or lu_logdet. The library takes a pivot that is not finite for a zero one."""
    packed, _, codes = factor
    results = [place.empty(codes.shape, packed.dtype) for _ in routine.dimensions[len(factor) :]]
    routine(place, *factor, *results)
    if np.count_nonzero(place.fetch(codes)):
        spoilt = not_finite(place.fetch(packed))
        for result in results:
            place.fill(result, spoilt, np.nan)
    return results


def qr(place: Place, a: Array, info: Array | None = None) -> Factor:
    stack, r = a.shape[:-2], min(matrix_shape(a))
    factor = place.empty(a.shape, a.dtype), place.empty((*stack, r), a.dtype), codes_for(place, stack, info)
    routines.qr(place, *factor, a)
    return factor


def q_of(place: Place, factor: Factor, columns: int) -> Array:
    q = place.empty((*factor[0].shape[:-1], columns), factor[0].dtype)
    routines.qr_q(place, *factor, q)
    return q


def eigh(place: Place, a: Array, vectors: Array | None, codes: Array) -> Array:
    """The eigenvalues of the symmetric part. The vectors may replace a."""
    values = place.empty(a.shape[:-1], a.dtype)
    routines.eigh(place, a, values, vectors, codes, option=AUTO)
    codes &= EIGH_NOT_CONVERGED  # close eigenvalues are no failure
    return values


def singular_values(place: Place, a: Array, codes: Array, u: Array | None = None, v: Array | None = None) -> Array:
    m, n = matrix_shape(a)
    s = place.empty((*a.shape[:-2], min(m, n)), a.dtype)
    if n > MAX_N >= m:  # only the number of columns has a limit
        a, u, v = transposed(a), v, u
    routines.svd(place, a, s, u, v, codes, option=AUTO)
    return s


def svd(place: Place, a: Array, full: bool, codes: Array) -> tuple[Array, Array, Array]:
    m, n = matrix_shape(a)
    stack, r = a.shape[:-2], min(m, n)
    u = place.empty((*stack, m, m if full else r), a.dtype)
    vh = place.empty((*stack, n if full else r, n), a.dtype)
    v = transposed(vh)
    s = singular_values(place, a, codes, u[..., :r], v[..., :r])
    if full and m != n:
        _complete(place, u if m > n else v, r)
    return u, s, vh


def _complete(place: Place, basis: Array, known: int) -> None:
    """The rest of an orthonormal basis is the rest of the known columns' Q."""
    size = basis.shape[-1]
    last_columns = np.eye(size, size - known, -known, basis.dtype)
    routines.qr_apply(place, *qr(place, basis[..., :known]), last_columns, basis[..., known:], option=False)
