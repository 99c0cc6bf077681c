"""Products and norms."""

from typing import NamedTuple

import numpy as np

from .. import _native as native
from .._places import Array, Place, real_type, transposed
from .._stacked import stacked

SET, ADD, SUBTRACT = 0, 1, 2  # tla_mode
_ONE_NORM = 0  # tla_norm_kind


class Adjoint(NamedTuple):
    """A factor of a product that the library conjugates and transposes as it reads."""

    of: Array


def _entries(factor: Array | Adjoint) -> Array:
    return transposed(factor.of) if isinstance(factor, Adjoint) else factor


def multiply(place: Place, a: Array | Adjoint, b: Array | Adjoint, c: Array, mode: int = SET) -> None:
    native.matmul(place.context, _entries(a), _entries(b), c, mode, isinstance(a, Adjoint) + 2 * isinstance(b, Adjoint))


@stacked("a(m,n), b(n,k) -> c(m,k)", whole=True)
def matmul(place: Place, a: Array, b: Array, c: Array) -> None:
    multiply(place, a, b, c)


def product(place: Place, left: Array | Adjoint, right: Array | Adjoint) -> Array:
    a, b = _entries(left), _entries(right)
    stack = a.shape[:-2] if a.shape[:-2] == b.shape[:-2] else np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    c = place.empty((*stack, a.shape[-2], b.shape[-1]), a.dtype)
    multiply(place, left, right, c)
    return c


def one_norm(place: Place, a: Array) -> Array:
    norm = place.empty(a.shape[:-2], real_type(a.dtype))
    native.norm(place.context, a, norm, _ONE_NORM)
    return norm
