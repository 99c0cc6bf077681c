"""Two functions in the manner of teamla.linalg that NumPy lacks."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _routines as routines
from ._failures import SINGULAR, SVD_FAILED, refuse
from ._operands import codes_for, columns, operands, solution_for, square_size
from ._places import Array


class PolarResult(NamedTuple):
    R: Array
    H: Array


def solve_triangular(a: ArrayLike, b: ArrayLike, *, upper: bool, info: Array | None = None) -> Array:
    """x with a @ x = b, from a's upper or lower triangle alone. b is (n,) or (..., n, k)."""
    place, (matrices, sides) = operands(a, b)
    stack, x = solution_for(place, matrices, sides, square_size(matrices))
    codes = codes_for(place, stack, info)
    (routines.upper_solve if upper else routines.lower_solve)(place, matrices, *columns(sides, x), codes)
    if info is None:
        refuse(place.fetch(codes), SINGULAR)
    return x


def polar(a: ArrayLike, *, proper: bool = False, info: Array | None = None) -> PolarResult:
    """R and H with R @ H = a, for square a. R is orthogonal, and a rotation if `proper`; H is symmetric."""
    place, (matrices,) = operands(a)
    square_size(matrices)
    r, h = place.empty(matrices.shape, matrices.dtype), place.empty(matrices.shape, matrices.dtype)
    codes = codes_for(place, matrices.shape[:-2], info)
    routines.polar(place, matrices, r, h, codes, option=bool(proper))
    if info is None:
        refuse(place.fetch(codes), SVD_FAILED)
    return PolarResult(r, h)
