import copy
import re
from pathlib import Path

import pytest
import yaml

from graphdl.errors import InputError
from graphdl.study.loading import grid_points, load_config
from graphdl.study.methods import METHODS
from graphdl.study.own_data import study_config
from graphdl.study.pipeline import Pipeline

ROOT = Path(__file__).resolve().parents[2]
PAPERS = yaml.safe_load((ROOT / "config.yaml").read_text(encoding="utf-8"))


def changed(key, value):
    config = copy.deepcopy(PAPERS)
    *parents, last = key.split(".")
    place = config
    for parent in parents:
        place[parent] = dict(place.get(parent, {}))  # YAML's aliases share their dicts
        place = place[parent]
    place[last] = value
    return config


@pytest.mark.parametrize(
    ("key", "value", "named"),
    [
        ("sead", 1, "sead: unknown key"),
        ("run", ["enrgy"], "run: no experiment 'enrgy'"),
        ("experiments.energy.split.repeets", 3, "energy.split.repeets: unknown key"),
        ("experiments.energy.data.tagret", "Y1", "energy.data.tagret: unknown key"),
        ("experiments.energy.split.repeats", 0, "energy.split.repeats: Input should be greater"),
        ("experiments.energy.methods.gldr", {}, "unknown method 'gldr'"),
        ("experiments.energy.methods.sdl", {}, "sdl does not apply"),
        ("experiments.energy.methods.gdlr.grid.alpha", [1, -1], "gdlr.grid.alpha: -1 must be"),
        ("experiments.energy.methods.gdlr.grid.alpha", [], "gdlr.grid.alpha"),
        ("experiments.energy.methods.gdlr.params.max_iter", 2.5, "gdlr.params.max_iter: 2.5"),
        ("experiments.energy.methods.gdlr.params.alpha", 1, "grid.alpha: also has a fixed"),
        ("experiments.energy.methods.dlr.params.beta", 1, "dlr.params.beta"),
        ("experiments.energy.settings.k5.splitt", {}, "settings.k5.splitt: unknown key"),
        ("experiments.weather.methods.ksvd.params.init", "noise", "ksvd.params.init: 'noise'"),
        (
            "experiments.weather.methods.ksvd.grid.n_nonzero_coefs",
            [2, 289],
            "n_nonzero_coefs 289 is above",
        ),
        ("experiments.weather.methods.sdl.grid.atom_sparsity", [12, 145], "atom_sparsity 145"),
        ("experiments.weather.evaluate.sparsity", [300], "weather.evaluate.sparsity: 300"),
        ("experiments.weather.params.max_itr", 3, "weather.params.max_itr"),
        ("experiments.weather.methods.ksvd.carry", {}, "round in a circle"),
        ("experiments.pems_la.graph.radius", None, "pems_la.graph.radius: missing"),
    ],
)
def test_a_mistake_is_named(key, value, named):
    with pytest.raises(InputError, match=re.escape(named)):
        Pipeline(changed(key, value), ROOT)


def test_text_is_read_as_the_value_that_it_spells():
    config = changed(
        "experiments.energy.methods.gdlr.params",
        {"tol": "1e-3", "max_iter": "7", "preprocess": "False"},
    )
    config["seed"] = "3"
    loaded, studies = load_config(config)
    assert loaded.seed == 3
    assert studies["energy"].main.methods["gdlr"].params == {
        "tol": 0.001,
        "max_iter": 7,
        "preprocess": False,
    }


def test_a_bare_off_is_the_word():
    _, studies = load_config(
        changed("experiments.weather.methods.ksvd.grid", yaml.safe_load("housekeeping: [off]"))
    )
    assert grid_points(studies["weather"].main.methods["ksvd"]) == [{"housekeeping": "off"}]


def test_every_method_is_run_and_every_experiment_can_be_planned():
    pipeline = Pipeline(PAPERS, ROOT)
    assert set(pipeline.studies) == {*pipeline.selected, *pipeline.extended}
    assert all(pipeline.summary(name).inputs for name in pipeline.studies)
    assert set(METHODS) <= {
        name for study in pipeline.studies.values() for name in study.main.methods
    }
    assert not any(study.left_out for study in pipeline.studies.values())


def test_another_experiment_changes_no_job():
    def paths(config):
        pipeline = Pipeline(config, ROOT)
        return {job.path for job in pipeline.upstream(pipeline.summary("energy"))}

    assert paths(PAPERS) == paths(changed("run", ["energy"]))
    assert not paths(PAPERS) <= paths(changed("seed", 1))


def test_a_method_that_cannot_fit_the_size_is_left_out_with_the_reason():
    data = {"kind": "signals", "files": ["wide.csv"], "shape": [500, 20_000]}
    study = load_config(study_config("wide", data))[1]["wide"]
    assert study.left_out["ksvd"] == "20000 nodes are above its limit of 5000"
    assert {"sdl", "adaptive_sdl"} <= study.main.methods.keys()
