"""The statistics of its training codes that a dictionary keeps for denoising and filling."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdl.samples import MAX_TRAINING_VALUES

# An offset this many times the signals' spread takes up every code, and drowns their variances.
OVERWHELMING_OFFSET = 1e4
# Squared errors hardly count a node whose spread is this many times below the typical one.
FAINTNESS = 20


@dataclass(eq=False)
class Usage:
    """The atoms that training signals use most, and the variances of codes and residuals."""

    atoms: np.ndarray
    code_variances: np.ndarray
    residual_variances: np.ndarray

    @classmethod
    def of(cls, model: Any, rows: np.ndarray) -> "Usage":
        """Code complete rows with a fitted dictionary."""
        level = rows.mean(axis=0) - model.offset_
        if np.mean(level**2) > OVERWHELMING_OFFSET**2 * rows.var(axis=0).mean():
            rows = rows - level
        coded = rows.astype(model.mean_.dtype, copy=False)
        codes = model._prepared(coded).omp(coded, model.n_nonzero_coefs_).astype(float)
        variances = np.maximum(codes.power(2).mean(axis=0) - codes.mean(axis=0) ** 2, 0)
        count = min(np.count_nonzero(variances), max(1, MAX_TRAINING_VALUES // rows.shape[1]))
        atoms = np.argsort(-variances, kind="stable")[:count]
        residuals = rows - model._on_nodes(codes[:, atoms] @ model.atoms_[atoms])
        return cls(atoms, variances[atoms], residuals.var(axis=0))


def faint_nodes(variances: np.ndarray) -> np.ndarray:
    """The nodes that vary, but too little beside the others for a dictionary to have learned."""
    rounding = np.finfo(float).eps ** 1.5 * variances.mean()
    return (variances > rounding) & (FAINTNESS**2 * variances < variances.mean())
