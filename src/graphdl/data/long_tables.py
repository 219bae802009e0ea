"""Long tables, which have a row for each time and sensor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphdl.data.cells import counted
from graphdl.data.columns import kind_of, refuse_gaps, texts
from graphdl.data.dates import DAY
from graphdl.data.limits import check_shape
from graphdl.data.numeric_times import is_monotonic
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import Sheet
from graphdl.data.times import Times
from graphdl.errors import InputError

_ROUND_STEPS = np.r_[
    np.outer([1, 60], [1, 2, 5, 10, 15, 20, 30]).ravel(), 3600 * np.r_[1:4, 6, 12], DAY
]
# The share of rows that may repeat a sensor's time, as they do when the clocks go back.
_MOST_CLASHES = 0.05


@dataclass
class LongTable:
    """Each row's node, as a place in `names`, and its time, as a place in `clock`."""

    node_columns: list[int]
    names: list[str]
    node_of_row: np.ndarray
    clock: np.ndarray
    signal_of_row: np.ndarray
    rounded: bool

    @property
    def cell_of_row(self) -> np.ndarray:
        return self.signal_of_row * len(self.names) + self.node_of_row

    def clashes(self, readings: np.ndarray | None = None) -> np.ndarray:
        """The rows that repeat a sensor's time, with another reading if readings are given."""
        again = pd.Series(self.cell_of_row).duplicated()
        if readings is not None:
            again &= ~pd.DataFrame({"cell": self.cell_of_row, "value": readings}).duplicated()
        return again.to_numpy()

    def pivot(self, readings: np.ndarray) -> np.ndarray:
        """A row for each time and a column for each node, with the mean of any repeats."""
        known, size = ~np.isnan(readings), len(self.clock) * len(self.names)
        cells = self.cell_of_row[known]
        # As differences from one of them, so that equal repeats give exactly their value.
        values = np.full(size, np.nan)
        values[cells] = readings[known]
        excess = np.bincount(cells, readings[known] - values[cells], size)
        values += excess / np.maximum(np.bincount(cells, minlength=size), 1)
        return values.reshape(len(self.clock), -1)


def find_long_table(
    sheet: Sheet, times: Times | None, options: ReadOptions, columns: list[int]
) -> LongTable | None:
    """The long table, if one of `columns` names sensors that share their times."""
    if times is None:
        if options.node or options.value is not None:
            raise InputError(f"{sheet.source}: a long table needs a time; name it with --time")
        return None
    if options.node:
        return _arranged(sheet, sheet.find_all(options.node), times)
    numeric = [column for column in columns if kind_of(sheet, column) == "number"]
    repeats = not is_monotonic(times.clock) and 3 * len(pd.unique(times.clock)) <= 2 * sheet.n_rows
    sure = options.value is not None or len(numeric) == 1
    if not (repeats or sure or _is_uneven(times.clock)):
        return None
    found = []
    for column in set(columns) - set(sheet.find_all(options.value)):
        cells = sheet.column(column)
        is_label = kind_of(sheet, column) == "text" or (
            cells.dtype.kind != "f" or (cells.iloc[:100] % 1 == 0).all()
        )
        if (
            is_label
            and kind_of(sheet, column) != "empty"
            and cells.notna().all()
            and 2 <= cells.nunique() <= sheet.n_rows / 2
        ):
            table = _arranged(sheet, [column], times)
            shared = 3 * len(table.clock) <= 2 * sheet.n_rows
            in_doubt = not (sure and kind_of(sheet, column) == "text")
            clashes = float(table.clashes().mean())
            if shared and not (in_doubt and _are_many(table, sheet, numeric)):
                found.append((round(clashes / _MOST_CLASHES), len(table.names), column, table))
    if not found and options.value is not None:
        raise InputError(f"{sheet.source}: name the column of sensors with --node")
    return min(found)[-1] if found else None


