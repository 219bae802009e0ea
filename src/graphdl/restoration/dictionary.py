"""Denoising and gap filling with any dictionary.

If the entries of a code are independent, with variances γ, the signals have the covariance
D' diag(γ) D plus that of what the codes miss. This serves as a Gaussian prior.

A dictionary imports this module only when it is asked to restore, so that the workflow does not
retrain it after a change to the denoiser.
"""

from typing import Any

import numpy as np
from sklearn.base import clone

from graphdl.dictionaries.usage import Usage, faint_nodes
from graphdl.restoration.base import denoised, filled, noise_level
from graphdl.restoration.gaussian import Covariance
from graphdl.restoration.prior import Prior, PriorWeights
from graphdl.restoration.restorer import Restorer
from graphdl.restoration.tuning import MULTISCALE, SHRINKAGE, Folds, completed, rank_limit
from graphdl.samples import node_units, shrinkage_rule

MAX_RANK, MAX_BLENDED_RANK = 256, 128
FOLD_PASSES = 2
# Beyond this size the search would take several times as long as the training.
MAX_SEARCHED_NODES = 3000
LADDERS = {**MULTISCALE, **SHRINKAGE, "adaptivity": (0.0, 0.4, 0.7, 0.9), "blend": (0.0, 0.5, 1.0)}


def denoise(model: Any, noisy: Any, noise_sd: float | None) -> np.ndarray:
    return denoised(model, noisy, noise_sd, restorer_of)


def estimate_noise(model: Any, noisy: Any) -> float:
    return noise_level(model, noisy, restorer_of)


def fill(model: Any, X: Any, times: Any) -> np.ndarray:
    return filled(model, X, times, lambda model, rows, _: [restorer_of(model).fill(rows)])[0]


def learned_parameters(model: Any) -> dict[str, float]:
    return restorer_of(model).summary(*LADDERS)


def restorer_of(model: Any) -> Restorer:
    """The restorer that a saved dictionary holds, or else one that is built on first use."""
    if "restorer_" in vars(model):
        return model.restorer_
    if "restorer" not in model._cache:
        restorer = _plain(model) if "usage_" in vars(model) else _blended(model)
        faint = faint_nodes(restorer.prior.variances)
        if faint.any() and "training_rows_" in vars(model):
            restorer.faint_nodes, restorer.for_faint_nodes = faint, _standardised(model)
        model._cache["restorer"] = restorer
    return model._cache["restorer"]


def _plain(model: Any) -> Restorer:
    rank = rank_limit(len(model.mean_), MAX_RANK)
    implied = _implied_covariance(model, model.usage_, rank)
    prior = Prior(model.mean_.astype(float), model.variances_, rank, dictionary=implied)
    return Restorer.untuned(prior, PriorWeights(blend=0.0, shrinkage=model.shrinkage_))


def _blended(model: Any) -> Restorer:
    """AdaptiveSDL's: the dictionary, its basis and the training covariance together."""
    rows, gaps = completed(model.training_rows_)
    prior = _blended_prior(model, rows)
    blend = 0.5 if model.blend == "auto" else float(model.blend)
    start = PriorWeights(blend, multiscale=0.2, shrinkage=shrinkage_rule(rows), adaptivity=0.4)
    if model.blend != "auto" or rows.shape[1] > MAX_SEARCHED_NODES:
        return Restorer.untuned(prior, start)
    # Atoms remember their training signals, so each fold needs a dictionary of its own.
    trial = clone(model).set_params(
        max_iter=min(model.max_iter, FOLD_PASSES), verbose=False, **model._ordered_parameters()
    )
    folds = Folds(lambda kept: _blended_prior(trial.fit(rows[kept]), rows[kept]), rows, gaps)
    return folds.restorer(prior, LADDERS, start)


def _blended_prior(model: Any, rows: np.ndarray) -> Prior:
    n_nodes = rows.shape[1]
    rank = rank_limit(n_nodes, min(MAX_BLENDED_RANK, n_nodes // 2))
    prior = Prior.of(rows, rank, model.basis_, with_sample=model.blend != 0)
    prior.dictionary = _implied_covariance(model, Usage.of(model, rows), rank)
    return prior


def _standardised(model: Any) -> Restorer:
    """The training covariance, with every node in units of its own spread."""
    units = node_units(model.training_rows_)
    rows, _ = completed(model.training_rows_ / units)
    prior = Prior.of(rows, rank_limit(len(units), MAX_BLENDED_RANK)).scaled(units)
    restorer = Restorer.untuned(prior, PriorWeights(shrinkage=max(shrinkage_rule(rows), 0.03)))
    restorer.units = units
    return restorer


def _implied_covariance(model: Any, usage: Usage, rank: int) -> Covariance:
    factors = np.sqrt(usage.code_variances)[:, None] * model._on_nodes(model.atoms_[usage.atoms])
    return Covariance(factors, usage.residual_variances).truncated(rank)
