"""Labels, times, masks, wild readings, units and bounds, in every estimator of signals."""

import subprocess
import sys
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graphdl import KSVD, SDL, AdaptiveSDL, HaarDictionary, Temporal, Tikhonov, Wiener, load, save
from graphdl.errors import InputError
from graphdl.ranges import Ranges, angle_nodes
from tests.restoration.measures import noisy, rmse, scattered

NAMES = [f"s{node}" for node in range(40)]
QUICK = {"max_iter": 3, "random_state": 0}


def hours(count, **options):
    return pd.date_range("2024-03-01", periods=count, freq="h", **options)


def test_training_and_coding_do_not_import_the_denoiser():
    program = """
import sys, numpy, graphdl, graphdl.models
signals = numpy.random.default_rng(0).random((30, 5))
for model in graphdl.KSVD(), graphdl.AdaptiveSDL():
    model.fit(signals).approximation_errors(signals, [1])
print([name for name in sys.modules if "graphdl.restoration" in name])
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "[]\n", run.stderr


def test_a_saved_dictionary_holds_no_training_rows(field, tmp_path):
    model = AdaptiveSDL(blend=0.5, **QUICK).fit(field.draw(50, 0))
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert not hasattr(loaded, "training_rows_")
    assert loaded.learned_parameters_ == model.learned_parameters_
    given, other = scattered(field.draw(5, 1), 0.3), field.draw(50, 2) + 5
    assert_allclose(loaded.fit(other).fill(given), clone(model).fit(other).fill(given))


@pytest.mark.parametrize("kind", [Tikhonov, HaarDictionary])
@pytest.mark.parametrize("make", [lambda frame: frame, networkx.from_pandas_adjacency])
@pytest.mark.parametrize("names", [NAMES, list(range(1001, 1041))])
def test_a_labelled_graph_is_matched_by_name(kind, make, names, field, tmp_path):
    train = pd.DataFrame(field.draw(40, 0), columns=names)
    given = pd.DataFrame(scattered(field.draw(5, 1), 0.3), columns=names)
    order = np.random.default_rng(0).permutation(40)
    graph = make(pd.DataFrame(field.graph.toarray(), names, names).iloc[order, order])
    expected, model = kind(field.graph).fit(train).fill(given), kind(graph).fit(train)
    assert model.graph is graph
    assert_allclose(model.fill(given), expected)
    save(model, tmp_path / "model.npz")
    assert_allclose(clone(load(tmp_path / "model.npz")).fit(train).fill(given), expected)
    with pytest.raises(InputError, match="same order"):
        model.fill(given[names[::-1]])
    with pytest.raises(InputError, match="no label '7'"):
        kind(graph).fit(train.set_axis([type(names[0])(7), *names[1:]], axis=1))


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_real_times_count_and_rows_return_in_the_order_given(zone):
    minutes = np.array([180, 0, 121, 60, 120, 179, 240])
    index = hours(1, tz=zone)[0] + pd.to_timedelta(minutes, "min")
    truth = pd.DataFrame({"a": minutes / 6, "b": 1.0}, index)
    given = truth.mask(np.outer(minutes == 121, [True, False]))
    model = Temporal().fit(given)
    assert_allclose(model.fill(given), truth)
    plain = given.reset_index(drop=True)
    for times in (index, index.to_series(), list(index), index - index[0], minutes):
        assert_allclose(model.fill(plain, times), truth)
    with pytest.raises(InputError, match="row 1 repeats"):
        model.fill(given.iloc[[0, 0, 2]])
    assert Wiener().fit(given).fill(given.iloc[[0, 0, 2]]).shape == (3, 2)


@pytest.mark.parametrize("model", [Wiener(), Temporal(), KSVD(**QUICK)], ids=repr)
def test_masked_entries_are_gaps(model, field):
    given = scattered(field.draw(40, 0).round(), 0.2)
    masked = np.ma.array(np.nan_to_num(given, nan=17).astype(int), mask=np.isnan(given))
    assert_array_equal(clone(model).fit(masked).fill(masked), model.fit(given).fill(given))
    assert abs(model.transform(masked) - model.transform(given)).max() == 0


@pytest.mark.parametrize(
    "model", [Wiener(), Tikhonov(), AdaptiveSDL(blend=0.5, **QUICK), SDL(**QUICK)], ids=repr
)
def test_one_wild_reading_spoils_nothing(model, field):
    train, clean = field.draw(750, 0), field.draw(100, 1)
    given = scattered(clean, 0.3)
    error = rmse(clone(model).fit(train).fill(given), clean)
    train[100, 7] = 9999
    assert rmse(model.fit(train).fill(given), clean) < 1.1 * error
    wild, gap = given.copy(), given.copy()
    wild[3, 5], gap[3, 5] = -999, np.nan
    expected = model.fill(gap)
    expected[3, 5] = -999
    assert_allclose(model.fill(wild), expected)
    assert np.nanmax(abs(model.denoise(wild, 0.3) - wild)) < 2


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, shape: rng.lognormal(0, 2, shape),
        lambda rng, shape: rng.standard_t(3, shape),
        lambda rng, shape: rng.poisson(0.2, shape).astype(float),
        lambda rng, shape: rng.gamma(0.1, 10, shape).round(1),
        lambda rng, shape: rng.normal(size=shape) * np.where(rng.random(shape) < 0.01, 1e3, 1),
    ],
    ids=["lognormal", "student", "counts", "rain", "sparse"],
)
def test_heavy_tails_are_neither_wild_nor_angles(draw):
    for seed in range(5):
        signals = draw(np.random.default_rng(seed), (500, 30))
        assert Ranges.learn(signals)[1] is signals
        assert not angle_nodes(signals * 360 / signals.max(axis=0)).any()


def test_a_new_level_is_not_wild_and_one_cold_node_has_no_floor(field):
    signals = field.draw(200, 0)
    assert Temporal().fit(signals[:, :1]).fill([[500], [np.nan], [502]])[1, 0] == 501
    signals[:, 0] -= signals[:, 0].min()
    assert np.isinf(Ranges.learn(signals)[0].floor).all()


def test_an_event_that_several_nodes_share_is_not_wild(field):
    signals = field.draw(200, 0)
    signals[50, :5] += 100
    assert Ranges.learn(signals)[1] is signals


@pytest.mark.parametrize("model", [Wiener(), Tikhonov()], ids=repr)
def test_a_fill_does_not_depend_on_other_nodes_units(model, field):
    train, given = scattered(field.draw(100, 0), 0.1), scattered(field.draw(20, 1), 0.3)
    units = np.resize([1, 1000], 40)
    mixed = clone(model).fit(train * units).fill(given * units)
    assert_allclose(mixed / units, model.fit(train).fill(given), rtol=1e-6)


@pytest.mark.parametrize("kind", [KSVD, SDL, AdaptiveSDL])
def test_a_dictionary_fills_small_nodes_better_than_their_mean(kind, field):
    units = np.resize([1, 1000], 40)
    train, clean = field.draw(100, 0) * units, field.draw(50, 1) * units
    given = scattered(clean, 0.3)
    filled = kind(**QUICK).fit(train).fill(given)
    means = np.where(np.isnan(given), train.mean(axis=0), given)
    assert rmse(filled[:, ::2], clean[:, ::2]) < 0.7 * rmse(means[:, ::2], clean[:, ::2])


@pytest.mark.parametrize("model", [KSVD(**QUICK), SDL(**QUICK), Wiener()], ids=repr)
def test_denoising_with_a_huge_offset(model, field):
    clean = field.draw(50, 1) + 1e9
    model.fit(field.draw(200, 0) + 1e9)
    assert rmse(model.denoise(noisy(clean, 1), 1), clean) < 0.75
    assert rmse(model.denoise(noisy(clean, 1)), clean) < 0.75


@pytest.mark.parametrize("model", [Wiener(), Tikhonov(), KSVD(**QUICK)], ids=repr)
def test_estimates_keep_to_natural_bounds_only(model, field):
    weather = field.draw(300, 0) - field.mean
    for values, low, high in [
        (np.maximum(3 * weather, 0).round(1), 0, np.inf),
        (np.random.default_rng(0).poisson(4 * np.exp(1.5 * weather)).astype(float), 0, np.inf),
        (np.minimum(90 + 10 * weather, 100).round(), -np.inf, 100),
    ]:
        model.fit(values)
        for estimates in (model.fill(scattered(values, 0.4)), model.denoise(noisy(values, 1), 1)):
            assert low <= estimates.min() and estimates.max() <= high
    temperatures = (8 + 2 * weather).round()
    model.fit(temperatures)
    for record in (-10, 26):
        filled = model.fill(scattered(np.full((1, 40), float(record)), 0.2))
        assert ((filled < min(temperatures.min(), 0)) | (filled > temperatures.max())).all()


@pytest.mark.parametrize("model", [Wiener(), Tikhonov(), Temporal()], ids=repr)
@pytest.mark.parametrize(("prevailing", "start"), [(0, 0), (180, -180)])
def test_directions_are_filled_round_the_circle(model, prevailing, start, field, tmp_path):
    clean = field.draw(200, 0, persistence=0.9)[:, :8] - field.mean[:8]
    clean = (prevailing + 15 * clean - start) % 360 + start
    given = scattered(clean, 0.2)
    save(model.fit(given), tmp_path / "model.npz")
    filled = load(tmp_path / "model.npz").fill(given)
    assert abs((filled - clean + 180) % 360 - 180).max() < 45
    assert start <= filled.min() and filled.max() <= start + 360
    with pytest.raises(InputError, match="angles"):
        KSVD(**QUICK).fit(given).fill(given)


def test_pipelines_searches_and_frames_as_output(field):
    frame = pd.DataFrame(scattered(field.draw(60, 0), 0.2), hours(60), NAMES)
    for filler in (Wiener(), Temporal()):
        pipeline = make_pipeline(StandardScaler(), filler, KSVD(8, **QUICK))
        codes = pipeline.set_output(transform="pandas").fit_transform(frame)
        assert codes.shape == (60, 8) and codes.index.equals(frame.index)
        filled = filler.fit_transform(frame)
        pd.testing.assert_frame_equal(filled, frame.fillna(filled))
        assert_array_equal(filled, filler.fill(frame))
        assert filled.notna().all(axis=None)
    search = GridSearchCV(Tikhonov(), {"graph": [np.zeros((40, 40)), field.graph]}, cv=2)
    assert search.fit(frame).best_index_ == 1


@pytest.mark.parametrize("model", [Wiener(), Tikhonov(), AdaptiveSDL(blend=0.5, **QUICK)], ids=repr)
def test_another_season_is_not_taken_for_noise(model):
    path = Path(__file__).parents[2] / "resources" / "weather" / "temperatures.csv"
    weather = pd.read_csv(path, index_col=0, parse_dates=True)
    summer, winter = weather[weather.index.month.isin(range(5, 10))], weather[:59]
    model.fit(summer)
    for noise_sd, most in [(0.5, 1.05), (3, 0.97)]:
        given = noisy(winter, noise_sd)
        assert rmse(model.denoise(given), winter) < most * rmse(given, winter)
