"""Long tables, which have a row for each time and sensor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphdl.data.cells import counted, listed
from graphdl.data.columns import has_identifier_name, kind_of, numbers, refuse_gaps, texts
from graphdl.data.dates import DAY
from graphdl.data.limits import check_shape
from graphdl.data.matching import Schema, node_indices, node_key
from graphdl.data.numeric_times import is_monotonic
from graphdl.data.options import ReadOptions
from graphdl.data.orientation import names_nodes
from graphdl.data.placement import Arrangement, Placement
from graphdl.data.readings import is_flag_name
from graphdl.data.roles import Roles
from graphdl.data.sheet import Sheet
from graphdl.data.timeline import timeline_of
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


def find_long_table(sheet: Sheet, roles: Roles, options: ReadOptions) -> LongTable | None:
    """The long table, if a column names sensors that share their times."""
    times, asked = roles.times, bool(options.node) or options.value is not None
    if asked and times is None:
        raise InputError(f"{sheet.source}: a long table needs a time; name it with --time")
    if times is None or sheet.transposed or (roles.known and not asked):
        return None
    if options.node:
        return _by_node(sheet, sheet.find_all(options.node), times)
    numeric = [column for column in roles.free if sheet.has_numbers[column]]
    sure = asked or len(numeric) == 1
    repeats = not is_monotonic(times.clock) and 3 * len(pd.unique(times.clock)) <= 2 * sheet.n_rows
    if not (repeats or sure or _come_in_bursts(times.clock)):
        return None
    found = []
    for column in {*roles.free, *roles.timing} - {*times.layouts, *sheet.find_all(options.value)}:
        is_text = kind_of(sheet, column) == "text"
        if not (is_text or _may_number_sensors(sheet, column, repeats and column in roles.free)):
            continue
        cells = sheet.column(column)
        if cells.isna().any() or not 2 <= cells.nunique() <= sheet.n_rows / 2:
            continue
        table = _by_node(sheet, [column], times)
        # Copies of whole rows are no clash. Words that follow the weather clash often.
        rows = pd.util.hash_pandas_object(pd.DataFrame(sheet.values[:, numeric]), index=False)
        clashes = int(table.clashes(rows.to_numpy()).mean() / _MOST_CLASHES)
        if 3 * len(table.clock) <= 2 * sheet.n_rows and (not clashes or (sure and is_text)):
            found.append((clashes, len(table.names), column, table))
    if asked and not found:
        raise InputError(f"{sheet.source}: name the column of sensors with --node")
    return min(found)[-1] if found else None


def arrange_long(
    sheet: Sheet, table: LongTable, roles: Roles, options: ReadOptions, model: Schema | None
) -> Arrangement:
    """All the table's sensors, or those of a model."""
    column = _value_column(sheet, table, options, roles.free)
    readings = numbers(sheet, column)
    notes = _describe(sheet, table, column, readings)
    values = table.pivot(readings)
    ignored, kept = (_named(sheet, table, options, option) for option in ("ignore", "keep"))
    if model is None:
        seen = (~np.isnan(values).all(axis=0) | kept) & ~ignored
        names = np.compress(seen, table.names).tolist()
        nodes, why = np.where(seen, np.cumsum(seen) - 1, -1), "Not nodes (no values, or as asked)"
    else:
        names, nodes = model["nodes"], node_indices(model, table.names)
        why = "Copied unchanged, as the model does not know them"
        if (nodes < 0).all():
            raise InputError(f"{sheet.source}: has none of the model's nodes, {listed(names, 4)}")
    if (nodes < 0).any():
        notes.append(f"{why}: {listed(np.compress(nodes < 0, table.names).tolist())}.")
    arranged = np.full((len(values), len(names)), np.nan)
    arranged[:, nodes[nodes >= 0]] = values[:, nodes >= 0]

    signals, nodes_of_rows = table.signal_of_row, nodes[table.node_of_row, None]
    placement = Placement.of(sheet, roles.times, [column], signals, nodes_of_rows, long=True)
    timeline = timeline_of(table.clock, str, (model or {}).get("step_seconds"))
    schema = {
        "nodes": names,
        "named": True,
        "empty": np.compress((nodes < 0) & ~ignored, table.names).tolist(),
        "long": {
            "node": [sheet.names[c] for c in table.node_columns],
            "value": sheet.names[column],
        },
    }
    rows = np.unique(signals, return_index=True)[1]
    return Arrangement(arranged, rows, table.clock, timeline, placement, schema, notes)


def _may_number_sensors(sheet: Sheet, column: int, under_any_name: bool) -> bool:
    named = under_any_name or names_nodes(sheet, column) or has_identifier_name(sheet, column)
    return named and bool((sheet.values[:100, column] % 1 == 0).all())


def _named(sheet: Sheet, table: LongTable, options: ReadOptions, option: str) -> np.ndarray:
    """Which sensors an option names. Its other names must be columns."""
    names = getattr(options, option)
    sheet.find_all([name for name in names if str(name) not in table.names])
    return np.isin(table.names, list(map(str, names)))


def _value_column(sheet: Sheet, table: LongTable, options: ReadOptions, columns: list[int]) -> int:
    """The one column of `columns` that holds readings. A sensor's place or a flag does not."""
    if options.value is not None:
        return sheet.find(options.value)
    numeric = [c for c in columns if c not in table.node_columns and sheet.has_numbers[c]]
    numeric = [c for c in numeric if not is_flag_name(sheet.names[c])] or numeric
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


def _describe(sheet: Sheet, table: LongTable, column: int, readings: np.ndarray) -> list[str]:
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


def _come_in_bursts(clock: np.ndarray) -> bool:
    """As they do when sensors report seconds apart."""
    steps = np.diff(np.sort(clock))
    return len(steps) > 0 and np.mean(steps < 0.25 * steps.mean()) > 0.4


def _by_node(sheet: Sheet, columns: list[int], times: Times) -> LongTable:
    labels = texts(sheet, columns[0])
    refuse_gaps(sheet, columns[0], labels == "", "the sensor's name")
    for column in columns[1:]:
        labels = labels + " " + texts(sheet, column)
    nodes, names = pd.factorize(labels)
    clock = times.clock
    # North and north are one sensor, unless both report at one time.
    same, keys = pd.factorize(np.array([node_key(name) for name in names], dtype=object))
    if len(keys) < len(names):
        reports = pd.DataFrame({"time": clock, "exact": nodes, "loose": same[nodes]})
        if not reports.drop_duplicates().duplicated(["time", "loose"]).any():
            usual = pd.Series(np.bincount(nodes)).groupby(same).idxmax()
            nodes, names = same[nodes], names[usual]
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
