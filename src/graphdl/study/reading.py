"""Data sets that are read from files: the papers' and a user's alike."""

from pathlib import Path
from typing import Any

import numpy as np

from graphdl.data.networks import read_network
from graphdl.data.signals import read_signals
from graphdl.data.tables import read_table
from graphdl.errors import InputError
from graphdl.study.dataset import Dataset, Problem
from graphdl.study.identity import file_checksum

_OPTIONS = ("ignore", "group", "sheet", "variables", "missing_values", "header")
_BLOCKS = 20


def _read(settings: dict[str, Any]) -> Any:
    folder = Path(settings.get("folder", ""))
    paths = [folder / name for name in settings["files"]]
    for name, expected in settings.get("checksums", {}).items():
        if file_checksum(folder / name) != expected:
            raise InputError(f"{folder / name} changed after this run was planned; run it again")
    options = {key: settings[key] for key in _OPTIONS}
    if settings["kind"] == "table":
        return read_table(paths, target=settings["target"], **options)
    return read_signals(paths, nodes_in=settings["nodes_in"], **options)


def read_shape(settings: dict[str, Any]) -> tuple[int, int]:
    """Rows and columns of files whose config does not state them."""
    content = _read(settings)
    return (content.features if settings["kind"] == "table" else content.values).shape


def table(settings: dict[str, Any]) -> Dataset:
    """A table with a column to predict."""
    content = _read(settings)
    problem = Problem(content.features, content.target, {"auto": content.groups})
    return Dataset([problem], content.schema, content.notes, settings["checksums"])


def signals(settings: dict[str, Any]) -> Dataset:
    """Signals, with their coordinates or their graph."""
    content = _read(settings)
    beside = {
        key: Path(settings["folder"]) / settings[key]
        for key in ("coordinates", "graph")
        if settings[key]
    }
    network = read_network(content.schema, **beside) if beside else None
    rows = np.arange(len(content.values))
    blocks = rows * _BLOCKS // len(rows)
    groupings = {
        "auto": blocks if content.groups is None else content.groups,
        "file": content.part,
        "position": rows - np.searchsorted(content.part, content.part),
    }
    if content.timestamps is not None:
        groupings["week"] = (content.timestamps - content.timestamps[0]) // np.timedelta64(7, "D")
    problem = Problem(
        content.values,
        groupings=groupings,
        times=content.times if settings["time_series"] else None,
        coordinates=network.coordinates if network else None,
        metric=network.metric if network else "euclidean",
        weights=network.weights if network else None,
    )
    notes = content.notes + (network.notes if network else [])
    return Dataset([problem], content.schema, notes, settings["checksums"])


def diabetes(settings: dict[str, Any]) -> Dataset:
    """The table that scikit-learn ships, in its original units."""
    from sklearn.datasets import load_diabetes

    bunch = load_diabetes(scaled=False)
    schema = {"kind": "table", "target": "progression", "features": list(bunch.feature_names)}
    return Dataset([Problem(bunch.data, bunch.target)], schema)
