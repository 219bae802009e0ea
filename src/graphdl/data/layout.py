"""Finding the header and the first row of data among a file's first rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from graphdl.data.cells import is_date, is_missing, is_number, parse_number
from graphdl.data.options import ReadOptions
from graphdl.errors import InputError

PREVIEW_ROWS = 60
PREVIEW_MARGIN = 20


@dataclass
class Layout:
    """Rows are counted from 0. `notes` says what was skipped or assumed."""

    header_row: int | None
    first_data_row: int
    notes: list[str] = field(default_factory=list)


def preview_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns that are looked at: names and labels stand at the ends of a wide file."""
    width = max(map(len, rows))
    return [column for column in range(width) if min(column, width - 1 - column) < PREVIEW_MARGIN]


def preview_cells(rows: Sequence[Sequence[str]]) -> np.ndarray:
    """Those columns of a file's first rows, as a rectangle of text."""
    columns = preview_columns(rows)
    cells = [[row[c].strip() if c < len(row) else "" for c in columns] for row in rows]
    return np.array(cells, dtype=object)


def find_layout(
    rows: Sequence[Sequence[str]], skipped: int, options: ReadOptions, path: Path
) -> Layout:
    """A header is the row with most names over the columns of numbers, before the data begin.

    `rows` are the first rows after the `skipped` ones.
    """
    if not any(map(any, rows)):
        raise InputError(f"{path}: there are no rows of data after row {skipped}")
    cells, header = preview_cells(rows), options.header
    markers = set(map(str, options.missing_values))
    filled = cells != ""
    gap = np.vectorize(lambda text: is_missing(text) or text in markers)(cells)
    number = np.vectorize(is_number)(cells) & ~gap
    text = ~number & ~gap
    lower = slice(len(cells) // 2, None)
    numeric = number[lower].sum(axis=0) > text[lower].sum(axis=0)
    numeric = numeric if numeric.any() else number[-1]  # One row of data may follow many of units.
    used = filled[lower].any(axis=0)
    wide = 2 * filled.sum(axis=1) > used.sum()
    # Distinct ones, since a row of units repeats itself.
    n_labels = np.array(
        [len(set(row[is_label])) for row, is_label in zip(cells, text & numeric, strict=True)]
    )
    n_numbers = number[:, numeric].sum(axis=1)

    is_data = wide & (n_labels == 0) & (2 * n_numbers > numeric.sum())
    before_data = int(np.argmax(is_data)) if is_data.any() else len(cells)
    # A logger's line about itself is longer than the table is wide.
    overhangs = np.array([len(row) > len(rows[-1]) + 1 for row in rows])
    header_scores = (np.where(overhangs, n_labels / (1 + len(used)), n_labels) * wide)[:before_data]
    # A comment is the header only for want of a better one.
    header_scores *= [0.6 if row[0].startswith("#") else 1.0 for row in cells[:before_data]]
    if options.skip_rows is not None:
        header_scores = header_scores[:1]
    notes = []
    if header_scores.any():
        top, has_header = int(np.argmax(header_scores)), True
    else:
        top = 0 if options.skip_rows is not None else _below_titles(cells, wide, text)
        has_header = not numeric.any() or _holds_identifiers(cells[top:], numeric)
        if has_header and numeric.any() and header is None:
            notes.append(
                f"took row {skipped + top + 1} for column names (--no-header if it is data)"
            )
    if filled[:top].any() or (skipped and options.skip_rows is None):
        notes.append(f"skipped what stands above row {skipped + top + 1}, where the table begins")
    if not (has_header if header is None else header):
        return Layout(None, skipped + top, notes)
    below = top + 1
    while (
        below + 1 < len(cells)
        and text[below, numeric].sum() > (below == top + 1 and numeric.sum() > 1)
        and not (n_numbers[below] or any(map(is_date, cells[below])))
    ):
        below += 1
        notes.append(
            f"skipped row {skipped + below}, which holds units or other text under the names"
        )
    return Layout(skipped + top, skipped + below, notes)


def _below_titles(cells: np.ndarray, wide: np.ndarray, text: np.ndarray) -> int:
    for index, row in enumerate(cells):
        is_title = text[index, 0] and not wide[index] and not is_date(row[0])
        if any(row) and not is_title:
            return index
    return 0


def _holds_identifiers(cells: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether a first row of numbers names the columns, as sensor numbers and years do."""
    top, body = cells[0], cells[1:]
    if not len(body):
        return False
    if not is_date(top[0]) and is_date(body[0, 0]):
        return True
    columns = np.flatnonzero(numeric & (top != ""))
    names = top[columns]
    if len(set(names)) < max(len(names), 2) or not all(name.isdecimal() for name in names):
        return False
    identifiers = np.array([float(name) for name in names])
    values = np.array(
        [[parse_number(cell.replace(",", "."), ".") for cell in row] for row in body[:, columns]],
        dtype=float,
    )
    known = values[np.isfinite(values)]
    over_index = not top[0] and all(body[:, 0])
    if over_index or len(names) < 3 or not known.size:
        return over_index
    counts_up = _counts_up(identifiers) and not _counts_up(values[0])
    far_above = identifiers.min() > 10 * np.abs(known).max()
    # A row of whole numbers among fractions is no accident once that would be this unlikely.
    only_whole_row = np.mean(known % 1 == 0) ** len(names) < 1e-6 and len(names) > 5
    return bool(counts_up or far_above or only_whole_row)


def _counts_up(row: np.ndarray) -> bool:
    return bool((np.diff(row[: PREVIEW_MARGIN // 2]) == 1).all())
