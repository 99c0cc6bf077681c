"""Makes a function on stacks from a few calls of the library and a signature.

This does all that NumPy does for a generalised ufunc, but converts in pieces and takes arrays on devices too. The body
gets a place, the inputs in the type to compute in, the results to fill, and any options. All of those have as many
axes of the stack, but an input's may have a length of 1.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ._failures import Failure, refuse
from ._operands import as_array, check_info, check_out, choose_types, place_of
from ._pieces import for_each_piece, piece_size
from ._places import INDEX, Array, DType, Place, Shape, lies_well
from ._signatures import Signature

Out = Array | tuple[Array | None, ...] | None


class _Plan(NamedTuple):
    """All that follows from the inputs' shapes and types."""

    stack: Shape
    results: list[tuple[Shape, DType]]
    precision: DType
    types: list[DType]  # that the body gets, for the inputs and then the results
    views: list[tuple[int, tuple[Any, ...]]]  # the operands that lack an axis, each with the index that adds it
    converts: bool
    piece: int | None  # its size, unless the stack is too short to cut


class Stacked:
    def __init__(
        self, body: Callable[..., None], signature: str, *, whole: bool = False, adds: bool = False, limited: str = "n"
    ) -> None:
        """`whole` says that the body has no temporaries, so pieces gain nothing; and `adds` that it adds to zeros."""
        self.body, self.signature = body, Signature(signature, limited)
        self._whole, self._adds = whole, adds
        self._has_info = self.signature.results[-1].name == "info"

    def __call__(
        self,
        *values: Any,
        options: tuple[Any, ...] = (),
        failure: Failure | None = None,
        out: Out = None,
        info: Array | None = None,
        dtype: DTypeLike | None = None,
        widens: bool = False,
    ) -> list[Array]:
        """All of the results. If `widens`, host arrays are computed in float64 unless `dtype` is given."""
        arrays, geometry, is_plain = [], [], True
        for value in values:
            if type(value) is not np.ndarray:
                value, is_plain = None if value is None else as_array(value), False
            elif not lies_well(value):
                is_plain = False
            arrays.append(value)
            geometry.append(None if value is None else (value.shape, value.dtype))
        place = place_of(() if is_plain else arrays)
        asked = None if dtype is None else np.dtype(dtype)
        plan = _plan(self, place.device.kind, place.device.compute_units, asked, widens and place.is_host, *geometry)

        if out is None and info is None:
            targets = None
            allocate = np.zeros if self._adds else place.empty
            results = [allocate(shape, kind) for shape, kind in plan.results]
        else:
            targets = self._targets(place, plan, out, info)
            results = self._results_for(place, plan, targets, arrays)
            is_plain = False
        operands: list[Any] = arrays + results
        for at, index in plan.views:
            operands[at] = operands[at][index]

        if is_plain and not plan.converts and (self._whole or not plan.piece):
            self.body(place, *operands, *options)
        else:
            self._run(place, plan, operands, options)

        if failure and info is None:
            codes = results[-1] if place.is_host else place.fetch(results[-1])
            if np.count_nonzero(codes) if codes.ndim else codes:
                excused = failure.excuse(place.fetch(arrays[0]), plan.precision) if failure.excuse else np.False_
                refuse((codes != 0) & ~excused, failure.problem)
        if targets:
            for at, target in enumerate(targets):
                if target is not None and target is not results[at]:
                    place.copy(results[at], target)
                    results[at] = target
        return results

    def _targets(self, place: Place, plan: _Plan, out: Out, info: Array | None) -> list[Array | None]:
        """The caller's array for each result, or None."""
        count = len(plan.results) - self._has_info
        targets = [None] * count if out is None else [*out] if isinstance(out, tuple) else [out]
        if len(targets) != count:
            raise TypeError(f"out must have an array, or None, for each of the {count} results")
        for target, (shape, kind) in zip(targets, plan.results, strict=False):
            if target is not None:
                check_out(place, target, shape, kind)
        if info is not None:
            check_info(place, info, plan.stack)
        return targets + [info] * self._has_info

    def _results_for(
        self, place: Place, plan: _Plan, targets: Sequence[Array | None], arrays: Sequence[Array | None]
    ) -> list[Array]:
        """A target that overlaps an input is written only at the end, so a call that raises leaves that as it was."""
        used = [array for array in arrays if array is not None]
        for target, (shape, kind) in zip(targets, plan.results, strict=True):
            is_direct = target is not None and target.dtype == kind and place.is_apart(target, used)
            used.append(as_array(target) if is_direct else place.empty(shape, kind))
        return used[-len(targets) :]

    def _run(self, place: Place, plan: _Plan, operands: list[Any], options: tuple[Any, ...]) -> None:
        run = partial(self._run_converted, plan, options)
        if not place.is_host:
            run(place, operands)
            place.note_use(operands)
        elif plan.piece and (plan.converts or not self._whole or not all(a is None or lies_well(a) for a in operands)):
            for_each_piece(run, place, operands, plan.stack, plan.piece)
        else:
            run(place, operands)

    def _run_converted(self, plan: _Plan, options: tuple[Any, ...], place: Place, operands: list[Any]) -> None:
        count = len(self.signature.inputs)
        inputs = zip(operands[:count], plan.types[:count], strict=True)
        taken = [None if a is None else place.take(a, kind) for a, kind in inputs]
        for result, kind in zip(operands[count:], plan.types[count:], strict=True):
            is_direct = not place.is_host or (result.dtype == kind and lies_well(result))
            taken.append(result if is_direct else np.empty(result.shape, kind))
        self.body(place, *taken, *options)
        for result, computed in zip(operands[count:], taken[count:], strict=True):
            if computed is not result:
                result[...] = computed


@lru_cache(maxsize=1024)
def _plan(
    function: Stacked, kind: str, units: int, dtype: DType | None, widens: bool, *geometry: tuple[Shape, DType] | None
) -> _Plan:
    """For a device of that kind, with so many compute units."""
    signature = function.signature
    given = [(at, operand, *g) for at, (operand, g) in enumerate(zip(signature.inputs, geometry, strict=True)) if g]
    # A number, such as a tolerance, has no say in the type.
    precision, rounded = choose_types((t for _, o, _, t in given if o.axes and not o.is_integer), dtype, widens)
    stack, shapes, has_vectors = signature.shapes([g and g[0] for g in geometry])
    results = [(shape, INDEX if o.is_integer else rounded) for o, shape in zip(signature.results, shapes, strict=True)]
    types = [INDEX if o.is_integer else precision for o in signature.inputs + signature.results]

    views, shared, own, converts = [], 0, 0, False
    given += [(len(geometry) + at, signature.results[at], *result) for at, result in enumerate(results)]
    for at, operand, shape, own_type in given:
        is_vector = has_vectors and operand.may_be_vector
        depth = len(shape) + is_vector - len(operand.axes)
        if is_vector or depth < len(stack):
            views.append((at, (*[None] * (len(stack) - depth), ..., *[None] * is_vector)))
        if prod(shape[:depth]) > 1:
            own += prod(shape[depth:])
        else:
            shared += prod(shape[depth:])
        converts |= own_type != types[at]
    return _Plan(stack, results, precision, types, views, converts, piece_size(stack, shared, own, kind, units))


def stacked(signature: str, **traits: Any) -> Callable[[Callable[..., None]], Stacked]:
    return lambda body: Stacked(body, signature, **traits)
