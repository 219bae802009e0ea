"""How every figure looks, and how it is saved."""

import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

INK = "#222222"
MUTED = "#666666"

_MARKERS = "os^DvPX<>*hpd"
_SPARE_COLOURS = ("#AA4499", "#661100", "#6699CC", "#DDCC77", "#CC6677", "#004488")
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1.2)))
_DOTTED = (0, (1, 1.4))
_SETTINGS: Any = {
    "font.size": 9.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,  # A unit named $x$ stays text.
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.edgecolor": "#999999",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.35,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "graphdl",
}
# Without dates, the same results give the same bytes.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextmanager
def house_style() -> Iterator[None]:
    """Figures must be drawn and saved within this."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # The page keeps text as text, so the browser supplies scripts that DejaVu lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def colour(method: dict[str, Any]) -> str:
    """The colour of a method, as a summary describes it."""
    if method["role"] == "trivial":
        return MUTED
    return method["colour"] or _SPARE_COLOURS[method["place"] % len(_SPARE_COLOURS)]


def marker(place: int) -> Any:
    """A marker of its own for any number of methods: the usual ones, then stars and asterisks."""
    extra = place - len(_MARKERS)
    return _MARKERS[place] if extra < 0 else (3 + extra // 2, 1 + extra % 2, 0)


def line_style(method: dict[str, Any]) -> dict[str, Any]:
    """Colour, marker and dashes all tell methods apart. A variant has open markers."""
    if method["role"] == "trivial":
        return {"color": MUTED, "linestyle": _DOTTED, "linewidth": 1.2, "marker": "."}
    style = {
        "color": colour(method),
        "marker": marker(method["place"]),
        "markersize": 5,
        "linestyle": _DASHES[method["place"] % len(_DASHES)],
        "linewidth": 1.5,
    }
    if method["role"] == "extension":
        style |= {"linestyle": "-", "linewidth": 2.2, "markersize": 6, "zorder": 3}
    return secondary(style) if method["is_variant"] else style


def secondary(style: dict[str, Any]) -> dict[str, Any]:
    """Thin, with open markers that still show as a rim where the main curve covers them."""
    marks = {"markerfacecolor": "white", "markeredgewidth": 0.8, "markersize": 7}
    return style | marks | {"linewidth": 1.0, "linestyle": _DOTTED, "zorder": 1.9}


def panels(count: int = 1, width: float = 4.6, height: float = 3.2) -> tuple[Figure, list[Axes]]:
    figure = Figure((count * width, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def legend_below(figure: Figure) -> None:
    """One legend for all panels. The figure grows, so that the panels keep their size."""
    entries = {
        text: handle
        for axes in figure.axes
        for handle, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not entries:
        return
    width, height = figure.get_size_inches()
    entry_width = 0.55 + 0.065 * max(map(len, entries))
    rows = -(-len(entries) // max(1, int(width / entry_width)))
    figure.set_size_inches(width, height + 0.1 + 0.165 * rows)
    columns = -(-len(entries) // rows)
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def log_scale_if_wide(axis: Axis, values: Any, ratio: float = 12) -> None:
    """Use a logarithmic scale, with plain numbers, if the values span more than `ratio`."""
    low, high = min(values, default=0), max(values, default=0)
    if low <= 0 or high <= ratio * low:
        return
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    steps = (1, 1.5, 2, 3, 5, 7) if high < 15 * low else (1, 3) if high < 100 * low else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=6))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def save_figure(figure: Figure, path: Path) -> None:
    with house_style():
        figure.savefig(path, dpi=170, metadata=_METADATA.get(path.suffix[1:]))


def data_address(figure: Figure, raster: bool = False) -> str:
    """The figure as a data: URL. Thousands of marks are smaller as a `raster`."""
    buffer = BytesIO()
    if raster:
        figure.savefig(buffer, format="webp", dpi=150, pil_kwargs={"quality": 70, "method": 1})
    else:
        figure.savefig(buffer, format="svg", metadata=_METADATA["svg"])
    kind = "webp" if raster else "svg+xml"
    return f"data:image/{kind};base64,{b64encode(buffer.getvalue()).decode()}"
