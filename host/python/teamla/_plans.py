"""Cuts a call on broadcast stacks of any dimensions into the library's batches, with no copy."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil, prod
from operator import mul
from typing import NamedTuple

import numpy as np

from ._library import TYPES
from ._places import DType, Layout, Shape

# Python sees Ctrl-C only between two calls, so each gets about this many seconds of work for a compute unit.
PIECE = 0.05

Geometry = tuple[Shape, Shape, DType]  # an array's shape, strides and type


class Axis(NamedTuple):
    length: int
    strides: list[int]  # of each operand, in elements


class Operand(NamedTuple):
    stack: Shape
    stack_strides: Shape
    size: Shape  # rows and columns
    strides: Shape
    type: int


def split(geometry: Geometry | None, dimensions: int) -> Operand:
    """`dimensions` are those of one matrix's part: 2, or 1 for a column, or 0 for a number."""
    if geometry is None:
        return Operand((), (), (0, 0), (0, 0), 0)
    shape, byte_strides, dtype = geometry
    shape += (1,) * (2 - dimensions)
    # A stride that is never taken may have any value.
    taken = [byte_strides[axis] if length > 1 and all(shape) else 0 for axis, length in enumerate(shape)]
    if any(stride % dtype.itemsize for stride in taken):
        raise ValueError(f"An array of {dtype} has the strides {byte_strides}, which are not whole elements")
    strides = tuple(stride // dtype.itemsize for stride in taken)
    return Operand(shape[:-2], strides[:-2], shape[-2:], strides[-2:], TYPES[dtype])


def _axes(operands: Sequence[Operand]) -> list[Axis]:
    """The stack's axes from the shortest to the longest, with those merged that all operands cross in even steps."""
    stack = np.broadcast_shapes(*(operand.stack for operand in operands))
    if prod(stack) <= 1:
        return [Axis(prod(stack), [0] * len(operands))]
    axes: list[Axis] = []
    for at in range(-len(stack), 0):
        if stack[at] == 1:
            continue
        axis = Axis(stack[at], [o.stack_strides[at] if -at <= len(o.stack) else 0 for o in operands])
        if axes and axes[-1].strides == [stride * axis.length for stride in axis.strides]:
            axis = Axis(axes.pop().length * axis.length, axis.strides)
        axes.append(axis)
    return sorted(axes, key=lambda axis: axis.length)


class Plan:
    """The longest axis is the batch, and the others are loops around the call."""

    def __init__(self, operands: Sequence[Operand], each: float, factoring: float) -> None:
        """A matrix takes `each` seconds. Of those, `factoring` are spent once if the batch shares the first operand."""
        self._operands = operands
        *self._loops, self._batch = _axes(operands)
        self._once = factoring if self._batch.strides[0] == 0 else 0
        self._each = each - self._once
        seconds = (self._once + self._each * self._batch.length) * prod(loop.length for loop in self._loops)
        is_one_piece = not self._loops and seconds <= PIECE
        self._whole = [self._layouts([], 0, self._batch.length)] if is_one_piece else None

    def pieces(self, compute_units: int) -> Iterator[list[Layout]] | list[list[Layout]]:
        """For each call of the library, the operands' layouts."""
        return self._whole or self._cut(compute_units)

    def _cut(self, compute_units: int) -> Iterator[list[Layout]]:
        length = self._batch.length
        count = max(ceil(length * self._each / (compute_units * max(PIECE, self._once))), 1)
        groups = 2 * compute_units  # the library deals large matrices out to that many
        size = max(ceil(length / count / groups), 1) * groups
        for index in product(*(range(loop.length) for loop in self._loops)):
            for first in range(0, length, size):
                yield self._layouts(index, first, min(size, length - first))

    def _layouts(self, index: Sequence[int], first: int, count: int) -> list[Layout]:
        layouts: list[Layout] = []
        for at, operand in enumerate(self._operands):
            stride = self._batch.strides[at]
            offset = first * stride + sum(map(mul, index, (loop.strides[at] for loop in self._loops)))
            layouts.append((offset, count, *operand.size, stride, *operand.strides, operand.type))
        return layouts
