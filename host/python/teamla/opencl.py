"""PyOpenCL: builds your own kernels with teamla's routines, and lets teamla's functions take PyOpenCL arrays."""

from collections.abc import Iterable
from ctypes import byref, c_int64, c_void_p
from functools import lru_cache
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array

from ._devices import Context
from ._library import ARRAY, DOUBLE, check, library
from ._places import Array, DType, Layout, Place, Shape

__all__ = ["build", "team_size"]


def build(queue: cl.CommandQueue, source: str, options: str = "") -> cl.Program:
    """Builds OpenCL C for the queue's device, with <teamla/kernel.h> available."""
    program = c_void_p()
    check(library.tla_build_program(_adopt(queue).handle, source.encode(), options.encode(), byref(program)))
    built: cl.Program = cl.Program.from_int_ptr(program.value or 0, retain=False)
    return built


def team_size(queue: cl.CommandQueue, n: int, batch: int) -> int:
    """The work-group size that suits `batch` matrices of n columns on the queue's device."""
    size = c_int64()
    check(library.tla_team_size(_adopt(queue).handle, c_int64(n), c_int64(batch), byref(size)))
    return size.value


@lru_cache(maxsize=16)  # a context keeps its queue alive, and with it the programs that it has built
def _adopt(queue: cl.CommandQueue) -> Context:
    return Context(library.tla_adopt, c_void_p(queue.int_ptr))


# Copies one triangle of each matrix to a dense stack. `axes` holds a length and a stride for each of the source's axes.
_TRIANGLES = """
__kernel void copy_triangle(__global const ENTRY *source, long at, __global const long2 *axes, int dimensions,
                            int mirrors_lower, __global ENTRY *target) {
    const long2 down = axes[dimensions - 2], across = axes[dimensions - 1];
    const long entry = get_global_id(0), row = entry / across.x % down.x, col = entry % across.x;
    long matrix = entry / across.x / down.x;
    for (int axis = dimensions - 3; axis >= 0; matrix /= axes[axis--].x) at += matrix % axes[axis].x * axes[axis].y;
    if (mirrors_lower)
        target[entry] = source[at + max(row, col) * down.y + min(row, col) * across.y];
    else
        target[entry] = row <= col ? source[at + row * down.y + col * across.y] : 0;
}
"""


@lru_cache(maxsize=16)
def _triangles(context: cl.Context, is_double: bool) -> cl.Program:
    program = cl.Program(context, _TRIANGLES)
    program.build(["-DENTRY=" + ("ulong" if is_double else "uint")])
    return program


class _Queue(Place):
    """PyOpenCL arrays stand for NumPy's here. Host arrays may take part too, and the library moves those."""

    def __init__(self, queue: cl.CommandQueue | None) -> None:
        if queue is None:
            raise ValueError("The PyOpenCL array has no queue: use its with_queue()")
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
        if array.events:  # other queues may still be writing it
            cl.enqueue_barrier(self._queue, wait_for=array.events)
        return array

    def empty(self, shape: Shape, dtype: DType) -> Any:
        return pyopencl.array.Array(self._queue, shape, dtype)

    def can_write(self, array: object) -> bool:
        return isinstance(array, pyopencl.array.Array) and array.queue == self._queue

    def fetch(self, array: Any) -> Array:
        if isinstance(array, np.ndarray):
            return array
        if array.size == 0:
            return np.empty(array.shape, array.dtype)
        span = 1 + sum((n - 1) * s for n, s in zip(array.shape, array.strides, strict=True)) // array.dtype.itemsize
        memory = pyopencl.array.Array(self._queue, span, array.dtype, data=array.base_data, offset=array.offset).get()
        return np.ndarray(array.shape, array.dtype, memory, strides=array.strides)

    def fill(self, result: Any, which: Array, value: float) -> None:
        values = result.get()
        values[which] = value
        result.set(values)

    def upper_triangle(self, a: Array) -> Any:
        return self._copy_triangle(a, mirrors_lower=False)

    def mirror_lower_triangle(self, a: Array) -> Any:
        return self._copy_triangle(a, mirrors_lower=True)

    def _copy_triangle(self, a: Any, mirrors_lower: bool) -> Any:
        copy = self.empty(a.shape, a.dtype)
        if a.size == 0:
            return copy
        axes = np.array([(n, s // a.dtype.itemsize) for n, s in zip(a.shape, a.strides, strict=True)], np.int64)
        on_device = cl.Buffer(self._queue.context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=axes)
        # A kernel object holds its arguments, so threads cannot share one.
        kernel = cl.Kernel(_triangles(self._queue.context, a.dtype == DOUBLE), "copy_triangle")
        first = np.int64(a.offset // a.dtype.itemsize)
        kernel.set_args(a.base_data, first, on_device, np.int32(a.ndim), np.int32(mirrors_lower), copy.base_data)
        cl.enqueue_nd_range_kernel(self._queue, kernel, (a.size,), None)
        self.note_use([a, copy])
        return copy

    def context(self) -> Context:
        return _adopt(self._queue)

    def describe(self, array: Any, layout: Layout) -> bytes | None:
        if array is None or isinstance(array, np.ndarray):
            return super().describe(array, layout)
        buffer = array.base_data.int_ptr if array.size else 0
        return ARRAY.pack(0, buffer, array.offset // array.dtype.itemsize + layout[0], *layout[1:])

    def note_use(self, arrays: Iterable[Any]) -> None:
        """By an array's events, PyOpenCL makes other queues wait for it."""
        done = cl.enqueue_marker(self._queue)
        for array in arrays:
            if isinstance(array, pyopencl.array.Array):
                array.add_event(done)
