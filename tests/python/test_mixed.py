"""Each matrix of a list must get the bits of a call of its own."""

import unittest

import numpy as np
from numpy.linalg import LinAlgError
from support import LAYOUTS, SIZES, Case, InComplex

from teamla import linalg, mixed


class Mixed(Case):
    def matrices(self, make, dtype=None, square=True):
        sizes = [self.pick(SIZES) for _ in range(40)]
        return [self.pick(LAYOUTS)(make(m, m if square else self.pick(SIZES)).astype(dtype or self.double)) for m in sizes]

    def sides_for(self, matrices):
        return [self.sides(len(a), *self.pick([(), (1,), (3,)])).astype(a.dtype) for a in matrices]

    def test_bits(self):
        for dtype in (self.single, self.double):
            a, definite = self.matrices(self.general, dtype), self.matrices(self.definite, dtype)
            b, oblong = self.sides_for(a), self.matrices(self.general, dtype, square=False)
            self.assert_same_bits(mixed.solve(a, b), list(map(linalg.solve, a, b)))
            self.assert_same_bits(mixed.inv(a), list(map(linalg.inv, a)))
            self.assert_same_bits(list(zip(*mixed.slogdet(a))), list(map(linalg.slogdet, a)))
            self.assert_same_bits(mixed.cholesky(definite), list(map(linalg.cholesky, definite)))
            self.assert_same_bits(mixed.eigh(a), list(map(linalg.eigh, a)))
            for ours, matrix in zip(mixed.svd(oblong), oblong, strict=True):
                self.assert_same_bits(ours, linalg.svd(matrix, full_matrices=False))

    def test_lstsq(self):
        a = self.matrices(self.general, square=False)
        b = self.sides_for(a)
        for rcond in (None, 0.95, 0):
            expected = [linalg.lstsq(*problem, rcond) for problem in zip(a, b)]
            x, ranks = mixed.lstsq(a, b, rcond)
            self.assert_same_bits(x, [result[0] for result in expected])
            self.assertEqual(list(ranks), [result[2] for result in expected])

    def test_dtype(self):
        a = self.matrices(self.general)
        self.assert_same_bits(mixed.inv(a, dtype=np.float32), [linalg.inv(m, dtype=np.float32) for m in a])

    def test_svd_of_more_columns_than_the_library_takes(self):
        a = [self.sides(2, 5000), self.sides(3, 4), self.sides(5000, 2)]
        self.assert_same_bits(mixed.svd(a), [linalg.svd(m, full_matrices=False) for m in a])

    def test_any_iterable_of_any_real_type(self):
        x = mixed.solve(iter([[[2]], np.eye(2, dtype=np.float32)]), ([4], [True, False]))
        self.assert_same_bits(x, [np.array([2.0]), np.array([1.0, 0.0])])
        self.assertEqual([mixed.solve([], []), mixed.inv([]), mixed.eigh([]), mixed.svd([])], [[]] * 4)

    def test_failures(self):
        a = [np.eye(3), np.diag([1.0, 0.0]), np.array([[np.nan]], self.double)]
        for function in (mixed.inv, mixed.cholesky, lambda a, **info: mixed.solve(a, a, **info)):
            with self.assertRaisesRegex(LinAlgError, r"matrix \[1\]"):
                function(a)
            info = np.empty(3, np.int32)
            good, *failed = function(a, info=info)
            self.assertTrue((good == np.eye(3)).all() and all(np.isnan(result).all() for result in failed))
            np.testing.assert_array_equal(info, [0, 2, 1])
        for function in (mixed.eigh, mixed.svd, lambda a: mixed.lstsq(a, a)):
            with self.assertRaisesRegex(LinAlgError, r"converge: matrix \[2\]$"):
                function(a)
        np.testing.assert_array_equal(mixed.slogdet(a), [[1, 0, np.nan], [0, -np.inf, np.nan]])

    def test_refusals(self):
        eye = np.eye(2)
        for error, words, call in [
            (LinAlgError, r"\[1\] has shape \(2, 3\)", lambda: mixed.inv([eye, np.ones((2, 3))])),
            (LinAlgError, r"\[0\] has shape \(2,\)", lambda: mixed.svd(eye)),
            (ValueError, "2 matrices, but 1", lambda: mixed.solve([eye, eye], [eye])),
            (ValueError, r"\[1\].*\(3,\)", lambda: mixed.solve([eye, eye], [eye, np.ones(3)])),
            (TypeError, "float16", lambda: mixed.eigh([eye, np.float16(eye)])),
        ]:
            with self.assertRaisesRegex(error, words):
                call()


class ComplexMixed(InComplex, Mixed):
    def test_one_complex_matrix_makes_all_results_complex(self):
        a = [self.definite(3, 3).real, np.complex64(self.definite(5, 5))]
        self.assert_same_bits(mixed.eigh(a), [linalg.eigh(m, dtype=complex) for m in a])


if __name__ == "__main__":
    unittest.main()
