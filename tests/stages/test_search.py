import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

from graphdl.data.dataset import Dataset, Problem
from graphdl.stages.choosing import Choice, GridScores
from graphdl.stages.search import Search, run_search
from graphdl.stages.split import SplitSettings, split
from graphdl.stages.train import train
from graphdl.stages.trials import Material, Recipe

POINTS = [{"k": 5, "a": 1}, {"k": 7, "a": 1}, {"k": 7, "a": 2}]
SCORES = GridScores(POINTS, np.array([[1, 3, 2], [9, 2, np.inf]]))
ALPHAS = [{"alpha": 0.01}, {"alpha": 30.0}]
RIDGE = Recipe("ridge", "sklearn.linear_model.Ridge", {}, seed=0, scaling="none")


def test_each_repeat_gets_its_own_best_point():
    assert [SCORES.best(repeat) for repeat in (0, 1, None)] == [POINTS[0], POINTS[1], POINTS[1]]
    assert SCORES.best(0, {"k": 7}) == POINTS[2]


def test_rounding_does_not_choose_between_equal_points():
    assert GridScores(POINTS, np.array([[1, 1 - 1e-14, 2]])).best(0) == POINTS[0]


def test_a_search_of_one_repeat_serves_all():
    once = Choice(searched=GridScores(POINTS, SCORES.losses[:1]))
    assert [once.parameters({}, repeat) for repeat in range(3)] == [POINTS[0]] * 3


def test_carried_parameters_yield_to_fixed_and_searched_ones():
    assert Choice(carried=SCORES).parameters({"a": 9}, 0) == {"k": 5, "a": 9}
    assert Choice(carried=SCORES, carried_names=["k"]).parameters({}, 1) == {"k": 7}
    assert Choice(carried=SCORES, pooled=True).parameters({}, 0) == POINTS[1]
    assert Choice(carried=SCORES, carried_select={"k": 7}).parameters({}, 0) == POINTS[2]
    own = GridScores([{"a": 3}], np.zeros((1, 1)))
    assert Choice(searched=own, carried=SCORES).parameters({}, 0) == {"k": 5, "a": 3}


@pytest.fixture
def material():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 4))
    dataset = Dataset([Problem(rows, rows @ [1, 2, 0, 0] + rng.normal(size=60))], {})
    return Material(dataset, split(dataset, SplitSettings(repeats=2, folds=3), seed=0))


@pytest.mark.parametrize("on_test", [False, True])
def test_a_search_scores_the_folds_or_if_asked_the_test_rows(material, on_test):
    search = Search(ALPHAS, "regression", {}, None, repeats=2, on_test=on_test)
    found = run_search(search, RIDGE, material, Choice())
    problem, splits = material.dataset.problems[0], material.splits
    for repeat, losses in enumerate(found.losses):
        parts = [splits.repeats[repeat]] if on_test else splits.folds[repeat]
        how = {
            "cv": [(part.train, part.test) for part in parts],
            "scoring": "neg_mean_squared_error",
        }
        expected = [
            -cross_val_score(Ridge(**point), problem.values, problem.target, **how).mean()
            for point in ALPHAS
        ]
        np.testing.assert_allclose(losses, expected)


def test_training_uses_each_repeats_choice_and_keeps_validation_errors(material):
    choice = Choice(searched=GridScores(ALPHAS, np.array([[1, 2], [2, 1]])))
    trained = train(RIDGE, material, choice, repeats=2, with_folds=True)
    assert [model.estimator.alpha for model in trained.models] == [0.01, 30.0]
    assert trained.published.validation_errors.shape == material.splits.repeats[0].train.shape
    assert 0.5 < trained.published.validation_errors.mean() < 1.2  # the noise has sd 1
