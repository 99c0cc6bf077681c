"""Tridiagonal, banded and block-tridiagonal systems, whose n has no limit here."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from .. import _native as native
from .._failures import NOT_DEFINITE, SINGULAR, Failure
from .._places import Array, Place, are_evenly_spaced
from .._sides import Sides
from .._stacked import Stacked, stacked
from .cholesky import no_failure

_TRIDIAGONAL = "below(n-1), diagonal(n), above(n-1)"
_BLOCKS = "below(N-1,p,p), diagonal(N,p,p)"

_unlimited = partial(stacked, whole=True, limited=None)


def wrong_widths(below: int, above: int, rows: int) -> str | None:
    if below < 0 or above < 0:
        return f"l and u are {below} and {above}, but must not be negative"
    return None if rows == below + above + 1 else f"ab has {rows} rows, but must have l + u + 1 = {below + above + 1}"


def _not_finite(a: Array, axes: int) -> Array:
    return np.asarray(~np.isfinite(a).all(axis=tuple(range(-axes, 0))))


def _bands_not_finite(bands: Array, above: int) -> Array:
    """The corners do not count."""
    m, n = bands.shape[-2:]
    rows = np.arange(m)[:, None] + np.arange(n) - above
    return _not_finite(np.where((rows >= 0) & (rows < n), bands, 0), 2)


def _excusing(failure: Failure, excuse: Callable[..., Array]) -> Failure:
    return Failure(failure.problem, excuse, sees_call=True)


# These let a matrix through that is not finite, as LAPACK does.
TRIDIAGONAL_FAILED = _excusing(SINGULAR, lambda a, d, c, _: _not_finite(a, 1) | _not_finite(d, 1) | _not_finite(c, 1))
BANDS_FAILED = _excusing(SINGULAR, lambda bands, _, below, above: _bands_not_finite(bands, above))
LOWER_FAILED = NOT_DEFINITE.unless(lambda bands, _: _bands_not_finite(bands, 0))
UPPER_FAILED = NOT_DEFINITE.unless(lambda bands, _: _bands_not_finite(bands, bands.shape[-2] - 1))
BLOCKS_FAILED = _excusing(NOT_DEFINITE, lambda below, diagonal, _: _not_finite(below, 3) | _not_finite(diagonal, 3))


@_unlimited(f"{_TRIDIAGONAL}, b(n,k) -> x(n,k), int info()")
def tridiagonal(place: Place, below: Array, diagonal: Array, above: Array, b: Array, x: Array, info: Array) -> None:
    native.solve_tridiagonal(place.context, below, diagonal, above, b, x, info)
    place.spoil(info, x)


@_unlimited("bands(m,n), b(n,k?) -> x(n,k?), int info()")
def general(place: Place, bands: Array, b: Array, x: Array, info: Array, below: int, above: int) -> None:
    native.solve_banded(place.context, bands, b, x, info, below, above)
    place.spoil(info, x)


@_unlimited("bands(m,n), b(n,k?) -> x(n,k?), int info()")
def definite(place: Place, bands: Array, b: Array, x: Array, info: Array) -> None:
    """From the lower bands."""
    native.solve_banded_spd(place.context, bands, b, x, info)
    place.spoil(info, x)


@_unlimited(f"{_BLOCKS}, b(n,k) -> x(n,k), int info()")
def _flat_blocks(place: Place, below: Array, diagonal: Array, b: Array, x: Array, info: Array) -> None:
    native.solve_block_tridiagonal_spd(place.context, place.rows_of(below), place.rows_of(diagonal), b, x, info)
    place.spoil(info, x)


@_unlimited(f"{_BLOCKS}, b(N,p,k) -> x(N,p,k), int info()")
def blocks(place: Place, below: Array, diagonal: Array, b: Array, x: Array, info: Array) -> None:
    solved = x if are_evenly_spaced(x) else place.empty(x.shape, x.dtype)
    _flat_blocks.body(place, below, diagonal, place.rows_of(b), place.rows_of(solved), info)
    if solved is not x:
        place.copy(solved, x)


@cache
def _for_vectors(solve: Stacked) -> Stacked:
    def body(place: Place, *operands: Array) -> None:
        *matrix, b, x, info = operands
        solve.body(place, *matrix, b[..., None], x[..., None], info)

    return _unlimited(solve.signature.text.replace(",k)", ")"))(body)


def tridiagonal_for(sides: Sides) -> Stacked:
    return _for_vectors(tridiagonal) if sides.are_vectors else tridiagonal


def blocks_for(sides: Sides) -> Stacked:
    solve = blocks if sides.are_blocks else _flat_blocks
    return _for_vectors(solve) if sides.are_vectors else solve


# Cholesky's factor, and SciPy's upper form


def _lower_of(place: Place, upper: Array) -> Array:
    """The adjoint's bands, with anything in their corner."""
    (m, n), lower = upper.shape[-2:], place.empty(upper.shape, upper.dtype)
    for d in range(min(m, n)):
        place.copy_conjugate(upper[..., m - 1 - d, d:], lower[..., d, : n - d])
    return lower


