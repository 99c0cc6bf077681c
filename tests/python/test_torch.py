"""teamla.torch's values and gradients beside PyTorch's own, its hard cases, and its failures."""

import math
import unittest
from functools import partial
from itertools import product

import torch
from support import as_tuple
from torch._subclasses import FakeTensorMode
from torch.autograd import gradcheck, gradgradcheck
from torch.func import grad, hessian, jacfwd, jacrev, jvp
from torch.testing import assert_close
from torch_support import (
    TorchCase,
    banded,
    definite,
    general,
    hermitian,
    leaves,
    loss_of,
    normal,
    ours,
    their_block_solve,
    their_solve_banded,
    their_solveh_banded,
    theirs,
    tridiagonal_from_bands,
    without_signs,
)

import teamla.torch

BROADCASTS = [((), ()), ((3,), (3,)), ((), (2,)), ((2,), ()), ((2, 1), (3,))]
FUNCTIONS = [ours.sqrtmh, ours.rsqrtmh, ours.logmh, ours.expmh, partial(ours.powmh, p=3)]


def single(tensor):
    return tensor.cfloat() if tensor.is_complex() else tensor.float()


def values_and_gradients(function, inputs, wanted=None):
    inputs = [x.detach().requires_grad_(not wanted or wanted[at]) for at, x in enumerate(inputs)]
    results = as_tuple(function(*inputs))
    return [*results, *torch.autograd.grad(loss_of(lambda: results)(), [x for x in inputs if x.requires_grad], materialize_grads=True)]


class Beside(TorchCase):
    def compare(self, function, reference, inputs):
        for wanted in product([True, False], repeat=len(inputs)):
            if any(wanted):
                expected = values_and_gradients(reference, inputs, wanted)
                assert_close(values_and_gradients(function, inputs, wanted), expected, rtol=1e-8, atol=1e-8)
        expected = values_and_gradients(reference, inputs)
        for result, exact in zip(values_and_gradients(function, [*map(single, inputs)]), expected, strict=True):
            assert_close(result, single(exact), rtol=0, atol=2e-3 * (1 + float(exact.detach().norm())))
        with torch.no_grad():
            assert_close(function(*inputs), reference(*inputs), rtol=1e-8, atol=1e-8)

    def both(self, name, *inputs, **options):
        assert_close(*(as_tuple(getattr(module, name)(*inputs, **options)) for module in (ours, theirs)))


