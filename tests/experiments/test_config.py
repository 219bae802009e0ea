import re
from pathlib import Path

import pytest
import yaml

from graphdl.commands.studies import study_config
from graphdl.errors import InputError
from graphdl.experiments.loading import load_config
from graphdl.experiments.methods import METHODS
from graphdl.experiments.parsing import merge
from graphdl.experiments.remembering import checked_config
from graphdl.parameters import PositiveInt
from graphdl.regression.gdlr import GDLR
from tests.experiments.planning import PAPERS, changed, planned

STORED = Path(__file__).with_name("stored")


class Inheriting(GDLR):
    pass


class Shaped:
    def __init__(self, layers: tuple[int, ...] = (2,), shift: float = 1.0, size: PositiveInt = 1):
        self.layers, self.shift, self.size = layers, shift, size

    def predict(self, X):
        return X


def runs_of(config, name, setting="main"):
    return load_config(config)[1][name].settings[setting].runs


@pytest.mark.parametrize(
    ("key", "value", "named"),
    [
        ("sead", 1, "sead: unknown key"),
        ("run", ["enrgy"], "run: no experiment 'enrgy'"),
        ("experiments.energy.split.repeets", 3, "energy.split.repeets: unknown key"),
        ("experiments.energy.data.tagret", "Y1", "energy.data.tagret: unknown key"),
        ("experiments.energy.split.repeats", 0, "energy.split.repeats: Input should be greater"),
        ("experiments.energy.methods.gldr", {}, "unknown method 'gldr'"),
        ("experiments.energy.methods.sdl", {}, "SDL does not apply"),
        (
            "experiments.energy.methods.gdlr.grid.alpha",
            [1, -1],
            "gdlr.grid.alpha: must be a number (at least 0), not -1",
        ),
        ("experiments.energy.methods.gdlr.grid.alpha", [], "gdlr.grid.alpha"),
        (
            "experiments.energy.methods.gdlr.params.max_iter",
            2.5,
            "gdlr.params.max_iter: must be a whole",
        ),
        ("experiments.energy.methods.gdlr.params.alpha", 1, "grid.alpha: also has a fixed"),
        ("experiments.energy.methods.dlr.params.beta", 1, "dlr.params.beta"),
        ("experiments.energy.settings.k5.splitt", {}, "settings.k5.splitt: unknown key"),
        (
            "experiments.weather.methods.ksvd.params.init",
            "noise",
            "ksvd.params.init: must be one of",
        ),
        (
            "experiments.weather.methods.ksvd.grid.n_nonzero_coefs",
            [2, 289],
            "n_nonzero_coefs 289 is above",
        ),
        ("experiments.weather.methods.sdl.grid.atom_sparsity", [12, 145], "atom_sparsity 145"),
        ("experiments.weather.evaluate.sparsity", [300], "weather.evaluate.sparsity: 300"),
        ("experiments.weather.params.max_itr", 3, "weather.params.max_itr"),
        ("experiments.weather.methods.ksvd.carry", {}, "round in a circle"),
        ("experiments.weather.evaluate.noize", [1], "weather.evaluate.noize: unknown key"),
        ("experiments.weather.graph.laplacian", "odd", "weather.graph.laplacian"),
        ("experiments.weather.data.kind", "tabel", "weather.data.kind: 'tabel'"),
        (
            "experiments.weather.methods.own",
            {"estimator": "nolab.Own"},
            "cannot import 'nolab.Own'",
        ),
        ("experiments.weather.sweep", {"sld.max_iter": [1]}, "weather.sweep.sld.max_iter"),
        ("experiments.weather.sweep", {"graph.n_neighbors": [0]}, "sweep.graph.n_neighbors"),
        (
            "experiments.weather.methods.ksvd.params.coder",
            {"estimator": "LassoCoder", "alpha": -1},
            "ksvd.params.coder.alpha: must be",
        ),
        (
            "experiments.pems_la.methods.dgrdl.params.coder",
            {"estimator": "LassoCoder"},
            "pems_la.methods.dgrdl: ",
        ),
        ("experiments.pems_la.graph.radius", None, "pems_la.graph.radius: missing"),
    ],
)
def test_a_mistake_is_named(key, value, named):
    with pytest.raises(InputError, match=re.escape(named)):
        planned(changed(key, value))


def test_text_is_read_as_the_value_that_it_spells():
    given = {"tol": "1e-3", "max_iter": "7", "preprocess": "False"}
    config = changed("experiments.energy.methods.gdlr.params", given) | {"seed": "3"}
    assert load_config(config)[0].seed == 3
    params = runs_of(config, "energy")["gdlr"].settings.params
    assert repr(params) == repr({"tol": 0.001, "max_iter": 7, "preprocess": False})


def test_a_bare_off_is_the_word():
    config = changed("experiments.weather.methods.ksvd.grid", yaml.safe_load("housekeeping: [off]"))
    assert runs_of(config, "weather")["ksvd"].points == [{"housekeeping": "off"}]


