"""teamla.linalg beside numpy.linalg, over drawn shapes, strides and types."""

import inspect
import unittest

import numpy as np
from support import SIZES, STACKS, Case, InComplex, adjoint, as_tuple, hermitian_from_lower

import teamla
from teamla import linalg

BROADCASTS = [((), (4,)), ((4,), ()), ((1,), (4,)), ((3, 1), (1, 5)), ((2, 1, 3), (4, 1)), ((5, 1), (0,)), ((1, 1), ())]
FUNCTIONS = [name for name in linalg.__all__ if name.islower() and getattr(linalg, name) is not getattr(np.linalg, name)]


class Beside(Case):
    def both(self, name, *arguments, **options):
        before = [np.array(argument) for argument in arguments]
        ours, theirs = (getattr(module, name)(*arguments, **options) for module in (linalg, np.linalg))
        self.assert_same_bits([np.array(argument) for argument in arguments], before)
        self.assertEqual(getattr(ours, "_fields", None), getattr(theirs, "_fields", None))
        return ours, theirs

    def compare(self, name, *arguments, **options):
        ours, theirs = self.both(name, *arguments, **options)
        for pair in zip(ours, theirs, strict=True) if isinstance(theirs, tuple) else [(ours, theirs)]:
            self.assert_close(*pair)

    def low_rank(self, *shape):
        """Its singular values are either exactly zero or far from it."""
        *stack, m, n = shape
        rank = self.random.integers(min(m, n) + 1)
        return self.general(*stack, m, rank) @ np.eye(rank, n)[:, self.random.permutation(n)]


