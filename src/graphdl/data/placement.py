"""Where each reading stands in its file, and a copy of that file with other readings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import cell_text
from graphdl.data.sheet import Form, Sheet, Spelling
from graphdl.data.timeline import Timeline
from graphdl.data.times import Times


@dataclass
class Placement:
    """The cell in row r and column `columns[c]` is the signal `signals[r]` at `nodes[r, c]`.

    `nodes` has one row in a wide file and one column in a long table. It is -1 for a cell that
    must stay as it is.
    """

    spelling: Spelling
    header: list[str] | None
    form: Form
    text_columns: set[int]
    times: Times | None
    columns: list[int]
    signals: np.ndarray
    nodes: np.ndarray
    long: bool

    @classmethod
    def of(cls, sheet: Sheet, *places: Any, long: bool) -> "Placement":
        """Keep of the sheet only what a copy needs, so that its values can be freed."""
        times, columns, signals, nodes = places
        look = sheet.spelling, sheet.header, sheet.form, set(sheet.text)
        return cls(*look, times, columns, signals, nodes, long)

    def has_cell(self, shape: tuple[int, ...]) -> np.ndarray:
        """Which entries of the signals the file has a cell for."""
        present = np.zeros((shape[0], shape[1] + 1), dtype=bool)
        present[self.signals[:, None], self.nodes] = True
        return present[:, :-1]

    def rows(
        self,
        values: np.ndarray,
        changed: np.ndarray,
        places: np.ndarray | None = None,
        clock: np.ndarray | None = None,
    ) -> Iterator[np.ndarray]:
        """Blocks of the file's rows as text, with the `changed` entries of `values` put in.

        With `places`, each signal's row in `values`, the file gets the rows that it lacks.
        `clock` then has the time of each row of `values`.
        """
        own = self.signals if places is None else places[self.signals]
        source, signals = np.arange(len(own)), own
        if places is not None and self.times is not None:
            source, signals = self._with_absent_rows(own, len(values))
        is_added, blocks = signals != own[source], self.spelling()
        if is_added.any():
            assert clock is not None
            blocks = self._with_times(source, is_added, clock[signals] - clock[own[source]])
        start = 0
        for block in blocks:
            at = slice(start, start := start + len(block))
            nodes = self.nodes[source[at]] if self.long else self.nodes
            index = signals[at, None], nodes
            put = (changed[index] | is_added[at, None]) & (nodes >= 0)
            rows, columns = np.nonzero(put)
            block[rows, np.take(self.columns, columns)] = [
                cell_text(value, self.form.decimal) for value in values[index][put].tolist()
            ]
            yield block

    def _with_times(
        self, source: np.ndarray, is_added: np.ndarray, shifts: np.ndarray
    ) -> Iterator[np.ndarray]:
        """An added row keeps only what never changes, such as its station's name."""
        assert self.times is not None
        # As Arrow text, the whole file takes a fraction of the memory.
        cells = pd.concat(pd.DataFrame(block, dtype=str) for block in self.spelling())
        others = sorted(set(range(cells.shape[1])) - set(self.columns))
        series = self.nodes[:, 0] if self.long else np.zeros(len(cells))
        varies = (cells.iloc[:, others].groupby(series).nunique() > 1).any().to_numpy()
        blank = [*self.columns, *np.compress(varies, others)]
        for rows in np.array_split(np.arange(len(source)), len(source) // 5000 + 1):
            block = cells.iloc[source[rows]].to_numpy(dtype=object, copy=True)
            for place in np.flatnonzero(is_added[rows]):
                times = self.times.later(block[place], source[rows[place]], shifts[rows[place]])
                block[place, blank] = ""
                block[place, list(times)] = list(times.values())
            yield block

    def _with_absent_rows(self, signals: np.ndarray, n_signals: int) -> tuple[np.ndarray, ...]:
        """For each row of the copy: the file's row that it is or is modelled on, and its signal."""
        series = self.nodes[:, 0] if self.long else np.zeros(len(signals), dtype=int)
        row_at = np.full((n_signals, series.max() + 2), np.nan)
        row_at[signals, series] = np.arange(len(signals))
        row_at = row_at[:, :-1]
        nearest = pd.DataFrame(row_at).ffill().bfill().to_numpy()
        absent = np.isnan(row_at) & ~np.isnan(nearest)
        source = np.r_[np.arange(len(signals)), nearest[absent].astype(int)]
        time = np.r_[signals, np.nonzero(absent)[0]]
        moves = np.sign(np.diff(signals))
        direction = -1 if moves.sum() < 0 else 1
        if (moves * direction >= 0).all():  # The file is sorted by time, and else by sensor.
            order = np.lexsort([series[source], time * direction])
        else:
            order = np.lexsort([time * direction, source])
        return source[order], time[order]


@dataclass
class Arrangement:
    """A sheet's readings, with a row for each time, in order, and a column for each node."""

    values: np.ndarray
    rows: np.ndarray  # for each signal, a row of the sheet that it came from
    clock: np.ndarray | None
    timeline: Timeline
    placement: Placement
    schema: dict[str, Any]
    notes: list[str]
