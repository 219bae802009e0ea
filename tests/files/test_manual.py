"""The manual's examples, run as they are written."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import graphdl
from graphdl.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def beside_the_resources(folder):
    (folder / "resources").symlink_to(ROOT / "resources")


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def run_example(heading):
    """Run the commands under a heading of the page on own data, and return their output."""
    block = re.search(rf"## {heading}\n.*?```sh\n(.*?)```", page("own-data.md"), re.DOTALL)[1]
    printed = ""
    for line in block.splitlines():
        program, *arguments = shlex.split(line)
        command = [Path(sys.executable).with_name(program), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        printed += done.stdout + done.stderr
    return printed


@pytest.mark.parametrize("name", ["python.md", "model-format.md"])
def test_python_examples(name):
    result = doctest.testfile(str(ROOT / "docs" / name), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_every_public_name_is_in_the_manual():
    assert [name for name in graphdl.__all__ if f"`{name}" not in page("python.md")] == []


def test_signals_example():
    assert "Best for filling" in run_example("Signals")
    given, filled, denoised = (
        pd.read_csv(path, index_col="date")
        for path in ("resources/weather/temperatures.csv", "filled.csv", "denoised.csv")
    )
    assert_frame_equal(filled.where(given.notna()), given)
    assert filled.notna().all().all()
    assert np.abs(filled - given.interpolate(limit_direction="both")).max().max() < 15
    assert 0 < np.std((denoised - filled).to_numpy()) < 2


def test_table_example():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"=1+1": rng.uniform(size=80), "<script>": rng.choice(["$x$", "{a}"], 80)})
    table["a_b & 5%"] = rng.uniform(size=80)
    table["Y1"] = 100 + np.sin(6 * table["a_b & 5%"]) + (table["<script>"] == "{a}")
    table["Y2"] = 2 * table.Y1
    table.rename(columns={"=1+1": "'=1+1"}).to_excel("table.xlsx", index=False)
    assert "Uses 3 features" in run_example("Tables")
    predicted = pd.read_csv("predicted.csv")
    assert np.abs(predicted.predicted_Y1 - table.Y1).max() < 0.2
    assert "<script>" not in Path("results/reports/table.html").read_text(encoding="utf-8")


def test_the_tutorial_on_cleaning_finds_what_it_says(capsys):
    text, names = page("tutorials/clean-a-sensor-file.md"), {}
    for language, block in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, names)
        else:
            main(shlex.split(block)[1:], standalone_mode=False)
    cleaned, truth, changes = names["cleaned"], names["truth"], names["changes"]
    assert cleaned.index.equals(truth.index) and cleaned.notna().all().all()
    assert set(changes[changes.node == names["station"]].flag) == {"gap", "mark", "spike", "stuck"}
    assert (cleaned - truth)[names["station"]].abs().max() < 10
    assert Path("station.png").exists() and "Found" in capsys.readouterr().out


def test_the_readme_shows_only_examples_that_are_run():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    commands = re.findall(r"^graphdl .*$", readme, re.MULTILINE)
    run = page("own-data.md") + page("tutorials/clean-a-sensor-file.md")
    assert commands and set(commands) <= set(run.splitlines())
    names = {}
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], names)
    assert names["approximations"].shape == names["signals"].shape
