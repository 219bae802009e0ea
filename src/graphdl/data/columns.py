"""What a sheet's column holds: numbers, dates or text."""

import math
import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from graphdl.data.cells import clean, is_date, is_missing, is_number, parse_number, words
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError

Kind = Literal["number", "date", "text", "empty"]

_SAMPLE_SIZE = 1000
_SENTINELS = (-99, -99.9, -999, -999.9, -9999, -99999, -32768)
# A number with a unit, a currency or an accountant's sign.
_DRESSED_NUMBER = re.compile(r"[-+−(<>~$€£¥ ]*\d[\d.,' ]*(?:[^\d\s][^\d]{0,7}[23]?)?")
_IDENTIFIER_WORDS = {"id", "ids", "index", "idx", "uuid", "identifier"}
_IDENTIFIER_NAMES = {"no", "nr", "row", "row number", "sr no", "serial no", "serial", "key"}


def cell_text(cell: Any) -> str:
    """A cell as text, with no decimals on a whole number; empty for a blank."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return str(cell)


def texts(sheet: Sheet, column: int) -> np.ndarray:
    """A column as cleaned text, empty where the cell is blank."""
    codes, distinct = pd.factorize(sheet.cells[column])
    return np.array([*(clean(cell_text(cell)) for cell in distinct), ""], dtype=object)[codes]


def labels(sheet: Sheet, column: int) -> np.ndarray:
    """A column as cleaned text, empty where the value is missing."""
    codes, distinct = pd.factorize(texts(sheet, column))
    return np.array(["" if _is_gap(sheet, text) else text for text in distinct], object)[codes]


def kind_of(sheet: Sheet, column: int) -> Kind:
    """The kind of most of a column's values, so that a stray word is not taken for a category."""
    cells = sheet.cells[column].dropna()
    if cells.dtype.kind in "iuf":
        return "number" if len(cells) else "empty"
    probe = cells.iloc[:: len(cells) // _SAMPLE_SIZE + 1]
    if 2 * pd.to_numeric(probe, errors="coerce").count() > len(probe):
        return "number"
    cells = cells[~cells.isin([cell for cell in cells.unique() if _is_gap(sheet, str(cell))])]
    sample = [clean(cell_text(cell)) for cell in cells.iloc[:: len(cells) // _SAMPLE_SIZE + 1]]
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


def numbers(sheet: Sheet, column: int) -> np.ndarray:
    """A column as floats, NaN where missing. Text and infinities are refused, with their place."""
    cells = sheet.cells[column]
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(dtype=float, copy=True)
    else:
        codes, distinct = pd.factorize(cells)
        parsed = [_cell_number(sheet, cell) for cell in distinct]
        if None in parsed:
            row = int(np.argmax(codes == parsed.index(None)))
            raise InputError(f"{sheet.where(row, column)}: {_complaint(str(cells.iloc[row]))}")
        values = np.array([*parsed, np.nan])[codes]
    for marker in sheet.missing_values:
        values[values == parse_number(marker.replace(",", "."), ".")] = np.nan
    if np.isinf(values).any():
        row = int(np.argmax(np.isinf(values)))
        raise InputError(
            f"{sheet.where(row, column)}: the value is infinite; "
            f"correct it, or pass --missing-value={values[row]}"
        )
    return values


def number_matrix(sheet: Sheet, columns: Sequence[int]) -> np.ndarray:
    """Several columns as one matrix of floats."""
    matrix = np.empty((len(sheet.cells), len(columns)))
    for position, column in enumerate(columns):
        matrix[:, position] = numbers(sheet, column)
    return matrix


def sentinel_warnings(values: np.ndarray) -> list[str]:
    """A warning if the lowest value is one that loggers write for a gap."""
    lowest = np.nanmin(values)
    if lowest not in _SENTINELS:
        return []
    return [f"Warning: if the value {lowest:g} marks a gap, give --missing-value {lowest:g}."]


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
    # "None" may be a category, but among numbers it is a gap.
    return np.nan if _is_gap(sheet, cell) or cell == "None" else parse_number(cell, sheet.decimal)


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
