#!/usr/bin/env python3
"""Runs the kernel in newton_step.cu from CuPy. Usage: from_cupy.py [PATH/libteamla.so]"""

import sys
from ctypes import CDLL, c_char_p
from pathlib import Path

import cupy as cp  # type: ignore[import-not-found]
import numpy as np

BATCH, N, BLOCK = 200, 50, 64

teamla = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libteamla.so.1")
teamla.tla_kernel_source.restype = c_char_p
source = Path(__file__).with_name("newton_step.cu").read_text()
source = source.replace("#include <teamla/kernel.h>", teamla.tla_kernel_source().decode())
# CuPy has NVRTC flush float's subnormals, which teamla refuses unless float is left out.
kernel = cp.RawKernel(source, "newton_step", options=("-DTLA_NO_F32",))

random = np.random.default_rng(1)
jacobians, residuals = random.normal(size=(BATCH, N, N)), random.normal(size=(BATCH, N, 1))
factors, steps = cp.asarray(jacobians), cp.asarray(residuals)
pivots, info = cp.empty((BATCH, N), np.int32), cp.empty(BATCH, np.int32)
kernel((BATCH,), (BLOCK,), (factors, pivots, info, steps, np.int32(N)))

if cp.asnumpy(info).any() or not np.allclose(cp.asnumpy(steps), np.linalg.solve(jacobians, residuals), rtol=1e-8):
    sys.exit("The steps differ from NumPy's.")
print(f"All {BATCH} steps agree with NumPy's.")
