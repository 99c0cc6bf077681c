"""Streams and arrays on the simulator's stand-in for CUDA's driver, made with Numba and cuda-bindings."""

import os
from math import prod

os.environ.update(TEAMLA_DEVICE="host", TEAMLA_SIM_CUDA_DEVICES="2")

import numpy as np
from cuda.bindings import driver
from numba import cuda

cuda.gpus[1].get_primary_context()  # its first use drops the thread's current context
cuda.select_device(0)


def checked(answer):
    code, *values = answer
    assert code == driver.CUresult.CUDA_SUCCESS, code
    return values[0] if values else None


def new_stream():
    """It keeps order with no other, and its work waits until something needs it."""
    return cuda.external_stream(int(checked(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))))


def mark(stream):
    event = checked(driver.cuEventCreate(0))
    checked(driver.cuEventRecord(event, int(stream)))
    return event


def is_reached(event):
    return driver.cuEventQuery(event)[0] == driver.CUresult.CUDA_SUCCESS


def free_memory():
    return driver.cuMemGetInfo()[1]


def read(array, stream=None):
    """A dense array's values, as they are in the order of its own stream or of this one."""
    interface = array.__cuda_array_interface__
    assert interface["strides"] is None
    values = np.empty(interface["shape"], interface["typestr"])
    stream = int(stream or interface["stream"] or 0)
    if values.size:
        checked(driver.cuMemcpyDtoHAsync(values.ctypes.data, interface["data"][0], values.nbytes, stream))
        checked(driver.cuStreamSynchronize(stream))
    return values


class Foreign:
    """An array of a library that teamla does not know. Once dropped, it is freed without regard to teamla's work.

    `view` picks a part of the values, and `changes` go into the interface.
    """

    def __init__(self, values, stream, view=lambda a: a, **changes):
        whole = values.copy()
        part = view(whole)
        self._reaper, self.stream = new_stream(), stream
        self.address = int(checked(driver.cuMemAlloc(whole.nbytes)))
        checked(driver.cuMemcpyHtoDAsync(self.address, whole.ctypes.data, whole.nbytes, int(stream)))
        checked(driver.cuStreamWaitEvent(int(self._reaper), mark(stream), 0))
        data = self.address + part.ctypes.data - whole.ctypes.data, not part.flags.writeable
        self._whole = dict(version=3, shape=whole.shape, strides=None, typestr=whole.dtype.str, data=(self.address, False), stream=int(stream))
        self.__cuda_array_interface__ = {**self._whole, "shape": part.shape, "strides": part.strides, "data": data, **changes}

    def whole(self):
        return read(type("Whole", (), {"__cuda_array_interface__": self._whole}))

    def __del__(self):
        driver.cuMemFreeAsync(self.address, int(self._reaper))
        self._reaper.synchronize()


class Lent:
    """Managed memory that offers only DLPack, by NumPy's capsules. Its values are on their way in a stream."""

    def __init__(self, values, view=lambda a: a):
        self._memory, self._stream = cuda.managed_array(prod(values.shape), values.dtype), new_stream()
        self._memory[:] = np.nan
        whole = values.copy()
        checked(driver.cuMemcpyHtoDAsync(self._memory.ctypes.data, whole.ctypes.data, whole.nbytes, int(self._stream)))
        self.values = view(np.asarray(self._memory).reshape(values.shape))

    def __dlpack_device__(self):
        return 13, 0

    def __dlpack__(self, *, stream, max_version=None):
        checked(driver.cuStreamWaitEvent(stream, mark(self._stream), 0))
        return self.values.__dlpack__(max_version=max_version)