class SideBySide(Beside):
    def test_values_and_gradients(self):
        for stack, n in [((), 3), ((19,), 4), ((2, 2), 7), ((2,), 37)]:
            self.for_each(self.compare, *stack, n=n)

    def test_broadcasts_and_vectors(self):
        for left, right in BROADCASTS:
            a, b = definite(*left, 4, 4), normal(*right, 4, 2)
            self.compare(ours.solve, theirs.solve, (a, b))
            self.compare(*(partial(m.solve_triangular, upper=True) for m in (ours, theirs)), (a, b))
            self.compare(lambda a, b: ours.cholesky_solve(b, a, True), lambda a, b: torch.cholesky_solve(b, a.triu(), True), (a, b))
            self.compare(lambda a, b: ours.lstsq(a, b).solution, lambda a, b: theirs.pinv(a) @ b, (a[..., :3], b))
            self.both("solve_ex", a, b)
        for shape in [(3,), (3, 3)]:
            self.compare(ours.solve, theirs.solve, (general(3, 3, 3), normal(*shape)))

    def test_a_stack_that_goes_in_pieces(self):
        self.for_each(lambda f, g, inputs: assert_close(*(values_and_gradients(h, inputs) for h in (f, g)), rtol=1e-6, atol=1e-6), 1500, n=12)

    def test_strided(self):
        a, b = definite(3, 74, 74)[:, ::2, ::2].mT, normal(1, 37, 1).expand(3, 37, 2)
        self.compare(ours.solve, theirs.solve, (a, b))
        self.compare(ours.cholesky, theirs.cholesky, (a,))

    def test_empty(self):
        for shape in [(0, 3, 3), (2, 0, 0)]:
            self.compare(ours.solve, theirs.solve, (normal(*shape), normal(*shape)))
            for name in ("cholesky", "inv", "det", "eigh", "svd", "qr"):
                self.compare(*(partial(lambda f, a: as_tuple(f(a)), getattr(m, name)) for m in (ours, theirs)), (normal(*shape),))

    def test_one_triangle_is_read(self):
        a = torch.tensor([[4, torch.nan], [2, 3]])
        self.assertEqual(ours.cholesky(a)[1, 0], 1)
        assert_close(ours.eigh(a).eigenvalues, torch.tensor([1.438, 5.562]), rtol=0, atol=1e-3)
        half = definite(2, 4, 4).tril()
        for call in (lambda m, a: m.cholesky(a), lambda m, a: m.cholesky(a.mT, upper=True), lambda m, a: m.eigvalsh(a.mT, "U")):
            self.compare(partial(call, ours), partial(call, theirs), (half,))
        self.both("pinv", half, hermitian=True)

    def test_options(self):
        a = torch.diag(torch.tensor([8, 1, 1e-3, 1e-7]).double()).repeat(2, 1, 1)
        for options in ({"rcond": 0.01}, {"atol": 0.5}, {"rtol": torch.tensor([0.5, 1e-5]).double()}, {"atol": 1e-5, "rtol": 0.01}):
            self.both("pinv", a, **options)
        for driver, b in product([None, "gels", "gelsy", "gelsd", "gelss"], [normal(2, 5, 2), normal(2, 5)]):
            self.both("lstsq", general(2, 5, 3), b, driver=driver)
        self.both("lstsq", a, normal(2, 4, 1), rcond=0.01, driver="gelsd")
        for mode in ("reduced", "complete", "r"):
            self.both("qr", normal(2, 5, 3), mode=mode)

    def test_out(self):
        a, w, v = definite(2, 3, 3), torch.empty(0).double(), torch.empty(2, 3, 3).double()
        self.assertIs(ours.inv(a, out=v), v)
        assert_close(v, theirs.inv(a))
        ours.eigh(a, out=(w, v))
        assert_close((w, v), tuple(ours.eigh(a)))
        with self.assertRaisesRegex(RuntimeError, "out="):
            ours.inv(a.requires_grad_(), out=v)

    def test_autocast(self):
        def check(function, _, inputs):
            low = [x.bfloat16() for x in inputs]
            expected = function(*(x.float() for x in low))
            with torch.autocast("cpu"):
                assert_close(function(*low), expected, rtol=0, atol=0)
                self.assertEqual(as_tuple(function(*inputs))[0].dtype, torch.float64)

        a = definite(2, 3, 3)
        for function in [ours.inv, ours.det, ours.cholesky, ours.eigh, ours.svd, ours.qr, ours.pinv, ours.polar, *FUNCTIONS]:
            check(function, None, (a,))
        check(ours.solve, None, (a, a))
        slope = grad(lambda a: ours.inv(a).sum())
        with torch.autocast("cpu"):
            under_autocast = slope(a.float())
        assert_close(under_autocast, slope(a.float()), rtol=0, atol=0)

    def test_an_input_may_change_after_a_call_that_does_not_need_it(self):
        leaf = definite(3, 3).requires_grad_()
        a = leaf * 1
        lower = ours.cholesky(a)
        a += 1
        lower.sum().backward()
        assert_close(leaf.grad, grad(lambda a: theirs.cholesky(a).sum())(leaf))
        with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
            ours.cholesky(leaf).mul_(2).sum().backward()


def each_mode(function, a):
    """The Jacobian by the plain backward pass, by one that can be differentiated, and in forward mode."""
    return torch.autograd.functional.jacobian(function, a), jacrev(function)(a), jacfwd(function)(a)


