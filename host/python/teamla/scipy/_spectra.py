"""Eigenvalues, singular values and the polar decomposition."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._failures import EIGH_FAILED, SVD_FAILED, Failure, refuse
from .._families import cholesky, triangular
from .._families import eigh as _eigh
from .._families import svd as _svd
from .._families.products import matmul
from .._operands import common_type
from .._places import Array
from ._arguments import check_choice, matrices

_B_NOT_DEFINITE = Failure("b is not positive definite")


def _eigenpairs(a: Array, b: Array | None, kind: int, with_vectors: bool, upper: bool) -> list[Array]:
    """From the upper or lower triangles. The kinds are A v = w B v, A B v = w v and B A v = w v."""
    if b is None:
        return (_eigh.eigh if with_vectors else _eigh.eigvalsh)(a, options=(upper,), failure=EIGH_FAILED)[:-1]
    check_choice("type", kind, (1, 2, 3))
    if kind == 1:
        *results, info = (_eigh.generalized if with_vectors else _eigh.generalized_values)(a, b, options=(upper,))
        refuse(info & _eigh.NOT_DEFINITE, _B_NOT_DEFINITE.problem)
        refuse(info, EIGH_FAILED.problem)
        return results
    dtype = common_type([a.dtype, b.dtype])
    lower, _ = cholesky.factor(b.conj().mT if upper else b, failure=_B_NOT_DEFINITE, dtype=dtype)
    (whole,), adjoint = triangular.hermitian_of(a, options=(upper,)), lower.conj().mT
    w, *v = _eigenpairs(matmul(adjoint, matmul(whole, lower)[0])[0], None, 1, with_vectors, upper=False)
    return [w, *((triangular.solve(adjoint, y, options=(True,)) if kind == 2 else matmul(lower, y))[0] for y in v)]


def _subset(w: Array, by_index: Sequence[int] | None, by_value: Sequence[float] | None) -> Array:
    """For each matrix, the indices that are wanted."""
    if by_index is not None and by_value is not None:
        raise ValueError("Either subset_by_index or subset_by_value may be given, but not both")
    if by_index is not None:
        first, last = map(int, by_index)
        if not 0 <= first <= last < w.shape[-1]:
            raise ValueError(f"subset_by_index is {by_index}, but must ascend within [0, {w.shape[-1] - 1}]")
        return np.broadcast_to(np.arange(first, last + 1), (*w.shape[:-1], last + 1 - first))
    low, high = by_value or ()
    if not low < high:
        raise ValueError(f"subset_by_value is {by_value}, but must ascend")
    counts = np.unique(np.count_nonzero((low < w) & (w <= high), axis=-1))
    if len(counts) > 1:
        raise ValueError(f"The matrices have from {counts[0]} to {counts[-1]} eigenvalues in subset_by_value")
    return np.asarray(np.count_nonzero(w <= low, axis=-1, keepdims=True) + np.arange(counts.sum()))


def eigh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Any:
    """The eigenvalues, ascending, and the eigenvectors of a, or of a against a positive definite b."""
    check_choice("driver", driver, (None, "ev", "evd", "evr", "evx") if b is None else (None, "gv", "gvd", "gvx"))
    a = matrices(a, check_finite, square=True)
    b = None if b is None else matrices(b, check_finite, square=True)
    w, *v = _eigenpairs(a, b, type, not eigvals_only, upper=not lower)
    if subset_by_index is not None or subset_by_value is not None:
        wanted = _subset(w, subset_by_index, None if subset_by_value is None else tuple(subset_by_value))
        w, v = np.take_along_axis(w, wanted, -1), [np.take_along_axis(x, wanted[..., None, :], -1) for x in v]
    return w if eigvals_only else (w, *v)


def eigvalsh(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    lower: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Any:
    """The eigenvalues of eigh."""
    subsets = {"subset_by_index": subset_by_index, "subset_by_value": subset_by_value}
    options: dict[str, Any] = {"lower": lower, "type": type, "check_finite": check_finite, "driver": driver, **subsets}
    return eigh(a, b, eigvals_only=True, **options)


def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Any:
    """U, s and Vh with (U * s) @ Vh = a, or s alone."""
    check_choice("lapack_driver", lapack_driver, ("gesdd", "gesvd"))
    function = _svd.values if not compute_uv else _svd.full if full_matrices else _svd.reduced
    *results, _ = function(matrices(a, check_finite), failure=SVD_FAILED)
    return tuple(results) if compute_uv else results[0]


def svdvals(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> Any:
    """The singular values, descending."""
    return svd(a, compute_uv=False, check_finite=check_finite)


def polar(a: ArrayLike, side: str = "right") -> tuple[Array, Array]:
    """u with orthonormal rows or columns, and a semidefinite p, with u @ p = a or, for the "left" side, p @ u = a."""
    check_choice("side", side, ("right", "left"))
    a = matrices(a, check_finite=True)
    if side == "left":
        u, p = polar(a.mT)
        return u.mT, p.conj()
    if a.shape[-2] == a.shape[-1]:
        u, p, _ = _svd.polar(a, options=(False,), failure=SVD_FAILED)
        return u, p
    w, s, vh = svd(a, full_matrices=False, check_finite=False)
    return matmul(w, vh)[0], matmul(vh.conj().mT * s[..., None, :], vh)[0]
