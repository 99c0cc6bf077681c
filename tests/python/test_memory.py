"""Where results go, and what is copied on the way: out=, strides, and stacks that go in pieces."""

import unittest
from unittest import mock

import numpy as np
from numpy.linalg import LinAlgError
from support import LAYOUTS, TAKEN_AS_THEY_LIE, Case, as_tuple, peak_beside_results, read_only

import teamla
from teamla import _pieces, _plans, linalg

NAMES = ["inv", "det", "slogdet", "cholesky", "qr", "eigh", "eigvalsh", "svd", "svdvals", "pinv", "matrix_rank", "cond"]
CALLS = [*(getattr(linalg, name) for name in NAMES), teamla.polar, teamla.sqrtmh]
CALLS += [lambda a, **options: linalg.solve(a, np.arange(a.shape[-1], dtype=a.dtype), **options)]
CALLS += [lambda a, **options: linalg.lstsq(a[..., 1:], a[..., :2], **options)]
CALLS += [lambda a, mode=mode, **options: linalg.qr(a[..., 1:], mode, **options) for mode in ("complete", "r", "raw")]


class Out(Case):
    def test_out_gets_the_results_in_any_layout(self):
        for call in CALLS:
            for layout in LAYOUTS:
                a = self.definite(*self.pick([(5,), (2, 3)]), 4, 4).astype(self.pick("fdFD"))
                expected = as_tuple(call(a))
                out = tuple(layout(np.zeros_like(result)) for result in expected)
                if layout is read_only:
                    with self.assertRaisesRegex(TypeError, "writeable"):
                        call(a, out=out if out[1:] else out[0])
                    continue
                results = as_tuple(call(a, out=out if out[1:] else out[0]))
                self.assert_same_bits(out, expected)
                self.assertTrue(all(map(np.shares_memory, results, out)))

    def test_out_is_returned_and_may_be_partial_or_of_another_type(self):
        a, w, det = self.definite(3, 3), np.empty(3, np.float32), np.empty(())
        results = linalg.eigh(a, out=(w, None))
        self.assertIs(results.eigenvalues, w)
        self.assert_same_bits(results, (np.float32(linalg.eigvalsh(a)), linalg.eigh(a).eigenvectors))
        self.assertIs(linalg.det(a, out=det), det)

    def test_out_may_overlap_the_inputs(self):
        for target in (lambda a: a[:4], lambda a: a[1:].mT, lambda a: a[:0:-1]):
            a = self.definite(5, 3, 3)
            expected = linalg.inv(a[:4])
            self.assert_same_bits(linalg.inv(a[:4], out=target(a)), expected)

    def test_a_call_that_raises_keeps_an_input_that_is_its_out(self):
        a, b = np.array([2 * np.eye(2), np.ones((2, 2))]), np.ones((2, 2, 1))
        with self.assertRaises(LinAlgError):
            linalg.solve(a, b, out=b)
        np.testing.assert_array_equal(b, 1)

    def test_out_must_fit(self):
        a = np.eye(2)
        for error, words, call in [
            (ValueError, r"\(3, 2, 2\).*\(2, 2\)", lambda: linalg.inv(a, out=np.empty((3, 2, 2)))),
            (TypeError, "for float64", lambda: linalg.inv(a, out=np.empty((2, 2), int))),
            (TypeError, "writeable array", lambda: linalg.inv(a, out=a.tolist())),
            (TypeError, "each of the 2 results", lambda: linalg.eigh(a, out=a)),
            (TypeError, "float32, float64, complex64 or", lambda: linalg.inv(a, dtype=int)),
        ]:
            with self.assertRaisesRegex(error, words):
                call()


class Copies(Case):
    def cut_into(self, size):
        self.addCleanup(_plans.plan_for.cache_clear)
        _plans.plan_for.cache_clear()
        return mock.patch.object(_pieces, "PIECE_BYTES", size)

    def test_arrays_are_taken_as_they_lie(self):
        for layout in TAKEN_AS_THEY_LIE:
            a, b = layout(self.general(6, 5, 40, 40)), self.sides(7, 1, 5, 40, 1)
            self.assertLess(peak_beside_results(lambda a=a, b=b: linalg.solve(a, b)), a.nbytes / 4, layout.__name__)

    def test_no_stack_is_converted_whole(self):
        with teamla.use_device("host") as device, self.cut_into(1 << 16):
            a = self.definite(1000 * device.compute_units, 8, 8)
            for given in (a.astype(np.float32), a.astype(np.int32), a[::-1]):
                for call in (linalg.inv, linalg.eigh, linalg.qr, linalg.slogdet):
                    self.assertLess(peak_beside_results(lambda call=call, given=given: call(given)), a.nbytes / 2)

    def test_pieces_change_no_bit(self):
        stacks = [self.stored(self.definite(*stack, 5, 5)) for stack in [(150,), (3, 1, 37), (37, 4), (2, 2, 2, 19)] * 2]
        b = self.sides(2, 37, 5, 2).astype(np.float32)
        calls = [lambda a=a, call=call: call(a) for a in stacks for call in CALLS]
        calls += [lambda a=a: linalg.solve(np.float32(a), b) for a in (stacks[1], stacks[0][0])]
        whole = [call() for call in calls]
        for size in (1, 4000):
            with self.cut_into(size):
                self.assert_same_bits([call() for call in calls], whole)

    def test_a_failure_in_a_piece_is_named_by_its_place_in_the_stack(self):
        a, info = np.float32(self.definite(7, 30, 3, 3)), np.empty((7, 30), np.int32)
        a[5, 21] = 0
        with self.cut_into(1000):
            with self.assertRaisesRegex(LinAlgError, r"matrix \[5, 21\]$"):
                linalg.inv(a)
            np.testing.assert_array_equal(np.isnan(linalg.inv(a, info=info)).all((-2, -1)), info != 0)
            with self.assertRaisesRegex(ValueError, "norm"):
                linalg.cond(a, 3)
        self.assertEqual(np.argwhere(info).tolist(), [[5, 21]])


if __name__ == "__main__":
    unittest.main()