class HardCases(TorchCase):
    def test_det_of_a_singular_matrix(self):
        for slope in each_mode(ours.det, torch.tensor([[1, 3], [2, 6.0]])):
            assert_close(slope, torch.tensor([[6, -2], [-3, 1.0]]))
        for rank in range(5):
            a = (torch.randint(-3, 4, (2, 4, rank)) @ torch.randint(-3, 4, (2, rank, 4))).double().requires_grad_()
            self.assertTrue(gradcheck(ours.det, a, check_forward_ad=True) and gradgradcheck(ours.det, a))

    def test_cofactors_in_range_where_det_is_not(self):
        for scale in (1e-120, 1e120):
            assert_close(grad(ours.det)(scale * torch.eye(3).double()) / scale**2, torch.eye(3).double())

    def test_lstsq_below_full_rank(self):
        for slope in each_mode(lambda b: ours.lstsq(torch.ones(3, 2), b).solution.sum(), torch.ones(3, 1)):
            assert_close(slope, torch.full((3, 1), 1 / 3))
        factors = leaves([normal(2, 5, 2), normal(2, 2, 3), normal(2, 5, 1)])
        self.assertTrue(gradcheck(lambda u, v, b: ours.lstsq(u @ v, b, 1e-9).solution, factors, check_forward_ad=True))

    def test_functions_at_equal_eigenvalues(self):
        for function, a, expected in [(ours.sqrtmh, 4 * torch.eye(3), 1 / 8), (ours.logmh, torch.eye(3), 1 / 2)]:
            for slope in each_mode(lambda a, function=function: function(a)[0, 1], a):
                assert_close(slope[0, 1], torch.tensor(expected))
        q = theirs.qr(normal(4, 4)).Q
        for function, gap in product([*FUNCTIONS, lambda a: ours.polar(a).R], [0, 1e-12, 1e-7, 1e-5, 3e-5, 1e-3]):
            a = q * torch.tensor([2, 2 + gap, 2 + 3 * gap, 3], dtype=q.dtype) @ q.mT
            self.assertTrue(gradgradcheck(function, a.requires_grad_(), atol=1e-6, rtol=1e-5, fast_mode=True))

    def test_second_derivatives_of_powers_at_zero(self):
        a = torch.diag(torch.tensor([-1, 0, 0, 1.0])).double()
        for p in range(4):
            expected = hessian(lambda a, p=p: theirs.matrix_power((a + a.mT) / 2, p).sum() + 0 * a.sum())(a)
            assert_close(hessian(lambda a, p=p: ours.powmh(a, p).sum())(a), expected)

    def test_no_mode_gives_a_number_at_equal_values(self):
        def logarithm(a):
            w, v = ours.eigh(a)
            return (v * w.log() @ v.mT)[0, 1]

        def product_of_svd(a):
            u, s, vh = ours.svd(a)
            return (u * s @ vh)[0, 1]

        q = theirs.qr(normal(3, 3)).Q
        for function, a in product([logarithm, product_of_svd], [torch.eye(3), q @ q.mT]):
            for slope in each_mode(function, a):
                self.assertTrue(slope.isnan().all())

    def test_an_invariant_loss_has_only_first_derivatives_at_equal_values(self):
        def projector(a):
            v = ours.eigh((a + a.mT) / 2, invariant=True).eigenvectors[:, :2]
            return v @ v.mT

        def rotation(a):
            u, _, vh = ours.svd(a, invariant=True)
            return u @ vh

        for function in (projector, rotation):
            a = torch.diag(torch.tensor([1, 1, 3.0])).double().requires_grad_()
            self.assertTrue(gradcheck(function, a, check_forward_ad=True))
            for outer, inner in product([jacfwd, jacrev], repeat=2):
                self.assertTrue(outer(inner(loss_of(function)))(a).isnan().any())
            self.assertTrue(gradgradcheck(function, definite(3, 3).requires_grad_(), check_fwd_over_rev=True))
        for values in (lambda a: ours.eigh(a, invariant=True)[0], lambda a: ours.svd(a, invariant=True).S, ours.eigvalsh):
            for outer, inner in product([jacfwd, jacrev], repeat=2):
                self.assertTrue(outer(inner(lambda a, values=values: values(a).square().sum()))(a).isnan().any())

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


