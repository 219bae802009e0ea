import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from graphdl.data.networks import read_network
from graphdl.data.signals import read_signals
from graphdl.errors import InputError


def dated(layout):
    return lambda frame: frame.to_csv(date_format=layout)


def indexed(frame, index, name):
    return frame.set_axis(pd.Index(index, name=name)).to_csv()


DATED_FORMS = {
    "iso": dated("%Y-%m-%d"),
    "iso with zone": dated("%Y-%m-%dT01:00:00+01:00"),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%Y %I:%M %p"),
    "short years": dated("%m/%d/%y"),
    "dots": dated("%d.%m.%Y"),
    "month names": dated("%d %b %Y"),
    "compact": dated("%Y%m%d"),
    "serial days": lambda frame: indexed(frame, range(45658, 45698), "date"),
    "unix time": lambda frame: indexed(frame, 1735689600 + 86400 * np.arange(40), "timestamp"),
    "newest first": lambda frame: frame[::-1].to_csv(),
    "date last": lambda frame: frame.assign(when=frame.index).to_csv(index=False),
    "nodes in rows": lambda frame: frame.T.to_csv(index_label="station"),
    "nodes in rows with places": lambda frame: frame.T.assign(lat=3.0).to_csv(),
}


@pytest.mark.parametrize("form", DATED_FORMS)
def test_each_form_of_dates_gives_the_same_series(write, readings, form):
    signals = read_signals(write(DATED_FORMS[form](readings)))
    assert signals.schema["nodes"] == list(readings)
    assert_array_equal(signals.values, readings)
    assert_array_equal(signals.timestamps, readings.index.to_numpy())
    assert_array_equal(signals.times, np.arange(40))


UNDATED_FORMS = {
    "no header": lambda frame: frame.to_csv(index=False, header=False),
    "dates and no header": lambda frame: frame.to_csv(header=False),
    "row numbers and no header": lambda frame: frame.reset_index(drop=True).to_csv(header=False),
    "exported index": lambda frame: frame.reset_index(drop=True).to_csv(),
    "seconds": lambda frame: indexed(frame, np.arange(40) * 0.02, "time (s)"),
    "text labels": lambda frame: indexed(frame, [f"r{i}" for i in range(40)], "label"),
    "default names": lambda frame: pd.DataFrame(frame.to_numpy()).to_csv(index=False),
    "default names and index": lambda frame: pd.DataFrame(frame.to_numpy()).to_csv(),
    "sensor numbers": lambda frame: frame.to_csv(index=False, header=[7738, 7675, 7676, 7174]),
    "sensor numbers over dates": lambda frame: frame.to_csv(
        header=[9, 4, 7, 1], index_label="sensor_id"
    ),
    "calendar columns": lambda frame: frame.assign(year=2025, day=range(40)).to_csv(index=False),
}


@pytest.mark.parametrize("form", UNDATED_FORMS)
def test_indexes_and_headers_are_not_taken_for_readings(write, readings, form):
    signals = read_signals(write(UNDATED_FORMS[form](readings)))
    assert_array_equal(signals.values, readings)
    assert_array_equal(signals.times, np.arange(40))


def test_a_first_row_of_whole_numbers_is_data_unless_told(write):
    counts = np.random.default_rng(0).integers(0, 50, (20, 8))
    path = write(pd.DataFrame(counts).to_csv(index=False, header=False))
    assert_array_equal(read_signals(path).values, counts)
    counts[0] = [5, 3, 9, 1, 7, 2, 8, 4]
    path = write(pd.DataFrame(counts).to_csv(index=False, header=False))
    assert read_signals(path, header=True).schema["nodes"] == list("53917284")


def test_workbook_dates_and_a_separate_time_of_day(folder, readings):
    stamps = pd.date_range("2025-03-01", periods=40, freq="6h")
    frame = pd.DataFrame({"date": stamps.date, "time": stamps.time}).join(
        readings.reset_index(drop=True)
    )
    frame.to_excel("a.xlsx", index=False)
    readings.set_axis(stamps).to_excel("b.xlsx")
    for name in ("a.xlsx", "b.xlsx"):
        assert_array_equal(read_signals(name).timestamps, stamps.to_numpy())


def test_absent_days_are_a_jump_in_time(write, readings):
    signals = read_signals(write(readings.drop(readings.index[10:15]).to_csv()))
    assert signals.times.tolist() == [*range(10), *range(15, 40)]


def test_runs_whose_clocks_restart_are_kept_apart(write, readings):
    runs = pd.concat([readings.assign(run="a"), readings.assign(run="b")])
    signals = read_signals(write(runs.to_csv()), group="run")
    assert signals.groups.tolist() == [0] * 40 + [1] * 40
    assert np.flatnonzero(np.diff(signals.times) > 1).tolist() == [39]


