"""Reading text files of separated values."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from graphdl.data.cells import MISSING_MARKERS, counted, decimal_mark, is_missing, is_number
from graphdl.data.layout import PREVIEW_ROWS, find_layout, preview_cells, preview_columns
from graphdl.data.limits import check_shape
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError

ENCODING = "utf-8-sig"
_SEPARATORS = "\t;|,"
# Identifiers that would not survive as floats: leading zeros, or too many digits.
_FRAGILE_NUMBER = re.compile(r"0\d+|\d{16,}")


def read_delimited(
    path: Path, header: bool | None, missing_values: Sequence[str], verbatim: bool
) -> Sheet:
    """Read a text file, finding its separator, decimal mark and header from its first rows."""
    try:
        return _read(path, header, missing_values, verbatim)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as CSV UTF-8 or as xlsx") from error
    except (csv.Error, pd.errors.ParserError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: cannot be read; is a quote left open? ({cause})") from error


def _read(path: Path, header: bool | None, missing_values: Sequence[str], verbatim: bool) -> Sheet:
    with path.open(encoding=ENCODING) as file:
        lines = list(islice(file, PREVIEW_ROWS))
    if not "".join(lines).strip():
        raise InputError(f"{path}: the file is empty")
    check_shape(path, 1, max(line.count(mark) for line in lines for mark in _SEPARATORS))
    separator = _find_separator(lines)
    rows = list(_records(lines, separator))
    preview = preview_cells(rows)
    layout = find_layout(preview, header, missing_values)
    start = layout.first_data_row
    body = [row for row in rows[start:] if any(row)]
    if not body:
        raise InputError(f"{path}: there are no rows of data under the header")
    width = Counter(map(len, body)).most_common(1)[0][0]
    check_shape(path, path.stat().st_size * len(lines) / sum(map(len, lines)), width)
    names = None
    if layout.header_row is not None:
        names = _fit_header(rows[layout.header_row], body, width)
        width = len(names)
    if len(body[0]) != width and len(rows[start]) > width:
        _blank_lines(path, separator, start, width)

    sample = preview[start:]
    decimal = decimal_mark(sample.ravel(), {";": ",", ",": "."}.get(separator))
    notes = layout.notes + (["read commas as decimal marks"] if decimal == "," else [])
    looked_at = zip(preview_columns(rows), sample.T, strict=True)
    text_columns = {column for column, cells in looked_at if _is_text(cells)}
    # pandas cannot take one character for both the separator and the decimal mark.
    if verbatim or decimal == separator:
        text_columns = set(range(width))
    try:
        cells = _parse(path, separator, decimal, start, width, text_columns)
    except pd.errors.ParserError:
        _blank_lines(path, separator, start, width)
        raise
    cells.index = pd.RangeIndex(start + 1, start + 1 + len(cells))
    # pandas pads short rows, so only a second look tells them from gaps in the last column.
    if cells[width - 1].isna().any():
        cells = cells.drop(_blank_lines(path, separator, start, width), errors="ignore")
    notes = [f"{path}: {note}." for note in notes]
    return Sheet(cells, names, [str(path)], notes, separator=separator, decimal=decimal)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.expandtabs().strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts most lines into the same number of cells; spaces come last."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")] or lines

    def agreement(separator: str) -> int:
        try:
            widths = Counter(len(row) for row in _records(lines, separator) if len(row) > 1)
        except csv.Error:  # With the wrong separator, a long line is one overlong cell.
            return 0
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    if 2 * agreement(best) > len(lines):
        return best
    return " " if agreement(" ") > agreement(best) else best if agreement(best) else ","


def _fit_header(names: list[str], body: list[list[str]], width: int) -> list[str]:
    if names[0] == "#" and len(names) == width + 1:  # As numpy.savetxt writes it.
        return names[1:]
    names = [names[0].removeprefix("# "), *names[1:]]
    if len(names) == width - 1:  # Rows end with a separator, or begin with R's row names.
        return ["", *names] if any(row[-1] for row in body) else [*names, ""]
    return names if any(names[width:]) or len(names) < width else names[:width]


def _is_text(cells: Iterable[str]) -> bool:
    return any(
        _FRAGILE_NUMBER.fullmatch(cell) or not (is_missing(cell) or is_number(cell))
        for cell in cells
    )


def _parse(
    path: Path, separator: str, decimal: str | None, start: int, width: int, text_columns: set[int]
) -> pd.DataFrame:
    # Universal newlines, since pandas loses count of rows that end in different ways.
    with path.open(encoding=ENCODING) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        return pd.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            decimal="," if decimal == "," != separator else ".",
            header=None,
            names=range(width),
            skiprows=start,
            dtype=dict.fromkeys(text_columns, str),
            keep_default_na=False,
            na_values={
                column: [""] if column in text_columns else list(MISSING_MARKERS)
                for column in range(width)
            },
            skip_blank_lines=False,
            skipinitialspace=True,
            compression=None,
        )


def _blank_lines(path: Path, separator: str, start: int, width: int) -> list[int]:
    """The numbers of the blank lines. Any other row of the wrong length is refused."""
    blank = []
    with path.open(encoding=ENCODING) as file:
        for number, row in islice(enumerate(_records(file, separator), 1), start, None):
            if len(row) == width:
                continue
            if "".join(row).strip() or len(row) > width:
                raise InputError(
                    f"{path}, row {number}: has {counted(len(row), 'cell')} where the table has "
                    f"{width}; it begins with {row[0][:40]!r}"
                )
            blank.append(number)
    return blank
