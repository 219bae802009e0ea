import numpy as np
import pytest
from scipy import stats

from graphdl.study.claims import CLAIMS, judge
from graphdl.study.verdicts import Interval, bootstrap_errors, combined, mean_interval

CLAIM = {claim.id: claim for claim in CLAIMS}
NOISE = np.random.default_rng(0).normal(0, 0.01, 20)


def energy(**errors):
    row = {
        "setting": "main",
        "task": "regression",
        "level": None,
        "metric": "mse",
        "unit": "scaled",
    }
    return {
        "energy": {
            "name": "energy",
            "kind": "regression",
            "unit": "scaled",
            "sparsity": None,
            "substitute": None,
            "overlapping": True,
            "n_train": 690,
            "n_test": 78,
            "runs": [{"method": name, "setting": "main", "per_signal": {}} for name in errors],
            "scores": [
                row | {"method": name, "repeat": repeat, "value": value}
                for name, values in errors.items()
                for repeat, value in enumerate(values)
            ],
        }
    }


@pytest.mark.parametrize(
    ("summaries", "verdict"),
    [
        (energy(gdlr=1 + NOISE, dlr=np.full(20, 1.1)), "reproduced"),
        (energy(gdlr=1 + NOISE, dlr=np.full(20, 0.9)), "not reproduced"),
        (energy(gdlr=1 + NOISE, dlr=np.full(20, 1.0)), "inconclusive"),
        (energy(gdlr=1 + NOISE), "not run"),
        ({}, "not run"),
    ],
)
def test_made_up_scores_get_each_verdict(summaries, verdict):
    assert judge(CLAIM["gdlr_graph_helps"], summaries)["verdict"] == verdict


def test_differences_are_paired():
    spread = np.random.default_rng(1).uniform(1, 9, 20)
    assert (
        judge(CLAIM["gdlr_graph_helps"], energy(gdlr=spread + NOISE, dlr=spread + 0.1))["verdict"]
        == "reproduced"
    )


def test_ids_are_distinct_words():
    assert len(CLAIM) == len(CLAIMS)
    assert all(name.isidentifier() for name in CLAIM)


def test_a_ranking_needs_every_step():
    ranked = {"gdlr": 1 + NOISE, "kr": 2 - NOISE, "lr": 3 + NOISE, "dlr": 4 - NOISE}
    claim = CLAIM["gdlr_table2_ranking"]
    assert judge(claim, energy(**ranked))["verdict"] == "reproduced"
    assert judge(claim, energy(**ranked | {"dlr": 3 - NOISE}))["verdict"] == "inconclusive"
    assert judge(claim, energy(**ranked | {"dlr": 2 - NOISE}))["verdict"] == "not reproduced"
    assert combined(["inconclusive", "not reproduced"]) == "not reproduced"


def test_substitute_data_is_named():
    summaries = energy(gdlr=1 + NOISE, dlr=2 - NOISE)
    summaries["energy"]["substitute"] = "other data"
    assert "substitute data" in judge(CLAIM["gdlr_graph_helps"], summaries)["evidence"]


def test_the_interval_is_students_and_widens_for_overlapping_splits():
    expected = stats.ttest_1samp(NOISE, 0).confidence_interval()
    plain, corrected = mean_interval(NOISE), mean_interval(NOISE, 1 / 9)
    assert (plain.low, plain.high) == pytest.approx(expected)
    assert corrected.high - corrected.low == pytest.approx(
        (plain.high - plain.low) * np.sqrt(1 + 20 / 9)
    )


def test_a_value_is_met_only_from_both_sides():
    assert Interval(1, 0.95, 1.05).verdict(0.9, 1.1) == "reproduced"
    assert Interval(1, 0.95, 1.15).verdict(0.9, 1.1) == "inconclusive"
    assert Interval(0.5, 0.4, 0.6).verdict(0.9, 1.1) == "not reproduced"


def test_the_bootstrap_draws_whole_groups():
    squared = np.repeat(np.random.default_rng(0).uniform(1, 2, 40), 25)
    by_day = bootstrap_errors(squared, np.arange(1000) // 25, squared.mean(), root=False)
    assert by_day.std() == pytest.approx(squared.std() / np.sqrt(40), rel=0.1)
