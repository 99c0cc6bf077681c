"""Installs the package in three ways, each into a clean virtual environment, and runs it with no OpenCL driver.

The library is compiled once, in its cheapest build: ccache serves the second build.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import teamla

ROOT = Path(__file__).resolve().parents[2]
BUILD = ["--config-settings=build-dir=build", "--config-settings=cmake.define.TEAMLA_INSTRUCTIONS=portable"]
REPORT = """
import importlib.metadata, pathlib, numpy, teamla
assert teamla.linalg.solve([[2, 1], [1, 1]], [4, 3]).tolist() == [1, 2]
assert (teamla.linalg.inv(numpy.eye(4) * numpy.full((100000, 1, 1), 2)) == numpy.eye(4) / 2).all()
assert [device.kind for device in teamla.devices()] == ["host"]
assert teamla.scipy.det(numpy.eye(2)) == 1
assert all(pathlib.Path(teamla.__file__).with_name(name).exists() for name in ("py.typed", "copies.cl", "torch"))
required = [package for package in importlib.metadata.requires("teamla") if "extra" not in package]
loader = next(line.split()[-1] for line in open("/proc/self/maps") if "libOpenCL" in line)
print(teamla.__version__, importlib.metadata.version("teamla"), teamla.__file__, loader, *required)
"""


class Packaging(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        (cls.work / "no-drivers").mkdir()
        for name in ("PYTHONPATH", "TEAMLA_DEVICE", "OCL_ICD_FILENAMES"):
            os.environ.pop(name, None)
        os.environ.update(OCL_ICD_VENDORS=str(cls.work / "no-drivers"), PIP_DISABLE_PIP_VERSION_CHECK="1")
        os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"  # for patchelf
        if shutil.which("ccache"):
            os.environ.update(CMAKE_C_COMPILER_LAUNCHER="ccache", CCACHE_DIR=str(cls.work / "ccache"))
            os.environ.update(TMPDIR=str(cls.work), CCACHE_BASEDIR=str(cls.work))

        cls.checkout = cls.work / "checkout"  # with what is not yet committed
        for name in cls.output_of("git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
            if (ROOT / name).exists():
                (cls.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, cls.checkout / name, follow_symlinks=False)
        for command in (["init", "--quiet"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "Test"]):
            cls.output_of("git", "-C", cls.checkout, *command)

    @classmethod
    def output_of(cls, *command):
        result = subprocess.run(command, cwd=cls.work, stdout=subprocess.PIPE, text=True)
        if result.returncode:
            raise AssertionError(f"{command} gave status {result.returncode}:\n{result.stdout}")
        return result.stdout

    def install_and_run(self, *source):
        """Returns whether the ICD loader came with the package."""
        environment = self.work / self.id()
        python = environment / "bin/python"
        self.output_of(sys.executable, "-m", "venv", "--without-pip", environment)
        self.output_of(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *source)
        version, packaged_version, module, loader, *required = self.output_of(python, "-c", REPORT).split()
        self.assertEqual((version, packaged_version, required), (teamla.__version__, teamla.__version__, ["numpy>=2"]))
        self.assertTrue(Path(module).is_relative_to(environment))
        return Path(loader).is_relative_to(environment)

    def test_checkout(self):
        self.install_and_run(*BUILD, self.checkout)

    def test_git_url(self):
        self.install_and_run(*BUILD, f"git+{self.checkout.as_uri()}")

    def test_wheel(self):
        self.output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "built", *BUILD, self.checkout)
        self.output_of(sys.executable, "-m", "auditwheel", "repair", "-w", "repaired", *self.work.glob("built/*.whl"))
        (wheel,) = self.work.glob("repaired/teamla-*-cp310-abi3-manylinux*.whl")
        self.assertTrue(self.install_and_run(wheel))


if __name__ == "__main__":
    unittest.main()