class SideBySide(Beside):
    def test_solve(self):
        for a in self.draws(self.general):
            n = a.shape[-1]
            self.compare("solve", a, self.stored(self.sides(n)))
            self.compare("solve", a, self.stored(self.sides(*a.shape[:-1], self.pick([0, 1, 2, 9, 20]))))

    def test_solve_broadcasts(self):
        for left, right in BROADCASTS * 10:
            n = self.pick(SIZES)
            a, b = self.stored(self.general(*left, n, n)), self.stored(self.sides(*right, n, 2))
            self.compare("solve", a, b)
            self.compare("solve", np.broadcast_to(a, (2, 1, 1, 1, *a.shape)), b)

    def test_a_square_b_is_a_matrix_and_never_a_stack_of_vectors(self):
        self.compare("solve", self.general(3, 3, 3), self.sides(3, 3))

    def test_inv_det_and_slogdet(self):
        for a in self.draws(self.general):
            self.compare("inv", a)
            self.compare("slogdet", a)
            if a.shape[-1] < 17:
                self.compare("det", a)

    def test_inv_beyond_one_pass(self):
        self.compare("inv", self.general(2, 131, 131))

    def test_determinants_out_of_range(self):
        for scale, det in [(1e200, np.inf), (1e-200, 0)]:
            self.assertEqual(linalg.det(np.eye(3) * scale), det)
            self.compare("slogdet", np.eye(3) * -scale)

    def test_cholesky_reads_one_triangle(self):
        for a in self.draws(lambda *shape: self.definite(*shape) + np.triu(np.ones(shape), 1)):
            self.compare("cholesky", a)
            self.compare("cholesky", a, upper=True)

    def test_qr(self):
        for a in self.draws(lambda *shape: self.general(*shape) * 2 + 1, square=False):
            for mode in ("reduced", "complete", "r", "raw"):
                self.compare("qr", a, mode=mode)

    def test_qr_of_low_rank(self):
        for a in self.draws(self.low_rank, square=False, count=50):
            q, r = linalg.qr(a)
            self.assert_orthonormal(q)
            self.assert_product(q @ r, a)

    def test_eigh_reads_one_triangle(self):
        for a in self.draws(self.sides):
            triangle = self.pick("LUlu")
            self.compare("eigvalsh", a, UPLO=triangle)
            (w, v), theirs = self.both("eigh", a, UPLO=triangle)
            self.assert_close(w, theirs.eigenvalues)
            self.assertEqual((v.shape, v.dtype), (theirs.eigenvectors.shape, theirs.eigenvectors.dtype))
            read = a if triangle in "Ll" else adjoint(a)
            self.assert_orthonormal(v)
            self.assert_product(v * w[..., None, :] @ adjoint(v), hermitian_from_lower(read))

    def test_svd(self):
        for a in [*self.draws(self.sides, square=False), *self.draws(self.low_rank, square=False, count=50)]:
            self.compare("svdvals", a)
            self.compare("svd", a, compute_uv=False)
            for options in ({}, {"full_matrices": False}):
                (u, s, vh), theirs = self.both("svd", a, **options)
                self.assertEqual([(x.shape, x.dtype) for x in (u, s, vh)], [(x.shape, x.dtype) for x in theirs])
                self.assertTrue(u.flags.c_contiguous and vh.flags.c_contiguous)
                self.assert_close(s, theirs.S)
                self.assert_orthonormal(u)
                self.assert_orthonormal(vh.mT)
                self.assert_product(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], a)

    def test_svd_of_more_columns_than_the_library_takes(self):
        a = self.sides(3, 5000)
        self.compare("svdvals", a)
        self.compare("pinv", a)
        u, s, vh = linalg.svd(a, full_matrices=False)
        self.assert_product(u * s @ vh, a)

    def test_hermitian_reads_the_lower_triangle(self):
        for a in self.draws(lambda *shape: -self.definite(*shape) + np.triu(np.ones(shape), 1), count=30):
            self.compare("svd", a, compute_uv=False, hermitian=True)
            self.compare("matrix_rank", a, hermitian=True)
            if a.size:
                self.compare("pinv", a, hermitian=True)

    def test_pinv_and_rank(self):
        for a in self.draws(self.low_rank, square=False):
            self.compare("matrix_rank", a)
            if a.size:  # NumPy gives an empty pinv its input's type, even an integer one
                self.compare("pinv", a, rcond=1e-10)
        self.assert_close(linalg.pinv(np.empty((2, 0, 3))), np.empty((2, 3, 0)))
        for a in (0, 2.5, [0, 0], [0, np.nan], []):
            self.compare("matrix_rank", a)

    def test_cutoffs(self):
        a = np.diag([8, 1, 1e-3, 1e-7, 1e-16]) * np.ones((2, 1, 1))
        for dtype in (self.single, self.double):
            for options in ({}, {"rcond": 0.01}, {"rcond": [0.5, 1e-5]}, {"rtol": None}, {"rtol": 0.125}):
                self.compare("pinv", a.astype(dtype), **options)
            for options in ({}, {"tol": 1}, {"tol": [0.5, 1e-5]}, {"rtol": 0.125}, {"rtol": [0.5, 1e-5]}):
                self.compare("matrix_rank", a.astype(dtype), **options)
            for rcond in (None, 0.01, -1, 0, 1e-20, 2):
                self.compare("lstsq", a[0].astype(dtype), np.ones(5, dtype), rcond=rcond)

    def test_cond(self):
        for a in self.draws(self.general, count=60):
            for p in (None, 2, -2, 1, -1, np.inf, -np.inf, "fro", "nuc") if a.size else ():
                self.compare("cond", a, p=p)
        self.compare("cond", self.general(4, 7, 3))
        for p in (None, -2, 1, "fro"):
            self.compare("cond", [np.zeros((2, 2)), np.diag([1, 0]), np.eye(2)], p=p)
        self.compare("cond", [np.eye(2), np.diag([1, np.nan])], p=1)

    def test_lstsq(self):
        for _ in range(150):
            m, n = self.pick(SIZES), self.pick(SIZES)
            a = self.stored(self.pick([self.general, self.low_rank])(m, n))
            self.compare("lstsq", a, self.stored(self.sides(m, *self.pick([(), (0,), (1,), (3,)])) + 10))

    def test_lstsq_takes_stacks(self):
        for left, right in [*BROADCASTS, *zip(STACKS[2:], STACKS[2:])]:
            m, n = self.pick([(7, 3), (4, 4), (2, 5)])
            a, b = self.general(*left, m, n), self.sides(*right, m, 2)
            a[..., 0] *= self.random.integers(2, size=(*left, 1))
            x, residuals, rank, s = linalg.lstsq(a, b)
            stack = np.broadcast_shapes(left, right)
            self.assertEqual([r.shape for r in (x, residuals, rank, s)], [stack + t for t in [(n, 2), (2,), (), (min(m, n),)]])
            np.testing.assert_allclose(residuals, (abs(a @ x - b) ** 2).sum(-2), atol=1e-20)
            a, b = np.broadcast_to(a, (*stack, m, n)), np.broadcast_to(b, (*stack, m, 2))
            for at in np.ndindex(stack):
                theirs = np.linalg.lstsq(a[at], b[at])
                for ours, which in [(x, 0), (rank, 2), (s, 3)]:
                    self.assert_close(ours[at], theirs[which])

    def test_lists_booleans_and_matrix_objects(self):
        self.compare("solve", [[2, 1], [1, 1]], (4, 3))
        self.compare("inv", np.eye(3, dtype=bool))
        a = self.definite(3, 3).view(np.matrix)
        for name in ("inv", "cholesky", "qr", "pinv", "det", "eigvalsh", "cond"):
            self.compare(name, a)
        self.compare("solve", a, a)
        for name in ("eigh", "svd"):
            self.assertEqual(*([type(x) for x in results] for results in self.both(name, a)))


