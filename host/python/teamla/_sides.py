"""How the shape of a band solve's b is read: as vectors or matrices, and with its rows in one axis or in blocks."""

from functools import lru_cache
from typing import NamedTuple

from ._places import Shape


class Sides(NamedTuple):
    are_vectors: bool
    are_blocks: bool
    depth: int  # the axes of b's stack


def readings(b: Shape, stack: Shape, rows: Shape) -> list[Sides]:
    """Those that fit b, and first any with the `stack` of A's diagonal. `rows` is (n,) or (N, p).

    Vectors must come singly, or one for each matrix. Otherwise a grid would change its meaning when it is square.
    """
    forms = [rows] if len(rows) == 1 else [rows, (rows[0] * rows[1],)]
    found = []
    for form in forms:
        depth, are_blocks = len(b) - len(form), len(form) == 2
        if (depth == 0 and b == form) or (depth == len(stack) and b == stack + form):
            found.append(Sides(True, are_blocks, depth))
        if depth > 0 and b[depth - 1 : -1] == form:
            found.append(Sides(False, are_blocks, depth - 1))
    if len(found) > 1:
        found.sort(key=lambda sides: b[: sides.depth] != stack)
    return found


def misfit(name: str, b: Shape, stack: Shape, rows: Shape) -> str:
    """Why there is no reading."""
    each = f", or {stack + rows} for one vector each" if stack else ""
    flat = f"; its rows may also be in one axis of {rows[0] * rows[1]}" if len(rows) == 2 else ""
    return (
        f"{name} has shape {b}, but must have {rows} or (..., {', '.join(map(str, rows))}, k){each}{flat}."
        f" For any other stack of vectors, give {name}[..., None]"
    )


@lru_cache(maxsize=256)
def only_reading(b: Shape, stack: Shape, rows: Shape) -> Sides:
    """NumPy's solve takes for matrices what PyTorch's takes for a vector each, so b may not be both."""
    found = readings(b, stack, rows)
    if not found:
        raise ValueError(misfit("b", b, stack, rows))
    if any(other.are_vectors != found[0].are_vectors and other.depth != found[0].depth for other in found):
        raise ValueError(
            f"b has shape {b}, which could hold vectors or matrices:"
            " give b[..., None] for a vector for each matrix, or b[None] for matrices that the stack shares"
        )
    return found[0]
