"""teamla.torch against finite differences, and against PyTorch's own values and gradients."""

import math
import unittest
from functools import partial
from itertools import product

import torch
from torch._subclasses import FakeTensorMode
from torch.autograd import gradcheck
from torch.testing import assert_close

import teamla.torch

ours, theirs = teamla.torch, torch.linalg
STACKS = [(), (3,), (2, 2)]
BROADCASTS = [((), ()), ((3,), (3,)), ((), (2,)), ((2,), ()), ((2, 1), (3,))]
SHAPES = [(1, 1), (4, 4), (5, 3), (2, 5)]


def normal(*shape):
    return torch.randn(shape, dtype=torch.float64)


def general(*shape):
    return normal(*shape) + 2 * max(shape[-2:]) ** 0.5 * torch.eye(*shape[-2:]).flip(0)


def definite(*shape):
    a = normal(*shape)
    return a @ a.mT + shape[-1] * torch.eye(shape[-1])


def their_polar(a):
    u, s, vh = theirs.svd(a)
    return u @ vh, vh.mT * s[..., None, :] @ vh


def without_signs(eigh_or_svd):
    """What does not depend on the signs of the vectors, nor on those that complete a basis."""

    def function(a):
        results = eigh_or_svd(a)
        if len(results) == 2:
            return results.eigenvalues, results.eigenvectors * results.eigenvectors[..., :1, :]
        u, vh = results.U[..., : results.S.shape[-1]], results.Vh[..., : results.S.shape[-1], :]
        return results.S, u * u[..., :1, :], vh * u[..., :1, :].mT

    return function


def values_and_gradients(function, inputs):
    inputs = [x.detach().requires_grad_() for x in inputs]
    results = function(*inputs)
    results = list(results) if isinstance(results, tuple) else [results]
    loss = sum((r * torch.arange(r.numel()).cos().view(r.shape)).sum() for r in results)
    return [*results, *torch.autograd.grad(loss, inputs)]


