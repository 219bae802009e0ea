"""Removing white noise from a record, with no clean record to learn from."""

import numpy as np

MIN_ROWS, MIN_NODES = 20, 3
MAX_SIDE = 2000
# The share of the smallest singular values that is taken to be all noise.
NOISE_SHARE = 1 / 3


def without_noise(values: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, float]:
    """Denoised values, and the noise's standard deviation. `values` has estimates in its gaps."""
    n_rows, n_nodes = values.shape
    if n_rows < MIN_ROWS or n_nodes < MIN_NODES:
        return values, 0.0
    mean = values.mean(axis=0)
    n_blocks = -(-n_rows // MAX_SIDE) if n_nodes > MAX_SIDE else 1
    blocks = np.array_split(values - mean, n_blocks)
    noise_sd = min(_from_spectrum(blocks[0], observed), _from_roughness(values, observed))
    if noise_sd == 0:
        return values, 0.0
    # Estimates carry no noise of their own.
    spread_out = noise_sd * np.sqrt(observed.mean())
    return np.vstack([_shrunk(block, spread_out) for block in blocks]) + mean, noise_sd


def _gram(matrix: np.ndarray) -> np.ndarray:
    return matrix.T @ matrix if len(matrix) > matrix.shape[1] else matrix @ matrix.T


def _from_spectrum(deviations: np.ndarray, observed: np.ndarray) -> float:
    """Compare the smallest eigenvalues with those of white noise that has the same gaps."""
    white = np.random.default_rng(0).standard_normal(deviations.shape) * observed[: len(deviations)]
    count = max(1, int(NOISE_SHARE * min(deviations.shape)))
    found, expected = (
        np.linalg.eigvalsh(_gram(matrix - matrix.mean(axis=0)))[:count].sum()
        for matrix in (deviations, white)
    )
    return float(np.sqrt(max(found, 0) / expected)) if expected > 0 else 0.0


def _from_roughness(values: np.ndarray, observed: np.ndarray) -> float:
    """Noise adds 6σ² to the variance of second differences. This bounds it for unrelated nodes."""
    known = observed[2:] & observed[1:-1] & observed[:-2]
    if not known.any():
        return np.inf
    return float(np.sqrt(np.mean(np.diff(values, 2, axis=0) ** 2, where=known) / 6))


def _shrunk(deviations: np.ndarray, noise_sd: float) -> np.ndarray:
    """Shrink the singular values as is best for a matrix of low rank plus white noise.

    With β the ratio of the sides and y² an eigenvalue over that of noise, each keeps the share
    √((y² - β - 1)² - 4β) / y², or nothing if noise alone could reach it.
    """
    short, long = sorted(deviations.shape)
    energies, axes = np.linalg.eigh(_gram(deviations))
    energies /= long * noise_sd**2
    ratio = short / long
    strong = energies > (1 + np.sqrt(ratio)) ** 2
    energies, axes = energies[strong], axes[:, strong]
    shares = np.sqrt((energies - ratio - 1) ** 2 - 4 * ratio) / energies
    if len(deviations) > deviations.shape[1]:
        return deviations @ axes * shares @ axes.T
    return axes * shares @ (axes.T @ deviations)
