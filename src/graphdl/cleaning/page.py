"""One self-contained web page that shows what `clean` found, and how far to trust it."""

import warnings
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from graphdl.atomic import atomic_path
from graphdl.cleaning.figures import COLOURS, ESTIMATE, READING, flag_map, sensor_plot
from graphdl.cleaning.flags import FLAG_NAMES
from graphdl.cleaning.result import Cleaned, rounded

DRAWN_SENSORS, OPEN_ROWS, LISTED_ROWS = 6, 12, 1000
# Text stays text: a name with $ is no formula, and the browser supplies scripts that DejaVu lacks.
STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "graphdl",
    "font.size": 9,
}


def write_page(result: Cleaned, path: str | Path, title: str = "Cleaned readings") -> None:
    """Write the page to `path`. It loads nothing from elsewhere, so it can be mailed."""
    record = result.record
    counts, margins = record.counts(), record.margins_by_node()
    sensors = [
        {"name": str(name), "counts": row, "margin": margin}
        for name, row, margin in zip(record.nodes, counts.to_dict("records"), margins, strict=True)
    ]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        overview = _embedded(flag_map(record))
        drawn = [
            sensors[node] | {"figure": _embedded(sensor_plot(record, node))}
            for node in record.worst_nodes(DRAWN_SENSORS)
        ]
    pages = Environment(loader=PackageLoader("graphdl.cleaning", "."), autoescape=True)
    pages.filters["rounded"] = rounded
    text = pages.get_template("page.html").render(
        title=title,
        summary=result.summary(),
        coverage=f"{100 * record.coverage:g}%",
        colours={FLAG_NAMES[flag]: colour for flag, colour in COLOURS.items()},
        reading_colour=READING,
        estimate_colour=ESTIMATE,
        totals=counts.sum(),
        overview=overview,
        lengths=record.margins_by_length(),
        sensors=[sensors[node] for node in np.argsort(-margins, kind="stable")[:LISTED_ROWS]],
        n_sensors=len(sensors),
        open_rows=OPEN_ROWS,
        widest=np.fmax.reduce(margins, initial=0),
        drawn=drawn,
    )
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _embedded(figure: Figure) -> str:
    file = BytesIO()
    figure.savefig(file, format="svg", dpi=150, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}"
