"""Any library's CUDA array, with as much of NumPy's interface as the families' functions use."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

from .._places import DType, Shape


class Origin(NamedTuple):
    """What all views of an array share."""

    array: Any  # as the caller knows it
    ordinal: int
    stream: int
    is_writeable: bool = True
    owner: object = None  # of the memory, where holding the array is not enough
    new: Callable[[Shape, DType], Any] | None = None  # makes one of the same kind, for the same device and stream
    has_pool: bool = False  # so that `new` is quick, and nothing waits when its array is dropped


def dense_strides(shape: Shape, dtype: DType) -> Shape:
    return tuple(dtype.itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape)))


def bounds(address: int, shape: Shape, strides: Shape, dtype: DType) -> tuple[int, int]:
    """Of the bytes that an array with entries reaches."""
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    return address + sum(r for r in reaches if r < 0), address + sum(r for r in reaches if r > 0) + dtype.itemsize


class View:
    __slots__ = ("address", "dtype", "ndim", "origin", "shape", "size", "strides")

    def __init__(self, origin: Origin, address: int, shape: Shape, strides: Shape, dtype: DType) -> None:
        self.origin, self.address, self.shape, self.strides, self.dtype = origin, address, shape, strides, dtype
        self.ndim, self.size = len(shape), prod(shape)

    def cuda_layout(self) -> tuple[int, int, str, int, Shape, Shape]:
        """For the extension module."""
        return self.address if self.size else 0, 0, self.dtype.kind, self.dtype.itemsize, self.shape, self.strides

    def bounds(self) -> tuple[int, int]:
        return bounds(self.address, self.shape, self.strides, self.dtype) if self.size else (0, 0)

    def transpose(self, axes: Shape) -> "View":
        shape, strides = (tuple(numbers[axis] for axis in axes) for numbers in (self.shape, self.strides))
        return View(self.origin, self.address, shape, strides, self.dtype)

    @property
    def mT(self) -> "View":
        return self.transpose((*range(self.ndim - 2), self.ndim - 1, self.ndim - 2))

    def __getitem__(self, index: tuple[Any, ...]) -> "View":
        """By slices, None and one ellipsis."""
        axes = zip(self.shape, self.strides, strict=True)
        at, whole = index.index(...), self.ndim - sum(isinstance(item, slice) for item in index)
        address, shape, strides = self.address, [], []
        for item in (*index[:at], *[slice(None)] * whole, *index[at + 1 :]):
            length, stride = (1, 0) if item is None else next(axes)
            kept = range(length)[item or slice(None)]
            address += kept.start * stride
            shape.append(len(kept))
            strides.append(kept.step * stride)
        return View(self.origin, address, tuple(shape), tuple(strides), self.dtype)
