"""Where each reading stands in its file, and a copy of that file with other readings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphdl.data.cells import cell_text
from graphdl.data.sheet import Form, Spelling
from graphdl.data.times import Times

_BLOCK_CELLS = 200_000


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
        cells = self.spelling()
        source = np.arange(len(cells))
        own = signals = self.signals if places is None else places[self.signals]
        if places is not None and self.times is not None:
            source, signals = self._with_absent_rows(own, len(values))
        is_added = signals != own[source]
        blank = self._varying_columns(cells) if is_added.any() else []
        size = len(source) if self.form.turn_back else _BLOCK_CELLS // cells.shape[1] + 1
        size = max(size, min(500, len(source)))  # Each block has a cost for each column.
        for start in range(0, len(source), size):
            at = slice(start, start + size)
            block = cells.iloc[source[at]].to_numpy(dtype=object, copy=True)
            for place in np.flatnonzero(is_added[at]):
                assert self.times is not None and clock is not None
                like, signal = source[at][place], signals[at][place]
                times = self.times.later(block[place], like, clock[signal] - clock[own[like]])
                block[place, blank] = ""
                block[place, list(times)] = list(times.values())
            nodes = self.nodes[source[at]] if self.long else self.nodes
            index = signals[at, None], nodes
            put = (changed[index] | is_added[at, None]) & (nodes >= 0)
            rows, columns = np.nonzero(put)
            block[rows, np.take(self.columns, columns)] = [
                cell_text(value, self.form.decimal) for value in values[index][put].tolist()
            ]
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

    def _varying_columns(self, cells: pd.DataFrame) -> list[int]:
        """An added row keeps only what never changes, such as its station's name."""
        others = sorted(set(range(cells.shape[1])) - set(self.columns))
        series = self.nodes[:, 0] if self.long else np.zeros(len(cells))
        varies = (cells.iloc[:, others].groupby(series).nunique() > 1).any().to_numpy()
        return [*self.columns, *np.compress(varies, others).tolist()]
