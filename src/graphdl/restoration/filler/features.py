"""What is known around each gap, as numbers from which the correction is learned."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphdl.compiled import kernel
from graphdl.restoration.filler.cycle import phases_of
from graphdl.restoration.filler.tensor import TENSOR_ESTIMATES
from graphdl.restoration.temporal import interpolate

# The estimates that are mixed. One that was not made stands in as a copy of the first.
ESTIMATES = ("fast", "temporal", "slow", "local", "row", "mean", "windows", *TENSOR_ESTIMATES)
# A gap's class is set by the steps to its node's nearest reading: up to 1, 3, 8, 30, or more.
REACHES = (1, 3, 8, 30)
# And by the share of the nodes that it leans on which have a reading: none, up to these, or more.
SUPPORTS = (0, 0.15, 0.35)
N_NEIGHBOURS = 5
# The steps over which running means fade.
MEMORIES = (3.0, 16.0, 120.0)
FAR = 1000


class Cells(NamedTuple):
    """A row for each gap."""

    first: np.ndarray  # the first estimate
    shifts: np.ndarray  # from it to each of `ESTIMATES`, and then other differences of scores
    context: np.ndarray  # what tells how far each shift is to be trusted
    classes: np.ndarray  # the places in `REACHES` and in `SUPPORTS`
    has_tensor: np.ndarray

    def take(self, rows: np.ndarray) -> "Cells":
        return Cells(*(part[rows] for part in self))


@dataclass(eq=False)
class Surroundings:
    """A series with gaps, its layers of estimates, and the summaries that all its gaps share."""

    scores: np.ndarray
    times: np.ndarray
    layers: dict[str, np.ndarray]
    neighbours: np.ndarray
    traits: np.ndarray  # a row of constants for each node
    period: int

    def __post_init__(self) -> None:
        self.seen = ~np.isnan(self.scores)
        index = np.arange(len(self.times), dtype=np.int32)[:, None]
        self.last = np.maximum.accumulate(np.where(self.seen, index, -1))
        self.next = np.minimum.accumulate(np.where(self.seen, index, len(index))[::-1])[::-1]
        line = interpolate(self.scores, self.times, np.full(self.seen.shape[1], np.nan))
        self.line = np.where(np.isnan(line), self.layers["mean"], line).astype(np.float32)

    def describe(self, rows: np.ndarray, nodes: np.ndarray, in_full: bool = True) -> Cells:
        """Describe the given gaps. Without `in_full`, only their estimates are given."""
        layers = self.layers | {"temporal": self.line}
        first = layers["fast"][rows, nodes]
        shifts = [layers.get(name, layers["fast"])[rows, nodes] - first for name in ESTIMATES]
        padded = np.concatenate([self.times, [np.inf, -np.inf]])
        ends = self.last[rows, nodes], self.next[rows, nodes]
        steps = [np.abs(padded[end] - self.times[rows]).clip(max=FAR) for end in ends]
        has_tensor = np.full(len(rows), "tensor" in layers)
        context = [has_tensor]
        if in_full:
            # A side with no reading stands in as the gap itself.
            sides = [np.where(far < FAR, end, rows) for end, far in zip(ends, steps, strict=True)]
            context += [first, *np.log1p(steps), *(1 / (1 + np.array(steps)))]
            for part in (self._own, self._running, self._others, self._cyclic):
                more_shifts, more_context = part(rows, nodes, sides)
                shifts += more_shifts
                context += more_context
        tables = [np.array(part, np.float32).T for part in (shifts, context)]
        reach = np.searchsorted(REACHES, np.minimum(*steps))
        support = np.searchsorted(SUPPORTS, layers["support"][rows, nodes])
        return Cells(first, tables[0], tables[1], np.column_stack([reach, support]), has_tensor)

    def _at(self, layer: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        return layer.ravel().take(rows.clip(0, len(layer) - 1) * layer.shape[1] + nodes)

    def _own(self, rows: np.ndarray, nodes: np.ndarray, sides: list) -> tuple[list, list]:
        """The node's course into the gap and out of it."""
        filled, residual = self.layers["fast"], self.layers["residual"]
        here = filled[rows, nodes]
        shifts = [self._at(filled, rows + lag, nodes) - here for lag in (-2, -1, 1, 2)]
        shifts.append(residual[rows, nodes])
        for end, way in zip(sides, (-1, 1), strict=True):
            edge = self._at(filled, end, nodes)
            shifts += [edge - here, self._at(residual, end, nodes)]
            shifts += [self._at(filled, end + way * lag, nodes) - edge for lag in (1, 3)]
        return shifts, list(self.traits[nodes].T)

    def _running(self, rows: np.ndarray, nodes: np.ndarray, sides: list) -> tuple[list, list]:
        """How the node has lately stood against the others, and how restless it has been."""
        residual, filled = self.layers["residual"], self.layers["fast"]
        shifts = [self._mean(residual, memory, rows, nodes) for memory in MEMORIES]
        shifts += [self._mean(filled, m, rows, nodes, filled[rows, nodes]) for m in MEMORIES[:2]]
        changes = np.abs(np.diff(filled, axis=0, prepend=filled[:1]))
        sizes = (np.abs(residual), changes)
        return shifts, [self._mean(size, m, rows, nodes) for size in sizes for m in MEMORIES[:2]]

    def _others(self, rows: np.ndarray, nodes: np.ndarray, sides: list) -> tuple[list, list]:
        """The whole row and the most alike nodes, now and at the gap's ends."""
        filled, residual = self.layers["fast"], self.layers["residual"]
        here = filled[rows, nodes]
        level, spread, share = filled.mean(axis=1), filled.std(axis=1), self.seen.mean(axis=1)
        unrest = (np.abs(residual) * self.seen).sum(axis=1) / (self.seen.sum(axis=1) + 1)
        around = [(rows + lag).clip(0, len(level) - 1) for lag in (-1, 1)]
        shifts = [level[rows] - here, *(level[other] - level[rows] for other in around + sides)]
        context = [spread[rows], unrest[rows], share[rows], *(share[other] for other in around)]
        context += [spread[end] for end in sides]
        context.append(self.layers["support"][rows, nodes])
        context.append(np.log1p(self._blank_steps()[rows]))
        for others in self.neighbours[nodes].T:
            there = self._at(filled, rows, others)
            shifts += [there - here, self._at(residual, rows, others)]
            shifts += [self._at(filled, other, others) - there for other in sides]
            shifts.append(self._at(filled, rows - 1, others) - self._at(filled, rows + 1, others))
            context.append(self._at(self.seen, rows, others))
        return shifts, context

    def _blank_steps(self) -> np.ndarray:
        """For each row, the steps to the nearest one with any reading."""
        read = np.concatenate([[-np.inf], self.times[self.seen.any(axis=1)], [np.inf]])
        after = np.searchsorted(read, self.times)
        return np.minimum(read[after] - self.times, self.times - read[after - 1]).clip(max=FAR)

    def _cyclic(self, rows: np.ndarray, nodes: np.ndarray, sides: list) -> tuple[list, list]:
        """The place in the cycle, and how the node departs from its other cycles."""
        if self.period == 1:
            return [], []
        angles = 2 * np.pi / self.period * phases_of(self.times, self.period)
        context = [wave(turns * angles)[rows] for wave in (np.sin, np.cos) for turns in (1, 2)]
        usual = self.layers.get("cycles", self.layers["mean"])
        departure = self.layers.get("tensor", self.layers["fast"]) - usual
        shifts = [self._mean(departure, memory, rows, nodes) for memory in (1.0, *MEMORIES[:2])]
        shifts += [self._at(usual, end, nodes) - usual[rows, nodes] for end in sides]
        shifts.append(((departure * self.seen).sum(axis=1) / (self.seen.sum(axis=1) + 1))[rows])
        shifts.append(departure[rows[:, None], self.neighbours[nodes]].mean(axis=1))
        residual = self.layers["residual"]
        nearby = (self._at(residual, rows + k * self.period, nodes) for k in (-2, -1, 1, 2))
        return [*shifts, sum(nearby) / 4], context

    def _mean(
        self,
        values: np.ndarray,
        memory: float,
        rows: np.ndarray,
        nodes: np.ndarray,
        origin: np.ndarray | float = 0.0,
    ) -> np.ndarray:
        """The mean of `values - origin` at a node's readings, with weights that fade in time."""
        fading = np.exp(-np.diff(self.times, prepend=-np.inf) / memory).astype(np.float32)
        totals, weights = _faded_sums(np.ascontiguousarray(values), self.seen, fading)
        weight = self._at(weights, rows, nodes)
        return (self._at(totals, rows, nodes) - origin * weight) / (weight + 0.05)


@kernel
def _faded_sums(
    values: np.ndarray, seen: np.ndarray, fading: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sums of the seen values and of their weights, over the earlier and the later rows."""
    totals, weights = np.zeros_like(values), np.zeros_like(values)
    n_rows, n_nodes = values.shape
    tiny = np.float32(1e-20)  # Keeps the sums clear of denormal numbers, which are slow.
    for backward in range(2):
        total, weight = np.zeros(n_nodes, np.float32), np.zeros(n_nodes, np.float32)
        for step in range(1, n_rows):
            row = n_rows - 1 - step if backward else step
            source = row + 1 if backward else row - 1
            kept = fading[max(row, source)]
            for node in range(n_nodes):
                known = np.float32(seen[source, node])
                total[node] = kept * (total[node] + known * values[source, node]) + tiny
                weight[node] = kept * (weight[node] + known) + tiny
                totals[row, node] += total[node]
                weights[row, node] += weight[node]
    return totals, weights
