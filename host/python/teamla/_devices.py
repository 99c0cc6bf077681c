"""Which device runs a call on host arrays, and the contexts that threads and processes keep for it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import _native as native
from ._nvrtc import load_pips_nvrtc
from ._places import Device, Place, describe

__all__ = ["Device", "devices", "host_place", "one_core", "use_device"]


def devices() -> list[Device]:
    """All OpenCL devices, then CUDA's and, last, the CPU back end. This starts the drivers."""
    load_pips_nvrtc()
    return [describe(index) for index in range(native.device_count())]


class _Places:
    """Threads share an OpenCL device, where calls run one at a time anyway. On the CPU back end they need not."""

    def __init__(self) -> None:
        self._opening = threading.Lock()
        self._shared: dict[str, Place] = {}
        self._threads = threading.local()

    def current(self) -> Place:
        """This thread's, for host arrays."""
        chosen = _chosen.get()
        if chosen is not None:
            if isinstance(chosen, Place):
                return chosen
            if (shared := self.named(chosen)).device.kind != "host":
                return shared
        try:
            own: Place = self._threads.place
        except AttributeError:
            own = self._threads.place = Place(native.open_device("host"))
        return own

    @contextmanager
    def one_core(self) -> Iterator[Place]:
        """Within the block, this thread's calls run on the CPU back end with no helpers."""
        if not hasattr(self._threads, "alone"):
            self._threads.alone = Place(native.open_device("host", 1))
        previous = _chosen.set(self._threads.alone)
        try:
            yield self._threads.alone
        finally:
            _chosen.reset(previous)

    def named(self, name: str) -> Place:
        with self._opening:
            if name not in self._shared:
                if name != "host":
                    load_pips_nvrtc()
                self._shared[name] = Place(native.open_device(name))
        return self._shared[name]

    def after_fork(self) -> None:
        self._opening = threading.Lock()
        self._shared = {}


_places = _Places()
host_place, one_core = _places.current, _places.one_core
os.register_at_fork(after_in_child=_places.after_fork)
_chosen = ContextVar[str | Place | None]("teamla's device", default=os.environ.get("TEAMLA_DEVICE") or None)


@contextmanager
def use_device(device: str | int) -> Iterator[Device]:
    """Within the block, this thread's calls on host arrays run on that device.

    It is "host", "cpu", "gpu", "cuda", "cuda:1", an index into devices(), or part of a device's or platform's name.
    """
    if not isinstance(device, str | int):
        raise TypeError(f"A device is given by a name or an index, not by a {type(device).__name__}")
    place = _places.named(str(device))
    previous = _chosen.set(str(device))
    try:
        yield place.device
    finally:
        _chosen.reset(previous)
