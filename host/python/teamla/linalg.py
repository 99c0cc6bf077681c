"""All of numpy.linalg, with NumPy 2's arguments, results and exceptions. What the library cannot do is NumPy's own.

The library's functions take three more arguments:

out    An array for the result, or a tuple with an array or None for each.
info   An int32 array of the stack's shape. Nothing is then raised for a matrix that fails: it gets a code other than 0
       there, and NaN for its results.
dtype  The type to compute in and to return. Without it, single precision is computed in double and rounded, as by
       NumPy. For complex input, a real type names only the precision.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar, cast, overload

import numpy as np
from numpy.linalg import (
    LinAlgError,
    cross,
    diagonal,
    eig,
    eigvals,
    matmul,
    matrix_norm,
    matrix_power,
    matrix_transpose,
    multi_dot,
    norm,
    outer,
    tensordot,
    tensorinv,
    tensorsolve,
    trace,
    vecdot,
    vector_norm,
)
from numpy.typing import ArrayLike, DTypeLike

from ._failures import EIGH_FAILED, SVD_FAILED, Failure, NotServed, not_finite
from ._families import cholesky as _cholesky
from ._families import eigh as _eigh
from ._families import lu as _lu
from ._families import qr as _qr
from ._families import rank as _rank
from ._families import svd as _svd
from ._operands import (
    as_array,
    check_out,
    choose_types,
    delivered,
    fetched,
    has_own_linalg,
    is_on_device,
    like,
    matrix_shape,
    place_of,
    unboxed,
)
from ._places import Array, DType, transposed
from ._remote import Remote
from ._stacked import Out, Stacked

__all__ = [
    "EighResult",
    "LinAlgError",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]

_NO_VALUE: Any = object()
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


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


def _or_numpys(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Huge matrices, and classes with linear algebra of their own, go to NumPy's function of that name."""
    numpys: Callable[..., _Result] = getattr(np.linalg, function.__name__.lstrip("_"))

    @wraps(function)
    def either(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        try:
            return function(*arguments, **options)
        except NotServed:
            own = [options.pop(name, None) for name in ("out", "info", "dtype")]
            is_stuck = any(is_on_device(v) and not has_own_linalg(v) for v in (*arguments, *options.values()))
            if is_stuck or any(value is not None for value in own):
                raise
        return numpys(*arguments, **options)

    return either


def solve(
    a: ArrayLike, b: ArrayLike, *, out: Out = None, info: Array | None = None, dtype: DTypeLike | None = None
) -> Array:
    """x with a @ x = b. a is (..., n, n), and b is (n,) or (..., n, k)."""
    if type(a) is type(b) is np.ndarray and out is info is dtype is None and (x := _lu.solve_one(a, b)) is not None:
        return x
    return _solve(a, b, out=out, info=info, dtype=dtype)


@_or_numpys
def _solve(a: ArrayLike, b: ArrayLike, *, out: Out, info: Array | None, dtype: DTypeLike | None) -> Array:
    return like(b, _lu.solve(a, b, failure=_lu.EXACTLY_SINGULAR, out=out, info=info, dtype=dtype, widens=True)[0])


@_or_numpys
def inv(a: ArrayLike, *, out: Out = None, info: Array | None = None, dtype: DTypeLike | None = None) -> Array:
    """The inverse of each matrix."""
    return like(a, _lu.inv(a, failure=_lu.EXACTLY_SINGULAR, out=out, info=info, dtype=dtype, widens=True)[0])


@_or_numpys
def det(a: ArrayLike, *, out: Out = None, dtype: DTypeLike | None = None) -> Any:
    """The determinant of each matrix."""
    return unboxed(_lu.det(a, out=out, dtype=dtype, widens=True)[0], out)


@_or_numpys
def slogdet(a: ArrayLike, *, out: Out = None, dtype: DTypeLike | None = None) -> SlogdetResult:
    """The sign of each determinant and the logarithm of its magnitude: 0 and -inf for a singular matrix."""
    return SlogdetResult(*(unboxed(result, out) for result in _lu.slogdet(a, out=out, dtype=dtype, widens=True)))


@_or_numpys
def cholesky(
    a: ArrayLike, /, *, upper: bool = False, out: Out = None, info: Array | None = None, dtype: DTypeLike | None = None
) -> Array:
    """L with L @ L.conj().T = a, from a's lower triangle; or if `upper`, L.conj().T from the upper one."""
    function, failure = _cholesky.root_for(upper)
    return like(a, function(a, failure=failure, out=out, info=info, dtype=dtype, widens=True)[0])


@overload
def qr(
    a: ArrayLike, mode: Literal["reduced", "complete"] = ..., *, out: Out = ..., dtype: DTypeLike | None = ...
) -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"], *, out: Out = ..., dtype: DTypeLike | None = ...) -> Array: ...
@overload
def qr(a: ArrayLike, mode: Literal["raw"], *, out: Out = ..., dtype: DTypeLike | None = ...) -> tuple[Array, Array]: ...
@_or_numpys
def qr(
    a: ArrayLike, mode: str = "reduced", *, out: Out = None, dtype: DTypeLike | None = None
) -> QRResult | Array | tuple[Array, Array]:
    """Q and R with Q @ R = a. A "complete" Q is square; "r" gives only R, and "raw" LAPACK's reflectors and tau."""
    if mode == "raw":  # which has the reflectors as rows
        if is_on_device(a):
            rows, tau, _ = _qr.raw(a, out=out, dtype=dtype)
            return rows, tau
        if isinstance(out, tuple) and out and out[0] is not None:
            out = (transposed(out[0]), *out[1:])
        packed, tau, _ = _qr.factor(a, out=out, dtype=dtype, widens=True)
        return like(a, transposed(packed)), tau
    function = {"reduced": _qr.reduced, "complete": _qr.complete, "r": _qr.r_alone}.get(mode)
    if function is None:
        raise _ModeNotServed(f"Unrecognized mode '{mode}'")
    *factors, _ = function(a, failure=Failure("QR is out of range", not_finite), out=out, dtype=dtype, widens=True)
    return like(a, factors[0]) if mode == "r" else QRResult(like(a, factors[0]), like(a, factors[1]))


class _ModeNotServed(NotServed, ValueError):
    """NumPy has some deprecated ones."""


# LAPACK solves the smallest problems in closed form, and so lets NaN through.
_EIGH_FAILED = EIGH_FAILED.unless(lambda a, _: np.asarray(a.shape[-1] <= 2))


def _by_eigh(function: Stacked, a: ArrayLike, triangle: str, **options: Any) -> list[Array]:
    if triangle.upper() not in ("L", "U"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    return function(a, options=(triangle.upper() == "U",), failure=_EIGH_FAILED, widens=True, **options)


@_or_numpys
def eigh(
    a: ArrayLike, UPLO: str = "L", *, out: Out = None, info: Array | None = None, dtype: DTypeLike | None = None
) -> EighResult:
    """The eigenvalues, ascending, and the eigenvectors, as columns, from a's lower ("L") or upper ("U") triangle."""
    w, v, _ = _by_eigh(_eigh.eigh, a, UPLO, out=out, info=info, dtype=dtype)
    return EighResult(w, like(a, v))


@_or_numpys
def eigvalsh(
    a: ArrayLike, UPLO: str = "L", *, out: Out = None, info: Array | None = None, dtype: DTypeLike | None = None
) -> Array:
    """The eigenvalues of eigh."""
    return _by_eigh(_eigh.eigvalsh, a, UPLO, out=out, info=info, dtype=dtype)[0]


def _is_infinite(a: Array, precision: DType) -> Array:
    return np.asarray(not_finite(a) & ~np.isnan(a).any(axis=(-2, -1)))


_SVD_FAILED = SVD_FAILED.unless(_is_infinite)  # NumPy's SVD raises for NaN, but not for infinity


def _by_svd(function: Stacked, a: ArrayLike, *others: Any, hermitian: bool, **options: Any) -> list[Array]:
    matrices = as_array(a)
    if hermitian and len(set(matrix_shape(matrices))) > 1:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    return function(matrices, *others, options=(hermitian,), failure=_SVD_FAILED, widens=True, **options)


@overload
def svd(
    a: ArrayLike, full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ..., **options: Any
) -> SVDResult: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool, compute_uv: Literal[False], hermitian: bool = ..., **options: Any
) -> Array: ...
@overload
def svd(a: ArrayLike, full_matrices: bool = ..., *, compute_uv: Literal[False], **options: Any) -> Array: ...
@_or_numpys  # type: ignore[misc]
def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    out: Out = None,
    info: Array | None = None,
    dtype: DTypeLike | None = None,
) -> SVDResult | Array:
    """U, S and Vh with (U * S) @ Vh = a, and S descending. If `hermitian`, only the lower triangle is read."""
    function = _svd.values if not compute_uv else _svd.full if full_matrices else _svd.reduced
    results = _by_svd(function, a, hermitian=hermitian, out=out, info=info, dtype=dtype)
    return SVDResult(like(a, results[0]), results[1], like(a, results[2])) if compute_uv else results[0]


