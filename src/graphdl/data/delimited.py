"""Reading text files of separated values."""

import codecs
import csv
import gzip
import io
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import (
    MISSING_MARKERS,
    counted,
    decimal_mark,
    is_date,
    is_missing,
    is_number,
)
from graphdl.data.layout import PREVIEW_ROWS, find_layout, preview_cells, preview_columns
from graphdl.data.limits import MAX_FILE_BYTES, check_limit, check_shape
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import BLOCK_CELLS, Form, Sheet
from graphdl.errors import InputError

_SEPARATORS = "\t;|,"
_COMMENT_MARKS = ("#", '"#', "%", "//")
# Identifiers that would not survive as floats: leading zeros, or too many digits.
_FRAGILE_NUMBER = re.compile(r"0\d+|\d{16,}")


def read_delimited(path: Path, options: ReadOptions) -> Sheet:
    """Read a text file, finding its separator, decimal mark and header from its first rows."""
    encoding = options.encoding or "UTF-8"
    try:
        return _read(path, *_content(path, options.encoding), options)
    except UnicodeError as error:
        raise InputError(
            f"{path}: is not {encoding} text; name its --encoding, such as utf-16 or cp1252"
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: damaged, or not a gzip file ({error})") from error
    except (csv.Error, pd.errors.ParserError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: cannot be read; is a quote left open? ({cause})") from error


def _content(path: Path, encoding: str | None) -> tuple[bytes, bool]:
    """The file as UTF-8 with one kind of line end, and whether it is so on disk."""
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as file:
            blocks = iter(partial(file.read, 2**20), b"")
            stored = b"".join(islice(blocks, MAX_FILE_BYTES // 2**20 + 1))
        check_limit(path, len(stored), MAX_FILE_BYTES, "bytes, unpacked,")
    else:
        stored = path.read_bytes()
    content = stored.decode(encoding).encode() if encoding else stored
    content = content.removeprefix(codecs.BOM_UTF8)
    # pandas loses count of rows that end in different ways.
    if b"\r" in content and re.search(rb"\r(?!\n)", content):
        content = re.sub(rb"\r\n?", b"\n", content)
    return content, content is stored and path.suffix.lower() != ".gz"


def _read(path: Path, content: bytes, on_disk: bool, options: ReadOptions) -> Sheet:
    if not content or content.isspace():
        raise InputError(f"{path}: the file is empty")
    skipped = _n_leading(content) if options.skip_rows is None else options.skip_rows
    lines = list(islice(_lines(content), skipped, skipped + PREVIEW_ROWS)) or [""]
    check_shape(path, 1, max(line.count(mark) for line in lines for mark in _SEPARATORS))
    separator = _find_separator(lines)
    rows = list(_records(lines, separator))
    for index, row in enumerate(rows[:2]):
        # A comment that does not have the table's width cannot be its header.
        spare = abs(len(row) - len(rows[len(rows) // 2]))
        if _is_comment(lines[index]) and spare > (row[0] == "#"):
            rows[index] = ["#"]
    layout = find_layout(rows, skipped, options, path)
    first = layout.first_data_row - skipped
    body = [row for row in rows[first:] if any(row)]
    if not body:
        raise InputError(f"{path}: there are no rows of data under the header")
    n_columns = Counter(map(len, body)).most_common(1)[0][0]
    check_shape(path, len(content) * len(body) / sum(map(len, lines[first:])), n_columns)
    names = None
    if layout.header_row is not None:
        names = _fit_header(rows[layout.header_row - skipped], body, n_columns)
        n_columns = len(names)
    leading = list(islice(_lines(content), skipped))
    records = _records(remaining := iter(lines), separator)
    above = [line.rstrip("\r\n").split(separator) for line in leading] + list(
        islice(records, first)
    )
    leading += lines[: len(lines) - sum(1 for _ in remaining)]
    head = "".join(leading)
    on_disk = on_disk and all(line.count('"') % 2 == 0 for line in leading)
    table = _Body(path, content, len(head.encode()), len(above), separator, n_columns, on_disk)
    if len(rows[first]) > n_columns:
        table.blank_rows()

    sample = preview_cells(rows)[first:]
    decimal = decimal_mark(sample.ravel(), {";": ",", ",": "."}.get(separator))
    notes = layout.notes + (["read commas as decimal marks"] if decimal == "," else [])
    looked_at = zip(preview_columns(rows), sample.T, strict=True)
    text_columns = {column for column, cells in looked_at if _is_text(cells)}
    # pandas cannot take one character for both the separator and the decimal mark.
    cells = table.cells(set(range(n_columns)) if decimal == separator else text_columns, decimal)
    top = len(above) if layout.header_row is None else layout.header_row
    sheet = Sheet.of(
        cells,
        names,
        str(path),
        spelling=partial(replace(table, content=b"").spelling, options.encoding, _ends(content)),
        notes=[f"{path}: {note}." for note in notes],
        form=Form(separator, decimal, above[:top], above[top + 1 :]),
    )
    # pandas pads short rows, so only a second look tells them from gaps in the last column.
    if sheet.column(n_columns - 1).isna().any() and not table.is_rectangle(sheet):
        return sheet.take(~np.isin(sheet.row_numbers, table.blank_rows()))
    return sheet


@dataclass
class _Body:
    """The rows of data, which begin at the byte `start`, after `n_above` other rows."""

    path: Path
    content: bytes
    start: int
    n_above: int
    separator: str
    width: int
    on_disk: bool  # pandas reads a file with several threads, and bytes with one

    def cells(self, text_columns: set[int], decimal: str | None) -> pd.DataFrame:
        # Among text, NA may be a name. Telling pandas so, column by column, is slow if it is wide.
        gaps: Any = list(MISSING_MARKERS)
        if self.width < 1000:
            gaps = {c: [""] if c in text_columns else gaps for c in range(self.width)}
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                cells = self._parse(
                    self.on_disk,
                    low_memory=self.width < 1000,
                    decimal="," if decimal == "," != self.separator else ".",
                    dtype=dict.fromkeys(text_columns, str) or None,
                    keep_default_na=False,
                    na_values=gaps,
                )
        except pd.errors.ParserError:
            self.blank_rows()
            raise
        if self.on_disk and self.path.stat().st_size != len(self.content):  # A logger added a row.
            return replace(self, on_disk=False).cells(text_columns, decimal)
        cells.index = pd.RangeIndex(self.n_above + 1, self.n_above + 1 + len(cells))
        return cells

    def spelling(self, encoding: str | None, ends: tuple[int, bytes]) -> Iterator[np.ndarray]:
        """Read the file again, which saves holding it meanwhile. Rows added since are left out."""
        again = replace(self, content=_content(self.path, encoding)[0][: ends[0]])
        if _ends(again.content) != ends:
            raise InputError(f"{self.path}: changed while it was being worked on; try again")
        size = BLOCK_CELLS // self.width + 100
        for chunk in again._parse(False, dtype=object, na_filter=False, chunksize=size):
            yield chunk.to_numpy(copy=True)

    def is_rectangle(self, sheet: Sheet) -> bool:
        """Whether a count of the separators shows that no row is short or blank."""
        body = np.frombuffer(self.content, np.uint8, offset=self.start)
        blocks = np.array_split(body, len(body) // 2**18 + 1)
        count = sum(int(np.count_nonzero(block == ord(self.separator))) for block in blocks)
        if self.content.find(b'"', self.start) >= 0:
            quoted = (cells.dropna().astype(str) for cells in sheet.text.values())
            count -= sum(cells.str.count(re.escape(self.separator)).sum() for cells in quoted)
        return self.separator != " " and bool(count == sheet.n_rows * (self.width - 1) > 0)

    def blank_rows(self) -> list[int]:
        """The numbers of the blank rows. Any other row of the wrong length is refused."""
        blank = []
        records = _records(_lines(self.content, self.start), self.separator)
        for number, row in enumerate(records, self.n_above + 1):
            if len(row) == self.width:
                continue
            if "".join(row).strip() or len(row) > self.width:
                raise InputError(
                    f"{self.path}, row {number}: has {counted(len(row), 'cell')} where the table "
                    f"has {self.width}; it begins with {row[0][:40]!r}"
                    + " (--skip-rows passes over lines above the table)"
                    * (len(row) > self.width)
                )
            blank.append(number)
        return blank

    def _parse(self, from_disk: bool, **options: Any) -> Any:
        file = io.BytesIO(self.content)
        file.seek(self.start)
        # Skipping spaces is slow, so it is asked for only if the first rows have some.
        first_rows = b"\n" + self.content[self.start : self.start + 2**20]
        padded = any(f"{mark} ".encode() in first_rows for mark in (self.separator, "\n"))
        return pd.read_csv(
            self.path.resolve() if from_disk else file,
            skiprows=self.n_above * from_disk,
            compression=None,
            sep=r"\s+" if self.separator == " " else self.separator,
            header=None,
            names=range(self.width),
            skip_blank_lines=False,
            skipinitialspace=padded,
            **options,
        )


def _ends(content: bytes) -> tuple[int, bytes]:
    return len(content), content[: 2**16] + content[-(2**16) :]


def _lines(content: bytes, start: int = 0) -> Iterator[str]:
    file = io.BytesIO(content)
    file.seek(start)
    return io.TextIOWrapper(file, encoding="utf-8", newline="")


def _n_leading(content: bytes) -> int:
    """How many lines to pass over so that the first rows of the table are in view."""
    comments = takewhile(lambda line: _is_comment(line) or line.isspace(), _lines(content))
    skipped = max(sum(1 for _ in comments) - 2, 0)  # The last two may be names and units.
    lines = content[: 2**17].splitlines()[skipped : skipped + 500]
    for separator in _SEPARATORS:
        counts = np.array([line.count(separator.encode()) for line in lines])
        if len(counts) > PREVIEW_ROWS // 2 and (usual := np.median(counts[-20:])):
            start = int(np.argmax(counts >= max(usual - 1, min(usual, 2))))
            # Wider rows without a header are a fault in the data, and no new table.
            has_names = len(re.findall(rb"[A-Za-z]+", lines[start])) >= usual / 2 + 1
            return skipped + (start - 2) * (start > PREVIEW_ROWS // 3 and has_names)
    return skipped


def _is_comment(line: str) -> bool:
    return line.startswith(_COMMENT_MARKS) and not line.startswith("#N/A")


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.expandtabs().strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts most lines into the same number of cells; spaces come last."""
    lines = [line for line in lines if line.strip() and not _is_comment(line)] or lines

    def agreement(separator: str) -> int:
        if separator != " " and not any(separator in line for line in lines):
            return 0
        try:
            widths = Counter(len(row) for row in _records(lines, separator) if len(row) > 1)
        except csv.Error:  # With the wrong separator, a long line is one overlong cell.
            return 0
        return max(widths.values(), default=0)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if 2 * scores[best] > len(lines):
        return best
    return " " if agreement(" ") > scores[best] else best if scores[best] else ","


def _fit_header(names: list[str], body: list[list[str]], width: int) -> list[str]:
    if names[0] == "#" and len(names) == width + 1:  # As numpy.savetxt writes it.
        return names[1:]
    names = [names[0].removeprefix("# "), *names[1:]]
    if len(names) == width - 1:  # Rows end with a separator, or begin with R's row names.
        return ["", *names] if any(row[-1] for row in body) else [*names, ""]
    return names if any(names[width:]) or len(names) < width else names[:width]


def _is_text(cells: Iterable[str]) -> bool:
    """Whether to tell pandas that these are text. That is slow, and dates need no telling."""
    return any(
        _FRAGILE_NUMBER.fullmatch(cell)
        or not (is_missing(cell) or is_number(cell) or is_date(cell))
        for cell in cells
    )
