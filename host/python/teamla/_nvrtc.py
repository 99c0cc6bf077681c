"""pip puts CUDA's compiler where the loader does not look. The library finds one that is already loaded."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def load_pips_nvrtc() -> None:
    if not os.environ.get("TEAMLA_NVRTC"):
        for folder in sys.path:
            for name in ("libnvrtc-builtins.so.*", "libnvrtc.so.*"):
                for file in Path(folder, "nvidia").glob(f"*/lib/{name}"):
                    with suppress(OSError):  # the library then says what is missing
                        ctypes.CDLL(str(file))
