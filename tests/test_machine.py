import os
from types import SimpleNamespace

import pytest

from graphdl import machine

GB = 10**9
VERSION_1 = "5:memory:/slurm/job\n3:cpu,cpuacct:/slurm/job\n1:name=systemd:/other\n0::/\n"


@pytest.mark.parametrize(
    ("groups", "files", "cores", "memory_mb"),
    [
        (None, {}, 16, 64_000),
        ("0::/\n", {"cpu.max": "max 100000", "memory.max": "max"}, 16, 64_000),
        ("0::/\n", {"cpu.max": "150000 100000", "memory.max": 2 * GB}, 2, 2000),
        ("0::/\n", {"cpu.max": "9000000 100000", "memory.max": 99 * GB}, 16, 64_000),
        (
            "0::/a/b:c/d\n",
            {"a/cpu.max": "20000 100000", "a/b:c/memory.max": GB, "a/b:c/d/memory.max": 3 * GB},
            1,
            1000,
        ),
        (
            VERSION_1,
            {
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 100000,
                "cpu/slurm/cpu.cfs_quota_us": 400000,
                "cpu/slurm/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": 9223372036854771712,
                "memory/slurm/job/memory.limit_in_bytes": 5 * GB,
                "memory/other/memory.limit_in_bytes": GB,
            },
            4,
            5000,
        ),
        (VERSION_1, {"memory/memory.limit_in_bytes": 7 * GB}, 16, 7000),
    ],
    ids=["no cgroups", "no limit", "container", "generous", "nested", "v1", "v1 container"],
)
def test_the_lowest_limit_holds(tmp_path, monkeypatch, groups, files, cores, memory_mb):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    if groups:
        (tmp_path / "own").write_text(groups)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_GROUP_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(16), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=64 * GB))
    assert (machine.usable_cores(), machine.usable_memory_mb()) == (cores, memory_mb)
