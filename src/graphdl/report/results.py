"""Look-ups in an experiment's summary, whose form `graphdl.study.summary` describes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from graphdl.archive import read_archive
from graphdl.study.methods import METHODS, NOISY_INPUT, base_name, method

GAP_SHAPES = {"scattered": "scattered gaps", "regions": "whole regions", "outages": "outages"}


class Score(NamedTuple):
    """A mean over `n` repeats."""

    level: Any
    mean: float
    sd: float | None
    n: int


def role(name: str) -> str:
    """As in the list of methods, except that a variant of a paper's method is a baseline."""
    if name == NOISY_INPUT or (name not in METHODS and method(name).role == "paper"):
        return "baseline"
    return method(name).role


def in_listed_order(names: Iterable[str]) -> list[str]:
    places = {name: place for place, name in enumerate(METHODS)}
    return sorted(
        set(names), key=lambda name: (-1 if name == NOISY_INPUT else places[base_name(name)], name)
    )


class Results:
    """One experiment. Metric and unit default to the ones that it is judged by."""

    def __init__(self, summary: dict[str, Any]) -> None:
        self.summary = summary
        self.name: str = summary["name"]
        # A title may end by naming a table or figure, which captions here do themselves.
        self.title = re.sub(r" \([^()]*(Table|Fig\.) \w+\)$", "", summary["title"] or self.name)
        self.unit: str = summary["unit"]
        self.sparsity: int | None = summary["sparsity"]
        self.is_regression: bool = summary["kind"] == "regression"
        self.task = "regression" if self.is_regression else "approximation"
        self.metric = "mse" if self.is_regression else "rmse"
        self.runs = {(run["method"], run["setting"]): run for run in summary["runs"]}
        self._curves: dict[tuple[str, ...], list[Score]] = defaultdict(list)
        for row in sorted(summary["table"], key=lambda row: row["level"] or 0):
            key = row["method"], row["setting"], row["task"], row["metric"], row["unit"]
            self._curves[key].append(Score(row["level"], row["mean"], row["sd"], row["n"]))

    def curve(
        self, name: str, task: str = "", setting: str = "main", metric: str = "", unit: str = ""
    ) -> list[Score]:
        """A method's scores by ascending level; empty if it has none."""
        key = name, setting, task or self.task, metric or self.metric, unit or self.unit
        return self._curves.get(key, [])

    def score(
        self, name: str, setting: str = "main", metric: str = "", unit: str = ""
    ) -> Score | None:
        """The regression error, or the approximation error at the training sparsity."""
        scores = self.curve(name, self.task, setting, metric, unit)
        if len(scores) == 1:
            return scores[0]
        return next((score for score in scores if score.level == self.sparsity), None)

    def scores(self, setting: str = "main") -> dict[str, Score]:
        """Each method's `score`, the lowest first."""
        found = {name: self.score(name, setting) for name in self.methods(self.task, setting)}
        ranked = sorted((score.mean, name, score) for name, score in found.items() if score)
        return {name: score for _, name, score in ranked}

    def repeats(self, name: str, setting: str = "main") -> list[float]:
        """The regression error of each repeat."""
        wanted = name, setting, self.metric, self.unit
        return [
            row["value"]
            for row in self.summary["scores"]
            if (row["method"], row["setting"], row["metric"], row["unit"]) == wanted
        ]

    def stored_numbers(self, name: str, setting: str = "main") -> float | None:
        for unit in ("scaled", "original"):
            for score in self.curve(name, "approximation", setting, "stored_numbers", unit):
                return score.mean
        return None

    def methods(self, task: str = "", setting: str = "main") -> list[str]:
        wanted = setting, task or self.task
        return in_listed_order(key[0] for key in self._curves if key[1:3] == wanted)

    def settings(self, task: str = "") -> list[str]:
        found = {key[1] for key in self._curves if key[2] == (task or self.task)}
        return sorted(found, key=lambda setting: (setting != "main", setting))

    def main_runs(self, part: str) -> dict[str, Any]:
        """One part of the main setting's runs, for each method that has it."""
        names = in_listed_order(name for name, setting in self.runs if setting == "main")
        parts = {name: self.runs[name, "main"].get(part) for name in names}
        return {name: value for name, value in parts.items() if value is not None and len(value)}

    def units(self) -> list[str]:
        """The unit to show first, then the data's own if that differs."""
        has_original = any(key[3:] == (self.metric, "original") for key in self._curves)
        return [self.unit, "original"] if self.unit == "scaled" and has_original else [self.unit]

    def in_own_unit(self) -> "Results":
        """The same results in the data's unit, which says more where no paper fixes the scale."""
        if self.summary["unit_name"] and self.units()[1:]:
            return Results(self.summary | {"unit": "original"})
        return self

    def quantity(self, metric: str = "", unit: str = "") -> str:
        """A name for an axis or a column, such as "RMSE (mph)"."""
        name = (metric or self.metric).upper()
        if (unit or self.unit) == "scaled":
            return f"{name} (scaled)" if self.is_regression else f"Normalised {name}"
        own = self.summary["unit_name"]
        if not own:
            return f"{name} (original units)" if self.unit == "scaled" else name
        return f"{name} ({own}{', squared' if name == 'MSE' else ''})"

    @property
    def caption(self) -> str:
        """The title, which never passes substitute data off as the paper's."""
        needs_mark = self.summary["substitute"] and "substitute" not in self.title.lower()
        return f"{self.title} (substitute data)" if needs_mark else self.title


def read_results(summaries: Iterable[Path]) -> dict[str, Results]:
    every = (Results(read_archive(path)) for path in summaries)
    return {results.name: results for results in every}
