"""What the data and split stages hand to all later ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Problem:
    """The rows of a table, or signals. NaN marks a gap."""

    values: np.ndarray
    target: np.ndarray | None = None
    # Ways to group the rows, by the config's `split.by`.
    groupings: dict[str, np.ndarray] = field(default_factory=dict)
    test_rows: np.ndarray | None = None  # where the data itself fixes them
    # A benchmark fixes the training rows too, and has the true values of the cells that it scores.
    train_rows: np.ndarray | None = None
    truth: np.ndarray | None = None
    published: dict[str, dict[str, float]] = field(default_factory=dict)  # by method and metric
    times: np.ndarray | None = None  # None unless it is a time series; signals count in steps
    coordinates: np.ndarray | None = None
    metric: str = "euclidean"
    weights: Any = None


@dataclass(frozen=True)
class Dataset:
    """One problem that each repeat splits anew, or a generated problem for each repeat."""

    problems: list[Problem]
    schema: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """Rows to train on and rows to score, in the data's order."""

    key: str
    problem: int
    repeat: int
    train: np.ndarray
    test: np.ndarray
    unlabelled: np.ndarray  # training rows without a target
    # Whole groups, before any limit on the number of rows: what methods that use time need.
    whole_train: np.ndarray
    whole_test: np.ndarray

    def pick(self, graphs: dict[str, Any]) -> Any:
        """This part's entry in a graph, Laplacian or basis artifact."""
        return graphs[self.key] if self.key in graphs else graphs[f"problem {self.problem}"]


@dataclass(frozen=True)
class Splits:
    """A training and a test part per repeat, and validation folds inside each training part."""

    repeats: list[Part]
    folds: list[list[Part]]
    final: Part | None  # every row, for the model that a user takes away

    def parts(self) -> list[Part]:
        """Every part that something is trained on."""
        final = [self.final] if self.final else []
        return [*self.repeats, *(fold for folds in self.folds for fold in folds), *final]
