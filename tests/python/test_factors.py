"""Factors that are kept, triangular solves and the polar decomposition, against NumPy."""

import pickle
import unittest

import numpy as np
from support import Case

import teamla


class Factors(Case):
    def sides_for(self, factor, rows):
        stack = (1,) * factor.info.ndim
        return [self.sides(*shape).astype(factor.packed.dtype) for shape in [(rows,), (rows, 3), (2, *stack, rows, 2)]]

    def assert_solves(self, factor, a, **options):
        for b in self.sides_for(factor, a.shape[-1]):
            self.assert_close(factor.solve(b, **options), np.linalg.solve(a, b))

    def test_lu(self):
        for a in self.draws(self.general, count=60):
            factor = teamla.LU(a)
            self.assert_solves(factor, a)
            self.assert_solves(factor, a.mT, transposed=True)
            self.assert_close(factor.inv(), np.linalg.inv(a))
            self.assert_same_bits([factor.det(), *factor.slogdet()], [teamla.linalg.det(a), *teamla.linalg.slogdet(a)])

    def test_cholesky(self):
        for a in self.draws(self.definite, count=60):
            factor = teamla.Cholesky(np.tril(a))
            self.assert_solves(factor, a)
            self.assert_close(factor.packed, np.linalg.cholesky(a))
            self.assert_close(factor.logdet(), np.linalg.slogdet(a).logabsdet)

    def indefinite(self, *shape):
        """Its heavy entries lie off the diagonal, so it needs 2 x 2 pivots."""
        a = self.sides(*shape)
        return a + a.mT + 40 * shape[-1] * np.eye(shape[-1])[::-1]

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
                self.assert_close(factor.apply(b, transposed=True), q.mT @ b)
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

    def test_failures(self):
        a = np.array([np.eye(2), np.diag([1, 0])])
        for kind in (teamla.LU, teamla.Cholesky, teamla.LDL, teamla.QR):
            with self.assertRaisesRegex(np.linalg.LinAlgError, r"matrix \[1\]$"):
                kind(a)
            factor = kind(a, check=False)
            np.testing.assert_array_equal(factor.info, [0, 2])
            np.testing.assert_array_equal(factor.solve([3, 4]), [[3, 4], [0, 0]])
            with self.assertRaisesRegex(ValueError, "3 rows"):
                factor.solve(np.ones(3))
            with self.assertRaisesRegex(TypeError, "float32"):
                kind(np.eye(2, dtype=np.float32)).solve(np.ones(2))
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
            r, h = teamla.polar(a, proper=True)
            self.assert_orthonormal(r)
            self.assert_product(r @ h, a)
            self.assertTrue((np.linalg.det(r) > 0).all())


if __name__ == "__main__":
    unittest.main()
