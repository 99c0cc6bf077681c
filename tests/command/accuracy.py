"""At the ends of the exponent range and under pivot growth, a result is right or the exit status says that it is not."""

import math
import unittest

from harness import EPS, PRECISIONS, CommandTest, np, solve_ratio


def wilkinson(n):
    """Partial pivoting doubles its last column at every step."""
    a = np.eye(n) - np.tri(n, k=-1)
    a[:, -1] = 1
    return a


def every_scale(dtype, headroom):
    """Exponents from the least subnormal up, closely spaced at both ends."""
    info = np.finfo(dtype)
    least, most = info.minexp - info.nmant, info.maxexp - headroom
    return np.r_[least : least + 60 : 3, least + 60 : most : 37, most - 3 : most + 1]


class Refinement(CommandTest):
    def test_pivot_growth_is_repaired(self):
        report = self.report("solve", self.save("a.npy", wilkinson(60)))
        self.assertEqual((report["x"], report["warnings"]), ([1] * 60, []))

    def test_pivot_growth_costs_no_determinant(self):
        self.assertAlmostEqual(self.report("det", self.save("a.npy", wilkinson(70)))["det"] / 2**69, 1, 13)

    def test_an_ill_conditioned_matrix_gets_every_digit(self):
        pascal = np.array([[math.comb(i + j, i) for j in range(12)] for i in range(12)])
        root = np.array([[(-1) ** (i + j) * math.comb(i, j) for j in range(12)] for i in range(12)])
        np.testing.assert_allclose(self.result("inv", pascal), root.T @ root, 2 * EPS)
        self.assertLessEqual(self.report("solve", "in0.npy")["error"], 2 * EPS)
        self.assertGreater(self.report("solve", "in0.npy", "--no-refine")["error"], 1000 * EPS)

    def test_the_condition_estimate_is_the_worst_and_ignores_units(self):
        a = np.array([[[1, 0], [0, 1]], [[1, 1], [1, 1 + 2.0**-20]]])
        self.save("a.npy", a * np.outer([2.0**50, 1], [2.0**50, 1]))
        for line in "solve", "solve --transpose", "solve --spd", "inv":
            estimate = self.report(*line.split(), "a.npy")["condition_estimate"]
            self.assertAlmostEqual(estimate / np.linalg.cond(a[1], 1), 1, delta=0.01)


class Measures(CommandTest):
    def test_pivot_growth_fails_and_says_why(self):
        a, b = self.save("a.npy", wilkinson(60)), self.save("b.npy", self.random.normal(size=60))
        uneven = self.save("u.npy", wilkinson(60) * self.random.uniform(1, 2, 60))
        for line in ["solve", a, "--no-refine"], ["solve", a, b, "--float"], ["inv", uneven, "--no-refine"]:
            with self.subTest(line):
                report = self.report(*line, "-o", "x.npy", status=1)
                self.assertFalse(report["passed"])
                self.assertGreater(report["residual_ratio"], 600)
                self.assertRegex(report["failures"][0]["message"], "residual ratio is .* below 600: the entries grew")
                self.assertNotIn("singular", str(report["warnings"]))
        np.testing.assert_allclose(self.result("lstsq", wilkinson(60), wilkinson(60).sum(1)), 1, 1e-13)

    def test_roundings_that_all_go_one_way_are_no_failure(self):
        a = self.save("a.npy", 0.1 + 300 * np.eye(300))
        for command in "solve", "inv":
            self.assertGreater(self.report(command, a, "--no-refine")["residual_ratio"], 30)

    def test_no_column_escapes_the_measure(self):
        for column in 0, 1, 18, 39:
            b = np.zeros((60, 40))
            b[-1] = 1e100  # solved exactly, and far larger than the column that is not
            b[:, column] = wilkinson(60).sum(1)
            self.teamla("solve", self.save("a.npy", wilkinson(60)), self.save("b.npy", b), "--no-refine", status=1)

    def test_only_the_inaccurate_matrix_of_a_batch_fails(self):
        report = self.report("solve", self.save("a.npy", [np.eye(60), wilkinson(60), np.eye(60)]), "--no-refine", status=1)
        self.assertEqual([failure["matrix"] for failure in report["failures"]], [1])

    def test_a_solution_that_underflows(self):
        for command in "solve", "lstsq":
            run = self.teamla(command, self.save("a.npy", [[1e300]]), self.save("b.npy", [1e-300]), status=1)
            self.assertIn("the result underflowed", run.stderr)

    def test_a_zero_solution_is_no_underflow(self):
        for command in "solve", "lstsq":
            self.assert_same(self.result(command, [[2, 1], [1, 1]], [0, 0]), [0, 0])
        self.assert_same(self.result("lstsq", [[1], [0]], [0, 1]), [0])


