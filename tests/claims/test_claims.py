"""Each claim's comparison, on made-up scores under which it is true, false or undecided."""

import re
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graphdl.claims.claim import judge
from graphdl.claims.published import TABLE_II
from graphdl.claims.table import CLAIMS, claim_files, with_reference
from graphdl.claims.verdicts import Ratio, vote
from graphdl.stages.tables import public_tables
from tests import made_up

CLAIM = {claim.id: claim for claim in CLAIMS}
NOT_TESTABLE = {"gdlr_table1_ranking", "sdl_scarce_data", "sdl_retraining"}
NOT_TESTABLE |= {name for name in CLAIM if "traffic" in name}


def by_method(**errors):
    return lambda method, **_: errors.get(method, 1.0)


def printed(**changes):
    return lambda method, metric, **_: (
        changes.get(method) or float(TABLE_II.get(method, {}).get(metric, 1))
    )


def by_size(best):
    def error(setting, point, **_):
        return 0.8 if setting == f"k{best}" or (point or {}).get("n_components") == best else 1.0

    return error


def where(value, **conditions):
    def error(**keys):
        return (
            value if all(str(keys[key]).startswith(one) for key, one in conditions.items()) else 1.0
        )

    return error


# For each claim, scores that make it true, and scores that make only its last step false.
SCORES = {
    "gdlr_table1_ranking": (
        by_method(gdlr=0.7, kr=0.8, lr=0.9),
        by_method(gdlr=0.7, kr=0.8, lr=1.1),
    ),
    "gdlr_table2_values": (printed(), printed(dlr=0.0050)),
    "gdlr_table2_ranking": (by_method(gdlr=0.9), by_method(gdlr=0.9, dlr=0.8)),
    "gdlr_graph_helps": (by_method(gdlr=0.9), by_method(gdlr=1.1)),
    "gdlr_smooth_codes": (
        where(1.2, method="gdlr_no_graph", metric="smoothness"),
        where(0.8, method="gdlr_no_graph", metric="smoothness"),
    ),
    "gdlr_best_size": (by_size(7), by_size(8)),
    "gdlr_dlr_best_size": (by_size(5), by_size(8)),
    "sdl_256_beats": (by_method(sdl=0.9), by_method(sdl=0.9, haar=0.8)),
    "sdl_near_dgrdl": (by_method(sdl=1.04), by_method(sdl=1.06)),
    "sdl_faster": (
        where(6, setting="both_penalties", metric="cpu_seconds"),
        where(4, setting="both_penalties", metric="cpu_seconds"),
    ),
    "sdl_4096_beats": (by_method(sdl=0.9), by_method(sdl=0.9, ksvd=0.8)),
    "sdl_traffic_approximation": (by_method(sdl=0.9), by_method(sdl=0.9, polynomial=0.8)),
    "sdl_traffic_denoising": (
        where(0.9, method="sdl", task="denoising"),
        lambda method, level, **_: 1.0 if method != "sdl" else 1.1 if level == 1 else 0.9,
    ),
    "sdl_traffic_near_dgrdl": (by_method(sdl=1.04), by_method(sdl=1.06)),
    "sdl_scarce_data": (
        where(1.2, method="ksvd", setting="scarce"),
        where(1.2, method="sdl", setting="scarce"),
    ),
    "sdl_retraining": (where(0.9, setting="retrained"), where(1.1, setting="retrained_12")),
}


def judged(name, error, **options):
    claim = CLAIM[name]
    experiments = {variant.experiment for variant in (*claim.holds_up, *claim.as_published)}
    return judge(claim, {one: made_up.summary(one, error, **options) for one in experiments}, {})


def test_every_claim_has_scores_here():
    assert [*SCORES] == [claim.id for claim in CLAIMS]


@pytest.mark.parametrize("name", SCORES)
def test_each_claim_can_hold_and_can_fail(name):
    for error, verdict in zip(SCORES[name], ("reproduced", "not reproduced"), strict=True):
        row, _ = judged(name, error, repeats=3, wobble=0.0002)
        assert row["verdict"] == verdict
        assert row["as_published"] == ("not testable" if name in NOT_TESTABLE else verdict)


def test_the_evidence_is_one_sentence_in_percentages():
    row, _ = judged("sdl_4096_beats", by_method(sdl=0.82, ksvd=0.845), wobble=0.005)
    assert re.fullmatch(
        r"On a graph [^.]*, SDL's error is 18% below Haar's \(1\d to 1\d\) "
        r"and 3% below K-SVD's \([\d.]+ to [\d.]+\)\.",
        row["evidence"],
    )


