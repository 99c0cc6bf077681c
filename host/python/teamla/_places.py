"""Where a call's arrays live. This is host memory; teamla.opencl derives a PyOpenCL queue from it."""

from collections.abc import Iterable
from ctypes import addressof, c_char
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._devices import Context, context_for_host_arrays
from ._library import ARRAY

Array = NDArray[Any]
DType = np.dtype[Any]
Shape = tuple[int, ...]
Layout = tuple[int, ...]  # a tla_array's fields from offset to type


class Place:
    def take(self, array: Array, dtype: DType) -> Array:
        """The array itself if the library can read it as that type, and otherwise a copy."""
        flags = array.flags
        if array.dtype == dtype and flags.aligned and (flags.forc or min(array.strides) >= 0):
            return array
        return array.astype(dtype, order="C")

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def can_write(self, array: object) -> bool:
        return isinstance(array, np.ndarray) and array.flags.writeable

    def fetch(self, array: Array) -> Array:
        """The array's values in host memory."""
        return array

    def fill(self, result: Array, which: Array, value: float) -> None:
        """Overwrites a dense result's part for each matrix that the mask selects."""
        result[which] = value

    def upper_triangle(self, a: Array) -> Array:
        return np.triu(a)

    def mirror_lower_triangle(self, a: Array) -> Array:
        return np.ascontiguousarray(np.where(np.tri(a.shape[-1], dtype=bool), a, transposed(a)))

    def context(self) -> Context:
        return context_for_host_arrays()

    def describe(self, array: Any, layout: Layout) -> bytes | None:
        if array is None:
            return None
        is_plain = array.flags.carray and array.size  # and so has a quicker way to its address
        return ARRAY.pack(addressof(c_char.from_buffer(array)) if is_plain else array.ctypes.data, 0, *layout)

    def note_use(self, arrays: Iterable[Array | None]) -> None:
        """Follows each call. With host arrays alone, that has ended by then."""


HOST = Place()


def transposed(a: Array) -> Array:
    """a.mT, which PyOpenCL lacks."""
    last = a.ndim - 1
    return a.transpose((*range(last - 1), last, last - 1))
