"""Triangles, and solves from one."""

from .. import _native as native
from .._places import Array, Part, Place
from .._stacked import stacked


@stacked("a(m,n) -> part(m,n)", whole=True)
def part_of(place: Place, a: Array, part: Array, which: Part) -> None:
    place.copy_part(a, which, part)


@stacked("a(n,n) -> whole(n,n)", whole=True)
def hermitian_of(place: Place, a: Array, whole: Array, upper: bool) -> None:
    place.hermitian_of(a, upper, whole)


@stacked("a(n,n), b(n,k?) -> x(n,k?), int info()", whole=True)
def solve(place: Place, a: Array, b: Array, x: Array, info: Array, upper: bool) -> None:
    (native.upper_solve if upper else native.lower_solve)(place.context, a, b, x, info)
    place.spoil(info, x)


@stacked("a(n,n), x(n,k), int info(), dx(n,k) -> da(n,n), db(n,k)", whole=True, adds=True)
def solve_backward(
    place: Place, a: Array, x: Array, info: Array, dx: Array, da: Array, db: Array, upper: bool
) -> None:
    (native.upper_solve_backward if upper else native.lower_solve_backward)(place.context, a, x, dx, da, db)
    place.spoil(info, da, db)
