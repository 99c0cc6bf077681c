"""What places on a device share: they do with the kernel of copies.cl what NumPy does on the host."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._places import INDEX, Array, DType, Entries, Part, Place, Shape, are_evenly_spaced, real_type

_ALL, _CONJUGATE, _ZEROS, _IDENTITY, _MASK, _SPOIL = range(3, 9)  # in copies.cl, between the Parts and the Entries
_SPOILED = {"f": 0x7FC00000, "d": 0x7FF80000, "i": -1}  # the high word

Layout = tuple[Shape, Shape]  # a shape, and strides in bytes


def copies_source() -> str:
    return Path(__file__).with_name("copies.cl").read_text(encoding="utf-8")


class Launches(NamedTuple):
    job: bytes
    items: int
    starts: list[tuple[int, int]]  # for each launch, how many words into the source and the target


def _padded(layout: Layout, rank: int) -> list[tuple[int, int]]:
    """Each axis's length, and its stride in words."""
    axes = [(length, 0 if length == 1 else stride // 4) for length, stride in zip(*layout, strict=True)]
    return axes + [(1, 0)] * (rank - len(axes))


@lru_cache(maxsize=256)
def _launches(source: Layout, target: Layout, how: int, dtype: DType, number: int) -> Launches:
    """The two broadcast, from their first axes on. The kernel takes the stack's two longest, and the rest are loops."""
    rank = max(len(source[0]) + 2 * (how == _SPOIL), len(target[0]), 2)
    pairs = zip(_padded(source, rank), _padded(target, rank), strict=True)
    *stack, down, across = ((max(m, n), read, written) for (m, read), (n, written) in pairs)
    merged = [(1, 0, 0)] * 2
    for length, read, written in stack:
        if merged[-1][1:] == (length * read, length * written):
            merged[-1] = (merged[-1][0] * length, read, written)
        elif length > 1:
            merged.append((length, read, written))
    *loops, outer, inner = sorted(merged)
    starts = [(0, 0)]
    for length, read, written in loops:
        starts = [(s + at * read, t + at * written) for s, t in starts for at in range(length)]
    axes = outer, inner, down, across
    items = prod(length for length, _, _ in axes[: 4 if how < _SPOIL else 3 if how == _SPOIL else 2])
    parts, words = 1 + (dtype.kind == "c"), real_type(dtype).itemsize // 4
    return Launches(np.append(axes, (items, how, parts, words, number)).astype(np.int64).tobytes(), items, starts)


class Remote(Place, ABC):
    """Its arrays stand for NumPy's here. Host arrays may take part too, and the library moves those."""

    is_host = False

    @abstractmethod
    def upload(self, array: Array) -> Any: ...

    @abstractmethod
    def _view(self, array: Any, shape: Shape, strides: Shape) -> Array: ...

    @abstractmethod
    def _launch(self, source: Any, target: Any, launches: Launches) -> None: ...

    @abstractmethod
    def note_use(self, arrays: Iterable[Any]) -> None:
        """Ends each call, with the arrays that its caller has or gets."""

    def new_result(self, shape: Shape, dtype: DType) -> Any:
        """Like `empty`, for an array that outlasts the call."""
        return self.empty(shape, dtype)

    def for_caller(self, result: Any) -> Any:
        return result

    def _run(self, source: Any, how: int, target: Any, number: int = 0) -> None:
        if target.size and source.size:
            source = self.upload(source) if isinstance(source, np.ndarray) else source
            dtype = (source if how > _SPOIL else target).dtype
            layouts = (source.shape, source.strides), (target.shape, target.strides)
            self._launch(source, target, _launches(*layouts, how, dtype, number))

    def zeros(self, shape: Shape, dtype: DType) -> Array:
        zeros = self.empty(shape, dtype)
        self.clear(zeros)
        return zeros

    def identity(self, rows: int, cols: int, dtype: DType) -> Array:
        identity = self.empty((rows, cols), dtype)
        self._run(identity, _IDENTITY, identity, rows - cols)
        return identity

    def clear(self, target: Array) -> None:
        self._run(target, _ZEROS, target)

    def keep_bits(self, info: Array, mask: int) -> None:
        self._run(info, _MASK, info, mask)

    def copy(self, array: Array, target: Array) -> None:
        self._run(array, _ALL, target)

    def copy_real(self, array: Array, target: Array) -> None:
        self.copy(array, target)  # which takes only as many words as the target's entries have

    def copy_conjugate(self, array: Array, target: Array) -> None:
        self._run(array, _CONJUGATE, target)

    def copy_part(self, a: Array, part: Part, target: Array) -> None:
        self._run(a, part, target)

    def rows_of(self, blocks: Any) -> Array:
        if isinstance(blocks, np.ndarray):
            return super().rows_of(blocks)
        if not are_evenly_spaced(blocks):
            self.copy(blocks, dense := self.empty(blocks.shape, blocks.dtype))
            blocks = dense
        (*stack, count, rows, cols), (*steps, between, down, across) = blocks.shape, blocks.strides
        return self._view(blocks, (*stack, count * rows, cols), (*steps, between if rows == 1 else down, across))

    def spoil(self, info: Array, *results: Array | None) -> None:
        for result in results:
            if result is not None:
                self._run(info, _SPOIL, result, _SPOILED[real_type(result.dtype).char])

    def failed_with(self, info: Array, entries: Entries, a: Array) -> Array | None:
        codes = self.empty(np.broadcast_shapes(info.shape, a.shape[:-2]), INDEX)
        self.copy(info, codes)
        self._run(a, entries, codes)
        return codes
