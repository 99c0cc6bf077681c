"""Devices, threads, forks and Ctrl-C. What depends on a process's past runs in a new one."""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from support import Case

import teamla
from teamla import linalg

os.environ.pop("TEAMLA_DEVICE", None)  # for the new processes


def large_solve(seed):
    """Enough for several threads. All tests here use this size, so a driver builds one kernel."""
    random = np.random.default_rng(seed)
    return linalg.solve(random.normal(size=(300, 40, 40)), random.normal(size=40))


def on_the_host(seed):
    with teamla.use_device("host"):
        return large_solve(seed)


def libraries():
    return {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if ".so" in line}


def in_a_new_process(scenario, **environment):
    command = [sys.executable, "-c", f"import test_process; test_process.{scenario.__name__}()"]
    subprocess.run(command, cwd=Path(__file__).parent, env=os.environ | environment, check=True, timeout=600)


def no_call_on_arrays_starts_a_driver():
    np.random.default_rng()
    before = libraries()
    a = np.eye(8) + np.ones((10, 1, 1))
    for function in (linalg.inv, linalg.cholesky, linalg.eigh, linalg.svd, linalg.qr, teamla.mixed.inv):
        function(a)
    large_solve(0)
    assert libraries() == before and not {"torch", "pyopencl"} & set(sys.modules)
    assert (len(teamla.devices()) > 1) == (libraries() != before)


def a_named_device_is_used_for_all():
    try:
        linalg.inv(np.eye(2))
    except teamla.DeviceError as error:
        assert "no such thing" in str(error)
    else:
        raise AssertionError("TEAMLA_DEVICE was ignored")


def pools_get_the_parents_bits():
    expected = [large_solve(seed) for seed in range(3)]
    stop = threading.Event()

    def keep_calling(call):
        while not stop.is_set():
            call(0)

    with ThreadPoolExecutor() as threads:  # so that the forks catch calls under way
        busy = [threads.submit(keep_calling, call) for call in (large_solve, on_the_host)]
        try:
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    np.testing.assert_array_equal(pool.map_async(large_solve, range(3)).get(300), expected)
        finally:
            stop.set()
    assert not any(future.exception() for future in busy)


def solve_on_a_cpu():
    with teamla.use_device("cpu"):
        return large_solve(0)


def a_fork_cannot_name_its_parents_device():
    solve_on_a_cpu()
    with multiprocessing.get_context("fork").Pool(1) as pool, unittest.TestCase().assertRaisesRegex(teamla.DeviceError, "spawn"):
        pool.apply_async(solve_on_a_cpu).get(300)


def a_fork_avoids_pyopencls_driver():
    import pyopencl

    pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False)).finish()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(large_solve, [0]).get(300), on_the_host(0))


def interrupt_a_batch(stack, dtype):
    """The batch would take a minute. Another thread sees it start, which it could not do under the GIL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    expected = large_solve(0)
    entries = np.random.default_rng(0).normal(size=sum(stack) + 1600).astype(dtype)
    a = np.lib.stride_tricks.as_strided(entries, (*stack, 40, 40), np.multiply([*[1] * len(stack), 40, 1], entries.itemsize))
    info = np.full(stack, -1, np.int32)

    def interrupt():
        while info.flat[0] < 0:
            os.sched_yield()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with unittest.TestCase().assertRaises(KeyboardInterrupt):
        linalg.solve(a, np.ones(40, dtype), info=info)
    assert np.count_nonzero(info >= 0) < info.size / 4
    np.testing.assert_array_equal(large_solve(0), expected)


def ctrl_c_ends_a_batch():
    """As one call of the library, as a loop of short ones, and in converted pieces."""
    for stack, dtype in [((4_000_000,), "f8"), ((160,) * 3, "f8"), ((4_000_000,), "f4")]:
        interrupt_a_batch(stack, dtype)


def a_signals_handler_may_call():
    found = []
    signal.signal(signal.SIGALRM, lambda *_: found.append(linalg.solve(2 * np.eye(2), np.ones(2)).tolist()) or sys.exit())
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with unittest.TestCase().assertRaises(SystemExit):
        linalg.svdvals(np.broadcast_to(np.random.default_rng(0).normal(size=(200, 200)), (100_000, 200, 200)))
    assert found == [[0.5, 0.5]]


def pieces_go_on_after_a_fork_and_at_exit():
    a = np.float32(np.eye(4) * np.full((100_000, 1, 1), 2))
    expected = linalg.inv(a)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(linalg.inv, [a]).get(300), expected)
    status = [1]
    atexit.register(lambda: os._exit(status[0]))
    atexit.register(lambda: status.insert(0, int((linalg.inv(a) != expected).any())))


class Process(Case):
    def need_a_cpu(self):
        if not any(device.kind == "cpu" for device in teamla.devices()):
            self.skipTest("there is no OpenCL CPU")

    def test_drivers(self):
        in_a_new_process(no_call_on_arrays_starts_a_driver)
        with tempfile.TemporaryDirectory() as no_drivers:
            in_a_new_process(no_call_on_arrays_starts_a_driver, OCL_ICD_VENDORS=no_drivers)

    def test_each_device_gives_the_same_bits(self):
        self.need_a_cpu()
        self.assert_same_bits(solve_on_a_cpu(), on_the_host(0))

    def test_choosing(self):
        devices = teamla.devices()
        self.assertEqual((devices[-1].kind, devices[-1].has_float64), ("host", True))
        for name in ("host", len(devices) - 1):
            with teamla.use_device(name) as device:
                self.assertEqual(device, devices[-1])
        with self.assertRaisesRegex(teamla.DeviceError, "the devices are"), teamla.use_device("no such thing"):
            pass
        with self.assertRaisesRegex(TypeError, "name or an index"), teamla.use_device(None):
            pass
        in_a_new_process(a_named_device_is_used_for_all, TEAMLA_DEVICE="no such thing")

    def test_threads(self):
        expected = [on_the_host(seed) for seed in range(4)]
        with ThreadPoolExecutor(4) as threads:
            for call in (large_solve, on_the_host):
                self.assert_same_bits(list(threads.map(call, [*range(4)] * 3)), expected * 3)

    def test_a_call_releases_the_gil(self):
        """One call of the library does the whole batch here, and another thread gets to see it half done."""
        a, info, stop = self.general(500, 40, 40), np.empty(500, np.int32), threading.Event()

        def solve():
            with teamla.use_device("host"):
                while not stop.is_set():
                    info[0], info[-1] = -1, -1
                    linalg.solve(a, np.ones(40), info=info)

        info[...] = -1
        with ThreadPoolExecutor() as threads:
            solving = threads.submit(solve)
            seen = any(info[::499].tolist() == [0, -1] for _ in range(50_000_000))
            stop.set()
        self.assertTrue(seen and not solving.exception())

    def test_multiprocessing(self):
        in_a_new_process(pools_get_the_parents_bits)
        in_a_new_process(pieces_go_on_after_a_fork_and_at_exit)

    def test_forks_after_a_driver_has_started(self):
        self.need_a_cpu()
        in_a_new_process(a_fork_cannot_name_its_parents_device)
        in_a_new_process(a_fork_avoids_pyopencls_driver)

    def test_ctrl_c(self):
        in_a_new_process(ctrl_c_ends_a_batch)
        in_a_new_process(a_signals_handler_may_call)
        self.need_a_cpu()
        in_a_new_process(ctrl_c_ends_a_batch, TEAMLA_DEVICE="cpu")


if __name__ == "__main__":
    unittest.main()
