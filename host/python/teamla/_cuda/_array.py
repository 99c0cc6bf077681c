"""The results of calls on arrays whose library teamla cannot ask for new ones."""

from typing import Any, NoReturn

from .. import _native as native
from .._places import Array, DType, Shape
from ._driver import LEGACY
from ._gpus import gpu_at
from ._views import View

DL_CUDA, DL_CUDA_MANAGED = 2, 13  # DLDeviceType
DL_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}  # NumPy's letter for each DLDataTypeCode

_DL_CODES = {kind: code for code, kind in DL_KINDS.items()}
_NO_STREAM = -1


class CudaArray:
    """A dense, row-major result in CUDA's memory. Any library takes it by DLPack or __cuda_array_interface__."""

    def __init__(self, view: View) -> None:
        self._view = view

    @property
    def shape(self) -> Shape:
        return self._view.shape

    @property
    def dtype(self) -> DType:
        return self._view.dtype

    def get(self) -> Array:
        """A copy on the host. It waits for the values."""
        return gpu_at(self._view.origin.ordinal).download(self._view, self._view.origin.stream)

    def __repr__(self) -> str:
        return f"<teamla.CudaArray of shape {self.shape} and type {self.dtype}, on cuda:{self._view.origin.ordinal}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A teamla.CudaArray cannot be pickled or copied: use its get()")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        data, stream = (self._view.address, False), self._view.origin.stream
        return dict(version=3, shape=self.shape, strides=None, typestr=self.dtype.str, data=data, stream=stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DL_CUDA, self._view.origin.ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("A teamla.CudaArray lends only its own memory: for a copy on the host, use its get()")
        origin, address = self._view.origin, self._view.address
        if stream != _NO_STREAM:
            gpu_at(origin.ordinal).order(origin.stream, stream or LEGACY)
        code, bits = _DL_CODES[self.dtype.kind], 8 * self.dtype.itemsize
        is_versioned = max_version is not None and max_version[0] >= 1
        return native.make_dlpack(self, address, origin.ordinal, code, bits, self.shape, is_versioned)
