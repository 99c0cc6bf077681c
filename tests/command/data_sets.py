"""The public matrices in $TEAMLA_DATA_DIR: the real ones on the default device, and the complex ones on the host."""

import os
import sys
import unittest
from pathlib import Path

from harness import SKIPPED, CommandTest, from_pairs, np, solve_ratio

FOLDER = Path(os.environ["TEAMLA_DATA_DIR"], "mtx").resolve()
COMPLEX_FOLDER = FOLDER.with_name("complex")
POSITIVE_DEFINITE = {"bcsstk03", "lund_a", "494_bus", "gr_30_30", "1138_bus"}
SINGULAR = "gent113"


def read(path):
    """A reader that shares nothing with the command's."""
    banner, *lines = path.read_text().splitlines()
    size, *entries = [line.split() for line in lines if not line.startswith("%")]
    a = np.zeros((int(size[0]), int(size[1])), complex if "complex" in banner else float)
    if "array" in banner:
        return np.array(entries, float).reshape(a.shape, order="F")
    for row, col, *value in entries:
        a[int(row) - 1, int(col) - 1] += np.array(value or [1], float).view(a.dtype)[0]
    if "hermitian" in banner:
        return a + np.tril(a, -1).conj().T
    mirror = {"general": 0, "symmetric": 1, "skew-symmetric": -1}[banner.split()[-1]]
    return a + mirror * np.tril(a, -1).T if mirror else a


class DataSets(CommandTest):
    def test_every_sound_square_matrix_is_solved_without_a_warning(self):
        solved = 0
        for path in sorted(FOLDER.glob("*.mtx")):
            a = read(path)
            if a.shape[0] != a.shape[1] or path.stem == SINGULAR:
                continue
            b = self.random.normal(size=len(a))
            systems = [(a, []), (a.T, ["--transpose"])] + [(a, ["--spd"])] * (path.stem in POSITIVE_DEFINITE)
            systems += [(a, ["--symmetric"])] * np.array_equal(a, a.T)
            for system, flags in systems:
                with self.subTest(path.stem, flags=flags):
                    report = self.report("solve", path, self.save("b.npy", b), *flags)
                    self.assertEqual(report["warnings"], [])
                    self.assertLess(solve_ratio(system, np.array(report["x"]), b), 30)
            solved += 1
        self.assertGreaterEqual(solved, 14)

    def test_the_singular_matrix_is_named_as_such(self):
        self.assertIn("singular to working precision", self.teamla("solve", FOLDER / f"{SINGULAR}.mtx", status=1).stderr)

    def test_the_rank_of_the_singular_matrix(self):
        path = FOLDER / f"{SINGULAR}.mtx"
        report = self.report("svd", path)
        self.assertEqual(report["rank"], 107)
        np.testing.assert_allclose(report["singular_values"], np.linalg.svd(read(path), compute_uv=False), atol=1e-12)
        b = self.random.normal(size=113)
        report = self.report("lstsq", path, self.save("b.npy", b), "--min-norm", "--device", "host")
        self.assertEqual(report["rank"], 107)
        np.testing.assert_allclose(report["x"], np.linalg.pinv(read(path), 1e-10) @ b, atol=1e-9)

    def test_least_squares(self):
        for name in "illc1033", "well1850":
            paths = FOLDER / f"{name}.mtx", FOLDER / f"{name}_rhs1.mtx"
            report = self.report("lstsq", *paths)
            self.assertEqual(report["warnings"], [])
            expected = np.linalg.lstsq(*map(read, paths), rcond=None)[0]
            self.assertLess(abs(report["x"] - expected).max(), 1e-10 * abs(expected).max())

    @unittest.skipUnless(COMPLEX_FOLDER.is_dir(), "there are no complex matrices")
    def test_complex_matrices(self):
        for name, flags in ("w156", []), ("young1c", []), ("mhd1280b", ["--spd"]):
            with self.subTest(name):
                path = COMPLEX_FOLDER / f"{name}.mtx"
                a = read(path)
                b = self.random.normal(size=len(a))
                report = self.report("solve", path, self.save("b.npy", b), *flags, "--device", "host")
                self.assertEqual(report["warnings"], [])
                self.assertLess(solve_ratio(a, from_pairs(report["x"]), b), 30)


if not FOLDER.is_dir():
    print(f"skipped: there is no {FOLDER}")
    sys.exit(SKIPPED)
unittest.main()
