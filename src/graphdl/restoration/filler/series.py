"""The model of the nodes that have readings enough, and how it fills a series."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from graphdl.restoration.filler.cycle import phase_shift
from graphdl.restoration.filler.features import Surroundings
from graphdl.restoration.filler.linear import Linear
from graphdl.restoration.filler.mixture import Mixture
from graphdl.restoration.filler.parallel import each
from graphdl.restoration.filler.scaling import Scaling
from graphdl.restoration.filler.tensor import tensor_layers
from graphdl.restoration.filler.windows import Windows
from graphdl.restoration.temporal import interpolate

# A long series is filled in overlapping pieces, so that memory does not grow with it.
PIECE_ROWS, MARGIN_ROWS = 8192, 512
DESCRIBED_GAPS = 2**19


@dataclass(eq=False)
class Estimators:
    """What is learned from one set of rows for one group of nodes."""

    linear: Linear
    windows: list[Windows]

    def layers(self, scores: np.ndarray, times: np.ndarray) -> dict[str, np.ndarray]:
        layers = self.linear.layers(scores, times)
        if self.windows:
            start = (layers["local"] + layers["slow"]) / 2
            layers["windows"] = np.empty_like(scores)
            for part in self.windows:
                refilled = part.refill(start, np.isnan(scores), times)
                layers["windows"][:, part.nodes] = refilled
        return layers


@dataclass(eq=False)
class Group:
    """Nodes that are modelled together. It fills the first `n_own`; the rest are its border."""

    nodes: np.ndarray
    n_own: int
    estimators: Estimators
    neighbours: np.ndarray
    traits: np.ndarray

    def surroundings(
        self, scores: np.ndarray, times: np.ndarray, layers: dict[str, np.ndarray], tensor: bool
    ) -> Surroundings:
        period = len(self.estimators.linear.means)
        if tensor:
            layers = layers | tensor_layers(scores, layers["local"], times, period)
        return Surroundings(scores, times, layers, self.neighbours, self.traits, period)


@dataclass(eq=False)
class SeriesModel:
    scaling: Scaling
    groups: list[Group]
    uses_tensor: bool
    mixture: Mixture

    def fill(
        self,
        result: np.ndarray,
        places: np.ndarray,
        times: np.ndarray,
        coverage: float,
        verbose: bool,
    ) -> None:
        """Turn three copies of the signals into the estimates and their low and high bounds.

        `places` are this model's columns. Wild readings are estimated too, so that nodes which
        follow these are safe from them.
        """
        signals = result[0].take(places, axis=1)
        scores = np.empty(signals.shape, np.float32)
        for rows, _ in _pieces(len(times)):
            scores[rows] = self.scaling.scores(signals[rows])
        leader = self.groups[0]
        early = slice(PIECE_ROWS)
        means = leader.estimators.linear.means
        times = times + phase_shift(scores[early, leader.nodes], times[early], means)
        jobs = [(group, *piece) for group in self.groups for piece in _pieces(len(times))]
        progress = tqdm(desc="Filling", total=len(jobs), unit="part", disable=not verbose)

        def fill_piece(job: tuple[Group, slice, slice]) -> None:
            group, own, wide = job
            progress.update()
            piece = scores[wide].take(group.nodes, axis=1)
            rows, columns = np.nonzero(np.isnan(scores[own, group.nodes[: group.n_own]]))
            if not len(rows):
                return
            rows += own.start - wide.start
            offsets = group.estimators.linear.offsets(piece, times[wide])
            piece -= offsets
            layers = group.estimators.layers(piece, times[wide])
            around = group.surroundings(piece, times[wide], layers, self.uses_tensor)
            for first in range(0, len(rows), DESCRIBED_GAPS):
                part = slice(first, first + DESCRIBED_GAPS)
                cells = around.describe(rows[part], columns[part], self.mixture.network is not None)
                nodes = group.nodes[columns[part]]
                estimates = self.mixture.predict(cells, coverage) + offsets[columns[part]]
                estimates = self.scaling.readings(estimates, nodes)
                result[:, wide.start + rows[part], places[nodes]] = estimates

        with progress:
            each(fill_piece, jobs)
        self._follow_wild_runs(result, places, signals, times)

    def _follow_wild_runs(
        self, result: np.ndarray, places: np.ndarray, signals: np.ndarray, times: np.ndarray
    ) -> None:
        """Between two wild readings a node has left all that was learned, so interpolate."""
        wild = self.scaling.wild(signals)
        for node in np.flatnonzero(wild.sum(axis=0) > 1):
            column = signals[:, node]
            pair = np.column_stack([column, np.where(np.isnan(column), np.nan, wild[:, node])])
            line, wildness = interpolate(pair, times, np.zeros(2)).T
            rows = np.isnan(column) & (wildness == 1)
            result[:, rows, places[node]] += line[rows] - result[0, rows, places[node]]


def _pieces(n_rows: int) -> Iterator[tuple[slice, slice]]:
    """Each piece's own rows, and those with their margins."""
    count = -(-n_rows // PIECE_ROWS)
    for index in range(count):
        start, stop = n_rows * index // count, n_rows * (index + 1) // count
        yield slice(start, stop), slice(max(start - MARGIN_ROWS, 0), stop + MARGIN_ROWS)
