"""Factors that can be kept, pickled, and used for many right-hand sides."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from . import _decompositions as decompose
from . import _routines as routines
from ._failures import NOT_DEFINITE, SINGULAR, refuse
from ._library import INDEX
from ._operands import codes_for, columns, operands, solution_for, square_size, unboxed
from ._places import HOST, Array, Place
from .linalg import SlogdetResult


class _Factor:
    """A matrix that cannot be factored raises LinAlgError, unless `check` is false. Its solutions are then zero."""

    packed: Array  # the factors, in the C library's format
    info: Array  # 0 for each matrix that was factored

    def _members(self) -> tuple[Array, ...]:
        raise NotImplementedError

    @property
    def _place(self) -> Place:
        return operands(self.packed)[0]

    def _apply(self, routine: routines.Routine, b: ArrayLike, rows: int, option: bool | None = None) -> Array:
        place, (packed, sides) = operands(self.packed, b)
        if packed.dtype != self.packed.dtype:
            raise TypeError(f"The factor is {self.packed.dtype}, so b must be too")
        x = solution_for(place, packed, sides, rows)[1]
        routine(place, *self._members(), *columns(sides, x), option=option)
        return x


class LU(_Factor):
    """P A = L U with partial pivoting. Row j was swapped with row pivots[..., j] at step j."""

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        place, (matrices,) = operands(a)
        self.packed, self.pivots, self.info = decompose.pivoted(routines.lu, place, matrices)
        if check:
            refuse(place.fetch(self.info), SINGULAR)

    def _members(self) -> decompose.Factor:
        return self.packed, self.pivots, self.info

    def solve(self, b: ArrayLike, *, transposed: bool = False) -> Array:
        """x with A @ x = b, or A.T @ x = b."""
        return self._apply(routines.lu_solve_t if transposed else routines.lu_solve, b, self.packed.shape[-1])

    def inv(self) -> Array:
        inverse = self._place.empty(self.packed.shape, self.packed.dtype)
        routines.lu_inverse(self._place, *self._members(), inverse)
        return inverse

    def det(self) -> Any:
        return unboxed(*decompose.determinants(routines.lu_det, self._place, self._members()))

    def slogdet(self) -> SlogdetResult:
        return SlogdetResult(*map(unboxed, decompose.determinants(routines.lu_logdet, self._place, self._members())))


class Cholesky(_Factor):
    """A = L L.T from A's lower triangle. `packed` is L."""

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        place, (matrices,) = operands(a)
        square_size(matrices)
        self.packed = place.empty(matrices.shape, matrices.dtype)
        self.info = codes_for(place, matrices.shape[:-2], None)
        routines.cholesky_lower(place, *self._members(), matrices)
        if check:
            refuse(place.fetch(self.info), NOT_DEFINITE)

    def _members(self) -> tuple[Array, Array]:
        return self.packed, self.info

    def solve(self, b: ArrayLike) -> Array:
        """x with A @ x = b."""
        return self._apply(routines.cho_solve, b, self.packed.shape[-1])

    def logdet(self) -> Any:
        log = self._place.empty(self.info.shape, self.packed.dtype)
        routines.cho_logdet(self._place, *self._members(), log)
        return unboxed(log)


class LDL(_Factor):
    """A symmetric A that need not be definite, as a pivoted L D L.T, from its lower triangle."""

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        place, (matrices,) = operands(a)
        self.packed, self.pivots, self.info = decompose.pivoted(routines.ldl, place, matrices)
        if check:
            refuse(place.fetch(self.info), SINGULAR)

    def _members(self) -> decompose.Factor:
        return self.packed, self.pivots, self.info

    def solve(self, b: ArrayLike) -> Array:
        """x with A @ x = b."""
        return self._apply(routines.ldl_solve, b, self.packed.shape[-1])

    def inertia(self) -> Array:
        """The numbers of positive, negative and zero eigenvalues, along the last axis. A may be singular."""
        counts = self._place.empty((*self.info.shape, 3), INDEX)
        routines.ldl_inertia(self._place, *self._members(), counts)
        return counts


class QR(_Factor):
    """A = Q R by Householder reflectors, with `packed` and `tau` as in LAPACK. A zero on R's diagonal is a failure."""

    _checks_rank = True  # until a solve has shown it to be full

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        place, (matrices,) = operands(a)
        self.packed, self.tau, self.info = decompose.qr(place, matrices)
        self._checks_rank = check
        if check:
            refuse(place.fetch(self.info), SINGULAR)

    def _members(self) -> decompose.Factor:
        return self.packed, self.tau, self.info

    def solve(self, b: ArrayLike) -> Array:
        """The x that minimises |A @ x - b|.

        A column that depends on earlier ones to within rounding raises LinAlgError, or gives NaN if `check` was false.
        """
        m, n = self.packed.shape[-2:]
        if m < n:
            raise LinAlgError(f"A is {m} x {n}, but QR solves only with at least as many rows as columns: use lstsq")
        x = self._apply(routines.qr_solve, b, n)
        if self._checks_rank and x.size:
            if np.isnan(self._place.fetch(x)).any():
                self._refuse_dependent_columns()
            self._checks_rank = False
        return x

    def _refuse_dependent_columns(self) -> None:
        """A NaN may be b's. R is its own factor, so least squares with that tells, and names the column."""
        r = np.triu(self._place.fetch(self.packed))
        *stack, m, n = r.shape
        codes = np.empty(stack, INDEX)
        routines.lstsq(HOST, r, np.zeros((m, 1), r.dtype), np.empty((*stack, n, 1), r.dtype), codes)
        first = codes.flat[np.argmax(codes != 0)]
        refuse(codes, f"Column {first} depends on earlier ones to within rounding")

    def apply(self, b: ArrayLike, *, transposed: bool = False) -> Array:
        """Q @ b or Q.T @ b, for the square Q, which is never formed."""
        return self._apply(routines.qr_apply, b, self.packed.shape[-2], bool(transposed))

    def q(self, *, complete: bool = False) -> Array:
        """Q's first min(m, n) columns, or all m."""
        return decompose.q_of(self._place, self._members(), self.packed.shape[-2] if complete else self.tau.shape[-1])

    def r(self) -> Array:
        return self._place.upper_triangle(self.packed[..., : self.tau.shape[-1], :])
