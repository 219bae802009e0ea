"""What a file holds, column by column."""

import numpy as np
import pandas as pd

from graphdl.commands.request import DataRequest
from graphdl.data.cells import counted
from graphdl.data.columns import kind_of, labels, numbers
from graphdl.data.files import read_sheets
from graphdl.data.sheet import Sheet, stack
from graphdl.errors import InputError

_MOST_LINES = 200


def describe(request: DataRequest) -> list[str]:
    """Lines about each column, and about what a study would use."""
    sheet = stack(read_sheets(request.files, request.options))
    sheet = sheet.without_empty_rows()
    ignored = set(sheet.find_all(request.options.ignore))
    summaries = [
        {"#": column + 1, "column": name}
        | ({"type": "ignored"} if column in ignored else _summary(sheet, column))
        for column, name in enumerate(sheet.names)
    ]
    shown = pd.DataFrame(summaries[:_MOST_LINES], dtype=object).fillna("")
    size = f"{counted(sheet.n_rows, 'row')}, {counted(len(sheet.names), 'column')}"
    try:
        used, trouble = [line for line in request.check()[1] if line not in sheet.notes], []
    except InputError as error:
        if request.target or request.coordinates or request.graph:
            raise
        used, trouble = [], [f"Not readable as signals: {error}"]
    lines = [
        f"{sheet.source}: {size}, {'a' if sheet.header else 'no'} header",
        *sheet.notes,
        *trouble,
        "",
        *(line.rstrip() for line in shown.to_string(index=False).splitlines()),
    ]
    if len(summaries) > _MOST_LINES:
        lines.append(f"and {counted(len(summaries) - _MOST_LINES, 'more column')}")
    return [*lines, *(["", *used] if used else [])]


def _summary(sheet: Sheet, column: int) -> dict[str, object]:
    kind = kind_of(sheet, column)
    if kind != "number":
        texts = labels(sheet, column)
        return {"type": kind, "gaps": (texts == "").sum(), "distinct": len(set(texts) - {""})}
    values = numbers(sheet, column)
    known = values[~np.isnan(values)]
    statistics = pd.Series(known).agg(["mean", "min", "max"]).dropna()
    return {
        "type": kind,
        "gaps": len(values) - len(known),
        "distinct": len(np.unique(known)),
        **{name: f"{value:.6g}" for name, value in statistics.items()},
    }
