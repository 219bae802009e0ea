"""Smoothing and interpolation on a graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from graphdl.graphs.arguments import node_weights
from graphdl.graphs.laplacians import laplacian as laplacian_of
from graphdl.needs import DENSE_NODES, Needs
from graphdl.restoration.base import Denoiser
from graphdl.restoration.rows import in_blocks
from graphdl.restoration.solve import Operator, conditional_mean, conjugate_gradients
from graphdl.restoration.tuning import HIDDEN_SHARE, descend
from graphdl.samples import evenly_spaced, node_units, observed_means

# The noise levels, as shares of the signals' spread, at which γ is chosen.
NOISE_LEVELS = (0.1, 0.3, 1.0, 3.0)
STRENGTHS = tuple(2.0 ** np.arange(-16, 12.5, 0.5))
RIDGES = (1e-6, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
TUNING_VALUES = 20_000
NOISE_SAMPLE_VALUES = 2**22


@dataclass(frozen=True)
class Penalty:
    """γ x'(L + εI)x, with L scaled to a mean degree of 1."""

    strength: float = 1.0
    ridge: float = 0.01


class Tikhonov(Denoiser):
    """Minimise |y - x|² + γ x'(L + εI)x, for the deviations from each node's training mean.

    Gaps take the values that minimise the penalty, with each node in units of its own standard
    deviation. γ and ε are chosen by restoring training rows.

    Parameters
    ----------
    graph : the weights; by default, nodes are joined to those that they correlate with
    laplacian : the combinatorial Laplacian, in place of `graph`
    """

    needs = Needs(laplacian="combinatorial", max_nodes=DENSE_NODES)

    def __init__(self, graph: Any = None, laplacian: Any = None) -> None:
        self.graph = graph
        self.laplacian = laplacian

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        mean = observed_means(signals)
        weights = node_weights(signals, self.graph, self.laplacian)
        self.smoother_ = GraphFilter.learn(signals, mean, weights)
        self.learned_parameters_ = {
            "gamma_over_noise_variance": self.smoother_.precisions.tolist(),
            "ridge_denoising": self.smoother_.ridges.tolist(),
            "ridge_filling": self.smoother_.filling_ridge,
        }

    def _restorer(self) -> "GraphFilter":
        return self.smoother_


