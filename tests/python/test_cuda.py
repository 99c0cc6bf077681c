"""CUDA arrays must get the host's bits, in their own stream's order. It runs under `simulate`.

Each routine costs a build for each class of size, so all matrices here have one class.
"""

import copy
import pickle
import sys
import unittest
import weakref

import numpy as np
from cuda.core.utils import StridedMemoryView
from cuda_support import Foreign, Lent, checked, cuda, driver, free_memory, is_reached, mark, new_stream, read
from support import Case, as_tuple, one_nan

import teamla
from teamla import linalg

N = 9


def read_only_view(a):
    view = a.view()
    view.flags.writeable = False
    return view


class CudaCase(Case):
    def setUp(self):
        super().setUp()
        self.stream = new_stream()
        self.a, self.b = self.general(3, N, N) / 7, self.sides(3, N, 2)
        self.x = linalg.solve(self.a, self.b)
        self.enterContext(cuda.defer_cleanup())  # Numba's frees wait for the device

    def put(self, a):
        return cuda.to_device(a, self.stream)

    def codes(self, *shape):
        return self.put(np.full(shape, -7, np.int32))

    def assert_as_on_the_host(self, function, *arrays):
        results = as_tuple(function(*map(self.put, arrays)))
        for result in results:
            self.assertIsInstance(result, cuda.devicearray.DeviceNDArray)
            self.assertIs(result.stream, self.stream)
        self.assert_same_bits([one_nan(read(r)) for r in results], [*map(one_nan, as_tuple(function(*arrays)))])

    def assert_only_enqueues(self, function, *arrays):
        """The function gets an array for info too."""

        def watched(*operands):
            if isinstance(operands[0], np.ndarray):
                return *as_tuple(function(*operands, info := np.empty(3, np.int32))), info
            start = mark(self.stream)
            results = as_tuple(function(*operands, info := self.codes(3)))
            self.assertFalse(is_reached(start))
            return *results, info

        self.assert_as_on_the_host(watched, *arrays)


