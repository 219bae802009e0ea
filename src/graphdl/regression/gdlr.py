"""Graph-structured dictionary learning for regression."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from graphdl.errors import InputError
from graphdl.graphs import laplacians
from graphdl.graphs.fourier import FourierBasis, fourier_basis
from graphdl.graphs.weights import gaussian_graph, knn_graph
from graphdl.labels import are_positions, graph_in_order, names_of
from graphdl.needs import Needs
from graphdl.parameters import NonNegativeFloat, PositiveFloat, PositiveInt
from graphdl.regression.alternation import Solution, alternate
from graphdl.regression.base import Regressor, Seed, checked_fit
from graphdl.regression.krylov import solve_in_krylov_space
from graphdl.regression.least_squares import RANK_TOLERANCE
from graphdl.regression.whitening import Whitening

_SMALL_TABLE = 300
_FEW_BLOCKS = 8
_LARGEST_KRYLOV_SPACE = 2500
_LARGEST_SPECTRAL_FIT = 5000
_LARGEST_PREPARED_BASIS = 2500
_MOST_SPARE_ATOMS = 100


class GDLR(Regressor):
    """Minimise ‖X − DZ‖² + α‖y − wZ‖² + β tr(Z L Z') (equation 8), and predict w D⁺ x.

    Parameters
    ----------
    n_components
        The number of atoms, K. By default one per feature.
    alpha, beta
        The weights of the regression term and of the graph term. `beta=0` is DLR.
    sigma, n_neighbors, threshold
        The graph over the training rows, unless `fit` is given one. With `sigma` or `threshold`
        it is equation 6, with `n_neighbors` a neighbour graph, and by default one of 10 neighbours,
        which on a long table need not be exactly the nearest.
    preprocess
        Centre and whiten the data, hold K to their rank, start from least squares and end on
        equation 9. Distances are then in standard deviations. False is the paper's literal method.
    solver
        "spectral" diagonalises the Laplacian and "krylov" projects it. "auto" goes by size.
    max_iter, tol
        Algorithm 1 stops after `max_iter` iterations, or when the atoms move less than `tol`.
    random_state
        Seeds the paper's random starting codes.

    Attributes
    ----------
    coef_, intercept_
        The predictor, which is linear.
    components_
        The atoms in rows, in the features' units.
    error_history_
        Equation 8 after each iteration. Normalising the atoms can make it rise.
    smoothness_
        tr(Z L Z') / tr(Z Z') of the training codes, as a share of what white codes would have.
        None without a graph.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(50, 2))
    >>> GDLR().fit(X, X @ [2.0, -1.0] + 5).coef_.round(3)
    array([ 2., -1.])
    """

    needs = Needs(laplacian="normalised")

    def __init__(
        self,
        n_components: PositiveInt | None = None,
        alpha: NonNegativeFloat = 0.01,
        beta: NonNegativeFloat = 0.01,
        sigma: PositiveFloat | None = None,
        n_neighbors: PositiveInt | None = None,
        threshold: PositiveFloat | None = None,
        preprocess: bool = True,
        solver: Literal["auto", "spectral", "krylov"] = "auto",
        max_iter: PositiveInt = 100,
        tol: NonNegativeFloat = 1e-6,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.beta = beta
        self.sigma = sigma
        self.n_neighbors = n_neighbors
        self.threshold = threshold
        self.preprocess = preprocess
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @staticmethod
    def prepare_laplacian(X: ArrayLike, y: ArrayLike, laplacian: Any) -> Any:
        """The form of `laplacian` that makes many fits on these rows cheapest, to pass to `fit`."""
        n_rows = np.shape(X)[0]
        laplacian = _checked_laplacian(_in_row_order(laplacian, X), n_rows)
        if isinstance(laplacian, FourierBasis) or n_rows > _LARGEST_PREPARED_BASIS:
            return laplacian
        return fourier_basis(laplacian)

    @checked_fit
    def fit(self, X: ArrayLike, y: ArrayLike, graph: Any = None, laplacian: Any = None) -> Self:
        """Run Algorithm 1.

        `graph` is a weight matrix over the rows, whose normalised Laplacian (equation 7) is used.
        `laplacian` may be of any kind, and is used as it is: a matrix, or its `FourierBasis`. With
        `beta=0` either serves only to measure `smoothness_`, at the cost of one product.
        """
        if self.n_neighbors is not None and self.threshold is not None:
            raise InputError("GDLR: give n_neighbors or threshold, not both")
        graph, laplacian = _in_row_order(graph, X), _in_row_order(laplacian, X)
        X, y = self._training_data(X, y)
        if self.preprocess:
            whitening = Whitening(X, y)
            laplacian = self._laplacian(whitening.standardised, graph, laplacian)
            solution = self._solve(whitening.samples, whitening.start(self.n_components), laplacian)
            # These atoms and weights come from the same codes, so β's shrinkage cancels.
            atoms = solution.model[:, :-1]
            self.components_, self.coef_, self.intercept_ = whitening.restore(
                atoms, _coefficients(atoms, solution)
            )
        else:
            laplacian = self._laplacian(X, graph, laplacian)
            samples = np.column_stack([X, y])
            solution = self._solve(samples, self._random_start(samples), laplacian)
            self.components_ = solution.atoms
            self.coef_, self.intercept_ = _coefficients(solution.atoms, solution), 0.0
        self.error_history_ = solution.objectives
        self.n_iter_ = len(solution.objectives)
        self.smoothness_ = _smoothness(solution, laplacian)
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_

    def _laplacian(self, points: np.ndarray, graph: Any, laplacian: Any) -> Any:
        if graph is not None and laplacian is not None:
            raise InputError("GDLR: give graph or laplacian, not both")
        if laplacian is not None:
            return _checked_laplacian(laplacian, len(points))
        if graph is None and (self.beta == 0 or len(points) == 1):
            return None
        laplacian = laplacians.laplacian(
            self._graph(points) if graph is None else graph, "normalised"
        )
        _check_size(laplacian.shape, len(points))
        return laplacian

    def _graph(self, points: np.ndarray) -> sparse.csr_array:
        sigma = self.sigma or self.threshold
        if self.n_neighbors is None and sigma is not None:
            return gaussian_graph(points, sigma, self.threshold)
        return knn_graph(points, self.n_neighbors or 10, sigma, exact=self.n_neighbors is not None)

    def _random_start(self, samples: np.ndarray) -> np.ndarray:
        """D₁ and w₀ from uniform codes, which lie in no Krylov space and so are used in full."""
        n_rows, n_columns = samples.shape
        shape = (self.n_components or n_columns - 1, n_rows)
        if shape[0] > n_columns + _MOST_SPARE_ATOMS:
            raise InputError(
                f"GDLR: n_components={shape[0]} is over {_MOST_SPARE_ATOMS} more than "
                f"the {n_columns} atoms that can span X and y"
            )
        codes = check_random_state(self.random_state).uniform(size=shape)
        return np.linalg.lstsq(codes.T, samples)[0]

    def _solve(self, samples: np.ndarray, start: np.ndarray, laplacian: Any) -> Solution:
        solve = partial(
            alternate,
            start=start,
            alpha=self.alpha,
            beta=self.beta,
            max_iter=self.max_iter,
            tol=self.tol,
        )
        if laplacian is None:
            triangle = np.asarray(np.linalg.qr(samples, mode="r"))
            return solve(triangle.T, np.zeros(len(triangle)))
        if not isinstance(laplacian, FourierBasis):
            solution = self._solve_by_projection(solve, samples, laplacian)
            if solution is not None:
                return solution
            laplacian = fourier_basis(laplacian)
        return solve(samples.T @ laplacian.eigenvectors, laplacian.eigenvalues)

    def _solve_by_projection(
        self, solve: Callable[..., Solution], samples: np.ndarray, laplacian: sparse.csr_array
    ) -> Solution | None:
        """The Krylov form's solution, or None where the spectral form is wanted or cheaper."""
        n_rows, n_columns = samples.shape
        free = self.solver == "auto" and n_rows <= _LARGEST_SPECTRAL_FIT
        small = self.beta > 0 and n_rows <= max(_SMALL_TABLE, _FEW_BLOCKS * n_columns)
        if self.solver == "spectral" or (free and small):
            return None
        limit = n_rows // 2 if free else _LARGEST_KRYLOV_SPACE
        solution, converged = solve_in_krylov_space(solve, samples, laplacian, self.beta, limit)
        if not converged:
            if free:
                return None
            message = f"GDLR did not solve equation 12 within {limit} Krylov vectors: lower beta"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return solution