class Range(CommandTest):
    def test_overflow_on_the_way_to_an_inverse(self):
        for e, flags in (70, ["--float"]), (600, []):
            inverse = self.result("inv", [[2.0**e, 2.0**e], [0, 2.0**-e]], options=flags)
            self.assert_same(inverse, [[2.0**-e, -(2.0**e)], [0, 2.0**e]])
            self.assertIn("overflowed", self.teamla("inv", "in0.npy", "--no-refine", *flags, status=1).stderr)

    def test_overflow_on_the_way_to_a_solution(self):
        a, b = np.array([[2.0**600, 2.0**600], [0, 2.0**-600]]), [[[0], [1]], [[2.0**600], [0]]]
        x = [[[-(2.0**600)], [2.0**600]], [[1], [0]]]
        self.assert_same(self.result("solve", a, b), x)
        self.assert_same(self.result("solve", a.T, b, options=["--transpose"]), x)

    def test_small_unknowns_survive_beside_large_ones(self):
        for flags in [], ["--no-refine"], ["--spd"], ["--symmetric"]:
            self.assert_same(self.result("solve", 4 * np.eye(2), [4e300, 4e-300], options=flags), [1e300, 1e-300])

    def test_underflow_makes_no_matrix_singular(self):
        a = [[2.0**600, 2.0**600], [2.0**-600, 0]]
        self.assert_same(self.result("solve", a, [[2.0**601] * 2, [2.0**-600] * 2]), np.ones((2, 2)))
        report = self.report("det", "in0.npy")
        self.assertEqual((report["det"], report["sign"], report["info"], report["warnings"]), (-1, -1, 0, []))

    def test_a_saddle_point_in_any_units(self):
        h, c = self.random.normal(size=(6, 6)), self.random.normal(size=(3, 6))
        a, units = np.block([[h @ h.T, c.T], [c, np.zeros((3, 3))]]), np.ldexp(1.0, self.random.integers(-20, 20, 9))
        self.save("a.npy", a * np.outer(units, units))
        report = self.report("solve", "a.npy", self.save("b.npy", units * a.sum(1)), "--symmetric")
        self.assertEqual(report["warnings"], [])
        np.testing.assert_allclose(report["x"] * units, 1, 1e-9)

    def test_systems_at_every_scale(self):
        for dtype, precision in PRECISIONS:
            a = self.random.integers(-3, 4, (7, 7))
            spd, x = a @ a.T + np.eye(7), self.random.integers(1, 4, (7, 2))
            symmetric = [(spd, spd, ["--spd"]), (a + a.T, a + a.T, ["--symmetric"])]
            for given, system, flags in [(a, a, []), (a, a.T, ["--transpose"]), *symmetric]:
                with self.subTest(flags + precision):
                    headroom = math.frexp(abs(system @ x).max())[1]
                    scales = np.ldexp(1.0, every_scale(dtype, headroom))[:, None, None]
                    found = self.result("solve", scales * given, scales * (system @ x), options=flags + precision)
                    self.assertLess(max(solve_ratio(system, one, system @ x) for one in found), 10 * len(a))

    def test_logarithms_of_determinants_at_every_scale(self):
        a = np.array([[3, 3, 1], [-3, 3, 2], [1, -2, 3]])
        for dtype, precision in PRECISIONS:
            exponents = every_scale(dtype, 2)
            report = self.report("det", self.save("a.npy", np.ldexp(a, exponents[:, None, None])), *precision, status=1)
            expected = math.log(np.linalg.det(a)) + 3 * exponents * math.log(2)
            np.testing.assert_allclose(report["log"], expected, 8 * np.finfo(dtype).eps)
            self.assertEqual(report["sign"], [1] * len(exponents))

    def test_least_squares_at_every_scale(self):
        a = np.array([[1, 1], [1, 2], [1, 3]])
        for dtype, precision in PRECISIONS:
            scales = np.ldexp(1.0, every_scale(dtype, 3))[:, None, None]
            names = self.save("a.npy", scales * a), self.save("b.npy", scales * (a @ [[1], [2]]))
            report = self.report("lstsq", *names, *precision)
            self.assertLess(abs(np.array(report["x"]) - [[1], [2]]).max(), 50 * np.finfo(dtype).eps)
            self.assertEqual(report["warnings"], [])

    def test_least_squares_whose_r_leaves_the_range(self):
        for size in 2.0**-1070, 2.0**1023:
            a, b = np.full((16, 1), size), np.multiply.outer([1, 0.5, 0.25], np.full((16, 1), size))
            np.testing.assert_allclose(self.result("lstsq", a, b).ravel(), [1, 0.5, 0.25], 1e-14)

    def test_eigenvectors_at_every_scale(self):
        for dtype, precision in PRECISIONS:
            scales = np.ldexp(1.0, every_scale(dtype, 3))[:, None]
            values = self.result("eigh", scales[..., None] * [[5, 2], [2, 2]], options=["--vectors", "v.npy", *precision])
            np.testing.assert_allclose(values / scales, np.tile([1, 6], (len(scales), 1)), 8 * np.finfo(dtype).eps)


class Float(CommandTest):
    def test_input_that_float_would_lose_is_refused(self):
        self.save("a.npy", 1e-30 * np.eye(2))
        for value, words in (1e-50, "1e-50 is too small"), (1e-43, "1e-43 is too small"), (1e50, "1e+50 is too large"):
            self.save("b.npy", [value, 1])
            self.save("c.npy", np.diag([value, 1]))
            for line in "solve a.npy b.npy", "lstsq a.npy b.npy", "inv c.npy", "det c.npy", "eigh c.npy":
                self.assert_refused([*line.split(), "--float"], line.split()[-1], words, "--float")

    def test_negligible_entries_only_warn(self):
        gaussian = np.exp(-(np.subtract.outer(np.arange(15.0), np.arange(15)) ** 2))
        report = self.report("solve", self.save("a.npy", [np.eye(15), gaussian]), "--float")
        self.assertEqual([warning["matrix"] for warning in report["warnings"]], [1])
        self.assertIn("underflow in float", report["warnings"][0]["message"])
        self.assertLess(report["error"], 1e-5)


unittest.main()
