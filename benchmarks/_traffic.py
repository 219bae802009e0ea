"""Real signals for the benchmarks: the Los Angeles traffic speeds."""

from functools import cache
from typing import NamedTuple

import click
import numpy as np
import pandas as pd

from graphdl.data.availability import why_unavailable
from graphdl.data.download import fetch

FOLDER = "data"
ROWS_A_DAY = 288


class Traffic(NamedTuple):
    """Speeds on ten days and on the ten after, and each station's latitude and longitude."""

    train: np.ndarray
    test: np.ndarray
    coordinates: np.ndarray

    def centred(self) -> "Traffic":
        mean = self.train.mean(axis=0)
        return Traffic(self.train - mean, self.test - mean, self.coordinates)


@cache
def traffic() -> Traffic | None:
    """The data, or None if they cannot be had."""
    if reason := why_unavailable("pems_la", FOLDER):
        click.echo(f"Leaving out the rows on pems_la: {reason}", err=True)
        return None
    *days, stations = fetch("pems_la", FOLDER)
    speeds = np.vstack([np.loadtxt(day, delimiter=",") for day in days[:20]])
    coordinates = pd.read_csv(stations)[["Latitude", "Longitude"]].to_numpy()
    return Traffic(speeds[: 10 * ROWS_A_DAY], speeds[10 * ROWS_A_DAY :], coordinates)
