import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import kneighbors_graph

from graphdl import gaussian_graph, inverse_distance_graph, knn_graph, sensor_graph
from graphdl.errors import InputError
from graphdl.graphs.weights import signal_graph

POINTS = np.random.default_rng(0).uniform([-80, -180], [80, 180], (60, 2))
DISTANCES = {
    "euclidean": cdist(POINTS, POINTS),
    "cosine": cdist(POINTS, POINTS, "cosine"),
    "great_circle": 6371.0088 * haversine_distances(np.radians(POINTS)),
}
OFF_DIAGONAL = 1 - np.eye(len(POINTS))


@pytest.mark.parametrize("metric", DISTANCES)
@pytest.mark.parametrize("cut", [False, True])
def test_gaussian_weights_follow_equation_6(metric, cut):
    distances = DISTANCES[metric]
    sigma = distances.mean()
    expected = (
        np.exp(-((distances / sigma) ** 2)) * OFF_DIAGONAL * ((distances <= sigma) | (not cut))
    )
    graph = gaussian_graph(POINTS, sigma, sigma if cut else None, metric)
    assert isinstance(graph, sparse.csr_array)
    np.testing.assert_allclose(graph.toarray(), expected, atol=1e-12)


def test_a_pair_exactly_at_the_threshold_is_joined():
    assert gaussian_graph([[0, 0], [3, 4], [9, 9]], 5, threshold=5).nnz == 2


@pytest.mark.parametrize("n_dimensions", [2, 40])
def test_neighbours_are_those_of_scikit_learn(n_dimensions):
    points = np.random.default_rng(1).normal(size=(80, n_dimensions))
    nearest = kneighbors_graph(points, 5, mode="distance")
    distances = nearest.maximum(nearest.T).toarray()
    expected = (distances > 0) * np.exp(-((distances / nearest.data.mean()) ** 2))
    np.testing.assert_allclose(knn_graph(points, 5).toarray(), expected, atol=1e-12)


def test_more_neighbours_than_points_joins_all():
    assert knn_graph(POINTS[:4], 10).nnz == 12
    assert knn_graph(POINTS[:1], 10).nnz == 0


def test_inverse_distance_is_in_kilometres_across_longitude_180():
    graph = inverse_distance_graph([[0, 179.95], [0, -179.95], [0, 0]], 13, "great_circle")
    assert graph.nnz == 2
    assert 1 / graph[0, 1] == pytest.approx(11.1195, rel=1e-4)


@pytest.mark.parametrize(
    "build",
    [
        lambda points: gaussian_graph(points, 1.0),
        lambda points: gaussian_graph(points, 1.0, threshold=2.0),
        lambda points: gaussian_graph(points, 1.0, metric="cosine"),
        lambda points: knn_graph(points, 2),
        lambda points: inverse_distance_graph(points, 2.0),
    ],
)
@pytest.mark.parametrize("n_others", [0, 2])
def test_equal_points_get_a_finite_weight_and_no_loop(build, n_others):
    weights = build(np.vstack([np.zeros((6, 2)), np.eye(n_others, 2)])).toarray()
    assert np.isfinite(weights).all()
    assert not weights.diagonal().any()
    assert ((weights[:6, :6] > 0).sum(axis=1) >= 2).all()


@pytest.mark.parametrize("build", [gaussian_graph, lambda points, s: knn_graph(points, 3, s)])
def test_a_sigma_that_underflows_gets_a_suggestion_that_works(build):
    with pytest.raises(InputError, match="sigma=1e-200; try sigma=") as error:
        build(POINTS, 1e-200)
    assert build(POINTS, float(str(error.value).split("=")[-1])).max() > 0.3


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gaussian_graph(POINTS, 0), "sigma"),
        (lambda: gaussian_graph(POINTS, np.nan), "sigma"),
        (lambda: gaussian_graph(POINTS, 1, -1), "threshold"),
        (lambda: gaussian_graph(POINTS, 1, metric="taxi"), "taxi"),
        (lambda: gaussian_graph([[0], [np.nan]], 1), "point 1"),
        (lambda: gaussian_graph([["a"], ["b"]], 1), "numbers"),
        (lambda: gaussian_graph(np.zeros((20_000, 1)), 1), "limit"),
        (lambda: inverse_distance_graph(np.zeros((20_000, 1)), 1), "limit"),
        (lambda: knn_graph(POINTS, 0), "n_neighbors"),
        (lambda: knn_graph([1, 2, 3]), "shape"),
        (lambda: knn_graph(POINTS[:, ::-1], metric="great_circle"), "latitude"),
        (lambda: sensor_graph(3), "n_nodes"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_signal_graph_joins_correlated_nodes_despite_gaps_and_scales():
    rng = np.random.default_rng(0)
    families = np.arange(12) % 3
    signals = rng.normal(size=(200, 3))[:, families] + rng.normal(0, 0.2, (200, 12))
    signals = signals * rng.uniform(1, 100, 12) + 1e6
    signals[rng.random(signals.shape) < 0.2] = np.nan
    rows, columns = signal_graph(signals, 3).nonzero()
    assert len(rows) == 36
    assert (families[rows] == families[columns]).all()


def test_sensor_graph_follows_gspbox():
    weights, points = sensor_graph(100, 0)
    distances = cdist(points, points)
    nearest = np.sort(distances)[:, :7]
    directed = np.exp(-(distances**2) / nearest.mean() ** 2) * (distances <= nearest[:, -1:])
    np.fill_diagonal(directed, 0)
    np.testing.assert_allclose(weights.toarray(), (directed + directed.T) / 2, atol=1e-12)
    assert (np.diff(points[:, 0]) > 0).all()
    np.testing.assert_array_equal(points, sensor_graph(100, 0)[1])
