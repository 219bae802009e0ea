"""One method on one part of a split: scale from the training rows, and fit."""

import sys
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphdl.data.dataset import Dataset, Part, Splits
from graphdl.models import Scaling, SignalModel, TableModel
from graphdl.needs import Needs
from graphdl.parameters import constraints
from graphdl.seeds import integer
from graphdl.stages.estimators import build, locate

# A fit on more numbers than this takes long enough to deserve a progress bar.
_LONG_FIT = 20_000_000


@dataclass(frozen=True)
class Recipe:
    """What a method is made of, apart from the parameters that are searched."""

    method: str
    estimator: str
    params: dict[str, Any]
    seed: int
    scaling: Any = None  # of a table
    # For a table, the σ of each Laplacian that is given. None is the graph's own.
    sigmas: list[float | None] = field(default_factory=list)


@dataclass(frozen=True)
class Material:
    """What a method is trained from."""

    dataset: Dataset
    splits: Splits
    graph: dict[str, Any] | None = None
    laplacians: list[dict[str, Any]] = field(default_factory=list)
    basis: dict[str, Any] | None = None

    @classmethod
    def of(cls, job: Any) -> "Material":
        """The inputs of a job that searches or trains."""
        data, split, graph, basis = map(job.read, ("data", "split", "graph", "basis"))
        return cls(data, split, graph, job.read_all("laplacians"), basis)


class _Trial:
    def __init__(self, recipe: Recipe, material: Material, part: Part) -> None:
        self.recipe, self.material, self.part = recipe, material, part
        self.problem = material.dataset.problems[part.problem]
        self.kind = locate(recipe.estimator)
        self.needs = getattr(self.kind, "needs", Needs())
        self.random_state = integer(recipe.seed, "fit", part.repeat)

    def estimator(self, params: dict[str, Any], **if_accepted: Any) -> Any:
        offered = if_accepted | {"random_state": self.random_state}
        accepted = {name: offered[name] for name in offered.keys() & constraints(self.kind)}
        return build(self.recipe.estimator, accepted | params)


class TableTrial(_Trial):
    """Fits regressors on scaled features and a scaled target."""

    def __init__(self, recipe: Recipe, material: Material, part: Part) -> None:
        super().__init__(recipe, material, part)
        values, target = self.problem.values, self.problem.target
        assert target is not None
        extra = part.unlabelled if self.needs.unlabelled_rows else part.unlabelled[:0]
        rows = np.concatenate([part.train, extra])
        self.features = Scaling.fit(values[rows], recipe.scaling)
        self.target = Scaling.fit(target[part.train], recipe.scaling)
        self.X = self.features.apply(values[rows])
        self.y = np.append(self.target.apply(target[part.train]), np.full(len(extra), np.nan))
        self._prepared: dict[float | None, Any] = {}

    def fit(self, params: dict[str, Any]) -> TableModel:
        params, given = dict(params), {}
        if self.recipe.sigmas:
            given["laplacian"] = self._laplacian(params.pop("sigma", None))
        estimator = self.estimator(params).fit(self.X, self.y, **given)
        schema = self.material.dataset.schema
        return TableModel(self.recipe.method, estimator, schema, self.features, self.target)

    def _laplacian(self, sigma: float | None) -> Any:
        """One factorisation serves every grid point with this σ."""
        if sigma not in self._prepared:
            laplacian = self.part.pick(self.material.laplacians[self.recipe.sigmas.index(sigma)])
            prepare = getattr(self.kind, "prepare_laplacian", None)
            self._prepared[sigma] = prepare(self.X, self.y, laplacian) if prepare else laplacian
        return self._prepared[sigma]


class SignalTrial(_Trial):
    """Fits models on signals that are divided by the largest training signal's norm."""

    def __init__(self, recipe: Recipe, material: Material, part: Part) -> None:
        super().__init__(recipe, material, part)
        signals = self.problem.values[part.train]
        squared_norms = np.einsum("ij,ij->i", signals, signals)
        gappy = np.isnan(squared_norms)
        squared_norms[gappy] = np.nansum(signals[gappy] ** 2, axis=1)
        self.scale = float(np.sqrt(squared_norms.max())) or 1.0
        self.given = {}
        if self.needs.times:
            assert self.problem.times is not None
            signals = self.problem.values[part.whole_train]
            self.given["times"] = self.problem.times[part.whole_train]
        signals /= self.scale
        self.signals = signals

    def fit(self, params: dict[str, Any]) -> SignalModel:
        material, is_long = self.material, self.signals.size > _LONG_FIT
        laplacian = next(iter(material.laplacians), None)
        cached = {"graph": material.graph, "laplacian": laplacian, "basis": material.basis}
        given = {role: self.part.pick(each) for role, each in cached.items() if each}
        if self.needs.times:
            given |= {"coordinates": self.problem.coordinates, "metric": self.problem.metric}
        estimator = self.estimator(params, verbose=is_long, **given)
        with redirect_stderr(sys.stdout if is_long else sys.stderr):
            estimator.fit(self.signals, **self.given)
        return SignalModel(self.recipe.method, estimator, material.dataset.schema, self.scale)


def trial(recipe: Recipe, material: Material, part: Part) -> TableTrial | SignalTrial:
    """The trial that suits the data."""
    is_table = material.dataset.problems[0].target is not None
    return (TableTrial if is_table else SignalTrial)(recipe, material, part)
