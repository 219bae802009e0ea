"""Writing a changed copy of a user's file, and never over one that must be kept."""

import csv
import gzip
import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.atomic import atomic_path
from graphdl.data.cells import as_inert_text, parse_number
from graphdl.data.placement import Placement
from graphdl.data.sheet import Form
from graphdl.errors import InputError

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".rdb")


def refuse_overwriting(output: Path, inputs: Iterable[Path], what: str = "the input") -> None:
    """Refuse an output that is read-only, or is one of the inputs under any name or link."""
    if not output.exists():
        return
    for path in inputs:
        if path.exists() and output.samefile(path):
            raise InputError(f"{output}: would overwrite {what} {path}; choose another name")
    if not output.is_file():
        raise InputError(f"cannot write {output}: it is not a regular file")
    if not (output.stat().st_mode & 0o222 and os.access(output, os.W_OK)):
        raise InputError(f"{output}: is read-only; choose another name")


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot or must not be written."""
    refuse_overwriting(output, inputs)
    if format_of(output) not in _TEXT_SUFFIXES and output.suffix.lower() not in (
        ".parquet",
        ".npy",
    ):
        raise InputError(
            f"{output}: the output's name must end in {', '.join(_TEXT_SUFFIXES)} "
            "(perhaps with .gz), .parquet or .npy"
        )


def format_of(path: Path) -> str:
    """The suffix, or that before .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def plain_form(form: Form, output: Path) -> Form:
    """The header and the rows alone, with the separator that the output's name promises."""
    separator = "\t" if format_of(output) != ".csv" else ";" if form.separator == ";" else ","
    return replace(form, separator=separator, above=(), below=())


def write_signals(
    path: Path,
    placement: Placement,
    form: Form,
    encoding: str | None,
    values: np.ndarray,
    *changes: Any,
) -> None:
    """Write the file of signals with other values. `changes` go to `Placement.rows`."""
    if path.suffix.lower() == ".npy":
        as_in_file = values if placement.long else values[:, np.argsort(placement.columns)]
        if len(changes) == 1 and not placement.long:
            as_in_file = as_in_file[placement.signals]
        return write_matrix(path, as_in_file.T if form.turn_back else as_in_file)
    header, text, numbers = placement.header, placement.text_columns, placement.columns
    blocks = placement.rows(values, *changes)
    if form.turn_back:
        header, rows = form.turn_back(np.vstack(list(blocks)))
        blocks, text, numbers = iter([rows]), set(range(rows.shape[1])), []
    write_rows(path, header, blocks, form, encoding, text, numbers)


def write_matrix(path: Path, values: np.ndarray) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.save(file, values)


def write_rows(
    path: Path,
    header: list[str] | None,
    blocks: Iterable[np.ndarray],
    form: Form,
    encoding: str | None,
    text_columns: Collection[int],
    number_columns: Collection[int] = (),
) -> None:
    """Write blocks of cells, which are all text. Only `text_columns` hold more than numbers."""
    with atomic_path(path) as temporary:
        if path.suffix.lower() == ".parquet":
            cells = pd.concat(pd.DataFrame(block, dtype=str) for block in blocks)
            text = set(text_columns) - set(number_columns)
            _typed(cells, header, form, text).to_parquet(temporary, index=False)
            return
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(temporary, "wt", encoding=encoding or "utf-8", newline="") as file:
            writer = csv.writer(file, delimiter=form.separator, lineterminator="\n")
            for row in [*form.above, *filter(None, [header]), *form.below]:
                if len(row) == 1 and row[0].startswith("#") and form.separator not in row[0]:
                    file.write(f"{row[0]}\n")
                else:
                    writer.writerow(map(as_inert_text, row))
            for block in blocks:
                for column in text_columns:
                    block[:, column] = list(map(as_inert_text, block[:, column]))
                writer.writerows(block.tolist())


def _typed(
    cells: pd.DataFrame, header: list[str] | None, form: Form, text: set[int]
) -> pd.DataFrame:
    """Numbers as numbers, and what came from a Parquet file in the type that it had there."""
    columns: dict[str, pd.Series] = {}
    for place, written in cells.reset_index(drop=True).items():
        name = header[place] if header else str(place + 1)
        column = words = written.where(written != "")
        if place not in text:
            numbers = {cell: parse_number(cell, form.decimal or ".") for cell in written.unique()}
            column = written.map(numbers).astype(float)
        if (dtype := form.dtypes.get(name)) is not None and dtype.kind == "b":
            column = words.map({"True": True, "False": False})
        elif dtype is not None:
            with suppress(ValueError, TypeError):  # Estimates need not be whole.
                column = words.astype(dtype)
        columns[name if name not in columns else f"{name} ({place + 1})"] = column
    return pd.DataFrame(columns)
