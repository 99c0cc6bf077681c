"""Dense linear algebra on stacks of matrices, with the same bits on every device.

teamla.linalg stands in for numpy.linalg and teamla.scipy for scipy.linalg, and teamla.mixed takes lists of matrices of
any sizes. teamla.opencl and teamla.torch need PyOpenCL and PyTorch, so they are imported only on request.
"""

from . import _native, linalg, mixed, scipy
from ._cuda import CudaArray
from ._devices import Device, devices, use_device
from ._extras import (
    PolarResult,
    RefinedResult,
    expmh,
    logmh,
    polar,
    powmh,
    rsqrtmh,
    solve_block_tridiagonal_spd,
    solve_refined,
    solve_triangular,
    solve_tridiagonal,
    sqrtmh,
)
from ._factors import LDL, LU, QR, Cholesky
from ._failures import DeviceError

__version__ = _native.version()
__all__ = [
    "LDL",
    "LU",
    "QR",
    "Cholesky",
    "CudaArray",
    "Device",
    "DeviceError",
    "PolarResult",
    "RefinedResult",
    "devices",
    "expmh",
    "linalg",
    "logmh",
    "mixed",
    "polar",
    "powmh",
    "rsqrtmh",
    "scipy",
    "solve_block_tridiagonal_spd",
    "solve_refined",
    "solve_triangular",
    "solve_tridiagonal",
    "sqrtmh",
    "use_device",
]
