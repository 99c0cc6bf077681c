"""Differentiable functions on PyTorch's CPU tensors, with the arguments and broadcasting of torch.linalg.

Both passes run in the library. They have first derivatives, in reverse mode.
"""

from ctypes import c_double
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from . import _decompositions as decompose
from . import _routines as routines
from ._failures import EIGH_FAILED, NOT_DEFINITE, SINGULAR, SVD_FAILED, refuse
from ._library import INDEX
from ._operands import solution_for
from ._places import HOST, Array

__all__ = ["cholesky", "eigh", "lstsq", "polar", "slogdet", "solve", "solve_triangular", "svd"]


class SlogdetResult(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


class EighResult(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class SVDResult(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


class PolarResult(NamedTuple):
    R: Tensor
    H: Tensor


class LstsqResult(NamedTuple):
    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor


def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    """X with A @ X = B, or unless `left` X @ A = B. B holds vectors if it is 1-D or has the shape A.shape[:-1]."""
    _check(A, B, square=True)
    if not left:
        return _Solve.apply(A.mT, _as_matrices(B).mT).mT
    return _Solve.apply(A, B[..., None])[..., 0] if _holds_vectors(A, B) else _Solve.apply(A, B)


def solve_triangular(A: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False) -> Tensor:
    """X with A @ X = B, or unless `left` X @ A = B, from one triangle of A. If `unitriangular`, its diagonal is 1."""
    _check(A, B, square=True)
    B = _as_matrices(B)
    if unitriangular:
        A = torch.where(torch.eye(A.shape[-1], dtype=torch.bool, device=A.device), 1, A)
    return _SolveTriangular.apply(A, B, upper) if left else _SolveTriangular.apply(A.mT, B.mT, not upper).mT


def cholesky(A: Tensor, *, upper: bool = False) -> Tensor:
    """L with L @ L.mT equal to A's symmetric part, or if `upper` L.mT."""
    _check(A, square=True)
    lower = _Cholesky.apply(A)
    return lower.mT if upper else lower


def slogdet(A: Tensor) -> SlogdetResult:
    """The determinant's sign and the logarithm of its magnitude. A singular matrix has a zero gradient."""
    _check(A, square=True)
    return SlogdetResult(*_Slogdet.apply(A))


def eigh(A: Tensor, *, invariant: bool = False) -> EighResult:
    """The eigenvalues and eigenvectors of A's symmetric part.

    Where values are equal to within rounding, a gradient through the vectors is NaN. `invariant` promises that the loss
    treats such values' vectors alike, as a projector does, and keeps it finite.
    """
    _check(A, square=True)
    return EighResult(*_Eigh.apply(A, bool(invariant)))


def svd(A: Tensor, full_matrices: bool = True, *, invariant: bool = False) -> SVDResult:
    """U, S and Vh. As in PyTorch, no gradient flows through the vectors beyond the first min(m, n).

    `invariant` is as in `eigh`.
    """
    _check(A, square=False)
    return SVDResult(*_Svd.apply(A, full_matrices, bool(invariant)))


def polar(A: Tensor, *, proper: bool = False, invariant: bool = False) -> PolarResult:
    """R and H with R @ H = A, for square A. R is orthogonal, and a rotation if `proper`; H is symmetric.

    Where R is free to rotate, the gradient is NaN. `invariant` promises that the loss ignores that rotation.
    """
    _check(A, square=True)
    return PolarResult(*_Polar.apply(A, bool(proper), bool(invariant)))


def lstsq(A: Tensor, B: Tensor, rcond: float | None = None) -> LstsqResult:
    """The shortest X that minimises |A @ X - B|, and A's rank. The gradient needs full rank.

    The residuals and singular values are empty, as with PyTorch's default driver.
    """
    _check(A, B, square=False)
    is_vector = _holds_vectors(A, B)
    x, rank = _Lstsq.apply(A, B[..., None] if is_vector else B, -1 if rcond is None else rcond)
    return LstsqResult(x[..., 0] if is_vector else x, A.new_empty(0), rank, A.new_empty(0))


def _check(a: Tensor, *others: Tensor, square: bool) -> None:
    for tensor in (a, *others):
        if not isinstance(tensor, Tensor):
            raise TypeError(f"teamla.torch takes tensors, not a {type(tensor).__name__}")
        if tensor.device.type != "cpu":
            raise ValueError(f"teamla.torch takes only CPU tensors, and this one is on {tensor.device}: use its cpu()")
        if tensor.dtype not in (torch.float32, torch.float64):
            raise TypeError(f"teamla.torch takes real tensors of float32 or float64, not {tensor.dtype}")
        if tensor.dtype != a.dtype:
            raise TypeError(f"A is {a.dtype}, but B is {tensor.dtype}")
    if a.ndim < 2 or (square and a.shape[-2] != a.shape[-1]):
        raise ValueError(f"A has shape {tuple(a.shape)}, but must hold {'square ' if square else ''}matrices")


def _holds_vectors(a: Tensor, b: Tensor) -> bool:
    return b.ndim == 1 or tuple(b.shape) == tuple(a.shape[:-1])


def _as_matrices(b: Tensor) -> Tensor:
    if b.ndim < 2:
        raise ValueError(f"B has shape {tuple(b.shape)}, but must hold matrices")
    return b


def _array(tensor: Tensor) -> Array:
    array: Array = tensor.numpy(force=True)  # the same memory
    return array


def _optional(gradient: Tensor | None) -> Array | None:
    return None if gradient is None else _array(gradient)


def _refuse(codes: Array, problem: str) -> None:
    refuse(codes, problem, torch.linalg.LinAlgError)


def _new_codes(a: Tensor) -> Array:
    return np.empty(a.shape[:-2], INDEX)


def _saved(ctx: Any) -> Any:
    """Each backward pass starts here. once_differentiable would let a second derivative through as zero."""
    if torch.is_grad_enabled():
        raise RuntimeError("teamla.torch has no second derivatives, so it does not take create_graph=True")
    return ctx.saved_tensors


def _zero_gradients(ctx: Any, x: Array) -> list[Array | None]:
    """For A and B, over the result's stack. Autograd sums each over the axes along which its input was broadcast."""
    wanted = zip(ctx.matrix_shapes, ctx.needs_input_grad, strict=False)
    return [np.zeros(x.shape[:-2] + shape, x.dtype) if is_wanted else None for shape, is_wanted in wanted]


def _tensors(*arrays: Array | None) -> tuple[Any, ...]:
    return tuple(None if array is None else torch.from_numpy(array) for array in arrays)


class _Solve(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor) -> Tensor:
        x = solution_for(HOST, _array(a), _array(b), a.shape[-1])[1]
        factor = decompose.pivoted(routines.lu, HOST, _array(a))
        _refuse(factor[2], SINGULAR)
        routines.lu_solve(HOST, *factor, _array(b), x)
        result = torch.from_numpy(x)
        ctx.matrix_shapes = a.shape[-2:], b.shape[-2:]
        ctx.save_for_backward(*_tensors(*factor), result)
        return result

    @staticmethod
    def backward(ctx: Any, dx: Tensor) -> tuple[Any, ...]:
        *factor, x = map(_array, _saved(ctx))
        gradients = _zero_gradients(ctx, x)
        routines.lu_solve_backward(HOST, *factor, x, _array(dx), *gradients)
        return _tensors(*gradients)


class _SolveTriangular(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, upper: bool) -> Tensor:
        stack, x = solution_for(HOST, _array(a), _array(b), a.shape[-1])
        codes = np.empty(stack, INDEX)
        (routines.upper_solve if upper else routines.lower_solve)(HOST, _array(a), _array(b), x, codes)
        _refuse(codes, SINGULAR)
        result = torch.from_numpy(x)
        ctx.matrix_shapes = a.shape[-2:], b.shape[-2:]
        ctx.routine = routines.upper_solve_backward if upper else routines.lower_solve_backward
        ctx.save_for_backward(a, result)
        return result

    @staticmethod
    def backward(ctx: Any, dx: Tensor) -> tuple[Any, ...]:
        a, x = map(_array, _saved(ctx))
        gradients = _zero_gradients(ctx, x)
        ctx.routine(HOST, a, x, _array(dx), *gradients)
        return _tensors(*gradients, None)


class _Cholesky(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor) -> Tensor:
        lower, codes = a.new_empty(a.shape), _new_codes(a)
        routines.cholesky(HOST, _array(lower), codes, _array(a))
        _refuse(codes, NOT_DEFINITE)
        ctx.save_for_backward(lower, torch.from_numpy(codes))
        return lower

    @staticmethod
    def backward(ctx: Any, dl: Tensor) -> Tensor:
        da = dl.new_zeros(dl.shape)
        routines.cholesky_backward(HOST, *map(_array, (*_saved(ctx), dl, da)))
        return da


class _Slogdet(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor) -> tuple[Tensor, Tensor]:
        factor = decompose.pivoted(routines.lu, HOST, _array(a))
        sign, log = _tensors(*decompose.determinants(routines.lu_logdet, HOST, factor))
        ctx.mark_non_differentiable(sign)
        ctx.save_for_backward(*_tensors(*factor))
        return sign, log

    @staticmethod
    def backward(ctx: Any, _: Tensor, dlog: Tensor) -> Tensor:
        factor = _saved(ctx)
        da = torch.zeros_like(factor[0])
        routines.lu_logdet_backward(HOST, *map(_array, (*factor, dlog, da)))
        return da


class _Eigh(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, invariant: bool) -> tuple[Tensor, Tensor]:
        v, codes = a.new_empty(a.shape), _new_codes(a)
        w = torch.from_numpy(decompose.eigh(HOST, _array(a), _array(v), codes))
        _refuse(codes, EIGH_FAILED)
        ctx.set_materialize_grads(False)
        ctx.routine = routines.eigh_backward_invariant if invariant else routines.eigh_backward
        ctx.save_for_backward(w, v)
        return w, v

    @staticmethod
    def backward(ctx: Any, dw: Tensor | None, dv: Tensor | None) -> tuple[Tensor, None]:
        w, v = _saved(ctx)
        da = torch.zeros_like(v)
        ctx.routine(HOST, *map(_optional, (w, v, dw, dv, da)))
        return da, None


class _Svd(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, full: bool, invariant: bool) -> tuple[Any, ...]:
        codes = _new_codes(a)
        results = _tensors(*decompose.svd(HOST, _array(a), full, codes))
        _refuse(codes, SVD_FAILED)
        ctx.set_materialize_grads(False)
        ctx.routine = routines.svd_backward_invariant if invariant else routines.svd_backward
        ctx.save_for_backward(*results)
        return results

    @staticmethod
    def backward(ctx: Any, du: Tensor | None, ds: Tensor | None, dvh: Tensor | None) -> tuple[Tensor, None, None]:
        u, s, vh = _saved(ctx)
        da = u.new_zeros((*u.shape[:-1], vh.shape[-1]))
        v, dv, target = vh.mT, None if dvh is None else dvh.mT, da
        if da.shape[-2] < da.shape[-1]:  # only the number of columns has a limit
            u, v, du, dv, target = v, u, dv, du, da.mT
        u, v, du, dv = (None if vectors is None else vectors[..., : s.shape[-1]] for vectors in (u, v, du, dv))
        ctx.routine(HOST, *map(_optional, (s, u, v, ds, du, dv, target)))
        return da, None, None


class _Polar(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, proper: bool, invariant: bool) -> tuple[Tensor, Tensor]:
        r, h, codes = a.new_empty(a.shape), a.new_empty(a.shape), _new_codes(a)
        routines.polar(HOST, _array(a), _array(r), _array(h), codes, option=proper)
        _refuse(codes, SVD_FAILED)
        ctx.set_materialize_grads(False)
        ctx.routine = routines.polar_backward_invariant if invariant else routines.polar_backward
        ctx.save_for_backward(r, h)
        return r, h

    @staticmethod
    def backward(ctx: Any, dr: Tensor | None, dh: Tensor | None) -> tuple[Tensor, None, None]:
        r, h = _saved(ctx)
        da = torch.zeros_like(r)
        ctx.routine(HOST, *map(_optional, (r, h, dr, dh, da)))
        return da, None, None


def _min_norm(a: Array, b: Array, cutoff: float) -> tuple[Array, Array]:
    stack, x = solution_for(HOST, a, b, a.shape[-1])
    rank, codes = np.empty(stack, INDEX), np.empty(stack, INDEX)
    routines.lstsq_min_norm(HOST, a, b, x, rank, codes, option=c_double(cutoff))
    _refuse(codes, SVD_FAILED)
    return x, rank


class _Lstsq(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, cutoff: float) -> tuple[Tensor, Tensor]:
        x, rank = _tensors(*_min_norm(_array(a), _array(b), cutoff))
        rank = rank.long()
        ctx.matrix_shapes = a.shape[-2:], b.shape[-2:]
        ctx.save_for_backward(a, b, x, rank)
        return x, rank

    @staticmethod
    def backward(ctx: Any, dx: Tensor, _: Tensor) -> tuple[Any, ...]:
        a, b, x, rank = map(_array, _saved(ctx))
        m, n = a.shape[-2:]
        _refuse(rank != min(m, n), "lstsq has no gradient below full rank")
        da, db = _zero_gradients(ctx, x)
        if m >= n:
            routines.lstsq_backward(HOST, a, b, x, _array(dx), da, db)
            return _tensors(da, db, None)
        # <dx, pinv(A) b> = <b, pinv(A') dx>, which is a tall problem with b for its result's gradient.
        adjoint = _min_norm(a.mT, _array(dx), 0)[0]
        routines.lstsq_backward(HOST, a.mT, _array(dx), adjoint, b, None if da is None else da.mT, None)
        return _tensors(da, None if db is None else adjoint, None)
