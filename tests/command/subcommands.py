"""Results, reports and exit statuses."""

import math
import os
import unittest

from harness import EPS, PRECISIONS, CommandTest, np, parse_array, solve_ratio

PERMUTED = [[0, 2, 0], [0, 0, 4], [5, 0, 0]]


class Results(CommandTest):
    def test_solve(self):
        for dtype, precision in PRECISIONS:
            a, b = self.random.normal(size=(3, 37, 37)).astype(dtype), self.random.normal(size=(3, 37, 5)).astype(dtype)
            spd = a + a.swapaxes(1, 2) + 30 * np.eye(37, dtype=dtype)
            indefinite = a + a.swapaxes(1, 2)
            for given, system, flags in [
                (a, a, []),
                (a, a.swapaxes(1, 2), ["--transpose"]),
                (a, a.swapaxes(1, 2), ["--transpose", "--no-refine"]),
                (spd, spd, ["--spd"]),
                (indefinite, indefinite, ["--symmetric"]),
                (indefinite, indefinite, ["--symmetric", "--no-refine"]),
            ]:
                with self.subTest(flags + precision):
                    x = self.result("solve", given, b, options=flags + precision)
                    self.assertEqual((x.dtype, x.shape), (dtype, b.shape))
                    ratio = max(solve_ratio(*matrices) for matrices in zip(system, x, b))
                    self.assertLess(ratio, 30)
                    reported = self.report("solve", "in0.npy", "in1.npy", *flags, *precision)["residual_ratio"]
                    self.assertAlmostEqual(reported / ratio, 1, delta=0.01)

    def test_exact_cases(self):
        self.assert_same(self.result("solve", PERMUTED, [4, 12, 5]), [1, 2, 3])
        self.assert_same(self.result("solve", PERMUTED, [15, 2, 8], options=["--transpose"]), [1, 2, 3])
        self.assert_same(parse_array(self.teamla("inv", "in0.npy").stdout), [[0, 0, 0.2], [0.5, 0, 0], [0, 0.25, 0]])
        self.assertEqual(self.teamla("det", "in0.npy").stdout, "40\n")

    def test_without_b_the_solution_is_ones(self):
        self.save("a.npy", self.random.normal(size=(4, 9, 9)))
        for flags in [], ["--transpose"]:
            report = self.report("solve", "a.npy", *flags)
            error = abs(np.array(report["x"]) - np.ones((4, 9))).max()
            self.assertLess(error, 1e-12)
            self.assertAlmostEqual(report["error"] / error, 1, places=4)
        for label in "device: ", "time: ", "residual ratio: ", "error: ", "condition estimate: ":
            self.assertIn(label, self.teamla("solve", "a.npy").stderr)

    def test_one_matrix_serves_a_batch(self):
        a, b = self.random.normal(size=(4, 6, 6)), self.random.normal(size=(4, 6, 2))
        for flags in [], ["--no-refine"]:
            np.testing.assert_allclose(self.result("solve", a[0], b, options=flags), np.linalg.solve(a[:1], b), 1e-9)
            np.testing.assert_allclose(self.result("solve", a, b[0], options=flags), np.linalg.solve(a, b[:1]), 1e-9)
        np.testing.assert_allclose(self.result("solve", a, b[0, :, 0]), np.linalg.solve(a, b[:1])[..., 0], 1e-9)

    def test_batches_of_several_dimensions(self):
        a, b = self.random.normal(size=(2, 3, 4, 4)), self.random.normal(size=(2, 3, 4, 1))
        for left, right in (a, b), (a[:1, :1], b[0]), (a[0], b[:1]), (a, b[0, :1]):
            expected = np.linalg.inv(left) @ right
            self.assertEqual(self.result("solve", left, right).shape, expected.shape)
            np.testing.assert_allclose(self.report("solve", "in0.npy", "in1.npy")["x"], expected, 1e-9)
        np.testing.assert_allclose(self.result("inv", a), np.linalg.inv(a), 1e-9)
        np.testing.assert_allclose(self.result("eigh", a + a.swapaxes(2, 3)), np.linalg.eigvalsh(a + a.swapaxes(2, 3)), 1e-9)
        report = self.report("det", self.save("in0.npy", a))
        np.testing.assert_allclose(report["det"], np.linalg.det(a), 1e-9)
        self.assertEqual(report["info"], [[0] * 3] * 2)
        for shape in (3, 2), (3,), (2, 1):
            self.save("b.npy", np.ones((*shape, 4, 1)))
            self.assert_refused(["solve", "in0.npy", "b.npy"], " x ".join(map(str, shape)) + " matrices", "has 2 x 3")

    def test_a_batch_of_several_pieces(self):
        count, n = 2100, 64
        a = np.tile(np.eye(n, dtype=np.int16), (count, 1, 1))
        a[:, 0, 0] = np.arange(1, count + 1)
        a[2090, 7, 7] = 0
        report = self.report("det", self.save("a.npy", a), status=1)
        self.assertEqual(report["det"], [0 if i == 2090 else i + 1 for i in range(count)])
        self.assertEqual([failure["matrix"] for failure in report["failures"]], [2090])

    def test_lstsq(self):
        a, b = self.random.normal(size=(2, 71, 9)), self.random.normal(size=(2, 71, 3))
        expected = [np.linalg.lstsq(*pair, rcond=None) for pair in zip(a, b)]
        np.testing.assert_allclose(self.result("lstsq", a, b), [fit[0] for fit in expected], atol=1e-13)
        norm = self.report("lstsq", "in0.npy", "in1.npy")["residual_norm"]
        self.assertAlmostEqual(norm, math.sqrt(max(fit[1].max() for fit in expected)), places=4)

    def test_eigh(self):
        a = self.random.normal(size=(2, 41, 41))
        a += a.swapaxes(1, 2)
        values = []
        for method in [], ["--method", "jacobi"], ["--method", "tridiagonal"]:
            np.testing.assert_allclose(self.result("eigh", a, options=method), np.linalg.eigvalsh(a), atol=1e-12)
            values.append(self.result("eigh", a, options=[*method, "--vectors", "v.npy"]))
            v = np.load("v.npy")
            self.assertLess(abs(v * values[-1][:, None] @ v.swapaxes(1, 2) - a).max(), 60 * 41 * EPS * abs(a).max())
        self.assertFalse(np.array_equal(values[1], values[2]), "each method has bits of its own")
        self.assertLess(self.report("eigh", "in0.npy", "--vectors", "v.npy")["residual_ratio"], 60)

    def test_empty_problems(self):
        self.assertEqual(self.teamla("det", self.save("a.npy", np.zeros((0, 0)))).stdout, "1\n")
        for shape in (0, 0), (0, 3, 3), (2, 0, 0):
            self.assertEqual(self.result("inv", np.zeros(shape)).shape, shape)
            self.assertEqual(self.result("solve", np.zeros(shape)).shape, shape[:-1])
            self.assertEqual(self.result("eigh", np.zeros(shape)).shape, shape[:-1])
        self.assertEqual(self.result("lstsq", np.zeros((3, 0)), np.ones((3, 2))).shape, (0, 2))
        self.assertEqual(self.result("solve", np.eye(3), np.ones((3, 0))).shape, (3, 0))

    def test_determinants_out_of_range(self):
        report = self.report("det", self.save("a.npy", 2.0**-20 * np.eye(64)), status=1)
        self.assertEqual((report["det"], report["sign"]), (0, 1))
        self.assertAlmostEqual(report["log"], -887.22839111673, places=9)
        self.assertIn("underflowed", report["failures"][0]["message"])
        run = self.teamla("det", self.save("a.npy", -(2.0**20) * np.eye(63)), status=1)
        self.assertEqual(run.stdout, "-inf\n")
        self.assertIn("overflowed: it is -exp(873.365447", run.stderr)


