"""How hot loops are compiled and cached.

numba checks a cached function against its own file only, so a kernel must call no
kernel, and read no constant, of another file.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.cpu import CPUTargetOptions


def kernel(
    function: Callable[..., Any] | None = None, /, allocates: bool = True, **options: Any
) -> Any:
    """Compile like `numba.njit`, without the GIL, and with a disk cache if one can be written.

    `allocates=False` promises that the kernel makes no array, so it need count no references.
    """
    if function is None:
        return partial(kernel, allocates=allocates, **options)
    # numba has no public option for this. It only saves time, so a numba without it works too.
    if not allocates and hasattr(CPUTargetOptions, "_nrt"):
        options["_nrt"] = False
    jit = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        dispatcher: Any = jit(cache=True)
    except RuntimeError:  # numba found no folder that it may write to
        return jit()
    if dispatcher is not function:  # which it is under NUMBA_DISABLE_JIT
        lock = Path(dispatcher.stats.cache_path, f"{Path(function.__code__.co_filename).stem}.lock")
        dispatcher.compile = partial(_in_turn, lock, dispatcher.compile)
    return dispatcher


def _in_turn(lock: Path, compile_or_load: Callable[[Any], Any], signature: Any) -> Any:
    """Let one process at a time, of any user, at the cached kernels of a source file.

    Otherwise two processes that save different signatures take the same file name, and one
    signature is later given the other's machine code. Those that wait find the work done.
    """
    with FileLock(lock, mode=0o666, is_singleton=True):
        return compile_or_load(signature)
