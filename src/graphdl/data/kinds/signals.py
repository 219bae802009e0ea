"""Signals in files, with their coordinates or their graph."""

from pathlib import Path
from typing import Any

import numpy as np

from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds.base import Request
from graphdl.data.kinds.files import FileData

_BLOCKS = 20


class Data(FileData):
    holds = "signals"

    coordinates: str | None = None
    graph: str | None = None

    def beside(self) -> list[str]:
        return [name for name in (self.coordinates, self.graph) if name]

    def is_time_series(self) -> bool:
        return self.time_series

    def size(self) -> tuple[int, int]:
        return self.shape or self._read(Path()).values.shape

    def make(self, request: Request) -> Dataset:
        from graphdl.data.networks import read_network

        signals = self._read(request.folder)
        network = read_network(
            signals.schema,
            coordinates=request.folder / self.coordinates if self.coordinates else None,
            graph=request.folder / self.graph if self.graph else None,
        )
        rows = np.arange(len(signals.values))
        groupings = {
            "auto": rows * _BLOCKS // len(rows) if signals.groups is None else signals.groups,
            "file": signals.part,
            "position": rows - np.searchsorted(signals.part, signals.part),
        }
        if signals.timestamps is not None:
            elapsed = signals.timestamps - signals.timestamps[0]
            groupings["week"] = elapsed // np.timedelta64(7, "D")
        problem = Problem(
            signals.values,
            groupings=groupings,
            times=signals.times if self.time_series else None,
            coordinates=network.coordinates,
            metric=network.metric,
            weights=network.weights,
        )
        notes = signals.notes + network.notes
        return Dataset([problem], signals.schema, notes, self.checksums(request.folder))

    def _read(self, folder: Path) -> Any:
        from graphdl.data.signals import read_signals

        return read_signals([folder / name for name in self.files], **self.options())
