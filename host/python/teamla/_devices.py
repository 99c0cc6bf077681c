"""Which device runs a call on host arrays, and the contexts that threads and processes keep for it."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from ctypes import byref, c_int64, c_void_p, sizeof
from dataclasses import dataclass

from ._library import DeviceInfo, check, library


@dataclass(frozen=True)
class Device:
    name: str
    platform: str
    driver: str
    kind: str  # "host", "cpu", "gpu" or "other"
    has_float64: bool
    compute_units: int


def _describe(function: Callable[..., int], which: object) -> Device:
    info = DeviceInfo(size=sizeof(DeviceInfo))
    check(function(which, byref(info)))
    name, platform, driver = (text.decode(errors="replace") for text in (info.name, info.platform, info.driver))
    kind = ("host", "cpu", "gpu", "other")[info.kind]
    return Device(name, platform, driver, kind, bool(info.has_f64), info.compute_units)


def devices() -> list[Device]:
    """All OpenCL devices and, last, the CPU back end. This starts the drivers."""
    count = c_int64()
    check(library.tla_device_count(byref(count)))
    return [_describe(library.tla_describe_device, c_int64(index)) for index in range(count.value)]


class Context:
    """A tla_context from tla_open or tla_adopt, which lasts until nothing refers to it."""

    def __init__(self, create: Callable[..., int], origin: object) -> None:
        self.handle = c_void_p()
        check(create(byref(self.handle), origin))
        weakref.finalize(self, library.tla_close, self.handle).atexit = False  # a daemon thread may be using it
        self.device = _describe(library.tla_describe, self.handle)


class _Contexts:
    """Threads share an OpenCL device, where calls run one at a time anyway. On the CPU back end they need not."""

    def __init__(self) -> None:
        self._opening = threading.Lock()
        self._shared: dict[str, Context] = {}
        self._threads = threading.local()

    def host(self) -> Context:
        try:
            host: Context = self._threads.host
        except AttributeError:
            host = self._threads.host = Context(library.tla_open, b"host")
        return host

    def named(self, name: str) -> Context:
        with self._opening:
            if name not in self._shared:
                self._shared[name] = Context(library.tla_open, name.encode())
        context = self._shared[name]
        return self.host() if context.device.kind == "host" else context

    def after_fork(self) -> None:
        self._opening = threading.Lock()
        self._shared = {}


_contexts = _Contexts()
os.register_at_fork(after_in_child=_contexts.after_fork)
_chosen = ContextVar("teamla's device", default=os.environ.get("TEAMLA_DEVICE") or None)


@contextmanager
def use_device(device: str | int) -> Iterator[Device]:
    """Within the block, this thread's calls on host arrays run on that device.

    It is "host", "cpu", "gpu", an index into devices(), or part of a device's or platform's name.
    """
    if not isinstance(device, str | int):
        raise TypeError(f"A device is given by a name or an index, not by a {type(device).__name__}")
    context = _contexts.named(str(device))
    previous = _chosen.set(str(device))
    try:
        yield context.device
    finally:
        _chosen.reset(previous)


def context_for_host_arrays() -> Context:
    name = _chosen.get()
    return _contexts.named(name) if name else _contexts.host()
