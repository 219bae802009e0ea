"""The workflow's models, used from Python."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphdl import LeastSquares, Temporal, Wiener
from graphdl.errors import InputError
from graphdl.models import Scaling, SignalModel, TableModel


def table_model(errors=None):
    rng = np.random.default_rng(0)
    features = np.column_stack([rng.normal(size=50), rng.integers(2, size=50)])
    target = features @ [2, 10]
    encodings = [{"name": "size"}, {"name": "hue", "categories": ["a", "b"], "indicators": ["b"]}]
    schema = {"features": ["size", "hue=b"], "named": True, "encodings": encodings}
    scalings = [Scaling.fit(values, "standard") for values in (features, target)]
    estimator = LeastSquares().fit(scalings[0].apply(features), scalings[1].apply(target))
    return TableModel("lr", estimator, schema, *scalings, errors)


def test_a_table_model_matches_columns_by_name():
    model, frame = table_model(), pd.DataFrame({"note": "x", "hue": ["B ", "a"], "size": [1, 2]})
    assert_allclose(model.predict(frame), [12, 4])
    assert_allclose(model.predict(pd.DataFrame({"hue=b": [1], "size": [3]})), [16])
    masked = np.ma.array([[5.0, 1]], mask=[[True, False]])
    assert_array_equal(model.predict(masked), model.predict([[np.nan, 1]]))
    with pytest.raises(InputError, match="no label 'size'"):
        model.predict(frame.rename(columns={"size": "Size"}))
    with pytest.raises(InputError, match="rows of 2"):
        model.predict([[1.0]])


def test_an_interval_is_a_quantile_of_the_validation_errors():
    model = table_model(np.arange(19.0, 0, -1))
    assert_allclose(model.interval([[1, 0]]), [[2 - 18], [2 + 18]])
    assert_allclose(model.interval([[1, 0]], 0.5), [[2 - 10], [2 + 10]])
    for coverage, message in [(0.99, "too few"), (90, "coverage must")]:
        with pytest.raises(InputError, match=message):
            model.interval([[1, 0]], coverage)
    with pytest.raises(InputError, match="no validation errors"):
        table_model().interval([[1, 0]])


def test_a_signal_model_matches_columns_by_name_and_keeps_to_bounds():
    rng = np.random.default_rng(0)
    values = np.minimum(rng.normal(95, 5, (200, 1)) + rng.normal(size=(200, 3)) * [1, 2, 3], 100)
    schema = {"nodes": ["7", "8", "9"], "named": True}
    model = SignalModel("wiener", Wiener().fit(values / 171.3), schema, 171.3)
    values[::2, 0] = np.nan
    shuffled = pd.DataFrame(values, columns=[7, 8, 9])[[9, 7, 8]]
    assert_array_equal(model.fill(shuffled), model.fill(values)[:, [2, 0, 1]])
    assert_array_equal(model.denoise(shuffled, 1), model.denoise(values, 1)[:, [2, 0, 1]])
    assert model.fill(values).max() == 100
    with pytest.raises(InputError, match="no label '8'"):
        model.fill(shuffled[[9, 7]])
    with pytest.raises(InputError, match="model has no label 'extra'"):
        model.fill(shuffled.assign(extra=1.0))


def test_a_signal_model_uses_the_times_of_a_frame():
    schema = {"nodes": ["a"], "named": True, "step_seconds": 3600.0}
    model = SignalModel("temporal", Temporal().fit([[0.0]]), schema, 2.0)
    index = pd.to_datetime(["2024-01-01 04:00", "2024-01-01 00:00", "2024-01-01 01:00"])
    assert_allclose(model.fill(pd.DataFrame({"a": [8, 0, np.nan]}, index)).ravel(), [8, 0, 2])
