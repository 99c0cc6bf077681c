"""Lists of matrices of any sizes, in one call. Each gets the bits that teamla.linalg would give it alone.

The results are views of one block of memory. A matrix that fails or is not finite raises LinAlgError, unless `info`,
an int32 array with an entry for each matrix, is given. That and `dtype` are as in teamla.linalg.
"""

from collections.abc import Iterable

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, DTypeLike

from . import _native as native
from ._devices import host_place
from ._failures import EIGH_FAILED, NOT_DEFINITE, OUT_OF_RANGE, SINGULAR, SVD_FAILED, Failure, refuse
from ._families.eigh import NOT_CONVERGED
from ._families.rank import lapacks_cutoff
from ._families.svd import is_turned
from ._operands import check_info, choose_types, host_array
from ._places import INDEX, Array, DType, real_type, spoilt_value
from ._ragged import Ragged, run
from ._signatures import MAX_N
from .linalg import EighResult, SlogdetResult, SVDResult

__all__ = ["cholesky", "eigh", "inv", "lstsq", "slogdet", "solve", "svd"]


def _matrices(values: Iterable[ArrayLike], square: bool, either_side: bool = False) -> list[Array]:
    """The columns have a limit, or if `either_side` the smaller side."""
    matrices = [host_array(value) for value in values]
    for index, a in enumerate(matrices):
        if a.ndim != 2 or (square and len(a) != a.shape[1]):
            raise LinAlgError(f"Matrix [{index}] has shape {a.shape}, but must be {'square' if square else '2-D'}")
        if a.shape[1] > MAX_N and (len(a) > MAX_N or not either_side):
            raise ValueError(f"Matrix [{index}] has {a.shape[1]} columns, but the most is {MAX_N}")
    return matrices


def _sides(values: Iterable[ArrayLike], matrices: list[Array]) -> list[Array]:
    sides = [host_array(value) for value in values]
    if len(sides) != len(matrices):
        raise ValueError(f"There are {len(matrices)} matrices, but {len(sides)} right-hand sides")
    for index, (a, b) in enumerate(zip(matrices, sides, strict=True)):
        if b.ndim not in (1, 2) or len(b) != len(a):
            raise ValueError(f"Matrix [{index}] has shape {a.shape}, but its right-hand side has shape {b.shape}")
    return sides


def _types(dtype: DTypeLike | None, *lists: list[Array]) -> tuple[DType, DType]:
    return choose_types({array.dtype for arrays in lists for array in arrays}, dtype, widens=True)


def _codes(matrices: list[Array], info: Array | None) -> Array:
    if info is not None:
        check_info(host_place(), info, (len(matrices),))
    return np.empty(len(matrices), INDEX)


def _report(codes: Array, info: Array | None, failure: Failure) -> None:
    if info is None:
        refuse(codes, failure.problem)
    else:
        info[...] = codes


def _shaped_like(sides: list[Array], x: Ragged) -> list[Array]:
    return [x[:, 0] if b.ndim == 1 else x for b, x in zip(sides, x.matrices(), strict=True)]


def _lu(packed: Ragged, codes: Array) -> tuple[Ragged, Ragged, Array]:
    factor = packed, Ragged(packed.rows, 1, INDEX), codes
    run(native.lu, *factor, packed)
    return factor


def _report_lu(codes: Array, info: Array | None, factors: Ragged) -> None:
    if info is None and codes.any():
        is_out_of_range = factors.not_finite()
        refuse(codes * ~is_out_of_range, SINGULAR.problem)
    _report(codes, info, OUT_OF_RANGE)


def solve(
    a: Iterable[ArrayLike], b: Iterable[ArrayLike], *, info: Array | None = None, dtype: DTypeLike | None = None
) -> list[Array]:
    """Each x with a @ x = b. Each b is (n,) or (n, k)."""
    matrices = _matrices(a, square=True)
    sides = _sides(b, matrices)
    precision, rounded = _types(dtype, matrices, sides)
    packed, x, codes = Ragged.of(matrices, precision), Ragged.of(sides, precision), _codes(matrices, info)
    run(native.solve, packed, x, x, codes)
    if info is None and codes.any():
        _lu(packed, codes)
    _report_lu(codes, info, packed)
    return _shaped_like(sides, x.finish(codes, rounded))


