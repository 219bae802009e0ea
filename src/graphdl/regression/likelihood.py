"""The marginal likelihood of a learned kernel, with its gradient and average information.

For the covariance C, a = C⁻¹y and v_j = (∂C/∂θ_j) a, the gradient of the negative log likelihood
is (tr(C⁻¹ ∂C/∂θ_j) − a'v_j) / 2, and V'C⁻¹V / 2 stands in for its Hessian. Both come from
matrix products, with no array of rows x rows x parameters. Symmetric matrices are valid in their
upper triangle only, which LAPACK sees as the lower triangle of the transpose.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from graphdl.regression.base import row_blocks
from graphdl.regression.matern import CACHED_ENTRIES, matern_and_slope
from graphdl.regression.uncertainty import JITTER

_NOISE_FLOOR = 1e-8


class Parameters(NamedTuple):
    """The kernel's parameters and the noise variance, for a target of unit variance."""

    noise: float
    warps: np.ndarray
    amplitudes: np.ndarray
    length_scales: np.ndarray

    @classmethod
    def unpack(cls, vector: np.ndarray, n_features: int) -> "Parameters":
        """From the log noise, the warps, and each term's log amplitude and log lengths."""
        terms = np.exp(vector[n_features + 1 :]).reshape(-1, n_features + 1)
        noise = float(np.exp(vector[0]) + _NOISE_FLOOR)
        return cls(noise, vector[1 : n_features + 1], terms[:, 0], terms[:, 1:])


class Observations(NamedTuple):
    """Rows as `FeatureScales.transform` gives them, their targets, and their weights."""

    values: np.ndarray
    steps: np.ndarray
    target: np.ndarray
    weights: np.ndarray

    def first(self, n_rows: int) -> "Observations":
        return Observations(*(array[:n_rows] for array in self))


class Likelihood:
    """The negative log likelihood at one vector of parameters, up to a constant."""

    def __init__(self, vector: np.ndarray, data: Observations) -> None:
        self.vector, self._data = vector, data
        n_rows, n_features = data.values.shape
        self._parameters = Parameters.unpack(vector, n_features)
        noise, warps, amplitudes, length_scales = self._parameters
        self._points = data.values + warps * data.steps

        # Strips of the upper triangle halve the work and stay in the cache.
        self._strips = list(row_blocks(n_rows, n_rows, CACHED_ENTRIES))
        self._terms: list[list[tuple[np.ndarray, np.ndarray]]] = []
        covariance = np.diag(noise / data.weights + JITTER * amplitudes.sum())
        for amplitude, lengths in zip(amplitudes, length_scales, strict=True):
            scaled = self._points / lengths
            term = [matern_and_slope(scaled[rows], scaled[rows.start :]) for rows in self._strips]
            for rows, (kernel, _) in zip(self._strips, term, strict=True):
                covariance[rows, rows.start :] += amplitude * kernel
            self._terms.append(term)

        self._factor = linalg.cholesky(covariance.T, True, overwrite_a=True, check_finite=False)
        self._dual = linalg.cho_solve((self._factor, True), data.target, check_finite=False)
        self.value = float(data.target @ self._dual / 2 + np.log(self._factor.diagonal()).sum())

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the average information."""
        inverse = lapack.dpotri(self._factor, lower=True)[0].T
        n_rows, n_features = self._points.shape
        # Each parameter's v_j, with its trace below it in a last row.
        columns = np.zeros((n_rows + 1, len(self.vector)))
        variances = np.exp(self.vector[0]) / self._data.weights
        columns[:, 0] = np.append(variances * self._dual, variances @ inverse.diagonal())
        for index, amplitude in enumerate(self._parameters.amplitudes):
            by_amplitude, by_moves = self._term_derivatives(self._terms[index], inverse)
            scale = 2 * amplitude / self._parameters.length_scales[index] ** 2
            first = (index + 1) * (n_features + 1)
            columns[:, first] = amplitude * by_amplitude
            columns[:, first + 1 : first + 1 + n_features] = -scale * by_moves[:, :n_features]
            columns[:, 1 : 1 + n_features] += scale * by_moves[:, n_features:]
        whitened = blas.dtrsm(1.0, self._factor, columns[:-1], lower=True)
        return (columns[-1] - self._dual @ columns[:-1]) / 2, whitened.T @ whitened / 2

    def _term_derivatives(
        self, term: list[tuple[np.ndarray, np.ndarray]], inverse: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """M a with tr(C⁻¹M) below it, for M a term's kernel and for its changes.

        When a feature p moves by u, M is slope_ij (p_i − p_j)(u_i − u_j) up to a factor. A length
        scale moves p by p itself, and a warp by the step to the rank.
        """
        points, steps, dual = self._points, self._data.steps, self._dual
        factors = np.column_stack([np.ones(len(dual)), points, steps, points**2, points * steps])
        weighted = dual[:, None] * factors
        image, trace = np.zeros(len(dual)), -inverse.trace()
        sums, trace_sums = np.zeros_like(factors), np.empty_like(factors)
        for rows, (kernel, slope) in zip(self._strips, term, strict=True):
            _add_symmetric_product(image, kernel, rows, dual)
            _add_symmetric_product(sums, slope, rows, weighted)
            strip = inverse[rows, rows.start :]
            trace += 2 * np.einsum("ij,ij", kernel, strip)
            trace_sums[rows] = (slope * strip) @ factors[rows.start :]
        traces = 2 * _pair_sums(factors, trace_sums).sum(axis=0)
        return np.append(image, trace), np.vstack([_pair_sums(factors, sums), traces])


def _add_symmetric_product(
    total: np.ndarray, strip: np.ndarray, rows: slice, values: np.ndarray
) -> None:
    """Add what a strip of a symmetric matrix, and its mirror image, give to matrix @ values."""
    total[rows] += strip @ values[rows.start :]
    total[rows.stop :] += strip[:, len(strip) :].T @ values[rows]


def _pair_sums(factors: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Σ_j m_ij (p_i − p_j)(u_i − u_j) for u = p and for u = s, from m @ [1, p, s, p², ps]."""
    p, s, pp, ps = np.hsplit(factors[:, 1:], 4)
    sum_p, sum_s, sum_pp, sum_ps = np.hsplit(sums[:, 1:], 4)
    total = sums[:, :1]
    return np.hstack(
        [pp * total - 2 * p * sum_p + sum_pp, ps * total - p * sum_s - s * sum_p + sum_ps]
    )
