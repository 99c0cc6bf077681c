"""Signals, on an OpenCL device if there is one: a driver may have put handlers of its own on them."""

import os
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import TEAMLA, CommandTest, np

COLUMNS = 1_000_000  # enough to be caught writing

if subprocess.run([TEAMLA, "devices", "--device", "cpu"], capture_output=True, check=False).returncode == 0:
    os.environ.setdefault("TEAMLA_DEVICE", "cpu")


class Signals(CommandTest):
    def signal_while_writing(self, number, disposition):
        def prepare():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(number, disposition)

        names = self.save("a.npy", [[3.0]]), self.save("b.npy", np.ones((1, COLUMNS)))
        self.save("x.mtx", "precious")
        with subprocess.Popen([TEAMLA, "solve", *names, "-o", "x.mtx"], preexec_fn=prepare) as process:
            while process.poll() is None and not list(Path().glob(".*")):
                time.sleep(0.005)
            process.send_signal(number)
        self.assertEqual(list(Path().glob(".*")), [])
        return process.returncode

    def test_an_interruption_leaves_nothing(self):
        for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGXCPU:
            with self.subTest(number.name):
                self.assertEqual(self.signal_while_writing(number, signal.SIG_DFL), -number)
                self.assertEqual(Path("x.mtx").read_text(), "precious")

    def test_an_ignored_signal_stays_ignored(self):
        """As nohup and a shell's background jobs have them."""
        for number in signal.SIGHUP, signal.SIGINT:
            with self.subTest(number.name):
                self.assertEqual(self.signal_while_writing(number, signal.SIG_IGN), 0)
                self.assertEqual(Path("x.mtx").read_text().count("0.33333333333333331"), COLUMNS)


unittest.main()
