"""One method on one part of a split: scale from the training rows, fit, and score."""

import inspect
import sys
from contextlib import redirect_stderr
from typing import Any

import numpy as np

from graphdl.models import Scaling, SignalModel, TableModel
from graphdl.study.dataset import Part
from graphdl.study.job import Inputs, Settings, locate
from graphdl.study.seeds import integer

# A fit on more numbers than this takes long enough to deserve a progress bar.
_LONG_FIT = 20_000_000


class _Trial:
    def __init__(self, settings: Settings, inputs: Inputs, part: Part) -> None:
        self.settings, self.inputs, self.part = settings, inputs, part
        self.problem = inputs["data"].problems[part.problem]
        self.schema = inputs["data"].schema
        self.method = settings.get("method", "")
        self.kind = locate(settings["estimator"])
        self.accepted = inspect.signature(self.kind).parameters
        self.random_state = integer(settings["seed"], "fit", part.repeat)

    def estimator(self, params: dict[str, Any], **if_accepted: Any) -> Any:
        if_accepted["random_state"] = self.random_state
        return self.kind(
            **params, **{key: value for key, value in if_accepted.items() if key in self.accepted}
        )


class TableTrial(_Trial):
    """A regressor, scored by its mean squared error on the scaled target."""

    def __init__(self, settings: Settings, inputs: Inputs, part: Part) -> None:
        super().__init__(settings, inputs, part)
        values, target = self.problem.values, self.problem.target
        extra = part.unlabelled if settings["uses_unlabelled"] else part.unlabelled[:0]
        rows = np.concatenate([part.train, extra])
        self.features = Scaling.fit(values[rows], settings["scaling"])
        self.target = Scaling.fit(target[part.train], settings["scaling"])
        self.X = self.features.apply(values[rows])
        self.y = np.concatenate(
            [self.target.apply(target[part.train]), np.full(len(extra), np.nan)]
        )
        self.X_test = self.features.apply(values[part.test])
        self.y_test = self.target.apply(target[part.test])
        self._laplacians: dict[str, Any] = {}

    def fit(self, params: dict[str, Any]) -> TableModel:
        params, given = dict(params), {}
        role = f"laplacian {params.get('sigma')}"
        if role in self.inputs:
            params.pop("sigma", None)  # it has done its work in the graph stage
            given["laplacian"] = self._prepared(role)
        estimator = self.estimator(params).fit(self.X, self.y, **given)
        return TableModel(self.method, estimator, self.schema, self.features, self.target)

    def _prepared(self, role: str) -> Any:
        """One factorisation serves every grid point with this σ."""
        if role not in self._laplacians:
            laplacian = self.part.pick(self.inputs[role])
            prepare = getattr(self.kind, "prepare_laplacian", None)
            self._laplacians[role] = prepare(self.X, self.y, laplacian) if prepare else laplacian
        return self._laplacians[role]

    def error(self, model: TableModel) -> float:
        with np.errstate(over="ignore", invalid="ignore"):  # an unstable grid point just loses
            return float(np.mean((model.estimator.predict(self.X_test) - self.y_test) ** 2))


class SignalTrial(_Trial):
    """A model of signals, scored by the normalised RMSE at its training sparsity."""

    def __init__(self, settings: Settings, inputs: Inputs, part: Part) -> None:
        super().__init__(settings, inputs, part)
        signals = self.problem.values[part.train]
        squared_norms = np.einsum("ij,ij->i", signals, signals)
        gappy = np.isnan(squared_norms)
        squared_norms[gappy] = np.nansum(signals[gappy] ** 2, axis=1)
        self.scale = float(np.sqrt(squared_norms.max())) or 1.0
        self.given = {}
        if settings["uses_time"]:
            signals = self.problem.values[part.whole_train]
            self.given["times"] = self.problem.times[part.whole_train]
        signals /= self.scale
        self.signals = signals

    def fit(self, params: dict[str, Any]) -> SignalModel:
        roles = [role for role in ("graph", "basis", "laplacian") if role in self.inputs]
        prepared = {role: self.part.pick(self.inputs[role]) for role in roles}
        estimator = self.estimator(params, verbose=self.signals.size > _LONG_FIT, **prepared)
        with redirect_stderr(sys.stdout if self.signals.size > _LONG_FIT else sys.stderr):
            estimator.fit(self.signals, **self.given)
        return SignalModel(self.method, estimator, self.schema, self.scale)

    def error(self, model: SignalModel) -> float:
        signals = self.problem.values[self.part.test] / self.scale
        level = model.estimator.n_nonzero_coefs
        squared = model.estimator.approximation_errors(signals, [level])
        return float(np.sqrt(squared.sum() / np.count_nonzero(~np.isnan(signals))))


def trial(settings: Settings, inputs: Inputs, part: Part) -> TableTrial | SignalTrial:
    """The trial that suits the data."""
    return (TableTrial if settings["regression"] else SignalTrial)(settings, inputs, part)