@dataclass(eq=False)
class GraphFilter:
    """A fitted Tikhonov model. `precisions` (γ/σ²) and `ridges` belong to `noise_sds`."""

    mean: np.ndarray
    laplacian: sparse.csr_array
    noise_sds: np.ndarray
    precisions: np.ndarray
    ridges: np.ndarray
    filling_ridge: float
    partners: np.ndarray
    contrast_variances: np.ndarray
    units: np.ndarray | None = None

    @classmethod
    def learn(
        cls, signals: np.ndarray, mean: np.ndarray, weights: sparse.csr_array
    ) -> "GraphFilter":
        laplacian = laplacian_of(weights, "trace_scaled")
        clean = evenly_spaced(signals, TUNING_VALUES) - mean
        rng = np.random.default_rng(0)
        noise, hidden = rng.standard_normal(clean.shape), rng.random(clean.shape) < HIDDEN_SHARE
        noise_sds = np.multiply(NOISE_LEVELS, np.sqrt(np.mean(np.nan_to_num(clean) ** 2)) or 1)

        def tuned(
            restore: Any, given: np.ndarray, truth: np.ndarray, start: Penalty, **ladders: Any
        ) -> Penalty:
            return descend(
                lambda penalty: np.nansum((restore(laplacian, penalty)(given) - truth) ** 2),
                {**ladders, "ridge": RIDGES},
                start,
            )

        penalties = [
            tuned(_smoothing, clean + sd * noise, clean, Penalty(level**2), strength=STRENGTHS)
            for level, sd in zip(NOISE_LEVELS, noise_sds, strict=True)
        ]
        precisions = np.array([penalty.strength for penalty in penalties]) / noise_sds**2
        ridges = np.array([penalty.ridge for penalty in penalties])
        constant = np.fmax.reduce(signals) == np.fmin.reduce(signals)
        units = np.where(constant, 0.0, node_units(signals))
        standard = _in_units(clean, units)
        filling = tuned(_interpolation, np.where(hidden, np.nan, standard), standard, Penalty())
        partners = weights.argmax(axis=1)
        squares, counts = _contrasts(signals, mean, partners)
        variances = np.where(counts > 0, squares / np.maximum(counts, 1), np.inf)
        return cls(
            mean,
            laplacian,
            noise_sds,
            precisions,
            ridges,
            filling.ridge,
            partners,
            variances,
            units,
        )

    def denoise(self, noisy: np.ndarray, noise_sd: float) -> np.ndarray:
        precision, ridge = (
            np.exp(np.interp(np.log(noise_sd), np.log(self.noise_sds), np.log(values)))
            for values in (self.precisions, self.ridges)
        )
        penalty = Penalty(precision * noise_sd**2, ridge)
        return in_blocks(_smoothing(self.laplacian, penalty), noisy, self.mean)

    def fill(self, signals: np.ndarray) -> np.ndarray:
        interpolate = _interpolation(self.laplacian, Penalty(ridge=self.filling_ridge))
        units = np.ones(len(self.mean)) if self.units is None else self.units
        return in_blocks(
            lambda rows: units * interpolate(_in_units(rows, units)), signals, self.mean
        )

    def estimate_noise(self, noisy: np.ndarray) -> float:
        """Noise adds 2σ² to the variance of the difference along each node's heaviest edge."""
        squares, counts = _contrasts(noisy, self.mean, self.partners)
        usable = (counts > 0) & np.isfinite(self.contrast_variances)
        if not usable.any():
            return 0.0
        usual = self.contrast_variances[usable]
        # Pairs that usually agree show the noise best.
        trust = counts[usable] / (usual + np.median(usual) + self.noise_sds[0] ** 2) ** 2
        excess = np.average(squares[usable] / counts[usable] - usual, weights=trust)
        return float(np.sqrt(max(excess, 0) / 2))


def _in_units(deviations: np.ndarray, units: np.ndarray) -> np.ndarray:
    """A node that never varied has the unit 0, and tells its neighbours nothing."""
    return deviations / np.where(units > 0, units, np.inf)


def _contrasts(
    signals: np.ndarray, mean: np.ndarray, partners: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sum of squared differences between each node and its partner, and their number."""
    deviations = evenly_spaced(signals, NOISE_SAMPLE_VALUES) - mean
    squares = (deviations - deviations[:, partners]) ** 2
    counts = np.isfinite(squares).sum(axis=0) * (partners != np.arange(len(mean)))
    return np.nansum(squares, axis=0), counts


def _penalty_matrix(laplacian: sparse.csr_array, penalty: Penalty) -> tuple[Operator, np.ndarray]:
    """γ(L + εI) as an operator on rows, and its diagonal."""
    n_nodes = laplacian.shape[0]
    # From a few per cent of non-zeros on, a dense product is the faster.
    matrix = laplacian.toarray() if laplacian.nnz > 0.05 * n_nodes**2 else laplacian
    return (
        lambda rows: penalty.strength * (rows @ matrix + penalty.ridge * rows),
        penalty.strength * (laplacian.diagonal() + penalty.ridge),
    )


def _smoothing(laplacian: sparse.csr_array, penalty: Penalty) -> Operator:
    multiply, diagonal = _penalty_matrix(laplacian, penalty)

    def smooth(noisy: np.ndarray) -> np.ndarray:
        observed = ~np.isnan(noisy)
        scales = observed + diagonal
        return conjugate_gradients(
            lambda rows: observed * rows + multiply(rows),
            lambda rows: rows / scales,
            np.nan_to_num(noisy),
        )

    return smooth


def _interpolation(laplacian: sparse.csr_array, penalty: Penalty) -> Operator:
    multiply, diagonal = _penalty_matrix(laplacian, penalty)
    return lambda deviations: conditional_mean(multiply, lambda rows: rows / diagonal, deviations)