@pytest.mark.parametrize("layout", ["%Y-%m", "%b %Y"])
def test_months_are_even_steps(write, readings, layout):
    months = pd.date_range("2020-01", periods=40, freq="MS").strftime(layout)
    path = write(indexed(readings, months, "month"))
    assert_array_equal(read_signals(path).times, np.arange(40))


def test_an_hour_repeated_in_autumn_keeps_the_files_order(write, readings):
    stamps = pd.date_range("2025-10-26", periods=40, freq="30min", tz="Europe/Berlin")
    signals = read_signals(write(indexed(readings, stamps.tz_localize(None), "time")))
    assert_array_equal(signals.values, readings)
    assert_array_equal(signals.times, np.arange(40))


def test_gaps_stay_gaps_and_dead_nodes_are_named(write, readings):
    frame = readings.reset_index(drop=True).assign(dead=np.nan).astype(object)
    frame.iloc[5, 0], frame.iloc[6, 1], frame.iloc[7, 2] = 0, "--", "NA"
    signals = read_signals(write(frame.to_csv(index_label="n")), missing_values=["0", "--"])
    assert np.argwhere(np.isnan(signals.values)).tolist() == [[5, 0], [6, 1], [7, 2]]
    assert "Not nodes (no values): 'dead'." in signals.notes
    assert signals.values.shape == (40, 4)


def test_a_row_of_gaps_keeps_its_place_in_an_undated_series(write, readings):
    readings.iloc[3] = np.nan
    text = readings.to_csv(index=False, header=False).replace("\n", "\n\n", 1)
    assert_array_equal(read_signals(write(text)).values, readings)


def test_several_files_are_one_series(write, readings):
    frame = readings.assign(week=np.arange(40) // 7)
    paths = [write(frame[25:].to_csv(), "b.csv"), write(frame.iloc[:25, ::-1].to_csv(), "a.csv")]
    signals = read_signals(paths, group="week", ignore=["east"])
    assert_array_equal(signals.values, readings.drop(columns="east"))
    assert signals.part.tolist() == [1] * 25 + [0] * 15
    assert_array_equal(pd.factorize(signals.groups)[0], frame.week)


def test_matlab_variables_with_nodes_in_rows(folder, readings):
    savemat("a.mat", {"am": readings[:20].T.to_numpy(), "pm": readings[20:].T.to_numpy()})
    assert_array_equal(
        read_signals("a.mat", variables=["am", "pm"], nodes_in="rows").values, readings
    )
    with pytest.raises(InputError, match=r"holds 'am', 'pm', not one matrix.*--variable"):
        read_signals("a.mat")


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda frame: frame[:12].to_csv(date_format="%d/%m/%Y"), "row 3.*day or the month first"),
        (lambda frame: frame.to_csv().replace("01-05", "01-55"), "row 6, column 'date'.*01-55"),
        (lambda frame: frame.to_csv().replace("2025-01-05", ""), "row 6.*the time is missing"),
        (lambda frame: frame[:5].to_csv(), "has 5 signals; at least 10"),
        (lambda frame: frame.stack().droplevel(1).to_csv(), "sensors with --node"),
        (lambda frame: pd.concat([frame, frame + 1]).to_csv(), "separate runs with --group"),
        (lambda frame: frame.to_csv(header=list("abca")), "columns 2 and 5 are both named 'a'"),
        (
            lambda frame: frame.T.to_csv().replace("\neast,", "\neast,x"),
            "row 3, column '2025-01-01'",
        ),
    ],
)
def test_bad_signals_are_named(write, readings, form, message):
    with pytest.raises(InputError, match=message):
        read_signals(write(form(readings)))


def test_shipped_weather(request):
    weather = request.config.rootpath / "resources" / "weather"
    signals = read_signals(weather / "temperatures.csv")
    network = read_network(signals.schema, coordinates=weather / "stations.csv")
    assert (signals.values.shape, np.isnan(signals.values).sum()) == ((365, 144), 44)
    # The north is colder, if stations and columns are in one order.
    assert np.corrcoef(network.coordinates[:, 0], np.nanmean(signals.values, axis=0))[0, 1] < -0.8


def test_published_signals_read_as_they_are(real_data):
    days = [real_data(f"pems_la/{day}.csv") for day in (0, 1)]
    signals = read_signals(days)
    assert_array_equal(signals.values, np.vstack([np.loadtxt(day, delimiter=",") for day in days]))
    stations = real_data("pems_la/PeMSD7_M_Station_Info.csv")
    assert read_network(signals.schema, coordinates=stations).coordinates.shape == (228, 2)
    months = real_data("pems_alameda/signal_set_alameda.mat")
    schema = read_signals(months, variables=["Y_am", "Y_pm"], nodes_in="rows").schema
    roads = read_network(schema, graph=real_data("pems_alameda/A_alameda.mat"))
    assert roads.weights.shape == (593, 593)
