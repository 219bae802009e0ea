"""The parts of SpaceTime, each against a literal version or a known answer."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

from graphdl.data.gap_benchmarks import BENCHMARKS, hangzhou_mask
from graphdl.restoration.autoregression import Autoregression
from graphdl.restoration.filler import network
from graphdl.restoration.filler.cycle import find_period
from graphdl.restoration.filler.groups import most_alike, partition
from graphdl.restoration.filler.scaling import Scaling
from graphdl.restoration.filler.tensor import complete, from_own_cycles
from graphdl.restoration.filler.trials import trial_gaps
from graphdl.restoration.filler.windows import Windows
from tests.literal.lrtc import lrtc_tnn
from tests.restoration.measures import rmse, scattered

DATA = Path(os.environ.get("GRAPHDL_DATA", "absent"))


def test_autoregression_is_the_dense_conditional_mean(field):
    covariance, times = field.covariance[:6, :6], np.array([0, 1, 2, 4, 5, 30, 31.0])
    joint = np.kron(0.8 ** np.abs(times[:, None] - times), covariance)
    given = scattered(np.random.default_rng(0).normal(size=(7, 6)), 0.5)
    seen = ~np.isnan(given.ravel())
    expected = joint[:, seen] @ np.linalg.solve(joint[np.ix_(seen, seen)], given.ravel()[seen])
    for lag in (1, 3):
        process = Autoregression.matching(covariance, 2 * (1 - 0.8**lag) * covariance, lag)
        np.testing.assert_allclose(process.fill(given, times).ravel(), expected, atol=2e-3)
    drawn = process.draw(np.arange(20_000.0), np.random.default_rng(0))
    np.testing.assert_allclose(drawn[1:].T @ drawn[:-1] / len(drawn), 0.8 * covariance, atol=0.06)


@pytest.mark.parametrize(("exponent", "power"), [(1, 1), (2, 0.5), (4, 0.25)])
def test_the_transform_undoes_a_power_and_can_be_undone(exponent, power):
    walks = lfilter([0.3], [1, -0.95], np.random.default_rng(0).normal(size=(3000, 5)), axis=0)
    signals = (walks - walks.min(axis=0)) ** exponent
    scaling = Scaling.of(signals, transform=True)
    assert scaling.power == power
    rows = signals[:50] - 1
    np.testing.assert_allclose(
        scaling.readings(scaling.scores(rows), np.arange(5)), rows, atol=1e-5 * signals.std()
    )


@pytest.mark.parametrize("period", [1, 7, 24, 108])
@pytest.mark.parametrize("share", [0.0, 0.7])
def test_a_cycle_is_found_from_the_values_and_none_is_invented(period, share):
    for seed in range(3):
        rng, times = np.random.default_rng(seed), np.arange(2000.0)
        noise = lfilter([0.3], [1, -0.95], rng.normal(size=(2000, 8)), axis=0)
        course = 2 * np.exp(-((times % period / period - 0.4) ** 2) / 0.02)[:, None]
        scores = scattered(noise + course - course.mean(), share)
        assert find_period(scores, times, []) == period


def test_a_tensor_of_low_rank_is_recovered():
    rng = np.random.default_rng(0)
    tensor = np.einsum("ir,jr,kr->ijk", *(rng.normal(size=(n, 2)) for n in (12, 20, 15)))
    gaps = rng.random(tensor.shape) < 0.5
    assert rmse(complete(np.where(gaps, 0, tensor), gaps), tensor) < 0.02 * tensor.std()


def test_an_unread_day_is_as_busy_as_at_the_nodes_that_resemble_its_own():
    rng = np.random.default_rng(0)
    courses, busyness = rng.random((1, 30, 12)) ** 2, rng.uniform(0.5, 2, (10, 1, 2))
    courses[:, 0] = 0
    tensor = 5 + courses * busyness.repeat(6, axis=2)
    gaps = np.zeros(tensor.shape, bool)
    gaps[3, :, 0] = gaps[7, :, 11] = True
    estimates = from_own_cycles(np.where(gaps, tensor.mean(axis=0), tensor), gaps)
    assert rmse(estimates[gaps], tensor[gaps]) < 0.03 * tensor.std()


def test_windows_restore_a_travelling_wave_that_interpolation_misses():
    times = np.arange(1300.0)
    wave = np.sin(1.1 * times[:, None] + np.arange(8)).astype(np.float32)
    gaps = np.random.default_rng(0).random((100, 8)) < 0.1
    start = np.where(gaps, (wave[1199:1299] + np.roll(wave, -1, 0)[1200:]) / 2, wave[1200:])
    windows = Windows.learn(wave[:1200], times[:1200], np.arange(8))
    refilled = windows.refill(start, gaps, times[1200:])
    assert rmse(refilled, wave[1200:]) < 0.5 * rmse(start, wave[1200:])


def test_the_networks_gradient_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    weights = [0.3 * rng.normal(size=shape) for shape in ((4, 6), (6, 5))]
    model = network.Network(0, 1, 1.0, weights, [np.zeros(6), np.zeros(5)])
    inputs, terms, targets = (rng.normal(size=size) for size in ((50, 4), (50, 3), 50))
    importance = rng.random(50)

    def forward():
        outputs = np.maximum(inputs @ weights[0], 0) @ weights[1]
        return targets - (outputs[:, 2:] * terms).sum(axis=1), 2 * np.exp(outputs[:, :2])

    first_misses, first_widths = forward()

    def loss():
        """Each of the two parts takes the other's output as given."""
        misses, widths = forward()
        huber = importance * np.hypot(misses, network.BEND * first_widths.sum(axis=1))
        excess = np.log(np.column_stack([-first_misses, first_misses]).clip(1e-9) / widths)
        return np.mean(huber + (excess * ((excess > 0) - network.TAIL)).sum(axis=1))

    gradients, before = model.gradients(inputs, terms, targets, importance), loss()
    for matrix, gradient in zip(weights, gradients, strict=False):
        direction = 1e-7 * rng.normal(size=matrix.shape)
        matrix += direction
        assert loss() - before == pytest.approx(np.vdot(gradient, direction), rel=1e-3)
        matrix -= direction


