"""Products and norms."""

import numpy as np

from .. import _native as native
from .._places import Array, Place
from .._stacked import stacked

SET, ADD, SUBTRACT = 0, 1, 2  # tla_mode
_ONE_NORM = 0  # tla_norm_kind


@stacked("a(m,n), b(n,k) -> c(m,k)", whole=True)
def matmul(place: Place, a: Array, b: Array, c: Array) -> None:
    native.matmul(place.context, a, b, c, SET)


def product(place: Place, a: Array, b: Array) -> Array:
    stack = a.shape[:-2] if a.shape[:-2] == b.shape[:-2] else np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    c = place.empty((*stack, a.shape[-2], b.shape[-1]), a.dtype)
    native.matmul(place.context, a, b, c, SET)
    return c


def one_norm(place: Place, a: Array) -> Array:
    norm = place.empty(a.shape[:-2], a.dtype)
    native.norm(place.context, a, norm, _ONE_NORM)
    return norm
