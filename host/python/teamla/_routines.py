"""The library's routines, as functions on stacks."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ._devices import Context
from ._library import check, library
from ._places import Array, Place
from ._plans import Geometry, Plan


class Routine:
    """`arrays` has a letter for each operand: m for a matrix, v for a column and s for one number. A factor's members
    come first, before a colon. The work is about m n (cubic_cost min(m, n) + k) operations.
    """

    def __init__(
        self, name: str, arrays: str, cubic_cost: int = 0, *, factors_once: bool = False, option_at: int | None = None
    ) -> None:
        self.cubic_cost = cubic_cost
        self.factors_once = factors_once  # if the whole batch shares the first operand
        self.dimensions = ["svm".index(letter) for letter in arrays.replace(":", "")]
        self._name = "tla_" + name
        self._members = max(arrays.find(":"), 0)
        self._option_at = len(arrays) if option_at is None else option_at

    def __call__(self, place: Place, *arrays: Array | None, option: object = None) -> None:
        """Inputs broadcast against the outputs. `option` is the one argument that is no array."""
        plan = _plan(self, *[None if a is None else (a.shape, a.strides, a.dtype) for a in arrays])
        context = place.context()
        for layouts in plan.pieces(context.device.compute_units):
            self.run(context, map(place.describe, arrays, layouts), option)
        place.note_use(arrays)

    def run(self, context: Context, described: Iterable[bytes | None], option: object) -> None:
        arguments: list[Any] = [*described]
        if self._members:
            arguments[: self._members] = [b"".join(arguments[: self._members])]
        if option is not None:
            arguments.insert(self._option_at, option)
        check(getattr(library, self._name)(context.handle, *arguments))


@lru_cache(maxsize=512)
def _plan(routine: Routine, *geometries: Geometry | None) -> Plan:
    return Plan(geometries, routine.dimensions, routine.cubic_cost, routine.factors_once)


solve = Routine("solve", "mmms", 1, factors_once=True)
lu = Routine("lu", "mvs:m")
lu_solve = Routine("lu_solve", "mvs:mm")
lu_solve_t = Routine("lu_solve_t", "mvs:mm")
lu_inverse = Routine("lu_inverse", "mvs:m", 1)
lu_det = Routine("lu_det", "mvs:s")
lu_logdet = Routine("lu_logdet", "mvs:ss")

cholesky = Routine("cholesky", "ms:m")
cholesky_lower = Routine("cholesky_lower", "ms:m")
cho_solve = Routine("cho_solve", "ms:mm")
cho_logdet = Routine("cho_logdet", "ms:s")
lower_solve = Routine("lower_solve", "mmms")
upper_solve = Routine("upper_solve", "mmms")

ldl = Routine("ldl", "mvs:m")
ldl_solve = Routine("ldl_solve", "mvs:mm")
ldl_inertia = Routine("ldl_inertia", "mvs:v")

qr = Routine("qr", "mvs:m", 2)
qr_q = Routine("qr_q", "mvs:m", 2)
qr_apply = Routine("qr_apply", "mvs:mm")
qr_solve = Routine("qr_solve", "mvs:mm")
lstsq = Routine("lstsq", "mmms", 2, factors_once=True)

eigh = Routine("eigh", "mvms", 30)
svd = Routine("svd", "mvmms", 50)
polar = Routine("polar", "mmms", 50)
lstsq_min_norm = Routine("lstsq_min_norm", "mmmss", 20, option_at=2)
matmul = Routine("matmul", "mmm")

lu_solve_backward = Routine("lu_solve_backward", "mvs:mmmm")
lu_logdet_backward = Routine("lu_logdet_backward", "mvs:sm", 1)
lower_solve_backward = Routine("lower_solve_backward", "mmmmm")
upper_solve_backward = Routine("upper_solve_backward", "mmmmm")
cholesky_backward = Routine("cholesky_backward", "ms:mm", 3)
eigh_backward = Routine("eigh_backward", "vmvmm", 5)
eigh_backward_invariant = Routine("eigh_backward_invariant", "vmvmm", 5)
svd_backward = Routine("svd_backward", "vmmvmmm", 10)
svd_backward_invariant = Routine("svd_backward_invariant", "vmmvmmm", 10)
polar_backward = Routine("polar_backward", "mmmmm", 50)
polar_backward_invariant = Routine("polar_backward_invariant", "mmmmm", 50)
lstsq_backward = Routine("lstsq_backward", "mmmmmm", 5)
