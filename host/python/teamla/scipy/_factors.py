"""Factorisations in SciPy's formats, and the solves with them."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._devices import host_place
from .._failures import OUT_OF_RANGE, not_finite, refuse
from .._families import cholesky as _cholesky
from .._families import ldl as _ldl
from .._families import lu as _lu
from .._families import qr as _qr
from .._families.triangular import part_of
from .._places import INDEX, Array, Part, real_type
from ._arguments import check_choice, form_of, matrices, numbers, squares, warn

_NO_FAILURE = np.zeros((), INDEX)  # SciPy's factors carry no info


def _packed_lu(given: ArrayLike, check_finite: bool) -> tuple[Array, Array, bool]:
    """The factors, the pivots, and whether any of those may be zero."""
    a = matrices(given, check_finite=False)
    m, n = a.shape[-2:]
    if m != n:  # zeros change no pivot of the matrix's own
        a = np.pad(a, [(0, 0)] * (a.ndim - 2) + [(0, max(n - m, 0)), (0, max(m - n, 0))])
    packed, pivots, info = _lu.factor(a)
    has_failed = bool(info.any())
    numbers(a, check_finite and has_failed)  # what is not finite always fails
    return packed[..., :m, :n], pivots[..., : min(m, n)], has_failed


def _order_of(pivots: Array, rows: int) -> Array:
    """The row that the swaps bring to each place."""
    order = np.tile(np.arange(rows), (*pivots.shape[:-1], 1))
    for step in range(pivots.shape[-1]):
        pivot, here = pivots[..., step, None], order[..., step, None].copy()
        order[..., step, None] = np.take_along_axis(order, pivot, -1)
        np.put_along_axis(order, pivot, here, -1)
    return order


def lu_factor(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """L and U in one matrix, and the row that was swapped with each. It warns for a singular matrix."""
    packed, pivots, has_failed = _packed_lu(a, check_finite)
    if has_failed:
        warn(~np.linalg.diagonal(packed).all(axis=-1), "A pivot is exactly zero. Singular matrix", depth=2)
    return packed, pivots


def lu_solve(
    lu_and_piv: tuple[ArrayLike, ArrayLike],
    b: ArrayLike,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """x with a @ x = b or, by `trans`, a.T @ x = b (1) or a.conj().T @ x = b (2), from what lu_factor gave."""
    packed = matrices(lu_and_piv[0], check_finite=False, square=True)
    pivots = np.asarray(lu_and_piv[1])
    if pivots.size and (pivots.dtype.kind not in "iu" or pivots.min() < 0 or pivots.max() >= packed.shape[-1]):
        raise ValueError(f"The pivots must be integers from 0 to {packed.shape[-1] - 1}")
    sides = numbers(b, check_finite)
    return _lu.factored_solve(packed, pivots, _NO_FAILURE, sides, options=(form_of(trans),))[0]


def lu(
    a: ArrayLike, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True, p_indices: bool = False
) -> tuple[Array, ...]:
    """P, L and U with P @ L @ U = a; or P @ L and U. With `p_indices`, P is the order of L's rows in that product."""
    packed, pivots, _ = _packed_lu(a, check_finite)
    m, r = packed.shape[-2], pivots.shape[-1]
    (lower,) = part_of(packed[..., :r], options=(Part.UNIT_LOWER,))
    (upper,) = part_of(packed[..., :r, :], options=(Part.UPPER,))
    places = _order_of(pivots, m).argsort(axis=-1).astype(INDEX)
    if permute_l:
        return np.take_along_axis(lower, places[..., None], -2), upper
    return places if p_indices else np.eye(m, dtype=real_type(packed.dtype))[places], lower, upper


def cholesky(a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """U with U.conj().T @ U = a, from a's upper triangle; or if `lower`, U.conj().T from the lower one."""
    a = squares(a, check_finite)
    function, failure = _cholesky.root_for(not lower)
    return function(a, failure=failure)[0]


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """What cho_solve takes: the result of cholesky, and `lower`."""
    return cholesky(a, lower, check_finite=check_finite), lower


def cho_solve(
    c_and_lower: tuple[ArrayLike, ArrayLike], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """x with a @ x = b, from what cho_factor gave. Only the factor's own triangle is read."""
    root = matrices(c_and_lower[0], check_finite, square=True)
    is_lower = np.asarray(c_and_lower[1])  # SciPy's has one for each matrix
    if not is_lower.all():
        adjoint = root.conj().mT
        root = np.where(is_lower[..., None, None], root, adjoint) if is_lower.any() else adjoint
    return _cholesky.solve_by_triangle(root, numbers(b, check_finite))[0]


def ldl(
    A: ArrayLike, lower: bool = True, hermitian: bool = True, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array, Array]:
    """L and a block diagonal D with L @ D @ L.conj().T = A, from one triangle; and the order that makes L one."""
    a = squares(A, check_finite)
    if a.dtype.kind == "c" and not hermitian:
        raise NotImplementedError("teamla has no LDL of complex symmetric matrices, but `solve` takes them")
    if a.dtype.kind == "c" and np.linalg.diagonal(a).imag.any():
        warnings.warn("The imaginary parts of the diagonal are ignored", np.exceptions.ComplexWarning, stacklevel=2)
    n = a.shape[-1]
    packed, pivots, _ = _ldl.factor(a if lower else a[..., ::-1, ::-1])  # an upper factor starts at the last row
    triangle, d = _ldl.unpack(host_place(), packed)
    order = _order_of(pivots, n)
    outer = np.take_along_axis(triangle, order.argsort(axis=-1)[..., None], -2)
    return (outer, d, order) if lower else (outer[..., ::-1, ::-1], d[..., ::-1, ::-1], n - 1 - order[..., ::-1])


def qr(
    a: ArrayLike,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Any, ...]:
    """Q, R and, if `pivoting`, the order of a's columns in Q @ R. "r" leaves Q out, and "raw" gives its reflectors."""
    check_choice("mode", mode, ("full", "qr", "r", "economic", "raw"))
    a = matrices(a, check_finite)
    packed, tau, *order, info = (_qr.pivoted if pivoting else _qr.factor)(a)
    (r,) = part_of(packed[..., : tau.shape[-1], :] if mode in ("economic", "raw") else packed, options=(Part.UPPER,))
    if info.any():
        refuse(not_finite(r) & ~not_finite(a), OUT_OF_RANGE.problem)
    if mode in ("r", "raw"):
        return (r, *order) if mode == "r" else ((packed, tau), r, *order)
    return *(_qr.reduced_q if mode == "economic" else _qr.complete_q)(packed, tau, info), r, *order