class Results(CudaCase):
    def test_solve(self):
        a, b = self.general(3, 1, N, N), self.sides(2, N, 2)
        for operands in [(a, b), (a, b[0, :, 0].copy()), (a[0, 0], b[0]), (a[:0], b), (a[..., :0, :0], b[:, :0])]:
            self.assert_as_on_the_host(linalg.solve, *operands)

    def test_the_manuals_example(self):
        a, b = self.a, self.b
        stream = cuda.stream()
        info = cuda.device_array(len(a), np.int32, stream=stream)
        x = teamla.linalg.solve(cuda.to_device(a, stream), cuda.to_device(b, stream), info=info)  # it does not wait
        values = x.copy_to_host()
        stream.synchronize()
        self.assert_same_bits(values, self.x)

    def test_host_arrays_may_be_mixed_in(self):
        self.assert_as_on_the_host(lambda a: linalg.solve(a, self.b[::-1]), self.a)
        self.assert_as_on_the_host(lambda b: linalg.solve(self.a.tolist(), b), self.b)

    def test_float32_keeps_its_precision(self):
        a, b = np.float32(self.a), np.float32(self.b)
        a[1] = 0
        expected = linalg.solve(a, b, info=np.empty(3, np.int32), dtype=np.float32)
        self.assert_same_bits(read(linalg.solve(self.put(a), self.put(b), info=self.codes(3))), expected)

    def test_views(self):
        a = np.pad(self.general(4, N, N), 1)
        self.assert_as_on_the_host(lambda a, b: linalg.solve(a[1:-1:2, 1:-1, 1:-1], b[1:, :, 1:]), a, self.b)
        for view in [np.matrix_transpose, np.flip, read_only_view, lambda a: np.broadcast_to(a[1], a.shape)]:
            x = linalg.solve(Foreign(self.a, self.stream, view), self.put(self.b))
            self.assert_same_bits(x.get(), linalg.solve(view(self.a), self.b))

    def test_copies_take_a_stack_of_any_depth(self):
        def scattered(a):
            return a[::2, ::-1, 1:, ::2].transpose(3, 1, 0, 2, 5, 4)

        a = self.random.normal(size=(3, 2, 3, 5, 2, 3))
        factor = teamla.QR(np.eye(3, 2))
        factor.packed = Foreign(a, self.stream, scattered)
        self.assert_same_bits(factor.r().get(), np.triu(scattered(a)[..., :2, :]))

    def test_out(self):
        a, b, x = self.put(self.a), self.put(self.b), self.put(0 * self.b)
        self.assertIs(linalg.solve(a, b, out=x), x)
        self.assert_same_bits(read(x), self.x)
        linalg.solve(a, b[:, :, :1], out=b[:, :, 1:])
        self.assert_same_bits(read(b), np.stack([self.b[..., 0], self.x[..., 0]], -1))
        for view in [lambda a: a[::2, :, 1:], lambda a: a[::-2, :, 1:]]:
            out = Foreign(expected := np.zeros((5, N, 3)), new_stream(), view)
            self.assertIs(linalg.solve(a, self.put(self.b), out=out), out)
            view(expected)[...] = self.x
            self.assert_same_bits(out.whole(), expected)

    def test_bands(self):
        parts, b = (self.sides(N - 1), self.sides(3, N) + 40, self.sides(N - 1)), self.sides(3, N)
        parts[1][1, 4] = np.nan
        self.assert_only_enqueues(lambda *a: teamla.solve_tridiagonal(*a[:4], info=a[4]), *parts, b)

        solve, (below, diagonal), b = teamla.solve_block_tridiagonal_spd, self.blocks(3, 4, 2), self.sides(3, 4, 2)
        out = Foreign(expected := np.zeros((3, 2, 4)), self.stream, np.matrix_transpose)
        solve(Foreign(below, self.stream, np.matrix_transpose), self.put(diagonal), b, out=out)
        expected.mT[...] = solve(below.mT, diagonal, b)
        self.assert_same_bits(out.whole(), expected)

    def test_spectra(self):
        self.assert_as_on_the_host(lambda a: linalg.eigh(a, "U"), self.a)
        self.assert_as_on_the_host(linalg.svd, self.general(3, N + 2, N))

    def test_what_looks_at_singular_values(self):
        a = self.general(3, N + 2, N)
        a[1, :, 3] = a[1, :, 2]
        self.assert_as_on_the_host(linalg.pinv, a)
        self.assert_as_on_the_host(linalg.pinv, a[0], np.array([0.01, 0.95]))
        self.assert_as_on_the_host(linalg.matrix_rank, a)
        self.assert_as_on_the_host(linalg.cond, a * [[[1]], [[1]], [[0]]])
        self.assert_as_on_the_host(lambda a: linalg.cond(a, 1), self.a)

    def test_lstsq(self):
        a, b = self.general(3, N + 2, N), self.sides(N + 2, 2)
        x, residuals, rank, s = map(read, linalg.lstsq(self.put(a), self.put(b)))
        expected = linalg.lstsq(a, b)
        self.assert_same_bits((x, rank, s), (expected[0], *expected[2:]))
        self.assert_close(residuals, expected[1], roundings=N)
        a[0, :, 3] = 0
        self.assert_as_on_the_host(linalg.lstsq, a[0], b)


