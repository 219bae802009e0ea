"""A covariance from few rows: a mixture of the sample's and of simpler versions of it."""

import numpy as np

ROUNDS = 10
# Keeps every matrix invertible in float32. A share of each node's variance.
RIDGE = 1e-4


def versions(rows: np.ndarray, kernels: list[np.ndarray]) -> np.ndarray:
    """Positive semi-definite matrices with the rows' variances and ever more local correlations.

    `kernels` are correlation matrices that follow from the nodes' places.
    """
    sample = (rows.T @ rows).astype(float) / max(len(rows), 1)
    sd = np.sqrt(sample.diagonal() + 1e-6)
    scale = np.outer(sd, sd)
    correlation = sample / scale
    np.fill_diagonal(correlation, 1)
    distance = np.sqrt(np.maximum(1 - correlation, 0))
    typical = max(np.median(distance), 1e-3)
    near, nearer = np.exp(-((distance / typical) ** 2)), np.exp(-4 * (distance / typical) ** 2)
    parts = [correlation, np.eye(len(sd)), np.exp(-distance), correlation * near, nearer]
    parts += [part for kernel in kernels for part in (kernel, correlation * kernel)]
    return np.array(parts) * scale


def mixed(parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.tensordot(weights, parts, 1) + RIDGE * np.diag(parts[0].diagonal())


def likeliest_weights(folds: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The weights of each fold's `versions` under which its held-out rows are likeliest.

    The multiplicative update is a fixed-point iteration for the variance components of a Gaussian.
    """
    weights = np.full(len(folds[0][0]), 1 / len(folds[0][0]))
    scatters = [(held.T @ held).astype(float) for _, held in folds]
    for _ in range(ROUNDS):
        found, expected = np.full((2, len(weights)), 1e-12)
        for (parts, held), scatter in zip(folds, scatters, strict=True):
            precision = np.linalg.inv(mixed(parts, weights))
            found += np.tensordot(parts, precision @ scatter @ precision)
            expected += len(held) * np.tensordot(parts, precision)
        weights *= np.clip(found / expected, 0.1, 10)
    return np.maximum(weights, 1e-6)


def pairwise(deviations: np.ndarray) -> np.ndarray:
    """A rough correlation matrix of rows with gaps, from the rows that each pair shares."""
    seen, values = (~np.isnan(deviations)).astype(np.float32), np.nan_to_num(deviations)
    energies = (values**2).T @ seen + 1
    spectrum, axes = np.linalg.eigh(values.T @ values / np.sqrt(energies * energies.T))
    # Negative eigenvalues show how large the noise in the positive ones is.
    return (axes * np.maximum(spectrum, max(-spectrum[0], 0.02))).astype(float) @ axes.T
