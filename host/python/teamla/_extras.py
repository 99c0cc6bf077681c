"""Functions in the manner of teamla.linalg that NumPy lacks. They compute in their arrays' own type."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._failures import NOT_DEFINITE, OUT_OF_DOMAIN, OUT_OF_RANGE, SINGULAR, SVD_FAILED, not_finite, refuse
from ._families import bands, functions, lu, svd, triangular
from ._operands import as_array, fetched, unboxed
from ._places import Array
from ._sides import only_reading
from ._stacked import Out


class PolarResult(NamedTuple):
    R: Array
    H: Array


class RefinedResult(NamedTuple):
    x: Array
    rcond: Any
    error: Any


def solve_triangular(a: ArrayLike, b: ArrayLike, *, upper: bool, out: Out = None, info: Array | None = None) -> Array:
    """x with a @ x = b, from a's upper or lower triangle alone. b is (n,) or (..., n, k)."""
    return triangular.solve(a, b, options=(upper,), failure=SINGULAR, out=out, info=info)[0]


def solve_tridiagonal(
    below: ArrayLike, diagonal: ArrayLike, above: ArrayLike, b: ArrayLike, *, out: Out = None, info: Array | None = None
) -> Array:
    """x with a @ x = b, with pivoting, where a's diagonals have the shapes (..., n - 1), (..., n) and (..., n - 1).

    b is (n,), (..., n, k), or of diagonal's shape for a vector each.
    """
    diagonal, b = as_array(diagonal), as_array(b)
    if diagonal.ndim < 1:
        raise ValueError("diagonal must have at least one dimension")
    solve = bands.tridiagonal_for(only_reading(b.shape, diagonal.shape[:-1], diagonal.shape[-1:]))
    return solve(below, diagonal, above, b, failure=SINGULAR, out=out, info=info, keeps_order=True)[0]


def solve_block_tridiagonal_spd(
    below: ArrayLike, diagonal: ArrayLike, b: ArrayLike, *, out: Out = None, info: Array | None = None
) -> Array:
    """x with a @ x = b for a positive definite a, whose blocks have the shapes (..., N - 1, p, p) and (..., N, p, p).

    It takes the Hermitian parts of those on the diagonal. b is (N, p), (..., N, p, k), or of the shape
    diagonal.shape[:-1] for a vector each. In each of these, one axis of N * p may stand for the two.
    """
    diagonal, b = as_array(diagonal), as_array(b)
    if diagonal.ndim < 3:
        raise ValueError("diagonal must have at least three dimensions")
    solve = bands.blocks_for(only_reading(b.shape, diagonal.shape[:-3], diagonal.shape[-3:-1]))
    return solve(below, diagonal, b, failure=NOT_DEFINITE, out=out, info=info)[0]


def solve_refined(a: ArrayLike, b: ArrayLike, *, info: Array | None = None) -> RefinedResult:
    """x with a @ x = b to about eps, by scaling and refinement; the scaled matrix's rcond; and the backward errors."""
    matrices = as_array(a)
    x, rcond, error, codes = lu.solve_refined(matrices, b, info=info)
    if info is None and np.count_nonzero(failed := fetched(codes)):
        refuse((failed != 0) & not_finite(fetched(matrices)), OUT_OF_RANGE.problem)
        refuse(failed > matrices.shape[-1], "Refinement did not converge, as for a matrix that is nearly singular")
        refuse(failed, SINGULAR.problem)
    return RefinedResult(x, unboxed(rcond), unboxed(error))


def polar(a: ArrayLike, *, proper: bool = False, out: Out = None, info: Array | None = None) -> PolarResult:
    """R and H with R @ H = a, for square a. R is unitary, and a real one a rotation if `proper`; H is Hermitian."""
    r, h, _ = svd.polar(a, options=(bool(proper),), failure=SVD_FAILED, out=out, info=info)
    return PolarResult(r, h)


def _apply(function: int, a: ArrayLike, out: Out, info: Array | None, power: float = 0) -> Array:
    return functions.apply(a, options=(function, power), failure=OUT_OF_DOMAIN, out=out, info=info)[0]


def sqrtmh(a: ArrayLike, *, out: Out = None, info: Array | None = None) -> Array:
    """The square root of a's Hermitian part, which must be positive semidefinite."""
    return _apply(functions.SQRT, a, out, info)


def rsqrtmh(a: ArrayLike, *, out: Out = None, info: Array | None = None) -> Array:
    """The inverse square root of a's Hermitian part, which must be positive definite."""
    return _apply(functions.RSQRT, a, out, info)


def logmh(a: ArrayLike, *, out: Out = None, info: Array | None = None) -> Array:
    """The logarithm of a's Hermitian part, which must be positive definite."""
    return _apply(functions.LOG, a, out, info)


def expmh(a: ArrayLike, *, out: Out = None, info: Array | None = None) -> Array:
    """The exponential of a's Hermitian part."""
    return _apply(functions.EXP, a, out, info)


def powmh(a: ArrayLike, p: float, *, out: Out = None, info: Array | None = None) -> Array:
    """a's Hermitian part to the power p. Only an integer p allows negative eigenvalues."""
    return _apply(functions.POWER, a, out, info, functions.check_power(p))
