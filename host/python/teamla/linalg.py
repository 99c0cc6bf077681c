"""numpy.linalg's functions on real arrays, with NumPy 2's arguments, results and exceptions.

Where a function takes `info`, an int32 array of the stack's shape, it then raises nothing for a matrix that fails. That
matrix gets a code other than 0 there, and its results are not to be used.
"""

from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from . import _decompositions as decompose
from . import _routines as routines
from ._failures import EIGH_FAILED, NOT_DEFINITE, SINGULAR, SVD_FAILED, not_finite, refuse, settle
from ._library import DOUBLE, INDEX, SET, SUBTRACT
from ._operands import (
    codes_for,
    columns,
    cutoff_for,
    default_cutoff,
    host_operands,
    like,
    matrix_shape,
    operands,
    solution_for,
    square_size,
    unboxed,
)
from ._places import HOST, Array, Place, transposed

__all__ = [
    "EighResult",
    "LinAlgError",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "cholesky",
    "cond",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matrix_rank",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]

_ONE_PASS_INVERSE = 128  # up to this size, a solve with the identity beats storing the factor
_NO_VALUE: Any = object()


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def solve(a: ArrayLike, b: ArrayLike, *, info: Array | None = None) -> Array:
    """x with a @ x = b. a is (..., n, n), and b is (n,) or (..., n, k)."""
    place, (matrices, sides) = operands(a, b)
    stack, x = solution_for(place, matrices, sides, square_size(matrices))
    codes = codes_for(place, stack, info)
    routines.solve(place, matrices, *columns(sides, x), codes)
    if info is None:
        settle(place, codes, SINGULAR, matrices, x)
    return like(b, x)


def inv(a: ArrayLike, *, info: Array | None = None) -> Array:
    """The inverse of each matrix."""
    place, (matrices,) = operands(a)
    inverse, codes = _invert(place, matrices, info)
    if info is None:
        settle(place, codes, SINGULAR, matrices, inverse)
    return like(a, inverse)


def _invert(place: Place, a: Array, info: Array | None) -> tuple[Array, Array]:
    n = square_size(a)
    inverse, codes = place.empty(a.shape, a.dtype), codes_for(place, a.shape[:-2], info)
    if n <= _ONE_PASS_INVERSE and place is HOST:
        routines.solve(place, a, np.eye(n, dtype=a.dtype), inverse, codes)
    else:
        routines.lu_inverse(place, *decompose.pivoted(routines.lu, place, a, codes), inverse)
    return inverse, codes


def det(a: ArrayLike) -> Any:
    """The determinant of each matrix."""
    place, (matrices,) = operands(a)
    (value,) = decompose.determinants(routines.lu_det, place, decompose.pivoted(routines.lu, place, matrices))
    return unboxed(value)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign of each determinant and the logarithm of its magnitude: 0 and -inf for a singular matrix."""
    place, (matrices,) = operands(a)
    sign, log = decompose.determinants(routines.lu_logdet, place, decompose.pivoted(routines.lu, place, matrices))
    return SlogdetResult(unboxed(sign), unboxed(log))


def cholesky(a: ArrayLike, /, *, upper: bool = False, info: Array | None = None) -> Array:
    """L with L @ L.T = a, from a's lower triangle; or if `upper`, L.T from the upper one."""
    place, (matrices,) = operands(a)
    square_size(matrices)
    factor, codes = place.empty(matrices.shape, matrices.dtype), codes_for(place, matrices.shape[:-2], info)
    read, lower = (transposed(matrices), transposed(factor)) if upper else (matrices, factor)
    routines.cholesky_lower(place, lower, codes, read)
    if info is None:
        settle(place, codes, NOT_DEFINITE, read, factor, excuse=lambda values: not_finite(np.tril(values)))
    return like(a, factor)


@overload
def qr(a: ArrayLike, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"]) -> Array: ...
@overload
def qr(a: ArrayLike, mode: Literal["raw"]) -> tuple[Array, Array]: ...
def qr(a: ArrayLike, mode: str = "reduced") -> QRResult | Array | tuple[Array, Array]:
    """Q and R with Q @ R = a. A "complete" Q is square; "r" gives only R, and "raw" LAPACK's reflectors and tau."""
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"Unrecognized mode '{mode}'")
    place, (matrices,) = operands(a)
    packed, tau, codes = factor = decompose.qr(place, matrices)
    if mode == "raw":
        return like(a, transposed(packed)), tau
    rows = packed.shape[-2] if mode == "complete" else tau.shape[-1]
    r = place.upper_triangle(packed[..., :rows, :])
    if mode == "r":
        return like(a, r)
    q = decompose.q_of(place, factor, rows)
    if np.count_nonzero(place.fetch(codes)):  # an R that is singular or subnormal is no failure here
        settle(place, not_finite(place.fetch(r)), "QR is out of range", matrices, q, r)
    return QRResult(like(a, q), like(a, r))


def eigh(a: ArrayLike, UPLO: str = "L", *, info: Array | None = None) -> EighResult:
    """The eigenvalues, ascending, and the eigenvectors, as columns, from a's lower ("L") or upper ("U") triangle."""
    values, vectors = _eigh(a, UPLO, info, with_vectors=True)
    return EighResult(values, like(a, vectors))


def eigvalsh(a: ArrayLike, UPLO: str = "L", *, info: Array | None = None) -> Array:
    """The eigenvalues of eigh."""
    return _eigh(a, UPLO, info, with_vectors=False)[0]


def _eigh(a: ArrayLike, triangle: str, info: Array | None, with_vectors: bool) -> tuple[Array, Array]:
    if triangle.upper() not in ("L", "U"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    place, (matrices,) = operands(a)
    square_size(matrices)
    codes = codes_for(place, matrices.shape[:-2], info)
    work = place.mirror_lower_triangle(matrices if triangle.upper() == "L" else transposed(matrices))
    values = decompose.eigh(place, work, work if with_vectors else None, codes)
    if info is None:
        refuse(place.fetch(codes), EIGH_FAILED)
    return values, work


@overload
def svd(
    a: ArrayLike,
    full_matrices: bool = ...,
    compute_uv: Literal[True] = ...,
    hermitian: bool = ...,
    *,
    info: Array | None = ...,
) -> SVDResult: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool, compute_uv: Literal[False], hermitian: bool = ..., *, info: Array | None = ...
) -> Array: ...
@overload
def svd(
    a: ArrayLike,
    full_matrices: bool = ...,
    *,
    compute_uv: Literal[False],
    hermitian: bool = ...,
    info: Array | None = ...,
) -> Array: ...
def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    info: Array | None = None,
) -> SVDResult | Array:
    """U, S and Vh with (U * S) @ Vh = a, and S descending. If `hermitian`, only the lower triangle is read."""
    place, (matrices,) = operands(a)
    if hermitian:
        square_size(matrices)
        matrices = place.mirror_lower_triangle(matrices)
    codes = codes_for(place, matrices.shape[:-2], info)
    results = (
        decompose.svd(place, matrices, full_matrices, codes)
        if compute_uv
        else (decompose.singular_values(place, matrices, codes),)
    )
    if info is None:
        settle(place, codes, SVD_FAILED, matrices, *results, excuse=_is_infinite)
    return SVDResult(like(a, results[0]), results[1], like(a, results[2])) if len(results) == 3 else results[0]