class Complex(Beside):
    def normal(self, *shape):
        return normal(*shape, dtype=torch.complex128)

    def test_values_and_gradients(self):
        for stack, n in [((), 3), ((2, 3), 7), ((2,), 37)]:
            self.for_each(self.compare, *stack, n=n, dtype=torch.complex128)

    def test_lazy_conjugates_and_negatives(self):
        def check(function, _, inputs):
            expected = values_and_gradients(function, inputs)
            for lazy in (lambda x: x.conj().resolve_conj().conj(), lambda x: torch._neg_view(-x)):
                assert_close(values_and_gradients(function, [*map(lazy, inputs)]), expected)

        self.for_each(check, 2, dtype=torch.complex128)

    def test_upper_triangles_and_options(self):
        a, b = definite(2, 4, 4, dtype=torch.complex128).triu(), self.normal(2, 4, 2)
        self.compare(*(lambda a, m=m: without_signs(m.eigh(a, "U")) for m in (ours, theirs)), (a,))
        self.compare(lambda a, b: ours.cholesky_solve(b, a, True), lambda a, b: torch.cholesky_solve(b, a.triu(), True), (a, b))
        self.assertFalse(ours.cholesky(a, upper=True).is_conj())
        self.both("pinv", a.mH + 1j * torch.eye(4), hermitian=True)
        for driver in (None, "gels", "gelsd"):
            self.both("lstsq", a[..., 1:], b, driver=driver)
        with self.assertRaisesRegex(RuntimeError, "cannot hold"):
            ours.inv(a, out=torch.empty(0).double())

    def test_empty(self):
        for shape, name in product([(0, 3, 3), (2, 0, 0)], ["cholesky", "inv", "det", "slogdet", "eigh", "svd", "qr"]):
            self.compare(*(partial(lambda f, a: as_tuple(f(a)), getattr(m, name)) for m in (ours, theirs)), (self.normal(*shape),))

    def test_the_gradients_convention(self):
        a = torch.tensor([[1 + 1j, 1], [0, 2j]], requires_grad=True)
        expected = torch.tensor([[(1 + 1j) / 2, 0], [(1 - 1j) / 4, 0.5j]])
        assert_close(torch.autograd.grad(ours.slogdet(a).logabsdet, a)[0], expected)
        assert_close(grad(lambda a: ours.slogdet(a).logabsdet)(a), expected)

    def test_a_loss_may_depend_on_the_phases(self):
        for function, shape in [
            (lambda a: ours.eigh(hermitian(a)).eigenvectors, (3, 3)),
            (lambda a: ours.svd(a).U, (3, 3)),
            *((lambda a: tuple(ours.svd(a, full_matrices=False)), shape) for shape in [(3, 2), (2, 3), (2, 4097)]),
        ]:
            inputs = leaves([self.normal(*shape)])
            if shape[-1] < 4097:
                self.assertTrue(gradcheck(function, inputs, check_forward_ad=True))
                self.assertTrue(gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True))
            loss, direction = loss_of(function), self.normal(*shape)
            expected = (loss(inputs[0] + 1e-6 * direction) - loss(inputs[0] - 1e-6 * direction)) / 2e-6
            assert_close((torch.autograd.grad(loss(*inputs), inputs)[0].conj() * direction).sum().real, expected, rtol=1e-6, atol=1e-6)
            assert_close(jvp(loss, inputs, (direction,))[1], expected, rtol=1e-6, atol=1e-6)

    def test_below_full_rank(self):
        u, v, b = leaves([self.normal(4, 2), self.normal(2, 3), self.normal(4, 1)])
        self.assertTrue(gradcheck(lambda u, v, b: ours.lstsq(u @ v, b, 1e-9).solution, (u, v, b), check_forward_ad=True))
        singular = leaves([self.normal(3, 3) * torch.tensor([1, 0, 1])])
        self.assertTrue(gradcheck(ours.det, singular, check_forward_ad=True) and gradgradcheck(ours.det, singular))

    def test_functions_at_equal_eigenvalues(self):
        q = theirs.qr(self.normal(3, 3)).Q
        a = leaves([q * torch.tensor([2, 2, 3]) @ q.mH])
        for function in (ours.sqrtmh, ours.logmh, lambda a: ours.polar(a).R):
            self.assertTrue(gradcheck(function, a) and gradgradcheck(function, a, fast_mode=True))


