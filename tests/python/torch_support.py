"""Each function of teamla.torch as a case: itself, PyTorch's counterpart, and inputs at which both are smooth."""

import unittest
from functools import partial
from typing import NamedTuple

import torch
from support import as_tuple

import teamla.torch

ours, theirs = teamla.torch, torch.linalg


def normal(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype)


def general(*shape, dtype=torch.float64):
    return normal(*shape, dtype=dtype) + 2 * max(shape[-2:]) ** 0.5 * torch.eye(*shape[-2:]).flip(0)


def definite(*shape, dtype=torch.float64):
    a = normal(*shape, dtype=dtype)
    return a @ a.mH / shape[-1] + torch.eye(shape[-1])


def hermitian(a):
    return (a + a.mH) / 2


def their_polar(a):
    u, s, vh = theirs.svd(a)
    return u @ vh, vh.mH * s[..., None, :] @ vh


def their_function(f):
    def function(a):
        w, v = theirs.eigh(hermitian(a))
        return v * f(w)[..., None, :] @ v.mH

    return function


def dense_of_bands(ab, above):
    n = ab.shape[-1]
    bands = [(above - at, band) for at, band in enumerate(ab.unbind(-2)) if abs(above - at) < max(n, 1)]
    return sum(band[..., max(up, 0) : n + min(up, 0)].diag_embed(up) for up, band in bands)


def their_solve_banded(l_and_u, ab, b):
    return theirs.inv(dense_of_bands(ab, l_and_u[1])) @ b


def their_solveh_banded(ab, b, lower=False):
    half = dense_of_bands(ab, 0 if lower else ab.shape[-2] - 1)
    return theirs.inv(half + half.mH - half.diagonal(0, -2, -1).real.diag_embed()) @ b


def their_block_solve(below, diagonal, b):
    """b has its rows in one axis."""
    steps = torch.eye(diagonal.shape[-3], dtype=b.dtype)
    half = torch.einsum("ai,aj,...apq->...ipjq", steps[1:], steps[:-1], below)
    half = (half + torch.einsum("ai,aj,...apq->...ipjq", steps, steps, diagonal / 2)).flatten(-4, -3).flatten(-2)
    return theirs.inv(half + half.mH) @ b


def banded(*shape, above, dtype=torch.float64):
    """With a heavy diagonal."""
    return normal(*shape, dtype=dtype) / 2 + 2 * shape[-2] * torch.eye(shape[-2])[:, above, None]


def tridiagonal_from_bands(ab, b):
    return ours.solve_tridiagonal(ab[..., 2, :-1], ab[..., 1, :], ab[..., 0, 1:], b)


def from_pairs(solve):
    """Each block on the diagonal has the one before it in the same tensor."""
    return lambda pairs, b: solve(pairs[..., 1:, :, :2], pairs[..., 2:], b)


def without_signs(results):
    """What does not depend on the signs or phases of the vectors, nor on those that complete a basis."""
    if len(results) == 2:
        return results[0], results[1] * results[1][..., :1, :].conj()
    u, s, vh = results
    u, vh = u[..., : s.shape[-1]], vh[..., : s.shape[-1], :]
    return s, u * u[..., :1, :].conj(), vh * u[..., :1, :].mT


class Problem(NamedTuple):
    name: str
    function: object
    reference: object
    inputs: tuple


