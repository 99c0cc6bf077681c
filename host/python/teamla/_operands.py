"""Turns arguments into arrays, and gives results their class and type, by NumPy's rules."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from ._cuda import View, is_cuda, stream_of, view_of
from ._devices import host_place
from ._failures import TypeNotServed
from ._places import COMPLEX_DOUBLE, COMPLEX_FLOAT, DOUBLE, FLOAT, Array, DType, Place, Shape
from ._remote import Remote

_NUMPYS_OWN = np.ndarray.__array_function__
_ON_THE_HOST = {np.ndarray, list, tuple, float, int, np.float64, np.float32}  # the commonest, for speed


def _is_opencl(value: object) -> bool:
    pyopencl_array = sys.modules.get("pyopencl.array")
    return pyopencl_array is not None and isinstance(value, pyopencl_array.Array)


def is_on_device(value: object) -> bool:
    return type(value) not in _ON_THE_HOST and (_is_opencl(value) or is_cuda(value))


def has_own_linalg(value: object) -> bool:
    return getattr(type(value), "__array_function__", _NUMPYS_OWN) is not _NUMPYS_OWN


def as_array(value: Any) -> Array:
    """On the host or a device."""
    if type(value) is np.ndarray:
        return value
    if type(value) in _ON_THE_HOST:
        return np.asarray(value)
    if is_on_device(value):
        array: Any = value if _is_opencl(value) else view_of(value)
        return array  # type: ignore[no-any-return]
    if has_own_linalg(value):
        raise TypeNotServed(f"A {type(value).__name__} has linear algebra of its own, so give teamla a plain array")
    return np.asarray(value)


def host_array(value: Any) -> Array:
    if type(value) is not np.ndarray and is_on_device(value):
        raise TypeError("This function takes only host arrays: copy this one from its device first")
    return as_array(value)


def place_of(arrays: Sequence[Any]) -> Place:
    """For what as_array gave, or None. Results go to a device if any operand is there."""
    for array in arrays:
        if type(array) is not np.ndarray and array is not None:
            return _remote_place([a for a in arrays if type(a) is not np.ndarray and a is not None])
    return host_place()


def _remote_place(arrays: list[Any]) -> Place:
    if all(isinstance(array, View) for array in arrays):
        return stream_of(next((view for view in arrays if view.size), arrays[0]))  # an empty one has no certain device
    if not all(map(_is_opencl, arrays)):
        raise TypeError("One call cannot take both CUDA arrays and PyOpenCL's")
    from .opencl import _queue_of

    return _queue_of(arrays[0])


def fetched(value: Any) -> Array:
    """An operand's or a result's values, on the host."""
    if type(value) is np.ndarray:
        return value
    array = as_array(value)
    return place_of([array]).fetch(array)


def delivered(place: Remote, values: Array, out: Any = None) -> Any:
    """What the host has computed, as a result on the device."""
    target = place.new_result(values.shape, values.dtype) if out is None else as_target(out)
    check_out(place, target, values.shape, values.dtype)
    place.copy(values, target)
    place.note_use([target])
    return place.for_caller(target)


def as_target(value: Any) -> Any:
    return as_array(value) if is_on_device(value) else value


def _type_with(is_double: bool, is_complex: bool) -> DType:
    return (COMPLEX_DOUBLE if is_double else COMPLEX_FLOAT) if is_complex else DOUBLE if is_double else FLOAT


def common_type(dtypes: Iterable[DType]) -> DType:
    """It has single precision if all have, and is complex if any is."""
    is_double = is_complex = False
    for dtype in dtypes:
        if dtype.char not in "fdFD" and dtype.kind not in "biu":
            raise TypeNotServed(f"array type {dtype.name} is unsupported in linalg")
        is_double |= dtype.char not in "fF"
        is_complex |= dtype.kind == "c"
    return _type_with(is_double, is_complex)


def choose_types(dtypes: Iterable[DType], asked: DTypeLike | None, widens: bool) -> tuple[DType, DType]:
    """The type to compute in, and that of the results. For complex arrays a real type names only the precision."""
    common = common_type(dtypes)
    if asked is None:
        return _type_with(True, common.kind == "c") if widens else common, common
    dtype = np.dtype(asked)
    if dtype not in (FLOAT, DOUBLE, COMPLEX_FLOAT, COMPLEX_DOUBLE):
        raise TypeError(f"dtype must be float32, float64, complex64 or complex128, not {dtype}")
    chosen = _type_with(dtype.char in "dD", "c" in (dtype.kind, common.kind))
    return chosen, chosen


def matrix_shape(a: Array) -> Shape:
    if a.ndim < 2:
        raise LinAlgError(f"{a.ndim}-dimensional array given. Array must be at least two-dimensional")
    return a.shape[-2:]


def check_info(place: Place, info: Any, stack: Shape) -> None:
    if not place.can_write(info, np.dtype(np.int32)) or info.dtype != np.int32:
        raise TypeError("info must be a writeable int32 array, on the host or the queue or device that a is on")
    if info.shape != stack:
        raise ValueError(f"info has shape {info.shape}, but the stack has shape {stack}")


def check_out(place: Place, out: Any, shape: Shape, dtype: DType) -> None:
    if not place.can_write(out, dtype):
        raise TypeError(f"out must be a writeable array for {dtype}, on the host or the queue or device that a is on")
    as_array(out)
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")


def like(original: object, result: Array) -> Array:
    """Gives the result the class of an argument such as a numpy.matrix, as NumPy does."""
    if type(original) is np.ndarray or type(result) is not np.ndarray or not hasattr(original, "__array_wrap__"):
        return result
    wrapped: Array = original.__array_wrap__(result)
    return wrapped


def unboxed(result: Array, out: object = None) -> Any:
    """NumPy gives a scalar for a single matrix."""
    return result[()] if out is None and isinstance(result, np.ndarray) else result