class Failures(CommandTest):
    def assert_fails(self, command, arrays, *phrases, flags=()):
        run = self.teamla(command, *(self.save(f"{i}.npy", a) for i, a in enumerate(arrays)), *flags, status=1)
        for phrase in phrases:
            self.assertIn(phrase, run.stderr)
        return run.stdout

    def test_the_cause_is_named(self):
        self.assertEqual(self.assert_fails("solve", [[[1, 2], [2, 4]]], "0.npy", "column 2", "singular", "info 2"), "")
        self.assert_fails("solve", [[[4, 6], [6, 9]]], "not positive definite", "info 2", flags=["--spd"])
        swapped = [[0, 0, 1], [0, 0, 0], [1, 0, 0]]
        self.assert_fails("solve", [swapped], "column 2 has a zero pivot", "info 3", flags=["--symmetric"])
        self.assert_fails("solve", [np.eye(2), [1, np.nan]], "not finite", "neither is B")
        self.assert_fails("solve", [[[1e-300]], [1e300]], "overflowed")
        self.assert_fails("inv", [[[1e308, 1e308, 0], [-1e308, 1e308, 0], [0, 0, 0]]], "column 2 overflowed")
        self.assert_fails("lstsq", [[[1, 0], [2, 0], [3, 0]], [1, 2, 3]], "column 2 depends on earlier ones")
        for value in np.nan, np.inf:
            a = [[2, 1], [value, 2]]
            for command, *flags in ["solve"], ["solve", "--spd"], ["solve", "--symmetric"], ["inv"], ["eigh"]:
                self.assert_fails(command, [a], "row 2, column 1 is not finite", flags=flags)
            self.assert_fails("lstsq", [a, [1, 1]], "row 2, column 1 is not finite")

    def test_a_determinant_is_zero_only_for_a_singular_matrix(self):
        self.assertEqual(self.assert_fails("det", [np.full((3, 3), 0.75)], "singular", "info 2"), "0\n")
        self.assertEqual(self.assert_fails("det", [np.arange(1, 10).reshape(3, 3) / 10], "singular"), "0\n")
        self.assertEqual(self.assert_fails("det", [[[0, 1], [0, np.nan]]], "not finite"), "nan\n")

    def test_one_bad_matrix_spares_its_neighbours(self):
        self.assert_fails("inv", [[[[2, 1], [1, 1]], [[1, 2], [2, 4]], [[4, 0], [0, 0.5]]]], "matrix 1: column 2")
        report = self.report("inv", "0.npy", status=1)
        self.assertEqual((report["passed"], report["info"]), (False, [0, 2, 0]))
        self.assertEqual(report["inverse"], [[[1, -1], [-1, 2]], [[0, 0], [0, 0]], [[0.25, 0], [0, 2]]])

    def test_many_failures_are_counted(self):
        self.assert_fails("inv", [np.zeros((1000, 2, 2))], "matrix 9:", "and 990 more")


