"""Makes a function on stacks from a few calls of the library and a signature.

It broadcasts, converts and takes out= as a generalised ufunc does, but converts in pieces and takes arrays on devices
too. The body gets a place, the inputs in the type to compute in, the results to fill, and any options. They all have
every axis of the stack, though an input's may have a length of 1.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from ._devices import host_place
from ._failures import Failure, refuse
from ._operands import as_array, as_target, check_info, check_out, place_of
from ._pieces import for_each_piece
from ._places import Array, Place, lies_well
from ._plans import Plan, plan_for
from ._remote import Remote
from ._signatures import Signature

Out = Array | tuple[Array | None, ...] | None


class Stacked:
    def __init__(
        self,
        body: Callable[..., None],
        signature: str,
        *,
        whole: bool = False,
        adds: bool = False,
        host_only: bool = False,
        limited: str | None = "n",
    ) -> None:
        """`whole` says that the body has no temporaries, so pieces gain nothing; `adds` that it adds to zeros; and
        `host_only` that it needs NumPy's arrays.
        """
        self.body, self.signature = body, Signature(signature, limited)
        self._whole, self._adds, self._host_only = whole, adds, host_only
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
        keeps_order: bool = False,
    ) -> list[Array]:
        """All of the results. If `widens`, host arrays get double precision unless `dtype` is given.

        If `keeps_order`, a new result on the host has its axes in memory as the last input of the same shape has.
        """
        arrays, geometry, is_plain = [], [], True
        for value in values:
            if type(value) is not np.ndarray:
                value, is_plain = None if value is None else as_array(value), False
            elif not lies_well(value):
                is_plain = False
            arrays.append(value)
            geometry.append(None if value is None else (value.shape, value.dtype))
        place = host_place() if is_plain else place_of(arrays)
        device, asked = place.device, None if dtype is None else np.dtype(dtype)
        plan = plan_for(self.signature, device.kind, device.compute_units, asked, widens and place.is_host, *geometry)
        if not place.is_host:
            return self._on_device(cast(Remote, place), plan, arrays, options, failure, out, info)

        if keeps_order and out is None:
            last, (shape, kind) = cast(Array, arrays[-1]), plan.results[0]
            if not last.flags.c_contiguous and last.shape == shape:
                out = np.empty_like(last, kind)
        is_one_call = is_plain and not plan.converts and (self._whole or not plan.piece)
        if out is None and info is None:
            targets = None
            allocate = np.zeros if self._adds and is_one_call else place.empty
            results = [allocate(shape, kind) for shape, kind in plan.results]
        else:
            targets = self._targets(place, plan, out, info)
            results = self._results_for(place, plan, targets, arrays)
            is_one_call = False
        operands: list[Any] = arrays + results
        for at, index in plan.views:
            operands[at] = operands[at][index]

        if is_one_call:
            self.body(place, *operands, *options)
        else:
            self._run(place, plan, operands, options)

        if failure and info is None:
            codes = results[-1]
            if np.count_nonzero(codes) if codes.ndim else codes:
                _refuse_unless_excused(place, plan, failure, codes, arrays, options)
        if targets:
            for at, target in enumerate(targets):
                if target is not None and target is not results[at]:
                    place.copy(results[at], target)
                    results[at] = target
        return results

    def _on_device(
        self,
        place: Remote,
        plan: Plan,
        arrays: list[Any],
        options: tuple[Any, ...],
        failure: Failure | None,
        out: Out,
        info: Array | None,
    ) -> list[Array]:
        given = tuple(map(as_target, out)) if isinstance(out, tuple) else as_target(out)
        targets = self._targets(place, plan, given, as_target(info))
        results: list[Array] = []
        kept = []  # what the caller gets
        try:
            for target, (shape, kind) in zip(targets, plan.results, strict=True):
                kept.append(place.new_result(shape, kind) if target is None else target)
                is_direct = target is None or place.is_apart(target, arrays + results)
                results.append(kept[-1] if is_direct else place.empty(shape, kind))
            operands = arrays + results
            for at, index in plan.views:
                operands[at] = operands[at][index]
            self._run_converted(plan, options, place, operands)
            if failure and info is None and np.count_nonzero(codes := place.fetch(results[-1])):
                _refuse_unless_excused(place, plan, failure, codes, arrays, options)
            for result, target in zip(results, kept, strict=True):
                if result is not target:
                    place.copy(result, target)
        finally:  # work may be under way after an error too
            place.note_use(arrays + kept)
        return [place.for_caller(result) for result in kept]

    def through_host(self, place: Place, *arguments: Any) -> None:
        """Stands for the body where the arrays are on a device."""
        first, end = len(self.signature.inputs), len(self.signature.inputs + self.signature.results)
        results = self(*map(place.fetch, arguments[:first]), options=arguments[end:])
        for result, target in zip(results, arguments[first:end], strict=True):
            place.copy(result, target)

    def _targets(self, place: Place, plan: Plan, out: Out, info: Array | None) -> list[Array | None]:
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
        self, place: Place, plan: Plan, targets: Sequence[Array | None], arrays: Sequence[Array | None]
    ) -> list[Array]:
        """A target that overlaps an input is written only at the end, so a call that raises leaves that as it was."""
        used = [array for array in arrays if array is not None]
        for target, (shape, kind) in zip(targets, plan.results, strict=True):
            is_direct = target is not None and target.dtype == kind and place.is_apart(target, used)
            used.append(as_array(target) if is_direct else place.empty(shape, kind))
        return used[-len(targets) :]

    def _run(self, place: Place, plan: Plan, operands: list[Any], options: tuple[Any, ...]) -> None:
        run = partial(self._run_converted, plan, options)
        if plan.piece and (plan.converts or not self._whole or not all(a is None or lies_well(a) for a in operands)):
            for_each_piece(run, place, operands, plan.stack, plan.piece)
        else:
            run(place, operands)

    def _run_converted(self, plan: Plan, options: tuple[Any, ...], place: Place, operands: list[Any]) -> None:
        count = len(self.signature.inputs)
        inputs = zip(operands[:count], plan.types[:count], strict=True)
        taken: list[Any] = [None if a is None else place.take(a, kind) for a, kind in inputs]
        for result, kind in zip(operands[count:], plan.types[count:], strict=True):
            is_direct = not place.is_host or (result.dtype == kind and lies_well(result))
            taken.append(result if is_direct else np.empty(result.shape, kind))
            if self._adds:
                place.clear(taken[-1])
        (self.through_host if self._host_only and not place.is_host else self.body)(place, *taken, *options)
        for result, computed in zip(operands[count:], taken[count:], strict=True):
            if computed is not result:
                result[...] = computed


def _refuse_unless_excused(
    place: Place, plan: Plan, failure: Failure, codes: Array, inputs: Sequence[Any], options: tuple[Any, ...]
) -> None:
    failed = codes != 0
    if failure.excuse and failure.sees_call:
        failed = failed & ~failure.excuse(*map(place.fetch, inputs), *options)
    elif failure.excuse:
        failed = failed & ~failure.excuse(place.fetch(inputs[0]), plan.precision)
    refuse(failed, failure.problem)


def stacked(signature: str, **traits: Any) -> Callable[[Callable[..., None]], Stacked]:
    return lambda body: Stacked(body, signature, **traits)
