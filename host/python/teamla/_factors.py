"""Factors that can be kept, pickled, and used for many right-hand sides. Pickles name this module."""

import pickle
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from ._failures import NOT_DEFINITE, OUT_OF_RANGE, SINGULAR, not_finite, refuse
from ._families import cholesky, ldl, lu, qr, triangular
from ._operands import as_array, common_type, fetched, is_on_device, place_of, unboxed
from ._places import Array, Part, real_type
from .linalg import SlogdetResult

FORMAT = 2  # of stored factors. A pickle that has no version is of 1.1.0, and in format 2


class _Factor:
    """A matrix that cannot be factored raises LinAlgError, unless `check` is false. Its solutions are then NaN."""

    packed: Array  # the factors, in the C library's format
    info: Array  # 0 for each matrix that was factored
    _checks = True

    def __getstate__(self) -> dict[str, Any]:
        """It holds NumPy's arrays, so it loads on any machine."""
        return {"format": FORMAT, **{name: fetched(v) if is_on_device(v) else v for name, v in vars(self).items()}}

    def __copy__(self) -> "_Factor":
        """It shares the arrays, wherever they are."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        members = dict(state)
        version = members.pop("format", 2)
        if version != FORMAT:
            raise pickle.UnpicklingError(f"The factor is in format {version}, which needs a later release of teamla")
        vars(self).update(members)

    def _check(self, check: bool) -> None:
        self._checks = check
        if check and np.count_nonzero(codes := fetched(self.info)):
            refuse((codes != 0) & not_finite(fetched(self.packed)), OUT_OF_RANGE.problem)
            refuse(codes, SINGULAR.problem)

    def _fitting(self, b: ArrayLike, name: str = "b") -> Array:
        array, dtype = as_array(b), (self.packed if type(self.packed) is np.ndarray else as_array(self.packed)).dtype
        if real_type(common_type([dtype, array.dtype])) != real_type(dtype):
            raise TypeError(f"The factor is {dtype}, so {name} must have single precision too")
        return array


class LU(_Factor):
    """P A = L U with partial pivoting. Row j was swapped with row pivots[..., j] at step j."""

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        self.packed, self.pivots, self.info = lu.factor(a)
        self._check(check)

    def solve(self, b: ArrayLike, *, transposed: bool = False, adjoint: bool = False) -> Array:
        """x with A @ x = b; or if `transposed` A.T @ x = b; or if `adjoint` A.conj().T @ x = b."""
        form = lu.ADJOINT if adjoint else lu.TRANSPOSED if transposed else lu.PLAIN
        return lu.factored_solve(self.packed, self.pivots, self.info, self._fitting(b), options=(form,))[0]

    def inv(self) -> Array:
        return lu.factored_inv(self.packed, self.pivots, self.info)[0]

    def det(self) -> Any:
        return unboxed(lu.factored_det(self.packed, self.pivots, self.info)[0])

    def slogdet(self) -> SlogdetResult:
        return SlogdetResult(*map(unboxed, lu.factored_slogdet(self.packed, self.pivots, self.info)))

    def rcond(self, norm: ArrayLike | None = None) -> Any:
        """An estimate of 1 / cond(A, 1). Given A's 1-norm, it need not multiply the factors to find that."""
        return unboxed(lu.rcond(self.packed, self.pivots, self.info, norm)[0])


