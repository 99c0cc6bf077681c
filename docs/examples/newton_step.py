#!/usr/bin/python3
"""Runs the kernel in newton_step.cl from PyOpenCL, on NumPy arrays. Usage: newton_step.py [PATH/libteamla.so]"""

import sys
from ctypes import CDLL, byref, c_char_p, c_int64, c_void_p
from pathlib import Path

import numpy as np
import pyopencl as cl
from pyopencl.array import empty, to_device

BATCH, N = 200, 50

teamla = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libteamla.so.1")
teamla.tla_last_error.restype = teamla.tla_kernel_source.restype = teamla.tla_build_options.restype = c_char_p
teamla.tla_queue.restype = c_void_p

# To start from a queue of your own, call tla_adopt(byref(ctx), c_void_p(queue.int_ptr)) instead.
ctx, team = c_void_p(), c_int64()
if teamla.tla_open(byref(ctx), None) or teamla.tla_team_size(ctx, c_int64(N), c_int64(BATCH), byref(team)):
    sys.exit(teamla.tla_last_error().decode())
if not teamla.tla_queue(ctx):
    print("This example needs an OpenCL device.", file=sys.stderr)
    sys.exit(77)
queue = cl.CommandQueue.from_int_ptr(teamla.tla_queue(ctx))

source = Path(__file__).with_suffix(".cl").read_text()
source = source.replace("#include <teamla/kernel.h>", teamla.tla_kernel_source().decode())
program = cl.Program(queue.context, source).build(teamla.tla_build_options(ctx).decode())

random = np.random.default_rng(1)
jacobians, residuals = random.normal(size=(BATCH, N, N)), random.normal(size=(BATCH, N, 1))
factors, steps = to_device(queue, jacobians), to_device(queue, residuals)
pivots, info = empty(queue, (BATCH, N), np.int32), empty(queue, BATCH, np.int32)
program.newton_step(
    queue, (BATCH * team.value,), (team.value,), factors.data, pivots.data, info.data, steps.data, np.int32(N)
)

if info.get().any() or not np.allclose(steps.get(), np.linalg.solve(jacobians, residuals), rtol=1e-8):
    sys.exit("The steps differ from NumPy's.")
print(f"All {BATCH} steps agree with NumPy's, on {queue.device.name}.")
teamla.tla_close(ctx)
