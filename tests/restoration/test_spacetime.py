"""SpaceTime as a user meets it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

import graphdl
from graphdl import SpaceTime, Temporal, Tikhonov, Wiener, knn_graph
from graphdl.errors import InputError
from graphdl.restoration.filler import learning, series
from tests.restoration.measures import rmse, scattered

WEATHER = Path(__file__).parents[2] / "resources/weather"


def hide(signals, gaps):
    return np.where(gaps, np.nan, signals)


def rush_hours(n_days, seed=0, n_nodes=12):
    """Hourly counts with two peaks a day, quiet weekends and Poisson noise."""
    rng, hours = np.random.default_rng(seed), np.arange(24 * n_days)[:, None]
    peaks = np.exp(-((hours % 24 - 8) ** 2) / 3) + np.exp(-((hours % 24 - 17) ** 2) / 5)
    sizes = np.linspace(50, 400, n_nodes)
    return rng.poisson(sizes * (0.1 + peaks * np.where(hours // 24 % 7 < 5, 1, 0.4))).astype(float)


@pytest.fixture(scope="module")
def weather():
    """Every second station's temperatures, and their places."""
    values = pd.read_csv(WEATHER / "temperatures.csv", index_col=0).to_numpy()
    return values[:, ::2], pd.read_csv(WEATHER / "stations.csv")[::2].reset_index(drop=True)


@pytest.fixture(scope="module")
def corrected():
    counts = rush_hours(42)
    return SpaceTime().fit(counts), counts


@pytest.mark.parametrize("persistence", [0.0, 0.95])
def test_it_matches_the_best_baseline_for_each_shape(persistence, field):
    train, clean = field.draw(800, 0, persistence), field.draw(400, 1, persistence)
    model = SpaceTime(field.graph).fit(train)
    baselines = [other.fit(train) for other in (Wiener(), Tikhonov(field.graph), Temporal())]
    rng = np.random.default_rng(0)
    outages = np.repeat(rng.random((20, 40)) < 0.3, 20, axis=0)
    regions = np.repeat(field.covariance[rng.integers(40, size=20)] > 0.6, 20, axis=0)
    for gaps in (rng.random(clean.shape) < 0.3, outages, regions):
        given = hide(clean, gaps)
        best = min(rmse(other.fill(given), clean) for other in baselines)
        values, low, high = model.fill_with_interval(given)
        assert rmse(values, clean) < (0.97 if persistence else 1.02) * best
        assert 0.83 < ((low <= clean) & (clean <= high))[gaps].mean() < 0.97


def test_it_ignores_rows_across_a_break_and_joins_its_pieces(field, monkeypatch):
    model = SpaceTime().fit(field.draw(240, 0, 0.9))
    clean = field.draw(200, 1, 0.9)
    given = scattered(clean, 0.3)
    whole, times = model.fill(given), np.arange(200) + 10**7 * (np.arange(200) >= 100)
    # The later rows still help to adapt the covariance, but are no neighbours in time.
    assert rmse(model.fill(given, times)[99], model.fill(given[:100])[99]) < 0.03
    monkeypatch.setattr(series, "PIECE_ROWS", 40)
    monkeypatch.setattr(series, "MARGIN_ROWS", 10)
    assert rmse(model.fill(given), whole) < 0.25 * rmse(whole, clean)


def test_a_large_network_is_filled_in_groups(field, monkeypatch):
    train, clean = field.draw(200, 0, 0.5), field.draw(100, 1, 0.5)
    given = scattered(clean, 0.2)
    whole = SpaceTime().fit(train).fill(given)
    for name, size in {"WHOLE": 10, "GROUP": 14, "BORDER": 10}.items():
        monkeypatch.setattr(learning, name, size)
    model = SpaceTime().fit(train)
    assert len(model.series_.groups) == 3
    assert rmse(model.fill(given), clean) < 1.1 * rmse(whole, clean)


def test_it_finds_its_transform_and_cycle_and_gives_honest_intervals(corrected, tmp_path):
    model, clean = corrected[0], rush_hours(14, seed=1)
    assert model.cycle_ == 24
    assert model.learned_parameters_["power"] < 1
    given = scattered(clean, 0.2)
    gaps = np.isnan(given)
    for coverage in (0.5, 0.9):
        values, low, high = model.fill_with_interval(given, coverage=coverage)
        assert ((low <= clean) & (clean <= high))[gaps].mean() == pytest.approx(coverage, abs=0.07)
    for part in (values, low, high):
        np.testing.assert_array_equal(part[~gaps], clean[~gaps])
    widths = high - low
    assert widths[gaps & (clean > 200)].mean() > 2 * widths[gaps & (clean < 20)].mean()
    graphdl.save(model, tmp_path / "model.npz")
    stored = graphdl.load(tmp_path / "model.npz")
    np.testing.assert_allclose(stored.fill_with_interval(given), (values, low, high), rtol=1e-5)


