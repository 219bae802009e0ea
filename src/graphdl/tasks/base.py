"""What a task declares. The config check, the search, the tables and the report all read it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

import numpy as np

from graphdl.data.dataset import Part, Problem
from graphdl.sections import Section
from graphdl.seeds import stream

MEAN = "mean"
NOISY_INPUT = "noisy_input"
# Rows that no model gives, and that a model should beat.
TRIVIAL = {MEAN: "Training mean", NOISY_INPUT: "Noisy input"}


@dataclass(frozen=True)
class Metric:
    label: str
    power: int = 1  # of the data's unit: 2 for a squared error, 0 for a pure number
    higher_is_better: bool = False


class Score(NamedTuple):
    """A value in the data's unit."""

    metric: str
    value: float
    level: float | None = None
    variant: str | None = None
    trivial: str | None = None  # the name of a row that no model gives, such as `MEAN`


@dataclass(frozen=True)
class Case:
    """A trained model, and the rows of `part.test` to score it on."""

    model: Any
    problem: Problem
    part: Part
    seed: int
    sparsity: int | None = None  # the number of atoms at which dictionaries are compared
    with_variants: bool = True

    def rng(self, *purpose: object) -> np.random.Generator:
        """Random numbers that are the same for every method."""
        return stream(self.seed, "corruption", self.part.key, *purpose)

    def test_rows(self, limit: int | None = None) -> np.ndarray:
        """At most `limit` test rows, drawn at random."""
        return self.problem.values[np.sort(self.rng("signals").permutation(self.part.test)[:limit])]

    def training_means(self) -> np.ndarray:
        """Each column's mean over the training rows, or the mean of all where it has no value."""
        rows = self.problem.values[self.part.train]
        counts = len(rows) - np.isnan(rows).sum(axis=0)
        sums = np.nansum(rows, axis=0, dtype=float)
        return np.where(counts, sums / np.maximum(counts, 1), sums.sum() / counts.sum())


class BaseTask(Section):
    """The fields of a task are its keys under an experiment's `evaluate`."""

    title: ClassVar[str]
    data: ClassVar[str]  # what the data must hold: "table", "signals" or "benchmark"
    calls: ClassVar[str]  # the task applies to estimators that have this method
    is_main: ClassVar[bool] = False  # grids are searched on it, and it comes first
    metrics: ClassVar[dict[str, Metric]]  # methods are ranked by the first
    level_axis: ClassVar[str] = ""
    level_format: ClassVar[str] = "{:g}"
    headline_level: ClassVar[float | None] = None  # for short tables; by default the sparsity
    # Further ways to score, with their captions. Side settings are spared them.
    variants: ClassVar[dict[str, str]] = {}
    variant_modules: ClassVar[tuple[str, ...]] = ()  # code that they load by name
    relative_to: ClassVar[str | None] = None  # a trivial row that figures divide by
    note: ClassVar[str] = ""

    def is_asked(self, with_variants: bool) -> bool:
        """Whether the config leaves anything to score."""
        return True

    def scores(self, case: Case) -> Iterable[Score]:
        """The test scores."""
        raise NotImplementedError

    def validation(self, case: Case) -> float:
        """One value of the first metric, by which parameters and the best model are chosen."""
        first = next(iter(self.metrics))
        own = (score for score in self.scores(case) if score.metric == first and not score.trivial)
        return float(np.mean([score.value for score in own]))

    def observations(self, case: Case) -> dict[str, float]:
        """Further numbers about each repeat's model, for the claims."""
        return {}

    def examples(self, case: Case) -> dict[str, Any]:
        """What the report shows of the first repeat's model."""
        return {}

    @classmethod
    def sign(cls) -> int:
        """The factor that turns the first metric into something to minimise."""
        return -1 if next(iter(cls.metrics.values())).higher_is_better else 1


def build_task(name: str, options: dict[str, Any]) -> BaseTask:
    """The task of this name, from an experiment's `evaluate`."""
    kind = import_module(f"graphdl.tasks.{name}").Task
    return kind.model_validate({key: options[key] for key in options.keys() & kind.model_fields})


def rmse(estimate: np.ndarray, truth: np.ndarray) -> float:
    """The error over the values that were observed. A NaN estimate of one gives NaN."""
    return float(np.sqrt(np.mean((estimate - truth)[~np.isnan(truth)] ** 2)))


def ascending(levels: Sequence[Any]) -> list[Any]:
    """Levels in order, each once."""
    return sorted(set(levels))
