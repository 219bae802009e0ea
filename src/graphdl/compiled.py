"""How hot loops are compiled and cached.

numba checks a cached function against its own file only, so a kernel must call no
kernel, and read no constant, of another file.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache


class _SharedCache(FunctionCache):
    """A cache that several processes may fill at once.

    Unlocked, two processes that save different signatures take the same file name, and
    one signature is later given the other's machine code.
    """

    def _lock(self) -> FileLock:
        return FileLock(Path(self.cache_path) / "numba.lock")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._lock():
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with self._lock():
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile like `numba.njit`, without the GIL and with a disk cache."""
    if function is None:
        return lambda function: kernel(function, **options)
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _SharedCache(function)
    return dispatcher
