"""Lists of matrices of any sizes, in one call. Each gets the bits that teamla.linalg would give it alone.

The results are views of one block of memory. A matrix that fails or is not finite raises LinAlgError, unless `info`,
an int32 array with an entry for each matrix, is given.
"""

from collections.abc import Iterable

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from . import _routines as routines
from ._failures import EIGH_FAILED, NOT_DEFINITE, SINGULAR, SVD_FAILED, refuse
from ._library import AUTO, DOUBLE, EIGH_NOT_CONVERGED, INDEX
from ._operands import codes_for, common_type, cutoff_for, host_array
from ._places import HOST, Array, DType
from ._ragged import Ragged, run
from .linalg import EighResult, SlogdetResult, SVDResult

__all__ = ["cholesky", "eigh", "inv", "lstsq", "slogdet", "solve", "svd"]


def _matrices(values: Iterable[ArrayLike], square: bool) -> list[Array]:
    matrices = [host_array(value) for value in values]
    for index, a in enumerate(matrices):
        if a.ndim != 2 or (square and len(a) != a.shape[1]):
            raise LinAlgError(f"Matrix [{index}] has shape {a.shape}, but must be {'square' if square else '2-D'}")
    return matrices


def _sides(values: Iterable[ArrayLike], matrices: list[Array]) -> list[Array]:
    sides = [host_array(value) for value in values]
    if len(sides) != len(matrices):
        raise ValueError(f"There are {len(matrices)} matrices, but {len(sides)} right-hand sides")
    for index, (a, b) in enumerate(zip(matrices, sides, strict=True)):
        if b.ndim not in (1, 2) or len(b) != len(a):
            raise ValueError(f"Matrix [{index}] has shape {a.shape}, but its right-hand side has shape {b.shape}")
    return sides


def _type_of(*lists: list[Array]) -> DType:
    return common_type({array.dtype for arrays in lists for array in arrays})


def _pack(matrices: list[Array]) -> Ragged:
    return Ragged.of(matrices, _type_of(matrices))


def _codes(a: Ragged, info: Array | None) -> Array:
    codes = codes_for(HOST, a.rows.shape, info)
    if not codes.flags.c_contiguous:
        raise ValueError("info must be contiguous")
    return codes


def _check(codes: Array, info: Array | None, problem: str) -> None:
    if info is None:
        refuse(codes, problem)


def _shaped_like(sides: list[Array], x: Ragged) -> list[Array]:
    return [x[:, 0] if b.ndim == 1 else x for b, x in zip(sides, x.matrices(), strict=True)]


def solve(a: Iterable[ArrayLike], b: Iterable[ArrayLike], *, info: Array | None = None) -> list[Array]:
    """Each x with a @ x = b. Each b is (n,) or (n, k)."""
    matrices = _matrices(a, square=True)
    sides = _sides(b, matrices)
    dtype = _type_of(matrices, sides)
    packed, x = Ragged.of(matrices, dtype), Ragged.of(sides, dtype)
    codes = _codes(packed, info)
    run(routines.solve, packed, x, x, codes)
    _check(codes, info, SINGULAR)
    return _shaped_like(sides, x)


def lstsq(
    a: Iterable[ArrayLike], b: Iterable[ArrayLike], rcond: float | None = None, *, info: Array | None = None
) -> tuple[list[Array], Array]:
    """Each shortest x that minimises |a @ x - b|, and the ranks."""
    matrices = _matrices(a, square=False)
    sides = _sides(b, matrices)
    dtype = _type_of(matrices, sides)
    packed, packed_sides = Ragged.of(matrices, DOUBLE), Ragged.of(sides, DOUBLE)  # as in linalg.lstsq
    x, codes = Ragged(packed.cols, packed_sides.cols, DOUBLE), _codes(packed, info)
    ranks = np.empty(len(matrices), INDEX)
    run(routines.lstsq_min_norm, packed, packed_sides, x, ranks, codes, option=cutoff_for(rcond))
    _check(codes, info, SVD_FAILED)
    x.memory = x.memory.astype(dtype, copy=False)
    return _shaped_like(sides, x), ranks


def _lu(a: Iterable[ArrayLike], info: Array | None) -> tuple[Ragged, Ragged, Array]:
    packed = _pack(_matrices(a, square=True))
    factor = packed, Ragged(packed.rows, 1, INDEX), _codes(packed, info)
    run(routines.lu, *factor, packed)
    return factor


def inv(a: Iterable[ArrayLike], *, info: Array | None = None) -> list[Array]:
    """Each inverse."""
    packed, _, codes = factor = _lu(a, info)
    _check(codes, info, SINGULAR)
    run(routines.lu_inverse, *factor, packed)
    return packed.matrices()


def slogdet(a: Iterable[ArrayLike]) -> SlogdetResult:
    """The determinants' signs and logarithms, as two arrays: 0 and -inf if singular, and NaN if not finite."""
    packed, _, codes = factor = _lu(a, None)
    sign, log = np.empty((2, len(codes)), packed.memory.dtype)
    run(routines.lu_logdet, *factor, sign, log)
    if codes.any():
        spoilt = [not np.isfinite(matrix).all() for matrix in packed.matrices()]
        sign[spoilt] = log[spoilt] = np.nan
    return SlogdetResult(sign, log)


def cholesky(a: Iterable[ArrayLike], *, info: Array | None = None) -> list[Array]:
    """Each L with L @ L.T = a, from the lower triangle."""
    packed = _pack(_matrices(a, square=True))
    codes = _codes(packed, info)
    run(routines.cholesky_lower, packed, codes, packed)
    _check(codes, info, NOT_DEFINITE)
    return packed.matrices()


def eigh(a: Iterable[ArrayLike], *, info: Array | None = None) -> list[EighResult]:
    """Each matrix's eigenvalues and eigenvectors, from the lower triangle."""
    matrices = _matrices(a, square=True)
    lower = np.tri(max(map(len, matrices), default=0), dtype=bool)
    packed = _pack([np.where(lower[: len(m), : len(m)], m, m.T) for m in matrices])
    values, codes = Ragged(packed.rows, 1, packed.memory.dtype), _codes(packed, info)
    run(routines.eigh, packed, values, packed, codes, option=AUTO)
    codes &= EIGH_NOT_CONVERGED
    _check(codes, info, EIGH_FAILED)
    return list(map(EighResult, values.vectors(), packed.matrices()))


def svd(a: Iterable[ArrayLike], *, info: Array | None = None) -> list[SVDResult]:
    """Each matrix's reduced SVD, as with full_matrices=False."""
    packed = _pack(_matrices(a, square=False))
    r, dtype = np.minimum(packed.rows, packed.cols), packed.memory.dtype
    u, s, v = Ragged(packed.rows, r, dtype), Ragged(r, 1, dtype), Ragged(packed.cols, r, dtype)
    codes = _codes(packed, info)
    run(routines.svd, packed, s, u, v, codes, option=AUTO)
    _check(codes, info, SVD_FAILED)
    return list(map(SVDResult, u.matrices(), s.vectors(), (matrix.T for matrix in v.matrices())))
