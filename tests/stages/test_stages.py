import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from graphdl import PCADictionary
from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds import heat_kernels, smooth_signals, table
from graphdl.data.kinds.base import Request
from graphdl.errors import InputError
from graphdl.models import Scaling, SignalModel
from graphdl.stages.evaluate import Scoring, evaluate
from graphdl.stages.graph import build_graphs
from graphdl.stages.graph_settings import GraphSettings
from graphdl.stages.split import SplitSettings, split
from graphdl.stages.trained import Trained
from graphdl.tasks import filling
from graphdl.tasks.base import Case


def splits_of(problem, **settings):
    return split(Dataset([problem], {}), SplitSettings(**settings), seed=0, refit=True)


@pytest.mark.parametrize("seed", range(6))
def test_no_group_falls_on_both_sides(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(30, size=200)
    target = np.where(rng.random(200) < 0.2, np.nan, 1.0) if seed % 2 else None
    splits = splits_of(
        Problem(rng.random((200, 3)), target, {"auto": groups}), train_limit=80, labelled_share=0.9
    )
    for outer, folds in zip(splits.repeats, splits.folds, strict=True):
        assert len(outer.train) == 80
        for part in (outer, *folds):
            seen = groups[np.concatenate([part.train, part.whole_train, part.unlabelled])]
            assert not set(seen) & set(groups[part.whole_test])
            assert (
                target is None
                or not np.isnan(target[np.concatenate([part.train, part.test])]).any()
            )
        for fold in folds:
            assert sorted([*fold.train, *fold.test]) == list(outer.train)


def test_energy_is_split_690_to_78():
    splits = splits_of(Problem(np.zeros((768, 1)), np.zeros(768)), test_rows=78, repeats=3)
    assert {(len(part.train), len(part.test)) for part in splits.repeats} == {(690, 78)}
    assert len({tuple(part.test) for part in splits.repeats}) == 3


def test_fewer_training_signals_keep_the_same_test_rows():
    problem = Problem(np.ones((300, 2)), groupings={"auto": np.arange(300) // 10})
    few, many = (splits_of(problem, train_limit=limit).repeats[0] for limit in (20, 100))
    assert set(few.train) < set(many.train)
    assert list(few.test) == list(many.test)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="too few rows"):
        splits_of(Problem(np.zeros((4, 1)), np.zeros(4)))


def test_a_graph_never_sees_test_rows():
    values = np.random.default_rng(0).random((40, 3))
    splits = splits_of(Problem(values, values[:, 0]), repeats=1)
    spoiled = values.copy()
    spoiled[splits.repeats[0].test] *= 100
    clean, other = (
        build_graphs(Dataset([Problem(rows, values[:, 0])], {}), splits, GraphSettings(), "minmax")
        for rows in (values, spoiled)
    )
    for part in (splits.repeats[0], *splits.folds[0]):
        assert (part.pick(clean) != part.pick(other)).nnz == 0


@pytest.mark.parametrize(("kind", "peer"), [("minmax", MinMaxScaler), ("standard", StandardScaler)])
def test_scaling_agrees_with_scikit_learn(kind, peer):
    values = np.random.default_rng(0).normal(5, 3, (30, 3))
    values[:, 1] = 0.1
    scaling = Scaling.fit(values, kind)
    np.testing.assert_allclose(scaling.apply(values), peer().fit_transform(values), atol=1e-12)
    np.testing.assert_allclose(
        scaling.undo(scaling.apply(np.full((1, 3), np.nan)))[0], values.mean(axis=0)
    )


def test_an_ordered_split_tests_on_the_last_rows_in_every_repeat():
    problem = Problem(np.zeros((768, 1)), np.zeros(768))
    for part in splits_of(problem, by="order", test_rows=78, repeats=3).repeats:
        assert ([*part.train], [*part.test]) == ([*range(690)], [*range(690, 768)])


@pytest.mark.parametrize("seed", range(3))
def test_dated_rows_are_always_predicted_from_earlier_ones(seed):
    rng = np.random.default_rng(seed)
    times, target = rng.integers(90, size=300), np.where(rng.random(300) < 0.1, np.nan, 1)
    splits = splits_of(Problem(np.zeros((300, 1)), target, times=times))
    for part in splits.parts()[:-1]:
        assert times[[*part.train, *part.unlabelled]].max() < times[part.test].min()
    assert times[splits.repeats[0].test].max() == times[target == 1].max()
    assert len({tuple(part.test) for part in splits.repeats}) == 5


def test_gaps_have_their_share_and_shape():
    line = np.column_stack([np.arange(20.0), np.zeros(20)])
    problem = Problem(np.ones((100, 20)), times=np.arange(100.0), coordinates=line)
    case = Case(None, problem, splits_of(problem).repeats[0], 0)
    gaps = filling.Task(outage_rows=4).gaps(case, np.arange(32), 0.25)
    blackouts = gaps.pop("blackouts")
    assert sorted(blackouts.reshape(8, -1).mean(axis=1)) == [0] * 6 + [1] * 2
    assert all((mask.sum(axis=1) == 5).all() for mask in gaps.values())
    assert all(np.ptp(np.flatnonzero(row)) == 4 for row in gaps["regions"])
    assert (gaps["outages"][:4] == gaps["outages"][0]).all()
    assert not (gaps["scattered"][:4] == gaps["scattered"][0]).all()


def test_smooth_signals_solve_equation_2():
    data = smooth_signals.Data(
        kind="", n_nodes=30, signals_per_node=2, side=5, sigma=0.5, smoothing=5
    )
    problem = data.problem(np.random.default_rng(0))
    signals, points = problem.values, problem.coordinates
    weights = squareform(np.exp(-(pdist(points) ** 2) / (2 * 0.5**2)))
    rng = np.random.default_rng(0)
    rng.uniform(size=(30, 2))
    expected = np.linalg.solve(
        np.eye(30) + 5 * (np.diag(weights.sum(axis=1)) - weights), rng.standard_normal((60, 30)).T
    ).T
    np.testing.assert_allclose(
        signals, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-12
    )


def test_heat_kernel_targets_are_linear_in_the_cube_roots():
    taus = {"train_taus": [5, 3, 2, 1, 0.5], "test_taus": [4, 2, 0.5, 1, 3]}
    data = heat_kernels.Data(kind="", n_nodes=100, n_features=10, n_test=20, **taus)
    problem = data.problem(np.random.default_rng(0))
    features, target = problem.values, problem.target
    assert features.shape == (120, 10)
    assert np.linalg.matrix_rank(np.cbrt(features), tol=1e-9) == 5
    assert np.linalg.matrix_rank(np.column_stack([np.cbrt(features), target]), tol=1e-6) == 5


def test_rounding_in_the_fourier_basis_does_not_reach_the_targets(monkeypatch):
    data = heat_kernels.Data(
        kind="", n_nodes=100, n_features=10, n_test=20, train_taus=[5, 1], test_taus=[4, 2]
    )
    target, exp = data.problem(np.random.default_rng(0)).target, np.exp
    monkeypatch.setattr(np, "exp", lambda values: np.nextafter(exp(values), 0))
    np.testing.assert_array_equal(data.problem(np.random.default_rng(0)).target, target)


def test_random_walks_with_dates_show_no_skill_that_a_forecast_lacks(tmp_path):
    walks = np.random.default_rng(0).normal(size=(600, 6)).cumsum(axis=0)
    frame = pd.DataFrame(walks, pd.date_range("2024-01-01", periods=600, name="date"), [*"abcdey"])
    frame.to_csv(tmp_path / "walks.csv")

    def error(**options):
        data = table.Data(kind="table", files=["walks.csv"], target="y", **options)
        (problem,) = data.make(Request(tmp_path)).problems
        parts = [(part.train, part.test) for part in splits_of(problem).repeats]
        how = {"cv": parts, "scoring": "neg_mean_squared_error"}
        return -cross_val_score(KNeighborsRegressor(), problem.values, problem.target, **how).mean()

    assert error() > 10 * error(time_series=False)


def test_the_training_sparsity_is_scored_when_no_level_is_listed():
    signals = np.random.default_rng(0).normal(size=(50, 6))
    dataset = Dataset([Problem(signals)], {})
    splits = split(dataset, SplitSettings(repeats=1), seed=0)
    model = SignalModel("pca", PCADictionary(n_nonzero_coefs=2).fit(signals), {}, 1.0)
    scoring = Scoring({"approximation": {}}, [], False, sparsity=2, seed=0)
    first = evaluate(scoring, Trained([model], [], model, [{}], [0.0]), dataset, splits)["rows"][0]
    test = signals[splits.repeats[0].test]
    expected = np.sqrt(np.mean((model.estimator.approximate(test) - test) ** 2))
    assert (first["level"], first["value"]) == (2, pytest.approx(expected))