def value_column(sheet: Sheet, table: LongTable, options: ReadOptions, columns: list[int]) -> int:
    """The one column of `columns` that holds readings. A sensor's place or number does not."""
    if options.value is not None:
        return sheet.find(options.value)
    numeric = [c for c in columns if c not in table.node_columns and kind_of(sheet, c) == "number"]
    by_node = pd.DataFrame(sheet.values[:, numeric]).groupby(table.node_of_row)
    varies = (by_node.max() > by_node.min()).any()
    quantities = [c for c, moves in zip(numeric, varies, strict=True) if moves] or numeric
    about = f"{sheet.source}: has a row for each time and {sheet.listed(table.node_columns)}"
    if not quantities:
        raise InputError(f"{about}, but no column of readings")
    if len(quantities) > 1:
        raise InputError(
            f"{about}, and {len(quantities)} quantities: {sheet.listed(quantities)}; choose one "
            "with --value (or name the column of separate runs with --group)"
        )
    return quantities[0]


def describe(sheet: Sheet, table: LongTable, column: int, readings: np.ndarray) -> list[str]:
    """Notes on how the table was read. Many readings for one sensor and time are refused."""
    notes = [
        f"A long table: {sheet.listed(table.node_columns)} names the nodes, and "
        f"{sheet.names[column]!r} holds the readings."
    ]
    if table.rounded:
        step = np.diff(table.clock).min(initial=np.inf)
        notes.append(
            f"The sensors report at different moments, so times are rounded to {step:g} s."
        )
    check_shape(f"{sheet.source}, with a column for each node", len(table.clock), len(table.names))
    clashes = table.clashes(readings)
    if clashes.mean() > _MOST_CLASHES and not table.rounded:
        raise InputError(
            f"{sheet.where(int(np.argmax(clashes)), column)}: this sensor has another reading for "
            "the same time; repeat --node for each column that tells the series apart"
        )
    if clashes.any():
        notes.append(
            f"{counted(int(clashes.sum()), 'reading')} shared a sensor and a time with another, "
            f"and such readings are averaged: {sheet.listed_rows(clashes)}."
        )
    return notes


def _are_many(table: LongTable, sheet: Sheet, numeric: list[int]) -> bool:
    """Whether many rows repeat a sensor's time, other than as copies of a whole row."""
    rows = pd.util.hash_pandas_object(pd.DataFrame(sheet.values[:, numeric]), index=False)
    return bool(table.clashes(rows.to_numpy()).mean() > _MOST_CLASHES)


def _is_uneven(clock: np.ndarray) -> bool:
    """Whether times come in bursts, as when sensors report seconds apart."""
    steps = np.diff(np.sort(clock))
    return len(steps) > 0 and np.mean(steps < 0.25 * steps.mean()) > 0.4


def _arranged(sheet: Sheet, columns: list[int], times: Times) -> LongTable:
    labels = texts(sheet, columns[0])
    refuse_gaps(sheet, columns[0], labels == "", "the sensor's name")
    for column in columns[1:]:
        labels = labels + " " + texts(sheet, column)
    nodes, names = pd.factorize(labels)
    clock = times.clock
    order = np.lexsort([clock, nodes])
    own = np.diff(clock[order])[np.diff(nodes[order]) == 0]
    step = np.median(own[own > 0]) if (own > 0).any() else 0
    rounded = bool(step) and np.mean(np.diff(np.unique(clock)) < 0.75 * step) > 0.25
    if rounded:
        nearest = _ROUND_STEPS[np.argmin(np.abs(np.log(_ROUND_STEPS / step)))]
        step = nearest if abs(nearest / step - 1) < 0.1 else step
        # The middle of the sensors' moments within a step, to the nearest twelfth of one.
        turn = np.angle(np.exp(2j * np.pi * (clock % step) / step).mean()) / (2 * np.pi)
        clock = (np.rint(clock / step - turn) + np.rint(12 * turn) / 12) * step
    distinct, signals = np.unique(clock, return_inverse=True)
    return LongTable(columns, list(names), nodes, distinct, signals, bool(rounded))