class Usage(CommandTest):
    def test_help_and_version(self):
        for arguments in ["--help"], ["solve", "--help"], ["-h"]:
            self.assertIn("Usage: teamla", self.teamla(*arguments).stdout)
        self.assertRegex(self.teamla("--version").stdout, r"^teamla \d+\.\d+\.\d+\n$")

    def test_devices(self):
        devices = self.report("devices", "--device", "host")["devices"]
        self.assertEqual([device["kind"] for device in devices if device["chosen"]], ["host"])
        lines = self.teamla("devices").stdout.splitlines()[1:]
        self.assertEqual(len(lines), len(devices))
        for line, device in zip(lines, devices):
            self.assertIn(device["name"], line)

    def test_check_lists_its_routines_and_takes_double_first(self):
        names = self.teamla("check", "--list").stdout.split()
        self.assertIn("lu_det", names)
        self.assertEqual(self.report("check", "--list")["routines"], names)
        for flags, precisions in ([], ["double", "float"]), (["--double"], ["double"]), (["--float"], ["float"]):
            (device,) = self.report("check", "--quick", "lu_det", *flags)["devices"]
            self.assertEqual([key for key in device if key in ("double", "float")], precisions)

    def test_bad_usage(self):
        for name, shape in {"a": (2, 2), "wide": (2, 3), "three": 3, "as": (4, 2, 2), "bs": (5, 2, 1)}.items():
            self.save(f"{name}.npy", np.ones(shape))
        self.save("large.npy", [[1e300]])
        for line, *phrases in [
            ("", "Usage"),
            ("factor a.npy", "'factor'"),
            ("solve", "takes the file A"),
            ("lstsq a.npy", "A and B"),
            ("inv a.npy a.npy", "takes the file A"),
            ("solve a.npy --fast", "--fast"),
            ("solve a.npy -o", "argument"),
            ("inv a.npy --spd", "inv does not take --spd"),
            ("solve a.npy --spd --transpose", "not both"),
            ("solve a.npy --symmetric --spd", "--symmetric or --spd, not both"),
            ("solve a.npy --float --double", "not both"),
            ("eigh a.npy --method qr", "'qr'"),
            ("eigh a.npy --method bidiagonal", "jacobi or tridiagonal"),
            ("svd a.npy --method tridiagonal", "jacobi or bidiagonal"),
            ("svd a.npy --vectors v.npy", "svd does not take --vectors"),
            ("svd a.npy --left u.npy --right ./u.npy", "both"),
            ("svd as.npy --right v.mtx", "use .npy"),
            ("lstsq a.npy a.npy --cutoff 0.1", "only with --min-norm"),
            *((f"svd a.npy --cutoff={text}", f"'{text}'") for text in ("", "-1", "1", "nan", "0,1")),
            ("solve a.npy --team 0", "'0'"),
            ("solve a.npy --team 3x", "'3x'"),
            ("solve a.npy --team 99999999", "99999999"),
            ("solve a.npy --device nonesuch", "nonesuch"),
            ("check lu schur", "unknown routine 'schur'"),
            ("check --device nonesuch --json", "nonesuch"),
            ("solve missing.npy", "missing.npy", "No such file"),
            ("solve .", "directory"),
            ("solve wide.npy", "square", "2 x 3"),
            ("lstsq wide.npy a.npy", "at least as many rows", "--min-norm"),
            ("solve a.npy three.npy", "3 rows"),
            ("solve as.npy bs.npy", "5 matrices"),
            ("solve large.npy --float", "1e+300", "--float"),
        ]:
            with self.subTest(line):
                self.assert_refused(line.split(), *phrases)

    def test_file_names_stay_text_in_json(self):
        for name, shown in [('a "b"\\\n\t€😀'.encode(), 'a "b"\\\n\t€😀'), (b"caf\xe9 \xc0\xaf", "caf\ufffd \ufffd\ufffd")]:
            self.assertEqual(self.report("det", self.save(os.fsdecode(name) + ".npy", [[1]]))["input"], shown + ".npy")


unittest.main()
