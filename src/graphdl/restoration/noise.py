"""What noisy signals say about their own noise, whatever a model was trained on."""

from collections.abc import Callable

import numpy as np

from graphdl.samples import evenly_spaced

MIN_ROWS, MAX_ROWS, MAX_NODES = 20, 1000, 600
CLOSEST_SHARE = 0.03
PROBED_VALUES = 40_000


def noise_ceiling(noisy: np.ndarray) -> float:
    """Roughly the most white noise that there can be; infinite if the rows are too few to tell.

    Noise adds 2σ² to the variance of the difference between any two nodes, so the pairs that
    agree best bound it. They are picked on half of the rows and measured on the other half.
    """
    rows = evenly_spaced(noisy[:, :MAX_NODES], MAX_ROWS * min(noisy.shape[1], MAX_NODES))
    halves = [_pair_variances(rows[start::2]) for start in (0, 1)]
    usable = np.isfinite(halves[0] + halves[1])
    if not usable.any():
        return np.inf
    first, second = (variances[usable] for variances in halves)
    count = max(2, round(CLOSEST_SHARE * rows.shape[1]))
    measured = [second[np.argsort(first)[:count]], first[np.argsort(second)[:count]]]
    return float(np.sqrt(np.median(measured) / 2))


def _pair_variances(rows: np.ndarray) -> np.ndarray:
    """The variance of the difference, for each pair of nodes that vary and share enough rows."""
    rows = rows - np.nan_to_num(np.fmax.reduce(rows, initial=np.nan))
    seen, values = (~np.isnan(rows) & np.nan_to_num(rows).any(axis=0)) * 1.0, np.nan_to_num(rows)
    counts, sums, squares = seen.T @ seen, values.T @ seen, (values**2).T @ seen
    energies = squares + squares.T - 2 * values.T @ values
    energies -= (sums - sums.T) ** 2 / np.maximum(counts, 1)
    variances = np.maximum(energies, 0) / np.maximum(counts - 1, 1)
    return np.where(2 * counts >= MIN_ROWS, variances, np.inf)[np.triu_indices(len(counts), 1)]


def best_share(
    denoise: Callable[[np.ndarray], np.ndarray], noisy: np.ndarray, noise_sd: float
) -> float:
    """The share of a denoiser's correction that minimises Stein's unbiased estimate of the risk.

    That is σ² times the correction's divergence, which a random probe measures, over its energy.
    """
    rows = evenly_spaced(noisy, PROBED_VALUES)
    probe = 0.1 * noise_sd * np.random.default_rng(0).choice([-1.0, 1.0], rows.shape)
    correction, probed = (values - denoise(values) for values in (rows, rows + probe))
    divergence = np.nansum(probe * (probed - correction)) / (0.1 * noise_sd) ** 2
    energy = np.nansum(correction**2)
    return float(np.clip(noise_sd**2 * divergence / energy, 0, 1)) if energy else 1.0
