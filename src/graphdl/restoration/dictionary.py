"""Denoising and gap filling with any dictionary.

If the entries of a code are independent, with variances γ, the signals have the covariance
D' diag(γ) D plus that of what the codes miss. This serves as a Gaussian prior.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdl.restoration.base import Denoising
from graphdl.restoration.gaussian import Covariance, column_energies
from graphdl.restoration.prior import Prior, Settings
from graphdl.restoration.restorer import Restorer
from graphdl.restoration.rows import evenly_spaced
from graphdl.restoration.tuning import MAX_TRAINING_VALUES, rank_limit, shrinkage_rule

MAX_CODED_ROWS = 1024
MAX_RANK = 256


@dataclass(eq=False)
class Usage:
    """The atoms that training signals use most, and the variances of codes and residuals."""

    atoms: np.ndarray
    code_variances: np.ndarray
    residual_variances: np.ndarray


class DictionaryRestoration(Denoising):
    """Gives `Dictionary` its `denoise`, `estimate_noise` and `fill`."""

    atoms_: Any
    mean_: np.ndarray
    offset_: np.ndarray
    n_nonzero_coefs_: int
    _cache: dict[Any, Any]
    _coder: Any
    _on_nodes: Any

    def _fit_restoration(self, X: np.ndarray) -> None:
        """Keep a few vectors of statistics. The prior is built from them on first use."""
        rows = evenly_spaced(X, min(MAX_CODED_ROWS * X.shape[1], MAX_TRAINING_VALUES // 4))
        np.copyto(rows, self.mean_, where=np.isnan(rows))
        self.usage_ = self._usage(rows)
        self.variances_ = rows.var(axis=0)
        self.shrinkage_ = shrinkage_rule(rows)

    def _restorer(self) -> Restorer:
        if "restorer" not in self._cache:
            rank = rank_limit(len(self.mean_), MAX_RANK)
            implied = self._implied_covariance(self.usage_, rank)
            prior = Prior(self.mean_.astype(float), self.variances_, rank, dictionary=implied)
            settings = Settings(blend=0.0, shrinkage=self.shrinkage_)
            self._cache["restorer"] = Restorer.untuned(prior, settings)
        return self._cache["restorer"]

    def _usage(self, rows: np.ndarray) -> Usage:
        coded = rows.astype(self.mean_.dtype, copy=False)
        codes = self._coder(coded).code(coded, self.n_nonzero_coefs_).astype(float)
        variances = np.maximum(codes.power(2).mean(axis=0) - codes.mean(axis=0) ** 2, 0)
        count = min(np.count_nonzero(variances), max(1, MAX_TRAINING_VALUES // rows.shape[1]))
        atoms = np.argsort(-variances, kind="stable")[:count]
        residuals = rows - self._on_nodes(codes[:, atoms] @ self.atoms_[atoms])
        residuals -= residuals.mean(axis=0)
        return Usage(atoms, variances[atoms], column_energies(residuals) / len(rows))

    def _implied_covariance(self, usage: Usage, rank: int) -> Covariance:
        factors = np.sqrt(usage.code_variances)[:, None] * self._on_nodes(self.atoms_[usage.atoms])
        return Covariance(factors, usage.residual_variances).truncated(rank)