class ComplexSideBySide(InComplex, SideBySide):
    def test_conjugates(self):
        self.assert_close(linalg.cholesky([[4, 2 - 2j], [2 + 2j, 11]]), np.array([[2, 0], [1 + 1j, 3]]), roundings=0)
        self.assert_close(linalg.eigvalsh([[2, 1 - 1j], [1 + 1j, 3]]), np.array([1.0, 4]), roundings=4)
        self.assert_close(linalg.svdvals([[1, 1j], [1j, -1]]), np.array([2.0, 0]), roundings=4)

    def test_division_stays_in_range(self):
        for scale in (2.0**100, 2.0**-100):
            a, b = np.complex64([[3 + 4j, 0], [5j, 1]]) * scale, np.complex64([3 + 4j, 6j]) * scale
            self.assert_close(linalg.solve(a, b, dtype=np.complex64), np.complex64([1, 1j]), roundings=8)

    def test_a_vectors_largest_component_is_real_and_positive(self):
        for n in (3, 40):
            a = self.normal(5, n, n)
            for rows in (linalg.eigh(a).eigenvectors.mT, linalg.eigh(a, "U").eigenvectors.mT, linalg.svd(a).Vh):
                largest = np.take_along_axis(rows, abs(rows).argmax(-1, keepdims=True), -1)
                np.testing.assert_array_equal(largest, abs(largest))

    def test_dtype_never_drops_an_imaginary_part(self):
        a = self.general(3, 4, 4) / 7
        self.assert_same_bits(linalg.inv(a, dtype=np.float32), linalg.inv(np.complex64(a), dtype=np.complex64))
        self.assert_same_bits(linalg.inv(np.complex64(a)), np.complex64(linalg.inv(np.complex64(a), dtype=float)))
        self.assert_same_bits(linalg.inv(a.real, dtype=complex), linalg.inv(a.real.astype(complex)))
        self.assertEqual(linalg.eigvalsh(a, dtype=np.complex64).dtype, np.float32)
        with self.assertRaisesRegex(TypeError, "for complex128"):
            linalg.inv(a, out=np.empty(a.shape))

    def test_a_failure_spoils_both_parts(self):
        a, info = np.array([1j * np.eye(2), np.zeros((2, 2)), np.diag([1, complex(0, np.inf)])]), np.empty(3, np.int32)
        x = linalg.inv(a, info=info)
        self.assertTrue((x[0] == -1j * np.eye(2)).all() and np.isnan(x[1:].view(float)).all() and info[1:].all())
        np.testing.assert_array_equal(linalg.slogdet(a), [[-1, 0, np.nan], [0, -np.inf, np.nan]])