class Cholesky(_Factor):
    """A = L L.conj().T from A's lower triangle. `packed` is L."""

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        self.packed, self.info = cholesky.factor(a, failure=NOT_DEFINITE if check else None)
        self._checks = check

    def solve(self, b: ArrayLike) -> Array:
        """x with A @ x = b."""
        return cholesky.solve(self.packed, self.info, self._fitting(b))[0]

    def inv(self) -> Array:
        return cholesky.inv(self.packed, self.info)[0]

    def logdet(self) -> Any:
        return unboxed(cholesky.logdet(self.packed, self.info)[0])

    def rcond(self, norm: ArrayLike | None = None) -> Any:
        """An estimate of 1 / cond(A, 1). Given A's 1-norm, it need not multiply the factors to find that."""
        return unboxed(cholesky.rcond(self.packed, self.info, norm)[0])

    def update(self, v: ArrayLike, *, downdate: bool = False) -> "Cholesky":
        """Becomes the factor of A + v @ v.conj().T, or of A minus that, and returns itself.

        v is (n,) or (..., n, k). If that raises, no matrix of the stack has changed.
        """
        failure = NOT_DEFINITE if self._checks else None
        vectors = self._fitting(v, "v")
        self.packed, self.info = cholesky.update(self.packed, self.info, vectors, options=(downdate,), failure=failure)
        return self


class LDL(_Factor):
    """A Hermitian A that need not be definite, as a pivoted L D L.conj().T, from its lower triangle."""

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        self.packed, self.pivots, self.info = ldl.factor(a)
        self._check(check)

    def solve(self, b: ArrayLike) -> Array:
        """x with A @ x = b."""
        return ldl.solve(self.packed, self.pivots, self.info, self._fitting(b))[0]

    def inertia(self) -> Array:
        """The numbers of positive, negative and zero eigenvalues, along the last axis. A may be singular."""
        return ldl.inertia(self.packed, self.pivots, self.info)[0]

    def rcond(self, norm: ArrayLike | None = None) -> Any:
        """1 / cond(A, 1), at the cost of an inverse. `norm` is as for LU."""
        return unboxed(ldl.rcond(self.packed, self.pivots, self.info, norm)[0])


class QR(_Factor):
    """A = Q R by Householder reflectors, with `packed` and `tau` as in LAPACK. A zero on R's diagonal is a failure."""

    _has_full_rank = False  # until a solve has shown it

    def __init__(self, a: ArrayLike, *, check: bool = True) -> None:
        self.packed, self.tau, self.info = qr.factor(a)
        self._check(check)

    def _need_tall(self, method: str) -> None:
        m, n = self.packed.shape[-2:]
        if m < n:
            raise LinAlgError(f"A is {m} x {n}, but QR's {method} needs at least as many rows as columns: use lstsq")

    def solve(self, b: ArrayLike) -> Array:
        """The x that minimises |A @ x - b|.

        A column that depends on earlier ones to within rounding raises LinAlgError, or gives NaN if `check` was false.
        """
        self._need_tall("solve")
        (x,) = qr.solve(self.packed, self.tau, self.info, self._fitting(b))
        if self._checks and not self._has_full_rank and 0 not in x.shape:
            if np.isnan(fetched(x)).any():  # which may be b's. R has A's dependences
                (codes,) = qr.dependent_columns(np.triu(fetched(self.packed)))
                refuse(codes, f"Column {codes.flat[np.argmax(codes != 0)]} depends on earlier ones to within rounding")
            self._has_full_rank = True
        return x

    def apply(self, b: ArrayLike, *, transposed: bool = False) -> Array:
        """Q @ b or, if `transposed`, Q.conj().T @ b, for the square Q, which is never formed."""
        return qr.apply(self.packed, self.tau, self.info, self._fitting(b), options=(bool(transposed),))[0]

    def q(self, *, complete: bool = False) -> Array:
        """Q's first min(m, n) columns, or all m."""
        return (qr.complete_q if complete else qr.reduced_q)(self.packed, self.tau, self.info)[0]

    def r(self) -> Array:
        rows = as_array(self.packed)[..., : self.tau.shape[-1], :]
        if type(rows) is np.ndarray:
            return place_of(()).part_of(rows, Part.UPPER)
        return triangular.part_of(rows, options=(Part.UPPER,))[0]

    def rcond(self) -> Any:
        """An estimate of 1 / cond(R, 1)."""
        self._need_tall("rcond")
        return unboxed(qr.rcond(self.packed, self.tau, self.info)[0])