def _is_infinite(a: Array) -> Array:
    """NumPy's SVD raises for NaN, but not for infinity."""
    return np.asarray(not_finite(a) & ~np.isnan(a).any(axis=(-2, -1)))


def svdvals(x: ArrayLike, /, *, info: Array | None = None) -> Array:
    """The singular values, descending."""
    return svd(x, compute_uv=False, info=info)


# NumPy computes in float64 whatever it is given. The rest do so too, since they judge the smallest singular values.


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = _NO_VALUE,
    info: Array | None = None,
) -> Array:
    """The pseudo-inverse. Singular values up to `rcond` or `rtol` times the largest count as zero."""
    if rcond is not None and rtol is not _NO_VALUE:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    (matrices,) = host_operands(a)
    m, n = matrix_shape(matrices)
    if rcond is None:
        rcond = default_cutoff(matrices, matrices.dtype) if rtol is None else rtol
    if rcond is _NO_VALUE:  # NumPy's 1e-15 would keep our rounding errors
        rcond = max(1e-15, default_cutoff(matrices, DOUBLE))
    u, s, vh = svd(HOST.take(matrices, DOUBLE), full_matrices=False, hermitian=hermitian, info=info)
    kept = s > np.asarray(rcond)[..., None] * s[..., :1]
    u *= np.divide(1, s, out=np.zeros_like(s), where=kept)[..., None, :]
    inverse = np.empty((*matrices.shape[:-2], n, m))
    routines.matmul(HOST, transposed(vh), transposed(u), inverse, option=SET)
    return like(a, inverse.astype(matrices.dtype, copy=False))


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None, *, info: Array | None = None
) -> tuple[Array, Array, Any, Array]:
    """The shortest x that minimises |a @ x - b|, each column's squared residual, a's rank and its singular values.

    For a single problem the residuals are empty unless a is tall and of full rank. A stack always has them.
    """
    matrices, sides = host_operands(a, b)
    dtype = matrices.dtype
    m, n = matrix_shape(matrices)
    if (len(sides) if sides.ndim == 1 else matrix_shape(sides)[0]) != m:
        raise LinAlgError("Incompatible dimensions")
    matrices, sides = HOST.take(matrices, DOUBLE), HOST.take(sides, DOUBLE)
    stack, x = solution_for(HOST, matrices, sides, n)
    sides, solutions = columns(sides, x)
    rank, codes = np.empty(stack, INDEX), codes_for(HOST, stack, info)
    routines.lstsq_min_norm(HOST, matrices, sides, solutions, rank, codes, option=cutoff_for(rcond))
    if info is None:
        refuse(codes, "SVD did not converge in Linear Least Squares")

    s = decompose.singular_values(HOST, matrices, np.empty(matrices.shape[:-2], INDEX))
    residuals = _squared_residuals(matrices, solutions, sides) if stack or rank == n < m else np.empty(0)
    return (
        like(b, x.astype(dtype, copy=False)),
        like(b, residuals.astype(dtype, copy=False)),
        unboxed(rank),
        np.broadcast_to(s, (*stack, min(m, n))).astype(dtype, order="C"),
    )


