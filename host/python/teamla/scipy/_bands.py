"""Banded matrices, in LAPACK's storage."""

from operator import index

from numpy.typing import ArrayLike

from .._families import bands
from .._places import DOUBLE, Array
from ._arguments import matrices, numbers


def solve_banded(
    l_and_u: tuple[int, int],
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """x with a @ x = b, where a has l bands below its diagonal and u above, and a[i, j] is ab[u + i - j, j]."""
    below, above = map(index, l_and_u)
    ab = matrices(numbers(ab, False, small_integers=DOUBLE), check_finite)
    b = numbers(b, check_finite, small_integers=DOUBLE)
    if problem := bands.wrong_widths(below, above, ab.shape[-2]):
        raise ValueError(problem)
    failure = bands.BANDS_FAILED if b.size else None
    return bands.general(ab, b, options=(below, above), failure=failure, keeps_order=True)[0]


def solveh_banded(
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    lower: bool = False,
    check_finite: bool = True,
) -> Array:
    """x with a @ x = b for a positive definite a, from its diagonal and the bands above that, or if `lower` below."""
    ab, b = matrices(ab, check_finite), numbers(b, check_finite)
    solve, failure = (bands.definite, bands.LOWER_FAILED) if lower else (bands.upper_definite, bands.UPPER_FAILED)
    return solve(ab, b, failure=failure if b.size else None, keeps_order=True)[0]


def cholesky_banded(ab: ArrayLike, overwrite_ab: bool = False, lower: bool = False, check_finite: bool = True) -> Array:
    """The bands of cholesky's factor, from those of a as solveh_banded takes them."""
    failure = bands.LOWER_FAILED if lower else bands.UPPER_FAILED
    return bands.root(matrices(ab, check_finite), options=(not lower,), failure=failure)[0]


def cho_solve_banded(
    cb_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """x with a @ x = b, from what cholesky_banded gave and its `lower`."""
    cb, lower = cb_and_lower
    root, b = matrices(cb, check_finite), numbers(b, check_finite)
    return bands.solve_by_root(root, b, options=(not lower,), keeps_order=True)[0]
