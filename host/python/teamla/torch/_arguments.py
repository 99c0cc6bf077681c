"""PyTorch's rules for the arguments of torch.linalg."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._sides import Sides, misfit, readings

_LOW = (torch.float16, torch.bfloat16)
_SERVED = (torch.float32, torch.float64, torch.complex64, torch.complex128)


def _checked(tensor: Tensor) -> Tensor:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"teamla.torch takes tensors, not a {type(tensor).__name__}")
    if not (tensor.is_cpu or tensor.is_cuda or tensor.is_meta):
        raise ValueError(f"teamla.torch takes CPU and CUDA tensors, and this one is on {tensor.device}: use its cpu()")
    if tensor.dtype in _LOW and torch.is_autocast_enabled("cuda" if tensor.is_cuda else "cpu"):
        return tensor.float()
    if tensor.dtype not in _SERVED:
        raise RuntimeError(f"teamla.torch takes float32, float64, complex64 and complex128, not {tensor.dtype}")
    return tensor


def matrices(A: Tensor, square: bool = False) -> Tensor:
    """Under autocast, low precisions become float32."""
    A = _checked(A)
    if A.ndim < 2 or (square and A.shape[-2] != A.shape[-1]):
        raise RuntimeError(f"A has shape {tuple(A.shape)}, but must hold {'square ' if square else ''}matrices")
    return A


def alike(**tensors: Tensor) -> list[Tensor]:
    """They must have one type, and be on one kind of device."""
    names, checked = [*tensors], [_checked(tensor) for tensor in tensors.values()]
    for name, tensor in zip(names[1:], checked[1:], strict=True):
        if tensor.dtype != checked[0].dtype:
            raise RuntimeError(f"{names[0]} is {checked[0].dtype}, but {name} is {tensor.dtype}")
        if tensor.is_cuda != checked[0].is_cuda:
            raise RuntimeError(f"{names[0]} is on {checked[0].device}, but {name} is on {tensor.device}")
    return checked


def check_axes(name: str, tensor: Tensor, count: int) -> None:
    if tensor.ndim < count:
        raise RuntimeError(f"{name} has shape {tuple(tensor.shape)}, but needs {count} or more dimensions")


def band_sides(B: Tensor, stack: Sequence[int], rows: Sequence[int]) -> tuple[Tensor, Sides]:
    """B as matrices, and what it held. As in `sides`, it holds vectors if it can."""
    shapes = tuple(B.shape), tuple(stack), tuple(rows)
    found = readings(*shapes)
    if not found:
        raise RuntimeError(misfit("B", *shapes))
    return B[..., None] if found[0].are_vectors else B, found[0]


def sides(A: Tensor, B: Tensor, may_be_vectors: bool) -> tuple[Tensor, bool]:
    """B as matrices, and whether it held vectors: it does if it is 1-D or has the shape A.shape[:-1]."""
    _, B = alike(A=A, B=B)
    if may_be_vectors and (B.ndim == 1 or B.shape == A.shape[:-1]):
        return B[..., None], True
    if B.ndim < 2:
        raise RuntimeError(f"B has shape {tuple(B.shape)}, but must hold matrices")
    return B, False


def lower_triangle(A: Tensor, UPLO: str) -> Tensor:
    if UPLO.upper() not in ("L", "U"):
        raise RuntimeError(f"UPLO must be 'L' or 'U', not {UPLO!r}")
    A = matrices(A, square=True)
    return A if UPLO.upper() == "L" else A.mH


def expects_gradient(*tensors: Tensor) -> bool:
    """It is then worth keeping more than the results. A wrong guess costs only time, and a trace must not vary."""
    return torch.jit.is_tracing() or (torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors))


def _breadth(tensor: Tensor) -> int:
    return 2 if tensor.is_complex() else int(tensor.is_floating_point())


def deliver(out: Any, *results: Tensor) -> Any:
    """The results, or the tensors of `out` with their values."""
    if out is not None:
        targets = (out,) if isinstance(out, Tensor) else tuple(out)
        if len(targets) != len(results):
            raise TypeError(f"out must have a tensor for each of the {len(results)} results")
        for target, result in zip(targets, results, strict=True):
            if result.requires_grad or (target.requires_grad and torch.is_grad_enabled()):
                raise RuntimeError("A function with out= has no derivatives, but an argument requires them")
            if _breadth(target) < _breadth(result):
                raise RuntimeError(f"out is {target.dtype}, which cannot hold a result of {result.dtype}")
        results = tuple(target.resize_(r.shape).copy_(r) for target, r in zip(targets, results, strict=True))
    return results[0] if len(results) == 1 else results
