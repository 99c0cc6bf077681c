"""teamla.scipy beside scipy.linalg, over drawn shapes, strides and types."""

import inspect
import subprocess
import sys
import unittest
import warnings
from itertools import product

import numpy as np
import scipy.linalg as theirs
from astropy import units
from support import LAYOUTS, Case, InComplex, adjoint, hermitian_from_lower

from teamla import linalg
from teamla import scipy as ours

STRUCTURES = [None, "gen", "banded", "diagonal", "tridiagonal", "upper triangular", "lower triangular", "sym", "her", "pos"]


class SideBySide(Case):
    def problems(self, make, square=True, count=40):
        """SciPy takes no empty stack, and has deprecated the small integers."""
        for _ in range(count):
            m, n = self.pick([1, 2, 3, 5, 8, 17, 33]), self.pick([1, 2, 4, 9, 20])
            a = make(*self.pick([(), (), (5,), (2, 3)]), m, m if square else n)
            yield self.pick([np.ascontiguousarray, np.asfortranarray])(a.astype(self.pick([self.double, self.double, self.single])))

    def sides_for(self, a):
        stack, m = a.shape[:-2], a.shape[-2]
        return self.sides(*self.pick([(m,), (m, 2), (*stack, m, 3), (2, *stack, m, 1)])).astype(a.dtype)

    def generic(self, *shape):
        """No two pivots tie."""
        return self.general(*shape) + self.drawn(self.random.uniform, -1, 1, shape)

    def lopsided(self, *shape):
        """Either triangle is that of a positive definite matrix, but for an imaginary diagonal."""
        return self.definite(*shape) + np.triu(np.ones(shape), 1) + (1j * np.eye(shape[-1]) if self.is_complex else 0)

    def assert_alike(self, mine, other):
        if isinstance(other, tuple | list):
            self.assertEqual(len(mine), len(other))
            for pair in zip(mine, other):
                self.assert_alike(*pair)
        elif other is None:
            self.assertIsNone(mine)
        else:
            self.assert_close(np.asarray(mine), np.asarray(other), roundings=1000)

    def both(self, name, *arguments, **options):
        before = [np.array(a) for a in arguments if isinstance(a, np.ndarray)]
        mine = getattr(ours, name)(*arguments, **options)
        self.assert_same_bits([np.array(a) for a in arguments if isinstance(a, np.ndarray)], before)
        return mine, getattr(theirs, name)(*arguments, **options)

    def compare(self, name, *arguments, **options):
        with self.subTest(name, shapes=[np.shape(a) for a in arguments if isinstance(a, np.ndarray)], **options):
            self.assert_alike(*self.both(name, *arguments, **options))

    def test_solve_and_inv_read_what_they_are_told(self):
        for structure in STRUCTURES:
            for a in self.problems(self.lopsided, count=12):
                options = {"assume_a": structure, "lower": self.pick([True, False])}
                if a.shape[-1] == 1 and structure in ("her", "pos"):  # SciPy's reads a number's imaginary part
                    a = a.real.astype(a.dtype)
                if a.size > 1:  # SciPy's fails for a number and a stack, and transposes no complex matrix
                    self.compare("solve", a, self.sides_for(a), transposed=self.pick([not self.is_complex, False]), **options)
                if structure not in ("banded", "tridiagonal", "diagonal"):  # SciPy's copies what is off the diagonal
                    self.compare("inv", a, **options)
        self.compare("solve", 2.0, [[1, 2], [3, 4]])
        self.compare("solve", [[0, 1], [1, 0]], [3, 4], assume_a="sym")

    def test_solve_triangular(self):
        for a in self.problems(lambda *shape: self.lopsided(*shape) / shape[-1] / 8, count=80):
            options = {"lower": self.pick([True, False]), "unit_diagonal": self.pick([True, False])}
            self.compare("solve_triangular", a, self.sides_for(a), self.pick([0, 1, 2, "N", "T", "C"]), **options)

    def test_lu(self):
        for a in self.problems(self.generic, square=False):
            self.compare("lu_factor", a)
            if a.shape[-2:] != (1, 1) or not self.is_complex:  # SciPy's P is complex for that shape alone
                self.compare("lu", a)
            self.compare("lu", a, permute_l=True)
            places, lower, upper = ours.lu(a, p_indices=True)
            self.assert_product(np.take_along_axis(lower, places[..., None], -2) @ upper, a)
        for a in self.problems(self.generic):
            self.assert_alike(ours.det(a), theirs.det(a.astype(self.double)))
            for module, trans in product([ours, theirs], [0, 1, 2]):
                self.compare("lu_solve", module.lu_factor(a), self.sides_for(a), trans=trans)

    def test_pivots_out_of_range(self):
        for pivots in ([0, 2], [-1, 1], [0.0, 1.0]):
            with self.assertRaisesRegex(ValueError, "pivots"):
                ours.lu_solve((np.eye(2), pivots), np.ones(2))
        for n, trans in product([3, 40], [0, 1]):
            self.compare("lu_solve", (self.definite(n, n) / n, self.random.integers(n, size=n)), self.sides(n), trans)

    def test_cholesky(self):
        for a, lower in product(self.problems(self.lopsided), [True, False]):
            self.compare("cholesky", a, lower)
            b = self.sides_for(a)
            expected = theirs.cho_solve((theirs.cholesky(a, lower), lower), b)
            for module in (ours, theirs):
                c, flag = module.cho_factor(a, lower)
                other = np.triu(np.full_like(c, np.nan), 1)
                self.assert_alike(ours.cho_solve((c + (other if lower else other.mT), flag), b, check_finite=False), expected)

    def bands(self, below, above, n, corners):
        """With a heavy diagonal."""
        ab = self.drawn(self.random.uniform, -1, 1, (*self.pick([(), (), (5,), (2, 3)]), below + above + 1, n))
        ab[..., above, :] += 3 * (below + above + 1)
        rows = np.arange(-above, below + 1)[:, None] + np.arange(n)
        return self.pick(LAYOUTS)(np.where((rows >= 0) & (rows < n), ab, corners).astype(self.pick([self.double, self.single])))

    def test_solve_banded(self):
        for below, above, n, corners in product([0, 1, 2, 6], [0, 1, 3], [1, 2, 5, 70], [7, np.nan]):
            ab = self.bands(below, above, n, corners)
            self.compare("solve_banded", (below, above), ab, self.sides_for(ab.mT), check_finite=corners == 7)
        self.compare("solve_banded", (2, 1), [[0, 1, 2, 3], [0, 0, 0, 1], [4, 5, 6, 0], [7, 8, 0, 0]], [1, 2, 3, 4])

    def test_definite_bands(self):
        for width, n, lower, corners in product([0, 1, 2, 6], [1, 2, 5, 70], [True, False], [7, np.nan]):
            ab, finite = self.bands(width * lower, width * (not lower), n, corners), {"check_finite": corners == 7}
            b, root = self.sides_for(ab.mT), theirs.cholesky_banded(ab, lower=lower, **finite)
            if (width, n) != (1, 1):  # SciPy's fails there
                self.compare("solveh_banded", ab, b, lower=lower, **finite)
            self.compare("cholesky_banded", ab, lower=lower, **finite)
            self.compare("cho_solve_banded", (root, lower), b, **finite)

    def test_ldl(self):
        for a, lower in product(self.problems(self.normal), [True, False]):
            a = a - (a - a.real) * np.eye(a.shape[-1], dtype=bool)
            (outer, d, order), other = self.both("ldl", a, lower)
            self.assert_close(outer @ d @ adjoint(outer), hermitian_from_lower(a if lower else adjoint(a)), roundings=1000)
            self.assert_alike(order, other[2])
            self.assert_close(d, other[1].astype(d.dtype), roundings=1e5)

    def test_qr(self):
        for a in self.problems(self.generic, square=False):
            for mode, pivoting in product(["full", "economic", "r", "raw"], [True, False]):
                self.compare("qr", a, mode=mode, pivoting=pivoting)

    def compare_eigh(self, *matrices, **options):
        (w, v), other = self.both("eigh", *matrices, **options)
        self.assert_alike(w, other[0])
        self.assert_close(v * np.sign((v.conj() * other[1]).sum(-2, keepdims=True)), other[1], roundings=1e5)
        self.compare("eigvalsh", *matrices, **options)

    def test_eigh(self):
        for a in self.problems(lambda *shape: self.normal(*shape) + 10 * np.diag(np.arange(shape[-1]))):
            b, lower, n = self.lopsided(*a.shape).astype(a.dtype), self.pick([True, False]), a.shape[-1]
            self.compare_eigh(a, lower=lower)
            self.compare_eigh(a, b, lower=lower, type=self.pick([1, 1, 2, 3]))
            self.compare_eigh(a, b, subset_by_index=[n // 2, n - 1])
            self.compare_eigh(a, subset_by_value=(-5, 15))

    def test_the_svd_and_what_rests_on_it(self):
        for a in self.problems(self.generic, square=False):
            self.compare("svdvals", a)
            for full in (True, False):
                self.assertEqual(*([(x.shape, x.dtype) for x in results] for results in self.both("svd", a, full)))
            for side in ("left", "right"):
                self.compare("polar", a, side)
            self.compare("pinv", a, return_rank=True)
            self.compare("lstsq", a, self.sides_for(a) + 10, lapack_driver=self.pick([None, "gelss", "gelsy"]))
        a = np.diag([8, 1, 1e-3, 0])[:, :3]
        for options in ({"atol": 0.01}, {"rtol": 0.2}, {"atol": 0.6, "rtol": 0.06}):
            self.compare("pinv", a, return_rank=True, **options)
        self.compare("lstsq", a, np.ones(4), cond=0.01)
        self.compare("polar", self.generic(3, 5, 5), "left")


class ComplexSideBySide(InComplex, SideBySide):
    def test_a_transposed_solve_conjugates_nothing(self):
        a, b = self.lopsided(2, 5, 5), self.sides(5, 2)
        for structure, lower in product(STRUCTURES, [True, False]):
            options = {"assume_a": structure, "lower": lower}
            self.assert_alike(ours.solve(a, b, transposed=True, **options), theirs.solve(a, np.eye(5), **options).mT @ b)

    def test_what_ldl_does_not_read_or_take(self):
        with self.assertWarnsRegex(np.exceptions.ComplexWarning, "ignored"):
            self.assertEqual(ours.ldl([[2 + 1j]])[1], 2)
        with self.assertRaisesRegex(NotImplementedError, "complex symmetric"):
            ours.ldl([[2 + 1j]], hermitian=False)

    def test_a_triangles_warning_sees_an_imaginary_diagonal(self):
        for side in ("lower", "upper"):
            ours.solve(1j * np.eye(3), np.ones(3), assume_a=f"{side} triangular")
            with self.assertWarnsRegex(ours.LinAlgWarning, "ill-conditioned"):
                ours.solve([[1j, 1e9], [1e9, 1j]], [1, 1], assume_a=f"{side} triangular")


class Particulars(Case):
    def test_signatures(self):
        for name in filter(str.islower, ours.__all__):
            mine, other = (inspect.signature(getattr(m, name)).parameters.values() for m in (ours, theirs))
            self.assertEqual(*([(p.name, p.kind, p.name == "lwork" or p.default) for p in ps] for ps in (mine, other)))

    def test_scipy_is_not_imported(self):
        subprocess.run([sys.executable, "-c", "import sys, teamla.scipy; assert 'scipy' not in sys.modules"], check=True)

    def test_units_are_kept_or_refused(self):
        a = 2 * np.eye(2) * units.m
        self.assertEqual(linalg.inv(a)[0, 0], 0.5 / units.m)
        self.assertEqual(linalg.solve(a, [4, 4] * units.s)[0], 2 * units.s / units.m)
        with self.assertRaisesRegex(TypeError, "Quantity"):
            ours.inv(a)

    def test_types(self):
        for dtype, expected in [("i2", "f4"), ("?", "f4"), ("f2", "f4"), ("i4", "f8"), (">f8", "f8")]:
            self.assertEqual(ours.inv(np.eye(2, dtype=dtype)).dtype, expected)
        for a, b in product("fdFD", repeat=2):
            self.assertEqual(*(module.solve(np.eye(2, dtype=a), np.ones(2, b)).dtype for module in (ours, theirs)))

    def test_bands_types_and_empty_results(self):
        calls = [
            lambda module, ab, b: module.solve_banded((0, 0), ab, b),
            lambda module, ab, b: module.solveh_banded(ab, b),
            lambda module, ab, b: module.cho_solve_banded((ab, True), b),
            lambda module, ab, b: module.cholesky_banded(ab),
        ]
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            for call, a, b in product(calls, "fdFDehi", "fdFDh"):
                self.assert_close(*(call(module, np.full((1, 2), 4, a), np.ones(2, b)) for module in (ours, theirs)))
        for call, (n, b) in product(calls, [(0, (0,)), (0, (0, 2))]):
            self.assert_close(*(call(module, np.zeros((1, n)), np.ones(b)) for module in (ours, theirs)))
        for call in calls[:3]:
            self.assert_close(*(call(module, np.zeros((1, 2)), np.ones((2, 0))) for module in (ours, theirs)))
        self.assert_close(*(module.cholesky_banded(np.ones((0, 2))) for module in (ours, theirs)))

    def test_bands_that_are_not_finite_give_nan(self):
        ab, b = np.array([[[2, 2], [1, 1]], [[np.nan, 2], [1, 1]]]), np.ones(2)
        for x in [
            ours.solve_banded((1, 0), ab, b, check_finite=False),
            ours.solveh_banded(ab, b, lower=True, check_finite=False),
            ours.solveh_banded(ab[:, ::-1], b, check_finite=False),
            ours.cholesky_banded(ab, lower=True, check_finite=False)[:, 0],
        ]:
            self.assertEqual(np.isnan(x).tolist(), [[False, False], [True, True]])

    def test_the_same_refusals(self):
        eye, singular, spoilt = np.eye(2), np.ones((2, 2)), np.array([[1, np.nan], [0, 1]])
        for name, arguments, options in [
            *((name, (spoilt,), {}) for name in ("inv", "det", "lu_factor", "cholesky", "eigh", "qr", "svd", "polar")),
            *((name, (np.ones((2, 3)),), {}) for name in ("inv", "det", "cholesky", "eigh", "ldl")),
            ("solve", (singular, eye), {}),
            ("solve", (eye, spoilt), {}),
            ("solve", (eye, np.ones(3)), {}),
            ("solve", (singular, eye), {"assume_a": "pos"}),
            ("solve", (eye, eye), {"assume_a": "nice"}),
            ("solve", (np.diag([1.0, 0]), eye), {"assume_a": "lower triangular"}),
            ("solve_triangular", (np.diag([1.0, 0]), eye), {}),
            ("cho_factor", (-eye,), {}),
            ("eigh", (eye, -eye), {}),
            ("eigh", (eye, -eye), {"type": 2}),
            ("eigh", (eye,), {"subset_by_index": [1, 2]}),
            ("qr", (eye,), {"mode": "thin"}),
            ("polar", (eye, "up"), {}),
            ("solve_banded", ((1, 0), [[1, 1], [1, np.nan]], eye), {}),
            ("solve_banded", ((1, 0), [[1, 0], [1, np.nan]], eye), {"check_finite": False}),
            ("solve_banded", ((1, 0), singular, spoilt), {}),
            ("solve_banded", ((1, 1), singular, eye), {}),
            ("solve_banded", ((-1, 2), singular, eye), {}),
            ("solve_banded", ((1, 0), singular, np.ones(3)), {}),
            ("solve_banded", ((1, 1), np.ones((3, 2)), eye), {}),
            ("solveh_banded", (singular, eye), {}),
            ("solveh_banded", (singular, np.ones(3)), {}),
            ("solveh_banded", ([[np.nan, 1], [1, 1]], eye), {"check_finite": False}),
            ("solveh_banded", ([[1, 1], [1, np.inf]], eye), {"check_finite": False, "lower": True}),
            ("solveh_banded", (spoilt, eye), {}),
            ("cholesky_banded", (singular,), {}),
            ("cholesky_banded", (spoilt,), {}),
            ("cho_solve_banded", ((spoilt, True), eye), {}),
            ("cho_solve_banded", ((singular, True), spoilt), {}),
        ]:
            errors = []
            for module in (ours, theirs):
                with self.assertRaises(ValueError, msg=name) as caught:
                    getattr(module, name)(*arguments, **options)
                errors.append(type(caught.exception))
            self.assertIs(*errors, name)

    def test_every_piece_of_a_long_stack_is_checked(self):
        stack, b = np.tile(np.eye(40), (7, 301, 1, 1)), np.arange(40.0)
        np.testing.assert_array_equal(ours.solve_triangular(stack, b), np.broadcast_to(b, (7, 301, 40)))
        for bad in (np.nan, -np.inf):
            for at in [(0, 0), (6, 300), *self.random.integers((7, 301), size=(8, 2))]:
                stack[tuple(at)][39, 0] = bad  # the solve itself never reads it
                with self.assertRaisesRegex(ValueError, "infs or NaNs"):
                    ours.solve_triangular(stack, b)
                stack[tuple(at)][39, 0] = 0

    def test_warnings(self):
        stack = np.array([np.eye(14), theirs.hilbert(14) + 2e-16 * np.eye(14)])
        for call in (ours.inv, lambda a: ours.solve(a, a), lambda a: ours.solve(a, a, assume_a="pos")):
            with self.assertWarnsRegex(ours.LinAlgWarning, r"ill-conditioned.*matrix \[1\]$") as caught:
                call(stack)
            self.assertEqual(caught.filename, __file__)
        for side in ("lower", "upper"):
            with self.assertWarnsRegex(ours.LinAlgWarning, "ill-conditioned"):
                ours.solve([[1, 1e9], [1e9, 1]], [1, 1], assume_a=f"{side} triangular")
        with self.assertWarnsRegex(ours.LinAlgWarning, "Singular") as caught:
            factor = ours.lu_factor(np.ones((2, 2)))
        self.assertEqual(caught.filename, __file__)
        self.assertFalse(np.isfinite(ours.lu_solve(factor, [1, 2])).any())
        with warnings.catch_warnings(action="error"):
            for structure in (None, "pos"):
                self.assertTrue(np.isnan(ours.solve(stack * np.nan, stack, assume_a=structure, check_finite=False)).all())


if __name__ == "__main__":
    unittest.main()
