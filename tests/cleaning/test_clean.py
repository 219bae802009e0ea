"""`clean` from end to end, and its page."""

import doctest
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphdl import clean, load, save
from graphdl.cleaning.page import write_page
from graphdl.cleaning.timeline import complete_timeline
from graphdl.errors import InputError
from tests.cleaning.test_faults import network
from tests.restoration.measures import noisy, rmse, scattered

NAMES = ["<script>a</script>", "$b_1$", "雨", "d", "e", "f"]


@pytest.fixture(scope="module")
def record():
    hours = pd.date_range("2024-03-29", periods=200, freq="h", tz="Europe/Paris", name="time")
    truth = pd.DataFrame(network(0, 200)[:, :6], hours, NAMES)
    given = pd.DataFrame(scattered(truth.to_numpy(), 0.1), hours, NAMES)
    given.iloc[[20, 70, 71], 3], given.iloc[90, 0] = -999, 27
    given = given.drop(hours[120:123])
    before = given.copy()
    result = clean(given)
    pd.testing.assert_frame_equal(given, before)
    return truth, given, result


def test_a_frame_comes_back_whole_with_its_labels(record):
    truth, given, result = record
    for table in (result.values, result.low, result.high, result.flags):
        assert table.index.equals(truth.index) and list(table) == NAMES
    assert result.flags.iloc[[20, 70, 71], 3].tolist() == ["mark"] * 3
    assert result.flags.iloc[90, 0] == "spike"
    assert (result.flags.iloc[120:123] == "gap").all(axis=None)
    kept = (result.flags == "").to_numpy()
    assert kept.sum() == given.count().sum() - 4
    values, low, high = (table.to_numpy() for table in (result.values, result.low, result.high))
    for table in (values, low, high):
        assert_array_equal(table[kept], truth.to_numpy()[kept])
    assert rmse(values[~kept], truth.to_numpy()[~kept]) < 0.5
    assert 0.75 < ((low <= truth) & (truth <= high)).to_numpy()[~kept].mean() < 1


def test_the_changes_the_summary_and_the_page_agree(record, tmp_path):
    truth, _, result = record
    changes = result.changes()
    assert len(changes) == (result.flags != "").sum().sum()
    [spike] = changes[changes["flag"] == "spike"].itertuples()
    assert (spike.time, spike.node, spike.reading) == (truth.index[90], NAMES[0], 27)
    assert spike.low < spike.estimate == result.values.iloc[90, 0] < spike.high
    assert "3 marks and 1 spike in 200 rows of 6 sensors" in result.summary()[0]
    write_page(result, tmp_path / "page.html", "<b>.csv")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert result.summary()[0] in page and "&lt;script&gt;a" in page
    assert "<script" not in page and "<b>.csv" not in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_the_model_fills_later_records(record, tmp_path):
    _, given, result = record
    save(result.model, tmp_path / "model.npz")
    later = given[130:]
    assert_allclose(load(tmp_path / "model.npz").fill(later), result.model.fill(later))


def test_arrays_flags_without_replacing_and_denoising():
    truth = network(1, 120)
    given = noisy(truth, 0.6)
    given[50, 0], given[60, 1], given[:, 9] = 40, np.inf, np.nan
    result = clean(np.ma.masked_invalid(given), denoise=True, replace=False)
    assert result.flags[50, 0] == "spike" and result.values[50, 0] == 40
    assert rmse(result.values[:, 2:9], truth[:, 2:9]) < 0.45
    assert np.isnan(result.values[:, 9]).all() and "coordinates" in result.summary()[-1]


def test_rows_return_in_the_order_given():
    index = pd.to_datetime("2024-01-01") + pd.to_timedelta([3, 0, 1, 2], "h")
    result = clean(pd.DataFrame({"a": [3, 0, np.nan, 2]}, index))
    assert result.values.index.equals(index)
    assert_allclose(result.values["a"], [3, 0, 1, 2], atol=0.2)


@pytest.mark.parametrize(
    "whole",
    [
        pd.date_range("2024-03-25", periods=12, freq="D", tz="Europe/Paris"),
        pd.date_range("2023-08-01", periods=12, freq="MS"),
        pd.date_range("2023-08-31", periods=12, freq="ME"),
        pd.period_range("2023-01", periods=12, freq="Q"),
        pd.timedelta_range(0, periods=12, freq="250ms"),
        pd.Index(np.arange(12.0)),
    ],
    ids=["days", "months", "month ends", "quarters", "durations", "steps"],
)
def test_absent_times_are_added(whole):
    kept = [11, 10, 9, 5, 4, 3, 1, 0]
    timeline = complete_timeline(whole[kept], 8, may_add=True)
    assert list(timeline.labels) == list(whole) and list(timeline.places) == kept


def test_no_times_are_added_to_an_irregular_record_or_in_a_vast_break():
    irregular = np.random.default_rng(0).exponential(size=50).cumsum()
    assert len(complete_timeline(irregular, 50, True).labels) == 50
    timeline = complete_timeline([0, 1, 3, 4, 10**12], 5, True)
    assert (list(timeline.labels), timeline.n_open_breaks) == ([0, 1, 2, 3, 4, 10**12], 1)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (pd.DataFrame({"a": [1, 2], "site": ["x", "y"]}), {}, "'site' does not hold numbers"),
        (pd.DataFrame({"t": pd.date_range("2024", periods=2), "a": 1}), {}, "frame's index"),
        (pd.DataFrame(), {}, "a row for each time"),
        (pd.DataFrame({"a": []}), {}, "a row for each time"),
        ([1.0, 2.0], {}, "a row for each time"),
        (np.full((5, 2), np.nan), {}, "no reading"),
        (np.ones((5, 2)), {"coverage": 90}, "coverage"),
        (np.ones((5, 2)), {"marks": [True]}, "marks"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(InputError, match=message):
        clean(frame, **options)


def test_the_manual_s_example_runs(tmp_path, monkeypatch):
    root = Path(__file__).parents[2]
    (tmp_path / "resources").symlink_to(root / "resources")
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(root / "docs" / "cleaning.md"), False, encoding="utf-8")
    assert result.attempted and not result.failed
