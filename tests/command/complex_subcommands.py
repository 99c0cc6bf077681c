"""Each subcommand on complex matrices, against NumPy."""

import unittest

from harness import COMPLEX_PRECISIONS, EPS, CommandTest, from_pairs, np, solve_ratio

HERMITIAN_COMMANDS = ["eigh"], ["solve", "--spd"], ["solve", "--symmetric"]


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


class ComplexTest(CommandTest):
    def normal(self, *shape):
        return self.random.normal(size=shape) + 1j * self.random.normal(size=shape)

    def assert_near(self, actual, expected, dtype):
        self.assertEqual((actual.dtype, actual.shape), (np.dtype(dtype), np.shape(expected)))
        self.assertLess(abs(actual - expected).max(), 500 * np.finfo(dtype).eps * abs(expected).max())


class Solving(ComplexTest):
    def test_each_kind_of_system(self):
        a, b = self.normal(3, 7, 7), self.normal(3, 7, 2)
        definite, indefinite = a @ adjoint(a) + np.eye(7), a + adjoint(a)
        systems = [(a, a, []), (a, a.swapaxes(1, 2), ["--transpose"]), (a, adjoint(a), ["--adjoint"]),
                   (definite, definite, ["--spd"]), (indefinite, indefinite, ["--symmetric"])]
        for dtype, precision in COMPLEX_PRECISIONS:
            for given, system, flags in systems:
                for options in flags + precision, flags + precision + ["--no-refine"]:
                    with self.subTest(options=options):
                        self.assert_near(self.result("solve", given, b, options=options), np.linalg.solve(system, b), dtype)
                self.assert_near(self.result("solve", given, options=flags + precision), np.ones((3, 7)), dtype)
            self.assert_near(self.result("inv", a, options=precision), np.linalg.inv(a), dtype)

    def test_a_real_operand_is_promoted(self):
        a, b = self.normal(5, 5), self.normal(4, 5, 1)
        for dtype, precision in COMPLEX_PRECISIONS:
            for pair in (a.real, b), (a, b.real):
                for command in "solve", "lstsq":
                    self.assert_near(self.result(command, *pair, options=precision), np.linalg.inv(pair[0]) @ pair[1], dtype)

    def test_the_report(self):
        a, b = self.normal(9, 9), self.normal(9)
        report = self.report("solve", self.save("a.npy", a), self.save("b.npy", b), "--no-refine")
        self.assertEqual((report["precision"], report["complex"]), ("double", True))
        self.assertAlmostEqual(report["residual_ratio"] / solve_ratio(a, from_pairs(report["x"]), b), 1, delta=0.01)
        self.assertFalse(self.report("solve", self.save("real.npy", a.real))["complex"])
        self.assertIn("9 x 9 in complex float", self.teamla("inv", "a.npy", "--float").stderr)

    def test_scaling_sees_imaginary_parts(self):
        a, x = 1j * self.random.normal(size=(6, 6)), self.normal(6)
        rows, cols = 2.0 ** self.random.integers(-450, 450, (2, 6))
        scaled = rows[:, None] * a * cols
        report = self.report("solve", self.save("a.npy", scaled), self.save("b.npy", rows * (a @ x)))
        self.assert_near(from_pairs(report["x"]) * cols, x, complex)
        self.assertLess(report["condition_estimate"], 1e4)

    def test_division_does_not_overflow(self):
        a, b = np.array([[3 + 4j, 0], [5j, 1]]), np.array([3 + 4j, 6j])
        for flags in ["--float"], ["--float", "--no-refine"]:
            self.assert_near(self.result("solve", 2.0**100 * a, 2.0**100 * b, options=flags), np.array([1, 1j]), np.complex64)

    def test_singular_matrices_fail_and_ill_conditioned_ones_do_not(self):
        u, v = (np.linalg.qr(self.normal(8, 8))[0] for _ in range(2))
        for least, status in (0, 1), (1e-13, 0):
            self.save("a.npy", u * np.append(np.ones(7), least) @ v)
            for command in ["solve"], ["inv", "--no-refine"], ["det"]:
                self.assertEqual("singular" in self.teamla(*command, "a.npy", status=status).stderr, status == 1)

    def test_each_part_must_fit_in_float(self):
        self.assert_refused(["inv", self.save("a.csv", "1+1e39i"), "--float"], "1+1e+39j is too large")
        self.assert_refused(["inv", self.save("a.csv", "1e-50i"), "--float"], "too small")
        self.assertEqual(self.report("inv", self.save("a.csv", "1+1e-50i"), "--float")["warnings"], [])

    def test_least_squares(self):
        tall, deficient, b = self.normal(9, 4), self.normal(9, 3) @ self.normal(3, 11), self.normal(9, 2)
        for dtype, precision in COMPLEX_PRECISIONS:
            for a, flags in (tall, []), (deficient, ["--min-norm"]):
                self.assert_near(self.result("lstsq", a, b, options=flags + precision), np.linalg.pinv(a, 1e-10) @ b, dtype)
        report = self.report("lstsq", self.save("a.npy", tall), self.save("b.npy", b))
        self.assertAlmostEqual(report["residual_norm"] ** 2, np.linalg.lstsq(tall, b, rcond=None)[1].max(), delta=1e-3)