class Bands(Beside):
    def compare_with_tangents(self, function, reference, inputs):
        """torch.func takes the formulas, where a plain backward pass takes the library's gradients."""
        self.compare(function, reference, inputs)
        tangents, every = tuple(map(torch.randn_like, inputs)), tuple(range(len(inputs)))
        assert_close(*(jvp(f, inputs, tangents) for f in (function, reference)))
        assert_close(*(grad(loss_of(f), every)(*inputs) for f in (function, reference)))

    def test_any_widths(self):
        for (below, above), n in product([(0, 0), (0, 2), (1, 0), (5, 4)], [1, 3]):
            ab, b = banded(2, below + above + 1, n, above=above, dtype=torch.complex128), normal(n, 2, dtype=torch.complex128)
            self.compare_with_tangents(*(partial(f, (below, above)) for f in (ours.solve_banded, their_solve_banded)), (ab, b))
            if below * above == 0:
                self.compare_with_tangents(*(partial(f, lower=not above) for f in (ours.solveh_banded, their_solveh_banded)), (ab, b))

    def test_each_operand_has_its_own_stack_and_gradient(self):
        def their_tridiagonal(below, diagonal, above, b):
            return theirs.inv(below.diag_embed(-1) + diagonal.diag_embed() + above.diag_embed(1)) @ b

        for n in (1, 4):
            inputs = normal(2, 1, n - 1), normal(3, n), normal(n - 1), normal(1, n, 2)
            self.compare_with_tangents(ours.solve_tridiagonal, their_tridiagonal, inputs)
            inputs = normal(n - 1, 2, 2).mT, normal(3, n, 2, 2) + 9 * torch.eye(2), normal(2, 1, 2 * n, 3)
            self.compare_with_tangents(
                lambda a, d, b, n=n: ours.solve_block_tridiagonal_spd(a, d, b.unflatten(-2, (n, 2))).flatten(-3, -2),
                their_block_solve,
                inputs,
            )

    def test_vectors(self):
        ab, below, diagonal = banded(4, 3, 4, above=1), normal(4, 1, 2, 2), normal(4, 2, 2, 2) + 9 * torch.eye(2)
        for solve in [
            partial(tridiagonal_from_bands, ab),
            partial(ours.solve_banded, (1, 1), ab),
            partial(ours.solveh_banded, ab[:, :2]),
            partial(ours.solve_block_tridiagonal_spd, below, diagonal),
        ]:
            for b in (normal(4), normal(4, 4)):
                assert_close(solve(b), solve(b[..., None])[..., 0], rtol=0, atol=0)
            with self.assertRaisesRegex(RuntimeError, r"B has shape \(5, 4\).*B\[\.\.\., None\]"):
                solve(normal(5, 4))
        assert_close(solve(b.view(4, 2, 2)), solve(b).view(4, 2, 2), rtol=0, atol=0)

    def test_corners_are_not_read_and_get_no_gradient(self):
        ab, b = banded(3, 4, above=1), normal(4)
        spoilt = ab.clone()
        spoilt[0, 0] = spoilt[2, 3] = torch.nan
        for solve in [
            lambda ab: ours.solve_banded((1, 1), ab, b),
            lambda ab: ours.solveh_banded(ab[:2], b),
            lambda ab: ours.solveh_banded(ab[1:], b, lower=True),
        ]:
            for slope, expected in zip(*(each_mode(loss_of(solve), given) for given in (spoilt, ab))):
                assert_close(slope, expected)
                self.assertEqual((slope[0, 0], slope[2, 3]), (0, 0))

    def solves(self):
        """Each takes three bands, with the diagonal in the middle."""
        return [
            tridiagonal_from_bands,
            partial(ours.solve_banded, (1, 1)),
            lambda ab, b: ours.solveh_banded(ab[..., :2, :], b),
            lambda ab, b: ours.solve_block_tridiagonal_spd(ab[..., 2, :-1, None, None], ab[..., 1, :, None, None], b),
        ]

    def test_empty_and_long(self):
        for solve, (stack, n, k) in product(self.solves(), [(0, 3, 2), (2, 0, 2), (2, 3, 0), (1, 5000, 2)]):
            ab, b = banded(stack, 3, n, above=1), normal(stack, n, k)
            x, *slopes = values_and_gradients(solve, (ab, b))
            self.assertEqual(x.shape, b.shape)
            assert_close(slopes, grad(loss_of(solve), (0, 1))(ab, b))
            assert_close(jvp(solve, (ab, b), (ab, 2 * b))[1], x)

    def test_failures(self):
        ab, b = banded(3, 3, 5, above=1), normal(5)
        ab[1, 1, 2] = torch.nan
        for solve in self.solves():
            for values in values_and_gradients(partial(lambda f, ab: f(ab, b), solve), (ab,)):
                self.assertTrue(values[1].isnan().any() and values[::2].isfinite().all())
            with self.assertRaisesRegex(theirs.LinAlgError, r"matrix \[2\]$"):
                solve(ab * torch.tensor([1, 1, 0])[:, None, None], b)
            with self.assertRaisesRegex(RuntimeError, "B is torch.float32"):
                solve(ab, b.float())
        for words, call in [
            ("must have l", lambda: ours.solve_banded((1, 0), ab, b)),
            ("negative", lambda: ours.solve_banded((3, -1), ab, b)),
            ("2 or more dimensions", lambda: ours.solveh_banded(b, b)),
            ("no rows", lambda: ours.solveh_banded(ab[:, :0], b)),
            ("one shorter", lambda: ours.solve_tridiagonal(b, b, b, b)),
        ]:
            with self.assertRaisesRegex(RuntimeError, words):
                call()


