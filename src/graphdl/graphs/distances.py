"""Distances between points, and the search for near ones.

Each metric is an increasing function of the Euclidean distance between embedded points,
so one k-d tree serves them all.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from graphdl.errors import InputError
from graphdl.parameters import check_value
from graphdl.threads import map_blocks

Metric = Literal["euclidean", "cosine", "great_circle"]

EARTH_RADIUS_KM = 6371.0088
MAX_PAIRS = 100_000_000
# Ctrl-C takes effect between blocks.
QUERIES_AT_ONCE = 1024


def all_distances(points: ArrayLike, metric: Metric) -> np.ndarray:
    """Return the square matrix of distances."""
    embedded = embed(points, metric)
    refuse_too_many(len(embedded) ** 2)
    return from_chords(cdist(embedded, embedded), metric)


def pairs_within(
    points: ArrayLike, radius: float, metric: Metric
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return i, j and the distance of each pair i < j that is at most `radius` apart."""
    tree = KDTree(embed(points, metric))
    # Pairs at exactly the radius count, whichever way their distance was rounded.
    radius = float(radius) * (1 + 1e-12)
    chord = _to_chord(radius, metric) * (1 + 1e-9)

    def near(block: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = tree.indices[block]
        pairs = KDTree(tree.data[rows]).sparse_distance_matrix(tree, chord, output_type="ndarray")
        first, distances = rows[pairs["i"]], from_chords(pairs["v"], metric)
        kept = (first < pairs["j"]) & (distances <= radius)
        return first[kept], pairs["j"][kept], distances[kept]

    def count(block: slice) -> int:
        return KDTree(tree.data[tree.indices[block]]).count_neighbors(tree, chord)

    if tree.n**2 > MAX_PAIRS:
        refuse_too_many(sum(map_blocks(count, tree.n, QUERIES_AT_ONCE)))
    first, second, distances = zip(*map_blocks(near, tree.n, QUERIES_AT_ONCE), strict=True)
    return np.concatenate(first), np.concatenate(second), np.concatenate(distances)


def embed(points: ArrayLike, metric: Metric) -> np.ndarray:
    """Return points whose Euclidean distances, the chords, rise with the metric's."""
    check_value(metric, Metric, "metric")
    try:
        points = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be a matrix of numbers: {error}") from error
    if points.ndim != 2 or points.size == 0:
        raise InputError(f"points must be a matrix with a row each, not of shape {points.shape}")
    finite = np.isfinite(points).all(axis=1)
    if not finite.all():
        raise InputError(f"point {finite.argmin()} has a missing or infinite coordinate")
    if metric == "cosine":
        norms = np.linalg.norm(points, axis=1, keepdims=True)
        # Zero vectors get an axis of their own, at a right angle to all other points.
        return np.hstack([points / np.where(norms > 0, norms, 1), norms == 0])
    return _on_sphere(points) if metric == "great_circle" else points


def _on_sphere(points: np.ndarray) -> np.ndarray:
    if points.shape[1] != 2:
        raise InputError(f"great_circle needs latitude and longitude, not {points.shape[1]} values")
    worst = np.abs(points[:, 0]).argmax()
    if abs(points[worst, 0]) > 90:
        raise InputError(f"point {worst} has latitude {points[worst, 0]:g}; latitude comes first")
    latitude, longitude = np.radians(points.T)
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def from_chords(chords: np.ndarray, metric: Metric) -> np.ndarray:
    if metric == "great_circle":
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))
    return chords**2 / 2 if metric == "cosine" else chords


def _to_chord(distance: float, metric: Metric) -> float:
    if metric == "great_circle":
        return 2 * np.sin(min(distance / EARTH_RADIUS_KM, np.pi) / 2)
    return np.sqrt(2 * distance) if metric == "cosine" else distance


def refuse_too_many(n_pairs: int) -> None:
    if n_pairs > MAX_PAIRS:
        raise InputError(
            f"the graph would hold {n_pairs:,} weights, over the limit of {MAX_PAIRS:,}; "
            "use a small n_neighbors, threshold or radius"
        )
