"""The files and reading options that `inspect`, `compare` and `clean` are given."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.data.cells import counted, key, listed
from graphdl.data.files import read_sheets
from graphdl.data.matching import SizeMismatch, Unlisted
from graphdl.data.networks import Network, read_network
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import Sheet
from graphdl.data.signals import SignalFile, Signals, signals_of
from graphdl.data.tables import read_table
from graphdl.errors import InputError
from graphdl.ranges import angle_nodes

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
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def inputs(self) -> list[Path]:
        """Every file that is read."""
        return [*self.files, *filter(None, [self.coordinates, self.graph])]

    def check(self) -> tuple[dict[str, Any], list[str]]:
        """Read everything. Return the `data` section of a config, and lines about the data."""
        data, lines = self._check_signals() if self.target is None else self._check_table()
        return {"files": [str(file) for file in self.files], **data}, lines

    def read_signals(self) -> tuple[SignalFile, Network, ReadOptions]:
        """The signals, their network, and the options that read them so.

        A column with no readings is a node if the network says where it is.
        """
        sheets, options = read_sheets(self.files, self.options), self.options
        try:
            return self._placed(sheets, options)
        except SizeMismatch as mismatch:
            if options.nodes_in != "auto":
                raise
            try:  # A bare matrix does not say which way round it is, but its graph's size does.
                return self._placed(sheets, replace(options, nodes_in="rows"))
            except InputError:
                raise mismatch from None

    def _placed(
        self, sheets: list[Sheet], options: ReadOptions
    ) -> tuple[SignalFile, Network, ReadOptions]:
        file = signals_of(sheets, options)
        network = self._network(file)
        empty = file.signals.schema["empty"] if self.coordinates or self.graph else []
        while empty:
            wider = replace(options, keep=[*options.keep, *empty])  # type: ignore[misc]
            try:
                whole = signals_of(sheets, wider)
                linked = self._network(whole)
                unplaced = [] if self.coordinates else _unlinked(whole, linked)
            except InputError as error:
                unplaced = error.nodes if isinstance(error, Unlisted) else empty
            if not set(unplaced) & set(empty):
                return whole, linked, wider
            empty = [name for name in empty if name not in unplaced]
        return file, network, options

    def _network(self, file: SignalFile) -> Network:
        return read_network(file.signals.schema, coordinates=self.coordinates, graph=self.graph)

    def _check_table(self) -> tuple[dict[str, Any], list[str]]:
        options = self.options.given()
        if self.coordinates or self.graph or options.keys() & {"nodes_in", "node", "value"}:
            raise InputError(
                "--target is for tables; --coordinates, --graph, --nodes-in, --node and --value "
                "are for signals"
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
        if table.times is not None:
            lines.append("Rows are split by their time (--unordered splits them at random).")
        return data | options, lines + table.notes

    def _check_signals(self) -> tuple[dict[str, Any], list[str]]:
        file, network, options = self.read_signals()
        signals = file.signals
        refuse_angles(signals, options, self.files[0])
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
        return options.given() | data, lines

    def _check_groups(self, groups: np.ndarray, needed: int) -> None:
        if (count := len(np.unique(groups))) < needed:
            found = counted(count, "distinct row" if self.options.group is None else "group")
            raise InputError(
                f"{self.files[0]}: has {found}; training, validation and testing need {needed}"
            )


def refuse_angles(signals: Signals, options: ReadOptions, path: Path, handled: Any = False) -> None:
    """Refuse directions in degrees, between whose 359 and 1 a model of plain numbers puts 180."""
    angles = angle_nodes(signals.values) & ~np.asarray(handled)
    kept = {key(str(name)) for name in options.given().get("keep", ())}
    names = [name for name in np.compress(angles, signals.schema["nodes"]) if key(name) not in kept]
    if names:
        raise InputError(
            f"{path}: the values of {listed(names, 4)} look like angles in degrees, which only "
            "graphdl clean and its models handle; --ignore them, or --keep them as plain numbers"
        )


def _unlinked(file: SignalFile, network: Network) -> list[str]:
    assert network.weights is not None
    return np.compress(np.diff(network.weights.indptr) == 0, file.signals.schema["nodes"]).tolist()
