"""Learning a `SeriesModel`: its estimators, and from trial gaps how to combine them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d
from tqdm import tqdm

from graphdl.restoration.filler import windows
from graphdl.restoration.filler.cycle import find_period, phases_of
from graphdl.restoration.filler.features import N_NEIGHBOURS, Cells
from graphdl.restoration.filler.groups import most_alike, partition, with_border
from graphdl.restoration.filler.linear import N_FOLDS, Training
from graphdl.restoration.filler.mixture import Mixture, gain
from graphdl.restoration.filler.parallel import each
from graphdl.restoration.filler.scaling import Scaling
from graphdl.restoration.filler.series import Estimators, Group, SeriesModel
from graphdl.restoration.filler.tensor import TENSOR_ESTIMATES
from graphdl.restoration.filler.trials import trial_gaps
from graphdl.threads import one_thread

# Networks of up to WHOLE nodes are one group.
WHOLE, GROUP, BORDER = 400, 200, 120
MAX_ROWS, ROW_BLOCKS = 9000, 6
# With fewer rows or readings, there is only interpolation; with fewer than the last, no correction.
MIN_ROWS, MIN_READINGS, MIN_CORRECTED = 16, 100, 10_000
# Trials end after this many rounds, cells in all rounds, or gaps for each reading.
MAX_ROUNDS, MAX_CELLS, GAPS_PER_READING = 32, 4_000_000, 3
MAX_GAPS = 400_000
TRIED_GROUPS = 4
# The share of the squared error that a costly estimate must remove in order to be kept.
MIN_GAIN = 0.01
MARGIN_ROWS = 24
# The share of nodes that a trial shifts, by up to the error of estimating them from their row.
DRIFTING = 0.08


@dataclass(frozen=True)
class Parts:
    """Which parts may be used. See `SpaceTime`."""

    transform: bool
    cycle: bool | int
    tensor: bool
    dictionary: bool
    correction: bool


def learn_series(
    signals: np.ndarray,
    times: np.ndarray,
    parts: Parts,
    expected_periods: list[float],
    kernels: Callable[[np.ndarray], list[np.ndarray]],
    verbose: bool,
) -> SeriesModel:
    """Learn from rows in which every node has a reading. `kernels` gives some nodes' closeness."""
    rows = _sampled_rows(signals)
    signals, times = signals[rows], times[rows]
    scaling = Scaling.of(signals, parts.transform)
    scores = scaling.scores(signals)
    period = int(parts.cycle) or 1
    if parts.cycle is True:
        period = find_period(scores, times, expected_periods)
    members = _members(scores)
    progress = tqdm(desc="Learning", total=len(members) + 2, unit="part", disable=not verbose)
    n_readings = np.isfinite(scores).sum()
    is_enough = len(times) >= MIN_ROWS and n_readings >= MIN_READINGS
    corrects = parts.correction and n_readings >= MIN_CORRECTED
    tried = set(np.linspace(0, len(members) - 1, TRIED_GROUPS).round())
    tensor = parts.tensor and is_enough and period > 1
    dictionary = parts.dictionary and len(times) >= windows.MIN_ROWS

    def prepare(index: int) -> _Bench:
        nodes, n_own = members[index]
        training = Training(scores.take(nodes, axis=1), times, period, kernels(nodes))
        return _Bench(training, nodes, n_own)

    def learn_group(index: int) -> tuple[Group, list[Trial]]:
        bench = prepare(index) if index else first
        trials = bench.finish(
            tensor, dictionary, is_enough * (index in tried) / len(tried), corrects
        )
        progress.update()
        return bench.group, trials

    with one_thread():
        first = prepare(0)
        if tensor or dictionary:
            tensor, dictionary = first.worthwhile(tensor, dictionary)
    progress.update()
    # The threads share out the first group's trials, and then the other groups.
    learned = [learn_group(0), *each(learn_group, range(1, len(members)))]
    groups = [group for group, _ in learned]
    trials = [trial for _, found in learned for trial in found]
    mixture = Mixture.interpolating()
    if trials:
        cells, truth, rows, nodes = _joined(trials)
        # Whole stretches are held out, because neighbouring rows have much the same errors.
        held = rows * 80 // len(times) % 8 == 3 if corrects else None
        with one_thread():
            mixture = Mixture.learn(cells, truth, rows, scaling.slopes(cells.first, nodes), held)
    progress.update()
    progress.close()
    return SeriesModel(scaling, groups, tensor, mixture)


# Trial gaps: their descriptions, true scores, rows and nodes.
Trial = tuple[Cells, np.ndarray, np.ndarray, np.ndarray]


