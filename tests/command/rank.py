"""teamla svd and lstsq --min-norm, against NumPy and exact cases."""

import os
import unittest

from harness import PRECISIONS, CommandTest, np, parse_array

VECTORS = ["--left", "u.npy", "--right", "v.npy"]


class Ranked(CommandTest):
    def of_rank(self, rank, rows, cols):
        """Small integers, so that the rank is exact in either precision."""
        left = np.vstack([3 * np.eye(rank), self.random.integers(-1, 2, (rows - rank, rank))])
        return left @ np.hstack([3 * np.eye(rank), self.random.integers(-1, 2, (rank, cols - rank))])


class Svd(Ranked):
    def test_values_and_vectors(self):
        for dtype, precision in PRECISIONS:
            for shape in (2, 3, 40, 19), (5, 23), (1, 1):
                a = self.random.normal(size=shape).astype(dtype)
                expected, tolerance = np.linalg.svd(a.astype(float), compute_uv=False), 300 * np.finfo(dtype).eps
                for method in [], ["--method", "jacobi"], ["--method", "bidiagonal"]:
                    with self.subTest(precision + method, shape=shape):
                        s = self.result("svd", a, options=precision + method + VECTORS)
                        u, vt = np.load("u.npy"), np.load("v.npy").swapaxes(-1, -2)
                        self.assertEqual((s.dtype, s.shape), (dtype, expected.shape))
                        self.assertLess(abs(s - expected).max(), tolerance)
                        self.assertLess(abs(u * s[..., None, :] @ vt - a).max(), tolerance)

    def test_the_method_is_passed_on(self):
        a = self.random.normal(size=(9, 7))
        values = [self.result("svd", a, options=["--method", method]) for method in ("jacobi", "bidiagonal")]
        self.assertFalse(np.array_equal(*values))

    def test_either_set_of_vectors_alone(self):
        a = self.random.normal(size=(7, 4))
        for flag, system in ("--left", a.T), ("--right", a):
            s = self.result("svd", a, options=[flag, "w.npy"])
            np.testing.assert_allclose(np.linalg.norm(system @ np.load("w.npy"), axis=0), s, 1e-13)

    def test_the_report(self):
        run = self.teamla("svd", self.save("a.npy", [[0, 0, 0], [3, 4, 0], [0, 0, -2]]), *VECTORS)
        np.testing.assert_allclose(parse_array(run.stdout), [[5], [2], [0]], 1e-15)
        for line in "rank: 2\n", "condition: inf\n", "residual ratio: ":
            self.assertIn(line, run.stderr)
        self.save("a.npy", [np.diag([8, 2]), np.zeros((2, 2)), np.diag([1, 2.0**-60])])
        report = self.report("svd", "a.npy")
        self.assertEqual(report["singular_values"], [[8, 2], [0, 0], [1, 2.0**-60]])
        self.assertEqual((report["rank"], report["condition"]), ([2, 0, 1], [4, None, 2.0**60]))
        self.assertIn("rank: 0 to 2\n", self.teamla("svd", "a.npy").stderr)

    def test_rank(self):
        for _, precision in PRECISIONS:
            for rows, cols in (30, 20), (6, 25):
                a = self.save("a.npy", [self.of_rank(rank, rows, cols) for rank in range(7)])
                self.assertEqual(self.report("svd", a, *precision)["rank"], list(range(7)))
        self.save("a.npy", np.diag([1, 0.25, 1e-30]))
        for cutoff, rank in ("0", 3), ("0.2", 2), ("0.25", 1):
            self.assertEqual(self.report("svd", "a.npy", "--cutoff", cutoff)["rank"], rank)

    def test_a_failure_writes_no_file(self):
        for bad, words in ([[1, np.nan]], "column 2 is not finite"), ([[1.7e308, 1.7e308]], "overflowed"):
            report = self.report("svd", self.save("a.npy", [[[3, 4]], bad]), *VECTORS, status=1)
            self.assertEqual([(f["matrix"], words in f["message"]) for f in report["failures"]], [(1, True)])
            self.assertEqual((report["singular_values"][0], report["condition"]), ([5], [1, None]))
            self.assertEqual(os.listdir(), ["a.npy"])

    def test_empty_matrices(self):
        for shape, values in ((0, 3), (0,)), ((3, 0), (0,)), ((0, 3, 2), (0, 2)):
            self.assertEqual(self.result("svd", np.zeros(shape), options=VECTORS).shape, values)


class MinimumNorm(Ranked):
    def fit(self, a, b, *flags, status=0):
        return self.report("lstsq", self.save("a.npy", a), self.save("b.npy", b), "--min-norm", *flags, status=status)

    def test_exact_cases(self):
        for a, b, x, rank in [
            ([[1, 2, 3], [1, 0, 1], [0, 1, 1], [2, 1, 3]], [3, 1, 1, 3], [1 / 3, 1 / 3, 2 / 3], 2),
            ([[1, 2, 2]], [9], [1, 2, 2], 1),
            ([[1, 3], [2, 6], [2, 6]], [10, 20, 20], [1, 3], 1),
            (np.zeros((2, 3)), [1, 1], [0, 0, 0], 0),
            (np.zeros((0, 2)), np.zeros(0), [0, 0], 0),
        ]:
            report = self.fit(a, b)
            np.testing.assert_allclose(report["x"], x, 1e-14)
            self.assertEqual((report["rank"], report["warnings"]), (rank, []))
        self.assertIn("rank: 0\n", self.teamla("lstsq", "a.npy", "b.npy", "--min-norm").stderr)

    def test_batches_of_every_shape_and_rank(self):
        for dtype, precision in PRECISIONS:
            for rows, cols in (30, 6), (6, 30), (20, 20):
                a = np.array([self.of_rank(rank, rows, cols) for rank in (4, 1, 6)])
                b = self.random.normal(size=(3, rows, 2))
                for left, right, ranks in (a, b, [4, 1, 6]), (a[0], b, [4] * 3), (a, b[0], [4, 1, 6]):
                    with self.subTest(precision, left=left.shape, right=right.shape):
                        report = self.fit(left, right, *precision)
                        self.assertLess(abs(report["x"] - np.linalg.pinv(left, 1e-10) @ right).max(), 100 * np.finfo(dtype).eps)
                        self.assertEqual(report["rank"], ranks)

    def test_many_rows_cost_no_rank(self):
        t = np.linspace(10, 30, 300_001)
        report = self.fit(np.c_[np.ones_like(t), t], 5 + 2 * t, "--float")
        np.testing.assert_allclose(report["x"], [5, 2], 1e-4)
        self.assertEqual((report["rank"], self.report("svd", "a.npy", "--float")["rank"]), (2, 2))

    def test_what_a_cutoff_drops_is_no_failure(self):
        for flags, x, rank in ([], [1, 1024], 2), (["--cutoff", "0.01"], [1, 0], 1):
            report = self.fit(np.diag([1, 2.0**-10]), [1, 1], *flags)
            self.assertEqual((report["x"], report["rank"]), (x, rank))

    def test_input_that_is_not_finite(self):
        for a, b, words in ([[[3, 4]], [[np.inf, 1]]], [25], "column 1 is not finite"), ([[3, 4]], [[[25]], [[np.nan]]], "B"):
            report = self.fit(a, b, status=1)
            self.assertEqual([(f["matrix"], words in f["message"]) for f in report["failures"]], [(1, True)])
            np.testing.assert_allclose(np.ravel(report["x"][0]), [3, 4])


unittest.main()
