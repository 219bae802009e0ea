"""Reading any supported file into sheets."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.data.arrays import ARRAY_SUFFIXES, matrix_sheet, read_arrays, read_parquet
from graphdl.data.cells import counted, key
from graphdl.data.columns import parse_numbers
from graphdl.data.delimited import read_delimited
from graphdl.data.limits import MAX_CELLS, MAX_FILE_BYTES, check_limit
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import Sheet
from graphdl.data.workbooks import read_workbook
from graphdl.errors import InputError

Paths = str | Path | Sequence[str | Path]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SUMMARY_LABEL = re.compile(r"((grand )?totals?|sum|mean|average):?")


def read_sheets(paths: Paths, options: ReadOptions) -> list[Sheet]:
    """A sheet for each file, or for each of the chosen variables in a MATLAB file."""
    sheets: list[Sheet] = []
    n_cells = 0
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        for sheet in _read_file(path, options):
            if not sheet.values.size:
                raise InputError(f"{sheet.source}: there are no rows of data")
            sheet.missing_values = tuple(map(str, options.missing_values))
            parse_numbers(sheet)
            sheets.append(sheet)
            n_cells += sheet.values.size
        check_limit(f"{path} and the files before it", n_cells, MAX_CELLS, "cells")
    if not sheets:
        raise InputError("no file was given")
    return sheets


def ids_of(path: Path) -> set[str]:
    """Hashes of a file's absolute and relative path. A shared model must not show the paths."""
    real = path.resolve()
    return {sha256(bytes(each)).hexdigest() for each in (real, Path(os.path.relpath(real)))}


def provenance(sheet: Sheet, options: ReadOptions) -> dict[str, Any]:
    """For a model's schema: how its training files were read, and where they are."""
    paths = [Path(re.sub(r"(?i)(?<=\.mat):\w+$", "", source)) for source in sheet.sources]
    return {
        "file_ids": sorted({file_id for path in paths for file_id in ids_of(path)}),
        "missing_values": list(map(str, options.missing_values)),
        "options": options.given(),
    }


def _read_file(path: Path, options: ReadOptions) -> list[Sheet]:
    check_file(path)
    suffix, variables = path.suffix.lower(), options.variables
    if options.sheet is not None and suffix not in WORKBOOK_SUFFIXES:
        raise InputError(f"{path}: is not a workbook, so it has no sheet {options.sheet!r}")
    if variables and suffix != ".mat":
        raise InputError(f"{path}: is not a .mat file, so it has no variable {variables[0]!r}")
    if suffix in ARRAY_SUFFIXES:
        return [matrix_sheet(*item) for item in read_arrays(path, variables).items()]
    if suffix == ".parquet":
        return [read_parquet(path)]
    return [
        _trimmed((read_workbook if suffix in WORKBOOK_SUFFIXES else read_delimited)(path, options))
    ]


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
    filled = sheet.filled()
    if not filled.any():
        raise InputError(f"{sheet.source}: there are no rows of data")
    used = np.asarray(filled.any(axis=0))
    if sheet.header is None:
        used[:-1] = True  # Without names, an empty column may be a dead sensor.
    else:
        used |= [bool(name.strip()) for name in sheet.header]
    first, last = np.flatnonzero(used)[[0, -1]]
    n_blank = len(used) - (last + 1 - first)
    if n_blank:
        note = f"{sheet.source}: left out {counted(n_blank, 'blank column')} at the edge."
        sheet = replace(sheet.take(columns=slice(first, last + 1)), notes=[*sheet.notes, note])
    rows = np.arange(len(filled))
    last_row = rows[filled.any(axis=1)][-1]
    labels = sheet.column(int(np.argmax(filled[last_row, first:])))
    label = labels.iloc[last_row]
    sheet = sheet.without_rows(rows > last_row, "empty")
    if isinstance(label, str) and _SUMMARY_LABEL.fullmatch(key(label)):
        is_summary = (rows[: last_row + 1] == last_row) & ((labels == label).sum() == 1)
        return sheet.without_rows(is_summary, "a summary of the rows above")
    return sheet
