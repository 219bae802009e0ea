"""The cores and the memory that this process may use, inside a container or a cluster job too."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUP_ROOT = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that this process may run on, and at most its CPU quota, rounded up."""
    affinity = getattr(os, "sched_getaffinity", None)
    counts = [len(affinity(0)) if affinity else os.cpu_count() or 1]
    for folder in _control_groups("cpu"):
        match _numbers(folder, "cpu.max") or _numbers(
            folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        ):
            case [quota, period] if quota > 0:
                counts.append(math.ceil(quota / period))
    return min(counts)


def usable_memory_mb() -> int:
    """The machine's memory, or the lowest limit set on this process, in units of 10⁶ bytes."""
    limits = [psutil.virtual_memory().total]
    for folder in _control_groups("memory"):
        limits += _numbers(folder, "memory.max") + _numbers(folder, "memory.limit_in_bytes")
    return min(limits) // 10**6


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of its ancestors, whose limits all hold.

    Version 2 has one tree, listed with no controller, and version 1 has a tree for each. In a
    container the process's own group may be mounted as the root.
    """
    with suppress(OSError):  # only Linux has control groups
        for line in os.fsdecode(_OWN_GROUPS.read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                tree = _GROUP_ROOT / controller if controllers else _GROUP_ROOT
                group = PurePosixPath(path.lstrip("/"))
                yield from (tree / level for level in (group, *group.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in these files, or none if a file is absent or says "max"."""
    try:
        return [int(word) for name in names for word in (folder / name).read_bytes().split()]
    except (OSError, ValueError):
        return []
