"""PyOpenCL: builds your own kernels with teamla's routines, and lets teamla's functions take PyOpenCL arrays."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array

from . import _native as native
from ._places import Array, DType, Place, Shape
from ._remote import Launches, Remote, copies_source
from ._trial import try_copies

__all__ = ["build", "team_size"]


def build(queue: cl.CommandQueue, source: str, options: str = "") -> cl.Program:
    """Builds OpenCL C for the queue's device, with <teamla/kernel.h> available."""
    built: cl.Program = cl.Program.from_int_ptr(native.build_program(_adopt(queue).context, source, options), False)
    return built


def team_size(queue: cl.CommandQueue, n: int, batch: int) -> int:
    """The work-group size that suits `batch` matrices of n columns on the queue's device."""
    return native.team_size(_adopt(queue).context, n, batch)


@lru_cache(maxsize=16)  # a context keeps its queue alive, and with it the programs that it has built
def _adopt(queue: cl.CommandQueue) -> "_Queue":
    return _Queue(queue)


@lru_cache(maxsize=16)
def _try_copies(context: cl.Context, device: cl.Device) -> None:
    try_copies(_Queue(cl.CommandQueue(context, device)))


def _queue_of(array: Any) -> Place:
    if array.queue is None:
        raise ValueError("The PyOpenCL array has no queue: use its with_queue()")
    _try_copies(array.queue.context, array.queue.device)
    return _adopt(array.queue)


def _layout(array: Any) -> tuple[int, int, str, int, Shape, Shape]:
    """For the extension module."""
    buffer, bytes_each = array.base_data.int_ptr if array.size else 0, array.dtype.itemsize
    return buffer, array.offset // bytes_each, array.dtype.kind, bytes_each, array.shape, array.strides


@lru_cache(maxsize=16)
def _copies(context: cl.Context) -> cl.Program:
    program = cl.Program(context, copies_source())
    program.build()
    return program


class _Queue(Remote):
    def __init__(self, queue: cl.CommandQueue) -> None:
        super().__init__(native.adopt_queue(queue.int_ptr))
        self._queue = queue

    def take(self, array: Any, dtype: DType) -> Any:
        if isinstance(array, np.ndarray):
            return super().take(array, dtype)
        if array.dtype != dtype:
            raise TypeError(f"A PyOpenCL array is never converted, and this one is {array.dtype}, not {dtype}")
        if array.queue != self._queue:
            raise ValueError("The PyOpenCL arrays of one call must have the same queue")
        if array.size and not isinstance(array.base_data, cl.MemoryObjectHolder):
            raise TypeError("A PyOpenCL array must lie in a buffer, not in shared virtual memory")
        if any(step < 0 or step % dtype.itemsize for step in (array.offset, *array.strides)):
            raise ValueError("A PyOpenCL array's offset and strides must be whole elements, and not negative")
        if array.events:  # other queues may still be using it
            cl.enqueue_barrier(self._queue, wait_for=array.events)
        return array

    def empty(self, shape: Shape, dtype: DType) -> Any:
        return pyopencl.array.Array(self._queue, shape, dtype)

    def can_write(self, array: object, dtype: DType) -> bool:
        return isinstance(array, pyopencl.array.Array) and array.queue == self._queue and array.dtype == dtype

    def is_apart(self, target: Any, others: Iterable[Any]) -> bool:
        buffers = [other.base_data for other in others if isinstance(other, pyopencl.array.Array)]
        return self.take(target, target.dtype).base_data not in buffers

    def fetch(self, array: Any) -> Array:
        if isinstance(array, np.ndarray):
            return array
        if self.take(array, array.dtype).size == 0:
            return np.empty(array.shape, array.dtype)
        span = 1 + sum((n - 1) * s for n, s in zip(array.shape, array.strides, strict=True)) // array.dtype.itemsize
        memory = pyopencl.array.Array(self._queue, span, array.dtype, data=array.base_data, offset=array.offset).get()
        return np.ndarray(array.shape, array.dtype, memory, strides=array.strides)

    def upload(self, array: Array) -> Any:
        return pyopencl.array.to_device(self._queue, array.copy())

    def _view(self, array: Any, shape: Shape, strides: Shape) -> Any:
        memory = {"data": array.base_data, "offset": array.offset, "strides": strides} if array.size else {}
        return pyopencl.array.Array(self._queue, shape, array.dtype, **memory)

    def _launch(self, source: Any, target: Any, launches: Launches) -> None:
        kernel = cl.Kernel(_copies(self._queue.context), "copy")  # it holds its arguments, so threads cannot share one
        for read, written in launches.starts:
            places = np.int64(source.offset // 4 + read), np.int64(target.offset // 4 + written)
            kernel.set_args(source.base_data, places[0], target.base_data, places[1], launches.job)
            cl.enqueue_nd_range_kernel(self._queue, kernel, (launches.items,), None)

    def note_use(self, arrays: Iterable[Any]) -> None:
        """By an array's events, PyOpenCL makes other queues wait for it."""
        done = cl.enqueue_marker(self._queue)
        for array in arrays:
            if isinstance(array, pyopencl.array.Array):
                array.add_event(done)