def problems(*stack, n=3, dtype=torch.float64):
    def same(name, call, *inputs):
        return Problem(name, partial(call, ours), partial(call, theirs), inputs)

    def by_eigh(name, f, *power):
        return Problem(name, lambda a: getattr(ours, name)(a, *power), their_function(f), (definite(*stack, n, n, dtype=dtype),))

    draw = partial(normal, dtype=dtype)
    a, b, s = general(*stack, n, n, dtype=dtype), draw(*stack, n, 2), definite(*stack, n, n, dtype=dtype)
    tall, wide = draw(*stack, n + 2, n), draw(*stack, n - 1, n + 1)
    pairs = draw(*stack, n, 2, 4) / 2 + 6 * torch.eye(4)[2:]
    return [
        same("solve", lambda m, a, b: m.solve(a, b), a, b),
        Problem("solve with one A", ours.solve, lambda a, b: theirs.inv(a) @ b, (a, draw(2, *stack, n, 2))),
        same("solve from the right", lambda m, a, b: m.solve_ex(a, b, left=False)[0], a, b.mT),
        same("lower solve", lambda m, a, b: m.solve_triangular(a, b, upper=False), s, b),
        same("unit solve", lambda m, a, b: m.solve_triangular(a, b, upper=True, left=False, unitriangular=True), s, b.mT),
        Problem("tridiagonal", tridiagonal_from_bands, partial(their_solve_banded, (1, 1)), (banded(*stack, 3, n, above=1, dtype=dtype), b)),
        Problem("bands", partial(ours.solve_banded, (2, 1)), partial(their_solve_banded, (2, 1)), (banded(*stack, 4, n, above=1, dtype=dtype), b)),
        Problem("definite bands", ours.solveh_banded, their_solveh_banded, (banded(*stack, 3, n, above=2, dtype=dtype), b)),
        Problem("blocks", from_pairs(ours.solve_block_tridiagonal_spd), from_pairs(their_block_solve), (pairs, draw(*stack, 2 * n, 1))),
        same("inv", lambda m, a: m.inv(a), a),
        same("det", lambda m, a: m.det(a), a / a.det().abs()[..., None, None] ** (1 / n)),
        same("slogdet", lambda m, a: tuple(m.slogdet(a))[not a.is_complex() :], a),
        same("cholesky", lambda m, a: m.cholesky(hermitian(a)), s),
        same("upper cholesky", lambda m, a: m.cholesky_ex(hermitian(a), upper=True).L, s),
        Problem("cholesky_solve", ours.cholesky_solve, lambda b, f: torch.cholesky_solve(b, f.tril()), (b, theirs.cholesky(s))),
        same("eigh", lambda m, a: without_signs(m.eigh(hermitian(a))), s),
        same("eigvalsh", lambda m, a: m.eigvalsh(hermitian(a), "U"), s),
        same("tall svd", lambda m, a: without_signs(m.svd(a, full_matrices=False)), tall),
        same("wide svd", lambda m, a: without_signs(m.svd(a)), wide),
        same("svdvals", lambda m, a: m.svdvals(a), wide),
        same("tall qr", lambda m, a: tuple(m.qr(a)), tall),
        same("wide qr", lambda m, a: tuple(m.qr(a, "complete")), wide),
        Problem("r", lambda a: ours.qr(a, "r").R, lambda a: theirs.qr(a).R, (tall,)),
        same("tall pinv", lambda m, a: m.pinv(a), tall),
        same("wide pinv", lambda m, a: m.pinv(a), wide),
        same("hermitian pinv", lambda m, a: m.pinv(hermitian(a), hermitian=True), s),
        same("pinv of low rank", lambda m, a, c: m.pinv(a[..., :2] @ c.mT, rtol=1e-4), tall, b),
        Problem("tall lstsq", lambda a, b: ours.lstsq(a, b)[0], lambda a, b: theirs.pinv(a) @ b, (tall, draw(*stack, n + 2, 2))),
        Problem("wide lstsq", lambda a, b: ours.lstsq(a, b)[0], lambda a, b: theirs.pinv(a) @ b, (wide, b[..., 1:, :])),
        Problem("polar", lambda a: tuple(ours.polar(a)), their_polar, (a,)),
        by_eigh("sqrtmh", torch.sqrt),
        by_eigh("rsqrtmh", torch.rsqrt),
        by_eigh("logmh", torch.log),
        by_eigh("expmh", torch.exp),
        by_eigh("powmh", lambda w: w**-1.5, -1.5),
    ]


def parts(tensor):
    return torch.stack([tensor.real, tensor.imag]) if tensor.is_complex() else tensor


def loss_of(function):
    def loss(*inputs):
        return sum((r.sin() * torch.arange(r.numel()).cos().view(r.shape)).sum() for r in map(parts, as_tuple(function(*inputs))))

    return loss


def leaves(inputs):
    return tuple(x.detach().clone().requires_grad_() for x in inputs)


class TorchCase(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(19)

    def for_each(self, check, *stack, n=3, dtype=torch.float64):
        for problem in problems(*stack, n=n, dtype=dtype):
            with self.subTest(problem.name, stack=stack, n=n, dtype=dtype):
                check(*problem[1:])
