"""Arrays in CUDA's memory. Nothing of NVIDIA's is loaded before a call gets one."""

from ._array import CudaArray
from ._producers import is_cuda, view_of
from ._stream import Stream
from ._views import View

__all__ = ["CudaArray", "Stream", "View", "is_cuda", "view_of"]
