"""Bad arguments, matrices that fail, and values that are not finite."""

import unittest

import numpy as np
from numpy.linalg import LinAlgError
from support import Case

import teamla
from teamla import linalg

SQUARE = ["inv", "det", "slogdet", "cholesky", "eigh", "eigvalsh"]
ANY_SHAPE = ["qr", "svd", "svdvals", "pinv", "matrix_rank", "cond"]


class Arguments(Case):
    def assert_refused_alike(self, name, *arguments, **options):
        with self.assertRaises(Exception) as theirs:
            getattr(np.linalg, name)(*arguments, **options)
        with self.assertRaises(Exception) as ours:
            getattr(linalg, name)(*arguments, **options)
        self.assertIs(type(ours.exception), type(theirs.exception), f"{name}: {ours.exception}")

    def test_shapes(self):
        eye = np.eye(3)
        for name in SQUARE:
            for a in (1.0, np.ones(3), np.ones((2, 3)), np.ones((0, 2, 3))):
                self.assert_refused_alike(name, a)
        for name in ("qr", "svd", "svdvals", "cond"):
            self.assert_refused_alike(name, np.ones(3))
        for b in (1.0, np.ones(2), np.ones((2, 3)), np.ones((2, 0)), np.ones((0, 2, 1))):
            self.assert_refused_alike("solve", eye, b)
        self.assert_refused_alike("solve", np.ones((2, 3)), np.ones(2))
        self.assert_refused_alike("solve", [eye, eye], np.ones((3, 3, 1)))
        for a, b in [(eye, np.ones(2)), (eye, np.ones((2, 3))), (np.ones(3), np.ones(3))]:
            self.assert_refused_alike("lstsq", a, b)
        self.assert_refused_alike("cond", np.ones((0, 0)))
        self.assert_refused_alike("cond", np.ones((2, 3)), 1)
        self.assert_refused_alike("svd", np.ones((2, 3)), hermitian=True)

    def test_options(self):
        self.assert_refused_alike("qr", np.eye(2), "thin")
        self.assert_refused_alike("eigh", np.eye(2), "X")
        self.assert_refused_alike("cond", np.eye(2), 3)
        self.assert_refused_alike("pinv", np.eye(2), 0.1, rtol=0.1)
        self.assert_refused_alike("matrix_rank", np.eye(2), 0.1, rtol=0.1)

    def test_types(self):
        for name in SQUARE + ANY_SHAPE:
            for dtype in (np.float16, np.longdouble, object)[: 2 if name == "qr" else 3]:
                self.assert_refused_alike(name, np.eye(2, dtype=dtype))
        for call in (teamla.LU, teamla.polar, lambda a: linalg.inv(a, info=np.empty((), np.int32))):
            with self.assertRaisesRegex(TypeError, "unsupported"):
                call(np.eye(2, dtype=np.clongdouble))

    def test_messages_have_pythons_names(self):
        large = np.broadcast_to(1.0, (4097, 4097))
        for call in (teamla.LU, teamla.Cholesky, teamla.QR, teamla.scipy.lu_factor, lambda a: teamla.mixed.inv([a])):
            with self.assertRaisesRegex(ValueError, r"^(The matrix|Matrix \[0\]) has 4097 columns, but the most is 4096$"):
                call(large)
        for call in (teamla.LU(np.eye(2)).solve, lambda b: teamla.solve_triangular(np.eye(2), b, upper=True)):
            with self.assertRaisesRegex(ValueError, "^b has 3 rows, but must have 2$"):
                call(np.ones(3))

    def test_info_must_fit(self):
        a = np.ones((2, 1, 1))
        for info in ([0, 0], np.zeros(2), np.broadcast_to(np.int32(0), 2)):
            with self.assertRaisesRegex(TypeError, "int32"):
                linalg.inv(a, info=info)
        with self.assertRaisesRegex(ValueError, r"\(3,\).*\(2,\)"):
            linalg.inv(a, info=np.zeros(3, np.int32))