@_unlimited("bands(m,n), b(n,k?) -> x(n,k?), int info()", whole=False)
def upper_definite(place: Place, bands: Array, b: Array, x: Array, info: Array) -> None:
    definite.body(place, _lower_of(place, bands), b, x, info)


@_unlimited("bands(m,n) -> root(m,n), int info()", whole=False, host_only=True)
def root(place: Place, bands: Array, root: Array, info: Array, is_upper: bool) -> None:
    """In the form of A's bands. It keeps their corner, as LAPACK does."""
    (m, n), lower = bands.shape[-2:], place.empty(bands.shape, bands.dtype)
    if m == 0:  # which the library refuses
        return place.clear(info)
    native.band_cholesky(place.context, lower, info, _lower_of(place, bands) if is_upper else bands)
    place.spoil(info, lower)
    place.copy(bands, root)
    for d in range(min(m, n)):
        if is_upper:
            place.copy_conjugate(lower[..., d, : n - d], root[..., m - 1 - d, d:])
        else:
            place.copy(lower[..., d, : n - d], root[..., d, : n - d])


@_unlimited("root(m,n), b(n,k?) -> x(n,k?)", whole=False, host_only=True)
def solve_by_root(place: Place, root: Array, b: Array, x: Array, is_upper: bool) -> None:
    native.band_cho_solve(place.context, _lower_of(place, root) if is_upper else root, no_failure(place), b, x)


# Gradients. Each factors A again.


@_unlimited(
    f"{_TRIDIAGONAL}, x(n,k), dx(n,k), int info() -> dbelow(n-1), ddiagonal(n), dabove(n-1), db(n,k)", adds=True
)
def tridiagonal_backward(
    place: Place, below: Array, diagonal: Array, above: Array, x: Array, dx: Array, info: Array, *gradients: Array
) -> None:
    native.solve_tridiagonal_backward(place.context, below, diagonal, above, x, dx, *gradients)
    place.spoil(info, *gradients)


@_unlimited("bands(m,n), x(n,k), dx(n,k), int info() -> dbands(m,n), db(n,k)", adds=True)
def general_backward(
    place: Place, bands: Array, x: Array, dx: Array, info: Array, dbands: Array, db: Array, below: int, above: int
) -> None:
    native.solve_banded_backward(place.context, bands, x, dx, dbands, db, below, above)
    place.spoil(info, dbands, db)


@_unlimited("bands(m,n), x(n,k), dx(n,k), int info() -> dbands(m,n), db(n,k)", adds=True)
def definite_backward(place: Place, bands: Array, x: Array, dx: Array, info: Array, dbands: Array, db: Array) -> None:
    native.solve_banded_spd_backward(place.context, bands, x, dx, dbands, db)
    place.spoil(info, dbands, db)


@_unlimited(f"{_BLOCKS}, x(N,p,k), dx(N,p,k), int info() -> dbelow(N-1,p,p), ddiagonal(N,p,p), db(N,p,k)", adds=True)
def blocks_backward(
    place: Place, below: Array, diagonal: Array, x: Array, dx: Array, info: Array, *gradients: Array
) -> None:
    """The gradients' blocks must be evenly spaced, as those of new arrays are."""
    targets = [*map(place.rows_of, gradients)]
    native.solve_block_tridiagonal_spd_backward(place.context, *map(place.rows_of, (below, diagonal, x, dx)), *targets)
    place.spoil(info, *targets)