class Failures(CudaCase):
    def setUp(self):
        super().setUp()
        self.a[0, 2, 1], self.a[2, :, 3] = np.nan, 0

    def test_only_a_singular_matrix_raises(self):
        self.assert_as_on_the_host(linalg.solve, self.a[:2], self.b[:2])
        with self.assertRaisesRegex(linalg.LinAlgError, r"Singular matrix: matrix \[2\]$"):
            linalg.solve(self.put(self.a), self.put(self.b))
        with self.assertRaisesRegex(linalg.LinAlgError, r"not finite.*\[0\]$"):
            teamla.LU(self.put(self.a))

    def test_an_input_that_is_also_out_survives_an_error(self):
        b = self.put(self.b)
        with self.assertRaises(linalg.LinAlgError):
            linalg.solve(self.put(self.a), b, out=b)
        self.assert_same_bits(read(b), self.b)

    def test_with_info_a_call_only_enqueues(self):
        self.assert_only_enqueues(lambda a, b, info: linalg.solve(a, b, info=info), self.a, self.b)
        self.assert_only_enqueues(lambda a, info: linalg.eigh(a, info=info), self.a)
        self.assert_only_enqueues(lambda a, info: linalg.svd(a, info=info), np.pad(self.a, [(0, 0), (0, 2), (0, 0)]))

    def test_so_do_calls_that_raise_nothing(self):
        def several(a, b, info):
            qr = teamla.QR(a, check=False)
            return linalg.solve(a, b, info=info), linalg.det(a), qr.apply(b), qr.r()

        self.assert_only_enqueues(several, self.a, self.b)

    def test_qr(self):
        self.assert_as_on_the_host(lambda a: linalg.qr(a, "r"), self.a)
        self.assert_as_on_the_host(lambda a: linalg.qr(a, "raw"), self.a[1:])

    def test_refusals(self):
        a, square = self.put(self.a[1]), self.a[1]

        def foreign(*view, **changes):
            return Foreign(square, self.stream, *view, **changes)

        for error, words, call in [
            (TypeError, "never converted", lambda: linalg.det(self.put(np.eye(2, dtype=np.int32)))),
            (TypeError, "never converted", lambda: linalg.solve(self.put(np.float32(square)), a)),
            (TypeError, "never converted", lambda: linalg.det(foreign(typestr=">f8"))),
            (TypeError, "never converted", lambda: linalg.solve(a, self.put(square * 1j))),
            (TypeError, "mask", lambda: linalg.det(foreign(mask=a))),
            (TypeError, "writeable", lambda: linalg.solve(a, a, out=foreign(read_only_view))),
            (TypeError, "writeable", lambda: linalg.solve(a, a, out=Lent(square, read_only_view))),
            (TypeError, "writeable", lambda: linalg.solve(a, a, out=square)),
            (TypeError, "writeable", lambda: linalg.solve(square, square, out=a)),
            (TypeError, "writeable int32", lambda: linalg.solve(a, a, info=np.empty((), np.int32))),
            (TypeError, "only host arrays", lambda: teamla.scipy.det(a)),
            (TypeError, "only host arrays", lambda: teamla.mixed.inv([a])),
            (ValueError, "out has shape", lambda: linalg.solve(a, a, out=a[1:])),
            (ValueError, "multiples", lambda: linalg.eigh(foreign(strides=(60, 8)))),
            (ValueError, "with the strides", lambda: linalg.eigh(foreign(strides=(8,)))),
            (ValueError, "64 bytes past its allocation", lambda: linalg.eigh(foreign(strides=(80, 8)))),
            (ValueError, "not in memory that CUDA", lambda: linalg.eigh(foreign(data=(square.ctypes.data, False)))),
            (linalg.LinAlgError, "square", lambda: linalg.det(a[1:])),
        ]:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                call()

    def test_the_librarys_statuses(self):
        a, b = self.put(self.a[1]), self.put(self.b[1])
        vast = Foreign(self.a, self.stream, lambda a: np.broadcast_to(a[1], (1 << 36, N, N)))
        with self.assertRaises(MemoryError):
            linalg.solve(vast, b)
        checked(driver.cuStreamBeginCapture(int(self.stream), driver.CUstreamCaptureMode(0)))
        with self.assertRaisesRegex(teamla.DeviceError, "cannot capture"):
            linalg.solve(a, b)
        checked(driver.cuStreamEndCapture(int(self.stream)))
        self.assert_same_bits(read(linalg.solve(a, b)), self.x[1])


