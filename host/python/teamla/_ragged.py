"""Matrices of different shapes in one block of memory, as the library's ragged arrays."""

from collections.abc import Sequence
from ctypes import Structure, c_int32, c_int64, c_void_p
from itertools import pairwise

import numpy as np

from ._library import TYPES, library
from ._places import HOST, Array, DType
from ._plans import PIECE
from ._routines import Routine


class _Array(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("buffer", c_void_p),
        ("layout", c_int64 * 7),
        ("type", c_int32),
        ("reserved", c_int32 * 5),
    )


library.tla_ragged.restype = _Array


class Ragged:
    """Dense matrices, one after another."""

    def __init__(self, rows: Array, cols: Array | int, dtype: DType) -> None:
        self.rows, self.cols = np.broadcast_arrays(rows, cols)
        sizes = self.rows * self.cols
        self._extents = np.stack([sizes.cumsum() - sizes, self.rows, self.cols, self.cols], axis=1, dtype=np.int64)
        self.memory = np.empty(sizes.sum(), dtype)

    @classmethod
    def of(cls, matrices: Sequence[Array], dtype: DType) -> "Ragged":
        """A copy of them. A 1-D array is a column."""
        shapes = np.array([(*a.shape, 1)[:2] for a in matrices], np.int64).reshape(-1, 2)
        ragged = cls(shapes[:, 0], shapes[:, 1], dtype)
        if matrices:
            np.concatenate(matrices, axis=None, out=ragged.memory)
        return ragged

    def matrices(self) -> list[Array]:
        return [self.memory[at : at + m * n].reshape(m, n) for at, m, n, _ in self._extents.tolist()]

    def vectors(self) -> list[Array]:
        return [self.memory[at : at + m] for at, m, _, _ in self._extents.tolist()]

    def describe(self, first: int, end: int) -> bytes:
        memory = _Array(data=self.memory.ctypes.data, type=TYPES[self.memory.dtype])
        return bytes(library.tla_ragged(memory, c_int64(end - first), c_void_p(self._extents[first:].ctypes.data)))


def run(routine: Routine, *operands: Ragged | Array, option: object = None) -> None:
    """The first operand is ragged. Those that are not have one number for each matrix."""
    each = _seconds(routine, operands)
    context = HOST.context()
    pieces = (each.cumsum() - each) // (PIECE * context.device.compute_units)
    firsts = np.flatnonzero(np.diff(pieces, prepend=-1)).tolist()
    for first, end in pairwise([*firsts, len(each)]):
        routine.run(context, [_describe(operand, first, end) for operand in operands], option)


def _seconds(routine: Routine, operands: Sequence[Ragged | Array]) -> Array:
    """For each matrix. The library is asked once for each shape."""
    shapes = [(a.rows, a.cols) if isinstance(a, Ragged) else None for a in operands]
    m, n, k = np.broadcast_arrays(*routine.sizes(shapes))
    keys = (m * (n.max(initial=0) + 1) + n) * (k.max(initial=0) + 1) + k
    _, firsts, shape_of = np.unique(keys, return_index=True, return_inverse=True)
    seconds: Array = np.array([routine.seconds(m[i], n[i], k[i]) for i in firsts])[shape_of]
    return seconds


def _describe(operand: Ragged | Array, first: int, end: int) -> bytes | None:
    if isinstance(operand, Ragged):
        return operand.describe(first, end)
    return HOST.describe(operand, (first, end - first, 1, 1, 1, 1, 1, TYPES[operand.dtype]))
