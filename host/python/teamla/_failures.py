"""Converts the library's info to NumPy's exceptions and NaNs."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import LinAlgError

from ._places import Array, Place

SINGULAR = "Singular matrix"
NOT_DEFINITE = "Matrix is not positive definite"
EIGH_FAILED = "Eigenvalues did not converge"
SVD_FAILED = "SVD did not converge"


def refuse(codes: Array, problem: str, error: type[Exception] = LinAlgError) -> None:
    """Raises, with the index of the first matrix whose code is not zero."""
    count = np.count_nonzero(codes)
    if count == 0:
        return
    if codes.ndim == 0:
        raise error(problem)
    first = np.unravel_index(np.argmax(codes != 0), codes.shape)
    others = f", and {count - 1} more" if count > 1 else ""
    raise error(f"{problem}: matrix [{', '.join(map(str, first))}]{others}")


def not_finite(a: Array) -> Array:
    return np.asarray(~np.isfinite(a).all(axis=(-2, -1)))


def settle(
    place: Place, codes: Array, problem: str, a: Array, *results: Array, excuse: Callable[[Array], Array] = not_finite
) -> None:
    """Raises for a failed matrix of a, unless it has the excuse. NumPy lets NaN through, so its results become NaN."""
    failed = codes if isinstance(codes, np.ndarray) else place.fetch(codes)
    if not np.count_nonzero(failed):
        return
    failed = failed != 0
    refuse(failed & ~excuse(place.fetch(a)), problem)
    for result in results:
        place.fill(result, failed, np.nan)