class Gradients(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(19)

    def compare(self, function, reference, *inputs):
        expected = values_and_gradients(reference, inputs)
        assert_close(values_and_gradients(function, inputs), expected, rtol=1e-9, atol=1e-9)
        in_float = values_and_gradients(function, [x.float() for x in inputs])
        for result, exact in zip(in_float, expected, strict=True):
            assert_close(result, exact.float(), rtol=0, atol=1e-3 * (1 + float(exact.detach().norm())))

    def check(self, function, reference, *inputs):
        self.compare(function, reference, *inputs)
        for wanted in product([True, False], repeat=len(inputs)):
            if any(wanted):
                self.assertTrue(gradcheck(function, [x.detach().requires_grad_(w) for x, w in zip(inputs, wanted)]))

    def test_solve(self):
        for left, right in BROADCASTS:
            self.check(ours.solve, theirs.solve, general(*left, 4, 4), normal(*right, 4, 2))
        for shape in [(3,), (3, 3)]:
            self.check(ours.solve, theirs.solve, general(3, 3, 3), normal(*shape))
        self.check(partial(ours.solve, left=False), partial(theirs.solve, left=False), general(2, 3, 3), normal(4, 3))

    def test_solve_triangular(self):
        for (left, right), upper in product(BROADCASTS, [True, False]):
            functions = (partial(module.solve_triangular, upper=upper) for module in (ours, theirs))
            self.check(*functions, definite(*left, 3, 3), normal(*right, 3, 2))
        for options in ({"upper": True, "left": False}, {"upper": False, "unitriangular": True}):
            functions = (partial(module.solve_triangular, **options) for module in (ours, theirs))
            self.check(*functions, definite(2, 3, 3), normal(3, 3))

    def test_cholesky(self):
        for stack, upper in product(STACKS, [True, False]):
            self.check(partial(ours.cholesky, upper=upper), partial(theirs.cholesky, upper=upper), definite(*stack, 4, 4))

    def test_slogdet(self):
        for stack in STACKS:
            self.check(ours.slogdet, theirs.slogdet, general(*stack, 3, 3))

    def test_eigh(self):
        for stack in STACKS:
            a = definite(*stack, 4, 4)
            self.compare(without_signs(ours.eigh), without_signs(theirs.eigh), a)
            self.assertTrue(gradcheck(ours.eigh, a.requires_grad_()))

    def test_svd(self):
        for stack, shape in product(STACKS, SHAPES):
            a = normal(*stack, *shape)
            self.assertEqual([x.shape for x in ours.svd(a)], [x.shape for x in theirs.svd(a)])
            self.compare(without_signs(ours.svd), without_signs(theirs.svd), a)
            self.assertTrue(gradcheck(partial(ours.svd, full_matrices=False), a.requires_grad_()))

    def test_polar(self):
        for stack in STACKS:
            self.check(ours.polar, their_polar, general(*stack, 3, 3))
        a = general(4, 3, 3).requires_grad_()
        assert_close(ours.polar(a, proper=True).R.det(), torch.ones(4, dtype=a.dtype))
        self.assertTrue(gradcheck(partial(ours.polar, proper=True), a))

    def test_lstsq(self):
        for (left, right), (m, n) in product(BROADCASTS, SHAPES):
            a, b = general(*left, m, n), normal(*right, m, 3)
            self.check(lambda a, b: ours.lstsq(a, b).solution, lambda a, b: theirs.pinv(a) @ b, a, b)
        for b in (normal(2, 5, 2), normal(2, 5)):
            self.compare(lambda a, b: ours.lstsq(a, b)[0], lambda a, b: theirs.lstsq(a, b)[0], general(2, 5, 3), b)
        a = general(2, 5, 3)
        assert_close(ours.lstsq(a, b), tuple(theirs.lstsq(a, b)))

    def test_larger_and_strided(self):
        a, b = definite(3, 74, 74)[:, ::2, ::2].mT, normal(1, 37, 1).expand(3, 37, 2)
        self.compare(ours.solve, theirs.solve, a, b)
        self.compare(ours.cholesky, theirs.cholesky, a)
        self.compare(ours.slogdet, theirs.slogdet, a)
        self.compare(ours.polar, their_polar, a)
        self.compare(without_signs(ours.eigh), without_signs(theirs.eigh), a)
        self.compare(without_signs(ours.svd), without_signs(theirs.svd), a[..., :20])

    def test_empty(self):
        for shape in [(0, 3, 3), (2, 0, 0)]:
            self.compare(ours.solve, theirs.solve, normal(*shape), normal(*shape))
            self.compare(ours.cholesky, theirs.cholesky, normal(*shape))

    def test_functions_of_equal_values_alone(self):
        eye = torch.eye(3, dtype=torch.float64, requires_grad=True)
        for function in (lambda a: ours.eigh(a)[0].sum(), lambda a: ours.svd(a).S.sum(), lambda a: ours.polar(a).H.trace()):
            assert_close(torch.autograd.grad(function(eye), eye)[0], eye.detach())

    def test_small_values_keep_their_terms(self):
        a = torch.tensor([1, 2, 2.0**21]).diag().requires_grad_()
        for invariant in (False, True):
            w, v = ours.eigh(a, invariant=invariant)
            u, s, vh = ours.svd(a, invariant=invariant)
            results = [v * w.log() @ v.mT, u * s @ vh, ours.polar(a, invariant=invariant).R]
            slopes = [torch.autograd.grad(result[0, 1], a)[0][0, 1] for result in results]
            assert_close(torch.stack(slopes), torch.tensor([math.log(2) / 2, 1, 1 / 3]))

    def test_log_of_a_covariance(self):
        samples = normal(1024, 256) * torch.logspace(0, -2, 256) @ theirs.qr(normal(256, 256)).Q
        a, weights = (samples.mT @ samples / 1024).float(), normal(256, 256)

        def slope(eigh, a):
            w, v = eigh(a.requires_grad_())
            return torch.autograd.grad((v * w.log() @ v.mT * weights).sum(), a)[0]

        exact = slope(theirs.eigh, a.double())
        self.assertLess((slope(ours.eigh, a) - exact).norm(), 0.01 * exact.norm())

    def test_equal_values_give_nan(self):
        a = torch.stack([torch.eye(3), definite(3, 3).float()]).requires_grad_()
        (w, v), (u, s, vh) = ours.eigh(a), ours.svd(a)
        for result in (v * w.log()[:, None] @ v.mT, u * s[:, None] @ vh):
            (slope,) = torch.autograd.grad(result[:, 0, 1].sum(), a)
            self.assertTrue(slope[0].isnan().all() and slope[1].isfinite().all())

    def test_invariant_losses(self):
        a = torch.tensor([0, 0, 2.0]).diag().requires_grad_()
        for loss, expected in [
            (lambda **options: ours.eigh(a, **options).eigenvectors[0, 2], 0.25),
            (lambda **options: ours.svd(a, **options).U[0, 0], 0.5),
            (lambda **options: ours.polar(a, **options).R[0, 2], 0.5),
        ]:
            self.assertTrue(torch.autograd.grad(loss(), a)[0].isnan().all())
            self.assertEqual(torch.autograd.grad(loss(invariant=True), a)[0][0, 2], expected)

    def test_a_rotation_is_learnt_from_the_identity(self):
        points, truth = normal(20, 3), torch.tensor([[0, -1, 0], [1, 0, 0], [0, 0, 1.0]]).double()
        targets, m = points @ truth.mT, torch.eye(3).double().requires_grad_()
        optimizer = torch.optim.SGD([m], lr=0.01)
        for _ in range(200):
            optimizer.zero_grad()
            rotation = teamla.torch.polar(m, proper=True).R
            loss = (points @ rotation.mT - targets).square().sum()
            loss.backward()
            optimizer.step()
        assert_close(rotation, truth)


class Refusals(unittest.TestCase):
    UNARY = [ours.cholesky, ours.slogdet, ours.eigh, ours.svd, ours.polar]
    BINARY = [ours.solve, partial(ours.solve_triangular, upper=True), ours.lstsq]

    def test_tensors(self):
        eye = torch.eye(2)
        with FakeTensorMode():
            on_a_gpu = torch.empty(2, 2, device="cuda")
        for error, words, a in [
            (ValueError, "only CPU tensors.*cuda", on_a_gpu),
            (TypeError, "complex64", eye * 1j),
            (TypeError, "float16", eye.half()),
            (TypeError, "ndarray", eye.numpy()),
        ]:
            for call in [*self.UNARY, *(partial(function, eye) for function in self.BINARY)]:
                with self.assertRaisesRegex(error, words):
                    call(a)
        for function in self.BINARY:
            with self.assertRaisesRegex(TypeError, "B is torch.float64"):
                function(eye, eye.double())
            with self.assertRaisesRegex(ValueError, "3 rows"):
                function(eye, torch.ones(3, 1))

    def test_a_failure_names_its_matrix(self):
        a = torch.stack([torch.eye(2), torch.full((2, 2), torch.nan)])
        for call in [*self.UNARY, *(partial(function, B=a) for function in self.BINARY)]:
            if call is not ours.slogdet:
                with self.assertRaisesRegex(theirs.LinAlgError, r"matrix \[1\]$"):
                    call(a)

    def test_no_wrong_gradient_is_silent(self):
        a, b = torch.ones(3, 2, requires_grad=True), torch.ones(3, 1)
        with self.assertRaisesRegex(theirs.LinAlgError, "full rank"):
            ours.lstsq(a, b).solution.sum().backward()
        a = definite(2, 2).requires_grad_()
        for loss in (ours.cholesky(a).square().sum(), ours.slogdet(a).logabsdet):
            with self.assertRaisesRegex(RuntimeError, "second derivatives"):
                (first,) = torch.autograd.grad(loss + a.square().sum(), a, create_graph=True)
                first.sum().backward()
        lower = ours.cholesky(a).mul_(2)
        with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
            lower.sum().backward()


if __name__ == "__main__":
    unittest.main()
