"""Where a call's arrays live, and what is done to them outside the library. _remote.py has the same for devices."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native

Array = NDArray[Any]
DType = np.dtype[Any]
Shape = tuple[int, ...]

FLOAT, DOUBLE, INDEX = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int32)
COMPLEX_FLOAT, COMPLEX_DOUBLE = np.dtype(np.complex64), np.dtype(np.complex128)


def real_type(dtype: DType) -> DType:
    """Of the parts of such numbers."""
    return FLOAT if dtype.char == "F" else DOUBLE if dtype.char == "D" else dtype


def spoilt_value(dtype: DType) -> complex:
    return complex(np.nan, np.nan) if dtype.kind == "c" else np.nan if dtype.kind == "f" else -1


class Part(IntEnum):
    """What a copy keeps of each matrix."""

    UPPER = 0
    UNIT_LOWER = 1
    MIRRORED_LOWER = 2  # which is Hermitian, so its diagonal is real


class Entries(IntEnum):
    """What a matrix may have."""

    NOT_FINITE = 9
    NOT_FINITE_BELOW = 10  # the diagonal
    NOT_ZERO = 11


@dataclass(frozen=True)
class Device:
    name: str
    platform: str
    driver: str
    kind: str  # "host", "cpu", "gpu" or "other"
    has_float64: bool
    compute_units: int


def describe(index_or_context: object) -> Device:
    *texts, kind, has_float64, compute_units = native.describe(index_or_context)
    name, platform, driver = (text.decode(errors="replace") for text in texts)
    return Device(name, platform, driver, ("host", "cpu", "gpu", "other")[kind], bool(has_float64), compute_units)


def lies_well(array: Array) -> bool:
    """Whether the library takes a host array's strides and address. NumPy aligns only the parts of complex entries."""
    flags, size = array.flags, array.itemsize
    return flags.aligned and (flags.forc or (min(array.strides) >= 0 and gcd(size, *array.strides) == size))


def are_evenly_spaced(blocks: Array) -> bool:
    """Whether one stride leads through the rows of all the blocks, which lie along the third axis from the end."""
    (count, rows), (between, down) = blocks.shape[-3:-1], blocks.strides[-3:-1]
    return count == 1 or rows == 1 or between == rows * down or not blocks.size


class Place:
    """Host memory, and the context that works on it."""

    is_host = True

    def __init__(self, context: object) -> None:
        self.context = context
        self.device = describe(context)

    def take(self, array: Array, dtype: DType) -> Array:
        """The array itself if the library can read it as that type, and otherwise a copy."""
        return array if array.dtype == dtype and lies_well(array) else array.astype(dtype, order="C")

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def zeros(self, shape: Shape, dtype: DType) -> Array:
        return np.zeros(shape, dtype)

    def identity(self, rows: int, cols: int, dtype: DType) -> Array:
        """The last columns of one with that many rows."""
        return np.eye(rows, cols, cols - rows, dtype)

    def clear(self, target: Array) -> None:
        target[...] = 0

    def keep_bits(self, info: Array, mask: int) -> None:
        info &= mask

    def can_write(self, array: object, dtype: DType) -> bool:
        """Whether results of that type can be copied to it."""
        return isinstance(array, np.ndarray) and array.flags.writeable and np.can_cast(dtype, array.dtype, "same_kind")

    def is_apart(self, target: Array, others: Iterable[Array]) -> bool:
        """Whether a call may write it while it uses the others."""
        return not any(np.may_share_memory(target, other) for other in others)

    def fetch(self, array: Array) -> Array:
        """The array's values in host memory."""
        return array

    def copy(self, array: Array, target: Array) -> None:
        target[...] = array

    def copy_real(self, array: Array, target: Array) -> None:
        target[...] = array.real

    def copy_conjugate(self, array: Array, target: Array) -> None:
        """The two may be one."""
        np.conjugate(array, out=target)

    def conjugate_of(self, a: Array) -> Array:
        """A real array itself."""
        if a.dtype.kind != "c":
            return a
        copy = self.empty(a.shape, a.dtype)
        self.copy_conjugate(a, copy)
        return copy

    def copy_part(self, a: Array, part: Part, target: Array) -> None:
        native.copy_triangle(self.context, a, target, part)

    def part_of(self, a: Array, part: Part) -> Array:
        copy = self.empty(a.shape, a.dtype)
        self.copy_part(a, part, copy)
        return copy

    def hermitian_of(self, a: Array, upper: bool, target: Array | None = None) -> Array:
        """The matrices that have A's upper or lower triangle."""
        whole = self.empty(a.shape, a.dtype) if target is None else target
        self.copy_part(transposed(a) if upper else a, Part.MIRRORED_LOWER, transposed(whole) if upper else whole)
        return whole

    def rows_of(self, blocks: Array) -> Array:
        """The blocks one below another, as a view if they are evenly spaced."""
        *stack, count, rows, cols = blocks.shape
        return blocks.reshape(*stack, count * rows, cols)

    def spoil(self, info: Array, *results: Array | None) -> None:
        """Gives NaN or -1 to the matrices that have failed. `info` has as many dimensions as the results' stack."""
        if np.count_nonzero(info) if info.ndim else info:
            for result in results:
                if result is not None:
                    failed = np.broadcast_to(info != 0, result.shape[: info.ndim])
                    result[failed] = spoilt_value(result.dtype)

    def failed_with(self, info: Array, entries: Entries, a: Array) -> Array | None:
        """1 for each matrix that has failed and has such an entry in A. It may be None if none has failed."""
        if not np.count_nonzero(info):
            return None
        part = np.tril(a, -1) if entries is Entries.NOT_FINITE_BELOW else a
        found = part != 0 if entries is Entries.NOT_ZERO else ~np.isfinite(part)
        return np.asarray((info != 0) & found.any(axis=(-2, -1)), INDEX)


def transposed(a: Array) -> Array:
    """a.mT, which PyOpenCL lacks."""
    last = a.ndim - 1
    return a.transpose((*range(last - 1), last, last - 1))
