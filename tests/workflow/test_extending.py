"""The manual's examples of a new method, a new task and a sweep, run as they are written."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from graphdl import load
from graphdl.cache.identity import code_of
from graphdl.experiments.parsing import merge
from tests.workflow.project import ROOT, Project


def examples(page, language):
    """The code blocks of a page that start with a comment naming their file."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return dict(re.findall(rf"```{language}\n# (\S+)\n(.*?)```", text, re.DOTALL))


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("extending"), own_code=True).create()
    for name, source in examples("extending.md", "python").items():
        (project.folder / name).write_text(source)
    (project.folder / "resources").symlink_to(ROOT / "resources")
    project.config = {}
    for source in examples("extending.md", "yaml").values():
        project.config = merge(project.config, yaml.safe_load(source))
    project.run()
    return project


def table(project, name):
    return pd.read_csv(project.results / name)


def test_outside_methods_are_searched_scored_and_drawn_but_not_published(extended):
    grid = table(extended, "grids/progression.csv")
    assert [*grid[grid.method == "ridge"].alpha] == [0.1, 10, 1000]
    assert {"ridge", "lr", "mean"} == {*table(extended, "tables/progression.csv").method}
    assert "exemplars" in {*table(extended, "tables/temperatures.csv").method}
    assert (extended.results / "figures/temperatures/approximation.pdf").read_bytes()[:4] == b"%PDF"
    assert "exemplars" in (extended.results / "latex/temperatures/approximation.tex").read_text()
    models = {path.stem for path in extended.results.glob("models/*/*.npz")}
    assert models.isdisjoint({"ridge", "exemplars"}) and {"lr", "sdl"} <= models


def test_a_new_task_in_which_higher_is_better_is_ranked_the_right_way(extended):
    scores = table(extended, "tables/progression.csv").query("task == 'ranking'")
    assert (scores["mean"] > 0.5).all()
    latex = (extended.results / "latex/progression/ranking.tex").read_text()
    first = next(line for line in latex.splitlines() if "& best" in line)
    assert first.lower().startswith(scores.sort_values("mean").method.iloc[-1])


def test_a_sweep_gives_a_table_and_a_plot(extended):
    sweep = table(extended, "sweeps/temperatures/graph.n_neighbors.csv").query("metric == 'rmse'")
    errors = sweep.groupby(["method", "graph.n_neighbors"])["mean"].mean()
    assert errors["sdl"].nunique() == 2  # the graph matters to it
    assert errors["exemplars"].nunique() == 1
    assert (extended.results / "sweeps/temperatures/graph.n_neighbors.pdf").exists()


def test_a_cached_graph_can_be_found_traced_and_loaded(extended):
    index = table(extended, "artifacts/temperatures.csv")
    (path,) = index.query("setting == 'graph.n_neighbors=4' and rule == 'build_graph'").path
    note = json.loads((extended.folder / path).with_suffix(".json").read_text())
    assert note["settings"]["graph"]["n_neighbors"] == 4
    (weights,) = load(extended.folder / path).values()
    assert np.diff(weights.indptr).min() == 4


@pytest.mark.parametrize(
    "line",
    [
        "from graphdl import SDL",
        "import graphdl as g; g.SDL",
        "from graphdl.dictionaries import sdl",
    ],
)
def test_every_way_to_import_a_solver_counts_as_depending_on_it(line, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(line)
    files = {Path(path).as_posix().rpartition("graphdl/")[2] for path in code_of(script).checksums}
    assert {"dictionaries/sdl.py", "dictionaries/loop.py"} <= files
    assert not any(file.startswith(("restoration", "regression")) for file in files)


def test_the_tutorial_on_changing_a_parameter(tmp_path):
    project = Project(tmp_path)
    (source,) = examples("tutorials/reproduce-the-papers.md", "yaml").values()
    project.config = yaml.safe_load(source)
    project.run("weather")
    errors = table(project, "sweeps/weather/sdl.atom_sparsity.csv")
    at_training_sparsity = errors.query("method == 'sdl' and level == 6 and unit == 'original'")
    assert at_training_sparsity.query("metric == 'rmse'")["mean"].is_monotonic_decreasing
