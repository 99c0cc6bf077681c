"""An operator's rules for both modes of autograd, and the node that applies them."""

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Rule:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self.names = function, [*inspect.signature(function).parameters]

    def __call__(self, known: dict[str, Any], count: int) -> tuple[Tensor | None, ...]:
        """That many derivatives."""
        for device in ("cpu", "cuda"):
            if torch.is_autocast_enabled(device):
                with torch.autocast(device, enabled=False):
                    return self(known, count)
        found = self._function(*[known[name] for name in self.names])
        found = found if isinstance(found, tuple) else (found,)
        return found + (None,) * (count - len(found))


class Derivatives:
    """A rule's parameters name what it needs: arguments, results, and with a d in front their derivatives.

    Only that is saved. It returns derivatives in the order of the inputs or results, and may leave out the last ones.
    """

    def __init__(self, name: str, arguments: list[str], tensors: int, results: list[str]) -> None:
        """So many of the arguments are tensors, and come first."""
        self.inputs, self.options, self.results = arguments[:tensors], arguments[tensors:], results
        self.slopes = ["d" + result for result in results]
        self._node: Any = type(f"teamla_{name}", (_Node,), {"rules": self})  # its name shows in errors and profiles

    def tangents(self, rule: _Function) -> _Function:
        """Forward mode. An input that has no tangent gets zeros."""
        self.forward = _Rule(rule)
        return rule

    def gradients(self, rule: _Function) -> _Function:
        """Reverse mode, made of what has derivatives itself. `wanted` tells for each input whether it needs one."""
        self.backward = _Rule(rule)
        return rule

    def first_gradients(self, rule: _Function) -> _Function:
        """A faster form, for when the first input needs its gradient and nothing will differentiate that."""
        self.last_backward = _Rule(rule)
        return rule

    last_backward: _Rule | None = None

    @cached_property
    def saved(self) -> list[str]:
        needed = self.backward.names + (self.last_backward or self.backward).names
        return [name for name in self.inputs + self.results if name in needed]

    @cached_property
    def constant(self) -> list[str]:
        """The results whose gradients no rule takes."""
        return [name for name in self.results if "d" + name not in self.backward.names]

    def record(self, arguments: Sequence[Any], results: Any) -> Any:
        """Gives results that are already computed their tangents and their place in the graph, if they need any."""
        tensors = arguments[: len(self.inputs)]
        if not torch._C._are_functorch_transforms_active():
            return self._node.apply(*tensors, (arguments, results))
        with enable_single_level_autograd_function():
            return self._node.apply(*tensors, (arguments, results))


class _Node(_SingleLevelFunction):
    """Each of torch.func's transforms has a graph of its own, and calls an operator's autograd kernel for that."""

    rules: Derivatives

    @classmethod
    def forward(cls, ctx: Any, *tensors_and_call: Any) -> Any:
        rules, (arguments, results) = cls.rules, tensors_and_call[-1]
        tensors = dict(zip(rules.inputs, arguments, strict=False))
        tensors.update(zip(rules.results, results if isinstance(results, tuple) else (results,), strict=True))
        ctx.options = dict(zip(rules.options, arguments[len(rules.inputs) :], strict=True))
        ctx.save_for_backward(*[tensors[name] for name in rules.saved])
        ctx.save_for_forward(*tensors.values())
        ctx.mark_non_differentiable(*[tensors[name] for name in rules.constant])
        ctx.set_materialize_grads(False)
        return results

    @classmethod
    def jvp(cls, ctx: Any, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        rules = cls.rules
        known = dict(zip(rules.inputs + rules.results, ctx.saved_tensors, strict=True), **ctx.options)
        with forward_ad._set_fwd_grad_enabled(True):  # or an outer transform would find a derivative of zero
            for name, tangent in zip(rules.inputs, tangents, strict=False):
                known[name] = forward_ad.unpack_dual(known[name], level=0).primal
                known["d" + name] = torch.zeros_like(known[name]) if tangent is None else tangent
            return rules.forward(known, len(rules.results))

    @classmethod
    def backward(cls, ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        rules, wanted = cls.rules, ctx.needs_input_grad
        if all(gradient is None for gradient in gradients):
            return (None,) * len(wanted)
        known = dict(zip(rules.saved, ctx.saved_tensors, strict=True), **ctx.options, wanted=wanted)
        known.update(zip(rules.slopes, gradients, strict=True))
        may_have_tangents = forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active()
        is_last = wanted[0] and not torch.is_grad_enabled() and not may_have_tangents
        return (rules.last_backward if is_last and rules.last_backward else rules.backward)(known, len(wanted))
