"""The public face of restoration: checks of the input, and what is promised of the output."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin

from graphdl.clock import Clock, in_steps, index_times, time_order
from graphdl.errors import InputError
from graphdl.parameters import Range, check_parameters, check_value
from graphdl.restoration.angles import components, directions
from graphdl.restoration.bounds import clip_to_bounds
from graphdl.restoration.noise import best_share, noise_ceiling
from graphdl.signal_estimator import SignalEstimator

# Takes a model, signals in time order and their times. Returns estimates, and perhaps the low
# and high ends of their intervals.
Estimate = Callable[[Any, np.ndarray, np.ndarray], Sequence[np.ndarray]]

NoiseLevel = Annotated[float, Range(at_least=0, below=1e150)]
# Noise explains a reading that crosses a bound by up to this many standard deviations.
NOISE_REACH = 5
# Signals are unfamiliar if their noise seems this many times more than they can hold. The noise
# is then put somewhat below that ceiling, since too low an estimate does less harm than too high.
UNFAMILIAR, BELOW_CEILING = 1.3, 0.8
SCORED_SHARE = 0.2


def filled(model: Any, X: Any, times: Any, estimate: Estimate) -> list[np.ndarray]:
    """Copies of `X` with each result of `estimate` in its gaps, and all readings untouched."""
    signals = model._validated(X)
    steps = in_steps(_times_for(model, X, times), len(signals), getattr(model, "clock_", None))
    order = time_order(steps)
    readings = _tamed(model, signals[order])
    estimates = _estimates(model, readings, lambda model, rows: estimate(model, rows, steps[order]))
    clip_to_bounds(estimates, readings, model.ranges_)
    gaps = np.isnan(signals)
    results = []
    for values in estimates:
        result = values.astype(signals.dtype, copy=np.may_share_memory(values, signals))
        if not isinstance(order, slice):
            result = result[np.argsort(order)]
        np.copyto(result, signals, where=~gaps)
        results.append(result)
    return results


def denoised(model: Any, noisy: Any, noise_sd: float | None, restorer: Callable) -> np.ndarray:
    """`restorer(model)` has `denoise` and `estimate_noise` for checked input."""
    check_value(noise_sd, NoiseLevel | None, "noise_sd")
    signals = model._validated(noisy)
    level, unfamiliar = _noise(model, signals, restorer) if noise_sd is None else (noise_sd, False)
    if level == 0:
        return signals.copy()
    readings = _tamed(model, signals, NOISE_REACH * level)

    def estimate(part: Any, rows: np.ndarray) -> list[np.ndarray]:
        denoise = partial(restorer(part).denoise, noise_sd=float(level))
        result = denoise(rows)
        if unfamiliar:
            result += (1 - best_share(denoise, rows, level)) * (rows - result)
        return [result]

    [result] = _estimates(model, readings, estimate)
    clip_to_bounds([result], readings, model.ranges_, NOISE_REACH * level)
    np.copyto(result, signals, where=np.isnan(readings))
    return result


def noise_level(model: Any, noisy: Any, restorer: Callable) -> float:
    """The standard deviation of the white noise beyond that of the training signals."""
    return _noise(model, model._validated(noisy), restorer)[0]


def _noise(model: Any, signals: np.ndarray, restorer: Callable) -> tuple[float, bool]:
    """The noise level, and whether the signals are unlike those of training.

    A model takes all that is new to it for noise. If that is more than the signals can hold, they
    come from other conditions, such as another season.
    """
    readings = _tamed(model, signals)
    if np.isnan(readings).all():
        return 0.0, False
    level, ceiling = max(
        (restorer(part).estimate_noise(rows), noise_ceiling(rows))
        for part, rows in _parts(model, readings)
    )
    return (BELOW_CEILING * ceiling, True) if level > UNFAMILIAR * ceiling else (level, False)


def _times_for(model: Any, X: Any, times: Any) -> Any:
    """A method that treats each row alone has no use for an index, and so none to refuse."""
    return index_times(X) if times is None and model.needs.times else times


def _tamed(model: Any, signals: np.ndarray, margin: float = 0.0) -> np.ndarray:
    return signals if model.ranges_ is None else model.ranges_.tamed(signals, margin=margin)


def _parts(model: Any, signals: np.ndarray) -> list[tuple[Any, np.ndarray]]:
    """The model with its signals; or, for directions, a model each for sines and for cosines."""
    if model.ranges_ is None or not model.ranges_.angles.any():
        return [(model, signals)]
    if not hasattr(model, "cosine_model_"):
        raise InputError(
            f"column {model.ranges_.angles.argmax()} looks like angles in degrees, which a "
            "dictionary cannot restore; use SpaceTime, Temporal, Wiener or Tikhonov"
        )
    models = (model, model.cosine_model_)
    return list(zip(models, components(signals, model.ranges_.angles), strict=True))


def _estimates(model: Any, signals: np.ndarray, estimate: Callable) -> list[np.ndarray]:
    first, *others = (list(estimate(part, rows)) for part, rows in _parts(model, signals))
    return directions(first, others[0], model.ranges_) if others else first


class RestorationEstimator(OneToOneFeatureMixin, SignalEstimator):
    """An estimator whose only job is restoration. A subclass implements `_learn` and `_fill`.

    Both get arrays with NaN for gaps and for wild readings, in time order, and each row's time in
    sampling steps. `clock_` is None unless `fit` was given dates.
    """

    clock_: Clock | None = None

    def fit(self, X: ArrayLike, y: Any = None, times: ArrayLike | None = None) -> Self:
        """Learn from the rows of `X`, in which NaN marks a gap. `times` is as in `fill`."""
        check_parameters(self)
        self.__dict__.pop("cosine_model_", None)
        signals = self._training_signals(X)
        times = _times_for(self, X, times)
        self.clock_ = Clock.of(times)
        steps = in_steps(times, len(signals), self.clock_)
        order = time_order(steps)
        signals, steps = signals[order], steps[order]
        assert self.ranges_ is not None
        with self._in_node_order():
            if self.ranges_.angles.any():
                signals, cosines = components(signals, self.ranges_.angles)
                twin = copy(self)
                twin._learn(cosines, steps)
                self.cosine_model_ = twin
            self._learn(signals, steps)
        return self

    def fill(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """Return a copy of `X` with estimates in place of NaN, and all other values untouched.

        `times` gives each row's time, as dates or in sampling steps, in any order. By default it
        is a DataFrame's index of times, or else one step from each row to the next.
        """
        return filled(self, X, times, _fill_if_needed)[0]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The same as `fill`, for pipelines."""
        return self.fill(X)

    def fit_transform(self, X: ArrayLike, y: Any = None, times: ArrayLike | None = None) -> Any:
        """Learn from `X`, and fill its gaps."""
        return self.fit(X, times=times).fill(X, times)

    def score(self, X: ArrayLike, y: Any = None, times: ArrayLike | None = None) -> float:
        """Hide a fixed random fifth of the readings, and return minus the fills' squared error."""
        signals = self._validated(X)
        hidden = np.random.default_rng(0).random(signals.shape) < SCORED_SHARE
        given: Any = np.where(hidden, np.nan, signals)
        if hasattr(X, "mask") and hasattr(X, "columns"):
            given = X.mask(hidden)
        errors = (self.fill(given, times) - signals)[hidden & ~np.isnan(signals)]
        return -float(np.mean(errors**2)) if len(errors) else 0.0

    def _filled(self, X: Any, times: Any, estimate: Estimate) -> tuple[np.ndarray, ...]:
        return tuple(filled(self, X, times, estimate))

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        raise NotImplementedError

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Denoiser(RestorationEstimator):
    """Adds `denoise` and `estimate_noise`. A subclass implements `_learn` and `_restorer`."""

    def denoise(self, noisy: ArrayLike, noise_sd: float | None = None) -> np.ndarray:
        """Remove white noise of the given standard deviation, or of the estimated one.

        NaN stays NaN.
        """
        return denoised(self, noisy, noise_sd, type(self)._restorer)

    def estimate_noise(self, noisy: ArrayLike) -> float:
        """Return the standard deviation of the white noise beyond that of the training signals."""
        return noise_level(self, noisy, type(self)._restorer)

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        return self._restorer().fill(signals)

    def _restorer(self) -> Any:
        """An object with `denoise`, `estimate_noise` and `fill`, for checked input."""
        raise NotImplementedError


def _fill_if_needed(model: Any, signals: np.ndarray, times: np.ndarray) -> list[np.ndarray]:
    return [model._fill(signals, times) if np.isnan(signals).any() else signals.copy()]
