"""Approximate test signals with a few atoms each."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from graphdl.tasks.base import MEAN, BaseTask, Case, Metric, Score, ascending

_ATOMS_SHOWN = 6
_USAGE_ROWS = 1000
_BLOCK = 1000


class Task(BaseTask):
    title = "Approximation"
    data = "signals"
    calls = "approximation_errors"
    is_main = True
    metrics: ClassVar = {"rmse": Metric("RMSE"), "stored_numbers": Metric("Numbers stored", 0)}
    level_axis = "Atoms used"
    level_format = "{:g} atoms"

    sparsity: list[PositiveInt] = []  # besides the training sparsity, which is always scored

    def scores(self, case: Case) -> Iterator[Score]:
        estimator, scale = case.model.estimator, case.model.scale
        levels = ascending([*self.sparsity, case.sparsity])
        signals, means = case.problem.values[case.part.test], case.training_means()
        observed = signals.size - np.count_nonzero(np.isnan(signals))
        blocks = np.split(signals, range(_BLOCK, len(signals), _BLOCK))
        of_mean = np.sqrt(sum(np.nansum((block - means) ** 2) for block in blocks) / observed)
        signals /= scale
        squared = estimator.approximation_errors(signals, levels).astype(float) * scale**2
        for level, column in zip(levels, squared.T, strict=True):
            yield Score("rmse", np.sqrt(column.sum() / observed), level)
            yield Score("rmse", of_mean, level, trivial=MEAN)
        yield Score("stored_numbers", estimator.stored_size_, case.sparsity)

    def validation(self, case: Case) -> float:
        """The normalised RMSE at the training sparsity."""
        signals = case.problem.values[case.part.test] / case.model.scale
        level = getattr(case.model.estimator, "n_nonzero_coefs", None) or case.sparsity
        squared = case.model.estimator.approximation_errors(signals, [level])
        return float(np.sqrt(squared.sum() / np.count_nonzero(~np.isnan(signals))))

    def examples(self, case: Case) -> dict[str, Any]:
        from scipy import sparse

        estimator = case.model.estimator
        signals = case.problem.values[case.part.train[:_USAGE_ROWS]] / case.model.scale
        codes = sparse.csr_array(estimator.transform(signals))
        usage = np.bincount(codes.indices, minlength=codes.shape[1])
        favourites = np.argsort(-usage, kind="stable")[:_ATOMS_SHOWN]
        # Decoding single atoms avoids building them all; the empty code takes away any mean.
        singles = np.zeros((len(favourites) + 1, codes.shape[1]), codes.dtype)
        singles[np.arange(len(favourites)), favourites] = 1
        decoded = estimator.inverse_transform(sparse.csr_array(singles))
        return {"atoms": decoded[:-1] - decoded[-1]}
