"""Arrays in CUDA's memory. Nothing of NVIDIA's is loaded before a call gets one."""

from ._array import CudaArray
from ._producers import is_cuda, view_of
from ._stream import stream_of
from ._views import View

__all__ = ["CudaArray", "View", "is_cuda", "stream_of", "view_of"]
