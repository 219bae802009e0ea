"""The figures of the page that shows a cleaned record."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from graphdl.cleaning.flags import Flag, runs_of
from graphdl.cleaning.result import Record

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    Flag.GAP: "#8b95a1",
    Flag.MARK: "#cc79a7",
    Flag.SPIKE: "#d55e00",
    Flag.STUCK: "#009e73",
    Flag.OFFSET: "#e69f00",
}
READING, ESTIMATE = "#222222", "#0072b2"
MAP_COLUMNS, MAP_ROWS, NAMED_ROWS = 480, 240, 40
DRAWN_ROWS = 400
WIDTH = 10


def flag_map(record: Record) -> Figure:
    """Sensors by time. A patch that stands for many cells is the darker the more are flagged."""
    n_rows, n_nodes = record.flags.shape
    in_time, in_nodes = (
        np.unique(np.linspace(0, count, most, endpoint=False).astype(int))
        for count, most in ((n_rows, MAP_COLUMNS), (n_nodes, MAP_ROWS))
    )
    sizes = np.outer(np.diff(in_nodes, append=n_nodes), np.diff(in_time, append=n_rows))
    image = np.ones((*sizes.shape, 3))
    for flag, colour in COLOURS.items():
        counts = np.add.reduceat(record.flags == flag, in_time, dtype=np.int32)
        share = np.add.reduceat(counts, in_nodes, axis=1).T / sizes
        # Where patches are so large that most hold a fault, a firm colour would hide the rest.
        faintest = 0 if flag == Flag.GAP else 0.7 * max(0.05, 1 - 10 * np.mean(share > 0))
        strength = np.where(share > 0, faintest + (1 - faintest) * share, 0)
        image += strength[..., None] * (to_rgb(colour) - image)
    figure = Figure((WIDTH, np.clip(1 + 0.17 * n_nodes, 1.6, 5.5)), layout="constrained")
    axes = figure.subplots()
    extent = (-0.5, n_rows - 0.5, n_nodes - 0.5, -0.5)
    axes.imshow(image.clip(0, 1), aspect="auto", interpolation="nearest", extent=extent)
    named = np.arange(0, n_nodes, -(-n_nodes // NAMED_ROWS))
    axes.set_yticks(named, [_short(node) for node in record.nodes[named]], fontsize=7.5)
    dated = np.unique(np.linspace(0, n_rows - 1, 6).round().astype(int))
    axes.set_xticks(dated, _time_texts(record.times[dated]))
    return figure


def sensor_plot(record: Record, node: int) -> Figure:
    """A sensor's readings, faults and estimates, round its worst stretch."""
    rows = _worst_stretch(record.flags[:, node])
    flags, readings, estimates, low, high = (
        values[rows, node]
        for values in (record.flags, record.readings, record.estimates, record.low, record.high)
    )
    figure = Figure((WIDTH, 2.1), layout="constrained")
    axes = figure.subplots()
    times = _time_axis(axes, record.times[rows], rows)
    estimated = flags != Flag.KEPT
    beside = np.convolve(estimated, np.ones(3), "full")[1:-1] > 0
    axes.fill_between(times, low, high, beside, color=ESTIMATE, alpha=0.22, linewidth=0)
    axes.plot(times, np.where(beside, estimates, np.nan), color=ESTIMATE, linewidth=1.1)
    axes.plot(times, np.where(estimated, np.nan, readings), ".-", color=READING, lw=0.8, ms=1.5)
    bottom, top = axes.get_ylim()
    # A mark or a wild spike is drawn at the edge, or it would flatten everything else.
    shown = readings.clip(bottom - (top - bottom) / 2, top + (top - bottom) / 2)
    for flag, colour in COLOURS.items():
        axes.plot(times[flags == flag], shown[flags == flag], "o", color=colour, markersize=3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.005)
    return figure


def _worst_stretch(flags: np.ndarray) -> slice:
    """The rows round the longest fault or gap, or round its start if it is too long to draw."""
    starts, stops = runs_of(flags > Flag.GAP if flags.max() > Flag.GAP else flags > 0)
    worst = np.argmax(stops - starts)
    middle = min((starts[worst] + stops[worst]) // 2, starts[worst] + DRAWN_ROWS // 6)
    first = max(min(middle - DRAWN_ROWS // 2, len(flags) - DRAWN_ROWS), 0)
    return slice(first, min(first + DRAWN_ROWS, len(flags)))


def _time_axis(axes: Axes, labels: pd.Index, rows: slice) -> np.ndarray:
    if isinstance(labels, pd.DatetimeIndex):
        locator = AutoDateLocator()
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
        return labels.tz_localize(None).to_numpy()
    if labels.dtype.kind in "iuf" and labels.is_monotonic_increasing:
        return labels.to_numpy()
    return np.arange(rows.start, rows.stop)


def _time_texts(labels: pd.Index) -> list[str]:
    if isinstance(labels, pd.DatetimeIndex):
        whole_days = (labels == labels.normalize()).all()
        return list(labels.strftime("%Y-%m-%d" if whole_days else "%Y-%m-%d\n%H:%M"))
    return [_short(label) for label in labels]


def _short(label: object) -> str:
    text = " ".join(f"{label:g}".split() if isinstance(label, float) else str(label).split())
    return text if len(text) <= 24 else text[:23] + "…"
