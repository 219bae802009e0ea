"""Public benchmarks of gap filling: their cases, their metrics and the published figures.

Each reads a folder that holds `aqi36/` or `hangzhou/` with the files as they were published.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

AQI_TEST_MONTHS = (3, 6, 9, 12)
AQI_UNSEEN_STATIONS = (1003, 1015, 1016, 1018, 1019, 1026, 1032, 1033, 1035)
AQI_UNSEEN_FIRST_ROW = 6132
HANGZHOU_MASKS = (
    ("random", 0.3),
    ("random", 0.7),
    ("random", 0.9),
    ("station_days", 0.3),
    ("station_days", 0.7),
    ("blackouts", 0.3),
)
BLACKOUT_STEPS = 6
PUBLISHED_SEED = 1000

METRICS: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "mae": lambda estimates, truth: np.abs(estimates - truth).mean(),
    "rmse": lambda estimates, truth: np.sqrt(np.mean((estimates - truth) ** 2)),
    "mape": lambda estimates, truth: 100 * np.abs((estimates - truth) / truth).mean(),
}


@dataclass(frozen=True)
class Case:
    """Fit on `train`, fill `given`, and compare with `truth` where `scored`. Times are in steps."""

    name: str
    train: np.ndarray
    train_times: np.ndarray
    given: np.ndarray
    times: np.ndarray
    coordinates: np.ndarray | None  # latitude and longitude
    truth: np.ndarray
    scored: np.ndarray

    def score(self, filled: np.ndarray, metric: str) -> float:
        return float(METRICS[metric](filled[self.scored], self.truth[self.scored]))


@dataclass(frozen=True)
class Published:
    """A method's figures by case, in the order of the benchmark's metrics."""

    method: str
    source: str
    figures: dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Benchmark:
    title: str
    files: tuple[str, ...]
    cases: Callable[[Path], list[Case]]
    case_names: tuple[str, ...]
    metrics: tuple[str, ...]  # lower is better
    published: tuple[Published, ...]


def aqi36(folder: Path) -> list[Case]:
    """Train on eight months, and fill the other four."""
    given, truth = (_readings(folder, name) for name in ("missing", "ground"))
    tested = given.index.month.isin(AQI_TEST_MONTHS)
    times, rows, true_rows = np.arange(len(given), dtype=float), given.to_numpy(), truth.to_numpy()
    scored = np.isnan(rows) & ~np.isnan(true_rows)
    training, testing = (rows[~tested], times[~tested]), (rows[tested], times[tested])
    return [Case("gaps", *training, *testing, _places(folder), true_rows[tested], scored[tested])]


def aqi36_unseen(folder: Path) -> list[Case]:
    """Nine stations are never seen. Train on the earlier rows, and estimate them in the later."""
    frame = _readings(folder, "ground")
    unseen, truth = frame.columns.astype(int).isin(AQI_UNSEEN_STATIONS), frame.to_numpy()
    rows, times = np.where(unseen, np.nan, truth), np.arange(len(truth), dtype=float)
    early, late = slice(AQI_UNSEEN_FIRST_ROW), slice(AQI_UNSEEN_FIRST_ROW, None)
    training, testing = (rows[early], times[early]), (rows[late], times[late])
    scored = unseen & ~np.isnan(truth[late])
    return [Case("unseen", *training, *testing, _places(folder), truth[late], scored)]


def hangzhou(folder: Path, seed: int = PUBLISHED_SEED) -> list[Case]:
    """Six masks on the metro counts, in which zeros are gaps. The input is the training data."""
    counts = loadmat(Path(folder) / "hangzhou/tensor.mat")["tensor"].transpose(0, 2, 1)
    truth = _as_rows(np.where(counts == 0, np.nan, counts.astype(float)))
    times, cases = np.arange(len(truth), dtype=float), []
    for name, (shape, rate) in zip(_HANGZHOU_CASES, HANGZHOU_MASKS, strict=True):
        kept = _as_rows(hangzhou_mask(counts.shape, shape, rate, seed))
        given, scored = np.where(kept, truth, np.nan), ~kept & ~np.isnan(truth)
        cases.append(Case(name, given, times, given, times, None, truth, scored))
    return cases


def hangzhou_mask(size: tuple[int, ...], shape: str, rate: float, seed: int) -> np.ndarray:
    """The kept cells of a station x step x day tensor, drawn as the published notebooks do."""
    n_stations, n_steps, n_days = size
    rng = np.random.RandomState(seed)
    if shape == "random":
        draws = rng.rand(*size)
    elif shape == "station_days":
        draws = rng.rand(n_stations, 1, n_days)
    else:
        draws = rng.rand(n_steps * n_days // BLACKOUT_STEPS).repeat(BLACKOUT_STEPS)
        draws = draws.reshape(n_days, n_steps).T
    return np.broadcast_to(np.round(draws + 0.5 - rate) == 1, size)


def _as_rows(tensor: np.ndarray) -> np.ndarray:
    return tensor.transpose(2, 1, 0).reshape(-1, len(tensor))


def _readings(folder: Path, name: str) -> pd.DataFrame:
    path = Path(folder) / f"aqi36/pm25_{name}.txt"
    return pd.read_csv(path, index_col=0, parse_dates=True).astype(float)


def _places(folder: Path) -> np.ndarray:
    return pd.read_csv(Path(folder) / "aqi36/pm25_latlng.txt", index_col=0).to_numpy()


_HANGZHOU_CASES = tuple(f"{shape}_{100 * rate:.0f}" for shape, rate in HANGZHOU_MASKS)
_AQI_FILES = ("aqi36/pm25_ground.txt", "aqi36/pm25_missing.txt", "aqi36/pm25_latlng.txt")
_SPIN = (
    'Table 1 of Marisca, Cini and Alippi, "Learning to Reconstruct Missing Data from '
    'Spatiotemporal Graphs with Sparse Observations" (2022)'
)
_SECOND_HAND = "quoted second-hand; the paper itself was not checked"
_INCREASE = "the README of zhengchuanpan/INCREASE, on a copy that differs in 0.14% of the cells"
_TRANSDIM = "the outputs of the notebooks in xinychen/transdim"
_LRTC = (
    (18.63, 24.95),
    (20.16, 29.55),
    (22.95, 38.05),
    (19.39, 47.6),
    (22.64, 41.83),
    (21.37, 29.28),
)
_LATC = (19.12, 24.97), (20.25, 28.25), (24.32, 34.44), (19.93, 47.38), (24.3, 47.3), (21.93, 28.64)

BENCHMARKS = {
    "aqi36": Benchmark(
        "Gaps in hourly PM2.5 at 36 Beijing stations",
        _AQI_FILES,
        aqi36,
        ("gaps",),
        ("mae",),
        (
            Published("VAR", _SPIN, {"gaps": (15.64,)}),
            Published("BRITS", _SPIN, {"gaps": (14.50,)}),
            Published("GRIN", _SPIN, {"gaps": (12.08,)}),
            Published("SPIN", _SPIN, {"gaps": (11.77,)}),
            Published("SPIN-H", _SPIN, {"gaps": (10.89,)}),
            Published("CSDI", _SECOND_HAND, {"gaps": (9.51,)}),
            Published("PriSTI", _SECOND_HAND, {"gaps": (9.03,)}),
        ),
    ),
    "aqi36_unseen": Benchmark(
        "PM2.5 at nine Beijing stations that are never seen",
        _AQI_FILES,
        aqi36_unseen,
        ("unseen",),
        ("mae", "rmse"),
        (
            Published("Ordinary kriging", _INCREASE, {"unseen": (25.45, 41.08)}),
            Published("IGNNK", _INCREASE, {"unseen": (21.92, 36.82)}),
            Published("INCREASE", _INCREASE, {"unseen": (19.58, 34.55)}),
        ),
    ),
    "hangzhou": Benchmark(
        "Gaps in the passenger counts of 80 Hangzhou metro stations",
        ("hangzhou/tensor.mat",),
        hangzhou,
        _HANGZHOU_CASES,
        ("mape", "rmse"),
        (
            Published("LRTC-TNN", _TRANSDIM, dict(zip(_HANGZHOU_CASES, _LRTC, strict=True))),
            Published(
                "LATC",
                f"{_TRANSDIM}; the best of 20 settings on the scored cells",
                dict(zip(_HANGZHOU_CASES, _LATC, strict=True)),
            ),
        ),
    ),
}
