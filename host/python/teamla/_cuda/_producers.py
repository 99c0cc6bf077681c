"""Reads other libraries' arrays. This is all that teamla knows of PyTorch's, CuPy's and Numba's."""

import sys
from typing import Any

import numpy as np

from .. import _native as native
from .._failures import TypeNotServed
from .._places import DType, Shape
from ._array import DL_CUDA, DL_CUDA_MANAGED, DL_KINDS, CudaArray
from ._driver import LEGACY, device_holding, device_of_stream
from ._views import Origin, View, bounds, dense_strides


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _dlpack_ordinal(value: Any) -> int | None:
    try:
        kind, ordinal = value.__dlpack_device__()
    except (AttributeError, BufferError, TypeError):  # it may lie on several devices, or have gaps
        return None
    return int(ordinal) if kind in (DL_CUDA, DL_CUDA_MANAGED) else None


def _interface_of(value: Any) -> dict[str, Any] | None:
    try:
        return getattr(value, "__cuda_array_interface__", None)
    except ValueError:  # JAX's answer for an array on several devices
        return None


def is_cuda(value: Any) -> bool:
    """A class that overrides __array_function__ may wrap a CUDA array, but means more than that."""
    if hasattr(type(value), "__array_function__"):
        return _is_a(value, "cupy", "ndarray")
    if _is_a(value, "torch", "Tensor"):
        return bool(value.is_cuda)
    if isinstance(value, View) or _interface_of(value) is not None:
        return True
    return hasattr(value, "__dlpack__") and _dlpack_ordinal(value) is not None


def _view(origin: Origin, address: int, shape: Shape, strides: Shape | None, dtype: DType) -> View:
    """The origin's ordinal stands only for an empty array, and may be -1."""
    shape = tuple(map(int, shape))
    strides = dense_strides(shape, dtype) if strides is None else tuple(map(int, strides))
    if len(strides) != len(shape) or min(shape, default=0) < 0:
        raise ValueError(f"A CUDA array cannot have the shape {shape} with the strides {strides}")
    if 0 not in shape:
        origin = origin._replace(ordinal=device_holding(*bounds(address, shape, strides, dtype)))
    elif origin.ordinal < 0:
        origin = origin._replace(ordinal=device_of_stream(origin.stream))
    return View(origin, address, shape, strides, dtype)


def _by_interface(array: Any, interface: dict[str, Any], stream: int | None, ordinal: int = -1, **traits: Any) -> View:
    """An array that names no stream may still have work in the default one, as Numba's do."""
    if interface.get("mask") is not None:
        raise TypeNotServed("teamla takes no CUDA array that has a mask")
    (address, is_read_only), dtype = interface["data"], np.dtype(interface["typestr"])
    origin = Origin(array, ordinal, int(stream or LEGACY), not is_read_only, **traits)
    return _view(origin, int(address or 0), interface["shape"], interface.get("strides"), dtype)


def _by_dlpack(array: Any, ordinal: int) -> View:
    """DLPack's consumer names the stream, and the producer has that wait for its own."""
    try:
        capsule = array.__dlpack__(stream=LEGACY, max_version=(1, 0))
    except TypeError:  # from before versions
        capsule = array.__dlpack__(stream=LEGACY)
    address, (code, bits, lanes), shape, steps, is_writeable = native.read_dlpack(capsule)
    if code not in DL_KINDS or lanes != 1 or bits % 8:
        raise TypeNotServed(f"DLPack's type {code} of {lanes} x {bits} bits is unsupported in linalg")
    dtype = np.dtype(f"{DL_KINDS[code]}{bits // 8}")
    strides = None if steps is None else tuple(step * dtype.itemsize for step in steps)
    return _view(Origin(array, ordinal, LEGACY, is_writeable, capsule), address, shape, strides, dtype)


def _of_torch(tensor: Any) -> View:
    """A tensor has no stream: work goes to the current one of its device."""
    torch = sys.modules["torch"]
    if tensor.is_neg():
        raise ValueError("The tensor's memory holds the negatives of its values: use its resolve_neg()")
    if tensor.is_conj():
        raise ValueError("The tensor's memory holds the conjugates of its values: use its resolve_conj()")

    def new(shape: Shape, dtype: DType) -> Any:
        return tensor.new_empty(shape, dtype=getattr(torch, dtype.name))

    stream, ordinal = torch.cuda.current_stream(tensor.device).cuda_stream, tensor.get_device()
    return _by_interface(tensor, tensor.__cuda_array_interface__, stream, ordinal, new=new, has_pool=True)


def _of_cupy(array: Any) -> View:
    """Its stream and its allocations are those of the current device."""

    def new(shape: Shape, dtype: DType) -> Any:
        with array.device:
            return sys.modules["cupy"].empty(shape, dtype)

    stream, ordinal = sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr, array.device.id
    return _by_interface(array, array.__cuda_array_interface__, stream, ordinal, new=new, has_pool=True)


def _of_numba(array: Any, interface: dict[str, Any]) -> View:
    cuda = sys.modules["numba.cuda"]
    view = _by_interface(array, interface, interface.get("stream"))
    ordinal = view.origin.ordinal

    def new(shape: Shape, dtype: DType) -> Any:
        with cuda.gpus[ordinal]:
            return cuda.device_array(shape, dtype, stream=array.stream)

    view.origin = view.origin._replace(new=new)
    return view


def view_of(value: Any) -> View:
    """For a value that `is_cuda`."""
    if isinstance(value, View):
        return value
    if _is_a(value, "torch", "Tensor"):
        return _of_torch(value)
    if _is_a(value, "cupy", "ndarray"):
        return _of_cupy(value)
    interface = _interface_of(value) or {}
    if getattr(value, "__cuda_ndarray__", False):
        return _of_numba(value, interface)
    # Before version 3 the interface says nothing of work that is still to come, but DLPack does.
    if "stream" not in interface and (ordinal := _dlpack_ordinal(value)) is not None:
        return _by_dlpack(value, ordinal)
    return _by_interface(value, interface, interface.get("stream"))


def may_be_freed_early(origin: Origin) -> bool:
    """The libraries that teamla knows free an array only after the work in its stream."""
    return origin.new is None and not isinstance(origin.array, CudaArray)