@_or_numpys
def svdvals(x: ArrayLike, /, *, out: Out = None, info: Array | None = None, dtype: DTypeLike | None = None) -> Array:
    """The singular values, descending."""
    return _by_svd(_svd.values, x, hermitian=False, out=out, info=info, dtype=dtype)[0]


@_or_numpys
def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = _NO_VALUE,
    out: Out = None,
    info: Array | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """The pseudo-inverse. Singular values up to `rcond` or `rtol` times the largest count as zero."""
    if rcond is not None and rtol is not _NO_VALUE:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    matrices = as_array(a)
    precision, rounded = choose_types([matrices.dtype], dtype, widens=type(matrices) is np.ndarray)
    if rcond is None:
        rcond = _rank.default_cutoff(matrix_shape(matrices), _rank.eps_of(rounded)) if rtol is None else rtol
    if rcond is _NO_VALUE:  # NumPy's 1e-15 would keep our rounding errors
        rcond = max(1e-15, _rank.default_cutoff(matrix_shape(matrices), _rank.eps_of(precision)))
    targets = None if out is None else (*out, None) if isinstance(out, tuple) else (out, None)
    x, _, _ = _by_svd(_rank.pinv, matrices, 0.0, rcond, hermitian=hermitian, out=targets, info=info, dtype=dtype)
    return like(a, x)


