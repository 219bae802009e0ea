"""Each change reruns just what it touches, and ends where a run from scratch does.

Every test starts from its own copy of one finished project. Where changes touch different jobs,
a test makes several at once, since each start of Snakemake takes seconds.
"""

import os
import shutil

import numpy as np
import pytest

from graphdl import load
from tests.workflow.project import Project, tables, write_data

OUTSIDE_METHOD = """
import numpy as np
from sklearn.base import BaseEstimator

from shift import shifted


class Shifted(BaseEstimator):
    def fit(self, X, y):
        self.mean_ = shifted(float(np.mean(y)))
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)
"""
ITS_KERNEL = """
from graphdl.compiled import kernel


@kernel
def shifted(value):
    return value + {}
"""
REPORT = ["report", "publish run"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reruns") / "a study", own_code=True).create()
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "a study")


def append(project, name, line="EDITED = True"):
    path = (
        project.folder / name
        if name.startswith("workflow")
        else project.folder / "src/graphdl" / name
    )
    path.write_text(f"{path.read_text()}\n{line}\n")


def fitting(experiment, method, searches=0, scores=1):
    stages = ["search"] * searches + ["train"] + ["evaluate"] * scores
    return [f"{stage} {experiment} {method}" for stage in stages]


def with_summaries(jobs, *experiments):
    ends = [
        f"{stage} {name}" for name in experiments for stage in ("summary", "figures", "publish")
    ]
    return sorted([*jobs, *ends, *REPORT])


def test_local_jobs_are_forked_from_the_warm_process(finished):
    logs = [path.read_text() for path in finished.results.glob("cache/**/models.log")]
    assert len(logs) == 4
    assert all("in a fork of the warm process" in log for log in logs)


def test_no_real_change_reruns_nothing(project):
    files = list(project.folder.rglob("*"))
    for index in np.random.default_rng(0).permutation(len(files)):
        os.utime(files[index])
    append(project, "dictionaries/sdl.py", "# a remark")
    append(project, "workflow/scripts/train_models.py", "# a remark")
    shutil.rmtree(project.folder / ".snakemake")

    def reverse(value):
        if isinstance(value, dict):
            return {key: reverse(value[key]) for key in reversed(value)}
        return value

    project.config = reverse(project.config)
    assert project.run() == []
    assert "gdlr" in project.output.partition("Nothing to be done")[2]


def test_grids_levels_and_going_back(project):
    before = tables(project.results)
    project.experiment("table")["methods"]["gdlr"]["grid"]["beta"] = [0.02, 0.2]
    signals = project.experiment("signals")
    signals["methods"]["sdl"]["grid"]["atom_sparsity"].insert(0, 6)  # a job for each point
    signals["evaluate"] = {"sparsity": [1, 2, 3], "noise": [0.5]}
    jobs = [
        *fitting("table", "gdlr", 1),
        *fitting("signals", "sdl", 1),
        *["evaluate signals ksvd"] * 2,
    ]
    assert project.run() == with_summaries(jobs, "table", "signals")
    project.assert_equals_scratch()

    project.config = Project(project.folder).config
    shutil.rmtree(project.folder / ".snakemake")
    assert project.run() == sorted(["publish table", "publish signals", "publish run"])
    assert tables(project.results) == before
    assert not (project.results / "figures/signals/denoising.pdf").exists()


def test_a_graph_parameter(project):
    project.experiment("signals")["graph"]["n_neighbors"] = 5
    project.experiment("table")["graph"] = {"laplacian": "combinatorial"}
    graphs = ["graph signals", "basis signals", "laplacian table combinatorial"]
    jobs = [*graphs, *fitting("signals", "sdl", 2), *fitting("table", "gdlr", 1)]
    assert project.plan() == with_summaries(jobs, "signals", "table")


def test_an_edit_to_a_solver_and_to_the_denoiser(project):
    append(project, "regression/krylov.py")
    append(project, "restoration/restorer.py")
    jobs = [*fitting("table", "gdlr", 1), "evaluate signals ksvd"]
    assert project.plan() == with_summaries(jobs, "table", "signals")


