"""All that follows from a call's shapes and types, which is kept for the next call."""

from functools import lru_cache
from itertools import takewhile
from math import prod
from typing import Any, NamedTuple

from ._operands import choose_types
from ._pieces import piece_size
from ._places import DType, Shape
from ._signatures import Signature


class Plan(NamedTuple):
    stack: Shape
    results: list[tuple[Shape, DType]]
    precision: DType
    types: list[DType]  # that the body gets, for the inputs and then the results
    views: list[tuple[int, tuple[Any, ...]]]  # the operands that lack an axis, each with the index that adds it
    converts: bool
    piece: int | None  # its size, unless the stack is too short to cut


def _sharers(own: Shape, stack: Shape) -> int:
    """How many of the stack's problems in a row have the same matrix of an operand."""
    ones = len([*takewhile(lambda length: length == 1, reversed(own))])
    return max(prod(stack if ones == len(own) else stack[len(stack) - ones :]), 1)


@lru_cache(maxsize=1024)
def plan_for(
    signature: Signature, kind: str, units: int, dtype: DType | None, widens: bool, *inputs: tuple[Shape, DType] | None
) -> Plan:
    """For a device of that kind, with so many compute units."""
    given = [(at, operand, *g) for at, (operand, g) in enumerate(zip(signature.inputs, inputs, strict=True)) if g]
    # A number, such as a tolerance, has no say in the type.
    precision, rounded = choose_types((t for _, o, _, t in given if o.axes and o.element != "int"), dtype, widens)
    stack, shapes, has_vectors = signature.shapes([g and g[0] for g in inputs])
    results = [(shape, o.type_beside(rounded)) for o, shape in zip(signature.results, shapes, strict=True)]
    types = [o.type_beside(precision) for o in signature.inputs + signature.results]
    given += [(len(inputs) + at, signature.results[at], *result) for at, result in enumerate(results)]

    views, shared, each = [], 0, 0.0
    for at, operand, shape, _ in given:
        is_vector = has_vectors and operand.may_be_vector
        depth = len(shape) + is_vector - len(operand.axes)
        if is_vector or depth < len(stack):
            views.append((at, (*[None] * (len(stack) - depth), ..., *[None] * is_vector)))
        reals, sharers = prod(shape[depth:]) * (1 + (types[at].kind == "c")), _sharers(shape[:depth], stack)
        each += reals / sharers
        shared += reals * (sharers > 1)
    converts = any(own_type != types[at] for at, _, _, own_type in given)
    return Plan(stack, results, precision, types, views, converts, piece_size(stack, shared, each, kind, units))
