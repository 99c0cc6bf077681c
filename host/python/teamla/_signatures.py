"""The shapes of a function's operands, written much as for a generalised ufunc.

In "a(m,n), b(m,k?) -> x(n,k?), int info()", each operand has a name and the axes of one matrix's part. The axes before
those are the stack, and broadcast. r is min(m, n), and an axis with a question mark is left out if b is 1-D. An
operand that is marked "real" stays so beside complex ones. The axis "n-1" is shorter than n by one, unless n is 0.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from ._failures import SizeNotServed
from ._places import INDEX, DType, Shape, real_type

MAX_N = 4096

_AXIS_WORDS = (), ("entries",), ("rows", "columns"), ("blocks", "rows in a block", "columns in a block")


class Operand(NamedTuple):
    name: str
    axes: tuple[str, ...]
    element: str  # "int", "real", or "" for entries
    may_be_vector: bool

    def type_beside(self, entries: DType) -> DType:
        return INDEX if self.element == "int" else real_type(entries) if self.element == "real" else entries


def _parse(text: str) -> list[Operand]:
    found = re.findall(r"(?:(int|real) )?(\w+)\(([\w,-]*)(\?)?\)", text)
    return [Operand(name, tuple(re.findall(r"[^,]+", axes)), kind, bool(mark)) for kind, name, axes, mark in found]


class Shapes(NamedTuple):
    stack: Shape
    results: list[Shape]
    has_vectors: bool


class Signature:
    def __init__(self, text: str, limited: str | None) -> None:
        """`limited` is any axis that may have at most MAX_N entries."""
        self.inputs, self.results = map(_parse, text.split("->"))
        self.text, self._limited = text, limited

    def shapes(self, given: Sequence[Shape | None], broadcast: Callable[..., Any] = np.broadcast_shapes) -> Shapes:
        """Checks the inputs' shapes, whose sizes may be PyTorch's symbols, and finds those of the results."""
        sizes: dict[str, int] = {}
        givers: dict[str, str] = {}
        stacks, has_vectors = [], False
        for (name, axes, _, may_be_vector), shape in zip(self.inputs, given, strict=True):
            if shape is None:
                continue
            if may_be_vector and len(shape) == 1:
                shape, has_vectors = (*shape, 1), True
            if len(shape) < len(axes):
                if may_be_vector or len(axes) == 1:
                    raise ValueError(f"{name} must have at least one dimension")
                if len(axes) == 3:
                    raise ValueError(f"{name} must have at least three dimensions")
                raise LinAlgError(f"{len(shape)}-dimensional array given. Array must be at least two-dimensional")
            stacks.append(shape[: len(shape) - len(axes)])
            for axis, size, word in zip(axes, shape[len(stacks[-1]) :], _AXIS_WORDS[len(axes)], strict=True):
                if sizes.setdefault(axis, size) != size:
                    if givers[axis] == name:
                        raise LinAlgError("Last 2 dimensions of the array must be square")
                    raise ValueError(f"{name} has {size} {word}, but must have {sizes[axis]}")
                givers.setdefault(axis, name)
        for axis, giver in givers.items():
            if (whole := axis.removesuffix("-1")) != axis and sizes[axis] != max(sizes[whole] - 1, 0):
                lengths = f"{sizes[axis]} and {sizes[whole]}"
                raise ValueError(f"{giver} must be one shorter than {givers[whole]}, but their lengths are {lengths}")
        if "m" in sizes and "n" in sizes:
            sizes.setdefault("r", min(sizes["m"], sizes["n"]))
        if self._limited and sizes[self._limited] > MAX_N:
            raise SizeNotServed(f"The matrix has {sizes[self._limited]} columns, but the most is {MAX_N}")

        try:
            stack = tuple(broadcast(*stacks))
        except ValueError:
            listed = " and ".join(map(str, dict.fromkeys(stacks)))
            raise ValueError(f"Stacks of the shapes {listed} do not broadcast") from None
        results = []
        for _, axes, _, may_be_vector in self.results:
            kept = axes[:-1] if has_vectors and may_be_vector else axes
            results.append((*stack, *(int(axis) if axis.isdigit() else sizes[axis] for axis in kept)))
        return Shapes(stack, results, has_vectors)