def _squared_residuals(a: Array, x: Array, b: Array) -> Array:
    residuals = np.broadcast_to(b, x.shape[:-2] + b.shape[-2:]).copy()
    routines.matmul(HOST, a, x, residuals, option=SUBTRACT)
    squares: Array = np.einsum("...ij,...ij->...j", residuals, residuals)
    return squares


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
    info: Array | None = None,
) -> Any:
    """How many singular values exceed `tol`, or `rtol` times the largest.

    By default rtol is max(m, n) eps, but at most (min(m, n) + 64) eps.
    """
    if rtol is not None and tol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    (matrices,) = host_operands(A)
    if matrices.ndim < 2:
        return int(matrices.any())
    s = svd(HOST.take(matrices, DOUBLE), compute_uv=False, hermitian=hermitian, info=info)
    s = s.astype(matrices.dtype, copy=False)
    if tol is not None:
        return np.count_nonzero(s > np.asarray(tol)[..., None], axis=-1)
    if rtol is None:
        rtol = default_cutoff(matrices, s.dtype)
    return np.count_nonzero(s > s[..., :1] * np.asarray(rtol)[..., None], axis=-1)


def cond(x: ArrayLike, p: float | Literal["fro", "nuc"] | None = None, *, info: Array | None = None) -> Any:
    """The condition number in the norm p, which is 2 by default. It is inf for a singular matrix."""
    (given,) = host_operands(x)
    if 0 in given.shape[-2:]:
        raise LinAlgError("cond is not defined on empty arrays")
    matrices = HOST.take(given, DOUBLE)
    with np.errstate(all="ignore"):
        if p is None or p in (2, -2):
            s = svdvals(matrices, info=info)
            ratio = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
        else:
            inverse, codes = _invert(HOST, matrices, info)
            ratio = np.where(codes, np.nan, _norm(matrices, p) * _norm(inverse, p))
        is_singular = np.isnan(ratio) & ~np.isnan(matrices).any(axis=(-2, -1))
        return unboxed(np.where(is_singular, np.inf, ratio).astype(given.dtype))


def _norm(a: Array, p: float | Literal["fro", "nuc"]) -> Any:
    return svdvals(a).sum(axis=-1) if p == "nuc" else np.linalg.norm(a, p, axis=(-2, -1))