class Failures(TorchCase):
    UNARY = [ours.cholesky, ours.inv, ours.det, ours.slogdet, ours.eigh, ours.eigvalsh, ours.svd, ours.svdvals]
    UNARY += [ours.qr, ours.pinv, ours.polar, *FUNCTIONS]
    BINARY = [ours.solve, partial(ours.solve_triangular, upper=True), ours.lstsq, lambda A, B: ours.cholesky_solve(B, A)]

    def test_tensors(self):
        eye = torch.eye(2)
        with FakeTensorMode():
            elsewhere = torch.empty(2, 2, device="xpu")
        for error, words, a in [
            (ValueError, "CPU and CUDA tensors.*xpu", elsewhere),
            (RuntimeError, "not torch.int64", eye.long()),
            (RuntimeError, "float16", eye.half()),
            (TypeError, "ndarray", eye.numpy()),
        ]:
            for call in [*self.UNARY, *(partial(function, eye) for function in self.BINARY)]:
                with self.assertRaisesRegex(error, words):
                    call(a)
        for function in self.BINARY:
            with self.assertRaisesRegex(RuntimeError, "B is torch.float64"):
                function(eye, eye.double())
            with self.assertRaisesRegex(RuntimeError, "3 rows"):
                function(eye, torch.ones(3, 1))

    def test_nan_goes_through_both_passes_of_its_own_matrix(self):
        for n, value in product([2, 20], [torch.nan, torch.inf]):
            a = definite(3, n, n)
            a[1, 0, 0] = value
            for call in [*self.UNARY, *(partial(function, B=normal(n, 2)) for function in self.BINARY[: 3 + math.isnan(value)])]:
                result = as_tuple(call(a.requires_grad_()))[call is ours.slogdet]
                for values in (result, *torch.autograd.grad(result.sum(), a)):
                    self.assertTrue(values[1].isnan().any() and values[::2].isfinite().all(), call)

    def test_a_failure_names_its_matrix(self):
        a = torch.stack([torch.eye(2), torch.diag(torch.tensor([-1.0, 0]))])
        for call in (ours.cholesky, ours.inv, ours.sqrtmh, partial(ours.solve, B=a), partial(ours.solve, B=a[0, 0])):
            with self.assertRaisesRegex(theirs.LinAlgError, r"matrix \[1\]$"):
                call(a)
        for name, others in [("cholesky_ex", ()), ("inv_ex", ()), ("solve_ex", (a,))]:
            (result, info), expected = (getattr(module, name)(a, *others) for module in (ours, theirs))
            assert_close((result[0], info), (expected[0][0], expected.info))
            self.assertTrue(result[1].isnan().all())
            with self.assertRaises(theirs.LinAlgError):
                getattr(ours, name)(a, *others, check_errors=True)
        self.assertTrue(ours.solve_triangular(a, a, upper=True)[1].isnan().all())

    def test_a_failed_matrix_has_a_gradient_only_if_the_loss_leaves_it_out(self):
        a = torch.stack([torch.eye(2), torch.zeros(2, 2)])
        for function in (lambda a: ours.cholesky_ex(a).L, lambda a: ours.slogdet(a).logabsdet):
            for slope in each_mode(lambda a, function=function: function(a)[0].sum(), a)[:2]:
                self.assertTrue(slope[0].any() and (slope[1] == 0).all())
            for slope in each_mode(lambda a, function=function: function(a).sum(), a)[:2]:
                self.assertTrue(slope[0].isfinite().all() and slope[1].isnan().all())

    def test_a_complete_q_has_no_gradient(self):
        with self.assertRaisesRegex(RuntimeError, "no derivative"):
            ours.qr(normal(3, 2).requires_grad_(), "complete").Q.sum().backward()


if __name__ == "__main__":
    unittest.main()
