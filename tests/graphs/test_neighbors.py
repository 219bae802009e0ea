import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from graphdl.graphs.distances import pairs_within
from graphdl.graphs.neighbors import nearest_neighbors

FORK = """
import multiprocessing
import numpy as np
from graphdl.graphs.weights import signal_graph

signals = np.random.default_rng(0).normal(size=(40, 700))
signal_graph(signals)
multiprocessing.set_start_method("fork")
child = multiprocessing.Process(target=signal_graph, args=[signals], daemon=True)
child.start()
child.join(60)
assert child.exitcode == 0
"""


@pytest.mark.parametrize("n_dimensions", [1, 3, 17, 200])
@pytest.mark.parametrize("kind", ["distinct", "levels", "copies"])
@pytest.mark.parametrize(("n_points", "n_neighbors"), [(2, 5), (7, 6), (600, 9)])
def test_the_nearest_are_those_of_all_distances(n_points, n_neighbors, kind, n_dimensions):
    points = np.random.default_rng(0).normal(size=(n_points, n_dimensions))
    points = {
        "distinct": points,
        "levels": points.round(),
        "copies": points[np.r_[:n_points] // 20],
    }
    distances = cdist(points[kind], points[kind]) + np.diag(np.full(n_points, np.inf))
    found, indices = nearest_neighbors(points[kind], n_neighbors, "euclidean")
    assert_allclose(found, np.sort(distances)[:, : min(n_neighbors, n_points - 1)])
    assert_allclose(found, np.take_along_axis(distances, indices, axis=1))
    assert np.diff(np.sort(indices)).all()


def test_pairs_within_a_radius_are_found_across_blocks():
    points = np.random.default_rng(0).normal(size=(1500, 2))
    first, second, found = pairs_within(points, 0.1, "euclidean")
    distances = cdist(points, points)
    assert (
        sorted(map(list, zip(first, second, strict=True)))
        == np.argwhere(np.triu(distances <= 0.1, 1)).tolist()
    )
    assert_allclose(found, distances[first, second])


def test_an_approximate_search_finds_most_of_the_nearest():
    points = np.random.default_rng(0).normal(size=(5100, 12))
    found, indices = nearest_neighbors(points, 10, "euclidean", exact=False)
    distances = cdist(points[:200], points)
    assert_allclose(found[:200], np.take_along_axis(distances, indices[:200], axis=1))
    assert 0.9 < np.mean(found[:200] <= np.sort(distances)[:, [10]] + 1e-9) < 1
    assert np.diff(np.sort(indices)).all()


def test_points_on_a_sheet_are_searched_exactly_all_the_same():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(5100, 2)) @ rng.normal(size=(2, 12))
    exact, quick = (nearest_neighbors(points, 5, "euclidean", flag)[0] for flag in (True, False))
    assert_array_equal(quick, exact)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_can_search_again():
    threads = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", FORK], env=os.environ | threads, check=True)
