"""Kills, failing methods, full disks, missing data and bad configs."""

import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from graphdl import load
from tests.workflow.project import Project, tables

# Set GRAPHDL_TEST_KILLS=20 for a longer trial.
KILLS = int(os.environ.get("GRAPHDL_TEST_KILLS", "2"))


def artifacts(project):
    return {
        path: path.stat().st_mtime_ns for path in project.results.glob("cache/table/**/[!.]*.npz")
    }


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path).create()
    project.config["run"] = ["table"]
    return project


@pytest.mark.parametrize("trial", range(KILLS))
def test_a_killed_run_carries_on(project, trial):
    rng = np.random.default_rng(trial)
    process = subprocess.Popen(
        project.command(),
        cwd=project.folder,
        env=project.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    progress = rng.integers(10)  # the study has nine cached files
    while len(artifacts(project)) < progress and process.poll() is None:
        time.sleep(0.01)
    time.sleep(rng.uniform(0, 1.5))
    finished = artifacts(project)
    os.killpg(process.pid, (signal.SIGINT, signal.SIGKILL)[trial % 2])
    process.wait(timeout=120)
    if trial % 2:
        project.run("--unlock")
    project.run()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    project.assert_equals_scratch()
    assert (project.results / "report.html").read_text().rstrip().endswith("</html>")
    # Only a job that was still being wound up at the kill may be done again.
    assert len(finished.items() - artifacts(project).items()) <= 2


def test_a_failing_method_leaves_no_old_result_and_the_others_are_published(project):
    table = project.experiment("table")
    table["methods"]["gdlr"]["grid"] = {}
    project.run("table", "--jobs", "1")
    assert "real_cores" in project.output  # --jobs does not lift this machine's limits
    table["graph"] = {"kind": "gaussian", "sigma": 1e-9}
    done = project.attempt()
    assert done.returncode != 0
    log = done.stdout.rpartition("FAILED: see ")[2].split()[0]
    assert "sigma" in (project.folder / log).read_text().replace("σ", "sigma")
    assert "Left out: gdlr (failed: " in done.stdout
    assert "gdlr in table" in (project.results / "report.html").read_text()
    assert "\nlr," in tables(project.results)["table.csv"]
    assert "\ngdlr," not in tables(project.results)["table.csv"]
    models = {path.stem for path in project.results.glob("models/table/*")}
    assert models == {"lr", "best-regression"}
    assert not any("lr" in job.split() for job in project.plan())


def test_a_write_that_fails_leaves_nothing(project):
    project.experiment("table")["split"]["repeats"] = 400  # makes the split's file large

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = project.attempt("table", preexec_fn=limit_file_size)
    assert done.returncode != 0
    assert "Error: cannot write results/cache/table/data-" in done.stdout
    assert "Traceback" not in done.stdout
    assert {path.suffix for path in project.results.glob("cache/table/*/split-*/*")} <= {
        ".log",
        ".json",
    }


@pytest.fixture
def with_download(project):
    project.environment.pop("GRAPHDL_DATA", None)
    project.experiment("table")["methods"] = {"lr": {}}
    data = {"kind": "table", "source": "airfoil", "target": -1, "shape": [1503, 5]}
    project.config["experiments"]["airfoil"] = {"data": data, "methods": {"lr": {}}}
    project.config["run"].append("airfoil")
    return project


def test_missing_data_is_said_last_and_refused_by_name(with_download):
    for _ in range(2):  # also when there is nothing to do
        with_download.run()
        last = with_download.output.splitlines()[-1]
        assert last.startswith("NOT RUN: airfoil") and "airfoil_self_noise.dat" in last
    assert "airfoil_self_noise.dat" in (with_download.results / "report.html").read_text()
    done = with_download.attempt("airfoil")
    assert done.returncode != 0
    assert "airfoil_self_noise.dat" in done.stdout and "Traceback" not in done.stdout


def test_data_that_turns_up_is_picked_up(with_download):
    real = Path(os.environ.get("GRAPHDL_DATA", ""), "tables/airfoil_self_noise.dat")
    if not real.exists():
        pytest.skip("needs GRAPHDL_DATA")
    with_download.run()
    place = with_download.results / "raw/tables/airfoil_self_noise.dat"
    place.parent.mkdir(parents=True)
    place.write_text("cut short")
    assert "wrong checksum" in with_download.attempt().stdout
    shutil.copyfile(real, place)
    assert "train airfoil lr" in with_download.run()
    assert "NOT RUN" not in with_download.output
    assert with_download.plan() == []


def test_a_bad_config_runs_no_job(project):
    project.experiment("table")["methods"]["gdlr"]["grid"]["betta"] = [1]
    done = project.attempt()
    assert done.returncode != 0
    assert "experiments.table.methods.gdlr.grid.betta: unknown parameter" in done.stdout
    assert "Traceback" not in done.stdout
    assert not project.results.exists()


def test_a_thousand_files_are_one_data_set(project):
    header, *rows = (project.folder / "table.csv").read_text().splitlines()
    names = [f"{'a long name ' * 12}{day}.csv" for day in range(1096)]
    for day, name in enumerate(names):
        (project.folder / name).write_text(f"{header}\n{rows[day % 60]}\n")
    project.experiment("table")["data"]["files"] = names
    project.run("--until", "make_dataset")
    (path,) = project.results.glob("cache/table/*/data.npz")
    assert load(path).problems[0].values.shape == (1096, 3)
