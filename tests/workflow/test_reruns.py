"""Each change reruns just what it touches, and ends where a run from scratch does.

The tests share one project and build on each other's changes.
"""

import os
import shutil

import numpy as np
import pytest

from tests.workflow.project import Project, tables, write_data

NEW_METHOD = """
import numpy as np
from sklearn.base import BaseEstimator

from graphdl.regression.shift import shifted


class Mean(BaseEstimator):
    def __init__(self) -> None:
        pass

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
ITS_ENTRY = (
    'METHODS["mean"] = Method("regression.mean.Mean", "Mean", REGRESSION, "baseline", "#000000")'
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reruns") / "a study", own_code=True)
    project.run()
    return project


def source(project, name):
    return project.folder / "src" / "graphdl" / name


def append(path, line):
    path.write_text(f"{path.read_text()}\n{line}\n")


def fitting(experiment, method, searches=0):
    stages = ["search"] * searches + ["train", "evaluate"]
    return [f"{stage} {experiment} {method}" for stage in stages]


def assert_reruns(project, jobs, *experiments):
    expected = [*jobs, *(f"summary {name}" for name in experiments), "report"]
    assert project.run() == sorted(expected)
    project.assert_equals_scratch()


def test_a_run_equals_another_from_scratch_on_one_core(project, tmp_path):
    other = Project(tmp_path)
    other.run("--cores", "1")
    assert tables(other.results) == tables(project.results) != {}


def test_no_real_change_reruns_nothing(project):
    assert project.run() == []
    assert "gdlr" in project.output.partition("Nothing to be done")[2]
    files = list(project.folder.rglob("*"))
    for index in np.random.default_rng(0).permutation(len(files)):
        os.utime(files[index])
    assert project.run() == []
    append(source(project, "dictionaries/sdl.py"), "# a remark")
    append(project.folder / "workflow/scripts/train.py", "# a remark")

    def reverse(value):
        return (
            {key: reverse(value[key]) for key in reversed(value)}
            if isinstance(value, dict)
            else value
        )

    project.config = reverse(project.config)
    assert project.run() == []


def test_a_grid(project):
    project.experiment("table")["methods"]["gdlr"]["grid"]["beta"] = [0.02, 0.2]
    assert_reruns(project, fitting("table", "gdlr", searches=1), "table")


def test_going_back_computes_nothing_but_publishes_again(project):
    project.experiment("table")["methods"]["gdlr"]["grid"]["beta"] = [0.01, 0.1]
    assert_reruns(project, [], "table")


def test_one_more_point_of_a_costly_grid(project):
    project.experiment("signals")["methods"]["sdl"]["grid"]["atom_sparsity"].insert(0, 6)
    assert_reruns(project, fitting("signals", "sdl", searches=1), "signals")


def test_a_graph_parameter(project):
    project.experiment("signals")["graph"]["n_neighbors"] = 5
    project.experiment("table")["graph"] = {"n_neighbors": 4}
    graphs = [
        "graph signals graph",
        "basis signals haar",
        "graph table graph",
        "laplacian table normalised",
    ]
    jobs = [*graphs, *fitting("signals", "sdl", 3), *fitting("table", "gdlr", 1)]
    assert_reruns(project, jobs, "signals", "table")


def test_levels_to_evaluate(project):
    project.experiment("signals")["evaluate"] = {"sparsity": [1, 2, 3], "noise": [0.5]}
    assert_reruns(project, ["evaluate signals ksvd", "evaluate signals sdl"], "signals")


def test_an_edit_in_a_module_that_a_solver_imports(project):
    append(source(project, "regression/krylov.py"), "EDITED = True")
    assert_reruns(project, fitting("table", "gdlr", searches=1), "table")


def test_a_new_method_changes_no_other_and_its_compiled_code_is_never_stale(project):
    before = tables(project.results)["table.csv"].splitlines()
    kernel = source(project, "regression/shift.py")
    kernel.write_text(ITS_KERNEL.format(0.0))
    source(project, "regression/mean.py").write_text(NEW_METHOD)
    append(source(project, "study/methods.py"), ITS_ENTRY)
    project.experiment("table")["methods"]["mean"] = {}
    assert_reruns(project, fitting("table", "mean"), "table", "signals")
    added = tables(project.results)["table.csv"].splitlines()
    assert set(before) < set(added)

    kernel.write_text(ITS_KERNEL.format(9.0))
    os.utime(kernel, (1e9, 1e9))
    assert_reruns(project, fitting("table", "mean"), "table")
    changed = set(tables(project.results)["table.csv"].splitlines()) - set(added)
    assert {line.partition(",")[0] for line in changed} == {"mean"}


def test_plotting_code(project):
    append(source(project, "report/style.py"), "EDITED = True")
    assert project.run() == ["report"]


def test_a_removed_method(project):
    project.experiment("table")["methods"]["mean"] = None
    assert_reruns(project, [], "table")
    assert not (project.results / "models/table/mean.npz").exists()
    assert (project.results / "models/table/lr.npz").exists()


def test_new_content_with_an_older_time(project, tmp_path):
    write_data(tmp_path, seed=1)
    shutil.copy(tmp_path / "table.csv", project.folder)
    os.utime(project.folder / "table.csv", (1e9, 1e9))
    inputs = [
        "data table data",
        "split table split",
        "graph table graph",
        "laplacian table normalised",
    ]
    assert_reruns(
        project, [*inputs, *fitting("table", "gdlr", 1), *fitting("table", "lr")], "table"
    )


def test_a_parameter_after_snakemake_lost_its_records(project):
    shutil.rmtree(project.folder / ".snakemake")
    project.experiment("signals")["methods"]["ksvd"]["params"] = {"max_iter": 1}
    jobs = project.run("results/tables/signals.csv")
    assert jobs == sorted([*fitting("signals", "ksvd"), "summary signals"])
    assert not (project.results / "report.html").exists()
    assert_reruns(project, [])


def test_a_removed_experiment(project):
    project.config["run"] = ["table"]
    assert_reruns(project, [])
    assert not (project.results / "models/signals").exists()
    assert "K-SVD" not in (project.results / "report.html").read_text()


def test_verify_names_what_moved(project):
    project.run("reference")
    project.run("verify")
    table = project.results / "reference/tables/table.csv"
    shutil.copy(table, table.with_name("absent.csv"))
    lines = table.read_text().splitlines()
    cells = lines[1].split(",")
    cells[6] = str(float(cells[6]) * 3)
    table.write_text("\n".join([lines[0], ",".join(cells), *lines[2:]]))
    done = project.attempt("verify")
    assert done.returncode != 0
    assert f"table: {cells[0]} main regression {cells[4]}" in done.stdout
    assert "absent: unchecked, not run" in done.stdout


def test_snakemakes_own_report(project):
    project.run("--report", "snakemake.html")
    assert "table.csv" in (project.folder / "snakemake.html").read_text()
