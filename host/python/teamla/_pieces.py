"""Cuts a stack into pieces whose conversions and temporaries stay in a core's cache, and deals them to threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from math import prod
from queue import SimpleQueue

import numpy as np

from ._devices import one_core
from ._places import Array, Place, Shape

PIECE_BYTES = 1 << 20  # of operands in float64

Index = tuple[slice, ...]
Run = Callable[[Place, list[Array | None]], None]


def piece_size(stack: Shape, shared_reals: int, reals_each: float, device_kind: str, units: int) -> int | None:
    """In matrices, or None if the stack is too short to cut. The library then shares the work among the cores.

    What the stack shares is converted and factored for each piece, so a piece outweighs that.
    """
    count = max(int(max(PIECE_BYTES // 8, 4 * shared_reals) / max(reals_each, 1)), 1)
    if count > 16:
        count -= count % 16  # whole vectors
    if prod(stack) <= 2 * count * units:
        return None
    return count if device_kind == "host" else 2 * count * units


def _cut(stack: Shape, size: int) -> Iterator[Index]:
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


class _Helpers:
    """Threads that all callers share. Ctrl-C within a ThreadPoolExecutor's submit can leave Python unable to exit."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._started = 0

    def _serve(self) -> None:
        while True:
            self._jobs.get()()

    def offer(self, jobs: Sequence[Callable[[], None]]) -> None:
        """A job may start late, or never."""
        with suppress(RuntimeError):  # no thread can be started, as while Python exits
            while self._started < len(jobs):
                threading.Thread(target=self._serve, name="teamla", daemon=True).start()
                self._started += 1
        for job in jobs[: self._started]:
            self._jobs.put(job)


_helpers = _Helpers()
os.register_at_fork(after_in_child=_helpers.forget)


def for_each_piece(run: Run, place: Place, arrays: Sequence[Array | None], stack: Shape, size: int) -> None:
    """The arrays have all of the stack's axes, some with a length of 1. On a CPU, one core does all of a piece."""
    indices = deque(_cut(stack, size))
    errors: list[Exception] = []

    def work(place: Place) -> None:
        while True:
            try:
                index = indices.popleft()
            except IndexError:
                return
            run(place, [_piece(a, stack, index) for a in arrays])

    def help_out(busy: threading.Lock) -> None:
        with busy:
            try:
                with one_core() as own:
                    work(own)
            except Exception as error:
                errors.append(error)
                indices.clear()

    if place.device.kind != "host" or place.device.compute_units == 1:
        return work(place)
    locks = [threading.Lock() for _ in range(place.device.compute_units - 1)]
    try:
        _helpers.offer([partial(copy_context().run, help_out, busy) for busy in locks])
        with one_core() as own:
            work(own)
    finally:  # after an error or Ctrl-C too, no helper writes once this returns
        indices.clear()
        for busy in locks:
            with busy:
                pass
    if errors:
        raise errors[0]
