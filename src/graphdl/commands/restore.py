"""Denoising a file of signals, or filling its gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.commands.output import check_output, write_output
from graphdl.commands.saved import as_fitted, load_for, read_new_file, schema_of
from graphdl.data.cells import counted, listed
from graphdl.data.columns import number_matrix, texts
from graphdl.data.matching import match_by_position, node_indices
from graphdl.data.orientation import has_nodes_in_rows, reading_columns, transposed
from graphdl.data.sheet import Sheet
from graphdl.data.signals import NodesIn, rows_in_use, split_columns
from graphdl.data.timeline import Timeline, read_timeline
from graphdl.errors import InputError


def denoise_file(
    model_path: Path, path: Path, output: Path, noise_sd: float | None, **reading: Any
) -> list[str]:
    """Write the file with its readings denoised. Return lines for the user."""
    if noise_sd is not None and not 0 <= noise_sd < np.inf:
        raise InputError(f"--noise-sd must be a finite number, 0 or more, not {noise_sd}")
    check_output(output, [model_path, path])
    model = load_for("denoise", model_path)
    signals = _read_for(model, path, **reading)
    if np.isnan(signals.values).all():
        raise InputError(f"{path}: has no readings to denoise")
    noisy = as_fitted(model, signals.values)
    lines = list(signals.notes)
    if noise_sd is None:
        noise_sd = model.estimate_noise(noisy)
        lines.append(
            f"Estimated the noise's standard deviation at {noise_sd:.4g} (--noise-sd sets it)."
        )
    if noise_sd == 0:
        signals.write(signals.values, output)
        return [*lines, f"Wrote {output}. With no noise to remove, its readings are unchanged."]
    signals.write(np.asarray(model.denoise(noisy, noise_sd=noise_sd)), output)
    return [*lines, f"Wrote {output}, with {counted(len(signals.values), 'signal')} denoised."]


def fill_file(model_path: Path, path: Path, output: Path, **reading: Any) -> list[str]:
    """Write the file with its gaps filled. Return lines for the user."""
    check_output(output, [model_path, path])
    model = load_for("fill", model_path)
    signals = _read_for(model, path, **reading)
    timeline = signals.timeline(schema_of(model).get("step_seconds"))
    estimates = np.empty_like(signals.values)
    estimates[timeline.order] = model.fill(
        as_fitted(model, signals.values[timeline.order]), times=timeline.times
    )
    gaps = np.isnan(signals.values)
    signals.write(np.where(gaps, estimates, signals.values), output)
    filled = counted(int(gaps.sum()), "gap")
    return [*signals.notes, *timeline.notes, f"Wrote {output}, with {filled} filled."]


@dataclass
class _SignalFile:
    """`series` is `sheet` with its nodes in columns; `columns` has the model's nodes among them."""

    sheet: Sheet
    series: Sheet
    columns: list[int]
    time_columns: list[int]
    values: np.ndarray
    notes: list[str]

    def timeline(self, step_seconds: float | None) -> Timeline:
        return read_timeline(self.series, self.time_columns, step_seconds)

    def write(self, values: np.ndarray, output: Path) -> None:
        """Put in the values that differ from the file's, and leave all else as it was."""
        changed = ~np.isnan(values) & (values != self.values)
        cells = self.sheet.cells.to_numpy(dtype=object, copy=True)
        result = values[:, np.argsort(self.columns)]
        if self.series.transposed:
            series, rows, result = cells.T, np.array(reading_columns(self.sheet)), result.T
        else:
            series, rows = cells, np.arange(len(cells))
        signal, node = np.nonzero(changed)
        series[rows[signal], np.array(self.columns)[node]] = values[changed]
        frame = pd.DataFrame(cells, index=self.sheet.cells.index, dtype=object)
        write_output(output, replace(self.sheet, cells=frame), result)


def _read_for(
    model: Any, path: Path, ignore: Sequence[str] = (), nodes_in: NodesIn = "auto", **reading: Any
) -> _SignalFile:
    schema = schema_of(model)
    sheet = read_new_file(path, schema, **reading)
    in_rows = _has_nodes_in_rows(sheet, schema) if nodes_in == "auto" else nodes_in == "rows"
    sheet = rows_in_use(sheet, in_rows)
    series = transposed(sheet) if in_rows else sheet
    ignored = {series.find(column) for column in ignore}
    notes: list[str] = []
    if schema["named"]:
        columns = _columns_by_name(series, schema)
        time_columns, candidates = split_columns(series, ignored | set(columns))
    else:
        time_columns, candidates = split_columns(series, ignored)
        candidates = [column for column in candidates if column not in ignored]
        places, notes = match_by_position(schema, len(candidates), series.source)
        columns = [candidates[place] for place in places]
    if spare := sorted(set(candidates) - set(columns)):
        names = listed([series.names[column] for column in spare])
        notes.append(f"Copied unchanged, as the model does not know them: {names}.")
    values = number_matrix(series, columns)
    return _SignalFile(sheet, series, columns, time_columns, values, sheet.notes + notes)


def _has_nodes_in_rows(sheet: Sheet, schema: dict[str, Any]) -> bool:
    if schema["named"]:
        in_header, in_first_column = (
            (node_indices(schema, names) >= 0).sum()
            for names in (sheet.names, list(texts(sheet, 0)))
        )
        if in_header != in_first_column:
            return in_first_column > in_header
    return schema.get("nodes_in") == "rows" or has_nodes_in_rows(sheet)


def _columns_by_name(series: Sheet, schema: dict[str, Any]) -> list[int]:
    """As for stations, a spreadsheet may have dropped the leading zeros of an identifier."""
    spelling = dict(zip(node_indices(schema, series.names), series.names, strict=True))
    names = [spelling.get(index, node) for index, node in enumerate(schema["nodes"])]
    return series.require(names, "the model needs (a column may be all gaps)")
