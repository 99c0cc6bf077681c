"""Solves, inverses, determinants and least squares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._failures import SINGULAR, SVD_FAILED, Failure
from .._families import cholesky, condition, lu, rank, svd, triangular
from .._operands import common_type, unboxed
from .._places import DOUBLE, Array, Part
from ._arguments import check_choice, form_of, matrices, numbers, squares, warn

_DEFINITE = ("pos", "positive definite")
_SYMMETRIC = ("sym", "symmetric")
_HERMITIAN = ("her", "hermitian")
_BANDS = {"diagonal": 0, "tridiagonal": 1}
_TRIANGLES = ("upper triangular", "lower triangular")
_STRUCTURES = (None, "gen", "general", "banded", *_BANDS, *_TRIANGLES, *_SYMMETRIC, *_HERMITIAN, *_DEFINITE)

_ZERO_ON_THE_DIAGONAL = Failure(SINGULAR.problem, lambda a, _: np.asarray(np.linalg.diagonal(a).all(axis=-1)))


def _solve(a: Array, b: Array, structure: str | None, lower: bool, transposed: bool) -> Array:
    check_choice("assume_a", structure, _STRUCTURES)
    upper = structure == "upper triangular" if structure in _TRIANGLES else not lower
    if transposed:
        a, upper = a.mT, not upper
    if structure in _TRIANGLES:
        x, rcond, _ = condition.solve_triangular(a, b, options=(upper,), failure=_ZERO_ON_THE_DIAGONAL)
    elif structure in _DEFINITE:
        x, rcond, _ = condition.solve_definite(a, b, options=(upper,), failure=cholesky.root_for(upper)[1])
    else:
        if structure in _SYMMETRIC and a.dtype.kind == "c":
            a = np.where(np.tri(a.shape[-1], dtype=bool) != upper, a, a.mT)
        elif structure in _SYMMETRIC + _HERMITIAN:  # LU has an estimate of the condition, which LDL' lacks
            (a,) = triangular.hermitian_of(a, options=(upper,))
        elif structure in _BANDS:
            a = np.tril(np.triu(a, -_BANDS[structure]), _BANDS[structure])
        x, rcond, _ = condition.solve(a, b, failure=lu.EXACTLY_SINGULAR)
    warn(rcond < np.finfo(x.dtype).eps, "An ill-conditioned matrix was detected", depth=3)
    return x


def solve(
    a: ArrayLike,
    b: ArrayLike,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """x with a @ x = b, from the part of a that `assume_a` and `lower` name. It warns if rcond is below eps."""
    a, b = squares(a, check_finite), np.atleast_1d(numbers(b, check_finite))
    if a.shape == (1, 1) and b.size > 1:  # a number divides any b
        return _solve(a, b.reshape(1, -1), assume_a, lower, transposed).reshape(b.shape)
    return _solve(a, b, assume_a, lower, transposed)


def inv(
    a: ArrayLike,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """The inverse, with the options and the warning of solve."""
    a = matrices(a, check_finite, square=True)
    return _solve(a, np.eye(a.shape[-1], dtype=np.float32), assume_a, lower, transposed=False)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """x with a @ x = b or, by `trans`, a.T @ x = b (1) or a.conj().T @ x = b (2), from one triangle of a."""
    a, b = matrices(a, check_finite, square=True), numbers(b, check_finite)
    if unit_diagonal:
        (unit,) = triangular.part_of(a if lower else a.mT, options=(Part.UNIT_LOWER,))
        a = unit if lower else unit.mT
    if (form := form_of(trans)) != lu.PLAIN:
        a, lower = a.conj().mT if form == lu.ADJOINT else a.mT, not lower
    return triangular.solve(a, b, options=(not lower,), failure=_ZERO_ON_THE_DIAGONAL)[0]


def det(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> Any:
    """The determinant, which has double precision for any input."""
    return unboxed(lu.det(matrices(a, check_finite, square=True), dtype=DOUBLE)[0])


def lstsq(
    a: ArrayLike,
    b: ArrayLike,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Array, Any, Any, Array | None]:
    """The shortest x that minimises |a @ x - b|, the squared residuals, a's rank and its singular values.

    The residuals are empty unless a is tall, and NaN below full rank.
    """
    check_choice("lapack_driver", lapack_driver, (None, "gelsd", "gelsy", "gelss"))
    a, b = matrices(a, check_finite), numbers(b, check_finite)
    (m, n), cutoff = a.shape[-2:], rank.lapacks_cutoff(cond, common_type([a.dtype, b.dtype]))
    x, residuals, ranks, s, _ = rank.lstsq(a, b, options=(cutoff,), failure=SVD_FAILED)
    residuals[ranks < n] = np.nan
    residuals = residuals.astype(x.dtype, copy=False)  # SciPy's are complex if x is
    has_residuals = m > n and lapack_driver != "gelsy"
    residuals = residuals[..., :0] if not has_residuals else residuals[..., 0] if b.ndim == 1 else residuals
    return x, unboxed(residuals), unboxed(ranks.astype(np.int64)), None if lapack_driver == "gelsy" else s


def pinv(
    a: ArrayLike,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Any:
    """The pseudo-inverse. Singular values count as zero up to atol plus rtol times the largest."""
    a = matrices(a, check_finite)
    if rtol is None:
        rtol = rank.default_cutoff(a.shape, rank.eps_of(common_type([a.dtype])))
    if (atol or 0) < 0 or rtol < 0:
        raise ValueError("atol and rtol must not be negative")
    least = atol + rtol * svd.values(a)[0].max(axis=-1, initial=0) if atol else 0
    inverse, ranks, _ = rank.pinv(a, least, rtol, options=(False,), failure=SVD_FAILED)
    return (inverse, unboxed(ranks.astype(np.int64))) if return_rank else inverse
