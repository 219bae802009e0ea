"""Build an experiment's graphs: one per layout of the nodes, or one per training part."""

from typing import Any

import numpy as np

from graphdl.errors import InputError
from graphdl.graphs.weights import gaussian_graph, inverse_distance_graph, knn_graph, signal_graph
from graphdl.models import Scaling
from graphdl.study.dataset import Problem
from graphdl.study.job import Inputs, Settings


def build_graphs(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    """Weight matrices under the keys that `Part.pick` looks for."""
    problems = inputs["data"].problems
    if "split" not in inputs:
        return {
            f"problem {index}": _from_layout(settings, problem)
            for index, problem in enumerate(problems)
        }
    return {
        part.key: _from_training_rows(settings, problems[part.problem].values[part.train])
        for part in inputs["split"].parts()
    }


def _from_layout(settings: Settings, problem: Problem) -> Any:
    if problem.weights is None:
        assert problem.coordinates is not None
        return _from_points(settings, problem.coordinates, problem.metric)
    if settings["kind"] != "auto":
        raise InputError(f"graph.kind: {settings['kind']} needs coordinates, but a graph is given")
    return problem.weights


def _from_training_rows(settings: Settings, values: np.ndarray) -> Any:
    if settings["regression"]:
        return _from_points(
            settings, Scaling.fit(values, settings["scaling"]).apply(values), "euclidean"
        )
    if settings["kind"] not in ("auto", "knn"):
        raise InputError(f"graph.kind: {settings['kind']} needs coordinates")
    return signal_graph(values, settings["n_neighbors"])


def _from_points(settings: Settings, points: np.ndarray, metric: Any) -> Any:
    metric = settings["metric"] or metric
    if settings["kind"] == "gaussian":
        return gaussian_graph(points, settings["sigma"], settings["threshold"], metric)
    if settings["kind"] == "inverse_distance":
        return inverse_distance_graph(points, settings["radius"], metric)
    weights = knn_graph(points, min(settings["n_neighbors"], len(points) - 1), metric=metric)
    # Here σ is a multiple of the mean neighbour distance, so that it follows the data's scale.
    return weights.power((settings["sigma"] or 1.0) ** -2)
