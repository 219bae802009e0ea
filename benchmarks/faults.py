"""Plant faults in real records, and count how many are found and how many readings are accused.

    python benchmarks/faults.py [--data FOLDER] [--seeds 0 1 2]

FOLDER holds `pems_la/` and `aqi36/` as the workflow downloads them. Sizes are in standard
deviations of the node. All three kinds are planted in the same copy of the record.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

from graphdl.cleaning.faults import fault_flags
from graphdl.cleaning.flags import Flag

SPIKE_SHARE, SPIKE_SIZE = 0.002, 3
STUCK_STEPS, OFFSET_SIZE, OFFSET_SHARE = 24, 1, 1 / 8
FAULTY_NODE_SHARE = 0.1


def records(folder: Path) -> dict[str, np.ndarray]:
    weather = Path(__file__).parents[1] / "resources" / "weather" / "temperatures.csv"
    found = {"weather": pd.read_csv(weather, index_col=0).to_numpy(float)}
    if days := sorted((folder / "pems_la").glob("[0-9]*.csv"), key=lambda path: int(path.stem)):
        found["pems_la"] = np.vstack([np.loadtxt(day, delimiter=",") for day in days])
    if (air := folder / "aqi36" / "pm25_ground.txt").exists():
        found["aqi36"] = pd.read_csv(air, index_col=0).to_numpy(float)
    return found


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


def measure(record: np.ndarray, seed: int) -> dict[str, float]:
    """Percentages. Runs that the record already has, as long as the planted ones, count apart."""
    faulty, truth = planted(record, np.random.default_rng(seed))
    start = time.process_time()
    flags = fault_flags(faulty)
    seconds = time.process_time() - start
    repeats = in_long_runs(record)
    sound = flags[(truth == Flag.KEPT) & ~repeats]
    kinds = (Flag.SPIKE, Flag.STUCK, Flag.OFFSET)
    return {
        **{f"{kind.name.lower()} found": 100 * np.mean(flags[truth == kind] > 0) for kind in kinds},
        "others flagged": 100 * np.mean(sound > 0),
        "of them as offsets": 100 * np.mean(sound == Flag.OFFSET),
        "own runs flagged": 100 * np.mean((repeats & (flags > 0))[truth == Flag.KEPT]),
        "CPU seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=os.environ.get("GRAPHDL_DATA", "data"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3, 4])
    options = parser.parse_args()
    table = {
        name: pd.DataFrame([measure(record, seed) for seed in options.seeds]).mean()
        for name, record in records(options.data).items()
    }
    print(pd.DataFrame(table).round(3).to_string())


if __name__ == "__main__":
    main()
