"""Nodes with few readings or none, which follow a weighted mean of the other nodes."""

from dataclasses import dataclass

import numpy as np

from graphdl.restoration.autoregression import Autoregression
from graphdl.restoration.filler.mixture import COVERAGES
from graphdl.restoration.filler.places import Places
from graphdl.restoration.filler.scaling import tame_range

# A follower has fewer readings than this, and than this share of a well-read node's.
MAX_READINGS, MAX_SHARE = 1000, 0.15
MIN_OVERLAP = 8
N_LEADERS = 8
PROBED_NODES, PROBED_ROWS = 200, 1000


def are_followers(signals: np.ndarray) -> np.ndarray:
    counts = np.isfinite(signals).sum(axis=0)
    return counts < min(MAX_READINGS, MAX_SHARE * np.quantile(counts[counts > 0], 0.75))


@dataclass(eq=False)
class Follower:
    """Its value is `leaders @ weights + offset`, plus a departure that fades between readings."""

    node: int
    leaders: np.ndarray
    weights: np.ndarray
    offset: float
    persistence: float
    quantiles: np.ndarray  # of the error's size, at `COVERAGES`


@dataclass(eq=False)
class Followers:
    """All followers. They work on the readings raised to `power`."""

    members: list[Follower]
    power: float

    @classmethod
    def learn(
        cls,
        signals: np.ndarray,
        filled: np.ndarray,
        follows: np.ndarray,
        places: Places,
        power: float,
    ) -> "Followers":
        """`filled` is `signals` with estimates in the gaps of the nodes that do not follow."""
        sources = np.flatnonzero(~follows)
        step = -(-len(signals) // PROBED_ROWS)
        sample, known = _raised(filled[::step], power), np.isfinite(signals[::step])
        recipe, quantiles = _best_recipe(sample, known, sources, places)
        members = []
        for node in np.flatnonzero(follows).tolist():
            leaders, rivals = places.recipes(node, sources)
            lowest, highest = tame_range(signals[:, node])
            rows = np.flatnonzero((signals[:, node] >= lowest) & (signals[:, node] <= highest))
            own = _raised(signals[rows, node], power)
            if len(rows) >= MIN_OVERLAP:
                leaders = leaders[:N_LEADERS] if len(leaders) else sources
                members.append(
                    _fitted(node, own, leaders, _raised(filled[np.ix_(rows, leaders)], power))
                )
                continue
            if len(leaders):
                weights = rivals[recipe]
            else:
                leaders, weights = sources, np.full(len(sources), 1 / len(sources))
            gaps = own - _raised(filled[np.ix_(rows, leaders)], power) @ weights
            offset = float(np.median(gaps)) if len(rows) else 0.0
            members.append(Follower(node, leaders, weights, offset, 0.8, quantiles))
        return cls(members, power)

    def fill(
        self, result: np.ndarray, signals: np.ndarray, times: np.ndarray, coverage: float
    ) -> None:
        """Write their estimates and bounds into `result`, which holds those of the other nodes."""
        for member in self.members:
            low, centre, high = (
                _raised(result[layer][:, member.leaders], self.power) for layer in (1, 0, 2)
            )
            course = centre @ member.weights + member.offset
            departures = _raised(signals[:, member.node], self.power) - course
            count = np.isfinite(departures).sum()
            if count:
                level = np.nanmedian(departures) * count / (count + 1)
                process = Autoregression(np.ones((1, 1)), np.array([member.persistence]))
                course += level + process.fill(departures[:, None] - level, times)[:, 0]
            # The leaders' own gaps add to the uncertainty, as independent errors.
            inherited = np.linalg.norm((high - low) / 2 * member.weights, axis=1)
            width = np.hypot(np.interp(coverage, COVERAGES, member.quantiles), inherited)
            bounds = np.array([course, course - width, course + width])
            result[:, :, member.node] = _raised(bounds, 1 / self.power)


def _raised(values: np.ndarray, power: float) -> np.ndarray:
    return np.sign(values) * np.abs(values, dtype=float) ** power


def _best_recipe(
    rows: np.ndarray, known: np.ndarray, sources: np.ndarray, places: Places
) -> tuple[int, np.ndarray]:
    """The recipe that best estimates nodes that are left out, and the quantiles of its errors."""
    errors = []
    for node in sources[:: -(-len(sources) // PROBED_NODES)]:
        leaders, rivals = places.recipes(node, sources)
        if len(leaders):
            errors.append(np.abs(rows[:, leaders] @ rivals.T - rows[:, [node]])[known[:, node]])
    if not sum(map(len, errors)):
        spread = np.abs(rows[:, sources] - rows[:, sources].mean())
        return 0, np.quantile(spread, COVERAGES)
    table = np.vstack(errors)
    best = int(table.mean(axis=0).argmin())
    return best, np.quantile(table[:, best], COVERAGES)


def _fitted(node: int, own: np.ndarray, leaders: np.ndarray, values: np.ndarray) -> Follower:
    """Weights near a plain mean of the leaders, since a few days say little of other seasons."""
    centred, target = values - values.mean(axis=0), own - own.mean()
    ratios = target.std() / np.maximum(centred.std(axis=0), 1e-300) * centred.any(axis=0)
    rescaled = (centred * ratios - target[:, None]).var(axis=0)
    # A leader is taken to share the node's unit, unless rescaling it clearly fits better.
    as_they_are = (centred - target[:, None]).var(axis=0)
    ratios[as_they_are < 1.5 * rescaled] = 1
    best = np.argsort(np.minimum(as_they_are, 1.5 * rescaled), kind="stable")[:N_LEADERS]
    misses = centred[:, best] * ratios[best] - target[:, None]
    gram = misses.T @ misses
    ridge = gram.diagonal() * max(0.05, 20 / len(own)) + 1e-9 * (gram.max() or 1)
    shares = np.maximum(np.linalg.solve(gram + np.diag(ridge), np.ones(len(best))), 0)
    shares /= shares.sum()
    errors, weights = misses @ shares, shares * ratios[best]
    persistence = np.clip(errors[1:] @ errors[:-1] / (errors @ errors or 1), 0, 0.99)
    # Errors on the rows of the fit are too small, the more so the fewer independent ones it had.
    independent = len(own) * (1 - persistence) / (1 + persistence)
    quantiles = np.quantile(np.abs(errors), COVERAGES) * np.sqrt(1 + 8 / max(independent, 2))
    offset = own.mean() - values[:, best].mean(axis=0) @ weights
    return Follower(node, leaders[best], weights, float(offset), float(persistence), quantiles)
