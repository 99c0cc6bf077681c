"""The calls of CUDA's driver that the library does not make for us."""

import ctypes
from ctypes import addressof, byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from typing import Any

from .._failures import DeviceError

LEGACY = 1  # CU_STREAM_LEGACY, the default stream. Both protocols number streams as the driver does
NON_BLOCKING = 1  # CU_STREAM_NON_BLOCKING
NOT_READY = 600

_FACTS = (c_int * 4)(2, 9, 11, 12)  # CU_POINTER_ATTRIBUTE_MEMORY_TYPE, DEVICE_ORDINAL, RANGE_START_ADDR, RANGE_SIZE


@cache
def library() -> ctypes.CDLL:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise DeviceError(f"CUDA needs NVIDIA's driver ({error})") from None
    if code := driver.cuInit(0):
        raise DeviceError(f"CUDA's driver does not start (cuInit gave {code})")
    return driver


def call(name: str, *arguments: Any) -> None:
    """An integer is passed as an int, so a handle needs its c_void_p."""
    if code := getattr(library(), name)(*arguments):
        text = c_char_p()
        library().cuGetErrorString(code, byref(text))
        raise DeviceError(f"{name} failed with error {code} ({(text.value or b'see cuda.h').decode()})")


def new_handle(name: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle


def device_holding(first: int, end: int) -> int:
    """The ordinal for those bytes. A kernel that strayed would ruin the context for the whole process."""
    facts = memory_type, ordinal, start, size = c_int(), c_int(), c_size_t(), c_size_t()
    call("cuPointerGetAttributes", len(facts), _FACTS, (c_void_p * 4)(*map(addressof, facts)), c_void_p(first))
    if not memory_type.value:
        raise ValueError(f"The array at {first:#x} is not in memory that CUDA has allocated")
    if end > start.value + size.value:
        raise ValueError(f"The array at {first:#x} reaches {end - start.value - size.value} bytes past its allocation")
    return ordinal.value


def device_of_stream(stream: int) -> int:
    """A default stream is that of the thread's current context, or without one the first device's."""
    context, ordinal = c_void_p(), c_int()
    if library().cuStreamGetCtx(c_void_p(stream), byref(context)) == 0:
        call("cuCtxPushCurrent_v2", context)
        library().cuCtxGetDevice(byref(ordinal))
        call("cuCtxPopCurrent_v2", byref(context))
    return ordinal.value
