"""The time and memory of `clean`.

The record is a smooth field with a daily cycle, a tenth of it missing, and the faults of faults.py.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.faults import planted
from benchmarks.harness import Row, ScaleCase, checked, timed
from graphdl import clean

N_WAVES, NOISE = 40, 0.2


def prepare(n_rows: int, n_nodes: int) -> Callable[[], tuple]:
    rng = np.random.default_rng(0)
    phases = rng.normal(0, 4, (N_WAVES, 2)) @ rng.random((2, n_nodes))
    waves = np.cos(phases + rng.uniform(0, 2 * np.pi, (N_WAVES, 1)))
    record = lfilter([0.1], [1, -0.95], rng.normal(size=(n_rows, N_WAVES)), axis=0) @ waves
    record += 15 + 2 * np.sin(2 * np.pi * np.arange(n_rows) / 24)[:, None]
    record += rng.normal(0, NOISE, record.shape)
    truth = record[:100].copy()
    record[rng.random(record.shape) < 0.05] = np.nan
    record[(rng.random((n_rows // 24 + 1, n_nodes)) < 0.05).repeat(24, axis=0)[:n_rows]] = np.nan
    frame = pd.DataFrame(planted(record, rng)[0], pd.date_range("2010", periods=n_rows, freq="h"))
    return lambda: (clean(frame).values[:100].to_numpy(), truth, frame[:100].isna().to_numpy())


def check(result: tuple) -> str:
    values, truth, gaps = result
    ratio = np.sqrt(np.mean((values - truth)[gaps] ** 2)) / NOISE
    text = f"the first rows' fills miss by {ratio:.2f} times the noise"
    assert ratio < 1.5, text
    return text


def measurements() -> Iterator[Row]:
    timing = timed(prepare(2000, 200), repeats=1, warm_up=prepare(500, 30))
    answer = checked(check, timing.result)
    yield Row("clean", "2,000 x 200", "seconds", timing.seconds, at_most=45, **answer)


LIMITS = {"max_gigabytes": 6, "max_seconds": 600}
SCALE = [
    ScaleCase("clean, 300 nodes", 100_000, partial(prepare, n_nodes=300), check, **LIMITS),
    ScaleCase("clean, 2,000 rows", 10_000, partial(prepare, 2000), check, "nodes", **LIMITS),
]
