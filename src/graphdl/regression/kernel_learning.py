"""Learning the kernel: the most probable parameters, of a plain kernel or of a rich one."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from graphdl.regression.likelihood import Likelihood, Observations, Parameters
from graphdl.threads import one_thread

_ROWS_TO_CHOOSE = 700
_ROWS_TO_FINISH = 2000
_MOST_FEATURES_IF_RICH = 200

# The prior's centres for each term, from broad to fine: log amplitude, and log length over √d.
_TERMS = ((0.0, 1.5), (-2.0, 0.5), (-5.0, -0.5))
_LOG_NOISE, _LOG_NOISE_SD = -3.0, 5.0
_LOG_AMPLITUDE_SD = 4.0
_OWN_LOG_LENGTH_SD, _SHARED_LOG_LENGTH_SD = 2.0, 1.5
_WARP_SD, _PINNED_SD = 0.5, 1e-4

_MOST_STEPS = 30
_LONGEST_STEP = 1.5
_SETTLED_GAIN_PER_ROW = 5e-4


class ParameterPrior(NamedTuple):
    """A Gaussian over the vector that `Parameters.unpack` reads."""

    centre: np.ndarray
    precision: np.ndarray

    def penalty(self, vector: np.ndarray) -> float:
        return float((vector - self.centre) @ self.precision @ (vector - self.centre) / 2)


class Optimum(NamedTuple):
    vector: np.ndarray
    prior: ParameterPrior
    log_evidence: float
    history: np.ndarray


def maximise_evidence(data: Observations) -> tuple[Parameters, np.ndarray]:
    """The kernel's parameters, and the negative log posterior per row after each last step.

    One unwarped term competes with three warped ones on the first rows, which must be in random
    order, and the winner is finished on more.
    """
    n_rows, n_features = data.values.shape
    priors = [_prior(n_features, 1, _PINNED_SD)]
    if n_features <= _MOST_FEATURES_IF_RICH:
        priors.append(_prior(n_features, len(_TERMS), _WARP_SD))
    # numpy and scipy each have a pool of threads, and calls that alternate make them fight.
    with one_thread():
        optima = [_descend(prior.centre, prior, data.first(_ROWS_TO_CHOOSE)) for prior in priors]
        best = max(optima, key=lambda optimum: optimum.log_evidence)
        if n_rows > _ROWS_TO_CHOOSE:
            best = _descend(best.vector, best.prior, data.first(_ROWS_TO_FINISH))
    return Parameters.unpack(best.vector, n_features), best.history


def _prior(n_features: int, n_terms: int, warp_sd: float) -> ParameterPrior:
    identity = np.eye(n_features)
    centre = [_LOG_NOISE] + [0.0] * n_features
    covariances = [_LOG_NOISE_SD**2, warp_sd**2 * identity]
    for log_amplitude, log_length in _TERMS[:n_terms]:
        centre += [log_amplitude] + [log_length + np.log(n_features) / 2] * n_features
        covariances.append(_LOG_AMPLITUDE_SD**2)
        covariances.append(_OWN_LOG_LENGTH_SD**2 * identity + _SHARED_LOG_LENGTH_SD**2)
    return ParameterPrior(np.array(centre), np.linalg.inv(linalg.block_diag(*covariances)))


def _descend(start: np.ndarray, prior: ParameterPrior, data: Observations) -> Optimum:
    """Levenberg-Marquardt, ending with Laplace's approximation of the evidence."""
    n_rows = len(data.target)
    current = Likelihood(start, data)
    history = [current.value + prior.penalty(start)]
    damping, gain = 1.0, np.inf
    for _ in range(_MOST_STEPS):
        if gain > 0:
            gradient, information = current.derivatives()
            gradient += prior.precision @ (current.vector - prior.centre)
            information += prior.precision
        step, damping = _bounded_step(gradient, information, damping)
        expected = -step @ (gradient + information @ step / 2)
        trial = Likelihood(current.vector + step, data)
        gain = history[-1] - trial.value - prior.penalty(trial.vector)
        damping *= 1 / 3 if gain > 0.6 * expected else 1 if gain > 0.25 * expected else 4
        if gain > 0:
            current = trial
            history.append(history[-1] - gain)
        else:
            damping = max(damping, 1.0)
        if max(gain, expected) < _SETTLED_GAIN_PER_ROW * n_rows:
            break
    narrowing = np.linalg.slogdet(information)[1] - np.linalg.slogdet(prior.precision)[1]
    return Optimum(current.vector, prior, -history[-1] - narrowing / 2, np.array(history) / n_rows)


def _bounded_step(
    gradient: np.ndarray, information: np.ndarray, damping: float
) -> tuple[np.ndarray, float]:
    """The damped Newton step, and the damping that it took to keep it short."""
    while True:
        step = -np.linalg.solve(information + damping * np.eye(len(gradient)), gradient)
        if not np.abs(step).max() > _LONGEST_STEP:
            return step, damping
        damping *= 2