def test_plotting_code(project):
    append(project, "report/style.py")
    drawn = [f"{stage} {name}" for stage in ("figures", "publish") for name in ("table", "signals")]
    assert project.plan() == sorted([*drawn, *REPORT])


def test_new_content_with_an_older_time(project, tmp_path):
    write_data(tmp_path, seed=1)
    shutil.copy(tmp_path / "table.csv", project.folder)
    os.utime(project.folder / "table.csv", (1e9, 1e9))
    inputs = ["data table", "split table", "graph table", "laplacian table normalised"]
    jobs = [*inputs, *fitting("table", "gdlr", 1), *fitting("table", "lr")]
    assert project.plan() == with_summaries(jobs, "table")


def test_a_method_from_outside_changes_no_other_and_is_never_stale(project):
    before = set(tables(project.results)["table.csv"].splitlines())
    kernel = project.folder / "shift.py"
    kernel.write_text(ITS_KERNEL.format(0.0))
    (project.folder / "mylab.py").write_text(OUTSIDE_METHOD)
    project.experiment("table")["methods"]["own"] = {"estimator": "mylab.Shifted"}
    assert project.run() == with_summaries(fitting("table", "own"), "table")
    assert "No model file for own" in project.output
    added = set(tables(project.results)["table.csv"].splitlines())
    assert before < added

    kernel.write_text(ITS_KERNEL.format(9.0))
    os.utime(kernel, (1e9, 1e9))
    assert project.run() == with_summaries(fitting("table", "own"), "table")
    changed = set(tables(project.results)["table.csv"].splitlines()) - added
    assert {line.partition(",")[0] for line in changed} == {"own"}


def test_what_is_removed_from_the_config_is_withdrawn(project):
    project.experiment("table")["methods"]["gdlr"] = None
    project.config["experiments"]["signals"] = None
    assert project.run() == with_summaries([], "table")
    assert {path.stem for path in project.results.glob("models/*/*")} == {"lr", "best-regression"}
    assert [*tables(project.results)] == ["table.csv"]
    assert "K-SVD" not in (project.results / "report.html").read_text()


def test_one_file_by_its_path_keeps_the_other_experiments_tables(project):
    before = tables(project.results)
    project.config["run"] = ["table"]
    project.experiment("table")["methods"]["kr"] = {}
    jobs = project.run("results/models/table/kr.npz")
    assert jobs == sorted(
        [*fitting("table", "kr"), "summary table", "figures table", "publish table"]
    )
    assert load(project.results / "models/table/kr.npz").method == "kr"
    assert tables(project.results)["signals.csv"] == before["signals.csv"]
    assert not (project.results / "report.html").exists()  # it is out of date


def test_another_study_does_not_replace_these_models(project):
    project.config["study"] = "another"
    project.experiment("table")["seed"] = 1
    done = project.attempt()
    assert done.returncode != 0
    assert "belongs to the study small" in done.stdout


def test_verify_names_what_moved(project):
    project.run("reference")
    table = project.results / "reference/tables/table.csv"
    shutil.copy(table, table.with_name("absent.csv"))
    lines = table.read_text().splitlines()
    cells = lines[1].split(",")
    cells[6] = str(float(cells[6]) * 3)
    table.write_text("\n".join([lines[0], ",".join(cells), *lines[2:]]))
    done = project.attempt("verify")
    assert done.returncode != 0
    assert f"table: {cells[0]} main regression {cells[4]}" in done.stdout
    assert "signals: 0 of" in done.stdout
    assert "absent: unchecked, not run" in done.stdout


def test_snakemake_knows_every_public_file_and_its_output_is_clean(project):
    def stdout(*arguments):
        return project.attempt(*arguments, stderr=None).stdout

    graph = stdout("--rulegraph").strip()
    assert graph.startswith("digraph") and graph.endswith("}")
    assert all(f'"{rule}"' in graph for rule in ("build_laplacian", "search_grid", "train_models"))
    project.run("--report", "snakemake.html")
    assert "table.csv" in (project.folder / "snakemake.html").read_text()
    project.run("--delete-all-output")
    left = [path for path in project.results.rglob("*") if path.is_file()]
    assert [path for path in left if "cache" not in path.relative_to(project.results).parts] == []
