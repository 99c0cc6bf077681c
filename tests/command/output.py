"""An output file is replaced whole or not at all, and a terminal shows progress."""

import os
import pty
import resource
import subprocess
import unittest
from pathlib import Path

from harness import TEAMLA, CommandTest, np


class Output(CommandTest):
    def setUp(self):
        super().setUp()
        self.save("a.npy", [[3.0]])
        self.save("x.mtx", "precious")

    def assert_intact(self):
        self.assertEqual(Path("x.mtx").read_text(), "precious")
        self.assertEqual(list(Path().glob(".*")), [])

    def test_a_failed_matrix_writes_nothing(self):
        run = self.teamla("inv", self.save("zero.npy", [[0]]), "-o", "x.mtx", status=1)
        self.assertIn("x.mtx was not written", run.stderr)
        self.assert_intact()

    def test_bad_destinations(self):
        self.save("batch.npy", np.ones((2, 1, 1)))
        os.mkdir("folder.npy")
        os.symlink("loop.npy", "loop.npy")
        os.symlink("missing/x.npy", "astray.npy")
        for line, *phrases in [
            ("inv a.npy -o x.xls", "x.xls", ".csv, .mtx or .npy"),
            ("inv a.npy -o missing/x.mtx", "missing/x.mtx", "No such file"),
            ("inv a.npy -o folder.npy", "not a regular file"),
            ("inv a.npy -o loop.npy", "symbolic links"),
            ("inv a.npy -o astray.npy", "astray.npy", "No such file"),
            ("inv batch.npy -o x.mtx", "use .npy"),
            ("inv batch.npy -o x.csv", "use .npy"),
            ("eigh a.npy -o x.mtx --vectors ./x.mtx", "both"),
            ("eigh a.npy -o x.mtx --vectors missing/v.mtx", "missing/v.mtx"),
        ]:
            with self.subTest(line):
                self.assert_refused(line.split(), *phrases)
                self.assert_intact()

    def test_a_failed_write_of_the_second_file_keeps_the_first(self):
        def limit_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        self.save("a.npy", np.diag(np.arange(50)))
        run = self.teamla("eigh", "a.npy", "-o", "x.mtx", "--vectors", "v.npy", status=2, preexec_fn=limit_size)
        self.assertIn("v.npy: File too large", run.stderr)
        self.assertFalse(Path("v.npy").exists())
        self.assert_intact()

    def test_links_and_permissions_are_kept(self):
        os.chmod("x.mtx", 0o640)
        os.symlink("x.mtx", "link.mtx")
        self.teamla("inv", "a.npy", "-o", "link.mtx")
        self.assertTrue(Path("link.mtx").is_symlink())
        self.assertIn("0.333", Path("x.mtx").read_text())
        self.assertEqual(os.stat("x.mtx").st_mode & 0o777, 0o640)
        self.teamla("inv", "a.npy", "-o", "new.npy", umask=0o002)
        self.assertEqual(os.stat("new.npy").st_mode & 0o777, 0o664)

    def test_dangling_links_are_written_through(self):
        os.mkdir("folder")
        os.symlink(os.path.abspath("folder/second.npy"), "first.npy")
        os.symlink("target.npy", "folder/second.npy")
        self.assert_refused("eigh a.npy -o first.npy --vectors folder/target.npy".split(), "both")
        self.teamla("inv", "a.npy", "-o", "first.npy")
        self.assertTrue(Path("first.npy").is_symlink() and Path("folder/second.npy").is_symlink())
        self.assert_same(np.load("folder/target.npy"), [[1 / 3]])

    def test_the_output_may_be_the_input(self):
        self.teamla("inv", "a.npy", "-o", "a.npy")
        self.assert_same(np.load("a.npy"), [[1 / 3]])

    def test_a_full_standard_output(self):
        with open("/dev/full", "wb") as full:
            self.assertIn("standard output", self.teamla("inv", "a.npy", status=2, stdout=full).stderr)

    def test_progress_on_a_terminal(self):
        """The input is held back until the progress line has appeared."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
        with subprocess.Popen([TEAMLA, "det", "/dev/stdin"], **pipes) as process:
            os.close(terminal)
            shown = b""
            while b" s" not in shown:
                shown += os.read(screen, 100)
            self.assertRegex(shown, rb"\r\x1b\[Kreading, \d+ s")
            self.assertEqual(process.communicate(Path("a.npy").read_bytes())[0], b"3\n")
        while b"device" not in shown:
            shown += os.read(screen, 100)
        self.assertIn(b"\r\x1b[Kdevice", shown)


unittest.main()
