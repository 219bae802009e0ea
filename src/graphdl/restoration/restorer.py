"""A prior with its settings, applied to signals."""

from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtr

from graphdl.restoration.gaussian import Precision
from graphdl.restoration.prior import Prior, PriorWeights
from graphdl.restoration.rows import in_blocks
from graphdl.samples import evenly_spaced

# The noise levels, as shares of the prior's spread, at which the denoiser is tuned.
LOW_NOISE, HIGH_NOISE = 0.1, 0.5
NOISE_SAMPLE_VALUES = 40_000
# Squared scores are clipped at this multiple of their expectation, which lowers that to:
OUTLIER_LIMIT = 2.0
CLIPPED_MEAN = chdtr(3, OUTLIER_LIMIT) + OUTLIER_LIMIT * (1 - chdtr(1, OUTLIER_LIMIT))


@dataclass(eq=False)
class Restorer:
    """The settings for each use. `plain_filling` is the best without the multiscale part.

    With `units`, gaps are filled with each node measured in its own. `for_faint_nodes` fills the
    `faint_nodes`, which a dictionary has all but ignored.
    """

    prior: Prior
    low_noise: PriorWeights
    high_noise: PriorWeights
    filling: PriorWeights
    plain_filling: PriorWeights
    units: np.ndarray | None = None
    faint_nodes: np.ndarray | None = None
    for_faint_nodes: "Restorer | None" = None

    def summary(self, *names: str) -> dict[str, float]:
        """The named settings for each use, such as `blend_filling`."""
        uses = ("low_noise", "high_noise", "filling")
        return {
            f"{name}_{use}": getattr(getattr(self, use), name) for name in names for use in uses
        }

    def denoise(self, noisy: np.ndarray, noise_sd: float) -> np.ndarray:
        denoiser = self.prior.denoiser(self._settings_at(noise_sd), noise_sd)
        return in_blocks(denoiser, noisy, self.prior.mean)

    @classmethod
    def untuned(cls, prior: Prior, settings: PriorWeights) -> "Restorer":
        filling = replace(settings, adaptivity=0.0)
        return cls(prior, settings, settings, filling, replace(filling, multiscale=0.0))

    def fill(self, signals: np.ndarray) -> np.ndarray:
        """Average two conditional means, since a basis learned from few rows can mislead."""
        chosen = dict.fromkeys([self.filling, self.plain_filling])
        prior = self.prior if self.units is None else self.prior.scaled(1 / self.units)
        units = 1.0 if self.units is None else self.units
        precisions = [Precision(prior.covariance(settings)) for settings in chosen]
        filled = in_blocks(
            lambda rows: units * np.mean([each.fill(rows / units) for each in precisions], axis=0),
            signals,
            self.prior.mean,
        )
        if self.for_faint_nodes is not None:
            filled[:, self.faint_nodes] = self.for_faint_nodes.fill(signals)[:, self.faint_nodes]
        return filled

    def estimate_noise(self, noisy: np.ndarray) -> float:
        """Maximise the likelihood of C + σ²I over σ, by solving |Qy|² = tr(Q).

        Q is the precision of a row's observed values, so it differs from row to row. Its trace
        is measured on rows of random signs with the same gaps. The entries of Qy are clipped,
        or a few large events would pass for noise everywhere.
        """
        noisy = noisy[~np.isnan(noisy).all(axis=1)]
        deviations = evenly_spaced(noisy, NOISE_SAMPLE_VALUES) - self.prior.mean
        # A few rows are repeated, for the sake of the trace.
        deviations = np.tile(deviations, (1 + NOISE_SAMPLE_VALUES // 4 // deviations.size, 1))
        signs = np.random.default_rng(0).choice([-1.0, 1.0], deviations.shape)
        observed = ~np.isnan(deviations)
        both = np.vstack([deviations, np.where(observed, signs, np.nan)])
        # An even floor is itself white, and would hide the noise.
        covariance = self.prior.covariance(replace(self.high_noise, evenness=0.01))

        def misfit(log_sd: float) -> float:
            precision = Precision(covariance, np.exp(2 * log_sd))
            scores, probed = np.split(precision(precision.fill(both)), 2)
            trace = np.vdot(probed, signs)
            expected = observed * precision.diagonal
            limits = OUTLIER_LIMIT * expected * (trace / expected.sum())
            return np.minimum(scores**2, limits).sum() / (CLIPPED_MEAN * trace) - 1

        least = np.log(1e-3 * self.prior.spread)
        if misfit(least) <= 0:
            return 0.0
        most = np.log(np.nanmean(deviations**2)) / 2
        while misfit(most) > 0:
            most += 1
        return float(np.exp(brentq(lambda x: np.log1p(misfit(x)), least, most, xtol=5e-3)))

    def _settings_at(self, noise_sd: float) -> PriorWeights:
        """Interpolate between the two tuned levels, in quarters so that few blends are cached."""
        position = np.log(noise_sd / self.prior.spread / LOW_NOISE) / np.log(HIGH_NOISE / LOW_NOISE)
        share = round(4 * min(max(position, 0), 1)) / 4
        low, high = asdict(self.low_noise), asdict(self.high_noise)
        return PriorWeights(**{name: low[name] + share * (high[name] - low[name]) for name in low})