def test_variants_that_disagree_say_on_what_it_depends():
    def error(method, setting, **_):
        return 1.0 if method != "sdl" else 1.1 if setting == "start_signals" else 0.9

    row, variants = judged("sdl_4096_beats", error)
    assert (row["as_published"], row["verdict"]) == ("reproduced", "inconclusive")
    assert "depends on the start" in row["evidence"]
    assert [one["verdict"] for one in variants[1:3]] == ["reproduced", "not reproduced"]


def test_a_degenerate_reading_is_shown_and_has_no_vote():
    def error(method, setting, **_):
        return 1.0 if method != "sdl" else 2.0 if "unit_square" in setting else 0.9

    row, variants = judged("sdl_256_beats", error)
    assert row["verdict"] == "reproduced"
    assert {one["verdict"] for one in variants if one["question"] == "no vote"} == {
        "not reproduced"
    }


def test_equal_methods_do_not_beat_each_other_by_rounding():
    assert (
        judged("gdlr_graph_helps", by_method(gdlr=1 - 1e-9), wobble=0)[0]["verdict"]
        == "not reproduced"
    )
    assert judged("gdlr_graph_helps", by_method(), wobble=0.05)[0]["verdict"] == "inconclusive"


def test_no_verdict_rests_on_fewer_than_three_runs():
    assert judged("sdl_4096_beats", by_method(sdl=0.5), repeats=2)[0]["verdict"] == "inconclusive"


def test_one_wild_problem_does_not_hide_a_result():
    rng = np.random.default_rng(0)
    scales = np.append(rng.uniform(1, 2, 19), 1e6)
    first, second = scales * rng.uniform(0.4, 0.6, 20), scales
    assert stats.ttest_rel(first, second).pvalue > 0.05
    assert Ratio.of(first, second).is_below(1) == "reproduced"


def test_the_interval_is_students_on_shared_repeats_and_widens_for_overlapping_splits():
    logarithms = np.random.default_rng(0).normal(0, 0.1, 20)
    expected = np.exp(stats.ttest_1samp(logarithms, 0).confidence_interval())
    plain, corrected = (Ratio.of(np.exp(logarithms), np.ones(25), share) for share in (0, 1 / 9))
    assert (plain.low, plain.high) == pytest.approx(expected)
    widths = np.log([corrected.high / corrected.low, plain.high / plain.low])
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(1 + 20 / 9))


def test_a_missing_variant_gives_no_verdict_and_says_why():
    assert vote(["reproduced", "not run"]) == "not run"
    summaries = {"pems_la": made_up.summary("pems_la", by_method(sdl=0.9), repeats=3)}
    files = claim_files(summaries, {"pems_alameda": "Put the file in raw/"})
    claims = pd.read_csv(StringIO(files["claims.csv"]), index_col="id")
    assert [*claims] == ["claim", "verdict", "evidence", "as_published"]
    assert claims.verdict["sdl_traffic_denoising"] == "not run"
    assert "Put the file in raw/" in claims.evidence["sdl_traffic_denoising"]
    assert "substitute data" in claims.evidence["sdl_scarce_data"]


def test_a_renamed_setting_is_reported_and_not_passed_over():
    summary = made_up.summary("sdl_synthetic_4096")
    renamed = replace(summary, scores_csv=summary.scores_csv.replace("start_signals", "other"))
    row, _ = judge(CLAIM["sdl_4096_beats"], {summary.name: renamed}, {})
    assert row["verdict"] == "not run"
    assert "start_signals" in row["evidence"]


def test_extended_results_stand_beside_the_verdict_with_no_vote(tmp_path):
    name, table = "sdl_4096_dense", tmp_path / "table.csv"
    extended = made_up.summary(name, by_method(sdl=1.2), repeats=1, wobble=0)
    table.write_text(public_tables(extended, [])[f"tables/{name}.csv"])
    default = made_up.summary("sdl_synthetic_4096", by_method(sdl=0.9))
    summaries = with_reference({default.name: default}, {name: table})
    row, variants = judge(CLAIM["sdl_4096_beats"], summaries, {})
    assert row["verdict"] == "reproduced"
    assert variants[-1]["evidence"] == "SDL's error is 20% above Haar's."
