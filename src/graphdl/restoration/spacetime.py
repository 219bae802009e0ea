"""Filling gaps in a time series from neighbours in space and in time."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from graphdl.errors import InputError
from graphdl.needs import Needs
from graphdl.parameters import Range, check_value
from graphdl.restoration.base import RestorationEstimator
from graphdl.restoration.filler.followers import Followers, are_followers
from graphdl.restoration.filler.format1 import Experts
from graphdl.restoration.filler.learning import Parts, learn_series
from graphdl.restoration.filler.places import Places

Coverage = Annotated[float, Range(above=0, below=1)]
DAY_SECONDS = 86_400


class SpaceTime(RestorationEstimator):
    """Several estimates of each gap, mixed and corrected as trial gaps in the training rows teach.

    The estimates come from autoregressions over all nodes, interpolation, the cycle, a low-rank
    tensor and a dictionary of space-time windows. A node with few readings or none follows its
    neighbours. docs/filling.md describes each part.

    Parameters
    ----------
    graph : the weights between the nodes
    coordinates : a row for each node: an array, or a DataFrame with a station file's columns
    metric : whether an array of coordinates holds latitude and longitude, or points in a plane
    power_transform : whether skewed readings may be replaced by a root of them
    cycle : True finds the cycle, False uses none, and a number gives its length in steps
    tensor, dictionary : whether these estimates may be used. Each is kept only if it helps.
    correction : whether to learn a correction of the mixed estimate
    verbose : whether to show progress bars

    Attributes
    ----------
    cycle_ : the steps in a cycle, or None
    learned_parameters_ : the power, the cycle, which estimates were kept, and the correction's
        strength from 0 to 1

    >>> SpaceTime().fit([[1.0], [2.0], [4.0]]).fill([[1.0], [np.nan], [3.0]]).round(3).ravel()
    array([1., 2., 3.])
    """

    needs = Needs(graph=True, times=True, max_nodes=20_000)
    # Only a model that was stored in format 1 has these.
    experts_: Experts
    weights_: np.ndarray

    def __init__(
        self,
        graph: Any = None,
        *,
        coordinates: Any = None,
        metric: Literal["great_circle", "euclidean"] = "great_circle",
        power_transform: bool = True,
        cycle: bool | Annotated[int, Range(at_least=2)] = True,
        tensor: bool = True,
        dictionary: bool = True,
        correction: bool = True,
        verbose: bool = False,
    ) -> None:
        self.graph = graph
        self.coordinates = coordinates
        self.metric = metric
        self.power_transform = power_transform
        self.cycle = cycle
        self.tensor = tensor
        self.dictionary = dictionary
        self.correction = correction
        self.verbose = verbose

    def fill_with_interval(
        self, X: ArrayLike, times: ArrayLike | None = None, coverage: float = 0.9
    ) -> tuple[np.ndarray, ...]:
        """Return `fill(X)`, and the low and the high ends of an interval for each value.

        About the share `coverage` of the intervals hold the truth. A reading is its own interval.
        """
        check_value(coverage, Coverage, "coverage")
        if hasattr(self, "experts_"):
            raise InputError("this model was saved before SpaceTime gave intervals; fit it again")
        return self._filled(X, times, lambda model, *rows: model._estimates(*rows, coverage))

    def _learn(self, signals: np.ndarray, times: np.ndarray) -> None:
        n_nodes, limit = signals.shape[1], self.needs.max_nodes
        if limit is not None and n_nodes > limit:
            raise InputError(
                f"SpaceTime is limited to {limit:,} nodes, not {n_nodes:,}; "
                "use Temporal or AdaptiveSDL"
            )
        if np.isnan(signals).all():
            raise InputError("the training signals hold nothing but NaN")
        places = Places.of(self.graph, self.coordinates, self.metric, n_nodes)
        follows = are_followers(signals)
        leaders = np.flatnonzero(~follows)
        day = [] if self.clock_ is None else [DAY_SECONDS / self.clock_.step_seconds]
        series = learn_series(
            signals[:, leaders],
            times,
            Parts(self.power_transform, self.cycle, self.tensor, self.dictionary, self.correction),
            day,
            lambda nodes: places.kernels(leaders[nodes]),
            self.verbose,
        )
        self.__dict__.pop("experts_", None)
        self.series_, self.leaders_, self.followers_ = series, leaders, Followers([], 1.0)
        if follows.any():
            filled = self._estimates(signals, times, 0.9)[0]
            power = 0.5 if series.scaling.power < 1 and series.scaling.floor.min() >= 0 else 1.0
            self.followers_ = Followers.learn(signals, filled, follows, places, power)
        estimators = series.groups[0].estimators
        self.cycle_ = len(estimators.linear.means) if len(estimators.linear.means) > 1 else None
        self.learned_parameters_ = {
            "power": series.scaling.power,
            "cycle": self.cycle_,
            "tensor": bool(series.uses_tensor),
            "dictionary": bool(estimators.windows),
            "correction": round(series.mixture.strength, 1),
        }

    def _fill(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        if hasattr(self, "experts_"):
            return self.experts_.fill(signals, times, self.weights_)
        return self._estimates(signals, times, 0.9)[0]

    def _estimates(self, signals: np.ndarray, times: np.ndarray, coverage: float) -> np.ndarray:
        """Three arrays like `signals`: the estimates, and their low and high bounds."""
        result = np.array([signals] * 3)
        self.series_.fill(result, self.leaders_, times, coverage, self.verbose)
        self.followers_.fill(result, signals, times, coverage)
        return result
