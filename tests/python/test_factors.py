"""Factors that are kept, and the functions that numpy.linalg lacks, against NumPy."""

import pickle
import unittest
from fractions import Fraction
from pathlib import Path

import numpy as np
from support import Case, InComplex, adjoint

import teamla


class Factors(Case):
    def sides_like(self, factor, *shape):
        """In its precision. They may be complex though it is real."""
        return self.sides(*shape).astype(np.result_type(factor.packed, self.single))

    def sides_for(self, factor, rows):
        stack = (1,) * factor.info.ndim
        return [self.sides_like(factor, *shape) for shape in [(rows,), (rows, 3), (2, *stack, rows, 2)]]

    def assert_solves(self, factor, a, **options):
        for b in self.sides_for(factor, a.shape[-1]):
            self.assert_close(factor.solve(b, **options), np.linalg.solve(a, b))

    def test_lu(self):
        for a in self.draws(self.general, count=60):
            factor = teamla.LU(a)
            self.assert_solves(factor, a)
            self.assert_solves(factor, a.mT, transposed=True)
            self.assert_solves(factor, adjoint(a), adjoint=True)
            self.assert_close(factor.inv(), np.linalg.inv(a))
            own = {"dtype": factor.packed.dtype}
            self.assert_same_bits([factor.det(), *factor.slogdet()], [teamla.linalg.det(a, **own), *teamla.linalg.slogdet(a, **own)])

    def test_cholesky(self):
        for a in self.draws(self.definite, count=60):
            factor = teamla.Cholesky(np.tril(a))
            self.assert_solves(factor, a)
            self.assert_close(factor.packed, np.linalg.cholesky(a))
            self.assert_close(factor.logdet(), np.linalg.slogdet(a).logabsdet)
            self.assert_close(factor.inv(), np.linalg.inv(a))

    def test_cholesky_update(self):
        for a in self.draws(self.definite, count=40):
            factor = teamla.Cholesky(a)
            v = self.sides_like(factor, *self.pick([a.shape[-1:], (*a.shape[:-1], 3)]))
            columns = v[:, None] if v.ndim == 1 else v
            self.assertIs(factor.update(v), factor)
            self.assert_close(factor.packed, np.linalg.cholesky(a + columns @ adjoint(columns)))
            self.assert_close(factor.update(v, downdate=True).packed, np.linalg.cholesky(a + 0 * v.sum()), roundings=2000)

    def test_a_downdate_that_fails(self):
        a, v = np.array([9 * np.eye(2), np.eye(2)]), [2, 0]
        factor = teamla.Cholesky(a)
        with self.assertRaisesRegex(np.linalg.LinAlgError, r"matrix \[1\]$"):
            factor.update(v, downdate=True)
        self.assert_same_bits([factor.packed, factor.info], [np.sqrt(a), np.zeros(2, np.int32)])
        x = teamla.Cholesky(a, check=False).update(v, downdate=True).solve([5, 9])
        np.testing.assert_allclose(x, [[1, 1], [np.nan, np.nan]])

    def test_rcond(self):
        for n in (1, 3, 9, 40):
            scales = np.logspace(0, -3, n)
            for kind, make in [(teamla.LU, self.general), (teamla.Cholesky, self.definite), (teamla.LDL, self.indefinite), (teamla.QR, self.general)]:
                a = make(2, 3, n, n) * scales * scales[:, None]
                factor = kind(a)
                ratios = factor.rcond() * np.linalg.cond(factor.r() if kind is teamla.QR else a, 1)
                self.assertTrue(((ratios > 0.999) & (ratios < 3)).all(), kind)
                self.assertIsInstance(kind(self.single(a[0, 0])).rcond(), np.float32)
                if kind is not teamla.QR:
                    self.assert_close(factor.rcond(2 * np.linalg.norm(a, 1, (-2, -1))), factor.rcond() / 2)

    def test_solve_refined(self):
        n = 10
        a, x = np.lcm.reduce(np.arange(1, 2 * n)) // np.add.outer(np.arange(n), np.arange(1, n + 1)), self.sides(3, n, 2)
        result = teamla.solve_refined(a, a @ x)  # Hilbert's matrix, as integers
        self.assert_close(result.x, x, roundings=2)
        self.assertTrue(result.error.shape == (3, 2) and (result.error < 1e-16).all() and (result.rcond < 1e-11).all())
        self.assertEqual([np.shape(part) for part in teamla.solve_refined(a, x[0, :, 0])], [(n,), (), ()])
        with self.assertRaisesRegex(np.linalg.LinAlgError, "Refinement did not converge"):
            teamla.solve_refined(1 / np.add.outer(np.arange(40), np.arange(1, 41)), np.ones(40))

    def test_symmetric_functions(self):
        functions = [(teamla.sqrtmh, np.sqrt), (teamla.rsqrtmh, lambda w: w**-0.5), (teamla.logmh, np.log)]
        functions += [(lambda a: teamla.expmh(a / np.float32(512)), lambda w: np.exp(w / 512)), (lambda a: teamla.powmh(a, Fraction(-3, 2)), lambda w: w**-1.5)]
        for a in self.draws(self.definite, count=30):
            w, v = np.linalg.eigh(a.astype(np.result_type(a, float)))
            for ours, f in functions:
                result = ours(a)
                self.assert_close(result, (v * f(w)[..., None, :] @ adjoint(v)).astype(result.dtype))
        self.assert_close(teamla.sqrtmh([[2, 4, 0], [0, 2, 0], [0, 0, 0]]), np.array([[1, 1, 0], [1, 1, 0], [0, 0, 0.0]]))
        with self.assertRaisesRegex(ValueError, "power must be finite"):
            teamla.powmh(np.eye(2), np.inf)

    def indefinite(self, *shape):
        """Its heavy entries lie off the diagonal, so it needs 2 x 2 pivots."""
        a = self.sides(*shape)
        return a + adjoint(a) + 40 * shape[-1] * np.eye(shape[-1])[::-1]

    def test_ldl(self):
        for a in self.draws(self.indefinite, count=60):
            factor = teamla.LDL(np.tril(a))
            self.assert_solves(factor, a)
            w = np.linalg.eigvalsh(a)
            np.testing.assert_array_equal(factor.inertia(), np.stack([w > 0, w < 0, w == 0], -1).sum(-2))

    def test_qr(self):
        for a in self.draws(self.general, square=False, count=60):
            m, n = a.shape[-2:]
            factor = teamla.QR(a)
            self.assert_product(factor.q() @ factor.r(), a)
            q = factor.q(complete=True)
            self.assert_orthonormal(q)
            for b in self.sides_for(factor, m):
                self.assert_close(factor.apply(b), q @ b)
                self.assert_close(factor.apply(b, transposed=True), adjoint(q) @ b)
                if m >= n > 0:
                    self.assert_close(factor.solve(b), np.linalg.pinv(a) @ b, roundings=2000)
        with self.assertRaisesRegex(np.linalg.LinAlgError, "2 x 3"):
            teamla.QR(self.general(2, 3)).solve(np.ones(2))

    def test_a_factor_outlives_its_matrix_and_its_process(self):
        for kind in (teamla.LU, teamla.Cholesky, teamla.LDL, teamla.QR):
            a, b = self.definite(4, 5, 5), self.sides(5)
            expected, factor = np.linalg.solve(a, b), kind(a)
            a[...] = 0
            self.assert_close(pickle.loads(pickle.dumps(factor)).solve(b), expected)

    def test_the_factors_of_1_1_0_load(self):
        rows = pickle.loads(Path(__file__).with_name("factors-1.1.0.pickle").read_bytes())
        self.assertEqual({type(factor) for _, factor, _, _ in rows}, {teamla.LU, teamla.Cholesky, teamla.LDL, teamla.QR})
        for a, factor, b, x in rows:
            self.assert_same_bits([factor.solve(b), factor.rcond()], [x, type(factor)(a).rcond()])

    def test_a_later_format_is_refused(self):
        stored = pickle.dumps(teamla.LU(np.eye(2)), 4)
        later = stored.replace(b"format\x94K\x02", b"format\x94K\x03")
        with self.assertRaisesRegex(pickle.UnpicklingError, "format 3"):
            pickle.loads(later)

    def test_failures(self):
        a = np.array([np.eye(2), np.diag([1, 0])])
        for kind in (teamla.LU, teamla.Cholesky, teamla.LDL, teamla.QR):
            with self.assertRaisesRegex(np.linalg.LinAlgError, r"matrix \[1\]$"):
                kind(a)
            factor = kind(a, check=False)
            np.testing.assert_array_equal(factor.info, [0, 2])
            np.testing.assert_array_equal(factor.solve([3, 4]), [[3, 4], [np.nan, np.nan]])
            np.testing.assert_array_equal(factor.rcond(), [1, 0])
            with self.assertRaisesRegex(ValueError, "3 rows"):
                factor.solve(np.ones(3))
            with self.assertRaisesRegex(TypeError, "float32"):
                kind(np.eye(2, dtype=np.float32)).solve(np.ones(2))
        self.assertTrue(np.isnan(teamla.QR(a * np.nan, check=False).q()).all())
        np.testing.assert_array_equal(teamla.LDL(a, check=False).inertia(), [[2, 0, 0], [1, 0, 1]])

    def test_a_dependent_column(self):
        for dtype in (np.float32, np.float64):
            a = np.array([[[1, 0], [0, 1], [0, 0]], [[1, 0.1], [2, 0.2], [3, 0.3]]], dtype)
            b = np.array([1, 0, 2], dtype)
            factor = teamla.QR(a)
            self.assert_orthonormal(factor.q())
            for _ in range(2):
                with self.assertRaisesRegex(np.linalg.LinAlgError, r"Column 2 depends .* matrix \[1\]$"):
                    factor.solve(b)
            with self.assertRaisesRegex(np.linalg.LinAlgError, "Column 2"):
                teamla.QR(a[1]).solve(b)
            np.testing.assert_array_equal(teamla.QR(a, check=False).solve(b), [[1, 0], [np.nan, np.nan]])
            self.assertTrue(np.isnan(teamla.QR(a[0]).solve(b * np.nan)).all())

    def test_solve_triangular(self):
        for a in self.draws(self.definite, count=60):
            for shape in [(a.shape[-1],), (2, *a.shape[:-1], 3)]:
                b = self.stored(self.sides(*shape))
                self.assert_close(teamla.solve_triangular(a, b, upper=True), np.linalg.solve(np.triu(a), b))
                self.assert_close(teamla.solve_triangular(a, b, upper=False), np.linalg.solve(np.tril(a), b))

    def test_polar(self):
        for a in self.draws(self.general, count=60):
            u, _, vh = np.linalg.svd(a)
            r, h = teamla.polar(a)
            self.assert_close(r, u @ vh)
            self.assert_product(r @ h, a)
            r, h = teamla.polar(a.real, proper=True)
            self.assert_orthonormal(r)
            self.assert_product(r @ h, a.real)
            self.assertTrue((np.linalg.det(r) > 0).all())


class ComplexFactors(InComplex, Factors):
    def test_a_unitary_matrix_has_no_proper_form(self):
        with self.assertRaisesRegex(ValueError, "proper"):
            teamla.polar(self.general(3, 3), proper=True)


if __name__ == "__main__":
    unittest.main()
