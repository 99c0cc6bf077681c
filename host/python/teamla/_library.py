"""The C library, its structs and its errors. ctypes releases the GIL during each call."""

import struct
from ctypes import CDLL, POINTER, Structure, c_bool, c_char, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from importlib.resources import files

import numpy as np

library = CDLL(str(files("teamla") / "libteamla.so"))
library.tla_last_error.restype = library.tla_version.restype = c_char_p

FLOAT, DOUBLE, INDEX = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int32)
TYPES: dict[object, int] = {FLOAT: 1, DOUBLE: 2, INDEX: 3}  # tla_type
INVALID_ARGUMENT, OUT_OF_MEMORY = 1, 4  # tla_status
AUTO = 0  # tla_eigh_method and tla_svd_method
SET, SUBTRACT = 0, 2  # tla_mode
EIGH_NOT_CONVERGED = 1
MAX_N = 4096

# A tla_array from data, buffer, offset, batch, rows, cols, the three strides and type. Bytes are made several times
# faster than a Structure, and pass as a pointer too.
ARRAY = struct.Struct("PP7qi20x")


class DeviceInfo(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("id", c_void_p),
        ("name", c_char * 128),
        ("platform", c_char * 128),
        ("driver", c_char * 64),
        ("kind", c_int32),
        ("has_f64", c_int32),
        ("compute_units", c_int64),
        ("max_team_size", c_int64),
        ("local_bytes", c_int64),
        ("global_bytes", c_int64),
        ("max_buffer_bytes", c_int64),
    )


class Dimension(Structure):
    """This and the next two are those of host/core/description.h."""

    _fields_ = (("name", c_char_p), ("of", c_void_p), ("kind", c_int32))


class Parameter(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("rows", POINTER(Dimension)),
        ("cols", POINTER(Dimension)),
        ("role", c_int32),
        ("element", c_int32),
        ("replaces", c_int32),
        ("size", c_void_p),
    )


class Description(Structure):
    _fields_ = (("count", c_int32), ("arguments", Parameter * 8), ("flops", c_void_p), ("factors_once", c_bool))


library.teamla_describe.restype = Description
library.teamla_estimate.restype = c_double
SIZES = struct.Struct("5q")  # a teamla_sizes from batch, m, n, k and r


class DeviceError(RuntimeError):
    """There is no such device, it cannot serve the call, or its driver or compiler failed."""


def check(status: int) -> None:
    if status:
        kind = {INVALID_ARGUMENT: ValueError, OUT_OF_MEMORY: MemoryError}.get(status, DeviceError)
        raise kind(library.tla_last_error().decode(errors="replace"))


def version() -> str:
    return str(library.tla_version().decode())
