"""SciPy's rules for its arguments, where they are not NumPy's."""

import warnings
from collections.abc import Collection
from math import prod
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from .._devices import host_place
from .._failures import refuse
from .._families import lu
from .._operands import common_type, host_array
from .._pieces import for_each_piece, piece_size
from .._places import FLOAT, Array, DType, Place


class LinAlgWarning(RuntimeWarning):
    """A matrix is singular or ill-conditioned, so the result may have no correct digit."""


def warn(flags: ArrayLike, problem: str, depth: int) -> None:
    """Names the first matrix that has the flag. The user's call is `depth` calls above this one."""
    try:
        refuse(np.asarray(flags), problem)
    except LinAlgError as error:
        warnings.warn(str(error), LinAlgWarning, stacklevel=1 + depth)


def _check_piece(_: Place, pieces: list[Any]) -> None:
    if not np.isfinite(pieces[0]).all():
        raise ValueError("array must not contain infs or NaNs")


def _refuse_not_finite(a: Array) -> None:
    """Reading a long stack can take longer than solving with it, so the cores share that too."""
    place, stack = host_place(), a.shape[:-2]
    if stack and (size := piece_size(stack, 0, prod(a.shape[-2:]), place.device.kind, place.device.compute_units)):
        for_each_piece(_check_piece, place, [a], stack, size)
    else:
        _check_piece(place, [a])


def numbers(value: ArrayLike, check_finite: bool, small_integers: DType = FLOAT) -> Array:
    """float16 counts as float32, and so do small integers in most functions."""
    if isinstance(value, np.ma.MaskedArray):
        raise ValueError("masked arrays are not supported")
    a = host_array(value)
    if a.itemsize < 4 and a.dtype.kind in "biuf":
        a = a.astype(FLOAT if a.dtype.kind == "f" else small_integers)
    common_type([a.dtype])
    if check_finite:
        _refuse_not_finite(a)
    return a


def matrices(value: ArrayLike, check_finite: bool, square: bool = False) -> Array:
    """A bad shape is no LinAlgError here, which would pass for a singular matrix."""
    a = numbers(value, check_finite)
    if a.ndim < 2 or (square and a.shape[-2] != a.shape[-1]):
        raise ValueError(f"Expected {'square ' * square}matrices, but the array has shape {a.shape}")
    return a


def squares(value: ArrayLike, check_finite: bool) -> Array:
    """A number is a matrix here."""
    return matrices(np.atleast_2d(numbers(value, False)), check_finite, square=True)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")


_FORMS = {0: lu.PLAIN, 1: lu.TRANSPOSED, 2: lu.ADJOINT, "N": lu.PLAIN, "T": lu.TRANSPOSED, "C": lu.ADJOINT}


def form_of(trans: int | str) -> int:
    check_choice("trans", trans, _FORMS)
    return _FORMS[trans]
