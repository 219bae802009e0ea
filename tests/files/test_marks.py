"""A repeated value far outside a column's others is a gap, and real extremes are not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from graphdl.data.marks import find_marks
from graphdl.data.signals import read_signals
from graphdl.data.tables import read_table


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("mark-minus-999.csv", [-999]),
        ("mark-nines.csv", [99, 999]),
        ("mark-minus-200.csv", [-200]),
        ("mark-zero-speeds.csv", [0]),
        ("values-rain.csv", []),
    ],
)
def test_marks_are_gaps_and_are_counted_unless_kept(case, name, marks):
    given = pd.read_csv(case(name), index_col=0)
    signals = read_signals(name)
    assert_array_equal(signals.values, given.mask(given.isin(marks)))
    for mark in marks:
        said = f"Took {mark} for a gap in {(given == mark).sum().sum()} cells"
        assert said in " ".join(signals.notes)
    assert_array_equal(read_signals(name, keep_marks=True).values, given)


def test_marks_in_features_and_target(case):
    given = pd.read_csv(case("mark-in-table.csv")).replace(-200, np.nan)
    table = read_table("mark-in-table.csv", target="benzene")
    assert_array_equal(np.c_[table.features, table.target], given)


@pytest.mark.parametrize("count", [1, 2, 40, 150])
@pytest.mark.parametrize("mark", [9999, 999.9, -999.25, 65535, 9.96921e36, -32768])
def test_the_usual_codes_are_found_however_many_there_are(mark, count):
    values = np.random.default_rng(0).normal(15, 5, (200, 3)).round(1)
    values[:count, 1] = mark
    assert_array_equal(find_marks(values), values == mark)


def test_several_marks_beside_a_wild_reading_and_a_dead_sensor():
    values = np.random.default_rng(0).normal(15, 5, (200, 3)).round(1)
    values[:4, 0], values[4:8, 0], values[8:11, 0], values[11, 0] = -999, -9999, 777, 31_234
    values[:, 2] = -999
    assert_array_equal(find_marks(values), np.isin(values, [-999, -9999, 777]))


READINGS = {
    "counts": lambda rng, size: rng.poisson(rng.uniform(0.05, 80, size[1]), size),
    "bursty counts": lambda rng, size: rng.negative_binomial(0.3, 0.02, size),
    "heavy tail": lambda rng, size: rng.lognormal(1, 1.5, size).round(),
    "power law": lambda rng, size: rng.zipf(2, size),
    "two heavy tails": lambda rng, size: rng.standard_t(2, size).round(1),
    "rain": lambda rng, size: (rng.gamma(0.7, 5, size) * (rng.random(size) < 0.3)).round(1),
    "saturating": lambda rng, size: np.minimum(rng.normal(85, 12, size).round(), 100),
    "rare level": lambda rng, size: rng.choice([1, 2, 3, 99], size, p=[0.5, 0.3, 0.17, 0.03]),
    "often off": lambda rng, size: rng.normal(2000, 20, size).round() * (rng.random(size) < 0.3),
    "storm": lambda rng, size: np.r_[
        rng.normal(5, 1, (size[0] - 7, size[1])).round(1),
        np.c_[[20, 45, 60, 60, 60, 52, 30]] + np.zeros(size[1]),
    ],
}


@pytest.mark.parametrize("kind", READINGS)
def test_no_false_alarm(kind):
    rng = np.random.default_rng(0)
    for n_rows in (30, 200, 1000):
        assert not find_marks(READINGS[kind](rng, (n_rows, 100)).astype(float)).any()


def test_no_false_alarm_on_published_data(real_data):
    path = real_data("aqi36/pm25_missing.txt")
    assert_array_equal(read_signals(path).values, pd.read_csv(path, index_col=0))
    months = real_data("pems_alameda/signal_set_alameda.mat")
    for variables in (["Y_am"], ["Y_am", "Y_noon", "Y_pm"]):
        assert np.isfinite(read_signals(months, variables=variables, nodes_in="rows").values).all()
