"""The linear estimates: conditional means of Gaussian processes over nodes and time."""

from dataclasses import dataclass

import numpy as np

from graphdl.restoration.autoregression import Autoregression
from graphdl.restoration.filler import covariance
from graphdl.restoration.filler.cycle import best_width, phases_of, profile

# One autoregression matches the changes over a step, and another those over several.
LAGS = (1, 6)
MIN_CHANGES = 10
TOLERANCE = 3e-3
MIN_STEP = 0.1
N_FOLDS, N_BLOCKS = 4, 12
OFFSET_ROWS = 96
# The rows of a stretch to which the process is adapted, and how many the training counts for.
LOCAL_ROWS, PRIOR_ROWS = 240, 100


@dataclass(eq=False)
class Linear:
    """Each node's mean at each phase of the cycle, and processes for the deviations from it."""

    means: np.ndarray
    fast: Autoregression
    slow: Autoregression

    def layers(self, scores: np.ndarray, times: np.ndarray) -> dict[str, np.ndarray]:
        """Arrays like `scores`: the estimates, and two more.

        `residual` is each value less what the rest of its row suggests. `support` is the share of
        the nodes that it leans on which have a reading.
        """
        means, precision = self._expected(times), self._precision()
        deviations, times = scores - means, _spaced(times)
        fast = self.fast.fill(deviations, times, TOLERANCE)
        return {
            "fast": means + fast,
            "slow": means + self.slow.fill(deviations, times, TOLERANCE),
            "row": means + self._within_rows(deviations),
            "local": means + self._local(deviations, fast, times),
            "mean": means,
            "residual": fast @ (precision / precision.diagonal()),
            "support": ~np.isnan(scores) @ self._reliance(precision),
        }

    def offsets(self, scores: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The shifts of nodes that stand far from where the others put them, all through the rows.

        A shifted node makes its neighbours look shifted too, so they are taken one at a time.
        """
        sample = slice(None, None, -(-len(times) // OFFSET_ROWS))
        rows, precision = scores[sample] - self._expected(times[sample]), self._precision()
        seen, roots = ~np.isnan(rows), np.sqrt(precision.diagonal())
        counts, offsets = seen.sum(axis=0), np.zeros_like(roots)

        def medians(values: np.ndarray) -> np.ndarray:
            ordered = np.sort(np.where(seen, values, np.inf), axis=0)
            return np.where(counts > 0, ordered[(counts - 1) // 2, np.arange(len(counts))], 0)

        for _ in range(8 + len(roots) // 8):
            residuals = self._within_rows(rows - offsets) @ precision / roots
            centres = medians(residuals)
            spreads = np.maximum(1.5 * medians(np.abs(residuals - centres)), 0.4)
            excess = np.abs(centres) / (1.2 * spreads + 4 / np.sqrt(np.maximum(counts, 1)))
            shifted = offsets != 0
            if excess.max() < 1 and np.abs(centres[shifted]).max(initial=0) < 0.05:
                break
            shifted[np.argmax(np.abs(centres) * (excess >= 1))] |= excess.max() >= 1
            # They move together, because each one's residual depends on the others' offsets.
            block = precision[np.ix_(shifted, shifted)]
            offsets[shifted] += np.linalg.solve(block, (centres * roots)[shifted])
        return offsets

    def _expected(self, times: np.ndarray) -> np.ndarray:
        return self.means[phases_of(times, len(self.means))].astype(np.float32)

    def _precision(self) -> np.ndarray:
        return (self.fast.modes @ self.fast.modes.T).astype(np.float32)

    def _within_rows(self, deviations: np.ndarray) -> np.ndarray:
        """Fill each row from its own readings alone."""
        process = Autoregression(self.fast.modes, np.zeros(deviations.shape[1]))
        return process.fill(deviations, np.arange(len(deviations)), 3 * TOLERANCE)

    def _local(self, deviations: np.ndarray, filled: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Fill each stretch of rows again, with a process that is adapted to that stretch."""
        modes, result = self.fast.modes.astype(np.float32), np.empty_like(filled)
        count = -(-len(times) // LOCAL_ROWS)
        for index in range(count):
            start, stop = len(times) * index // count, len(times) * (index + 1) // count
            wide = slice(max(start - LOCAL_ROWS // 8, 0), stop + LOCAL_ROWS // 8)
            # In the coordinates of the modes, the trained covariances are diagonal.
            values = filled[wide] @ modes
            changes = np.diff(values, axis=0)[np.diff(times[wide]) < 1.5]
            trained = PRIOR_ROWS + 2 * len(modes)
            spread = (values.T @ values + trained * np.eye(len(modes))) / (trained + len(values))
            change = changes.T @ changes + 2 * trained * np.diag(1 - self.fast.persistence)
            process = Autoregression.matching(spread, change / (trained + len(changes)))
            process.modes = modes @ process.modes
            refilled = process.fill(deviations[wide], times[wide], TOLERANCE)
            result[start:stop] = refilled[start - wide.start : stop - wide.start]
        return result

    @staticmethod
    def _reliance(precision: np.ndarray) -> np.ndarray:
        """In each column, the shares in which that node's estimate leans on the others."""
        shares = np.abs(precision - np.diag(precision.diagonal())) ** 1.5
        return shares / (shares.sum(axis=0) + 1e-12)


class Training:
    """Training rows, completed and with tuned settings, from any part of which models are made."""

    def __init__(
        self, scores: np.ndarray, times: np.ndarray, period: int, kernels: list[np.ndarray]
    ) -> None:
        self.scores, self.times, self.period, self.kernels = scores, times, period, kernels
        self.phases = phases_of(times, period)
        self.width = best_width(scores, times, period)
        self.folds = np.arange(len(times)) * N_BLOCKS // len(times) % N_FOLDS
        self.drawn = self.filled = scores
        if np.isnan(scores).any():
            self._complete()
        self._tune(N_FOLDS)

    def model(self, kept: np.ndarray) -> Linear:
        """Learn from the rows that the mask `kept` marks."""
        means = self._means(kept)
        deviations = self.drawn - means[self.phases].astype(np.float32)

        def estimate(lag: int) -> np.ndarray:
            if lag and len(self._changes(deviations, kept, lag)) < MIN_CHANGES:
                return 2 * estimate(0)  # That of independent rows.
            return covariance.mixed(self._versions(deviations, kept, lag), self.weights[lag])

        spread = estimate(0)
        return Linear(means, *(Autoregression.matching(spread, estimate(k), k) for k in LAGS))

    def _means(self, kept: np.ndarray) -> np.ndarray:
        """The course comes from the readings, and the level from the completed rows.

        A node that was read in one season only would otherwise keep that season's level.
        """
        means = profile(self.scores[kept], self.phases[kept], self.period, self.width)
        return means + (self.filled - means[self.phases])[kept].sum(axis=0) / max(kept.sum(), 1)

    def _versions(self, deviations: np.ndarray, kept: np.ndarray, lag: int) -> np.ndarray:
        """Changes are more nearly independent than rows, so they show the rows' finer structure."""
        lags = (lag,) if lag else (0, 1)
        samples = (self._changes(deviations, kept, k) for k in lags)
        return np.concatenate([covariance.versions(rows, self.kernels) for rows in samples])

    def _changes(self, deviations: np.ndarray, kept: np.ndarray, lag: int) -> np.ndarray:
        """The changes over `lag` steps among the kept rows, or for no lag those rows themselves."""
        if not lag:
            return deviations[kept]
        spans = self.times[lag:] - self.times[:-lag]
        first = np.flatnonzero(kept[lag:] & kept[:-lag] & (spans < 1.5 * lag))
        return deviations[first + lag] - deviations[first]

    def _tune(self, n_folds: int) -> None:
        folds: dict[int, list] = {lag: [] for lag in (0, *LAGS)}
        for fold in range(n_folds):
            kept = self.folds != fold
            deviations = self.drawn - self._means(kept)[self.phases].astype(np.float32)
            for lag, found in folds.items():
                parts = self._versions(deviations, kept, lag)
                found.append((parts, self._changes(deviations, ~kept, lag)))
        self.weights = {lag: covariance.likeliest_weights(found) for lag, found in folds.items()}

    def _complete(self) -> None:
        """Stochastic EM. Conditional means in the gaps would make the nodes seem too alike."""
        rng, times = np.random.default_rng(0), _spaced(self.times)
        means = profile(self.scores, self.phases, self.period, self.width)
        deviations = self.scores - means[self.phases].astype(np.float32)
        sd = np.sqrt(np.nanmean(deviations**2, axis=0) + 1e-6)
        spread = covariance.pairwise(deviations / sd) * np.outer(sd, sd)
        changes = np.diff(deviations / sd, axis=0)
        change = (np.nansum(changes**2) + 1) / (np.isfinite(changes).sum() + 1)
        process = Autoregression.matching(spread, max(change, 0.02) * spread)
        for turn in range(2 if np.isnan(deviations).mean() < 0.15 else 3):
            if turn:
                self._tune(1)
                model = self.model(np.ones(len(times), bool))
                means, process = model.means, model.fast
            expected = means[self.phases].astype(np.float32)
            guess = expected + process.draw(times, rng).astype(np.float32)
            self.filled = expected + process.fill(self.scores - expected, times, TOLERANCE)
            self.drawn = guess + process.fill(self.scores - guess, times, TOLERANCE)


def _spaced(times: np.ndarray) -> np.ndarray:
    """Times with no step so short that float32 could not solve for it."""
    return np.cumsum(np.maximum(np.diff(times, prepend=times[0]), MIN_STEP))
