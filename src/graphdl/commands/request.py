"""The files and reading options that `inspect` and `compare` are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.data.cells import counted, listed
from graphdl.data.matching import SizeMismatch
from graphdl.data.networks import Network, read_network
from graphdl.data.signals import NodesIn, Signals, read_signals
from graphdl.data.tables import read_table
from graphdl.errors import InputError

# One for testing, and five folds or a training and a validation part.
_MIN_TABLE_GROUPS = 6
_MIN_SIGNAL_GROUPS = 3


@dataclass(frozen=True)
class DataRequest:
    """A table if there is a target, and signals otherwise."""

    files: Sequence[Path]
    target: str | None = None
    coordinates: Path | None = None
    graph: Path | None = None
    group: str | None = None
    nodes_in: NodesIn = "auto"
    ignore: Sequence[str] = ()
    sheet: str | None = None
    variables: Sequence[str] = ()
    missing_values: Sequence[str] = ()
    header: bool | None = None

    @property
    def inputs(self) -> list[Path]:
        """Every file that is read."""
        return [*self.files, *filter(None, [self.coordinates, self.graph])]

    @property
    def file_options(self) -> dict[str, Any]:
        """The options that say how to find the cells."""
        return {
            "sheet": self.sheet,
            "variables": list(self.variables),
            "missing_values": list(self.missing_values),
            "header": self.header,
        }

    def check(self) -> tuple[dict[str, Any], list[str]]:
        """Read everything. Return the `data` section of a config, and lines about the data."""
        options = {"ignore": list(self.ignore), "group": self.group, **self.file_options}
        check = self._check_signals if self.target is None else self._check_table
        data, lines = check(options)
        return {"files": [str(file) for file in self.files], **data, **options}, lines

    def _check_table(self, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        if self.coordinates or self.graph or self.nodes_in != "auto":
            raise InputError(
                "--target is for tables; --coordinates, --graph and --nodes-in are for signals"
            )
        assert self.target is not None
        table = read_table(self.files, target=self.target, **options)
        n_rows, n_features = table.features.shape
        if np.nanmin(table.target) == np.nanmax(table.target):
            raise InputError(f"{self.files[0]}: the target {table.schema['target']!r} is constant")
        self._check_groups(table.groups[~np.isnan(table.target)], _MIN_TABLE_GROUPS)
        lines = [
            f"A table of {counted(n_rows, 'row')}, to predict {table.schema['target']!r}.",
            f"Uses {counted(n_features, 'feature')}: {listed(table.schema['features'], 100)}.",
        ]
        data = {"kind": "table", "target": self.target, "shape": [n_rows, n_features]}
        return data, lines + table.notes

    def _check_signals(self, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        try:
            signals, network = self._signals_and_network(options, self.nodes_in)
        except SizeMismatch as mismatch:
            if self.nodes_in != "auto":
                raise
            try:  # A bare matrix does not say which way round it is, but its graph's size does.
                signals, network = self._signals_and_network(options, "rows")
            except InputError:
                raise mismatch from None
        if signals.groups is not None:
            observed = ~np.isnan(signals.values).all(axis=1)
            self._check_groups(signals.groups[observed], _MIN_SIGNAL_GROUPS)
        n_signals, n_nodes = signals.values.shape
        lines = [
            f"{n_signals:,} signals on {n_nodes:,} nodes: {listed(signals.schema['nodes'])}.",
            *signals.notes,
            *network.notes,
        ]
        if not (self.coordinates or self.graph):
            lines.append(
                "With no --coordinates or --graph, the graph is built from the training signals. "
                "If this is a table with a column to predict, give --target."
            )
        data = {
            "kind": "signals",
            "nodes_in": signals.schema["nodes_in"],
            "coordinates": self.coordinates and str(self.coordinates),
            "graph": self.graph and str(self.graph),
            "shape": [n_signals, n_nodes],
        }
        return data, lines

    def _check_groups(self, groups: np.ndarray, needed: int) -> None:
        if (count := len(np.unique(groups))) < needed:
            found = counted(count, "distinct row" if self.group is None else "group")
            raise InputError(
                f"{self.files[0]}: has {found}; training, validation and testing need {needed}"
            )

    def _signals_and_network(
        self, options: dict[str, Any], nodes_in: NodesIn
    ) -> tuple[Signals, Network]:
        signals = read_signals(self.files, nodes_in=nodes_in, **options)
        return signals, read_network(signals.schema, coordinates=self.coordinates, graph=self.graph)
