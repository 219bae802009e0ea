import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from graphdl.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(content, name="data.csv"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def case(folder):
    """Copy a file in the form that some logger or database writes into the working folder."""
    return lambda name: shutil.copy(Path(__file__).with_name("cases") / name, name)


@pytest.fixture
def houses():
    rng = np.random.default_rng(0)
    area = rng.uniform(500, 2500, 30).round(2)
    return pd.DataFrame(
        {
            "id": [f"{number:03}" for number in range(30)],
            "area": area,
            "town": rng.choice(["Bern", "New York", "Zürich"], 30),
            "slope": rng.normal(size=30).round(3),
            "price": (area + rng.normal(0, 500, 30)).round(1),
        }
    )


@pytest.fixture
def readings():
    """Forty days at four stations that move together."""
    rng = np.random.default_rng(1)
    common = 10 * np.sin(np.arange(40) / 4)[:, None]
    return pd.DataFrame(
        (common + np.array([0, 20, 40, 60]) + rng.normal(0, 0.3, (40, 4))).round(2),
        index=pd.date_range("2025-01-01", periods=40, name="date"),
        columns=["north", "east", "south", "west"],
    )


@pytest.fixture
def graphdl(folder):
    """Run a command that must succeed, and return what it printed."""

    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture
def refused(folder):
    """Run a command that must fail with one line, and return that line."""

    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 1, result.output
        (line,) = result.stderr.splitlines()
        return line

    return run


@pytest.fixture
def real_data():
    def find(name):
        path = Path(os.environ.get("GRAPHDL_DATA", "absent"), name)
        if not path.exists():
            pytest.skip(f"GRAPHDL_DATA lacks {name}")
        return path

    return find
