"""The time is found by its values, and other columns that are no readings are set aside."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphdl.data.signals import read_signals
from graphdl.data.tables import read_table
from graphdl.errors import InputError
from tests.files.forms import HOURS, TIME_FORMS, hourly, timed

TREES = ["alder", "birch", "cedar", "elm", "fir", "hazel"]


@pytest.mark.parametrize(
    ("name", "n_nodes", "start", "step"),
    [
        ("time-compact-date.txt", 6, "2022-01-01", "D"),
        ("time-compact-hour.csv", 6, "2023-05-13", "h"),
        ("time-date-and-hour.csv", 6, "2023-05-13 01:00", "h"),
        ("time-dotted.csv", 6, "2023-05-13", "h"),
        ("time-after-constant-times.csv", 6, "2023-05-13", "h"),
        ("time-newest-first-duplicate.csv", 6, "2023-05-13", "h"),
        ("time-hour-24.csv", 6, "2023-05-13 01:00", "h"),
        ("time-zone-names.csv", 6, "2023-11-03 06:00", "h"),
        ("time-month-first.txt", 3, "2021-07-07 10:00", "h"),
        ("extra-flags.csv", 3, "2023-05-13", "h"),
        ("extra-counter.dat", 6, "2023-05-13", "h"),
        ("header-logger.dat", 6, "2023-05-13", "h"),
    ],
)
def test_files_of_loggers_and_services_give_the_same_readings(case, name, n_nodes, start, step):
    signals = read_signals(case(name))
    expected = pd.read_csv(case("time-hour-24.csv"))[TREES[:n_nodes]]
    assert_array_equal(signals.values, expected)
    assert_array_equal(signals.timestamps, pd.date_range(start, periods=120, freq=step))
    assert_array_equal(signals.times, np.arange(120))


def test_comments_and_a_row_of_formats_are_skipped(case):
    signals = read_signals(case("header-comments.rdb"))
    assert signals.schema["nodes"] == ["11_00060", "12_00065"]
    assert signals.values[0].tolist() == [121, 12.91] and len(signals.values) == 120


def test_four_columns_show_a_break(case):
    signals = read_signals(case("time-in-four-columns.csv"))
    assert sorted(np.diff(signals.times))[-2:] == [1, 49]


def test_a_copied_row_is_named(case):
    notes = read_signals(case("time-newest-first-duplicate.csv")).notes
    assert "Counted once, as a copy of an earlier row: row 63." in notes


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("form", TIME_FORMS)
def test_the_time_is_found_under_any_name(write, form, newest_first):
    frame = hourly().drop(HOURS[30:33])
    signals = read_signals(
        write(timed(frame, form)[:: -1 if newest_first else 1].to_csv(index=False))
    )
    assert_array_equal(signals.values, frame)
    assert_array_equal(signals.timestamps, frame.index)
    assert signals.times.tolist() == [*range(30), *range(33, len(HOURS))]


@pytest.mark.parametrize(
    "times", [np.cumsum(np.tile([1, 1, 0.25, 1, 1.5], 20)), np.arange(100) * 0.02 + 7]
)
def test_numbers_that_rise_steadily_are_the_time(write, times):
    frame = hourly()[:100]
    signals = read_signals(write(frame.set_axis(times).to_csv(index_label="Zeit")))
    assert_array_equal(signals.values, frame)
    assert_allclose(signals.times, (times - times[0]) / np.median(np.diff(times)))


ABOVE = {
    "many lines of keys": "".join(f"Key {number},{number}\n" for number in range(100)),
    "comments as wide as the table": "#type,text,double,long\n#default,,,\n",
    "a logger's long line": '"TOA5","meadow","CR1000","one","Std","CPU","two","Hourly"\n',
    "a quote in a comment": '# a 6" pipe\n' * 3,
}


@pytest.mark.parametrize("above", ABOVE)
def test_what_stands_above_the_table_is_skipped(write, above):
    signals = read_signals(write(ABOVE[above] + hourly().to_csv(index_label="time")))
    assert signals.schema["nodes"] == list("abc")
    assert_array_equal(signals.values, hourly())


def test_a_time_of_day_alone_shows_breaks(write):
    text = hourly().drop(HOURS[22:26]).to_csv(date_format="%H:%M")
    assert read_signals(write(text)).times.tolist() == [*range(22), *range(26, 120)]


def test_options_overrule_each_judgement(write):
    frame = hourly()[:12].set_axis(pd.date_range("2025-01-01", periods=12))
    path = write(frame.to_csv(date_format="%d/%m/%Y"))
    with pytest.raises(InputError, match="--date-order"):
        read_signals(path)
    assert read_signals(path, date_order="month-first").timestamps[1] == pd.Timestamp("2025-02-01")
    frame = frame.assign(stored=frame.index[::-1], count=range(12), code=3)
    path = write("1,2,3,4,5,6,7\n" + frame.to_csv(index_label="day"))
    signals = read_signals(path, skip_rows=1, time="stored", keep=["count", "code"])
    assert_array_equal(signals.values, frame.drop(columns="stored")[::-1])
    with pytest.raises(InputError, match="cannot read 'b' as a part of the time"):
        read_signals(path, skip_rows=1, time=["day", "b"])


def test_hours_of_daylight_are_a_time_once_named(write):
    frame = hourly().between_time("06:00", "18:00")
    path = write(frame.assign(Tag=frame.index.date, Std=frame.index.hour).to_csv(index=False))
    with pytest.raises(InputError, match="--time"):
        read_signals(path)
    assert_array_equal(read_signals(path, time=["Tag", "Std"]).timestamps, frame.index)


NODES = {
    "meters": lambda rng: rng.integers(5, 9, (120, 4)).cumsum(axis=0) + 1_700_000_000,
    "ramps": lambda rng: np.arange(120)[:, None] * [1.0, 2, 3, 4],
    "offset": lambda rng: 1e9 + rng.normal(size=(120, 4)).cumsum(axis=0).round(2),
    "like a calendar": lambda rng: rng.integers([1990, 1, 1, 0], [2020, 13, 29, 24], (120, 4)),
    "a quiet counter": lambda rng: rng.poisson([0.02, 0.5, 20, 300], (120, 4)),
    "a dry gauge": lambda rng: (
        rng.gamma(1, 3, (120, 4)) * (rng.random((120, 4)) < [0, 0.3, 0.3, 0.3])
    ).round(1),
    "switches": lambda rng: rng.integers(0, 2, (120, 4)),
}


@pytest.mark.parametrize("kind", NODES)
def test_readings_are_not_taken_for_times_or_codes(write, kind):
    for seed in range(3):
        frame = pd.DataFrame(NODES[kind](np.random.default_rng(seed)), HOURS, list("abcd"))
        for dated in (True, False) if kind != "ramps" else (True,):
            assert_array_equal(read_signals(write(frame.to_csv(index=dated))).values, frame)


def test_flags_and_codes_are_found_by_their_values(write):
    frame = hourly()
    flags = np.random.default_rng(0).choice([0, 0, 0, 1, 9], len(frame))
    extra = frame.assign(Güte=flags, Nr=np.arange(400, 520), Monat=HOURS.month, lat=48.1, Typ=7)
    assert_array_equal(read_signals(write(extra.to_csv())).values, frame)


@pytest.mark.parametrize("form", ["iso", "compact", "date and hour", "four columns", "unix"])
def test_a_table_knows_its_times(write, form):
    frame = timed(hourly(), form)
    table = read_table(write(frame.to_csv(index=False)), target="a")
    assert_array_equal(table.times, HOURS.to_numpy("datetime64[s]").astype(float))
    assert table.features.max() < 3000  # No date is a feature.
    assert read_table(write(hourly().to_csv(index=False)), target="a").times is None


def test_years_are_a_tables_time_and_a_row_number_is_not(write):
    path = write(hourly().assign(Jahr=range(1900, 2020), n=range(120)).to_csv(index=False))
    assert read_table(path, target="a").times.tolist() == list(range(1900, 2020))
    assert read_table(path, target="a", ignore="Jahr").times is None


def test_the_dates_of_ctime_pad_their_day_with_a_space(write):
    frame = hourly()
    signals = read_signals(write(frame.set_axis(HOURS.map(pd.Timestamp.ctime)).to_csv()))
    assert_array_equal(signals.timestamps, HOURS)
