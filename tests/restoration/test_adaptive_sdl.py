import os
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from graphdl import KSVD, SDL, AdaptiveSDL, Wiener, knn_graph
from graphdl.dictionaries.cluster_start import cluster_weights
from graphdl.errors import InputError
from graphdl.restoration.dictionary import restorer_of
from tests.restoration.measures import noisy, rmse, scattered


def weather():
    folder = Path(__file__).parents[2] / "resources" / "weather"
    signals = pd.read_csv(folder / "temperatures.csv", index_col=0).to_numpy()
    places = pd.read_csv(folder / "stations.csv")[["latitude", "longitude"]]
    return signals, np.arange(365) // 7, knn_graph(places, 8, metric="great_circle")


def alameda():
    folder = Path(os.environ.get("GRAPHDL_DATA", "absent")) / "pems_alameda"
    if not folder.exists():
        pytest.skip("GRAPHDL_DATA does not hold pems_alameda")
    parts = loadmat(folder / "signal_set_alameda.mat")
    signals = np.vstack([parts[name].T for name in ("Y_am", "Y_noon", "Y_pm")]).astype(float)
    return signals, np.arange(180) % 60, loadmat(folder / "A_alameda.mat")["A"]


@pytest.mark.parametrize("load", [weather, alameda])
def test_it_beats_its_peers_on_real_signals(load):
    signals, groups, graph = load()
    train, test = signals[groups % 2 == 0], signals[groups % 2 == 1]
    model = AdaptiveSDL(graph, atom_sparsity=train.shape[1] // 4, random_state=0).fit(train)
    small = AdaptiveSDL(graph, blend=0, random_state=0).fit(train)
    sdl, ksvd = SDL(graph, random_state=0).fit(train), KSVD(center=True, random_state=0).fit(train)
    assert rmse(small.approximate(test), test) < 0.9 * rmse(sdl.approximate(test), test)
    assert rmse(model.approximate(test), test) < 1.02 * rmse(ksvd.approximate(test), test)

    wiener, ratios = Wiener().fit(train), []
    for noise_sd in np.nanstd(train) * np.array([0.1, 0.5, 1]):
        ours, theirs = (each.denoise(noisy(test, noise_sd), noise_sd) for each in (model, wiener))
        ratios.append(rmse(ours, test) / rmse(theirs, test))
    for share in (0.1, 0.5):
        ours, theirs = (each.fill(scattered(test, share)) for each in (model, wiener))
        ratios.append(rmse(ours, test) / rmse(theirs, test))
    assert max(ratios) < 1.02
    assert min(ratios) < 0.99


def test_cluster_weights_give_means_and_contrasts_from_the_top():
    signals = np.array([[0.0], [1], [10], [13]])
    means, contrasts = cluster_weights(signals)
    np.testing.assert_allclose((means @ signals).ravel(), [11.5, 0.5, 13, 10, 1, 0])
    np.testing.assert_allclose(np.abs(contrasts @ signals).ravel(), [11, 3, 1])


def test_anchoring_holds_the_atoms_to_their_start(field):
    def atoms(**options):
        return AdaptiveSDL(blend=0, random_state=0, **options).fit(field.draw(100, 0)).components_

    start = atoms(max_iter=0)
    np.testing.assert_allclose(np.linalg.norm(start, axis=1), 1)
    drifts = [rmse(atoms(anchoring=weight), start) for weight in (0, 0.5, 1e9)]
    assert drifts[0] > drifts[1] > 1e-4 > drifts[2]


def test_the_blend_changes_restoration_and_not_the_dictionary(field):
    train, given = field.draw(100, 0), noisy(field.draw(5, 1), 0.5)
    alone, blended, tuned = (
        AdaptiveSDL(blend=blend, random_state=0).fit(train) for blend in (0.0, 0.7, "auto")
    )
    assert (alone.atoms_ != tuned.atoms_).nnz == 0
    assert restorer_of(alone).prior.sample is None
    assert blended.learned_parameters_["blend_filling"] == 0.7
    assert rmse(alone.denoise(given, 0.5), blended.denoise(given, 0.5)) > 1e-3


@pytest.mark.parametrize("options", [{"blend": 2}, {"blend": "some"}, {"anchoring": -1}])
def test_bad_settings_are_named(options, field):
    with pytest.raises(InputError, match=next(iter(options))):
        AdaptiveSDL(**options).fit(field.draw(10, 0))


def test_a_large_graph_needs_no_square_array():
    n_nodes = 12_000
    points = np.random.default_rng(0).random((n_nodes, 2))
    signals = np.cos(np.random.default_rng(1).normal(0, 3, (20, 2)) @ points.T)
    model = AdaptiveSDL(knn_graph(points, 6), max_iter=1, random_state=0)
    given = noisy(signals[:2], 0.5)
    tracemalloc.start()
    denoised = model.fit(signals).denoise(given, 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * n_nodes**2
    assert rmse(denoised, signals[:2]) < 0.2
