"""What `clean` returns, and what can be said about it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from graphdl.cleaning.flags import FLAG_NAMES, Flag, runs_of
from graphdl.data.cells import counted, listed
from graphdl.labels import names_of

# The longest gap of each class, in rows.
GAP_LENGTHS = (1, 4, 16, 64, 256)
WORDS = {
    Flag.GAP: "gap",
    Flag.MARK: "mark",
    Flag.SPIKE: "spike",
    Flag.STUCK: "stuck reading",
    Flag.OFFSET: "offset reading",
}


@dataclass(eq=False)
class Record:
    """The cleaned record as arrays in time order. `estimates` holds the kept readings too."""

    times: pd.Index
    nodes: pd.Index
    readings: np.ndarray
    flags: np.ndarray
    estimates: np.ndarray
    low: np.ndarray
    high: np.ndarray
    coverage: float
    noise_sd: float | None = None
    n_added_rows: int = 0
    n_open_breaks: int = 0

    def counts(self) -> pd.DataFrame:
        """The number of cells of each node (rows) with each flag (columns)."""
        counts = {FLAG_NAMES[flag]: (self.flags == flag).sum(axis=0) for flag in WORDS}
        return pd.DataFrame(counts, self.nodes)

    def margins_by_node(self) -> np.ndarray:
        """Half the mean width of each node's intervals; NaN if it has none."""
        estimated = self.flags != Flag.KEPT
        totals = np.sum(self.high - self.low, axis=0, where=estimated, dtype=float)
        return totals / np.where(estimated.any(axis=0), 2 * estimated.sum(axis=0), np.nan)

    def margins_by_length(self) -> pd.DataFrame:
        """The number of estimates, and half their intervals' mean width, by the length of gap."""
        counts, totals = np.zeros((2, len(GAP_LENGTHS) + 1))
        for node in np.flatnonzero(~np.isnan(self.estimates[0])):
            estimated = self.flags[:, node] != Flag.KEPT
            starts, stops = runs_of(estimated)
            classes = np.repeat(np.searchsorted(GAP_LENGTHS, stops - starts), stops - starts)
            widths = self.high[estimated, node] - self.low[estimated, node]
            counts += np.bincount(classes, minlength=len(counts))
            totals += np.bincount(classes, widths, len(counts))
        ranges = [f"{short + 1} to {long} rows" for short, long in pairwise(GAP_LENGTHS)]
        names = ["1 row", *ranges, f"over {GAP_LENGTHS[-1]} rows"]
        margins = totals / np.maximum(2 * counts, 1)
        return pd.DataFrame({"estimates": counts.astype(int), "margin": margins}, names)[counts > 0]

    def worst_nodes(self, most: int) -> np.ndarray:
        """The nodes with the most faults, and then those with the most gaps."""
        faults, estimated = (self.flags > Flag.GAP).sum(axis=0), (self.flags > 0).sum(axis=0)
        order = np.lexsort((-estimated, -faults))
        return order[(estimated[order] > 0) & ~np.isnan(self.estimates[0, order])][:most]


@dataclass(eq=False, repr=False)
class Cleaned:
    """A cleaned record. The tables are DataFrames if the input was one, and otherwise arrays.

    Attributes
    ----------
    values : the readings, with estimates in place of gaps and faults
    low, high : the ends of each estimate's interval; both equal a reading that was kept
    flags : "" for a reading that was kept, or "gap", "mark", "spike", "stuck" or "offset"
    readings : the input, with the same rows as `values`
    model : the fitted `SpaceTime`, which can fill later records of the same nodes
    """

    values: Any
    low: Any
    high: Any
    flags: Any
    readings: Any
    model: Any
    record: Record
    replaced: bool

    @classmethod
    def of(
        cls, record: Record, model: Any, order: np.ndarray, labelled: bool, replace: bool
    ) -> "Cleaned":
        """Present a record with its rows in the given order."""
        rows = slice(None) if (np.diff(order) > 0).all() else order

        def table(cells: np.ndarray) -> Any:
            if not labelled:
                return cells[rows]
            return pd.DataFrame(cells[rows], record.times[rows], record.nodes, cells.dtype, False)

        values = record.estimates
        if not replace:
            values = np.where(record.flags > Flag.GAP, record.readings, values)
        tables = (values, record.low, record.high, FLAG_NAMES[record.flags], record.readings)
        values, low, high, flags, readings = map(table, tables)
        return cls(values, low, high, flags, readings, model, record, replace)

    def changes(self) -> pd.DataFrame:
        """A row for each flagged cell: time, node, flag, reading, estimate, low and high."""
        record = self.record
        cells = rows, columns = np.nonzero(record.flags)
        return pd.DataFrame(
            {
                "time": list(record.times[rows])
                if record.times.nlevels > 1
                else record.times[rows],
                "node": record.nodes.to_flat_index()[columns],
                "flag": FLAG_NAMES[record.flags[cells]],
                "reading": record.readings[cells],
                "estimate": record.estimates[cells],
                "low": record.low[cells],
                "high": record.high[cells],
            }
        )

    def summary(self) -> list[str]:
        """A few sentences on what was found, and how far to trust the estimates."""
        record = self.record
        lines = [self._findings()]
        if record.n_added_rows:
            lines.append(f"Added {counted(record.n_added_rows, 'absent time')}.")
        if record.n_open_breaks:
            breaks = counted(record.n_open_breaks, "very long break")
            lines.append(f"Added no rows in {breaks}, which would have outgrown the record.")
        faulty = [node for node in record.worst_nodes(3) if record.flags[:, node].max() > Flag.GAP]
        if faulty:
            lines.append(f"The most faults are in {listed(names_of(record.nodes[faulty]))}.")
        if len(margins := record.margins_by_length()["margin"]):
            ends = dict.fromkeys([margins.index[0], margins.index[-1]])
            parts = [f"±{rounded(margins[length])} in gaps of {length}" for length in ends]
            lines.append(
                f"Expect {100 * record.coverage:g}% of the true values within the intervals, "
                f"which average {' and '.join(parts)}."
            )
        if record.noise_sd:
            lines.append(f"Removed noise with a standard deviation of {rounded(record.noise_sd)}.")
        elif record.noise_sd == 0:
            lines.append("Could not tell any noise from the signal, so none was removed.")
        if (empty := np.isnan(record.estimates[0])).any():
            lines.append(
                f"Left {listed(names_of(record.nodes[empty]))} empty: a sensor with no reading "
                "can be estimated only with coordinates or a graph."
            )
        return lines

    def _findings(self) -> str:
        record = self.record
        n_rows, n_nodes = record.flags.shape
        totals = record.counts().sum()
        found = [
            counted(int(total), word)
            for word, total in zip(WORDS.values(), totals, strict=True)
            if total
        ]
        size = f"{counted(n_rows, 'row')} of {counted(n_nodes, 'sensor')}"
        if not found:
            return f"Found no gaps and no faults in {size}."
        kinds = " and ".join(filter(None, [", ".join(found[:-1]), found[-1]]))
        kept = "" if self.replaced else " Faults are flagged, but not replaced."
        return (
            f"Found {kinds} in {size} ({rounded(100 * totals.sum() / record.flags.size)}%).{kept}"
        )

    def __repr__(self) -> str:
        return f"<Cleaned: {self._findings()}>"


def rounded(number: float) -> str:
    """Three significant digits, with no exponent for everyday sizes."""
    return f"{float(f'{number:.3g}'):,g}"
