"""What calls on one CUDA device share: contexts, memory, the order between streams, and the kernel for copies."""

import threading
from collections import deque
from ctypes import addressof, byref, c_int, c_long, c_void_p, create_string_buffer
from functools import cache, cached_property, lru_cache

import numpy as np

from .. import _native as native
from .._nvrtc import load_pips_nvrtc
from .._places import Array, describe
from .._remote import Launches, copies_source
from ._driver import LEGACY, NOT_READY, call, library, new_handle
from ._views import View

_DISABLE_TIMING = 2  # CU_EVENT_DISABLE_TIMING
_BLOCK = 256  # threads


class Gpu:
    def __init__(self, ordinal: int) -> None:
        load_pips_nvrtc()
        self.ordinal = ordinal
        self._lasting = native.adopt_cuda(ordinal, LEGACY)  # the library keeps its kernels while any context is open
        self.device = describe(self._lasting)
        self.context_for = lru_cache(maxsize=64)(lambda stream: native.adopt_cuda(ordinal, stream))
        handle = c_int()
        call("cuDeviceGet", byref(handle), ordinal)
        self._primary = new_handle("cuDevicePrimaryCtxRetain", handle)
        self._held: deque[tuple[c_void_p, object]] = deque()
        self._holding = threading.RLock()

    def __enter__(self) -> None:
        """Within the block, its primary context is the thread's current one."""
        call("cuCtxPushCurrent_v2", self._primary)

    def __exit__(self, *_: object) -> None:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))

    @cached_property
    def own_stream(self) -> int:
        """It lasts, which a caller's need not. The default stream keeps order with it."""
        with self:
            return new_handle("cuStreamCreate", 0).value or 0

    def _event_after(self, stream: int) -> c_void_p:
        event = new_handle("cuEventCreate", _DISABLE_TIMING)
        call("cuEventRecord", event, c_void_p(stream))
        return event

    def order(self, earlier: int, later: int) -> None:
        """What one stream gets from now on follows what the other has. The host waits for neither."""
        if earlier != later:
            with self:
                event = self._event_after(earlier)
                call("cuStreamWaitEvent", c_void_p(later), event, 0)
                call("cuEventDestroy_v2", event)

    def hold(self, owners: object, stream: int) -> None:
        """Keeps them alive until `let_go` finds the stream past this point."""
        with self:
            self._held.append((self._event_after(stream), owners))

    def let_go(self) -> None:
        if self._held:
            with self._holding, self:
                while self._held and library().cuEventQuery(self._held[0][0]) != NOT_READY:
                    library().cuEventDestroy_v2(self._held.popleft()[0])

    def download(self, view: View, stream: int) -> Array:
        if not view.size:
            return np.empty(view.shape, view.dtype)
        first, end = view.bounds()
        memory = np.empty(end - first, np.uint8)
        native.cuda_transfer(self.context_for(stream), first, memory.ctypes.data, memory.size, True)
        self.let_go()
        return np.ndarray(view.shape, view.dtype, memory, view.address - first, view.strides)

    @cached_property
    def _copy_kernel(self) -> c_void_p:
        module = new_handle("cuModuleLoadDataEx", native.cuda_compile(self._lasting, copies_source()), 0, None, None)
        return new_handle("cuModuleGetFunction", module, b"copy")

    def launch_copies(self, source: int, target: int, launches: Launches, stream: int) -> None:
        grid = -(-launches.items // _BLOCK), 1, 1, _BLOCK, 1, 1
        job = create_string_buffer(launches.job)
        with self:
            for read, written in launches.starts:
                values = c_void_p(source), c_long(read), c_void_p(target), c_long(written), job
                parameters = (c_void_p * len(values))(*map(addressof, values))
                call("cuLaunchKernel", self._copy_kernel, *grid, 0, c_void_p(stream), parameters, None)


gpu_at = cache(Gpu)


class Memory:
    """It is taken in the order of one stream, and given back in that of another, which `keeper` keeps alive."""

    address = 0

    def __init__(self, gpu: Gpu, size: int, taken_in: int, freed_in: int, keeper: object = None) -> None:
        self._keeper, self._context = keeper, gpu.context_for(freed_in)
        self._release = native.cuda_release  # the module's names may be gone when Python exits
        if size:
            self.address = native.cuda_allocate(gpu.context_for(taken_in), size)

    def __del__(self) -> None:
        if self.address:
            self._release(self._context, self.address)
