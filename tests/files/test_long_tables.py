"""Tables with a row for each time and sensor."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from graphdl.data.networks import read_network
from graphdl.data.signals import read_signals
from graphdl.errors import InputError
from tests.files.forms import HOURS, hourly, timed


def long(frame, names=None):
    named = frame.set_axis(names or frame.columns, axis=1)
    return named.melt(var_name="who", value_name="level", ignore_index=False)


def test_two_quantities_are_named_and_one_is_chosen(case):
    with pytest.raises(InputError, match=r"2 quantities: 'T', 'U'; choose one with --value"):
        read_signals(case("long-stations.csv"))
    signals = read_signals("long-stations.csv", value="T")
    given = pd.read_csv("long-stations.csv", sep=";")
    assert_array_equal(signals.values, given.pivot(index="AAAAMMJJHH", columns="NUM_POSTE")["T"])
    places = read_network(signals.schema, coordinates="long-stations.csv").coordinates
    assert places[:, 0].tolist() == [45.0, 45.1, 45.2]
    by_name = read_signals("long-stations.csv", value="U", node="NOM_USUEL", ignore="birch")
    assert by_name.schema["nodes"] == ["alder", "cedar"]


def test_sensors_that_report_seconds_apart(case):
    signals = read_signals(case("long-states.csv"))
    assert_array_equal(signals.values.T.ravel(), pd.read_csv("long-states.csv").state)
    assert_array_equal(signals.timestamps, pd.date_range("2023-05-13", periods=40, freq="h"))


@pytest.mark.parametrize("names", [list("abc"), [1, 2, 3]])
@pytest.mark.parametrize("order", ["by sensor", "by time", "newest first"])
@pytest.mark.parametrize("form", ["iso", "compact", "date and hour", "four columns", "unix"])
def test_any_order_and_any_form_of_time(write, form, order, names):
    frame = hourly()
    frame.iloc[[3, 50], 1] = np.nan
    rows = long(frame, names).dropna()
    if order != "by sensor":
        rows = rows.sort_index(ascending=order == "by time", kind="stable")
    signals = read_signals(write(timed(rows, form).to_csv(index=False)))
    assert_array_equal(signals.values, frame)
    assert_array_equal(signals.timestamps, HOURS)


def test_shuffled_rows_with_a_row_number_and_a_flag(write):
    rows = long(hourly()).sample(frac=1, random_state=0).reset_index(names="at")
    rows = rows.assign(unit="°C", qc=np.arange(360) % 7 // 6)
    signals = read_signals(write(rows.to_csv(index_label="id")))
    assert_array_equal(signals.values, hourly()[signals.schema["nodes"]])


def test_two_spellings_are_one_sensor_unless_both_report(write):
    text = long(hourly()).to_csv()
    assert read_signals(write(text.replace(",a,", ",A ,", 1))).schema["nodes"] == list("abc")
    assert read_signals(write(text.replace(",b,", ",A,"))).schema["nodes"] == list("aAc")


def test_jittered_reports_of_two_quantities_are_not_two_nodes(write):
    rows = long(hourly()).assign(other=lambda rows: rows.level * 2)
    rows.index += pd.to_timedelta(np.random.default_rng(0).uniform(-40, 40, 360).round(3), unit="s")
    with pytest.raises(InputError, match="--value"):
        read_signals(write(rows.to_csv()))
    assert_array_equal(read_signals("data.csv", value="level").values, hourly())


def test_a_second_column_may_tell_the_series_apart(write):
    rows = pd.concat([long(hourly()).assign(what="T"), long(hourly() + 50).assign(what="RH")])
    with pytest.raises(InputError, match="repeat --node"):
        read_signals(write(rows.to_csv()))
    signals = read_signals("data.csv", node=["who", "what"])
    assert signals.schema["nodes"] == ["a T", "b T", "c T", "a RH", "b RH", "c RH"]


@pytest.mark.parametrize("uneven", [False, True])
def test_a_wide_file_with_a_column_of_words_stays_wide(write, uneven):
    frame, rng = hourly(), np.random.default_rng(0)
    if uneven:
        frame.index = HOURS[0] + pd.to_timedelta(
            rng.exponential(60, 120).cumsum().round(2), unit="m"
        )
    words = frame.assign(sky=rng.choice(["sun", "rain"], 120), shift=["x", "y", "z"] * 40)
    assert_array_equal(read_signals(write(words.to_csv())).values, frame)
