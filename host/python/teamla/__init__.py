"""Dense linear algebra on stacks of matrices, with the same bits on every device.

teamla.linalg stands in for numpy.linalg, and teamla.mixed takes lists of matrices of any sizes. teamla.opencl and
teamla.torch need PyOpenCL and PyTorch, so they are imported only on request.
"""

from . import linalg, mixed
from ._devices import Device, devices, use_device
from ._extras import PolarResult, polar, solve_triangular
from ._factors import LDL, LU, QR, Cholesky
from ._library import DeviceError, version

__version__ = version()
__all__ = [
    "LDL",
    "LU",
    "QR",
    "Cholesky",
    "Device",
    "DeviceError",
    "PolarResult",
    "devices",
    "linalg",
    "mixed",
    "polar",
    "solve_triangular",
    "use_device",
]
