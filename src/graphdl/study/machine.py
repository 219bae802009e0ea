"""What this machine can give to a local run."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

_USABLE_SHARE = 0.8
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def local_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def local_memory_mb() -> int:
    """The memory that jobs may take together."""
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # no container, or one whose limit is "max"
        memory = min(memory, int(_CONTAINER_LIMIT.read_text()))
    return int(_USABLE_SHARE * memory / 1e6)