class _Bench:
    """A group's training rows, where gaps are cut and filled by estimators that never saw them."""

    def __init__(self, training: Training, nodes: np.ndarray, n_own: int) -> None:
        self.training = training
        linear = training.model(np.ones(len(training.times), bool))
        deviations = training.filled - linear.means[phases_of(training.times, training.period)]
        deviations = deviations.astype(np.float32)
        neighbours, likeness = most_alike(deviations, N_NEIGHBOURS)
        self.correlation = deviations.T @ deviations / (np.linalg.norm(deviations, axis=0) + 1e-9)
        precision = (linear.fast.modes**2).sum(axis=1)
        persistence = linear.fast.modes**2 @ linear.fast.persistence / precision
        traits = [precision**-0.5, persistence, deviations.std(axis=0), *likeness.T[::2]]
        traits.append(np.cbrt((training.filled**3).mean(axis=0)))
        self.group = Group(nodes, n_own, Estimators(linear, []), neighbours, np.array(traits).T)

    def _dictionaries(self, kept: np.ndarray) -> list[windows.Windows]:
        filled, times = self.training.filled[kept], self.training.times[kept]
        subsets = partition(self.group.neighbours, windows.MAX_NODES)
        return [windows.Windows.learn(filled, times, nodes) for nodes in subsets]

    def worthwhile(self, tensor: bool, dictionary: bool) -> tuple[bool, bool]:
        """Which of the two costly estimates improve the mixture, on one fold."""
        folds = {0: self._estimators(0, dictionary)}
        rounds = int(np.clip(MAX_CELLS // 8 // self.training.scores.size, 1, 3))
        found = [self._trial(seed, folds, tensor, MAX_GAPS, False) for seed in range(rounds)]
        cells, truth, _, _ = _joined([trial for trials in found for trial in trials])
        return (
            tensor and gain(cells, truth, TENSOR_ESTIMATES) > MIN_GAIN,
            dictionary and gain(cells, truth, ("windows",)) > MIN_GAIN,
        )

    def finish(self, tensor: bool, dictionary: bool, share: float, in_full: bool) -> list[Trial]:
        """Learn the group's dictionaries, and return trial gaps within a share of the limits."""
        scores = self.training.scores
        if dictionary:
            [self.group.estimators.windows] = each(self._dictionaries, [np.ones(len(scores), bool)])
        if not share:
            return []
        folds = dict(enumerate(each(lambda k: self._estimators(k, dictionary), range(N_FOLDS))))
        rounds = int(np.clip(share * MAX_CELLS / scores.size, 1, MAX_ROUNDS if in_full else 8))
        most = int(share * MAX_GAPS / rounds)

        def run(seeds: range) -> list[Trial]:
            found = each(lambda seed: self._trial(seed, folds, tensor, most, in_full), seeds)
            return [trial for trials in found for trial in trials]

        trials = run(range(min(rounds, 2)))
        per_round = sum(len(truth) for _, truth, _, _ in trials) / 2 + 1
        wanted = GAPS_PER_READING * np.isfinite(scores).sum() / per_round
        return trials + run(range(2, min(rounds, round(wanted))))

    def _estimators(self, fold: int, dictionary: bool) -> Estimators:
        kept = self.training.folds != fold
        return Estimators(self.training.model(kept), self._dictionaries(kept) if dictionary else [])

    def _trial(
        self, seed: int, folds: dict[int, Estimators], tensor: bool, most: int, in_full: bool
    ) -> list[Trial]:
        training, group = self.training, self.group
        rng = np.random.default_rng([seed, group.nodes[0]])
        times, tried = training.times, np.isin(training.folds, list(folds))
        hidden = trial_gaps(np.isnan(training.scores), self.correlation, training.period, rng)
        hidden &= tried[:, None]
        # Sensors drift, so the correction must learn to trust a node's own recent level.
        drifts = rng.uniform(-1, 1, len(group.nodes)) * group.traits[:, 0]
        truth = training.scores + np.float32(drifts * (rng.random(len(drifts)) < DRIFTING))
        scores = np.where(hidden, np.nan, truth)
        layers: dict[str, np.ndarray] = {}
        for fold, estimators in folds.items():
            held = training.folds == fold
            wide = maximum_filter1d(held, 2 * min(MARGIN_ROWS, len(times) // 48) + 1)
            for name, layer in estimators.layers(scores[wide], times[wide]).items():
                if name not in layers:
                    layers[name] = training.filled.copy()
                layers[name][held] = layer[held[wide]]
        cells = np.flatnonzero(hidden)
        cells = rng.permutation(cells[cells % hidden.shape[1] < group.n_own])[:most]
        # A series of few cycles has no tensor, so the correction also learns to do without.
        spared = len(cells) // 8 if tensor and in_full else 0
        trials = []
        for part, with_tensor in ((cells[spared:], tensor), (cells[:spared], False))[
            : 1 + (spared > 0)
        ]:
            rows, columns = np.divmod(np.sort(part), hidden.shape[1])
            around = group.surroundings(scores, times, layers, with_tensor)
            described = around.describe(rows, columns, in_full)
            trials.append((described, truth[rows, columns], rows, group.nodes[columns]))
        return trials


def _joined(trials: list[Trial]) -> Trial:
    cells, truth, rows, nodes = zip(*trials, strict=True)
    described = Cells(*map(np.concatenate, zip(*cells, strict=True)))
    return described, np.concatenate(truth), np.concatenate(rows), np.concatenate(nodes)


def _members(scores: np.ndarray) -> list[tuple[np.ndarray, int]]:
    """Each group's nodes, and how many of them are its own."""
    if scores.shape[1] <= WHOLE:
        return [(np.arange(scores.shape[1]), scores.shape[1])]
    neighbours, _ = most_alike(scores[:: -(-len(scores) // 2000)], 2 * N_NEIGHBOURS)
    groups = partition(neighbours, GROUP)
    return [(with_border(group, neighbours, BORDER), len(group)) for group in groups]


def _sampled_rows(signals: np.ndarray) -> np.ndarray:
    """Blocks of rows spread over a long series, and some readings of each node that they miss."""
    if len(signals) <= MAX_ROWS:
        return np.arange(len(signals))
    length = MAX_ROWS // ROW_BLOCKS
    chosen = np.zeros(len(signals), bool)
    for start in np.linspace(0, len(signals) - length, ROW_BLOCKS).astype(int):
        chosen[start : start + length] = True
    for column in signals.T:
        if np.isfinite(column[chosen]).sum() < length // 4:
            chosen[np.flatnonzero(np.isfinite(column))[-length // 4 :]] = True
    return np.flatnonzero(chosen)