def test_trial_gaps_copy_the_files_own_blackouts():
    rng = np.random.default_rng(0)
    gaps = np.broadcast_to(np.repeat(rng.random(200) < 0.3, 6)[:, None], (1200, 10))
    hidden = np.array([trial_gaps(gaps, np.eye(10), 1, rng) for _ in range(10)])
    assert not (hidden & gaps).any()
    assert hidden.all(axis=2).sum() * 10 > 0.7 * hidden.sum() > 0


def test_groups_follow_the_correlations():
    rng = np.random.default_rng(0)
    kinds = rng.permutation(60) % 3
    rows = rng.normal(size=(300, 3))[:, kinds] + 0.5 * rng.normal(size=(300, 60))
    groups = partition(most_alike(rows, 5)[0], 20)
    assert sorted(sorted(set(kinds[group])) for group in groups) == [[0], [1], [2]]


def test_a_blackout_hides_six_consecutive_steps_of_all_stations():
    mask = hangzhou_mask((4, 108, 25), "blackouts", 0.3, seed=1000)
    rows = mask.transpose(2, 1, 0).reshape(450, 24)
    np.testing.assert_array_equal(rows.T, [np.random.RandomState(1000).rand(450) > 0.3] * 24)


@pytest.mark.skipif(not (DATA / "hangzhou").exists(), reason="needs GRAPHDL_DATA")
def test_the_benchmarks_score_the_published_cells_and_show_none_of_them():
    for benchmark in BENCHMARKS.values():
        cases = benchmark.cases(DATA)
        assert tuple(case.name for case in cases) == benchmark.case_names
        for case in cases:
            assert np.isnan(case.given[case.scored]).all()
            assert np.isfinite(case.truth[case.scored]).all()
    [case] = BENCHMARKS["aqi36"].cases(DATA)
    assert case.scored.sum() == 20_434
    assert case.scored[np.isnan(case.given).all(axis=1)].sum() == 4961
    assert not np.isin(case.times, case.train_times).any()


@pytest.mark.skipif(not (DATA / "hangzhou").exists(), reason="needs GRAPHDL_DATA")
def test_the_published_method_gives_its_published_figures_on_our_mask():
    benchmark = BENCHMARKS["hangzhou"]
    case = benchmark.cases(DATA)[3]
    filled = lrtc_tnn(case.given.reshape(25, 108, 80)).reshape(case.given.shape)
    scores = [case.score(filled, metric) for metric in benchmark.metrics]
    assert scores == pytest.approx(benchmark.published[0].figures[case.name], abs=0.006)
