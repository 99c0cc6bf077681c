"""Matrices of different shapes in one block of memory, as the library's ragged arrays."""

from collections.abc import Callable, Sequence

import numpy as np

from ._devices import host_place
from ._places import Array, DType, spoilt_value


class Ragged:
    """Dense matrices, one after another."""

    def __init__(self, rows: Array, cols: Array | int, dtype: DType) -> None:
        self.rows, self.cols = np.broadcast_arrays(rows, cols)
        self._sizes = sizes = self.rows * self.cols
        self.extents = np.stack([sizes.cumsum() - sizes, self.rows, self.cols, self.cols], axis=1, dtype=np.int64)
        self.memory = np.empty(sizes.sum(), dtype)

    @classmethod
    def of(cls, matrices: Sequence[Array], dtype: DType) -> "Ragged":
        """A copy of them. A 1-D array is a column."""
        shapes = np.array([(*a.shape, 1)[:2] for a in matrices], np.int64).reshape(-1, 2)
        ragged = cls(shapes[:, 0], shapes[:, 1], dtype)
        if matrices:
            np.concatenate(matrices, axis=None, out=ragged.memory)
        return ragged

    def not_finite(self) -> Array:
        return np.array([not np.isfinite(matrix).all() for matrix in self.matrices()], bool)

    def finish(self, info: Array, dtype: DType) -> "Ragged":
        """Rounds to that type, and gives NaN to the matrices that have failed."""
        self.memory = self.memory.astype(dtype, copy=False)
        if info.any():
            self.memory[np.repeat(info != 0, self._sizes)] = spoilt_value(dtype)
        return self

    def matrices(self) -> list[Array]:
        return [self.memory[at : at + m * n].reshape(m, n) for at, m, n, _ in self.extents.tolist()]

    def vectors(self) -> list[Array]:
        return [self.memory[at : at + m] for at, m, _, _ in self.extents.tolist()]


def run(routine: Callable[..., None], *arguments: Ragged | Array | float) -> None:
    """The arrays that are not ragged have one number for each matrix."""
    routine(host_place().context, *((a.memory, a.extents) if isinstance(a, Ragged) else a for a in arguments))
