"""Tuning values change no bit where they are allowed, and fail the build where they are not.

Usage: tuning.py BUILD_FOLDER C_COMPILER [Constraints | Sweep]
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, COMPILER = Path(sys.argv.pop(1)), sys.argv.pop(1)

# One build tries a value of each at once: the least, some that are no power of two, and the most.
CPU = {
    "VECTOR_BYTES": [32, 16, 64],
    "TEAM_LOCAL_BYTES": [131072, 131136, 524288],
    "BLOCK": [32, 64, 4096],
    "DEPTH": [16, 48, 560],
    "PACKED_BYTES": [1024, 20000, 1 << 24],
    "UNPACKED_COLS": [0, 7, 4096],
    "SOLVE_LEAF": [8, 16, 4096],
    "CHOLESKY_LEAF": [16, 32, 128],
    "LU_LOOKAHEAD": [0, 37, 1000],
    "CHOLESKY_LOOKAHEAD": [0, 37, 1000],
    "PRELOAD_BYTES": [0, 1000, 1 << 30],
}
GPU = {
    "TEAM_LOCAL_BYTES": [24576, 24576, 49152],
    "BLOCK": [32, 64, 4096],
    "DEPTH": [4, 8, 16],
    "SHARE": [4, 8, 8],
    "TILE_ROWS": [2, 4, 8],
    "TILE_VECTORS": [2, 2, 4],
}
REFUSED = {
    0: ["BLOCK=96", "BLOCK=16", "SOLVE_LEAF=20", "CHOLESKY_LEAF=48", "CHOLESKY_LEAF=256", "DEPTH=24", "DEPTH=1024",
        "VECTOR_BYTES=8", "PACKED_BYTES=100", "TEAM_LOCAL_BYTES=65536", "LU_LOOKAHEAD=-1"],
    1: ["BLOCK=96", "TILE_ROWS=6", "TILE_VECTORS=3", "DEPTH=24", "SHARE=2", "TEAM_LOCAL_BYTES=16384"],
}


def builds(cooperative, columns=(0, 1, 2)):
    profile = GPU if cooperative else CPU
    for column in columns:
        settings = {"COOPERATIVE": cooperative, **{name: values[column] for name, values in profile.items()}}
        yield [f"-DTLA_{name}={value}" for name, value in settings.items()]


def run(*command, **variables):
    return subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=False)


def preprocess(*options):
    return run(COMPILER, "-E", "-o", os.devnull, *options, ROOT / "include/teamla/kernel.h")


class Constraints(unittest.TestCase):
    def test_other_values_fail_the_build_by_name(self):
        for cooperative, settings in REFUSED.items():
            for setting in settings:
                with self.subTest(setting, cooperative=cooperative):
                    result = preprocess(f"-DTLA_COOPERATIVE={cooperative}", f"-DTLA_{setting}")
                    self.assertNotEqual(result.returncode, 0)
                    self.assertRegex(result.stderr, f"error.*TLA_{setting.split('=')[0]}")

    def test_the_swept_values_are_allowed(self):
        for options in [*builds(0), *builds(1)]:
            self.assertEqual(preprocess(*options).stderr, "", options)

    def test_each_value_that_a_build_may_define_is_swept(self):
        for files, swept in [(["profile/cpu.h", "profile.h"], CPU), (["profile/gpu.h"], GPU)]:
            text = "".join((ROOT / "kernels/core" / file).read_text() for file in files)
            self.assertEqual(set(re.findall(r"#ifndef TLA_(\w+)", text)) - {"COOPERATIVE", *swept}, set())


class Sweep(unittest.TestCase):
    """Each column costs builds, so the seed draws one."""

    seed = os.environ.get("TEAMLA_TEST_SEED", "0")
    columns = (0, 1, 2) if seed == "all" else (int(seed) % 3,)

    def succeed(self, *command, **variables):
        result = run(*command, **variables)
        if result.returncode == 77:
            self.skipTest(result.stderr)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_host_keeps_its_hashes(self):
        """Its assertions are on, so each build also keeps within its local memory."""
        folder = BUILD / "tuning"
        fma = ["-mavx2", "-mfma"] if {"avx2", "fma"} <= set(Path("/proc/cpuinfo").read_text().split()) else []
        for options in builds(0, self.columns):
            with self.subTest(" ".join(options)):
                kernels = ";".join(["-O1", "-w", "-UNDEBUG", *fma, *options])
                self.succeed("cmake", "-S", ROOT, "-B", folder, "-DTEAMLA_TESTS=ON", "-DTEAMLA_INSTRUCTIONS=portable",
                             f"-DTEAMLA_KERNEL_OPTIONS={kernels}", "-DCMAKE_BUILD_TYPE=None", CC=COMPILER,
                             CMAKE_GENERATOR="Ninja")
                self.succeed("cmake", "--build", folder, "--parallel", "1", "--target", "host_hashes")
                self.succeed(folder / "bin/host_hashes", "--sample")

    def test_a_whole_team_keeps_the_hosts_bits(self):
        """The simulator also sees a team leave its local memory."""
        for options in builds(1, self.columns):
            with self.subTest(" ".join(options)):
                self.succeed(BUILD / "bin/simulate", Path(__file__).with_name("check-device"), BUILD / "bin/teamla", "16",
                             "--float", "--team", "32", "solve", "solve_spd", "lstsq", "block_sum_weighted",
                             TEAMLA_BUILD_OPTIONS=" ".join(options), TEAMLA_SIM_PTXAS="0")


unittest.main()
