"""The operators of triangles, LU and Cholesky, and their derivatives."""

import torch
from torch import Tensor

from .._failures import NOT_DEFINITE, lower_not_finite
from .._families import cholesky as _cholesky
from .._families import cofactors as _cofactors
from .._families import lu as _lu
from .._families import triangular as _triangular
from ._formulas import each, halved_lower, hermitian, inner, no_further
from ._operators import Differentiable, Operator

Pair = tuple[Tensor | None, Tensor]
Wanted = tuple[bool, ...]

solve_triangular = Differentiable("solve_triangular", _triangular.solve, "bool upper")
_solve_triangular_backward = Operator("solve_triangular_backward", _triangular.solve_backward, "bool upper")


def lower_solve(a: Tensor, b: Tensor) -> Tensor:
    return solve_triangular(a, b, False)[0]


def upper_solve(a: Tensor, b: Tensor) -> Tensor:
    return solve_triangular(a, b, True)[0]


@solve_triangular.tangents
def _(a: Tensor, x: Tensor, da: Tensor, db: Tensor, upper: bool) -> Tensor:
    return solve_triangular(a, db - (da.triu() if upper else da.tril()) @ x, upper)[0]


@solve_triangular.gradients
def _(a: Tensor, x: Tensor, dx: Tensor, upper: bool, wanted: Wanted) -> Pair:
    db = solve_triangular(a.mH, dx, not upper)[0]
    return (torch.triu if upper else torch.tril)(-db @ x.mH) if wanted[0] else None, db


@solve_triangular.first_gradients
def _(a: Tensor, x: Tensor, info: Tensor, dx: Tensor, upper: bool) -> Pair:
    return _solve_triangular_backward(a, x, info, dx, upper)


solve = Differentiable("solve", _lu.solve, failure=_lu.EXACTLY_SINGULAR)
_solve_backward = Operator("solve_backward", _lu.solve_backward)


@solve.tangents
def _(a: Tensor, x: Tensor, da: Tensor, db: Tensor) -> Tensor:
    return solve(a, db - da @ x, False)[0]


@solve.gradients
def _(a: Tensor, x: Tensor, dx: Tensor, wanted: Wanted) -> Pair:
    db = solve(a.mH, dx, False)[0]
    return -db @ x.mH if wanted[0] else None, db


@solve.first_gradients
def _(a: Tensor, x: Tensor, dx: Tensor) -> Pair:
    return _solve_backward(a, x, dx)


# The factor has no derivatives. A solve with it also takes A, to which it gives those of a solve with A.
# Its flag stands for the adjoint.
lu = Operator("lu", _lu.factor, failure=_lu.EXACTLY_SINGULAR)
lu_solve = Differentiable("lu_solve", _lu.solve_beside, "bool transposed")


@lu_solve.tangents
def _(
    a: Tensor, packed: Tensor, pivots: Tensor, info: Tensor, x: Tensor, da: Tensor, db: Tensor, transposed: bool
) -> Tensor:
    return lu_solve(a, db - (da.mH if transposed else da) @ x, packed, pivots, info, transposed)


@lu_solve.gradients
def _(
    a: Tensor, packed: Tensor, pivots: Tensor, info: Tensor, x: Tensor, dx: Tensor, transposed: bool, wanted: Wanted
) -> Pair:
    db = lu_solve(a, dx, packed, pivots, info, not transposed)
    left, right = (x, db) if transposed else (db, x)
    return -left @ right.mH if wanted[0] else None, db


inv = Differentiable("inv", _lu.inv, failure=_lu.EXACTLY_SINGULAR)
_inv_backward = Operator("inv_backward", _lu.inv_backward)


@inv.tangents
def _(x: Tensor, da: Tensor) -> Tensor:
    return -x @ da @ x


@inv.gradients
def _(x: Tensor, dx: Tensor) -> Tensor:
    return -x.mH @ dx @ x.mH


@inv.first_gradients
def _(x: Tensor, dx: Tensor) -> Tensor:
    return _inv_backward(x, dx)


slogdet = Differentiable("slogdet", _lu.slogdet)
_slogdet_backward = Operator("slogdet_backward", _lu.slogdet_backward)


@slogdet.tangents
def _(a: Tensor, sign: Tensor, da: Tensor) -> Pair:
    """The logarithm of det itself moves by tr(inv(A) dA), whose imaginary part turns the sign."""
    trace = inner(inv(a, False)[0].mH, da)
    return sign * (trace - trace.real), trace.real


