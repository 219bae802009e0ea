"""Reading a sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from graphdl.data.cells import cell_text, decimal_mark, key, listed
from graphdl.data.layout import PREVIEW_ROWS, find_layout
from graphdl.data.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS, check_limit
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import Form, Sheet
from graphdl.errors import InputError

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]')


def read_workbook(path: Path, options: ReadOptions) -> Sheet:
    """Read the sheet of that name or number (from 1), or else the first that holds a table."""
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            chosen, notes = _choose_sheet(book, options.sheet, path)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: damaged, or not a workbook ({error})") from error
    check_limit(path, chosen.height * chosen.width, MAX_WORKBOOK_CELLS, "cells in a sheet")
    rows: list[Any] = chosen.to_python()
    if not rows or chosen.start is None:
        raise InputError(f"{path}: sheet {chosen.name!r} is empty")
    rows = [[""] * chosen.width] * chosen.start[0] + rows
    skipped = options.skip_rows or 0
    top = [[cell_text(cell) for cell in row] for row in rows[skipped : skipped + PREVIEW_ROWS]]
    layout = find_layout(top, skipped, options, path)
    body = rows[layout.first_data_row :]
    cells = pd.DataFrame(
        [[_plain(cell) for cell in row] for row in body],
        index=range(layout.first_data_row + 1, len(rows) + 1),
    )
    texts = (cell for row in body[:PREVIEW_ROWS] for cell in row if isinstance(cell, str))
    return Sheet.of(
        cells,
        None if layout.header_row is None else top[layout.header_row - skipped],
        str(path),
        notes=[f"{path}: {note}." for note in notes + layout.notes],
        form=Form(decimal=decimal_mark(texts)),
    )


def _plain(cell: Any) -> float | str:
    return float(cell) if type(cell) in (int, float) else cell_text(cell) or np.nan


def _check_size(path: Path) -> None:
    """A small file can unpack to a huge one, and a sheet is held as a full rectangle."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(path, unpacked, MAX_FILE_BYTES, "bytes, unpacked,")
        for name in archive.namelist():
            with archive.open(name) as member:
                if _area(_LAST_CELL.findall(member.read(4096))) > MAX_WORKBOOK_CELLS:
                    member.seek(0)  # The stated size counts cells that have only a format.
                    check_limit(path, _filled_area(member), MAX_WORKBOOK_CELLS, "cells in a sheet")


def _filled_area(member: IO[bytes]) -> int:
    columns, last_row, end = set(), b"0", b""
    while block := member.read(2**22):
        for column, last_row in _FILLED_CELL.findall(end + block):  # noqa: B007
            columns.add(column)
        end = block[-200:]
    return _area([(column, last_row) for column in columns])


def _area(corners: list[tuple[bytes, bytes]]) -> int:
    areas = (
        int(row) * sum(26**place * (letter - 64) for place, letter in enumerate(column[::-1]))
        for column, row in corners
    )
    return max(areas, default=0)


def _choose_sheet(
    book: CalamineWorkbook, wanted: str | int | None, path: Path
) -> tuple[CalamineSheet, list[str]]:
    names = book.sheet_names
    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        name = (by_number | {key(name): name for name in names}).get(key(str(wanted)))
        if name is None:
            raise InputError(f"{path}: there is no sheet {wanted!r}; it has {listed(names)}")
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    shown = [
        about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible
    ]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown or names]
    # A cover page or notes are one column wide, or far smaller than the data.
    sizes = [sheet.height * max(sheet.width - 1, 0) for sheet in sheets]
    chosen = next(sheet for sheet, n in zip(sheets, sizes, strict=True) if 4 * n >= max(sizes))
    others = [sheet.name for sheet in sheets if sheet.height and sheet is not chosen]
    note = f"read sheet {chosen.name!r}, not {listed(others)} (choose with --sheet)"
    return chosen, [note] if others else []