_LSTSQ_FAILED = Failure("SVD did not converge in Linear Least Squares")


@_or_numpys
def lstsq(
    a: ArrayLike,
    b: ArrayLike,
    rcond: float | None = None,
    *,
    out: Out = None,
    info: Array | None = None,
    dtype: DTypeLike | None = None,
) -> tuple[Array, Array, Any, Array]:
    """The shortest x that minimises |a @ x - b|, each column's squared residual, a's rank and its singular values.

    For a single problem the residuals are empty unless a is tall and of full rank. A stack always has them.
    """
    matrices, sides = as_array(a), as_array(b)
    m, n = matrix_shape(matrices)
    if (sides.shape[0] if sides.ndim == 1 else matrix_shape(sides)[0]) != m:
        raise LinAlgError("Incompatible dimensions")
    is_host = type(matrices) is type(sides) is np.ndarray
    options = (_rank.lapacks_cutoff(rcond, choose_types([matrices.dtype, sides.dtype], dtype, widens=is_host)[0]),)
    x, residuals, rank, s, _ = _rank.lstsq(
        matrices, sides, options=options, failure=_LSTSQ_FAILED, out=out, info=info, dtype=dtype, widens=True
    )
    if rank.shape == () and not fetched(rank) == n < m:
        residuals = fetched(residuals)[:0]
        if not is_host:
            residuals = delivered(cast(Remote, place_of([matrices, sides])), residuals)
    return like(b, x), like(b, residuals), unboxed(rank), s


@_or_numpys
def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
    out: Array | None = None,
    info: Array | None = None,
    dtype: DTypeLike | None = None,
) -> Any:
    """How many singular values exceed `tol`, or `rtol` times the largest. With `info`, a failed matrix gets -1.

    By default rtol is max(m, n) eps, but at most (min(m, n) + 64) eps.
    """
    if rtol is not None and tol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    matrices = as_array(A)
    rank: Any
    if matrices.ndim < 2:
        rank = int(fetched(matrices).any())
    else:
        s, _ = _by_svd(_svd.values, matrices, hermitian=hermitian, info=info, dtype=dtype)
        s = fetched(s)
        if rtol is None:
            rtol = _rank.default_cutoff(matrices.shape, _rank.eps_of(s.dtype))
        least = s[..., :1] * fetched(rtol)[..., None] if tol is None else fetched(tol)[..., None]
        rank = np.count_nonzero(s > least, axis=-1)
        if info is not None:
            rank = unboxed(np.where(fetched(info), -1, rank))
    if type(matrices) is not np.ndarray:
        return delivered(cast(Remote, place_of([matrices])), np.asarray(rank, np.intp), out)
    if out is None:
        return rank
    check_out(place_of(()), out, np.shape(rank), np.dtype(np.intp))
    out[...] = rank
    return out


@_or_numpys
def cond(
    x: ArrayLike,
    p: float | Literal["fro", "nuc"] | None = None,
    *,
    out: Out = None,
    info: Array | None = None,
    dtype: DTypeLike | None = None,
) -> Any:
    """The condition number in the norm p, which is 2 by default. It is inf for a singular matrix."""
    matrices = as_array(x)
    if 0 in matrices.shape[-2:]:
        raise LinAlgError("cond is not defined on empty arrays")
    function, failure = (_rank.cond_by_svd, _SVD_FAILED) if p in (None, 2, -2) else (_rank.cond_by_inverse, None)
    ratio, _ = function(matrices, options=(p,), failure=failure, out=out, info=info, dtype=dtype, widens=True)
    return unboxed(ratio, out)
