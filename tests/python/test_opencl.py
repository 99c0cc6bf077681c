"""PyOpenCL arrays must get the host's bits, on their own queue. Few routines run here, since each costs a build."""

import sys
import unittest
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyopencl as cl
from pyopencl.array import Array, empty, to_device
from support import Case

import teamla
import teamla.opencl
from teamla import linalg
from teamla._remote import copies_source

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
DEVICES = [d for d in teamla.devices() if d.kind != "host" and d.has_float64]
if not DEVICES:
    print("SKIPPED: there is no OpenCL device with float64")
    sys.exit(77)
CONTEXT = cl.Context([next(d for p in cl.get_platforms() for d in p.get_devices() if d.name == DEVICES[0].name)])
queue = cl.CommandQueue(CONTEXT)


def fetched(results):
    if isinstance(results, tuple):
        return [fetched(result) for result in results]
    assert isinstance(results, Array) and results.queue == queue
    return results.get()


class Arrays(Case):
    def assert_as_on_the_host(self, function, *arrays):
        with teamla.use_device("host"):
            expected = function(*arrays)
        self.assert_same_bits(fetched(function(*(to_device(queue, a) for a in arrays))), expected)

    def test_a_miscompiled_copy_is_caught(self):
        planted = copies_source().replace("col > row;", "col < row;")
        own = cl.CommandQueue(cl.Context(CONTEXT.devices))
        a = to_device(own, np.eye(3))
        with patch("teamla.opencl.copies_source", lambda: planted), self.assertRaisesRegex(teamla.DeviceError, "copies"):
            linalg.cholesky(a, out=a)
        self.assert_same_bits(a.get(), np.eye(3))

    def test_solve(self):
        a, b = self.general(3, 1, 9, 9), self.sides(4, 9, 2)
        self.assert_as_on_the_host(linalg.solve, a, b)
        self.assert_as_on_the_host(linalg.solve, a, self.sides(9))
        self.assert_as_on_the_host(linalg.solve, a[0, 0], b[0])
        self.assert_as_on_the_host(linalg.solve, a[:0], b)
        self.assert_as_on_the_host(lambda a: linalg.solve(a, b), a)

    def test_views(self):
        a, b = np.pad(self.general(6, 9, 9), 1), self.sides(6, 9, 4)
        self.assert_as_on_the_host(lambda a, b: linalg.solve(a[1:-1:2, 1:-1, 1:-1], b[3:, :, 1:3]), a, b)

    def test_factors(self):
        a = self.general(3, 9, 9)
        self.assert_as_on_the_host(lambda a, b: teamla.LU(a).solve(b), a, self.sides(9))
        self.assert_as_on_the_host(linalg.inv, a)
        self.assert_as_on_the_host(linalg.slogdet, a)
        self.assert_as_on_the_host(linalg.det, a[0])

    def test_rcond_and_an_update(self):
        a = self.definite(3, 9, 9)
        self.assert_as_on_the_host(lambda a: teamla.LU(a).rcond(), a)
        self.assert_as_on_the_host(lambda a, v: teamla.Cholesky(a).update(v).inv(), a, self.sides(9))

    def test_float32_keeps_its_precision(self):
        a, b, info = np.float32(self.general(3, 9, 9) / 7), np.float32(self.sides(9)), empty(queue, 3, np.int32)
        a[1] = 0
        expected = linalg.solve(a, b, info=np.empty(3, np.int32), dtype=np.float32)
        self.assert_same_bits(linalg.solve(to_device(queue, a), b, info=info).get(), expected)

    def test_complex(self):
        a = self.general(3, 9, 9) + 1j * self.sides(3, 9, 9)
        a[1, 0, 0] = complex(1, np.nan)
        self.assert_as_on_the_host(lambda a: linalg.solve(a[:, 1:, 1:], np.arange(8)), a)

    def test_out(self):
        a, b = self.general(3, 9, 9), self.sides(3, 9, 4)
        matrices, sides, x = to_device(queue, a), to_device(queue, b), empty(queue, b.shape, b.dtype)
        expected = linalg.solve(a, b)
        self.assertIs(linalg.solve(matrices, sides, out=x), x)
        self.assert_same_bits(x.get(), expected)
        linalg.solve(matrices, sides[..., 1:3], out=sides[..., 2:])
        self.assert_same_bits(sides.get(), np.concatenate([b[..., :2], expected[..., 1:3]], -1))

    def test_triangles(self):
        a = self.general(2, 4, 6, 6)
        self.assert_as_on_the_host(lambda a: linalg.eigh(a[:, 1:, 1:, 1:]), a)
        self.assert_as_on_the_host(lambda a: linalg.eigh(a, "U"), a)
        self.assert_as_on_the_host(linalg.qr, self.general(3, 7, 4))

    def test_bands(self):
        parts, b = (self.sides(8), self.sides(4, 9) + 40, self.sides(8)), self.sides(9, 4)
        self.assert_as_on_the_host(lambda *a: teamla.solve_tridiagonal(*a[:3], a[3].T), *parts, b)
        solved = empty(queue, b.shape, b.dtype)
        teamla.solve_tridiagonal(*parts, to_device(queue, b).T, out=solved.T)
        self.assert_same_bits(solved.get().T, teamla.solve_tridiagonal(*parts, b.T))

        solve, (below, diagonal), b = teamla.solve_block_tridiagonal_spd, self.blocks(4, 3, 2), self.sides(4, 3, 2)
        self.assert_as_on_the_host(lambda a, d, b: solve(a.transpose((0, 1, 3, 2))[1:], d[1:], b[1:]), below, diagonal, b)
        self.assert_as_on_the_host(solve, *self.blocks(3, 1, 2), self.sides(3, 1, 2))

    def test_svd(self):
        for function in (linalg.svd, linalg.pinv, linalg.matrix_rank, linalg.cond):
            self.assert_as_on_the_host(function, self.general(3, 7, 4))

    def test_failures(self):
        a = self.general(3, 9, 9)
        a[1, 0, 0] = np.nan
        self.assert_as_on_the_host(linalg.solve, a, self.sides(9))
        self.assert_as_on_the_host(linalg.det, a)
        a[2] = 0
        with self.assertRaisesRegex(linalg.LinAlgError, r"matrix \[2\]$"):
            linalg.solve(to_device(queue, a), self.sides(9))

    def test_with_info_a_call_only_enqueues(self):
        """The matrices arrive from another queue after the call has returned, so it has read and copied nothing."""
        a, b = self.general(3, 9, 9), to_device(queue, self.sides(9))
        a[1] = 0
        source, late, info = to_device(queue, a), empty(queue, a.shape, a.dtype), empty(queue, 3, np.int32)
        expected = linalg.solve(source, b, info=info).get()
        gate, other = cl.UserEvent(CONTEXT), cl.CommandQueue(CONTEXT)
        late.add_event(cl.enqueue_copy(other, late.data, source.data, wait_for=[gate]))
        other.flush()
        x = linalg.solve(late, b, info=info.fill(-1))
        gate.set_status(cl.command_execution_status.COMPLETE)
        self.assert_same_bits(x.with_queue(other).get(), expected)
        np.testing.assert_array_equal(info.get(), [0, 1, 0])
        np.testing.assert_array_equal(np.isnan(expected), np.broadcast_to([[False], [True], [False]], (3, 9)))

    def test_refusals(self):
        a = to_device(queue, np.eye(2))
        for error, words, call in [
            (ValueError, "same queue", lambda: linalg.solve(a, a.with_queue(cl.CommandQueue(CONTEXT)))),
            (ValueError, "no queue", lambda: linalg.inv(a.with_queue(None))),
            (ValueError, "negative", lambda: linalg.inv(a[::-1])),
            (TypeError, "never converted", lambda: linalg.inv(to_device(queue, np.eye(2, dtype=np.int32)))),
            (TypeError, "never converted", lambda: linalg.solve(a, to_device(queue, np.eye(2) * 1j))),
            (TypeError, "on the host or the queue", lambda: linalg.inv(a, info=np.empty((), np.int32))),
            (TypeError, "only host arrays", lambda: teamla.scipy.det(a)),
            (TypeError, "only host arrays", lambda: teamla.mixed.inv([a])),
        ]:
            with self.assertRaisesRegex(error, words):
                call()


class Kernels(Case):
    def test_build(self):
        source = (EXAMPLES / "newton_step.cl").read_text()
        batch, n = 7, 11
        a, b = self.general(batch, n, n), self.sides(batch, n, 1)
        jacobians, steps = to_device(queue, a), to_device(queue, b)
        pivots, info = empty(queue, (batch, n), np.int32), empty(queue, batch, np.int32)

        program = teamla.opencl.build(queue, source)
        team = teamla.opencl.team_size(queue, n, batch)
        buffers = jacobians.data, pivots.data, info.data, steps.data
        program.newton_step(queue, (batch * team,), (team,), *buffers, np.int32(n))

        self.assert_same_bits(steps.get(), linalg.solve(a, b))

    def test_a_failed_build_shows_the_log(self):
        with self.assertRaisesRegex(teamla.DeviceError, "no_such_name"):
            teamla.opencl.build(queue, "__kernel void k(void) { NAME; }", "-DNAME=no_such_name")


if __name__ == "__main__":
    unittest.main()
