"""Registers a function on stacks as one of PyTorch's operators, with all that its transforms and compilers need.

torch.library's own register_autograd has no forward mode and does not serve torch.func, and an autograd.Function with
a forward mode cannot be compiled. So each operator has its own autograd kernel, as PyTorch's built-in ones do.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._failures import Failure
from .._stacked import Stacked
from ._derivatives import Derivatives

_library = torch.library.Library("teamla", "DEF")


def _one_or_all(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def _is_gradient(name: str) -> bool:
    return name.startswith("d") and name != "diagonal"


class Operator:
    """torch.ops.teamla.<name> takes the function's inputs, its options, any hint, and `check` if it has a failure.

    It has no derivatives, so it serves for a factor, or for a gradient that is not differentiated.
    """

    def __init__(
        self, name: str, function: Stacked, options: str = "", failure: Failure | None = None, hint: str = ""
    ) -> None:
        """The options and the hint, which only the derivatives read, are declared as in a schema."""
        self._function, self._failure = function, failure
        self._inputs, self._results = function.signature.inputs, function.signature.results
        declared = [f"Tensor{'?' * _is_gradient(o.name)} {o.name}" for o in self._inputs]  # which may be None
        declared += filter(None, options.split(", "))
        self._options = slice(len(self._inputs), len(declared))
        declared += filter(None, [hint, failure and "bool check"])

        returns = ", ".join(["Tensor"] * len(self._results))
        _library.define(f"{name}({', '.join(declared)}) -> ({returns})", tags=(torch.Tag.pt2_compliant_tag,))
        self._op = getattr(torch.ops.teamla, name).default
        _library.impl(name, self._on_cpu, "CPU")
        _library.impl(name, self._on_cuda, "CUDA")
        _library.impl(name, self._autograd_kernel(name, [words.split()[1] for words in declared]), "Autograd")
        torch.library.register_fake(self._op, self._allocate, lib=_library)
        torch.library.register_vmap(self._op, self._map, lib=_library)

    def __call__(self, *arguments: Any) -> Any:
        return self._op(*arguments)

    def _autograd_kernel(self, name: str, arguments: list[str]) -> Any:
        return torch.library.fallthrough_kernel

    def _compute(self, arrays: list[Any], arguments: tuple[Any, ...]) -> list[Any]:
        failure = self._failure if self._failure and arguments[-1] else None
        try:
            return self._function(*arrays, options=arguments[self._options], failure=failure)
        except np.linalg.LinAlgError as error:
            raise torch.linalg.LinAlgError(*error.args) from None
        except ValueError as error:
            raise RuntimeError(*error.args) from None

    def _on_cpu(self, *arguments: Any) -> Any:
        arrays = [None if tensor is None else tensor.numpy(force=True) for tensor in arguments[: len(self._inputs)]]
        results = self._compute(arrays, arguments)
        # An empty array's strides are not those of an empty tensor.
        return _one_or_all([torch.from_numpy(r) if r.size else torch.from_numpy(r).new_empty(r.shape) for r in results])

    def _on_cuda(self, *arguments: Any) -> Any:
        tensors = [None if tensor is None else tensor.detach() for tensor in arguments[: len(self._inputs)]]
        return _one_or_all(self._compute(tensors, arguments))

    def _allocate(self, *arguments: Tensor) -> Any:
        given = [None if tensor is None else tensor.shape for tensor in arguments[: len(self._inputs)]]
        shapes = self._function.signature.shapes(given, torch.broadcast_shapes).results
        first = next(tensor for tensor, o in zip(arguments, self._inputs, strict=False) if not o.element)
        kinds = [{"int": torch.int32, "real": first.dtype.to_real()}.get(o.element) for o in self._results]
        return _one_or_all([first.new_empty(s, dtype=kind) for s, kind in zip(shapes, kinds, strict=True)])

    def _map(self, batch: Any, axes: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        """vmap's axis becomes the first of the stack."""
        mapped = list(arguments)
        depths = {
            at: arguments[at].ndim - (axes[at] is not None) - len(operand.axes)
            for at, operand in enumerate(self._inputs)
            if arguments[at] is not None
        }
        for at, depth in depths.items():
            if axes[at] is not None:
                mapped[at] = arguments[at].movedim(axes[at], 0)[(slice(None), *[None] * (max(depths.values()) - depth))]
        return self._op(*mapped), _one_or_all([0] * len(self._results))


class Differentiable(Operator):
    """Its rules are declared with the decorators `tangents`, `gradients` and `first_gradients` of Derivatives."""

    def _autograd_kernel(self, name: str, arguments: list[str]) -> Any:
        self._derivatives = rules = Derivatives(name, arguments, len(self._inputs), [r.name for r in self._results])
        self.tangents, self.gradients, self.first_gradients = rules.tangents, rules.gradients, rules.first_gradients
        return self._differentiate

    def _differentiate(self, *arguments: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            results = self._op(*arguments)
        return self._derivatives.record(arguments, results)