def test_parameters_are_checked_by_the_class_and_not_by_its_text():
    def params(kind, **given):
        method = {"estimator": f"{__name__}.{kind.__name__}", "params": given}
        config = changed("experiments.diabetes.methods.own", method)
        return runs_of(config, "diabetes")["own"].settings.params

    assert params(Inheriting, beta=0) == {"beta": 0.0}
    assert params(Shaped, layers=[3, 4], shift=0) == {"layers": (3, 4), "shift": 0.0}
    for kind, wrong in ((Inheriting, {"beta": -1}), (Shaped, {"size": 0})):
        with pytest.raises(InputError, match=rf"own\.params\.{next(iter(wrong))}: must be"):
            params(kind, **wrong)


def test_an_l1_coder_is_not_given_the_shared_sparsity_but_is_compared_at_it():
    coder = {"estimator": "LassoCoder", "alpha": 0.1}
    run = runs_of(changed("experiments.weather.methods.ksvd.params.coder", coder), "weather")[
        "ksvd"
    ]
    assert "n_nonzero_coefs" not in run.settings.params
    assert run.sparsity == 6


def test_every_method_is_run_and_every_experiment_can_be_planned():
    study, _ = planned(PAPERS, PAPERS["experiments"])
    assert set(study.experiments) == {*PAPERS["run"], *PAPERS["extended"]}
    assert set(METHODS) <= {name for one in study.experiments.values() for name in one.main.runs}
    assert not any(one.main.left_out for one in study.experiments.values())


@pytest.mark.parametrize("name", ["config-v1.yaml", "quick-v1.yaml"])
def test_configs_of_the_first_release_still_plan_all_of_their_runs(name):
    stored = yaml.safe_load((STORED / name).read_text(encoding="utf-8"))
    study, _ = planned(merge(PAPERS, stored), [*stored["run"], *stored.get("extended", ())])
    for experiment in stored["run"]:
        methods = stored["experiments"][experiment]["methods"]
        kept = {method for method in methods if methods[method] is not None}
        assert kept <= study.experiments[experiment].main.runs.keys()


def ids(config, name="energy", rule=None):
    return {one.id for one in planned(config, [name])[1] if rule in (None, one.rule)}


def test_another_experiment_changes_no_job():
    assert ids(PAPERS) == ids(changed("run", ["energy"]))
    assert ids(PAPERS, rule="train_models").isdisjoint(ids(changed("seed", 1)))


@pytest.mark.parametrize(
    "key", ["weather.graph.laplacian", "weather.methods.tikhonov.graph.laplacian"]
)
def test_the_config_sets_the_kind_of_laplacian(key):
    _, artifacts = planned(changed(f"experiments.{key}", "normalised"), ["weather"])
    (trained,) = (
        one
        for one in artifacts
        if one.rule == "train_models" and "tikhonov" in one.wildcards.values()
    )
    assert [one.settings for one in trained.inputs["laplacians"]] == [{"kind": "normalised"}]


def test_a_sweep_fixes_what_the_grid_searched():
    config = changed("experiments.weather.sweep", {"sdl.atom_sparsity": [3, 5]})
    (run,) = runs_of(config, "weather", "sdl.atom_sparsity=5").values()
    assert run.settings.params["atom_sparsity"] == 5
    assert run.points == [{"housekeeping": "toolbox"}, {"housekeeping": "off"}]


def test_a_search_once_is_on_one_repeat_and_a_carried_sigma_brings_its_graph():
    config = changed("experiments.diabetes.methods.gdlr.search_once", True)
    config = changed("experiments.diabetes.methods.gdlr_b", {"carry": {"method": "gdlr"}}, config)
    study, _ = planned(config, ["diabetes"])
    own, carrying = (study.chains.of("diabetes", "main", name) for name in ("gdlr", "gdlr_b"))
    assert [one.settings["search"]["repeats"] for one in own.searches] == [1]
    assert carrying.models.inputs["carried"] == own.searches
    assert carrying.models.inputs["laplacians"] == own.models.inputs["laplacians"]


@pytest.mark.parametrize(("nodes", "left_out"), [(4000, False), (30_000, True)])
def test_the_estimators_limit_decides_what_is_left_out(nodes, left_out):
    data = {"kind": "signals", "files": ["wide.csv"], "shape": [500, nodes]}
    setting = load_config(study_config("wide", data))[1]["wide"].main
    assert ("spacetime" in setting.left_out) == left_out
    assert {"sdl", "adaptive_sdl"} <= setting.runs.keys()
    if left_out:
        assert setting.left_out["ksvd"] == "30000 nodes are above its limit of 5000"


def test_a_remembered_config_is_the_checked_one(tmp_path):
    other = changed("seed", 5)
    for config in (PAPERS, PAPERS, other):
        assert checked_config(config, tmp_path) == load_config(config)
    assert len([*tmp_path.iterdir()]) == 2
