from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pygsp
import pytest
from numpy.testing import assert_allclose, assert_equal
from sklearn.base import clone

from graphdl import load, save
from tests.files.models import ESTIMATORS, N_NODES, fit, outputs, problem

pytestmark = pytest.mark.usefixtures("folder")


def reloaded(model):
    save(model, "model.npz")
    return load("model.npz")


@pytest.mark.parametrize("kind", ["array", "frame"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_loaded_estimator_gives_identical_output(name, kind):
    signals, target, new = problem()
    if kind == "frame":
        signals, new = (pd.DataFrame(part, columns=list("abcdef")) for part in (signals, new))
    model = fit(name, signals, target)
    loaded_before_use = reloaded(model)
    expected = outputs(model, new)
    assert expected
    for loaded in (loaded_before_use, reloaded(model)):
        assert type(loaded) is type(model)
        assert_equal(outputs(loaded, new), expected)


@pytest.mark.parametrize("name", ["SDL", "Tikhonov"])
@pytest.mark.parametrize(
    "make", [networkx.Graph, pygsp.graphs.Graph, pd.DataFrame], ids=["networkx", "pygsp", "frame"]
)
def test_other_libraries_graphs_are_saved_as_weights(name, make):
    weights = networkx.to_numpy_array(networkx.path_graph(N_NODES))
    signals, target, new = problem()
    model = fit(name, signals, target, graph=make(weights))
    loaded = reloaded(model)
    assert_equal(loaded.graph.toarray(), weights)
    assert_equal(outputs(loaded, new), outputs(model, new))
    assert_equal(outputs(clone(loaded).fit(signals), new), outputs(model, new))


def test_a_generator_as_random_state_does_not_prevent_saving():
    signals, target, new = problem()
    model = fit("KSVD", signals, target, random_state=np.random.RandomState(0))
    assert_equal(outputs(reloaded(model), new), outputs(model, new))


def test_models_of_format_version_1_still_give_their_outputs():
    stored = load(Path(__file__).with_name("models_v1.npz"))
    assert len(stored["models"]) == 21
    for name, model in stored["models"].items():
        found = outputs(model, stored["signals"])
        for method, expected in stored["expected"][name].items():
            assert_allclose(
                found[method], expected, rtol=1e-5, atol=1e-7, err_msg=f"{name}.{method}"
            )
