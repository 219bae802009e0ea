"""Build an experiment's graphs: one per layout of the nodes, or one per training part."""

from typing import Any

import numpy as np

from graphdl.data.dataset import Dataset, Problem, Splits
from graphdl.errors import InputError
from graphdl.graphs.weights import gaussian_graph, inverse_distance_graph, knn_graph, signal_graph
from graphdl.models import Scaling
from graphdl.stages.graph_settings import GraphSettings


def build_graphs(
    dataset: Dataset, splits: Splits, settings: GraphSettings, scaling: Any
) -> dict[str, Any]:
    """Weight matrices under the keys that `Part.pick` looks for."""
    problems = dataset.problems
    if problems[0].weights is not None or problems[0].coordinates is not None:
        return {
            f"problem {n}": _from_layout(problem, settings) for n, problem in enumerate(problems)
        }
    graphs = {}
    for part in splits.parts():
        problem = problems[part.problem]
        rows = problem.values[part.train]
        if problem.target is None:
            graphs[part.key] = _from_signals(rows, settings)
        else:
            points = Scaling.fit(rows, scaling).apply(rows)
            graphs[part.key] = _from_points(points, settings, "euclidean")
    return graphs


def _from_layout(problem: Problem, settings: GraphSettings) -> Any:
    if problem.weights is None:
        assert problem.coordinates is not None
        return _from_points(problem.coordinates, settings, problem.metric)
    if settings.kind != "auto":
        raise InputError(f"graph.kind: {settings.kind} needs coordinates, but a graph is given")
    return problem.weights


def _from_signals(signals: np.ndarray, settings: GraphSettings) -> Any:
    if settings.kind not in ("auto", "knn"):
        raise InputError(f"graph.kind: {settings.kind} needs coordinates")
    return signal_graph(signals, settings.n_neighbors)


def _from_points(points: np.ndarray, settings: GraphSettings, metric: Any) -> Any:
    metric = settings.metric or metric
    if settings.kind == "gaussian":
        assert settings.sigma is not None
        return gaussian_graph(points, settings.sigma, settings.threshold, metric)
    if settings.kind == "inverse_distance":
        assert settings.radius is not None
        return inverse_distance_graph(points, settings.radius, metric)
    weights = knn_graph(points, min(settings.n_neighbors, len(points) - 1), metric=metric)
    # Here σ is a multiple of the mean neighbour distance, so that it follows the data's scale.
    return weights.power((settings.sigma or 1.0) ** -2)
