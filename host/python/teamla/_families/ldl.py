"""Hermitian matrices that need not be definite."""

import numpy as np

from .. import _native as native
from .._places import Array, Part, Place
from .._stacked import stacked
from .lu import FACTOR, spoil_unless_singular
from .products import Adjoint, one_norm, product


@stacked(f"a(n,n) -> {FACTOR}", whole=True)
def factor(place: Place, a: Array, packed: Array, pivots: Array, info: Array) -> None:
    native.ldl(place.context, packed, pivots, info, a)


@stacked(f"{FACTOR}, b(n,k?) -> x(n,k?)", whole=True)
def solve(place: Place, packed: Array, pivots: Array, info: Array, b: Array, x: Array) -> None:
    native.ldl_solve(place.context, packed, pivots, info, b, x)
    place.spoil(info, x)


@stacked(f"{FACTOR} -> int counts(3)", whole=True)
def inertia(place: Place, packed: Array, pivots: Array, info: Array, counts: Array) -> None:
    native.ldl_inertia(place.context, packed, pivots, info, counts)


def unpack(place: Place, packed: Array) -> tuple[Array, Array]:
    """L and D."""
    return place.part_of(packed, Part.UNIT_LOWER), place.hermitian_of(packed, upper=True)


@stacked(f"{FACTOR}, real norm() -> real rcond()")
def rcond(place: Place, packed: Array, pivots: Array, info: Array, norm: Array | None, rcond: Array) -> None:
    """The library has no estimate for this factor, so it is exact, from the inverse."""
    if norm is None:
        lower, d = unpack(place, packed)
        norm = one_norm(place, product(place, product(place, lower, d), Adjoint(lower)))
    n, inverse = packed.shape[-1], place.empty(packed.shape, packed.dtype)
    native.ldl_solve(place.context, packed, pivots, info, place.identity(n, n, packed.dtype), inverse)
    with np.errstate(all="ignore"):
        condition = place.fetch(norm) * place.fetch(one_norm(place, inverse))
        place.copy(np.where(condition > 0, 1 / condition, n == 0).astype(rcond.dtype), rcond)
    spoil_unless_singular(place, packed, info, rcond)