class Determinants(ComplexTest):
    def test_a_batch(self):
        a = self.normal(4, 6, 6)
        for dtype, precision in COMPLEX_PRECISIONS:
            report = self.report("det", self.save("a.npy", a), *precision)
            sign, log = np.linalg.slogdet(a)
            self.assert_near(from_pairs(report["det"]).astype(dtype), np.linalg.det(a), dtype)
            self.assert_near(from_pairs(report["sign"]).astype(dtype), sign, dtype)
            np.testing.assert_allclose(report["log"], log, atol=100 * np.finfo(dtype).eps)

    def test_text(self):
        run = self.teamla("det", "-", input="0,2i\n1,5\n")
        self.assertEqual(run.stdout, "0-2j\n")
        self.assertIn("sign: 0-1j\nlog: 0.693147180559945", run.stderr)

    def test_the_ends_of_the_range(self):
        report = self.report("det", self.save("a.npy", np.diag([1.5e308 + 1.5e308j, 1e-308j])))
        np.testing.assert_allclose(report["det"], [-1.5, 1.5], 10 * EPS)
        for entry, words in (1e200, "overflowed: it is (0+1j) exp(921.03"), (1e-200, "underflowed: it is (0+1j) exp(-921.03"):
            self.assertIn(words, self.teamla("det", self.save("a.npy", np.diag([entry, entry * 1j])), status=1).stderr)


class Spectra(ComplexTest):
    def test_eigh(self):
        a = self.normal(2, 7, 7)
        a += adjoint(a)
        for dtype, precision in COMPLEX_PRECISIONS:
            for method in "jacobi", "tridiagonal":
                w = self.result("eigh", a, options=["--vectors", "v.npy", "--method", method, *precision])
                v = np.load("v.npy")
                self.assert_near(w, np.linalg.eigvalsh(a), np.finfo(dtype).dtype)
                self.assert_near(v * w[:, None] @ adjoint(v), a, dtype)

    def test_svd(self):
        for dtype, precision in COMPLEX_PRECISIONS:
            for a in self.normal(8, 5), self.normal(5, 8):
                s = self.result("svd", a, options=["--left", "u.npy", "--right", "v.npy", *precision])
                self.assert_near(s, np.linalg.svd(a, compute_uv=False), np.finfo(dtype).dtype)
                self.assert_near(np.load("u.npy") * s @ adjoint(np.load("v.npy")), a, dtype)
        self.assertEqual(self.report("svd", self.save("a.csv", "1,i\ni,-1\n"))["rank"], 1)


class Symmetry(ComplexTest):
    def test_a_complex_symmetric_matrix_is_refused_however_slight_its_damping(self):
        for damping in np.eye(2), np.array([[0, 1], [1, 0]]):
            for size in 1, 1e-12:
                self.save("a.npy", np.array([[2, 1], [1, 3]]) + 1j * size * damping)
                for command in HERMITIAN_COMMANDS:
                    self.assert_refused([*command, "a.npy"], "complex symmetric, not Hermitian")

    def test_other_matrices_that_are_not_hermitian(self):
        self.assert_refused(["eigh", self.save("a.csv", "2,1-i\n1+2i,3")], "not Hermitian", "row 2, column 1 holds 1+2j", "1-1j")
        self.assert_refused(["eigh", self.save("a.csv", "2,1-i\n1+i,3+i")], "row 2, column 2 holds 3+1j, which is not real")
        self.assertIn("not finite", self.teamla("eigh", self.save("a.csv", "2+nani,0\n0,1"), status=1).stderr)

    def test_small_errors_get_a_warning_and_rounding_none(self):
        for error, warnings in (1e-6, 1), (EPS, 0):
            self.save("a.npy", np.array([[2 + 1j * error, 1 - 1j], [1 + 1j, 3]]))
            for command in HERMITIAN_COMMANDS:
                messages = [warning["message"] for warning in self.report(*command, "a.npy")["warnings"]]
                self.assertEqual(["not quite Hermitian" in message for message in messages], [True] * warnings)
            np.testing.assert_allclose(self.report("eigh", "a.npy")["eigenvalues"], [1, 4], 10 * EPS)


unittest.main()
