"""The library tries its kernels before it believes them. This does the same for the one in copies.cl."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from ._devices import one_core
from ._failures import DeviceError
from ._places import COMPLEX_FLOAT, DOUBLE, FLOAT, INDEX, Array, DType, Entries, Part, Place, transposed
from ._remote import Remote


def _exercise(place: Place, put: Callable[[Array], Any], dtype: DType) -> list[Array]:
    values = (np.arange(150).reshape(2, 3, 5, 5) / (7 + 3j if dtype.kind == "c" else 7)).astype(dtype)
    values[0, 0], values[0, 1, 3, 1], values[1, 2, 1, 3] = 0, np.nan, np.inf
    a, info = put(values), put(np.array([[1, 2, 0], [3, 0, 6]], INDEX))
    results: list[Any] = [place.conjugate_of(a), *(place.part_of(transposed(a), part) for part in Part)]
    results += [place.failed_with(info, entries, a) for entries in Entries]
    spoilt = place.empty(values.shape, dtype)
    place.copy(a, spoilt)
    place.spoil(info, spoilt)
    place.keep_bits(info, 2)
    return [*map(place.fetch, (*results, spoilt, info, place.zeros((3, 2), dtype), place.identity(5, 3, dtype)))]


def try_copies(remote: Remote) -> None:
    """It waits for the place, which should have a queue or stream of its own."""
    if os.environ.get("TEAMLA_CHECK_KERNELS") == "0":
        return
    for dtype in FLOAT, DOUBLE, COMPLEX_FLOAT:
        with one_core() as host:
            pairs = zip(_exercise(remote, remote.upload, dtype), _exercise(host, np.array, dtype), strict=True)
        if not all(np.array_equal(*pair, equal_nan=True) for pair in pairs):
            device = remote.device
            raise DeviceError(
                f"The kernel of copies.cl is wrong on {device.name} ({device.platform}, driver {device.driver}). "
                "Nothing was written; use another driver or device"
            )