@pytest.mark.parametrize("first_hour", [0, 7])
def test_blackouts_beat_the_time_of_day_mean_plus_interpolation(corrected, first_hour):
    model, train = corrected
    clean = rush_hours(15, seed=1)
    usual = np.tile(train.reshape(-1, 24, 12).mean(axis=0), (15, 1))[first_hour:]
    clean = clean[first_hour:]
    given = hide(clean, (np.arange(len(clean)) // 5 % 4 == 2)[:, None])
    baseline = usual + Temporal().fit(train).fill(given - usual)
    assert rmse(model.fill(given), clean) < rmse(baseline, clean)


def test_neither_units_nor_threads_change_a_fill(corrected):
    model, train = corrected
    units = np.where(np.arange(12) % 2, 1000.0, 1.0)
    given = scattered(rush_hours(7, seed=1), 0.3)
    with threadpool_limits(1):
        rescaled = SpaceTime().fit(train * units).fill(given * units) / units
    np.testing.assert_allclose(rescaled, model.fill(given), rtol=1e-4)


def test_one_wild_value_spoils_nothing(field):
    train, clean = field.draw(200, 0, 0.8), field.draw(200, 1, 0.8)
    given = scattered(clean, 0.2)
    gaps, expected = np.isnan(given), rmse(SpaceTime().fit(train).fill(given), clean)
    train[50, 3] = given[np.isfinite(given[:, 5]).argmax(), 5] = 9999
    assert rmse(np.where(gaps, SpaceTime().fit(train).fill(given), clean), clean) < 1.1 * expected


@pytest.mark.parametrize("placed_by", ["graph", "coordinates"])
def test_stations_without_readings_beat_their_neighbours_mean(weather, placed_by):
    clean, stations = weather
    graph = knn_graph(stations[["latitude", "longitude"]], 6, metric="great_circle")
    unseen = np.arange(72) % 6 == 2
    given = hide(clean, unseen)
    model = SpaceTime(**{placed_by: graph if placed_by == "graph" else stations}, correction=False)
    values, low, high = (part[:, unseen] for part in model.fit(given).fill_with_interval(given))
    links = (graph.toarray()[:, unseen] > 0) & ~unseen[:, None]
    means = Temporal().fit(clean).fill(clean) @ (links / links.sum(axis=0))
    truth = clean[:, unseen]
    assert rmse(values, truth) <= rmse(means, truth)
    assert 0.8 < ((low <= truth) & (truth <= high)).mean() < 0.99


@pytest.mark.parametrize("with_graph", [True, False])
def test_a_new_station_beats_its_neighbours_mean_plus_an_offset(field, with_graph):
    hours = np.arange(1500)[:, None]
    clean = field.draw(1500, 0, 0.9) + 10 * np.cos(hours / 500) + 3 * np.sin(hours * np.pi / 12)
    new = np.arange(40) % 8 == 0
    given = hide(clean, new & (hours < 1500 - 72))
    model = SpaceTime(field.graph if with_graph else None, dictionary=False, correction=False)
    links = (field.graph.toarray()[:, new] > 0) & ~new[:, None]
    means = clean @ (links / links.sum(axis=0))
    means += (clean[:, new] - means)[-72:].mean(axis=0)
    filled = model.fit(given).fill(given)[:-72, new]
    # Without the graph, it must find in 72 rows the neighbours that the baseline is told.
    slack = 1 if with_graph else 1.1
    assert rmse(filled, clean[:-72, new]) < slack * rmse(means[:-72], clean[:-72, new])


def test_a_station_that_reads_higher_in_the_new_file_harms_no_fill(weather):
    odd = np.arange(365) // 7 % 2 == 1
    times, train, clean = np.flatnonzero(odd), weather[0][~odd], weather[0][odd]
    model = SpaceTime().fit(train, times=np.flatnonzero(~odd))
    given, shift = scattered(clean, 0.2), 10.0 * (np.arange(72) == 30)
    before, after = model.fill(given, times), model.fill(given + shift, times) - shift
    interpolated = Temporal().fit(train).fill(given, times)
    assert rmse(after[:, 30], clean[:, 30]) < rmse(interpolated[:, 30], clean[:, 30])
    assert rmse(after, clean) < 1.02 * rmse(before, clean)


@pytest.mark.parametrize("shape", [(12, 20, 0.3), (200, 3, 0.3), (200, 10, 0.95), (12, 3, 0.5)])
def test_with_little_data_it_is_no_worse_than_interpolation(shape):
    *size, share = shape
    errors = np.zeros(2)
    for seed in range(4):
        rng = np.random.default_rng(seed)
        clean = lfilter([1], [1, -0.95], rng.normal(size=size), axis=0)
        given = hide(clean, rng.random(size) < share)
        errors += [rmse(kind().fit(given).fill(given), clean) for kind in (SpaceTime, Temporal)]
    assert errors[0] < 1.02 * errors[1]


def test_a_counter_that_leaves_its_training_range_is_followed(field):
    rows = np.column_stack([field.draw(1100, 0, 0.9)[:, :4], np.arange(1100.0)])
    given = scattered(rows[1000:], 0.2)
    given[[0, -1]] = rows[[1000, -1]]
    np.testing.assert_allclose(SpaceTime().fit(rows[:100]).fill(given)[:, 4], rows[1000:, 4])


def test_bad_settings_are_named(corrected):
    rows = np.ones((5, 2))
    for call, message in [
        (lambda: SpaceTime().fit(np.zeros((2, SpaceTime.needs.max_nodes + 1))), "limited"),
        (lambda: SpaceTime(coordinates=[[0, 0]]).fit(rows), "1 rows, for 2 nodes"),
        (lambda: SpaceTime(coordinates=pd.DataFrame({"a": [0, 1]})).fit(rows), "latitude"),
        (lambda: SpaceTime(cycle=1).fit(rows), "cycle"),
        (lambda: corrected[0].fill_with_interval(corrected[1], coverage=90), "coverage"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