def lstsq(
    a: Iterable[ArrayLike],
    b: Iterable[ArrayLike],
    rcond: float | None = None,
    *,
    info: Array | None = None,
    dtype: DTypeLike | None = None,
) -> tuple[list[Array], Array]:
    """Each shortest x that minimises |a @ x - b|, and the ranks."""
    matrices = _matrices(a, square=False)
    sides = _sides(b, matrices)
    precision, rounded = _types(dtype, matrices, sides)
    packed, packed_sides, codes = Ragged.of(matrices, precision), Ragged.of(sides, precision), _codes(matrices, info)
    x, ranks = Ragged(packed.cols, packed_sides.cols, precision), np.empty(len(matrices), INDEX)
    run(native.lstsq_min_norm, packed, packed_sides, x, ranks, codes, lapacks_cutoff(rcond, precision))
    _report(codes, info, SVD_FAILED)
    ranks[codes != 0] = -1
    return _shaped_like(sides, x.finish(codes, rounded)), ranks


def inv(a: Iterable[ArrayLike], *, info: Array | None = None, dtype: DTypeLike | None = None) -> list[Array]:
    """Each inverse."""
    matrices = _matrices(a, square=True)
    precision, rounded = _types(dtype, matrices)
    packed, _, codes = factor = _lu(Ragged.of(matrices, precision), _codes(matrices, info))
    _report_lu(codes, info, packed)
    run(native.lu_inverse, *factor, packed)
    return packed.finish(codes, rounded).matrices()


def slogdet(a: Iterable[ArrayLike], *, dtype: DTypeLike | None = None) -> SlogdetResult:
    """The determinants' signs and logarithms, as two arrays: 0 and -inf if singular, and NaN if not finite."""
    matrices = _matrices(a, square=True)
    precision, rounded = _types(dtype, matrices)
    packed, _, codes = factor = _lu(Ragged.of(matrices, precision), _codes(matrices, None))
    signs, logs = np.empty(len(codes), precision), np.empty(len(codes), real_type(precision))
    run(native.lu_logdet, *factor, signs, logs)
    if codes.any():
        is_out_of_range = packed.not_finite()
        signs[is_out_of_range], logs[is_out_of_range] = spoilt_value(precision), np.nan
    return SlogdetResult(signs.astype(rounded, copy=False), logs.astype(real_type(rounded), copy=False))


def cholesky(a: Iterable[ArrayLike], *, info: Array | None = None, dtype: DTypeLike | None = None) -> list[Array]:
    """Each L with L @ L.conj().T = a, from the lower triangle."""
    matrices = _matrices(a, square=True)
    precision, rounded = _types(dtype, matrices)
    packed, codes = Ragged.of(matrices, precision), _codes(matrices, info)
    run(native.cholesky_lower, packed, codes, packed)
    _report(codes, info, NOT_DEFINITE)
    return packed.finish(codes, rounded).matrices()


def eigh(a: Iterable[ArrayLike], *, info: Array | None = None, dtype: DTypeLike | None = None) -> list[EighResult]:
    """Each matrix's eigenvalues and eigenvectors, from the lower triangle."""
    matrices = _matrices(a, square=True)
    precision, rounded = _types(dtype, matrices)
    lower = np.tri(max(map(len, matrices), default=0), dtype=bool)
    converted = (np.asarray(m, precision) for m in matrices)
    packed = Ragged.of([np.where(lower[: len(m), : len(m)], m, m.conj().T) for m in converted], precision)
    values, codes = Ragged(packed.rows, 1, real_type(precision)), _codes(matrices, info)
    run(native.eigh, packed, values, packed, codes)
    codes &= NOT_CONVERGED
    _report(codes, info, EIGH_FAILED)
    values, vectors = values.finish(codes, real_type(rounded)), packed.finish(codes, rounded)
    return list(map(EighResult, values.vectors(), vectors.matrices()))


def svd(a: Iterable[ArrayLike], *, info: Array | None = None, dtype: DTypeLike | None = None) -> list[SVDResult]:
    """Each matrix's reduced SVD, as with full_matrices=False."""
    matrices = _matrices(a, square=False, either_side=True)
    precision, rounded = _types(dtype, matrices)
    packed = Ragged.of([m.T if is_turned(m.shape) else m for m in matrices], precision)
    r, codes = np.minimum(packed.rows, packed.cols), _codes(matrices, info)
    u, s, v = Ragged(packed.rows, r, precision), Ragged(r, 1, real_type(precision)), Ragged(packed.cols, r, precision)
    run(native.svd, packed, s, u, v, codes)
    _report(codes, info, SVD_FAILED)
    v.memory = v.memory.conj()
    u, s, v = u.finish(codes, rounded), s.finish(codes, real_type(rounded)), v.finish(codes, rounded)
    return [
        SVDResult(right, values, left.T) if is_turned(m.shape) else SVDResult(left, values, right.T)
        for m, left, values, right in zip(matrices, u.matrices(), s.vectors(), v.matrices(), strict=True)
    ]
