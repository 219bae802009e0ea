"""Planted faults are found, and what merely looks like one is left alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from graphdl.cleaning.faults import fault_flags
from graphdl.cleaning.flags import Flag
from graphdl.cleaning.noise import without_noise
from tests.restoration.measures import noisy, rmse, scattered


def drifting(seed, shape, persistence=0.9):
    shocks = np.random.default_rng(seed).normal(size=shape)
    return lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks, axis=0)


def network(seed, n_rows=800):
    return 20 + drifting(seed, (n_rows, 1)) + 0.25 * drifting(seed + 50, (n_rows, 10), 0.5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_each_fault_is_found_and_named(seed, gaps):
    readings = network(seed)
    truth = np.zeros(readings.shape, dtype=int)
    readings[101:125, 0], truth[101:125, 0] = readings[100, 0], Flag.STUCK
    readings[300:400, 1] += 1.2
    truth[300:400, 1] = Flag.OFFSET
    spikes = [0, 200, 201, 500, 600, 799], [2, 3, 3, 4, 5, 6]
    readings[spikes] += [4, -4, -4, 1e6, 4, 4]
    truth[spikes] = Flag.SPIKE
    readings = scattered(readings, gaps) * np.geomspace(1e-3, 1e3, 10)
    flags, seen = fault_flags(readings), ~np.isnan(readings)
    for kind in (Flag.STUCK, Flag.OFFSET, Flag.SPIKE):
        assert np.mean(flags[seen & (truth == kind)] == kind) > 0.8
    assert np.count_nonzero(flags[truth == 0]) <= 5
    assert not flags[~seen].any()


def test_events_that_neighbours_share_are_no_faults():
    readings = network(0)
    readings[100, :4] += 6
    readings[300:400] -= 3
    assert not fault_flags(readings).any()


@pytest.mark.parametrize(
    "readings",
    [
        np.maximum(network(0) - 20.5, 0).round(1) * (np.arange(800) // 200 != 1)[:, None],
        np.minimum(75 + network(1) * 10 - 185, 100).round(),
        (drifting(2, (800, 10), 0.95) > 0) * 1.0,
        np.random.default_rng(0).poisson(0.3, (800, 10)) * 1.0,
        np.ones((100, 3)),
        network(3)[:, :1],
    ],
    ids=["rain with a dry week", "humidity", "switches", "counts", "constant", "one node"],
)
def test_ordinary_records_have_next_to_no_faults(readings):
    assert np.mean(fault_flags(readings) > 0) < 0.001


def test_a_sensor_that_drops_to_zero_is_stuck():
    readings = network(0)
    readings[100:130, 2] = 0
    assert np.argwhere(fault_flags(readings) == Flag.STUCK).tolist() == [
        [row, 2] for row in range(100, 130)
    ]


def test_noise_is_measured_and_removed_in_the_noisy_record_itself():
    path = Path(__file__).parents[2] / "resources" / "weather" / "temperatures.csv"
    weather = pd.read_csv(path, index_col=0).interpolate(limit_direction="both").to_numpy()
    denoised, noise_sd = without_noise(noisy(weather, 3), np.ones(weather.shape, bool))
    assert noise_sd == pytest.approx(3, rel=0.15)
    assert rmse(denoised, weather) < 2.2


def test_unrelated_smooth_nodes_are_not_taken_for_noise():
    truth = drifting(0, (500, 4), 0.999).cumsum(axis=0)
    given = noisy(truth, 0.5)
    assert rmse(without_noise(given, np.ones(truth.shape, bool))[0], truth) < 1.05 * 0.5
