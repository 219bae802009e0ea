"""GDLR with codes that are a function of the input. An extension, not the paper's method."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from graphdl.errors import InputError
from graphdl.graphs.eigenvectors import settle
from graphdl.labels import without_mask
from graphdl.needs import Needs
from graphdl.parameters import NonNegativeFloat, PositiveFloat, PositiveInt, Range
from graphdl.regression.base import (
    RegressorWithStd,
    Seed,
    as_input_error,
    as_training_rows,
    checked_fit,
    location_and_scale,
    row_blocks,
)
from graphdl.regression.graph_ridge import GraphRidge, RidgeFit
from graphdl.regression.kernel_learning import maximise_evidence
from graphdl.regression.learned_kernel import FeatureScales, LearnedKernel
from graphdl.regression.likelihood import Observations
from graphdl.regression.nystrom import NystromFeatures
from graphdl.regression.uncertainty import Posterior

_MOST_FEATURES = 1000
_MOST_GRAPH_ROWS = 20_000
_DEFAULT_LANDMARKS = (1000, 3000)
_DEFAULT_WORK = 2e11
"""Rows times landmarks squared."""
_ALPHAS = (1.0, 1e2, 1e4, 1e6)


class KernelGDLR(RegressorWithStd):
    """Minimise ‖X − DZ‖² + α‖y − wZ‖² + β tr(Z L Z') + λ‖E‖² with codes z = E φ(x).

    φ holds the features of a kernel that is learned, with λ, from the marginal likelihood. New
    rows are coded by the same function as training rows. Rows whose target is NaN are nodes of
    the graph.

    Parameters
    ----------
    n_components
        The number of atoms. The most, and the default, is one more than the features.
    alpha, beta
        The weights of the regression term and of the graph term. Those left as None are chosen
        by leave-one-out error. `beta=0.0` builds no graph.
    n_neighbors
        The neighbours of each row in the graph, by the learned kernel's distance.
    n_landmarks
        The rows that span the Nyström features. By default all of them up to 3,000, falling to
        1,000 on very long tables.
    random_state
        Seeds the choice of landmarks, and of the rows that the kernel is learned on.

    Attributes
    ----------
    components_, weights_
        The atoms in rows and w, for standardised features and target.
    kernel_
        The `LearnedKernel`.
    landmark_errors_, landmark_weights_
        Each landmark's leave-one-out error, or NaN, and how many targets it stands for.
    learned_parameters_
        What was chosen, with `length_scale` as the kernel's overall one for each feature.
    error_history_
        The negative log posterior of the kernel per row, after each step.

    Examples
    --------
    >>> X = np.linspace(0, 6, 60)[:, None]
    >>> KernelGDLR().fit(X, np.sin(X[:, 0])).predict([[np.pi / 2]]).round(2)
    array([1.])
    """

    needs = Needs(unlabelled_rows=True)

    def __init__(
        self,
        n_components: PositiveInt | None = None,
        alpha: PositiveFloat | None = None,
        beta: NonNegativeFloat | None = None,
        n_neighbors: PositiveInt = 10,
        n_landmarks: Annotated[int, Range(at_least=1, at_most=6000)] | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.beta = beta
        self.n_neighbors = n_neighbors
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the kernel, the penalties and the dictionary. `y` may hold NaN."""
        random = check_random_state(self.random_state)
        X, y, weights = _distinct_rows(*self._partly_labelled(X, y), random)
        labelled = slice(np.count_nonzero(weights))
        self.intercept_, self.target_scale_ = map(float, location_and_scale(y[labelled]))
        target = (y[labelled] - self.intercept_) / self.target_scale_

        scales = FeatureScales.of(X)
        data = Observations(*scales.transform(X[labelled]), target, weights[labelled])
        (noise, *kernel_parameters), self.error_history_ = maximise_evidence(data)
        self.kernel_ = LearnedKernel(scales, *kernel_parameters)

        points = self.kernel_.warp(X)
        features = NystromFeatures(self.kernel_, points[: self._landmark_count(len(target))])
        samples = np.column_stack([data.values, target])
        ridge = GraphRidge(features, points[labelled], samples, data.weights, noise)
        if self.beta != 0:
            nodes = points[random.permutation(len(points))[:_MOST_GRAPH_ROWS]]
            ridge.add_graph(nodes, 1 / self.kernel_.overall_length_scales(), self.n_neighbors)
        fitted = ridge.fit_best() if self.beta is None else ridge.fit(self.beta)
        alpha, analysis, model = self._best_dictionary(ridge, fitted)

        self.landmarks_ = features.landmarks
        self.encoder_ = features.on_landmarks(fitted.coefficients @ analysis)
        self.components_, self.weights_ = model[:, :-1], model[:, -1]
        errors = np.full(len(X), np.nan)
        estimates = fitted.left_out @ analysis @ self.weights_
        errors[: len(estimates)] = estimates - target[: len(estimates)]
        self.landmark_errors_ = errors[features.chosen]
        self.landmark_weights_ = weights[features.chosen]
        self.learned_parameters_: dict[str, Any] = {
            "alpha": float(alpha),
            "beta": float(fitted.beta),
            "noise": noise,
            "n_terms": len(self.kernel_.amplitudes),
            "length_scale": self.kernel_.overall_length_scales().tolist(),
        }
        return self

    def encode(self, X: ArrayLike) -> np.ndarray:
        """The codes z = E φ(x), in rows."""
        return self._codes(self._new_rows(X))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.target_scale_ * (self._codes(X) @ self.weights_) + self.intercept_

    def _std(self, X: np.ndarray) -> np.ndarray:
        """The Gaussian process's deviation given the landmarks, scaled to the errors made on them.

        The scale accounts for the graph term, fewer atoms, and the rows that are no landmarks.
        """
        if not hasattr(self, "landmark_errors_"):
            raise InputError("this KernelGDLR was saved without its errors: fit it again for a std")
        noise = self.learned_parameters_["noise"]
        labelled = self.landmark_weights_ > 0
        noises = noise / self.landmark_weights_[labelled]
        posterior = Posterior(self.kernel_.between, self.landmarks_[labelled], noises)
        ratios = self.landmark_errors_[labelled] ** 2 / posterior.left_out_variances()
        # One more ratio of 1 leaves a model with very few rows to the process's own judgement.
        scale = np.nanmean(np.append(ratios, 1))
        variances = posterior.variances(self.kernel_.warp(X)) + noise
        return self.target_scale_ * np.sqrt(scale * variances)

    def _codes(self, X: np.ndarray) -> np.ndarray:
        points = self.kernel_.warp(X)
        blocks = row_blocks(len(points), len(self.landmarks_))
        return np.vstack(
            [self.kernel_.between(points[rows], self.landmarks_) @ self.encoder_ for rows in blocks]
        )

    def _partly_labelled(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        rules = {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}
        X, y = as_training_rows(X), without_mask(y)
        with as_input_error():
            X, y = validate_data(self, X, y, validate_separately=({"dtype": np.float64}, rules))
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
        if np.isnan(y).all():
            raise InputError("KernelGDLR: every value of y is NaN")
        if X.shape[1] > _MOST_FEATURES:
            raise InputError(
                f"KernelGDLR is limited to {_MOST_FEATURES} features, not {X.shape[1]}"
            )
        return X, y

    def _landmark_count(self, n_labelled: int) -> int:
        return self.n_landmarks or int(
            np.clip(np.sqrt(_DEFAULT_WORK / n_labelled), *_DEFAULT_LANDMARKS)
        )

    def _best_dictionary(
        self, ridge: GraphRidge, fitted: RidgeFit
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """α, the map from smoothed samples to codes, and the atoms with their weights.

        With [D; √α w] orthonormal, the optimum is the leading eigenvectors of what is explained.
        """
        n_columns = len(fitted.explained)

        def dictionary(alpha: float) -> tuple[float, np.ndarray, np.ndarray]:
            scale = np.append(np.ones(n_columns - 1), np.sqrt(alpha))
            axes = settle(*np.linalg.eigh(fitted.explained * np.outer(scale, scale)))
            axes = axes[:, ::-1][:, : self.n_components]
            return alpha, scale[:, None] * axes, axes.T / scale

        # A complete dictionary loses nothing, so α does not change its predictions.
        if self.alpha is not None or (self.n_components or n_columns) >= n_columns:
            return dictionary(self.alpha or 1.0)
        return min(
            map(dictionary, _ALPHAS),
            key=lambda fit: ridge.error(fitted.left_out @ fit[1] @ fit[2][:, -1]),
        )


def _distinct_rows(
    X: np.ndarray, y: np.ndarray, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Equal rows merged and shuffled, with their mean targets and weights. Unlabelled come last.

    Copies of one record would look like data without noise, so they count once. If most repeated
    rows differ in their targets, they are replicates, and each counts.
    """
    X, group = np.unique(X, axis=0, return_inverse=True)
    group, y = group[~np.isnan(y)], y[~np.isnan(y)]
    counts = np.bincount(group, minlength=len(X))
    means = np.bincount(group, y, len(X)) / np.maximum(counts, 1)
    one_of_each = np.zeros(len(X))
    one_of_each[group] = y
    n_varied = len(np.unique(group[y != one_of_each[group]]))
    weights = counts if 2 * n_varied > np.count_nonzero(counts > 1) else counts > 0
    order = np.lexsort([random.permutation(len(X)), counts == 0])
    return X[order], means[order], weights[order].astype(np.float64)
