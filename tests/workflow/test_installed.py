"""The wheel carries the workflow."""

import json
import shutil
import sys
import zipfile

from tests.workflow.project import ROOT, Project


def test_graphdl_run_from_a_wheel_in_a_folder_with_a_space(tmp_path):
    project = Project(tmp_path / "my results").create()
    built = project.call(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    )
    assert built.returncode == 0, built.stdout
    site = tmp_path / "site packages"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for cache in (ROOT / "src").rglob("__pycache__"):  # spares the test a compilation
        shutil.copytree(cache, site / cache.relative_to(ROOT / "src"))
    project.environment["PYTHONPATH"] = str(site)

    run = [sys.executable, "-c", "from graphdl.cli import main; main()", "run"]
    others = dict.fromkeys(["sdl", "adaptive_sdl", "ksvd", "spacetime", "temporal"])
    only_wiener = f"experiments={json.dumps({'weather': {'methods': others}})}"
    done = project.call(
        [
            *run,
            "weather",
            "--configfile",
            "workflow/quick.yaml",
            "--config",
            only_wiener,
        ]
    )
    assert done.returncode == 0, done.stdout[-4000:]
    assert str(site) in done.stdout
    assert "wiener" in (project.results / "quick/tables/weather.csv").read_text()
