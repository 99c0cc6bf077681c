"""The library's routines, as functions on stacks."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from ._devices import Context
from ._library import SIZES, check, library
from ._places import Array, Place
from ._plans import Geometry, Plan, split


class Routine:
    """Its operands and cost come from the library. `option_at` places an option that is not the last argument."""

    def __init__(self, name: str, option_at: int | None = None) -> None:
        self._name = "tla_" + name
        description = library.teamla_describe(self._name.encode())
        arguments = description.arguments[: description.count]
        self._shapes = [(a.rows.contents.name.decode(), a.cols.contents.name.decode()) for a in arguments]
        self._members = sum(a.name.startswith(b"f->") for a in arguments)
        self._option_at = len(arguments) if option_at is None else option_at
        self.factors_once = description.factors_once  # if the whole batch shares the first operand
        # Of each operand's array, beside the stack: 2 for a matrix, 1 for a column and 0 for a number.
        self.dimensions = [2 if cols != "1" else 1 if rows != "1" else 0 for rows, cols in self._shapes]

    def sizes(self, shapes: Sequence[Sequence[Any] | None]) -> tuple[Any, Any, Any]:
        """m, n and k, from the rows and columns of the operands that are given."""
        named: dict[str, Any] = {}
        for names, shape in zip(self._shapes, shapes, strict=True):
            if shape is not None:
                named.update(zip(names, shape, strict=True))
        return named.get("m", named["n"]), named["n"], named.get("k", 0)

    def seconds(self, m: int, n: int, k: int) -> float:
        """Roughly, for one matrix on one compute unit."""
        return 1e-9 * float(library.teamla_estimate(self._name.encode(), SIZES.pack(1, m, n, k, 0)))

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
    operands = [split(*pair) for pair in zip(geometries, routine.dimensions, strict=True)]
    m, n, k = routine.sizes([operand.size if operand.type else None for operand in operands])
    return Plan(operands, routine.seconds(m, n, k), routine.seconds(m, n, 0) if routine.factors_once else 0)


solve = Routine("solve")
lu = Routine("lu")
lu_solve = Routine("lu_solve")
lu_solve_t = Routine("lu_solve_t")
lu_inverse = Routine("lu_inverse")
lu_det = Routine("lu_det")
lu_logdet = Routine("lu_logdet")

cholesky = Routine("cholesky")
cholesky_lower = Routine("cholesky_lower")
cho_solve = Routine("cho_solve")
cho_logdet = Routine("cho_logdet")
lower_solve = Routine("lower_solve")
upper_solve = Routine("upper_solve")

ldl = Routine("ldl")
ldl_solve = Routine("ldl_solve")
ldl_inertia = Routine("ldl_inertia")

qr = Routine("qr")
qr_q = Routine("qr_q")
qr_apply = Routine("qr_apply")
qr_solve = Routine("qr_solve")
lstsq = Routine("lstsq")

eigh = Routine("eigh")
svd = Routine("svd")
polar = Routine("polar")
lstsq_min_norm = Routine("lstsq_min_norm", option_at=2)
matmul = Routine("matmul")

lu_solve_backward = Routine("lu_solve_backward")
lu_logdet_backward = Routine("lu_logdet_backward")
lower_solve_backward = Routine("lower_solve_backward")
upper_solve_backward = Routine("upper_solve_backward")
cholesky_backward = Routine("cholesky_backward")
eigh_backward = Routine("eigh_backward")
eigh_backward_invariant = Routine("eigh_backward_invariant")
svd_backward = Routine("svd_backward")
svd_backward_invariant = Routine("svd_backward_invariant")
polar_backward = Routine("polar_backward")
polar_backward_invariant = Routine("polar_backward_invariant")
lstsq_backward = Routine("lstsq_backward")
