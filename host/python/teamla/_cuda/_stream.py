"""The place of one call on CUDA arrays."""

from collections.abc import Iterable
from functools import cache
from math import prod
from typing import Any

import numpy as np

from .. import _native as native
from .._failures import TypeNotServed
from .._places import INDEX, Array, DType, Shape
from .._remote import Launches, Remote
from .._trial import try_copies
from ._array import CudaArray
from ._driver import LEGACY, NON_BLOCKING, new_handle
from ._gpus import Memory, gpu_at
from ._producers import may_be_freed_early, view_of
from ._views import Origin, View, dense_strides


def _runs_backwards(view: View) -> bool:
    return any(stride < 0 and length > 1 for length, stride in zip(view.shape, view.strides, strict=True))


class Stream(Remote):
    """One array gives the device, the stream and the results' kind. Other arrays' streams keep order with that."""

    def __init__(self, leader: View) -> None:
        self._leader, self._stream = leader.origin, leader.origin.stream
        self._gpu = gpu_at(leader.origin.ordinal)
        self.context, self.device = self._gpu.context_for(self._stream), self._gpu.device
        self._awaited = {self._stream}
        self._followers: set[int] = set()  # of new results

    def _admit(self, view: View) -> None:
        if not view.size:
            return
        origin, size = view.origin, view.dtype.itemsize
        if origin.ordinal != self._gpu.ordinal:
            raise ValueError(f"One call cannot take arrays on cuda:{self._gpu.ordinal} and cuda:{origin.ordinal}")
        if view.address % size or any(s % size for n, s in zip(view.shape, view.strides, strict=True) if n > 1):
            raise ValueError("A CUDA array's address and strides must be multiples of an element's size")
        if origin.stream not in self._awaited:
            self._gpu.order(origin.stream, self._stream)
            self._awaited.add(origin.stream)

    def take(self, array: Any, dtype: DType) -> Any:
        if isinstance(array, np.ndarray):
            return super().take(array, dtype)
        if array.dtype != dtype:
            raise TypeNotServed(f"A CUDA array is never converted, and this one is {array.dtype}, not {dtype}")
        self._admit(array)
        if not _runs_backwards(array):
            return array
        copy = self.empty(array.shape, dtype)
        self.copy(array, copy)
        return copy

    def _from_pool(self, shape: Shape, dtype: DType, stream: int, keeper: object = None) -> View:
        memory = Memory(self._gpu, prod(shape) * dtype.itemsize, self._stream, stream, keeper)
        origin = Origin(None, self._gpu.ordinal, stream, owner=memory)
        return View(origin, memory.address, shape, dense_strides(shape, dtype), dtype)

    def empty(self, shape: Shape, dtype: DType) -> Any:
        if self._leader.has_pool:
            return self.new_result(shape, dtype)
        return self._from_pool(shape, dtype, self._stream, self._leader.array)

    def new_result(self, shape: Shape, dtype: DType) -> Any:
        if self._leader.new:
            return view_of(self._leader.new(shape, dtype))
        stream = LEGACY if self._stream == LEGACY else self._gpu.own_stream
        self._followers.add(stream)
        return self._from_pool(shape, dtype, stream)

    def for_caller(self, result: View) -> Any:
        if result.origin.array is not None:
            return result.origin.array
        namespace = getattr(self._leader.array, "__array_namespace__", None)
        return namespace().from_dlpack(CudaArray(result)) if namespace else CudaArray(result)

    def can_write(self, array: object, dtype: DType) -> bool:
        if not isinstance(array, View) or not array.origin.is_writeable or array.dtype != dtype:
            return False
        self._admit(array)
        return True

    def is_apart(self, target: Any, others: Iterable[Any]) -> bool:
        first, end = target.bounds()
        spans = (other.bounds() for other in others if isinstance(other, View))
        return not _runs_backwards(target) and all(stop <= first or end <= start for start, stop in spans)

    def fetch(self, array: Any) -> Array:
        if isinstance(array, np.ndarray):
            return array
        self._admit(array)
        return self._gpu.download(array, self._stream)

    def upload(self, array: Array) -> Any:
        dense, copy = np.asarray(array, order="C"), self.empty(array.shape, array.dtype)
        native.cuda_transfer(self.context, copy.address, dense.ctypes.data, dense.nbytes, False)
        return copy

    def _view(self, array: View, shape: Shape, strides: Shape) -> Any:
        return View(array.origin, array.address, shape, strides, array.dtype)

    def _launch(self, source: View, target: View, launches: Launches) -> None:
        self._gpu.launch_copies(source.address, target.address, launches, self._stream)

    def note_use(self, arrays: Iterable[Any]) -> None:
        for stream in self._awaited | self._followers:
            self._gpu.order(self._stream, stream)
        self._gpu.let_go()
        origins = [view.origin for view in arrays if isinstance(view, View) and view.origin.array is not None]
        if foreign := [*filter(may_be_freed_early, origins)]:
            self._gpu.hold(foreign, self._stream)


@cache
def _try_copies(ordinal: int) -> None:
    with gpu_at(ordinal):
        aside = new_handle("cuStreamCreate", NON_BLOCKING).value or 0
    try_copies(Stream(View(Origin(None, ordinal, aside), 0, (), (), INDEX)))


def stream_of(leader: View) -> Stream:
    _try_copies(leader.origin.ordinal)
    return Stream(leader)