class Particulars(Beside):
    def test_signatures(self):
        self.assertLessEqual(set(np.linalg.__all__), set(linalg.__all__))
        self.assertEqual(len(FUNCTIONS), 14)
        for name in FUNCTIONS:
            ours, theirs = (inspect.signature(getattr(m, name)).parameters.values() for m in (linalg, np.linalg))
            ours = [parameter for parameter in ours if parameter.name not in ("out", "info", "dtype")]
            self.assertEqual([(p.name, p.kind) for p in ours], [(p.name, p.kind) for p in theirs])
            for mine, other in zip(ours, theirs):
                if (name, mine.name) != ("pinv", "rtol"):
                    self.assertEqual(mine.default, other.default)

    def test_qr_with_a_subnormal_column(self):
        a = np.exp(-((np.linspace(0, 1, 50)[:, None] - [0, 0.5, 1, 2.4]) ** 2) / 0.02).astype(np.float32)
        q, r = linalg.qr(a)
        self.assert_orthonormal(q)
        self.assert_product(q @ r, a)

    def test_default_cutoffs_are_above_our_rounding(self):
        for m, n in [(26, 11), (11, 26), (64, 16), (63, 64), (300, 250), (20001, 17)]:
            ones = np.ones((m, n))
            np.testing.assert_allclose(linalg.pinv(ones), 1 / (m * n), 1e-12)
            self.assertEqual((linalg.matrix_rank(ones), linalg.lstsq(ones, ones[:, 0])[2]), (1, 1))

    def test_default_cutoffs_do_not_grow_with_the_rows(self):
        line = np.vander(np.linspace(10, 30, 200_000, dtype=np.float32), 2).astype(np.float32)
        self.assertEqual(linalg.matrix_rank(line), 2)
        np.testing.assert_allclose(linalg.pinv(line, rtol=None).astype(float) @ line, np.eye(2), atol=1e-5)

    def test_float32_gets_numpys_rank(self):
        a = np.float32([[1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12]])
        self.compare("pinv", a)
        self.compare("lstsq", a, a[:, 0] ** 2)

    def test_float32_is_computed_in_float64(self):
        a = np.float32([[10000, 9999], [10001, 10000]])
        self.assert_same_bits(linalg.det(a), np.float32(1))
        self.assertGreater(abs(linalg.det(a, dtype=np.float32) - 1), 0.1)
        for shape in [(6, 6), (3, 20, 20)]:
            a = np.float32(self.definite(*shape) / 7)
            for name in set(FUNCTIONS) - {"matrix_rank", "det"}:
                function, others = getattr(linalg, name), [a[..., :2]] * (name in ("solve", "lstsq"))
                narrow, wide = (as_tuple(function(*(x.astype(kind) for x in (a, *others)))) for kind in "fd")
                self.assert_same_bits(narrow, [x.astype("f") if x.dtype == float else x for x in wide])
                self.assert_same_bits(as_tuple(function(a, *others, dtype=float)), wide)
                single = as_tuple(function(a.astype(float), *others, dtype=np.float32))
                self.assert_close(single[0], narrow[0], roundings=1e4)

    def test_what_the_library_lacks_is_numpys(self):
        self.compare("lstsq", self.sides(2, 4097), np.ones(2))
        self.compare("qr", self.sides(2, 4097))

    def test_a_class_with_its_own_linear_algebra_gets_that(self):
        for kind in (np.ndarray, object):
            own = type("Own", (kind,), {"__array_function__": lambda _, function, *others: function.__name__})
            a = np.eye(2).view(own) if kind is np.ndarray else own()
            for name in FUNCTIONS:
                self.assertEqual(getattr(linalg, name)(*[np.eye(2)] * (name in ("solve", "lstsq")), a), name)
            for call in (teamla.LU, teamla.sqrtmh, teamla.scipy.inv, lambda a: teamla.mixed.inv([a]), lambda a: linalg.inv(a, dtype=float)):
                with self.assertRaisesRegex(TypeError, "Own has linear algebra of its own"):
                    call(a)


if __name__ == "__main__":
    unittest.main()
