"""Saving and loading models."""

from pathlib import Path
from typing import Any

import numpy as np

from graphdl.archive import read_archive, write_archive


def save(model: Any, path: str | Path) -> None:
    """Store an estimator in one versioned `.npz` file, atomically and with no pickle."""
    write_archive(model, path, convert=storable, prepare=_finished)


def load(path: str | Path) -> Any:
    """Read a model stored by `save`. A damaged, foreign or newer file is an InputError."""
    return read_archive(path)


def _finished(estimator: Any) -> Any:
    return estimator._for_saving() if hasattr(estimator, "_for_saving") else estimator


def storable(value: Any, name: str) -> Any:
    """What stands in the file for a parameter given as another library's object."""
    if name == "graph":
        from graphdl.graphs.validation import as_weights

        return as_weights(value)
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return None  # The fit has used it up: its state would not repeat that fit.
    if isinstance(value, range):
        return list(value)
    return value.to_numpy() if hasattr(value, "to_numpy") else value
