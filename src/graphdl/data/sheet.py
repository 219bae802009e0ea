"""A file's cells under their column names, whatever the file's format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import cell_text, clean, key, listed
from graphdl.data.options import Column
from graphdl.errors import InputError

Spelling = Callable[[], Iterator[np.ndarray]]
BLOCK_CELLS = 200_000
_ALL = slice(None)


@dataclass(frozen=True)
class Form:
    """What a copy of a file needs, besides its cells, to look like it."""

    separator: str = ","
    decimal: str | None = "."
    above: Sequence[list[str]] = ()  # the rows over the header
    below: Sequence[list[str]] = ()  # and those under it, such as units
    dtypes: dict[str, Any] = field(default_factory=dict)  # of a Parquet file
    # For nodes in rows: from cells with a column for each node to the file's header and rows.
    turn_back: Callable[[np.ndarray], tuple[list[str] | None, np.ndarray]] | None = None


@dataclass
class Sheet:
    """`values` has the cells that are numbers, and `text` each column that holds anything else.

    `spelling()` gives the cells as the file spells them, in blocks of rows, for writing a copy.
    """

    values: np.ndarray
    text: dict[int, pd.Series]
    header: list[str] | None
    sources: list[str]
    parts: np.ndarray  # each row's place in `sources`
    row_numbers: np.ndarray  # and its number in that file
    spelling: Spelling
    notes: list[str] = field(default_factory=list)
    form: Form = Form()
    missing_values: tuple[str, ...] = ()
    kinds: dict[int, Any] = field(default_factory=dict, init=False)  # kept by `columns.kind_of`

    @classmethod
    def of(cls, cells: pd.DataFrame, header: list[str] | None, source: str, **rest: Any) -> "Sheet":
        """The sheet of a frame whose index has the rows' numbers."""
        is_number = np.array([dtype.kind in "iuf" for dtype in cells.dtypes], dtype=bool)
        text = {int(c): cells.iloc[:, c].reset_index(drop=True) for c in np.flatnonzero(~is_number)}
        numbers = cells.copy(deep=False)
        for column in text:
            numbers.isetitem(column, np.nan)
        values = numbers.to_numpy(dtype=float, copy=True)
        rest.setdefault("spelling", partial(_spelled, cells, rest.get("form", Form()).decimal))
        parts = np.zeros(len(cells), dtype=int)
        return cls(values, text, header, [source], parts, cells.index.to_numpy(), **rest)

    @property
    def n_rows(self) -> int:
        return len(self.values)

    @property
    def transposed(self) -> bool:
        return self.form.turn_back is not None

    @property
    def source(self) -> str:
        """The file, for messages."""
        more = len(self.sources) - 1
        return self.sources[0] + (f" (and {more} more)" if more else "")

    @cached_property
    def names(self) -> list[str]:
        """Each column's name; `column 3` where the file gives none."""
        header = self.header or [""] * self.values.shape[1]
        return [clean(name) or f"column {number}" for number, name in enumerate(header, 1)]

    @cached_property
    def has_numbers(self) -> np.ndarray:
        found = ~np.isnan(self.values[:100]).all(axis=0)
        found[~found] = ~np.isnan(self.values[:, ~found]).all(axis=0)
        return found

    def filled(self) -> np.ndarray:
        """Which cells hold anything."""
        filled = ~np.isnan(self.values)
        for column, cells in self.text.items():
            filled[:, column] = cells.notna()
        return filled

    def column(self, column: int) -> pd.Series:
        """A column's cells: floats, text, or NaN where they are blank."""
        return (
            self.text[column]
            if column in self.text
            else pd.Series(self.values[:, column], copy=False)
        )

    def is_unnamed(self, column: int) -> bool:
        """Whether the header has a blank here, as it has over an exported index."""
        return self.header is not None and clean(self.header[column]) in ("", "Unnamed: 0")

    def where(self, row: int, column: int) -> str:
        """The place of a cell, as the user finds it in the file."""
        source, number = self.sources[self.parts[row]], self.row_numbers[row]
        if self.transposed:
            return f"{source}, column {number}"
        name = repr(self.names[column]) if self.header and self.header[column] else column + 1
        return f"{source}, row {number}, column {name}"

    def listed(self, columns: Any) -> str:
        """The names of some columns, for a message."""
        return listed([self.names[column] for column in sorted(columns)])

    def listed_rows(self, rows: np.ndarray) -> str:
        """The numbers of some rows, for a message."""
        numbers = self.row_numbers[rows]
        more = f" and {len(numbers) - 6} more" if len(numbers) > 6 else ""
        return f"row{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers[:6]))}{more}"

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
        width = len(self.names) - self.transposed
        if str(column).removeprefix("-").isdecimal() and 1 <= abs(int(column)) <= width:
            return int(column) - 1 if int(column) > 0 else width + int(column)
        known = listed(self.names, 15) if self.header else f"numbered 1 to {width}, with no header"
        raise InputError(f"{self.source}: there is no column {column!r}; the columns are {known}")

    def find_all(self, columns: Any) -> list[int]:
        """The positions of an option's columns, which may be several, one or None."""
        several = [columns] if isinstance(columns, str | int) else columns or ()
        return [self.find(column) for column in several]

    def require(self, names: Sequence[str], why: str) -> list[int]:
        """The positions of these columns, all of which must be there."""
        found = {name: self.lookup(name) for name in names}
        absent = [name for name, position in found.items() if position is None]
        if absent:
            raise InputError(f"{self.source}: lacks {listed(absent)}, which {why}")
        return [position for position in found.values() if position is not None]

    def take(self, rows: Any = _ALL, columns: Any = _ALL) -> "Sheet":
        """The rows that a mask chooses, and some columns in the order given."""
        kept, spelling = np.arange(len(self.names))[columns], self.spelling
        chosen = np.zeros(self.n_rows, dtype=bool)
        chosen[rows] = True

        def spelled() -> Iterator[np.ndarray]:
            start = 0
            for block in spelling():
                yield block[chosen[start : start + len(block)]][:, columns]
                start += len(block)

        return replace(
            self,
            values=self.values[rows][:, columns],
            text={
                new: self.text[old].iloc[rows].reset_index(drop=True)
                for new, old in enumerate(kept)
                if old in self.text
            },
            header=self.header and [self.header[column] for column in kept],
            parts=self.parts[rows],
            row_numbers=self.row_numbers[rows],
            spelling=spelled,
        )

    def without_rows(self, unwanted: np.ndarray, why: str) -> "Sheet":
        """The sheet less some rows, with a note that numbers them."""
        if not unwanted.any():
            return self
        note = f"{self.source}: left out {self.listed_rows(unwanted)} ({why})."
        return replace(self.take(~unwanted), notes=[*self.notes, note])

    def without_empty_rows(self) -> "Sheet":
        """The sheet less the rows that hold nothing."""
        return self.without_rows(self.filled().sum(axis=1) == 0, "empty")