def _coefficients(atoms: np.ndarray, solution: Solution) -> np.ndarray:
    """Equations 14 and 15 in one step: w D⁺."""
    return np.linalg.lstsq(atoms, solution.model[:, -1], rcond=RANK_TOLERANCE)[0]


def _smoothness(solution: Solution, laplacian: Any) -> float | None:
    if laplacian is None:
        return None
    diagonal = (
        laplacian.eigenvalues if isinstance(laplacian, FourierBasis) else laplacian.diagonal()
    )
    return float(solution.mean_frequency / diagonal.mean()) if diagonal.any() else None


def _in_row_order(graph: Any, X: Any) -> Any:
    """Match a labelled graph to a DataFrame's index. Labels 0, 1, 2, ... are only positions."""
    labelled = hasattr(graph, "columns") or hasattr(graph, "adjacency")
    if labelled and hasattr(X, "loc") and X.index.is_unique and not are_positions(names_of(graph)):
        return graph_in_order(graph, names_of(X.index), "the graph")
    return graph


def _checked_laplacian(laplacian: Any, n_rows: int) -> Any:
    if isinstance(laplacian, FourierBasis):
        _check_size(laplacian.eigenvectors.shape, n_rows)
        return laplacian
    _check_size(np.shape(laplacian), n_rows)
    return sparse.csr_array(laplacian, dtype=np.float64)


def _check_size(shape: tuple[int, ...], n_rows: int) -> None:
    if shape != (n_rows, n_rows):
        raise InputError(f"GDLR: the graph has shape {shape}, but X has {n_rows} rows")
