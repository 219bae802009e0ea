"""The Gaussian prior behind the Wiener filter and the dictionaries' denoisers.

    C = (1 - ρ) [(1 - λ) (w S + (1 - w) D) + λ Φ diag(b) Φ'] + ρ diag((1 - κ) v + κ mean(v))

S is the training covariance, D the covariance that a dictionary implies, Φ a multiscale basis,
and b and v the training variances of its coefficients and of the nodes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphdl.graphs.basis import RotationBasis
from graphdl.restoration.gaussian import Covariance, Precision, column_energies
from graphdl.restoration.solve import Operator, conjugate_gradients

# A correction up to twice the best one still beats the input. See `_cautious`.
MAX_OVERSHOOT = 1.5


@dataclass(frozen=True)
class PriorWeights:
    """The weights in the prior, each between 0 and 1."""

    blend: float = 1.0  # w
    multiscale: float = 0.0  # λ
    shrinkage: float = 0.1  # ρ
    evenness: float = 0.5  # κ
    adaptivity: float = 0.0  # the share of b and v that is read from each signal itself


@dataclass(eq=False)
class Prior:
    """The parts of C. One that is None must have no weight in the settings."""

    mean: np.ndarray
    variances: np.ndarray
    rank: int
    sample: Covariance | None = None
    dictionary: Covariance | None = None
    basis: RotationBasis | None = None
    basis_variances: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        rows: np.ndarray,
        rank: int,
        basis: RotationBasis | None = None,
        with_sample: bool = True,
    ) -> "Prior":
        """Measure everything but the dictionary's part on complete rows."""
        mean = rows.mean(axis=0)
        scaled = (rows - mean) / np.sqrt(len(rows))
        sample = Covariance(scaled, np.zeros(len(mean))).truncated(rank) if with_sample else None
        basis_variances = None if basis is None else column_energies(basis.transform(scaled))
        return cls(mean, column_energies(scaled), rank, sample, None, basis, basis_variances)

    def scaled(self, units: np.ndarray) -> "Prior":
        """The prior of signals that are `units` times as large. It must have only a sample part."""
        assert self.sample is not None
        sample = Covariance(self.sample.factors * units, self.sample.diagonal * units**2)
        return Prior(self.mean * units, self.variances * units**2, self.rank, sample)

    @property
    def spread(self) -> float:
        """The typical deviation of a node from its mean; 1 if the signals never vary."""
        return float(np.sqrt(self.variances.mean())) or 1.0

    def covariance(self, settings: PriorWeights) -> Covariance:
        """C. With a basis, the nodes' own variances are made diagonal in it, so C inverts fast."""
        shared = self._shared(settings)
        if not settings.multiscale:
            return Covariance(shared.factors, shared.diagonal + self._floor(settings))
        assert self.basis is not None and self.basis_variances is not None
        nodes = self.basis.vector_means(shared.diagonal + self._floor(settings))
        details = settings.multiscale * (1 - settings.shrinkage) * self.basis_variances
        return Covariance(self.basis.transform(shared.factors), nodes + details, self.basis)

    def denoiser(self, settings: PriorWeights, noise_sd: float) -> Operator:
        """The map from noisy deviations y to y - σ²(C + σ²I)⁻¹y, their posterior mean."""
        variance = noise_sd**2
        precision = Precision(self.covariance(settings), variance)

        def denoise(noisy: np.ndarray) -> np.ndarray:
            noisy = precision.fill(noisy)
            scores = precision(noisy)
            if self.dictionary is None:
                return noisy - variance * scores
            trace = precision.diagonal.sum()
            if settings.adaptivity and settings.multiscale:
                pilot = noisy - variance * _cautious(scores, trace)
                adapted, diagonal = self._adapted(settings, pilot, variance)
                scores += conjugate_gradients(adapted, precision, noisy - adapted(scores), 0.03)
                trace = precision.trace_after(diagonal - 1 / precision.weights)
            return noisy - variance * _cautious(scores, trace)

        return denoise

    def _adapted(
        self, settings: PriorWeights, pilot: np.ndarray, noise_variance: float
    ) -> tuple[Operator, np.ndarray]:
        """C + σ²I for each signal, with variances that follow a first estimate of it.

        A coefficient's activity is half its own square, and half its typical variance times
        the relative energy of the nodes under it. Also returns the diagonal part, in the basis.
        """
        basis, typical, share = self.basis, self.basis_variances, settings.adaptivity
        assert basis is not None and typical is not None
        energies = pilot**2
        cushion = 0.1 * self.spread**2
        relative = basis.vector_means(energies + cushion)
        relative /= basis.vector_means(self.variances + cushion)
        activity = (basis.transform(pilot) ** 2 + typical * relative) / 2
        details = (1 - share) * typical + share * activity
        details *= settings.multiscale * (1 - settings.shrinkage)
        shared = self._shared(settings)
        nodes = self._floor(settings, (1 - share) * self.variances + share * energies)
        nodes += shared.diagonal + noise_variance

        def multiply(rows: np.ndarray) -> np.ndarray:
            product = basis.inverse_transform(details * basis.transform(rows))
            product += rows @ shared.factors.T @ shared.factors
            product += nodes * rows
            return product

        return multiply, details + basis.vector_means(nodes)

    def _floor(self, settings: PriorWeights, variances: np.ndarray | None = None) -> np.ndarray:
        own = (1 - settings.evenness) * (self.variances if variances is None else variances)
        return settings.shrinkage * (own + settings.evenness * self.spread**2)

    def _shared(self, settings: PriorWeights) -> Covariance:
        """The part of C that is the same for all signals."""
        if settings.blend not in self._blends:
            weighted = ((settings.blend, self.sample), (1 - settings.blend, self.dictionary))
            parts = [(weight, part) for weight, part in weighted if weight and part is not None]
            self._blends[settings.blend] = Covariance(
                np.vstack([np.sqrt(weight) * part.factors for weight, part in parts]),
                np.sum([weight * part.diagonal for weight, part in parts], axis=0),
            ).truncated(self.rank)
        blended = self._blends[settings.blend]
        weight = (1 - settings.shrinkage) * (1 - settings.multiscale)
        return Covariance(np.sqrt(weight) * blended.factors, weight * blended.diagonal)

    @cached_property
    def _blends(self) -> dict[float, Covariance]:
        return {}


def _cautious(scores: np.ndarray, trace: np.ndarray) -> np.ndarray:
    """Scale down the correction of a signal that does not fit the prior.

    By Stein's unbiased risk estimate, y - βσ²Qy is best at β = tr(Q) / |Qy|², and better than
    y up to twice that, whatever the clean signal is.
    """
    allowed = MAX_OVERSHOOT * trace
    return scores * (allowed / np.maximum(np.vecdot(scores, scores), allowed))[:, None]
