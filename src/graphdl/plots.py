"""Signals, atoms and trees drawn on their graph, and errors against sparsity.

Each function draws plain arrays on the matplotlib axes that it is given. Several signals become
small copies of the graph on those same axes, which is far quicker than one axes for each.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy import linalg, sparse
from scipy.sparse.csgraph import shortest_path

from graphdl.errors import InputError
from graphdl.graphs.distances import embed
from graphdl.graphs.validation import as_signals, as_weights
from graphdl.labels import without_mask
from graphdl.parameters import PositiveInt, check_value

# Okabe and Ito's colours, then Tol's muted ones: enough for the 16 parts at depth 4.
_PART_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"),
    *("#332288", "#DDCC77", "#117733", "#882255", "#88CCEE", "#999933", "#44AA99", "#999999"),
)
_PART_MARKERS = "os^D"
_GREY = "#c8c8c8"
_MOST_EDGES = 3000
_LANDMARKS = 50
# The share of an atom's peak below which a node is drawn as if it were zero.
_FAINT = 0.02


class GraphLayout(NamedTuple):
    """Where the nodes are drawn, within a unit square around 0, and the pairs that are joined."""

    points: np.ndarray
    edges: np.ndarray

    def cell(self) -> np.ndarray:
        """The width and height that one copy of the graph takes, with its margin."""
        return np.maximum(np.ptp(self.points, axis=0), 0.45) + 0.1

    def aspect(self, count: int = 1, columns: int = 3) -> float:
        """Height over width of the axes that `count` copies fill."""
        width, height = self.cell() * _grid(count, columns)
        return float(height / width)


def graph_layout(
    graph: Any = None, coordinates: ArrayLike | None = None, geographic: bool = False
) -> GraphLayout:
    """Place the nodes at their coordinates, or else so that joined nodes lie close together.

    `geographic` coordinates are latitude and longitude in degrees. Of others, the first two
    columns are x and y. More than 3,000 edges would hide the nodes, and are not drawn.
    """
    if coordinates is not None:
        points = _on_the_page(coordinates, geographic)
        weights = sparse.csr_array((1, 1)) if graph is None else as_weights(graph, len(points))
    elif graph is not None:
        weights = as_weights(graph)
        points = _from_hops(weights)
    else:
        raise InputError("a layout needs a graph, coordinates or both")
    points = np.pad(points[:, :2], [(0, 0), (0, max(0, 2 - points.shape[1]))])
    extent = np.ptp(points, axis=0)
    points = (points - points.min(axis=0) - extent / 2) / (extent.max() or 1)
    if weights.nnz > 2 * _MOST_EDGES:
        return GraphLayout(points, np.empty((0, 2), dtype=int))
    return GraphLayout(points, np.column_stack(sparse.triu(weights).coords))


def plot_signals(
    axes: Axes,
    signals: ArrayLike,
    layout: GraphLayout,
    columns: int = 3,
    titles: Sequence[str] = (),
    **style: Any,
) -> PathCollection:
    """Colour the nodes by one signal, or by each row on a shared scale. A gap is an empty ring.

    `style` goes to `Axes.scatter`, and the result can be given to `Figure.colorbar`.
    """
    values = _rows(signals, layout)
    places, area = _draw_copies(axes, layout, len(values), columns, titles)
    gaps = ~np.isfinite(values)
    axes.plot(*places[gaps].T, "o", color="#888888", fillstyle="none", ms=np.sqrt(area), mew=0.6)
    style = {"s": area, "linewidths": 0} | style
    return axes.scatter(places[~gaps, 0], places[~gaps, 1], c=values[~gaps], **style)


def plot_atoms(
    axes: Axes,
    atoms: ArrayLike,
    layout: GraphLayout,
    columns: int = 3,
    titles: Sequence[str] = (),
    **style: Any,
) -> PathCollection:
    """Draw each atom relative to its own peak: red where positive, and blue where negative.

    The strongest nodes are the largest and lie on top, and nodes near zero are grey dots.
    """
    values = _rows(atoms, layout)
    places, area = _draw_copies(axes, layout, len(values), columns, titles)
    peaks = np.abs(values).max(axis=1, keepdims=True)
    values, places = (values / np.where(peaks > 0, peaks, 1)).ravel(), places.reshape(-1, 2)
    shown = np.argsort(np.abs(values), kind="stable")[np.count_nonzero(np.abs(values) < _FAINT) :]
    axes.plot(*places.T, ".", color=_GREY, markersize=0.7 * np.sqrt(area), mew=0, zorder=0)
    sizes = area * (0.5 + np.abs(values[shown]))
    style = {"s": sizes, "cmap": "coolwarm", "vmin": -1, "vmax": 1, "linewidths": 0} | style
    return axes.scatter(places[shown, 0], places[shown, 1], c=values[shown], **style)


def plot_tree(
    axes: Axes,
    partitions: ArrayLike,
    layout: GraphLayout,
    columns: int = 2,
    titles: Sequence[str] = (),
) -> None:
    """Draw levels of a tree. Each is a row of group labels, as `basis.partition(depth)` gives."""
    parts = np.array([np.unique(row, return_inverse=True)[1] for row in _rows(partitions, layout)])
    places, area = _draw_copies(axes, layout, len(parts), columns, titles)
    # The markers shift each time that the colours repeat.
    markers = (parts + parts // len(_PART_COLOURS)) % len(_PART_MARKERS)
    for index, marker in enumerate(_PART_MARKERS):
        shown = markers == index
        colours = np.take(_PART_COLOURS, parts[shown], mode="wrap")
        x, y = places[shown].T
        axes.scatter(x, y, s=0.64 * area, color=colours, marker=marker, linewidths=0)


def plot_errors(
    axes: Axes,
    sparsities: ArrayLike,
    errors: ArrayLike,
    spread: ArrayLike | None = None,
    **style: Any,
) -> Line2D:
    """Draw one method's error against the atoms used, within a band of ± `spread` if it is known.

    `style`, such as a `label`, goes to `Axes.plot`. Call this once for each method.
    """
    sparsities, errors = np.asarray(sparsities, float), np.asarray(errors, float)
    if sparsities.ndim != 1 or errors.shape != sparsities.shape:
        raise InputError(f"expected an error for each of {sparsities.size} sparsities")
    style = {"marker": "o"} | style
    (line,) = axes.plot(sparsities, errors, **style)
    if spread is not None:
        spread = np.asarray(spread, float)
        low, high = errors - spread, errors + spread
        axes.fill_between(sparsities, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
    if (sparsities % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set(xlabel=axes.get_xlabel() or "Atoms used", ylabel=axes.get_ylabel() or "Error")
    return line


def _on_the_page(coordinates: ArrayLike, geographic: bool) -> np.ndarray:
    points = embed(coordinates, "great_circle" if geographic else "euclidean")
    if not geographic:
        return points
    latitude, longitude = np.asarray(coordinates, float).T
    # The map is cut opposite the nodes' centre, so a network may straddle longitude 180.
    centre = np.degrees(np.arctan2(points[:, 1].sum(), points[:, 0].sum()))
    east = (longitude - centre + 180) % 360
    return np.column_stack([east * np.cos(np.radians(latitude.mean())), latitude])


def _from_hops(weights: sparse.csr_array) -> np.ndarray:
    """Scale the hop counts to a few landmark nodes down to two dimensions."""
    n_nodes = weights.shape[0]
    landmarks = np.linspace(0, n_nodes - 1, min(n_nodes, _LANDMARKS), dtype=int)
    hops = shortest_path(weights, unweighted=True, indices=landmarks).T
    squares = np.minimum(hops, hops[np.isfinite(hops)].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    return linalg.svd(squares, full_matrices=False)[0][:, :2]


def _rows(values: Any, layout: GraphLayout) -> np.ndarray:
    rows = np.atleast_2d(as_signals(without_mask(values), len(layout.points)))
    if not len(rows):
        raise InputError("there is no row to draw")
    return rows


def _grid(count: int, columns: int) -> tuple[int, int]:
    check_value(columns, PositiveInt, "columns")
    return min(columns, count), -(-count // columns)


def _draw_copies(
    axes: Axes, layout: GraphLayout, count: int, columns: int, titles: Sequence[str]
) -> tuple[np.ndarray, float]:
    """Draw the edges and titles, and return each copy's node positions and a marker's area."""
    cell = layout.cell()
    headroom = 0.1 if len(titles) else 0.0
    cell[1] += headroom
    width, height = cell * _grid(count, columns)
    axes.set(xlim=(0, width), ylim=(-height, 0), aspect="equal")
    axes.set_axis_off()
    row, column = np.divmod(np.arange(count), columns)
    centres = np.column_stack([column + 0.5, -row - 0.5]) * cell - [0, headroom / 2]
    for (x, y), title in zip(centres, titles, strict=False):
        axes.text(
            x, y + (cell[1] - headroom) / 2, title, ha="center", va="bottom", parse_math=False
        )
    places = centres[:, None] + layout.points
    ends = places[:, layout.edges].reshape(-1, 2, 2)
    broken = np.pad(ends, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    axes.plot(*broken.reshape(-1, 2).T, color=_GREY, linewidth=0.4, zorder=0)
    inches = min(axes.bbox.width / width, axes.bbox.height / height) / axes.figure.dpi
    return places, float(np.clip(1400 * inches**1.5 / len(layout.points), 1, 40))
