"""Pieces that the derivatives share."""

from typing import NoReturn

import torch
from torch import Tensor

from .._places import Array, Place
from .._stacked import stacked
from ._operators import Differentiable


def hermitian(a: Tensor) -> Tensor:
    return (a + a.mH) / 2


def skew(a: Tensor) -> Tensor:
    return (a - a.mH) / 2


def halved_lower(a: Tensor) -> Tensor:
    """The lower triangle, with half of the diagonal."""
    return (a.tril() + a.tril(-1)) / 2


def each(numbers: Tensor) -> Tensor:
    """One for each matrix, as a factor of that."""
    return numbers[..., None, None]


def inner(a: Tensor, b: Tensor) -> Tensor:
    return (a.conj() * b).sum((-2, -1))


def diagonal_mask(a: Tensor) -> Tensor:
    return torch.eye(a.shape[-1], dtype=torch.bool, device=a.device)


def with_value(value: Tensor, formula: Tensor) -> Tensor:
    """The library's value, which knows when it is undetermined, with a formula's derivatives."""
    return value + (formula - formula.detach()) * (1 + 0 * value)


@stacked("a(m,n) -> copy(m,n)", whole=True)
def _copy(place: Place, a: Array, copy: Array) -> None:
    place.copy(a, copy)


# A second derivative takes its matrix through this, so that it raises only when asked for a third.
no_further = Differentiable("no_further_derivative", _copy)
_NO_THIRD = "teamla.torch has no third derivatives of det and the symmetric functions"


@no_further.tangents
def _() -> NoReturn:
    raise NotImplementedError(_NO_THIRD)


@no_further.gradients
def _(dcopy: Tensor) -> NoReturn:
    raise NotImplementedError(_NO_THIRD)
