"""Reading any supported file into sheets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphdl.data.arrays import ARRAY_SUFFIXES, matrix_sheet, read_arrays
from graphdl.data.cells import counted, key
from graphdl.data.delimited import read_delimited
from graphdl.data.limits import MAX_CELLS, MAX_FILE_BYTES, check_limit
from graphdl.data.sheet import Sheet
from graphdl.data.workbooks import read_workbook
from graphdl.errors import InputError

Paths = str | Path | Sequence[str | Path]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SUMMARY_LABEL = re.compile(r"((grand )?totals?|sum|mean|average):?")


def read_sheets(
    paths: Paths,
    *,
    sheet: str | int | None = None,
    variables: Sequence[str] = (),
    missing_values: Sequence[str | float] = (),
    header: bool | None = None,
    verbatim: bool = False,
) -> list[Sheet]:
    """A sheet for each file, or for each of `variables` in a MATLAB file.

    `verbatim` keeps a text file's numbers as they are spelled, for writing them out again.
    """
    markers = tuple(str(value) for value in missing_values)
    sheets = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        check_file(path)
        suffix = path.suffix.lower()
        if sheet is not None and suffix not in WORKBOOK_SUFFIXES:
            raise InputError(f"{path}: is not a workbook, so it has no sheet {sheet!r}")
        if variables and suffix != ".mat":
            raise InputError(f"{path}: is not a .mat file, so it has no variable {variables[0]!r}")
        if suffix in ARRAY_SUFFIXES:
            sheets += [matrix_sheet(*item) for item in read_arrays(path, variables).items()]
        elif suffix in WORKBOOK_SUFFIXES:
            sheets.append(_trimmed(read_workbook(path, sheet, header, markers)))
        else:
            sheets.append(_trimmed(read_delimited(path, header, markers, verbatim)))
        n_cells = sum(found.cells.size for found in sheets)
        check_limit(f"{path} and the files before it", n_cells, MAX_CELLS, "cells")
    if not sheets:
        raise InputError("no file was given")
    for found in sheets:
        if found.cells.empty:
            raise InputError(f"{found.source}: there are no rows of data")
    return [replace(found, missing_values=markers) for found in sheets]


def check_file(path: Path) -> None:
    """Refuse what is not a readable file of a supported size."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a regular file")
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty")
    check_limit(path, path.stat().st_size, MAX_FILE_BYTES, "bytes")


def _trimmed(sheet: Sheet) -> Sheet:
    """The sheet less its blank margins and a closing row of totals."""
    filled = sheet.cells.notna().to_numpy()
    if not filled.any():
        raise InputError(f"{sheet.source}: there are no rows of data")
    used = filled.any(axis=0)
    if sheet.header is None:
        used[:-1] = True  # Without names, an empty column may be a dead sensor.
    else:
        used |= [bool(name.strip()) for name in sheet.header]
    first, last = np.flatnonzero(used)[[0, -1]]
    n_blank = len(used) - (last + 1 - first)
    note = f"{sheet.source}: left out {counted(n_blank, 'blank column')} at the edge."
    sheet = replace(
        sheet,
        cells=sheet.cells.iloc[:, first : last + 1],
        header=sheet.header and sheet.header[first : last + 1],
        notes=sheet.notes + [note] * bool(n_blank),
    )
    rows = np.arange(len(filled))
    sheet = sheet.without_rows(rows > rows[filled.any(axis=1)][-1], "empty")
    return sheet.without_rows(_summary_row(sheet), "a summary of the rows above")


def _summary_row(sheet: Sheet) -> np.ndarray:
    is_last = np.arange(len(sheet.cells)) == len(sheet.cells) - 1
    label_column = sheet.cells.iloc[-1].first_valid_index()
    labels = sheet.cells[label_column]
    label = labels.iloc[-1]
    is_summary = isinstance(label, str) and bool(_SUMMARY_LABEL.fullmatch(key(label)))
    return is_last & (is_summary and (labels == label).sum() == 1)
