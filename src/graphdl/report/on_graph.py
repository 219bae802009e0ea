"""Partitions and atoms drawn on the graph."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import linalg, sparse
from scipy.sparse.csgraph import shortest_path

# Okabe and Ito's colours, then Tol's muted ones: enough for the 16 parts at depth 4.
_PART_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"),
    *("#332288", "#DDCC77", "#117733", "#882255", "#88CCEE", "#999933", "#44AA99", "#999999"),
)
_PART_MARKERS = "os^D"
_MOST_EDGES = 3000


def _positions_from_edges(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Scale the hop counts to a few landmark nodes down to two dimensions."""
    links = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(n_nodes, n_nodes))
    landmarks = np.linspace(0, n_nodes - 1, min(n_nodes, 50), dtype=int)
    hops = shortest_path(links, directed=False, unweighted=True, indices=landmarks).T
    squares = np.minimum(hops, hops[np.isfinite(hops)].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    return linalg.svd(squares, full_matrices=False)[0][:, :2]


class GraphDrawing:
    """Small copies of one graph. They share a single axes, which is far quicker to draw."""

    def __init__(self, layout: dict[str, Any], n_nodes: int) -> None:
        self.edges = np.asarray(layout["edges"], np.int32).reshape(-1, 2)
        if layout["coordinates"] is None:
            points = _positions_from_edges(self.edges, n_nodes)
        elif layout["geographic"]:
            latitude, longitude = np.asarray(layout["coordinates"], float).T
            east = (longitude - longitude[0] + 180) % 360
            points = np.column_stack([east * np.cos(np.radians(latitude.mean())), latitude])
        else:
            points = np.asarray(layout["coordinates"], float)
        points = np.pad(points[:, :2], [(0, 0), (0, max(0, 2 - points.shape[1]))])
        extent = np.ptp(points, axis=0)
        self.points = (points - points.min(axis=0) - extent / 2) / (extent.max() or 1)
        self.cell = np.array([1.1, max(0.45, np.ptp(self.points[:, 1])) + 0.1])

    def _copies(self, count: int, columns: int) -> tuple[Figure, Axes, np.ndarray, float]:
        """The figure with its edges drawn, each copy's node positions, and a marker area."""
        rows = -(-count // columns)
        width, height = self.cell * (columns, rows)
        figure = Figure((4.6, 4.6 * height / width))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(-height, 0))
        axes.set_axis_off()
        row, column = np.divmod(np.arange(count), columns)
        places = (np.column_stack([column + 0.5, -row - 0.5]) * self.cell)[:, None] + self.points
        if len(self.edges) <= _MOST_EDGES:
            ends = places[:, self.edges].reshape(-1, 2, 2)
            broken = np.pad(ends, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
            axes.plot(*broken.reshape(-1, 2).T, color="#c8c8c8", linewidth=0.4, zorder=0)
        return figure, axes, places, min(40, max(1, 10_000 / len(self.points) / columns))

    def partitions(self, labels_by_depth: Any) -> Figure:
        figure, axes, places, area = self._copies(len(labels_by_depth), 2)
        parts = np.array([np.unique(row, return_inverse=True)[1] for row in labels_by_depth])
        for part in np.unique(parts):
            axes.plot(
                *places[parts == part].T,
                _PART_MARKERS[part % len(_PART_MARKERS)],
                color=_PART_COLOURS[part % len(_PART_COLOURS)],
                markersize=0.8 * np.sqrt(area),
                markeredgewidth=0,
            )
        return figure

    def atoms(self, atoms: np.ndarray) -> Figure:
        """Each atom relative to its largest magnitude, with the strongest nodes on top."""
        figure, axes, places, area = self._copies(len(atoms), 3)
        peaks = np.abs(atoms).max(axis=1, keepdims=True)
        values = (atoms / np.where(peaks > 0, peaks, 1)).ravel()
        shown = np.argsort(np.abs(values))[np.count_nonzero(np.abs(values) < 0.02) :]
        points = places.reshape(-1, 2)
        axes.plot(*points.T, ".", color="#c8c8c8", markersize=0.7 * np.sqrt(area), mew=0, zorder=0)
        axes.scatter(
            points[shown, 0],
            points[shown, 1],
            s=area * (0.5 + np.abs(values[shown])),
            c=values[shown],
            cmap="coolwarm",
            vmin=-1,
            vmax=1,
            linewidths=0,
        )
        return figure