@slogdet.gradients
def _slogdet_gradient(a: Tensor, sign: Tensor, dsign: Tensor | None, dlog: Tensor | None) -> Tensor:
    weight = torch.zeros_like(sign.real) if dlog is None else dlog
    is_left_out = (sign == 0) & (weight == 0)
    if dsign is not None:
        turn = sign.conj() * dsign
        weight, is_left_out = weight + (turn - turn.real), is_left_out & (dsign == 0)
    identity = torch.eye(a.shape[-1], dtype=a.dtype, device=a.device)
    return each(weight) * inv(torch.where(each(is_left_out), identity, a), False)[0].mH


@slogdet.first_gradients
def _(a: Tensor, sign: Tensor, dsign: Tensor | None, dlog: Tensor | None) -> Tensor:
    return _slogdet_backward(a, dlog) if dsign is None else _slogdet_gradient(a, sign, dsign, dlog)


det = Differentiable("det", _lu.det)
_cofactors_times = Differentiable("det_backward", _cofactors.times)
_det_second = Differentiable("det_second", _cofactors.second)


def _det_gradient(a: Tensor) -> Tensor:
    return _cofactors_times(a, a.new_ones(()))


@det.tangents
def _(a: Tensor, da: Tensor) -> Tensor:
    return inner(_det_gradient(a), da)


@det.gradients
def _(a: Tensor, ddet: Tensor) -> Tensor:
    return _cofactors_times(a, ddet)


@_cofactors_times.tangents
def _(a: Tensor, weight: Tensor, da: Tensor, dweight: Tensor) -> Tensor:
    return each(weight) * _det_second(no_further(a), da) + _cofactors_times(a, dweight)


@_cofactors_times.gradients
def _(a: Tensor, weight: Tensor, dc: Tensor) -> Pair:
    return each(weight) * _det_second(no_further(a), dc), inner(_det_gradient(a), dc)


@_det_second.tangents
def _(a: Tensor, de: Tensor) -> Tensor:
    return _det_second(a, de)


@_det_second.gradients
def _(a: Tensor, dsecond: Tensor) -> Pair:
    return torch.zeros_like(a), _det_second(a, dsecond)


# As PyTorch's, it reads the lower triangle, and its derivatives are those among Hermitian matrices.
cholesky = Differentiable("cholesky", _cholesky.lower, failure=NOT_DEFINITE.unless(lower_not_finite))
_cholesky_backward = Operator("cholesky_backward", _cholesky.backward)


@cholesky.tangents
def _(lower: Tensor, da: Tensor) -> Tensor:
    return lower @ halved_lower(lower_solve(lower, lower_solve(lower, hermitian(da)).mH))


@cholesky.gradients
def _(lower: Tensor, info: Tensor, dlower: Tensor) -> Tensor:
    is_left_out = each((info != 0) & (dlower == 0).flatten(-2).all(-1))
    upper = torch.where(is_left_out, torch.eye(lower.shape[-1], dtype=lower.dtype, device=lower.device), lower).mH
    return hermitian(upper_solve(upper, upper_solve(upper, halved_lower(upper @ dlower.tril())).mH))


@cholesky.first_gradients
def _(lower: Tensor, info: Tensor, dlower: Tensor) -> Tensor:
    return _cholesky_backward(lower, info, dlower)


cholesky_solve = Differentiable("cholesky_solve", _cholesky.solve_by_triangle)
_cholesky_solve_backward = Operator("cholesky_solve_backward", _cholesky.solve_backward)


@cholesky_solve.tangents
def _(lower: Tensor, x: Tensor, dlower: Tensor, db: Tensor) -> Tensor:
    return cholesky_solve(lower, db - dlower.tril() @ (lower.tril().mH @ x) - lower.tril() @ (dlower.tril().mH @ x))


@cholesky_solve.gradients
def _(lower: Tensor, x: Tensor, dx: Tensor, wanted: Wanted) -> Pair:
    db = cholesky_solve(lower, dx)
    return -((db @ x.mH + x @ db.mH) @ lower.tril()).tril() if wanted[0] else None, db


@cholesky_solve.first_gradients
def _(lower: Tensor, x: Tensor, dx: Tensor) -> Pair:
    return _cholesky_solve_backward(lower, x, dx)
