"""All that the claims, the figures and the page know of an experiment."""

from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd

from graphdl.sections import MAIN
from graphdl.stages.choosing import GridScores

KEYS = ["method", "setting", "task", "level", "metric", "unit"]


@dataclass(frozen=True)
class RunRecord:
    """One method in one setting."""

    parameters: list[dict[str, Any]] = field(default_factory=list)  # of each repeat
    observations: list[dict[str, float]] = field(default_factory=list)  # cpu_seconds, and more
    search: GridScores | None = None
    examples: dict[str, Any] = field(default_factory=dict)  # of the first repeat, by the tasks


@dataclass(frozen=True)
class Summary:
    name: str
    # A row for each score in each repeat: KEYS, `variant` ("" for none), `repeat` and `value`.
    scores_csv: str = field(repr=False)
    # Each method's label, role, colour, and `place`, which gives it a marker.
    methods: dict[str, dict[str, Any]]
    tasks: dict[str, dict[str, Any]]  # what each task declares, the main one first
    title: str = ""
    unit: str = "original"  # or "scaled": the one to show first
    unit_name: str = ""
    substitute: str | None = None
    sparsity: int | None = None
    seed: int = 0
    setting_titles: dict[str, str] = field(default_factory=dict)
    sweeps: dict[str, dict[str, Any]] = field(default_factory=dict)  # key -> setting -> value
    left_out: dict[str, str] = field(default_factory=dict)  # method -> why
    best: dict[str, str] = field(default_factory=dict)  # task -> method, on validation data
    runs: dict[tuple[str, str], RunRecord] = field(default_factory=dict)  # by setting and method
    grid_ends: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the readers did
    checksums: dict[str, str] = field(default_factory=dict)
    shape: tuple[int, int] = (0, 0)
    n_train: int = 0  # in the first repeat
    n_test: int = 0
    overlapping: bool = False  # whether the repeats are different splits of the same rows
    # Signals: coordinates (or None), geographic, edges, and the tree's partitions by depth.
    layout: dict[str, Any] | None = None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The scores as a frame."""
        texts = dict.fromkeys(["method", "setting", "variant"], str)
        gaps = {"level": [""], "value": [""]}
        return pd.read_csv(
            StringIO(self.scores_csv), dtype=texts, keep_default_na=False, na_values=gaps
        )

    @cached_property
    def _series(self) -> dict[tuple[str, ...], dict[float | None, np.ndarray]]:
        series: dict[tuple[str, ...], dict[float | None, list[float]]] = {}
        columns = ["task", "setting", "variant", "metric", "unit", "method", "level", "value"]
        ordered = self.scores.sort_values(["level", "repeat"])[columns]
        for *key, level, value in ordered.itertuples(index=False):
            level = None if np.isnan(level) else level
            series.setdefault(tuple(key), {}).setdefault(level, []).append(value)
        return {key: {at: np.array(v) for at, v in own.items()} for key, own in series.items()}

    def values(
        self,
        method: str,
        task: str = "",
        setting: str = MAIN,
        variant: str = "",
        metric: str = "",
        unit: str = "",
    ) -> dict[float | None, np.ndarray]:
        """A method's score in each repeat, by ascending level. Empty if it has none.

        The task, the metric and the unit default to those that the experiment is judged by.
        """
        task = task or next(iter(self.tasks), "")
        if task not in self.tasks:
            return {}
        metrics = self.tasks[task]["metrics"]
        metric = metric or next(iter(metrics))
        unit = unit if unit and metrics[metric]["power"] else self.unit
        return self._series.get((task, setting, variant, metric, unit, method), {})

    def label(self, method: str) -> str:
        """A method's name for readers."""
        return self.methods[method]["label"] if method in self.methods else method
