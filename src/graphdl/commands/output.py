"""Writing a changed copy of a user's file."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.atomic import atomic_path
from graphdl.data.cells import as_inert_text
from graphdl.data.columns import cell_text
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".npy")


def refuse_overwriting(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse an output that is one of the inputs, under any name or link."""
    for path in inputs:
        if output.exists() and path.exists() and output.samefile(path):
            raise InputError(f"{output}: would overwrite the input {path}; choose another name")


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot or must not be written."""
    refuse_overwriting(output, inputs)
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{output}: the output's name must end in {', '.join(_SUFFIXES)}")


def write_output(path: Path, sheet: Sheet, result: np.ndarray) -> None:
    """Write the whole sheet as text, or only the computed numbers as `.npy`."""
    suffix = path.suffix.lower()
    with atomic_path(path) as temporary:
        if suffix == ".npy":
            with temporary.open("wb") as file:
                np.save(file, result)
        else:
            separator = "\t" if suffix != ".csv" else ";" if sheet.separator == ";" else ","
            _write_text(temporary, sheet, separator)


def _write_text(path: Path, sheet: Sheet, separator: str) -> None:
    def written(cell: Any) -> str:
        if isinstance(cell, str):
            return as_inert_text(cell)
        return cell_text(cell).replace(".", sheet.decimal or ".")

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        if sheet.header:
            writer.writerow(map(written, sheet.header))
        writer.writerows(map(written, row) for row in sheet.cells.itertuples(False, None))
