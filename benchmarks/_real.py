"""Real signals for the benchmarks, read as the workflow reads them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import yaml

from graphdl.data.availability import why_unavailable
from graphdl.data.dataset import Dataset
from graphdl.data.download import fetch
from graphdl.data.kinds.base import Request
from graphdl.experiments.loading import Setting, load_config

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "results" / "raw"
ROWS_A_DAY = 288


def is_at_hand(name: str) -> bool:
    """Fetch a published data set, or say why its rows are left out."""
    if reason := why_unavailable(name, FOLDER):
        click.echo(f"Leaving out the rows on {name}: {reason}", err=True)
        return False
    fetch(name, FOLDER)
    return True


@cache
def experiment(name: str) -> tuple[Setting, Dataset] | None:
    """An experiment of the config with its data, or None if they cannot be had."""
    setting = load_config(yaml.safe_load((ROOT / "config.yaml").read_bytes()))[1][name].main
    source = setting.data.download()
    if source and not is_at_hand(source):
        return None
    return setting, setting.data.make(Request(FOLDER if source else ROOT / "resources" / name))


class Traffic(NamedTuple):
    """Speeds on ten days and on the ten after, and each station's latitude and longitude."""

    train: np.ndarray
    test: np.ndarray
    coordinates: np.ndarray

    def centred(self) -> "Traffic":
        mean = self.train.mean(axis=0)
        return Traffic(self.train - mean, self.test - mean, self.coordinates)


def traffic() -> Traffic | None:
    """The Los Angeles speeds, or None if they cannot be had."""
    if (found := experiment("pems_la")) is None:
        return None
    [problem] = found[1].problems
    speeds = np.ascontiguousarray(problem.values[: 20 * ROWS_A_DAY])  # as SPAMS needs them
    return Traffic(*np.split(speeds, 2), problem.coordinates)
