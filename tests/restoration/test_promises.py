"""What every method of restoration promises."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphdl
from graphdl.errors import InputError
from tests.restoration.measures import noisy, rmse, scattered

LEARNED = ["KSVD", "SDL", "DGRDL", "GEMS", "PolynomialDictionary", "AdaptiveSDL"]
DENOISERS = [*LEARNED, "HaarDictionary", "FourierDictionary", "PCADictionary", "Wiener", "Tikhonov"]
OWN = ["KSVD", "AdaptiveSDL", "Wiener", "Tikhonov", "Temporal", "SpaceTime"]


def make(name):
    options = {"max_iter": 2, "random_state": 0} if name in LEARNED else {}
    return getattr(graphdl, name)(**options)


@pytest.fixture(scope="module")
def fitted(field):
    models = {}

    def fit(name):
        if name not in models:
            models[name] = make(name).fit(scattered(field.draw(200, 0, persistence=0.5), 0.05))
        return models[name]

    return fit


@parametrize_with_checks([make(name) for name in OWN[1:]])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", DENOISERS)
def test_denoising_never_harms_and_helps_from_a_quarter(name, fitted, field):
    model, clean = fitted(name), field.draw(100, 1)
    for level in (1e-6, 0.01, 0.1, 0.25, 0.5, 1, 10):
        given = noisy(clean, level * clean.std())
        ratio = rmse(model.denoise(given, level * clean.std()), clean) / rmse(given, clean)
        assert ratio < (1 if level >= 0.25 else 1.02)
        if level >= 0.5:
            assert model.estimate_noise(given) == pytest.approx(level * clean.std(), rel=0.25)
            assert rmse(model.denoise(given), clean) < rmse(given, clean)


@pytest.mark.parametrize("name", ["KSVD", "SDL", "HaarDictionary", "AdaptiveSDL"])
def test_a_dictionary_does_not_harm_signals_unlike_its_own(name, fitted):
    clean = np.random.default_rng(0).normal(0, 2, (200, 40)) + fitted(name).mean_
    for noise_sd in (0.1, 0.5, 2):
        given = noisy(clean, noise_sd)
        assert rmse(fitted(name).denoise(given, noise_sd), clean) < 1.02 * rmse(given, clean)


@pytest.mark.parametrize("name", ["KSVD", "AdaptiveSDL", "Wiener", "Tikhonov"])
def test_denoising_with_gaps(name, fitted, field):
    model, clean = fitted(name), field.draw(100, 1)
    given = scattered(noisy(clean, 1.0), 0.4)
    given[0] = np.nan
    result = model.denoise(given, 1.0)
    np.testing.assert_array_equal(np.isnan(result), np.isnan(given))
    assert rmse(result, clean) < 0.7
    assert model.estimate_noise(given) == pytest.approx(1.0, rel=0.15)
    assert model.estimate_noise(given[:1]) == 0
    assert 0.4 < model.estimate_noise(given[1:2]) < 2
    np.testing.assert_array_equal(model.denoise(given, 0), given)
    np.testing.assert_allclose(model.denoise(given[5:6], 1.0), result[5:6], rtol=1e-6)


@pytest.mark.parametrize("name", [*DENOISERS, "Temporal", "SpaceTime"])
def test_filling_keeps_readings_beats_the_mean_and_survives_saving(name, fitted, field, tmp_path):
    clean = field.draw(60, 1, persistence=0.8).astype(np.float32)
    given = scattered(clean, 0.3)
    given[7], given[:, 3] = np.nan, np.nan
    given.flags.writeable = False
    filled, gaps = fitted(name).fill(given), np.isnan(given)
    assert filled.dtype == np.float32
    assert np.isfinite(filled).all()
    np.testing.assert_array_equal(filled[~gaps], clean[~gaps])
    assert rmse(filled, clean) < 0.8 * rmse(np.where(gaps, field.mean, clean), clean)
    graphdl.save(fitted(name), tmp_path / "model.npz")
    np.testing.assert_allclose(graphdl.load(tmp_path / "model.npz").fill(given), filled, rtol=1e-6)


@pytest.mark.parametrize("name", OWN)
@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_the_unit_does_not_matter(name, scale, field):
    train, given = field.draw(40, 0)[:, :10], scattered(field.draw(10, 1)[:, :10], 0.3)
    plain, scaled = make(name).fit(train), make(name).fit(scale * train)
    np.testing.assert_allclose(scaled.fill(scale * given) / scale, plain.fill(given), rtol=1e-4)
    if name in DENOISERS:
        result = scaled.denoise(scale * noisy(given, 1)) / scale
        np.testing.assert_allclose(result, plain.denoise(noisy(given, 1)), rtol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", OWN)
@pytest.mark.parametrize(
    "train",
    [
        np.zeros((9, 3)),
        np.full((9, 3), 0.1),
        np.arange(3.0)[None],
        np.arange(9.0)[:, None],
        np.arange(9.0)[:, None] * [1, 0, np.nan],
        np.where(np.eye(9, 3), np.arange(3.0), np.nan),
    ],
    ids=["zero", "constant", "one row", "one node", "dead nodes", "nearly empty"],
)
def test_degenerate_training_data_give_finite_answers(name, train):
    model = make(name).fit(train)
    given = noisy(np.ones((6, train.shape[1])), 1)
    assert np.isfinite(model.fill(scattered(given, 0.5))).all()
    if name in DENOISERS:
        assert np.isfinite(model.denoise(given)).all()
        assert np.isfinite(model.denoise(given, 0.5)).all()


@pytest.mark.parametrize("name", OWN)
def test_bad_input_is_named(name, fitted, field):
    model, signals = fitted(name), field.draw(3, 1)
    for call, message in [
        (lambda: model.fill(signals[:, 1:]), "39 features"),
        (lambda: model.fill(signals * np.inf), "infinity"),
        (lambda: model.fill(signals, [0, 1]), "times must be 3"),
        (lambda: model.fill(signals, [0, 2, 2]), "row 2"),
        (lambda: make(name).fit(signals * np.nan), "nothing but NaN"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    for noise_sd in (-1, np.nan, np.inf, "2") if name in DENOISERS else ():
        with pytest.raises(InputError, match="noise_sd"):
            model.denoise(signals, noise_sd)
    with pytest.raises(NotFittedError):
        make(name).fill(signals)
