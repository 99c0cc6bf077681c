"""Runs the program that $TEAMLA names, in a scratch folder. NumPy is the oracle; without it the tests skip."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77

try:
    import numpy as np
except ImportError:
    print("skipped: this Python has no NumPy")
    sys.exit(SKIPPED)

TEAMLA = os.environ["TEAMLA"]
EPS = np.finfo(np.float64).eps
PRECISIONS = [(np.float64, []), (np.float32, ["--float"])]
COMPLEX_PRECISIONS = [(np.complex128, []), (np.complex64, ["--float"])]


def solve_ratio(a, x, b):
    """LAPACK's residual ratio for the worst column, in x's precision."""
    eps = np.finfo(x.dtype).eps / 2
    a, x, b = (np.asarray(m, np.result_type(x, np.longdouble)).reshape(len(m), -1) for m in (a, x, b))
    return float(np.max(abs(b - a @ x).sum(0) / abs(x).sum(0)) / abs(a).sum(0).max() / eps)


def from_pairs(nested):
    """Complex values from the JSON report."""
    return np.array(nested, float).view(complex)[..., 0]


def parse_array(text):
    """One Matrix Market array, as the command writes them."""
    banner, size, *values = text.splitlines()
    dtype = {"%%MatrixMarket matrix array real general": float, "%%MatrixMarket matrix array complex general": complex}[banner]
    return np.array([float(part) for value in values for part in value.split()]).view(dtype).reshape([int(n) for n in size.split()], order="F")


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.random = np.random.default_rng(2024)

    def save(self, name, content):
        """Saves text, bytes or an array, and returns the name."""
        if isinstance(content, (str, bytes)):
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            np.save(name, content)
        return name

    def teamla(self, *arguments, status=0, **options):
        """A status of None allows success or a failed matrix."""
        options.setdefault("stdout", subprocess.PIPE)
        run = subprocess.run([TEAMLA, *arguments], stderr=subprocess.PIPE, text=True, check=False, **options)
        self.assertIn(run.returncode, [0, 1] if status is None else [status], run.stderr)
        return run

    def report(self, *arguments, status=0):
        """The JSON output, which may not hold Python's NaN or Infinity."""
        return json.loads(self.teamla(*arguments, "--json", status=status).stdout, parse_constant=self.fail)

    def result(self, command, *arrays, options=()):
        names = [self.save(f"in{i}.npy", array) for i, array in enumerate(arrays)]
        self.teamla(command, *names, *options, "-o", "out.npy")
        return np.load("out.npy")

    def assert_refused(self, arguments, *phrases):
        run = self.teamla(*arguments, status=2)
        self.assertEqual(run.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, run.stderr)

    def assert_same(self, actual, expected):
        expected = np.asarray(expected, actual.dtype)
        self.assertEqual(actual.shape, expected.shape)
        np.testing.assert_array_equal(actual, expected)


class FormatTest(CommandTest):
    def assert_reads(self, content, expected):
        """Solving with the identity returns B as it was read."""
        expected = np.asarray(expected, complex if np.iscomplexobj(expected) else float)
        rows = expected.shape[max(expected.ndim - 2, 0)]
        self.teamla("solve", self.save("i.npy", np.eye(rows)), self.save("b", content), "-o", "x.npy")
        self.assertEqual(np.load("x.npy").dtype, expected.dtype)
        self.assert_same(np.load("x.npy"), expected)

    def assert_all_read(self, variants, expected):
        for name, content in variants.items():
            with self.subTest(name):
                self.assert_reads(content, expected)

    def assert_all_refused(self, name, cases):
        for content, *phrases in cases:
            with self.subTest(content=content[:120]):
                self.assert_refused(["det", self.save(name, content)], name, *phrases)
