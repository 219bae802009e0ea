"""Time `clean` on a made-up record, and measure its peak memory.

    python benchmarks/cleaning.py ROWS NODES

The record is a smooth field with a daily cycle, a tenth of it missing, and the faults of faults.py.
"""

import resource
import sys
import time

import numpy as np
import pandas as pd
from faults import planted
from scipy.signal import lfilter

from graphdl import clean

N_WAVES = 40


def made_up(n_rows: int, n_nodes: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    phases = rng.normal(0, 4, (N_WAVES, 2)) @ rng.random((2, n_nodes))
    waves = np.cos(phases + rng.uniform(0, 2 * np.pi, (N_WAVES, 1)))
    record = lfilter([0.1], [1, -0.95], rng.normal(size=(n_rows, N_WAVES)), axis=0) @ waves
    record += 15 + 2 * np.sin(2 * np.pi * np.arange(n_rows) / 24)[:, None]
    record += rng.normal(0, 0.2, record.shape)
    record[rng.random(record.shape) < 0.05] = np.nan
    record[(rng.random((n_rows // 24 + 1, n_nodes)) < 0.05).repeat(24, axis=0)[:n_rows]] = np.nan
    return planted(record, rng)[0]


def main() -> None:
    n_rows, n_nodes = map(int, sys.argv[1:])
    frame = pd.DataFrame(made_up(n_rows, n_nodes), pd.date_range("2010", periods=n_rows, freq="h"))
    start, cpu = time.perf_counter(), time.process_time()
    result = clean(frame)
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # KiB on Linux
    print(result.summary()[0])
    print(f"{wall:.1f} s, {cpu:.1f} CPU-s, at most {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
