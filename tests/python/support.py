"""Seeded problems in every layout, and comparisons that hold shapes and types too."""

import tracemalloc
import unittest
import warnings

import numpy as np

STACKS = [(), (), (1,), (5,), (19,), (2, 3), (3, 1, 2), (0,), (2, 0)]
SIZES = [0, 1, 2, 3, 4, 5, 7, 8, 9, 13, 17, 33]
DTYPES = ["float64", "float64", "float32", "float32", ">f8", "int64", "int16"]
COMPLEX_DTYPES = ["complex128", "complex128", "complex64", "complex64", ">c16"]


def misaligned(a):
    memory = np.empty(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    memory[...] = a
    return memory


def field_of_records(a):
    records = np.zeros(a.shape, [("value", a.dtype), ("tag", "u4")])
    records["value"] = a
    return records["value"]


def with_gaps(a):
    gaps = np.full([2 * n + 1 for n in a.shape], 99, a.dtype)[(slice(1, None, 2),) * a.ndim]
    gaps[...] = a
    return gaps


def block_of_larger(a):
    return np.pad(a, 1, constant_values=99)[(slice(1, -1),) * a.ndim]


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


def by_columns(a):
    return a.mT.copy().mT if a.ndim > 1 else a


def backwards(a):
    return np.flip(np.flip(a).copy())


TAKEN_AS_THEY_LIE = [np.ascontiguousarray, np.asfortranarray, by_columns, with_gaps, block_of_larger, read_only]
LAYOUTS = [*TAKEN_AS_THEY_LIE, backwards, misaligned, field_of_records]


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple) else (results,)


def peak_beside_results(call):
    tracemalloc.start()
    results = as_tuple(call())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - sum(result.nbytes for result in results)


def adjoint(a):
    return a.conj().mT


def hermitian_from_lower(a):
    return np.tril(a, -1) + adjoint(np.tril(a, -1)) + a.real * np.eye(a.shape[-1], dtype=a.real.dtype)


def one_nan(a):
    """A NaN's sign and payload may differ between devices."""
    return np.where(np.isnan(a), np.nan, a) if a.dtype.kind in "fc" else np.asarray(a)


class Case(unittest.TestCase):
    is_complex = False
    single, double = np.float32, np.float64

    def setUp(self):
        self.random = np.random.default_rng(19)
        warnings.simplefilter("error")

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def drawn(self, draw, *arguments):
        return draw(*arguments) + 1j * draw(*arguments) if self.is_complex else draw(*arguments)

    def normal(self, *shape):
        return self.drawn(self.random.standard_normal, shape)

    def general(self, *shape):
        """Small integers, which every type holds. A heavy entry in each row or column keeps it well conditioned."""
        m, n = shape[-2:]
        heavy = np.eye(m, n)[self.random.permutation(m)] * 6 * max(m, n)
        return self.drawn(self.random.integers, -3, 4, shape) + heavy * self.random.choice([-1, 1], (*shape[:-2], m, 1))

    def definite(self, *shape):
        a = self.drawn(self.random.integers, -3, 4, shape)
        return a + adjoint(a) + 12.0 * shape[-1] * np.eye(shape[-1])

    def blocks(self, *shape):
        """Those below and on the diagonal of a definite matrix, for a shape (..., N, p). Neither kind is Hermitian."""
        *stack, count, p = shape
        return self.sides(*stack, max(count - 1, 0), p, p), self.sides(*shape, p) + 50 * p * np.eye(p)

    def sides(self, *shape):
        return self.drawn(self.random.integers, -9, 10, shape).astype(self.double)

    def stored(self, a):
        """Now and then a complex problem gets a real operand."""
        layout = self.pick(LAYOUTS)
        if self.is_complex and self.random.integers(6):
            return layout(a.astype(self.pick(COMPLEX_DTYPES)))
        return layout(a.real.astype(self.pick(DTYPES)))

    def draws(self, make, square=True, count=150):
        for _ in range(count):
            m = self.pick(SIZES)
            yield self.stored(make(*self.pick(STACKS), m, m if square else self.pick(SIZES)))

    def assert_close(self, ours, theirs, roundings=200):
        """Within that many roundings of each matrix's largest entry."""
        self.assertEqual((type(ours), np.shape(ours)), (type(theirs), np.shape(theirs)))
        if isinstance(theirs, int):
            return self.assertEqual(ours, theirs)
        self.assertEqual(ours.dtype, theirs.dtype)
        if theirs.dtype.kind not in "fc":
            return np.testing.assert_array_equal(ours, theirs)
        finite = np.isfinite(theirs)
        np.testing.assert_array_equal(ours[~finite], theirs[~finite])
        ours, theirs = (np.where(finite, values, 0) for values in (np.asarray(ours), np.asarray(theirs)))
        scale = np.abs(theirs).max(axis=tuple(range(theirs.ndim))[-2:], keepdims=True, initial=0)
        excess = np.abs(ours - theirs) - roundings * np.finfo(theirs.dtype).eps * scale
        self.assertTrue((excess <= 0).all(), f"{theirs.dtype} {theirs.shape} is off by {excess.max(initial=0)}")

    def assert_product(self, product, a):
        self.assert_close(product, np.broadcast_to(a, product.shape).astype(product.dtype))

    def assert_orthonormal(self, q):
        self.assert_product(adjoint(q) @ q, np.eye(q.shape[-1]))

    def assert_same_bits(self, ours, expected):
        if isinstance(expected, tuple | list):
            self.assertEqual(len(ours), len(expected))
            for pair in zip(ours, expected):
                self.assert_same_bits(*pair)
        else:
            self.assertEqual((ours.shape, ours.dtype), (expected.shape, expected.dtype))
            self.assertTrue(ours.tobytes() == expected.tobytes(), f"{ours}\nis not\n{expected}")


class InComplex:
    """Put before a Case among a class's bases, it runs the same tests on complex problems."""

    is_complex = True
    single, double = np.complex64, np.complex128
