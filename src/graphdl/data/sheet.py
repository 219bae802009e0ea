"""A file's cells under their column names, whatever the file's format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from graphdl.data.cells import clean, key, listed
from graphdl.errors import InputError

Column = str | int


@dataclass
class Sheet:
    """Cells are floats, text or NaN (blank), and are indexed by (part, row number in its file)."""

    cells: pd.DataFrame
    header: list[str] | None
    sources: list[str]
    notes: list[str] = field(default_factory=list)
    separator: str = ","
    decimal: str | None = "."
    missing_values: tuple[str, ...] = ()
    transposed: bool = False

    def __post_init__(self) -> None:
        self.cells.columns = pd.RangeIndex(self.cells.shape[1])
        if self.cells.index.nlevels == 1:
            parts = np.zeros(len(self.cells), dtype=int)
            self.cells.index = pd.MultiIndex.from_arrays([parts, self.cells.index])

    @property
    def source(self) -> str:
        """The file, for messages."""
        more = len(self.sources) - 1
        return self.sources[0] + (f" (and {more} more)" if more else "")

    @cached_property
    def names(self) -> list[str]:
        """Each column's name; `column 3` where the file gives none."""
        header = self.header or [""] * self.cells.shape[1]
        return [clean(name) or f"column {number}" for number, name in enumerate(header, 1)]

    def is_unnamed(self, column: int) -> bool:
        """Whether the header has a blank here, as it has over an exported index."""
        return self.header is not None and clean(self.header[column]) in ("", "Unnamed: 0")

    def where(self, row: int, column: int) -> str:
        """The place of a cell, as the user finds it in the file."""
        part, number = self.cells.index[row]
        if self.transposed:
            return f"{self.sources[part]}, column {number}"
        name = repr(self.names[column]) if self.header and self.header[column] else column + 1
        return f"{self.sources[part]}, row {number}, column {name}"

    @cached_property
    def _positions(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            exact.setdefault(name, []).append(position)
            loose.setdefault(key(name), []).append(position)
        return exact, loose

    def lookup(self, name: str) -> int | None:
        """The position of the column of this name, in any letter case, or None."""
        exact, loose = self._positions
        found = exact.get(name) or loose.get(key(name), [])
        if len(found) > 1:
            numbers = " and ".join(str(position + 1) for position in found[:2])
            raise InputError(f"{self.source}: columns {numbers} are both named {name!r}")
        return found[0] if found else None

    def find(self, column: Column) -> int:
        """The position of a column given by name, or by number (from 1, or from -1 backwards)."""
        if isinstance(column, str) and (position := self.lookup(column)) is not None:
            return position
        width = len(self.names)
        if str(column).removeprefix("-").isdecimal() and 1 <= abs(int(column)) <= width:
            return int(column) - 1 if int(column) > 0 else width + int(column)
        known = listed(self.names, 15) if self.header else f"numbered 1 to {width}, with no header"
        raise InputError(f"{self.source}: there is no column {column!r}; the columns are {known}")

    def require(self, names: Sequence[str], why: str) -> list[int]:
        """The positions of these columns, all of which must be there."""
        found = {name: self.lookup(name) for name in names}
        absent = [name for name, position in found.items() if position is None]
        if absent:
            raise InputError(f"{self.source}: lacks {listed(absent)}, which {why}")
        return [position for position in found.values() if position is not None]

    def without_rows(self, unwanted: np.ndarray, why: str) -> "Sheet":
        """The sheet less some rows, with a note that numbers them."""
        if not unwanted.any():
            return self
        numbers = [str(number) for _, number in self.cells.index[unwanted][:6]]
        more = f" and {unwanted.sum() - 6} more" if unwanted.sum() > 6 else ""
        rows = f"row{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}{more}"
        note = f"{self.source}: left out {rows} ({why})."
        return replace(self, cells=self.cells[~unwanted], notes=[*self.notes, note])

    def without_empty_rows(self) -> "Sheet":
        """The sheet less the rows that hold nothing."""
        return self.without_rows(self.cells.isna().all(axis=1).to_numpy(), "empty")


def stack(sheets: Sequence[Sheet]) -> Sheet:
    """Several sheets as one, with their columns matched by name."""
    first = sheets[0]
    if len(sheets) == 1:
        return first
    frames = []
    for sheet in sheets:
        if len(sheet.names) != len(first.names):
            raise InputError(
                f"{sheet.source}: has {len(sheet.names)} columns, "
                f"but {first.source} has {len(first.names)}"
            )
        cells = sheet.cells.droplevel(0)
        if sheet.names != first.names:
            order = sheet.require(first.names, f"{first.source} has")
            cells = cells[order].set_axis(first.cells.columns, axis=1)
        frames.append(cells)
    return replace(
        first,
        cells=pd.concat(frames, keys=range(len(frames))),
        sources=[sheet.source for sheet in sheets],
        notes=[note for sheet in sheets for note in sheet.notes],
        decimal=next((sheet.decimal for sheet in sheets if sheet.decimal), None),
    )
