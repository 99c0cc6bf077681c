"""Converts arguments to arrays that the library can take, by NumPy's rules and with its exceptions."""

import sys
from collections.abc import Iterable
from ctypes import c_double
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from ._library import DOUBLE, FLOAT, INDEX
from ._places import HOST, Array, DType, Place, Shape


def common_type(dtypes: Iterable[DType]) -> DType:
    """float32 if all are, and otherwise float64."""
    common: DType = FLOAT
    for dtype in dtypes:
        if dtype.char == "f":
            continue
        if dtype.kind == "c":
            raise TypeError(f"teamla works on real arrays only, and this one is complex ({dtype.name})")
        if dtype.char != "d" and dtype.kind not in "biu":
            raise TypeError(f"array type {dtype.name} is unsupported in linalg")
        common = DOUBLE
    return common


def is_on_device(value: object) -> bool:
    pyopencl_array = sys.modules.get("pyopencl.array")
    return pyopencl_array is not None and isinstance(value, pyopencl_array.Array)


def operands(*values: Any) -> tuple[Place, list[Array]]:
    """The values as arrays of one real type, and the place for their results."""
    place = HOST
    arrays: list[Array] = []
    for value in values:
        if type(value) is np.ndarray:
            arrays.append(value)
        elif is_on_device(value):
            from .opencl import _Queue

            place = _Queue(value.queue)
            arrays.append(value)
        else:
            arrays.append(np.asarray(value))
    dtype = common_type([array.dtype for array in arrays])
    return place, [place.take(array, dtype) for array in arrays]


def host_array(value: Any) -> Array:
    if type(value) is not np.ndarray and is_on_device(value):
        raise TypeError("This function takes only host arrays: use the PyOpenCL array's get()")
    return np.asarray(value)


def host_operands(*values: Any) -> list[Array]:
    return operands(*map(host_array, values))[1]


def matrix_shape(a: Array) -> Shape:
    if a.ndim < 2:
        raise LinAlgError(f"{a.ndim}-dimensional array given. Array must be at least two-dimensional")
    return a.shape[-2:]


def square_size(a: Array) -> int:
    m, n = matrix_shape(a)
    if m != n:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    return n


def solution_for(place: Place, a: Array, b: Array, rows: int) -> tuple[Shape, Array]:
    """The stack of a problem with right-hand sides b, and an array for its result. Only a 1-D b is a vector."""
    if b.ndim == 0:
        raise ValueError("b must have at least one dimension")
    stack, other = a.shape[:-2], b.shape[:-2]
    if other and other != stack:
        stack = np.broadcast_shapes(stack, other)
    return stack, place.empty((*stack, rows) if b.ndim == 1 else (*stack, rows, b.shape[-1]), a.dtype)


def columns(b: Array, x: Array) -> tuple[Array, Array]:
    """Right-hand sides and their results, as matrices."""
    return (b[:, None], x[..., None]) if b.ndim == 1 else (b, x)


def default_cutoff(a: Array, dtype: DType) -> float:
    """The library's own, which follows its rounding errors. It is NumPy's unless the sides differ by more than 64."""
    shorter, longer = sorted(matrix_shape(a))
    return min(longer, shorter + 64) * float(np.finfo(dtype).eps)


def cutoff_for(rcond: float | None) -> c_double:
    """For the library's least squares. As in LAPACK, an rcond outside (0, 1) stands for the rounding unit."""
    return c_double(-1 if rcond is None else rcond if 0 < rcond < 1 else sys.float_info.epsilon / 2)


def codes_for(place: Place, stack: Shape, info: Array | None) -> Array:
    """Where the library is to write each matrix's info."""
    if info is None:
        return place.empty(stack, INDEX)
    if not place.can_write(info) or info.dtype != INDEX:
        raise TypeError("info must be a writeable int32 array, on the host or the queue that the matrices are on")
    if info.shape != stack:
        raise ValueError(f"info has shape {info.shape}, but the stack has shape {stack}")
    return info


def like(original: object, result: Array) -> Array:
    """Gives the result the class of an argument such as a numpy.matrix, as NumPy does."""
    if type(original) is np.ndarray or not isinstance(original, np.ndarray):
        return result
    wrapped: Array = original.__array_wrap__(result)
    return wrapped


def unboxed(result: Array) -> Any:
    """NumPy gives a scalar for a single matrix."""
    return result[()] if isinstance(result, np.ndarray) else result
