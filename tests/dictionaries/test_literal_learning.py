"""Each learner against its dense, literal algorithm, and against the others it reduces to."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from graphdl import DGRDL, GEMS, KSVD, SDL, haar_basis, knn_graph, laplacian
from graphdl.dictionaries.laplacian_learning import learn_laplacian
from tests.literal import dictionary_learning as literal

N_NODES, N_ATOMS, PASSES = 14, 28, 3
rng = np.random.default_rng(0)
GRAPH = knn_graph(rng.random((N_NODES, 2)), 4)
BASIS = haar_basis(GRAPH)
PHI = BASIS.inverse_transform(np.eye(N_NODES)).T
SIGNALS = 7 * rng.normal(size=(70, N_NODES)) * np.linspace(0.2, 2, N_NODES)
START = 3 * rng.normal(size=(N_ATOMS, N_NODES))
SETTINGS = {"n_nonzero_coefs": 3, "init": START, "max_iter": PASSES, "random_state": 1}


def assert_matches_literal(model, signals=SIGNALS, **options):
    model.fit(signals)
    atoms, history = literal.learn(
        signals.T, model.init.T, 3, PASSES, 1, housekeeping=model.housekeeping, **options
    )
    assert_allclose(model.components_, atoms.T, atol=1e-8)
    assert_allclose(model.error_history_, history, rtol=1e-8)


def penalties(alpha, beta):
    energy = (SIGNALS**2).sum(axis=1).mean()
    roughness = alpha * energy * laplacian(GRAPH, "trace_scaled").toarray()
    manifold = beta * laplacian(knn_graph(SIGNALS, 10), "trace_scaled").toarray()
    return {"roughness": roughness if alpha else None, "manifold": manifold if beta else None}


@pytest.mark.parametrize("housekeeping", ["toolbox", "usage", "off"])
def test_ksvd(housekeeping):
    assert_matches_literal(KSVD(housekeeping=housekeeping, **SETTINGS))


@pytest.mark.parametrize("housekeeping", ["toolbox", "usage", "off"])
@pytest.mark.parametrize("atom_sparsity", [2, 5])
def test_sdl(housekeeping, atom_sparsity):
    model = SDL(GRAPH, atom_sparsity=atom_sparsity, housekeeping=housekeeping, **SETTINGS)
    assert_matches_literal(model, basis=PHI, atom_sparsity=atom_sparsity)


def test_ksvd_with_fewer_signals_than_atoms():
    assert_matches_literal(KSVD(housekeeping="usage", **SETTINGS), SIGNALS[:25])


def test_toolbox_housekeeping_on_signals_that_are_alike():
    settings = SETTINGS | {"init": START + 25}
    toolbox, usage = (
        KSVD(housekeeping="toolbox", **settings),
        KSVD(housekeeping="usage", **settings),
    )
    assert_matches_literal(toolbox, SIGNALS + 80)
    assert toolbox.replaced_history_[0] > usage.fit(SIGNALS + 80).replaced_history_[0]


@pytest.mark.parametrize(("alpha", "beta"), [(0.3, 0), (0, 0.6), (1, 0.1)])
def test_dgrdl(alpha, beta):
    model = DGRDL(GRAPH, alpha=alpha, beta=beta, housekeeping="toolbox", **SETTINGS)
    assert_matches_literal(model, **penalties(alpha, beta))


@pytest.mark.parametrize(("alpha", "beta"), [(0.3, 0), (0, 0.6), (1, 0.1)])
def test_gems(alpha, beta):
    model = GEMS(GRAPH, atom_sparsity=4, alpha=alpha, beta=beta, housekeeping="usage", **SETTINGS)
    assert_matches_literal(model, basis=PHI, atom_sparsity=4, **penalties(alpha, beta))


@pytest.mark.parametrize(
    ("general", "special"),
    [
        (SDL(GRAPH, atom_sparsity=N_NODES), KSVD(basis=BASIS)),
        (DGRDL(GRAPH, alpha=0, beta=0), KSVD()),
        (GEMS(GRAPH, atom_sparsity=4, alpha=0, beta=0), SDL(GRAPH, atom_sparsity=4)),
        (GEMS(GRAPH, atom_sparsity=N_NODES, alpha=1, beta=0.1), DGRDL(GRAPH, alpha=1, beta=0.1)),
        (GEMS(laplacian=laplacian(GRAPH, "trace_scaled")), GEMS(GRAPH)),
        (DGRDL(laplacian=laplacian(GRAPH, "trace_scaled").toarray()), DGRDL(GRAPH)),
        (SDL(basis=BASIS), SDL(GRAPH)),
    ],
)
@pytest.mark.parametrize("with_gaps", [False, True])
def test_reductions(general, special, with_gaps):
    signals = SIGNALS.copy()
    if with_gaps:
        signals[np.random.default_rng(2).random(signals.shape) < 0.1] = np.nan
    for model in (general, special):
        model.set_params(**SETTINGS).fit(signals)
    assert_allclose(general.components_, special.components_, atol=1e-8)


@pytest.mark.parametrize("ratio", [0.1, 3, 100])
def test_laplacian_step_reaches_the_optimum_of_projected_gradient(ratio):
    atoms = START / np.linalg.norm(START, axis=1, keepdims=True)
    expected = literal.learn_laplacian(atoms.T, ratio, steps=1500)
    assert_allclose(learn_laplacian(atoms, ratio).toarray(), expected, atol=1e-5)


def test_dgrdl_alternates_passes_with_the_laplacian_step():
    settings = SETTINGS | {"alpha": 1.0, "beta": 0.0, "max_iter": 1}
    model = DGRDL(GRAPH, learn_laplacian=True, mu=0.5, **settings | {"max_iter": 4}).fit(SIGNALS)

    settings["random_state"] = np.random.RandomState(1)
    current = laplacian(GRAPH, "trace_scaled")
    for _ in range(4):
        settings["init"] = DGRDL(laplacian=current, **settings).fit(SIGNALS).components_
        current = learn_laplacian(settings["init"], ratio=2.0)
    assert_allclose(model.components_, settings["init"], atol=1e-5)
    assert_allclose(model.laplacian_.toarray(), current.toarray(), atol=1e-5)
