"""Cuts a stack into pieces whose conversions and temporaries stay in a core's cache, and deals them to threads."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from math import prod

import numpy as np

from ._devices import one_core
from ._places import Array, Place, Shape

PIECE_BYTES = 1 << 20  # of operands in float64

Index = tuple[slice, ...]
Run = Callable[[Place, list[Array | None]], None]


def piece_size(stack: Shape, shared_entries: int, entries_each: float, device_kind: str, units: int) -> int | None:
    """In matrices, or None if the stack is too short to cut. The library then shares the work among the cores.

    What the stack shares is converted and factored for each piece, so a piece outweighs that.
    """
    count = max(int(max(PIECE_BYTES // 8, 4 * shared_entries) / max(entries_each, 1)), 1)
    if count > 16:
        count -= count % 16  # whole vectors
    if prod(stack) <= 2 * count * units:
        return None
    return count if device_kind == "host" else 2 * count * units


def _cut(stack: Shape, size: int) -> Generator[Index, None, None]:
    """Blocks of at most that many matrices, in order. Each keeps all of the axes."""
    axis = next(axis for axis in range(len(stack)) if prod(stack[axis + 1 :]) <= size)
    step, whole = size // prod(stack[axis + 1 :]), [slice(None)] * (len(stack) - axis - 1)
    for outer in np.ndindex(stack[:axis]):
        for first in range(0, stack[axis], step):
            yield (*(slice(at, at + 1) for at in outer), slice(first, first + step), *whole)


def _piece(a: Array | None, stack: Shape, index: Index) -> Array | None:
    if a is None or a.shape[: len(stack)] == stack:
        return a if a is None else a[index]
    return a[tuple(at if length > 1 else slice(None) for at, length in zip(index, a.shape, strict=False))]


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    """All callers share them."""
    return ThreadPoolExecutor(count, "teamla")


os.register_at_fork(after_in_child=_helpers.cache_clear)


def for_each_piece(run: Run, place: Place, arrays: Sequence[Array | None], stack: Shape, size: int) -> None:
    """The arrays have all of the stack's axes, some with a length of 1. On a CPU, one core does all of a piece."""
    indices, taking = _cut(stack, size), threading.Lock()

    def take() -> Index | None:
        with taking:
            return next(indices, None)

    def work(place: Place) -> None:
        try:
            while index := take():
                run(place, [_piece(a, stack, index) for a in arrays])
        finally:  # after an error or Ctrl-C, the others stop too
            with taking:
                indices.close()

    def work_alone() -> None:
        with one_core() as own:
            work(own)

    count = place.device.compute_units - 1
    if place.device.kind != "host" or count == 0:
        return work(place)
    helping: list[Future[None]] = []
    try:
        with suppress(RuntimeError):  # no thread can be started, as while Python exits
            helping.extend(_helpers(count).submit(copy_context().run, work_alone) for _ in range(count))
        work_alone()
    finally:
        started = [future for future in helping if not future.cancel()]
        wait(started)
    for future in started:
        future.result()
