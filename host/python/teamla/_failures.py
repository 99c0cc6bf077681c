"""Converts the library's statuses and each matrix's info to exceptions."""

import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.linalg import LinAlgError

from ._places import Array, DType


class DeviceError(RuntimeError):
    """There is no such device, it cannot serve the call, or its driver or compiler failed."""


class NotServed(Exception):
    """The library has nothing for these operands, though NumPy may."""


class TypeNotServed(NotServed, TypeError):
    pass


class SizeNotServed(NotServed, ValueError):
    pass


_INVALID_ARGUMENT, _OUT_OF_MEMORY, _BUILD_FAILED = 1, 4, 5  # tla_status
_PYTHONS_WORDS = {
    r"^tla_\w+: ": "",
    r"\bf->\w+": "the factor",
    r"^.* has type TLA_\w+, but (.*) has no double precision.*$": r"\1 has no float64: use float32 or complex64 arrays,"
    " and give teamla.linalg dtype=np.float32",
}


def raise_for_status(status: int, message: bytes) -> NoReturn:
    """The extension module calls this."""
    text = message.decode(errors="replace")
    if status != _BUILD_FAILED:  # whose log quotes the user's source
        for pattern, words in _PYTHONS_WORDS.items():
            text = re.sub(pattern, words, text)
    raise {_INVALID_ARGUMENT: ValueError, _OUT_OF_MEMORY: MemoryError}.get(status, DeviceError)(text)


def refuse(codes: Array, problem: str) -> None:
    """Raises, with the index of the first matrix whose code is not zero."""
    count = np.count_nonzero(codes)
    if count == 0:
        return
    if codes.ndim == 0:
        raise LinAlgError(problem)
    first = np.unravel_index(np.argmax(codes != 0), codes.shape)
    others = f", and {count - 1} more" if count > 1 else ""
    raise LinAlgError(f"{problem}: matrix [{', '.join(map(str, first))}]{others}")


def not_finite(a: Array, precision: DType | None = None) -> Array:
    return np.asarray(~np.isfinite(a).all(axis=(-2, -1)))


def lower_not_finite(a: Array, precision: DType | None = None) -> Array:
    return not_finite(np.tril(a))


class Failure(NamedTuple):
    """What a call raises for a matrix that failed, unless that has the excuse. Its results are then NaN."""

    problem: str
    excuse: Callable[..., Array] | None = None  # of the first operand, and the type that it was computed in
    sees_call: bool = False  # the excuse is instead of all the inputs, and then the options

    def unless(self, excuse: Callable[[Array, DType], Array]) -> "Failure":
        return Failure(self.problem, excuse)


SINGULAR = Failure("Singular matrix")
NOT_DEFINITE = Failure("Matrix is not positive definite")
EIGH_FAILED = Failure("Eigenvalues did not converge")
SVD_FAILED = Failure("SVD did not converge")
OUT_OF_RANGE = Failure("Matrix is not finite, or its factors overflow")
OUT_OF_DOMAIN = Failure("An eigenvalue is outside the function's domain, or the result is not finite")