class Matrices(Case):
    def with_two_spoilt(self, n, value):
        a = self.definite(3, 4, n, n)
        a[1, 2, :, 0] = a[2, 0, :, 0] = value
        bad = np.zeros((3, 4), bool)
        bad[1, 2] = bad[2, 0] = True
        return a, bad

    def test_an_error_names_the_matrix_and_info_replaces_it(self):
        for n in (3, 20):
            b = np.ones(n)
            for value, problem, function in [
                (0, "Singular matrix", linalg.inv),
                (0, "Singular matrix", lambda a, b=b, **info: linalg.solve(a, b, **info)),
                (0, "Singular matrix", lambda a, b=b, **info: teamla.solve_triangular(a, b, upper=False, **info)),
                (-1, "Matrix is not positive definite", linalg.cholesky),
                (-99, "An eigenvalue is outside.*", teamla.logmh),
                (0, "Singular matrix", lambda a, b=b, **info: teamla.solve_refined(a, b, **info).x),
                (np.nan, "Eigenvalues did not converge", linalg.eigvalsh),
                (np.nan, "Eigenvalues did not converge", lambda a, **info: linalg.eigh(a, **info)[1]),
                (np.nan, "SVD did not converge", lambda a, **info: linalg.svd(a, **info).Vh),
                (np.nan, "SVD did not converge", lambda a, **info: teamla.polar(a, **info).R),
                (np.nan, "SVD did not converge.*", lambda a, b=b, **info: linalg.lstsq(a, b, **info)[0]),
                *((np.nan, "SVD did not converge", f) for f in (linalg.svdvals, linalg.pinv, linalg.matrix_rank, linalg.cond)),
            ]:
                a, bad = self.with_two_spoilt(n, value)
                with self.assertRaisesRegex(LinAlgError, rf"^{problem}: matrix \[1, 2\], and 1 more$"):
                    function(a)
                with self.assertRaisesRegex(LinAlgError, f"^{problem}$"):
                    function(a[1, 2])
                info = np.full((4, 3), -1, np.int32).T
                results = function(a, info=info)
                np.testing.assert_array_equal(info, bad)
                np.testing.assert_array_equal(results[bad], -1 if function is linalg.matrix_rank else np.nan)
                self.assert_same_bits(results[~bad], function(a[~bad]))

    def test_equal_eigenvalues_are_no_failure(self):
        info = np.ones((), np.int32)
        np.testing.assert_array_equal(linalg.eigvalsh(np.eye(3), info=info), [1, 1, 1])
        self.assertEqual(info, 0)

    def test_a_singular_matrix_has_a_determinant(self):
        self.assertEqual(linalg.det(np.ones((3, 3))), 0)
        self.assertEqual(linalg.slogdet(np.ones((3, 3))), (0, -np.inf))

    def test_nan_and_infinity_give_nan_for_their_own_matrix(self):
        functions = [linalg.det, linalg.inv, linalg.cholesky, lambda a: linalg.solve(a, np.ones(a.shape[-1]))]
        functions += [lambda a: linalg.slogdet(a).logabsdet, lambda a: linalg.qr(a).Q]
        for n in (1, 3, 20):
            for value, function in [(v, f) for v in (np.nan, np.inf) for f in functions] + [(np.inf, linalg.svdvals)]:
                a, bad = self.with_two_spoilt(n, value)
                results = function(a)
                self.assertTrue(np.isnan(results[bad]).all() and np.isnan(function(a[1, 2])).all())
                self.assert_same_bits(results[~bad], function(a[~bad]))

    def test_eigh_lets_nan_through_where_numpy_does(self):
        for n in (1, 2):
            a = np.array([np.eye(n), np.full((n, n), np.nan)])
            np.testing.assert_array_equal(linalg.eigvalsh(a), np.linalg.eigvalsh(a))
            self.assertTrue(np.isnan(linalg.eigh(a).eigenvectors[1]).all())

    def test_nan_anywhere_reaches_the_result(self):
        for at in np.ndindex(3, 3):
            a = np.eye(3)
            a[at] = np.nan
            self.assertTrue(np.isnan(linalg.det(a)) and np.isnan(linalg.inv(a)).all())
            self.assertTrue(np.isnan(linalg.qr(a).R).any())

    def test_a_factor_that_overflows_is_not_singular(self):
        a, b = np.array([[1, 1], [-1, 1]]) * 1e308, np.ones(2)
        narrow = np.float32(a / 1e308 * 3e38)
        for result in (linalg.det(a), linalg.inv(a), linalg.solve(a, b), linalg.inv(narrow, dtype=np.float32)):
            self.assertTrue(np.isnan(result).all())
        self.assert_close(linalg.inv(narrow), np.linalg.inv(narrow))
        for call in (teamla.LU, lambda a: teamla.mixed.inv([a]), lambda a: teamla.mixed.solve([a], [b])):
            with self.assertRaisesRegex(LinAlgError, "overflow"):
                call(a)

    def test_nan_does_not_hide_a_singular_neighbour(self):
        with self.assertRaisesRegex(LinAlgError, r"matrix \[1\]$"):
            linalg.inv([[[np.nan]], [[0]]])

    def test_nan_in_the_other_triangle_is_not_read(self):
        a = self.definite(4, 4)
        spoilt = a + np.triu(np.full((4, 4), np.nan), 1)
        self.assert_same_bits(linalg.eigh(spoilt), linalg.eigh(a))
        self.assert_same_bits(linalg.cholesky(spoilt), linalg.cholesky(a))
        with self.assertRaises(LinAlgError):
            linalg.cholesky(-spoilt)

    def test_qr_out_of_range_is_no_silent_zero(self):
        with self.assertRaisesRegex(LinAlgError, "out of range"):
            linalg.qr(np.full((9, 2), 1e308))


if __name__ == "__main__":
    unittest.main()
