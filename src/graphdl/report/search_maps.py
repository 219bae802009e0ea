"""Grid searches as heat maps."""

from typing import Any

import numpy as np

from graphdl.report.document import ABSENT, Row, Table, change, number, parameter
from graphdl.report.results import Results
from graphdl.stages.choosing import GridScores

# A cell this far above the lowest error is left white.
_PALEST_RATIO = 2.0


def _axis(points: list[dict[str, Any]], key: str) -> list[str]:
    """Each point's value of one parameter, as it is shown."""
    return [parameter(point[key]) if key in point else "default" for point in points]


def search_map(label: str, search: GridScores) -> Table:
    """Validation error over the two parameters with the most values, at the best of the rest."""
    points, errors = search.points, search.losses.mean(axis=0)
    keys = dict.fromkeys(key for point in points for key in point)
    axes = {key: _axis(points, key) for key in keys}
    varied = [key for key in axes if len(set(axes[key])) > 1]
    varied.sort(key=lambda key: -len(set(axes[key])))
    if not varied or not np.isfinite(errors).any():
        return Table(label, [], [])
    down, across = axes[varied[0]], axes[varied[1]] if varied[1:] else ["error"] * len(points)

    best: dict[tuple[str, str], float] = {}
    for cell, error in zip(zip(down, across, strict=True), errors, strict=True):
        if error < best.get(cell, np.inf):
            best[cell] = float(error)
    lowest = min(best.values())
    span = min(max(best.values()) - lowest, (_PALEST_RATIO - 1) * abs(lowest))

    def text(error: float | None) -> str:
        if error is None:
            return ABSENT
        return change(error, lowest) if error > lowest > 0 else number(abs(error))

    def shade(error: float | None) -> float | None:
        # The root spreads out the differences near the optimum, which are the ones that matter.
        return None if error is None else 1 - min(1, (error - lowest) / (span or 1)) ** 0.5

    columns = list(dict.fromkeys(across))
    rows = []
    for value in dict.fromkeys(down):
        cells = [best.get((value, column)) for column in columns]
        rows.append(Row([value, *map(text, cells)], shades=[None, *map(shade, cells)]))
    corner = f"{varied[0]} ↓ {varied[1]} →" if varied[1:] else varied[0]
    note = f"Each cell is the best over {', '.join(varied[2:])}." if varied[2:] else ""
    return Table(label, [corner, *columns], rows, note)


def search_maps(results: Results) -> list[Table]:
    searches = {name: run.search for name, run in results.main_runs.items() if run.search}
    tables = (search_map(results.label(name), search) for name, search in searches.items())
    return [table for table in tables if table.rows]
