"""What a sheet's column holds: numbers, dates or text."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from graphdl.data.cells import cell_text, clean, is_date, is_missing, is_number, parse_number, words
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError

Kind = Literal["number", "date", "text", "empty"]

_SAMPLE_SIZE = 300
# These may be categories, but among numbers they are gaps.
_GAP_WORDS = ("None", "unknown", "unavailable")
# A number with a unit, a currency or an accountant's sign.
_DRESSED_NUMBER = re.compile(r"[-+−(<>~$€£¥ ]*\d[\d.,' ]*(?:[^\d\s][^\d]{0,7}[23]?)?")
_IDENTIFIER_WORDS = {"id", "ids", "index", "idx", "uuid", "identifier"}
_IDENTIFIER_NAMES = {"no", "nr", "row", "row number", "sr no", "serial no", "serial", "key"}


def texts(sheet: Sheet, column: int) -> np.ndarray:
    """A column as cleaned text, empty where the cell is blank."""
    codes, distinct = pd.factorize(sheet.column(column))
    return np.array([*(clean(cell_text(cell)) for cell in distinct), ""], dtype=object)[codes]


def labels(sheet: Sheet, column: int) -> np.ndarray:
    """A column as cleaned text, empty where the value is missing."""
    codes, distinct = pd.factorize(texts(sheet, column))
    return np.array(["" if _is_gap(sheet, text) else text for text in distinct], object)[codes]


def kind_of(sheet: Sheet, column: int) -> Kind:
    """The kind of most of a column's values, so that a stray word is not taken for a category."""
    if column not in sheet.text:
        return "number" if sheet.has_numbers[column] else "empty"
    if column not in sheet.kinds:
        sheet.kinds[column] = _kind_of_text(sheet, sheet.text[column].dropna())
    return sheet.kinds[column]


def _kind_of_text(sheet: Sheet, cells: pd.Series) -> Kind:
    probe = cells.iloc[:: len(cells) // _SAMPLE_SIZE + 1].tolist()
    if gaps := {cell for cell in probe if _is_gap(sheet, str(cell))}:
        cells = cells[~cells.isin(gaps)]
        probe = cells.iloc[:: len(cells) // _SAMPLE_SIZE + 1].tolist()
    sample = [clean(cell_text(cell)) for cell in probe]
    if not sample:
        return "empty"
    if 2 * sum(map(is_date, sample)) > len(sample):
        return "date"
    distinct = set(sample)
    n_numbers = sum(map(is_number, distinct))
    n_dressed = sum(bool(_DRESSED_NUMBER.fullmatch(text)) for text in distinct)
    # A few levels such as 1st, 2nd and 3rd are categories; many are measurements.
    measured = len(distinct) > min(10, len(sample) / 2) and 2 * n_dressed > len(distinct)
    mostly_numbers = 2 * sum(map(is_number, sample)) > len(sample) or 2 * n_numbers > len(distinct)
    return "number" if mostly_numbers or measured else "text"


def has_identifier_name(sheet: Sheet, column: int) -> bool:
    """Whether the header calls this column an identifier or a row number."""
    name = words(sheet.names[column])
    return (
        (column == 0 and sheet.is_unnamed(column))
        or " ".join(name) in _IDENTIFIER_NAMES
        or bool(_IDENTIFIER_WORDS.intersection(name[:1] + name[-1:]))
    )


def parse_numbers(sheet: Sheet) -> None:
    """Put the numbers that pandas left as text, such as 1'234.5, into the sheet's values."""
    for column, cells in sheet.text.items():
        if kind_of(sheet, column) == "number":
            codes, distinct = pd.factorize(cells)
            parsed = [_cell_number(sheet, cell) for cell in distinct.tolist()]
            sheet.values[:, column] = np.array([*parsed, None], dtype=float)[codes]


def number_matrix(sheet: Sheet, columns: Sequence[int]) -> np.ndarray:
    """Columns as floats, NaN where missing. Text and infinities are refused, with their place.

    The result may be a view of the sheet's values.
    """
    in_a_row = len(columns) > 1 and (np.diff(columns) == 1).all()
    if in_a_row and not (sheet.missing_values or sheet.text.keys() & set(columns)):
        matrix = sheet.values[:, columns[0] : columns[-1] + 1]
    else:
        matrix = sheet.values[:, list(columns)]
    for place, column in enumerate(columns):
        if column in sheet.text:
            unread = sheet.text[column][np.isnan(matrix[:, place])].dropna()
            parsed = {cell: _cell_number(sheet, cell) for cell in unread.unique()}
            for row, cell in unread.drop_duplicates().items():
                if parsed[cell] is None:
                    raise InputError(f"{sheet.where(row, column)}: {_complaint(str(cell))}")
            matrix[unread.index, place] = unread.map(parsed)
    for marker in sheet.missing_values:
        matrix[matrix == parse_number(marker.replace(",", "."), ".")] = np.nan
    if (infinite := np.isinf(matrix)).any():
        row, place = np.argwhere(infinite)[0]
        raise InputError(
            f"{sheet.where(row, columns[place])}: the value is infinite; "
            f"correct it, or pass --missing-value={matrix[row, place]}"
        )
    return matrix


def numbers(sheet: Sheet, column: int) -> np.ndarray:
    """One column of `number_matrix`."""
    return number_matrix(sheet, [column])[:, 0]


def refuse_gaps(sheet: Sheet, column: int, gaps: np.ndarray, what: str) -> None:
    """Refuse the first row in which a needed value is missing."""
    if gaps.any():
        raise InputError(f"{sheet.where(int(np.argmax(gaps)), column)}: {what} is missing")


def group_codes(sheet: Sheet, column: int) -> np.ndarray:
    """A number for each row's group, from 0 in order of appearance."""
    names = texts(sheet, column)
    refuse_gaps(sheet, column, names == "", "the group")
    return pd.factorize(names)[0]


def _is_gap(sheet: Sheet, text: str) -> bool:
    return is_missing(text) or text.strip() in sheet.missing_values


def _cell_number(sheet: Sheet, cell: Any) -> float | None:
    if not isinstance(cell, str):
        return float(cell)
    if _is_gap(sheet, cell) or cell in _GAP_WORDS:
        return np.nan
    return parse_number(cell, sheet.form.decimal)


def _complaint(text: str) -> str:
    if is_number(text):
        return (
            f"cannot tell the decimal mark in {text!r}; "
            "write all numbers with a decimal point and no thousands separator"
        )
    return (
        f"{text[:40]!r} is not a plain number; "
        "correct it, name it with --missing-value, or --ignore the column"
    )
