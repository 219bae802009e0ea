"""The workflow through a real Slurm. Run as `.ci/with-slurm pytest <this file>`."""

import os
import subprocess

import pytest

from tests.workflow.project import ROOT, Project, tables


@pytest.mark.skipif("GRAPHDL_TEST_SLURM" not in os.environ, reason="needs .ci/with-slurm")
def test_slurm_gives_a_local_runs_tables(tmp_path):
    cluster, local = (Project(tmp_path / name).create() for name in ("cluster", "local"))
    without_accounting = ["--slurm-status-command", "squeue"]
    eager = [
        "--slurm-init-seconds-before-status-checks",
        "2",
        "--seconds-between-status-checks",
        "2",
    ]
    cluster.run("--profile", ROOT / "profiles/slurm", "--cores", "2", *without_accounting, *eager)
    jobs = local.run()
    assert tables(cluster.results) == tables(local.results) != {}

    query = ["squeue", "--states", "all", "--noheader", "--format", "%T"]
    states = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()
    assert set(states) == {"COMPLETED"}
    submitted_alone = [
        job for job in jobs if not job.startswith(("summary", "figures", "publish", "report"))
    ]
    assert 0 < len(states) < len(submitted_alone)  # tiny jobs were grouped
