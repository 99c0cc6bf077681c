"""Matrices that only rounding saves fail, and sound ones get all their digits, however they are scaled."""

import unittest

from harness import CommandTest, np

BATCH = 10  # as many as a report lists


def hilbert(n):
    return 1 / (np.arange(n)[:, None] + np.arange(n) + 1)


class Verdicts(CommandTest):
    def findings(self, command, *arrays, flags=()):
        """The messages of a batch's failures."""
        names = [self.save(f"{i}.npy", np.asarray(array)) for i, array in enumerate(arrays)]
        report = self.report(command, *names, *flags, status=None)
        self.assertEqual(report["warnings"], [])
        return [finding["message"] for finding in report["failures"]]

    def assert_found(self, messages, count, phrase):
        self.assertEqual([phrase in message for message in messages], [True] * count, messages)

    def units(self, shape, decades):
        return 10.0 ** self.random.uniform(-decades, decades, shape)

    def rescaled(self, a, decades):
        return self.units((*a.shape[:-1], 1), decades) * a * self.units((len(a), 1, a.shape[-1]), decades)

    def deficient(self, n):
        return self.random.normal(size=(BATCH, n, n - 1)) @ self.random.normal(size=(BATCH, n - 1, n))

    def test_singular_matrices(self):
        for flags, decades in ([], 40), (["--float"], 5), (["--transpose"], 40):
            for n in 2, 3, 17, 150:
                for a in self.deficient(n), self.rescaled(self.deficient(n), decades):
                    with self.subTest(flags=flags, n=n):
                        self.assert_found(self.findings("solve", a, flags=flags), BATCH, "singular to working")

    def test_classic_cases_in_each_subcommand(self):
        for a in np.arange(1, 10).reshape(3, 3), hilbert(14), [[1, 1], [1, 1 + 2**-52]]:
            for command, *flags in ["solve"], ["solve", "--no-refine"], ["inv"], ["det"]:
                self.assert_found(self.findings(command, a, flags=flags), 1, "singular to working precision")
        self.assert_found(self.findings("solve", [[1, 1], [1, 1 + 2**-52]], flags=["--spd"]), 1, "singular")
        self.assert_found(self.findings("solve", [[1, 1], [1, 1 - 2**-53]], flags=["--symmetric"]), 1, "singular")

    def test_singular_by_pattern_alone(self):
        a = self.random.normal(size=(BATCH, 40, 40))
        a[:, :15, 14:] = 0  # 15 equations in 14 unknowns
        a = a[:, self.random.permutation(40)][:, :, self.random.permutation(40)]
        self.assert_found(self.findings("solve", a), BATCH, "singular")

    def test_sound_matrices(self):
        for n in 2, 17, 150:
            dense = self.random.normal(size=(BATCH, n, n)) + 3 * n**0.5 * np.eye(n)
            for name, a in {
                "dense": dense,
                "diagonal": dense * np.eye(n),
                "triangular": np.triu(dense),
                "tridiagonal": np.triu(np.tril(dense, 1), -1),
                "sparse": dense * (np.eye(n) + (self.random.random((BATCH, n, n)) < 3 / n)),
            }.items():
                for flags, decades in ([], 0), ([], 8), (["--transpose"], 8), (["--float"], 3):
                    with self.subTest(name, n=n, flags=flags, decades=decades):
                        self.assertEqual(self.findings("solve", self.rescaled(a, decades), flags=flags), [])
                self.assertEqual(self.findings("solve", a * self.units((BATCH, 1, n), 100), a.sum(2, keepdims=True)), [])
            self.assertEqual(self.findings("solve", self.rescaled(dense, 60)), [])

    def tridiagonal(self, n):
        return np.triu(np.tril(self.random.normal(size=(BATCH, n, n)) + 30 * np.eye(n), 1), -1)

    def test_the_units_of_rows_or_of_columns_cost_no_digits(self):
        a, x, units = self.tridiagonal(50), self.random.uniform(1, 2, (BATCH, 50, 1)), self.units((BATCH, 50, 1), 60)
        np.testing.assert_allclose(self.result("solve", units * a, units * (a @ x)), x, 1e-12)
        np.testing.assert_allclose(self.result("solve", a / units.swapaxes(1, 2), a @ x), units * x, 1e-12)

    def test_the_units_of_both_rows_and_columns_cost_no_digits(self):
        n = 90
        dense = self.random.normal(size=(BATCH, n, n)) + 30 * np.eye(n)
        sparse = dense * (np.eye(n) + (self.random.random((BATCH, n, n)) < 3 / n))
        for a in self.tridiagonal(n), sparse[:, self.random.permutation(n)]:
            for bits in 30, 300:
                rows, cols = np.ldexp(1.0, self.random.integers(-bits, bits, (2, BATCH, n, 1)))
                given, x = rows * a * cols.swapaxes(1, 2), self.random.uniform(1, 2, (BATCH, n, 1))
                np.testing.assert_allclose(cols * self.result("solve", given, rows * (a @ x)), x, 1e-12)
                np.testing.assert_allclose(cols * self.result("inv", given) * rows.swapaxes(1, 2), np.linalg.inv(a), atol=1e-15)
                report, (sign, log) = self.report("det", "in0.npy", status=None), np.linalg.slogdet(a)
                np.testing.assert_allclose(report["log"], log + np.log(rows * cols).sum((1, 2)), rtol=0, atol=1e-10)
                self.assertEqual(report["sign"], list(sign))

    def test_an_inverse_beyond_any_scaling_is_right_or_fails(self):
        a, units = self.tridiagonal(200)[0], np.ldexp(1.0, self.random.integers(-400, 400, (2, 200)))
        report = self.report("inv", self.save("a.npy", a * np.outer(*units)), status=None)
        expected = np.linalg.inv(a) if report["passed"] else 0
        np.testing.assert_allclose(report["inverse"] * np.outer(*units).T, expected, atol=1e-15)

    def test_an_inverse_that_fades_to_zero_is_sound(self):
        a = np.eye(300) + 1e-3 * (np.eye(300, k=1) + np.eye(300, k=-1))
        units = np.where(np.arange(300) == 7, 2.0**80, 1)
        np.testing.assert_allclose(units[:, None] * self.result("inv", a * units), np.linalg.inv(a), atol=1e-15)

    def test_rows_that_mislead_plain_pivoting_are_not_called_singular(self):
        a = self.units((BATCH, 150, 1), 60) * self.tridiagonal(150)
        (message,) = set(self.findings("solve", a, flags=["--no-refine"]))
        self.assertIn("rows differ too much in scale", message)

    def test_sound_matrices_near_the_limits(self):
        small = np.array([[2, 1], [4, 4]])
        for a in hilbert(10), 2.0**-1060 * small, 2.0**1020 * small, np.diag([1e300, 1e-300]):
            self.assertEqual(self.findings("solve", a), [])
        units = self.units(10, 60)
        self.assertEqual(self.findings("solve", np.outer(units, units) * hilbert(10), flags=["--spd"]), [])

    def test_dependent_columns(self):
        self.assert_found(self.findings("lstsq", [[1, 3], [2, 6], [2, 6]], [10, 20, 20]), 1, "column 2 depends on earlier")
        for flags, decades in ([], 40), (["--float"], 5):
            for rows in 9, 5000:
                a = self.random.normal(size=(BATCH, rows, 8))
                sums, differences = a.copy(), a.copy()
                sums[..., 5] = a[..., 0] / 3 - 7 * a[..., 2]
                differences[..., 1] = a[..., 0] + 1e-3 * a[..., 5]  # column 6 is small beside those that make it
                for design, count in (a, 0), (sums, BATCH), (differences, BATCH):
                    with self.subTest(flags=flags, rows=rows):
                        design = design * self.units((BATCH, 1, 8), decades)
                        self.assert_found(self.findings("lstsq", design, np.ones(rows), flags=flags), count, "column 6")

    def test_dependent_columns_whose_roundings_add_up(self):
        for flags in [], ["--float"]:
            for rows in 60, 64, 500, 4096, 100_000:
                a = np.repeat(self.random.uniform(0.1, 2, (BATCH, 1, 2)), rows, 1)
                self.assert_found(self.findings("lstsq", a, np.arange(rows) % 7, flags=flags), BATCH, "column 2 depends")
        a, b = np.tile([1, 0.7], (2_000_000, 1)), np.arange(2_000_000) % 7
        self.assert_found(self.findings("lstsq", a, b), 1, "column 2 depends")
        a[::2, 1] += 1e-6
        self.assertEqual(self.findings("lstsq", a, b), [])

    def test_a_polynomial_fit_of_high_degree_is_sound(self):
        self.assertEqual(self.findings("lstsq", np.vander(np.linspace(-9, -3, 82), 11, True), np.ones(82)), [])

    def test_asymmetry(self):
        for command, *flags in ["eigh"], ["solve", "--spd"], ["solve", "--symmetric"]:
            for a in [[4, 0], [2, 4]], [[1e20, 0, 0], [0, 4, 1], [0, 2, 4]]:
                self.assert_refused([command, self.save("a.npy", [np.eye(len(a)), a]), *flags], "matrix 1 is not symmetric")
            self.assertIn("not quite symmetric", self.teamla(command, self.save("a.npy", [[4, 1], [1.00001, 4]]), *flags).stderr)
            self.assertEqual(self.findings(command, [[4, 1], [1 + 2**-52, 4]], flags=flags), [])
        np.testing.assert_allclose(self.result("eigh", [[4, 1 - 1e-5], [1 + 1e-5, 4]]), [3, 5], 1e-14)

    def test_close_eigenvalues_matter_only_for_vectors(self):
        self.assertEqual(self.findings("eigh", np.eye(3)), [])
        self.assertIn("too close", self.teamla("eigh", "0.npy", "--vectors", "v.npy").stderr)


unittest.main()