def stack(sheets: Sequence[Sheet]) -> Sheet:
    """Several sheets as one, with their columns matched by name."""
    first = sheets[0]
    if len(sheets) == 1:
        return first
    parts = []
    for sheet in sheets:
        if len(sheet.names) != len(first.names):
            raise InputError(
                f"{sheet.source}: has {len(sheet.names)} columns, "
                f"but {first.source} has {len(first.names)}"
            )
        if sheet.names != first.names:
            sheet = sheet.take(columns=sheet.require(first.names, f"{first.source} has"))
        parts.append(sheet)
    spellings = [part.spelling for part in parts]
    decimal = next((part.form.decimal for part in parts if part.form.decimal), None)
    return replace(
        first,
        values=np.vstack([part.values for part in parts]),
        text={
            column: pd.concat([part.column(column) for part in parts], ignore_index=True)
            for column in set().union(*(part.text for part in parts))
        },
        sources=[part.source for part in parts],
        parts=np.repeat(np.arange(len(parts)), [part.n_rows for part in parts]),
        row_numbers=np.concatenate([part.row_numbers for part in parts]),
        spelling=lambda: (block for spelling in spellings for block in spelling()),
        notes=[note for part in parts for note in part.notes],
        form=replace(first.form, decimal=decimal),
    )


def _spelled(cells: pd.DataFrame, decimal: str | None) -> Iterator[np.ndarray]:
    size = BLOCK_CELLS // cells.shape[1] + 100
    for start in range(0, len(cells), size):
        block = cells.iloc[start : start + size].astype(object)
        yield np.frompyfunc(cell_text, 2, 1)(block.where(block.notna(), "").to_numpy(), decimal)