class Factors(CudaCase):
    def test_they_stay_on_the_device(self):
        def used(a, b):
            factor = copy.copy(teamla.LU(a))
            return factor.packed, factor.pivots, factor.info, factor.solve(b), factor.det()

        self.assert_as_on_the_host(used, self.a, self.b)
        self.assert_as_on_the_host(lambda a: teamla.Cholesky(a).inv(), self.definite(3, N, N))

    def test_a_pickle_holds_host_arrays(self):
        for a in (self.put(self.a), Foreign(self.a, self.stream)):
            loaded = pickle.loads(pickle.dumps(teamla.LU(a, check=False)))
            self.assertEqual(pickle.dumps(loaded), pickle.dumps(pickle.loads(pickle.dumps(teamla.LU(self.a, check=False)))))
            self.assert_same_bits(loaded.solve(self.b), self.x)
            self.assert_same_bits(read(loaded.solve(self.put(self.b))), self.x)


class Order(CudaCase):
    def test_streams_wait_for_each_other_and_the_host_for_none(self):
        other, third = new_stream(), new_stream()
        a, b, info = self.put(self.a), cuda.to_device(self.b, other), cuda.to_device(np.ones(3, np.int32), third)
        starts = [mark(stream) for stream in (self.stream, other, third)]
        x = linalg.solve(a, b, info=info)
        self.assertFalse(any(map(is_reached, starts)))
        b.copy_to_device(0 * self.b)
        other.synchronize()
        self.assert_same_bits(read(x), self.x)
        info.copy_to_device(np.ones(3, np.int32))
        linalg.solve(a, b, info=info)
        self.assertFalse(read(info).any())

    def test_an_array_without_a_stream_has_the_default_one(self):
        b = cuda.to_device(0 * self.b)
        checked(driver.cuMemcpyHtoDAsync(b.__cuda_array_interface__["data"][0], self.b.ctypes.data, self.b.nbytes, 0))
        linalg.solve(self.put(self.a), b, out=b, info=self.codes(3))
        self.assert_same_bits(b.copy_to_host(), self.x)
        self.assert_same_bits(linalg.solve(cuda.to_device(self.a), self.b).copy_to_host(), self.x)

    def test_an_unknown_librarys_array_lives_until_its_work_is_done(self):
        a, b, info = Foreign(self.a, self.stream), self.put(self.b), self.codes(3)
        watch, x = weakref.ref(a), linalg.solve(a, b, info=info)
        del a
        linalg.solve(self.put(self.a), b, info=info)
        self.assertIsNotNone(watch())
        self.assert_same_bits(x.get(), self.x)
        self.assertIsNone(watch())

    def test_results_and_temporaries_are_freed_after_their_work(self):
        a, out = Foreign(self.a, self.stream), self.put(np.zeros(3))
        linalg.det(a).get()
        cuda.synchronize()
        before = free_memory()
        linalg.det(a)
        linalg.det(a, out=out)
        self.assert_same_bits(read(out), linalg.det(self.a))
        cuda.synchronize()
        self.assertEqual(free_memory(), before)

    def test_a_result_outlives_its_stream(self):
        a = Foreign(self.a, self.stream)
        factor = teamla.LU(a, check=False)
        checked(driver.cuStreamDestroy(int(self.stream)))
        self.assert_same_bits(factor.solve(cuda.to_device(self.b)).get(), self.x)

    def test_two_devices(self):
        with cuda.gpus[1]:
            stream = new_stream()
            a, b, none = (cuda.to_device(array, stream) for array in (self.a, self.b, self.a[:0]))
        x = linalg.solve(a, b)
        self.assertEqual(linalg.solve(none, self.b[0]).shape, (0, N, 2))
        self.assertEqual(int(checked(driver.cuCtxGetDevice())), 0)
        with self.assertRaisesRegex(ValueError, "cuda:1 and cuda:0"):
            linalg.solve(a, self.put(self.b))
        with cuda.gpus[1]:
            self.assert_same_bits(read(x), self.x)
            own = linalg.solve(Foreign(self.a, stream), b)
        self.assertEqual(own.__dlpack_device__(), (2, 1))
        self.assert_same_bits(own.get(), self.x)


