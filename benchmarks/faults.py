"""Plant faults in real records, and count how many are found and how many readings are accused.

Sizes are in standard deviations of the node. All three kinds are planted in the same copy.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks._real import FOLDER, experiment, is_at_hand
from benchmarks.harness import Row
from graphdl.cleaning.faults import fault_flags
from graphdl.cleaning.flags import Flag

SPIKE_SHARE, SPIKE_SIZE = 0.002, 3
STUCK_STEPS, OFFSET_SIZE, OFFSET_SHARE = 24, 1, 1 / 8
FAULTY_NODE_SHARE = 0.1
SEEDS = 5
TARGETS = {
    "% of spike cells found": {"at_least": 90},
    "% of stuck cells found": {"at_least": 90},
    "% of offset cells found": {"at_least": 70},
    "% of other readings flagged": {"at_most": 0.5},
}


def records() -> Iterator[tuple[str, np.ndarray]]:
    for name in ("weather", "pems_la"):
        if found := experiment(name):
            yield name, found[1].problems[0].values
    if is_at_hand("aqi36"):
        yield "aqi36", pd.read_csv(FOLDER / "aqi36/pm25_ground.txt", index_col=0).to_numpy(float)


def planted(record: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A copy with faults, and the flag of each cell."""
    n_rows, n_nodes = record.shape
    faulty, truth = record.copy(), np.zeros(record.shape, dtype=np.uint8)
    spread = np.nanstd(record, axis=0)
    count = max(1, round(FAULTY_NODE_SHARE * n_nodes))
    for turn, node in enumerate(rng.permutation(n_nodes)[: 2 * count]):
        length = STUCK_STEPS if turn < count else round(OFFSET_SHARE * n_rows)
        start = rng.choice(np.flatnonzero(~np.isnan(record[: n_rows - length, node])))
        rows = slice(start + 1, start + 1 + length)
        if turn < count:
            faulty[rows, node], truth[rows, node] = record[start, node], Flag.STUCK
        else:
            faulty[rows, node] += rng.choice([-1, 1]) * OFFSET_SIZE * spread[node]
            truth[rows, node] = Flag.OFFSET
    spikes = (rng.random(record.shape) < SPIKE_SHARE) & (truth == Flag.KEPT)
    faulty += spikes * rng.choice([-1, 1], record.shape) * SPIKE_SIZE * spread
    truth[spikes] = Flag.SPIKE
    return faulty, np.where(np.isnan(faulty), Flag.GAP, truth)


def in_long_runs(record: np.ndarray) -> np.ndarray:
    runs = (np.diff(record, axis=0, prepend=np.nan) != 0).cumsum(axis=0)
    return np.column_stack([np.bincount(column)[column] >= STUCK_STEPS for column in runs.T])


def percentages(record: np.ndarray, seed: int) -> list[float]:
    """As in `TARGETS`. The record's own runs that are as long as the planted ones do not count."""
    faulty, truth = planted(record, np.random.default_rng(seed))
    flagged = fault_flags(faulty) > 0
    kinds = [truth == kind for kind in (Flag.SPIKE, Flag.STUCK, Flag.OFFSET)]
    sound = (truth == Flag.KEPT) & ~in_long_runs(record)
    return [100 * flagged[cells].mean() for cells in (*kinds, sound)]


def measurements() -> Iterator[Row]:
    for name, record in records():
        means = np.mean([percentages(record, seed) for seed in range(SEEDS)], axis=0)
        for (quantity, target), mean in zip(TARGETS.items(), means, strict=True):
            yield Row("Planted faults", name, quantity, mean, **target)
