"""How well `SpaceTime`'s intervals cover, and what each of its parts gives."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks._real import FOLDER, experiment, is_at_hand
from benchmarks.harness import Row
from graphdl import SpaceTime
from graphdl.data.gap_benchmarks import BENCHMARKS, hangzhou
from graphdl.stages.graph import build_graphs
from graphdl.stages.split import split
from graphdl.tasks.base import Case, build_task
from tests.literal.lrtc import lrtc_tnn

COVERAGE = 0.9
# A gap is short if its node has a reading within this many steps.
SHORT_STEPS = 3
MIN_CELLS = 500
PARTS = ("correction", "cycle", "power_transform", "tensor", "dictionary")


def interval_score(truth: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    outside = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    return np.mean(high - low + 2 / (1 - COVERAGE) * outside)


def interval_rows(data: str, gaps: str, cells: np.ndarray) -> Iterator[Row]:
    """The rows of `cells` are the truth, the estimates, and the intervals' two ends."""
    truth, estimates, low, high = cells
    errors = np.abs(estimates - truth)
    width = np.quantile(errors, COVERAGE)
    constant = interval_score(truth, estimates - width, estimates + width)
    about = f"{len(truth):,} cells, RMSE {np.sqrt(np.mean(errors**2)):.4g}"
    covered = 100 * np.mean((low <= truth) & (truth <= high))
    yield Row(f"Intervals on {data}", gaps, "% covered", covered, 85, 95, detail=about)
    ratio = interval_score(truth, low, high) / constant
    yield Row(f"Intervals on {data}", gaps, "score over a constant width's", ratio)


def on_experiment(name: str) -> Iterator[Row]:
    """The splits and the gaps of the workflow's experiment, with its repeats pooled."""
    if (found := experiment(name)) is None:
        return
    setting, dataset = found
    [problem], task = dataset.problems, build_task("filling", setting.tasks["filling"])
    splits, pooled = split(dataset, setting.config.split, 0), defaultdict(list)
    graphs = build_graphs(dataset, splits, setting.config.graph, None)
    for part in splits.repeats:
        model = SpaceTime(part.pick(graphs), coordinates=problem.coordinates)
        model.fit(problem.values[part.whole_train], times=problem.times[part.whole_train])
        rows = part.whole_test[: task.restoration_rows]
        truth, case = problem.values[rows], Case(model, problem, part, 0)
        for share in task.missing:
            for shape, gaps in task.gaps(case, rows, share).items():
                given = np.where(gaps, np.nan, truth)
                filled = model.fill_with_interval(given, problem.times[rows], COVERAGE)
                cells = np.array([truth, *filled])[:, gaps & ~np.isnan(truth)]
                pooled[f"{shape}, {share:.0%}"].append(cells)
    for gaps, cells in sorted(pooled.items()):
        yield from interval_rows(name, gaps, np.hstack(cells))


def is_short(given: np.ndarray, times: np.ndarray) -> np.ndarray:
    read = ~np.isnan(given)
    last = np.maximum.accumulate(np.where(read, times[:, None], -np.inf))
    following = np.minimum.accumulate(np.where(read, times[:, None], np.inf)[::-1])[::-1]
    return np.minimum(times[:, None] - last, following - times[:, None]) <= SHORT_STEPS


def on_benchmark(name: str) -> Iterator[Row]:
    if not is_at_hand(name.removesuffix("_unseen")):
        return
    for case in BENCHMARKS[name].cases(FOLDER):
        model = SpaceTime(coordinates=case.coordinates).fit(case.train, times=case.train_times)
        cells = np.array([case.truth, *model.fill_with_interval(case.given, case.times, COVERAGE)])
        short = is_short(case.given, case.times)
        for length, chosen in (("short", case.scored & short), ("long", case.scored & ~short)):
            if chosen.sum() >= MIN_CELLS:
                yield from interval_rows(name, f"{case.name}, {length}", cells[:, chosen])


def ablation(name: str) -> Iterator[Row]:
    """The benchmark's first case, with each part switched off and then with all."""
    if not is_at_hand(name):
        return
    case = BENCHMARKS[name].cases(FOLDER)[0]
    for off in ((), *((part,) for part in PARTS), PARTS):
        model = SpaceTime(coordinates=case.coordinates, **dict.fromkeys(off, False))
        filled = model.fit(case.train, times=case.train_times).fill(case.given, case.times)
        without = f"without {', '.join(off) or 'nothing'}"
        for metric in BENCHMARKS[name].metrics:
            yield Row(f"SpaceTime on {name}", without, metric, case.score(filled, metric))


def other_station_days() -> Iterator[Row]:
    """One holiday at one station decides the RMSE on the published masks, so others are drawn."""
    if not is_at_hand("hangzhou"):
        return
    for seed in range(1, 6):
        for case in hangzhou(FOLDER, seed):
            if case.name.startswith("station_days"):
                ours = case.score(SpaceTime().fit(case.train).fill(case.given), "rmse")
                filled = lrtc_tnn(case.given.reshape(25, 108, 80)).reshape(case.given.shape)
                theirs = case.score(filled, "rmse")
                names = "SpaceTime on hangzhou", f"{case.name}, seed {seed}", "RMSE over LRTC-TNN's"
                yield Row(*names, ours / theirs, at_most=1, detail=f"{ours:.2f} and {theirs:.2f}")


def measurements() -> Iterator[Row]:
    for name in ("weather", "pems_la"):
        yield from on_experiment(name)
    for name in BENCHMARKS:
        yield from on_benchmark(name)
    for name in ("aqi36", "hangzhou"):
        yield from ablation(name)
    yield from other_station_days()