class Protocols(CudaCase):
    def pending(self):
        return linalg.solve(Foreign(self.a, self.stream), self.put(self.b), info=self.codes(3))

    def test_an_unknown_library_gets_a_cuda_array(self):
        start, x = mark(self.stream), self.pending()
        self.assertFalse(is_reached(start))
        self.assertEqual((type(x), x.shape, x.dtype), (teamla.CudaArray, self.x.shape, self.x.dtype))
        self.assert_same_bits(cuda.as_cuda_array(x).copy_to_host(), self.x)
        with self.assertRaisesRegex(TypeError, "get"):
            pickle.dumps(x)

    def test_it_is_lent_by_dlpack(self):
        class Old:
            __dlpack_device__ = lambda _: x.__dlpack_device__()  # noqa: E731
            __dlpack__ = lambda _, stream, **__: x.__dlpack__(stream=stream)  # noqa: E731

        for is_old in (False, True):
            x, stream, values = self.pending(), new_stream(), np.empty_like(self.x)
            view, watch = StridedMemoryView.from_dlpack(Old() if is_old else x, int(stream)), weakref.ref(x)
            self.assertEqual((view.shape, view.strides, view.dtype), (self.x.shape, (2 * N, 2, 1), self.x.dtype))
            self.assertEqual((view.device_id, view.is_device_accessible, view.readonly), (0, True, False))
            with self.assertRaises(BufferError):
                x.__dlpack__(dl_device=(1, 0))
            x.__dlpack__()
            x = None
            checked(driver.cuMemcpyDtoHAsync(values.ctypes.data, view.ptr, values.nbytes, int(stream)))
            self.assert_same_bits(values, self.x)
            self.assertIsNotNone(watch())
            del view
            self.assertIsNone(watch())

    def test_dlpack_alone_serves(self):
        class Old(Lent):
            def __dlpack__(self, stream):
                return super().__dlpack__(stream=stream)

        b = self.put(self.b)
        for a in Lent(self.a), Lent(self.a, read_only_view), Lent(self.a.mT, np.matrix_transpose), Old(self.a):
            references = sys.getrefcount(a.values)
            self.assert_same_bits(linalg.solve(a, b, info=self.codes(3)).get(), self.x)
            self.assertEqual(sys.getrefcount(a.values), references)
        out = Lent(self.b)
        linalg.solve(self.put(self.a), b, out=out)
        checked(driver.cuStreamSynchronize(0))
        self.assert_same_bits(out.values, self.x)

    def test_complex_goes_both_ways(self):
        a, b = self.a + 1j * self.a[::-1].mT / 9, self.b * (1 - 2j)
        a[1, 0, 0] = complex(1, np.nan)
        x = linalg.solve(Lent(a), Foreign(b, self.stream, np.flip))
        self.assert_same_bits(x.get(), linalg.solve(a, np.flip(b)))
        self.assertEqual(StridedMemoryView.from_dlpack(x, 1).dtype, np.complex128)

    def test_an_array_namespace_makes_the_results(self):
        class Standard(Lent):
            __cuda_array_interface__ = {"version": 2}  # which tells nothing of its stream

            def __array_namespace__(self):
                return self

            def from_dlpack(self, array):
                return StridedMemoryView.from_dlpack(array, 1)

        x = linalg.solve(Standard(self.a), self.b)
        self.assertIsInstance(x, StridedMemoryView)
        self.assert_same_bits(x.exporting_obj.get(), self.x)


if __name__ == "__main__":
    unittest.main()
