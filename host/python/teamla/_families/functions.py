"""Functions of a matrix's Hermitian part."""

import math

import numpy as np

from .. import _native as native
from .._places import DOUBLE, Array, Place
from .._stacked import stacked
from . import eigh

SQRT, RSQRT, LOG, EXP, POWER = range(5)  # tla_matrix_function


def check_power(p: float) -> float:
    if not math.isfinite(p):
        raise ValueError(f"The power must be finite, not {p}")
    return float(p)


@stacked("a(n,n) -> f(n,n), int info()", whole=True)
def apply(place: Place, a: Array, f: Array, info: Array, function: int, power: float) -> None:
    native.symmetric_function(place.context, a, f, info, function, power)


@stacked("a(n,n), e(n,n) -> first(n,n)", whole=True, adds=True)
def first(place: Place, a: Array, e: Array, first: Array, function: int, power: float) -> None:
    """The derivative in the direction E, which is also the gradient for E."""
    native.symmetric_function_backward(place.context, a, e, first, function, power)


def _curvature(w: Array, function: int, power: float) -> Array:
    p = {SQRT: 0.5, RSQRT: -0.5}.get(function, power)
    if function == EXP:
        return np.asarray(np.exp(w))
    return -(w**-2) if function == LOG else np.zeros_like(w) if p in (0, 1) else p * (p - 1) * w ** (p - 2)


_CLOSE = 1e-5  # about the cube root of eps, which balances a difference's cancellation and the error of f''/2


@stacked("a(n,n), e(n,n), g(n,n) -> second(n,n)", host_only=True)
def second(place: Place, a: Array, e: Array, g: Array, second: Array, function: int, power: float) -> None:
    """The derivative in the directions E and G, by second divided differences, in double precision."""
    wide = np.result_type(a, DOUBLE)
    n, total = a.shape[-1], np.zeros(second.shape, wide)
    with np.errstate(all="ignore"):
        w, v, _ = eigh.eigh((a + a.conj().mT.astype(wide)) / 2)
        e, g = (v.conj().mT @ (x + x.conj().mT) @ v / 2 for x in (e, g))
        (slopes,) = first(w[..., None] * np.eye(n), np.ones((n, n)), options=(function, power))
        for k in range(n):
            low, middle, high = np.sort(np.broadcast_arrays(*np.ogrid[:n, :n], k), axis=0)  # as w ascends
            spread, mean = w[..., high] - w[..., low], (w[..., low] + w[..., middle] + w[..., high]) / 3
            is_close = spread <= _CLOSE * (1 if function == EXP else np.abs(mean))
            divided = (slopes[..., high, middle] - slopes[..., middle, low]) / spread
            curved = _curvature(mean, function, power) / 2 + 0 * slopes[..., high, low]  # NaN outside the domain
            total += np.where(is_close, curved, divided) * e[..., k, None] * g[..., None, k, :]
        second[...] = v @ (total + total.conj().mT) @ v.conj().mT
