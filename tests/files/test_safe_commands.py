"""Commands write files back in their own form, and lose nothing."""

import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from graphdl import Temporal, Wiener, load, save
from graphdl.commands.run import run_snakemake
from graphdl.data.signals import read_signals
from graphdl.models import SignalModel, TableModel
from tests.files.test_commands import train_signals, train_table

pytestmark = pytest.mark.usefixtures("folder")


def text_of(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def test_marks_are_filled_and_spoil_nothing(graphdl, case):
    train_signals(case("plain-training.csv"), Wiener())
    said = graphdl("fill", "model.npz", case("mark-minus-999.csv"), "-o", "out.csv")
    out = pd.read_csv("out.csv", index_col=0)
    assert "Took -999 for a gap in 4 cells" in said and ((out > 0) & (out < 25)).all().all()


def test_a_model_remembers_its_marks_for_a_single_new_row(graphdl, case, write):
    train_table(case("mark-in-table.csv"), target="benzene")
    new = write("sensor_a,sensor_b,temp\n-200,900,-200\n,900,\n")
    graphdl("predict", "model.npz", new, "-o", "out.csv")
    out = text_of("out.csv")
    assert out.predicted_benzene.nunique() == 1 and out.sensor_a[0] == "-200"


def test_a_flat_line_is_not_passed_off_as_an_estimate(graphdl, readings):
    readings.assign(new=np.nan).to_csv("a.csv")
    train_signals("a.csv", Wiener(), keep="new")
    assert "Left 'new' empty" in graphdl("fill", "model.npz", "a.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv").new.isna().all()


@pytest.mark.parametrize(("name", "n_lines"), [("header-logger.dat", 5), ("time-dotted.csv", 2)])
def test_a_new_file_may_have_a_single_row(graphdl, case, write, name, n_lines):
    train_signals(case(name), Wiener())
    new = write("".join(Path(name).read_text().splitlines(True)[:n_lines]).replace("17.51", ""))
    assert "The time is read" in graphdl("fill", "model.npz", new, "-o", "out.npy")
    assert np.load("out.npy")[0, -1] == pytest.approx(17.51, abs=1)


def test_real_times_count(graphdl, case):
    train_signals(case("plain-training.csv"), Temporal())
    graphdl("fill", "model.npz", case("time-uneven.csv"), "-o", "out.csv")
    assert pd.read_csv("out.csv").alder[3] == pytest.approx(20.17, abs=0.005)


def test_rain_is_never_negative(graphdl, case):
    train_signals(case("values-rain.csv"), Wiener())
    Path("new.csv").write_bytes(Path("values-rain.csv").read_bytes())
    assert "153 gaps filled" in graphdl("fill", "model.npz", "new.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv", index_col=0).min().min() == 0


def test_angles_are_refused_by_models_of_plain_numbers(graphdl, refused, case):
    assert "look like angles" in refused("compare", case("values-wind.csv"))
    train_signals(case("plain-training.csv"), Wiener())
    assert "look like angles" in refused("fill", "model.npz", "values-wind.csv", "-o", "out.csv")


@pytest.mark.parametrize(
    ("name", "separator", "others"),
    [
        ("extra-flags.csv", ",", ["time", "alder_qc", "birch_qc", "cedar_qc"]),
        ("extra-counter.dat", ",", ["TIMESTAMP", "RECORD"]),
        ("time-compact-date.txt", ";", ["STATIONS_ID", "MESS_DATUM", "QN_3", "eor"]),
    ],
)
def test_denoise_changes_only_readings(graphdl, case, name, separator, others):
    train_signals(case(name), Wiener())
    graphdl("denoise", "model.npz", name, "-o", "out.csv", "--noise-sd", 1)
    given, out = (text_of(path, sep=separator, skipinitialspace=True) for path in (name, "out.csv"))
    assert [column for column in given if given[column].equals(out[column])] == others


def test_an_older_model_that_took_the_date_for_a_node_leaves_it_alone(graphdl, case):
    given = pd.read_csv(case("time-compact-hour.csv"))
    schema = {"kind": "signals", "nodes": list(given), "named": True}
    save(SignalModel("wiener", Wiener().fit(given.to_numpy()), schema, 1.0), "model.npz")
    graphdl("denoise", "model.npz", "time-compact-hour.csv", "-o", "out.csv", "--noise-sd", 1)
    assert text_of("out.csv").MESS_DATUM.equals(text_of("time-compact-hour.csv").MESS_DATUM)


def test_fill_keeps_the_files_rows_and_says_so(graphdl, case):
    train_signals(case("plain-training.csv"), Temporal())
    said = graphdl("fill", "model.npz", case("absent-rows.csv"), "-o", "out.csv")
    assert "adds none for 3 absent times" in said
    assert Path("out.csv").read_text() == Path("absent-rows.csv").read_text()


def test_a_long_table_is_written_back_with_the_models_options(graphdl, case):
    given = text_of(case("long-stations.csv"), sep=";")
    given.to_csv("old.csv", index=False, encoding="utf-16")
    train_signals("old.csv", Wiener(), value="T", encoding="utf-16")
    holed = given.assign(T=given["T"].mask(given.index % 17 == 5, ""))[::-1].reset_index(drop=True)
    holed.to_csv("new.csv", index=False, encoding="utf-16")
    graphdl("fill", "model.npz", "new.csv", "-o", "out.csv")
    out = text_of("out.csv", encoding="utf-16")
    assert_frame_equal(out.mask(holed == "", ""), holed)
    assert_allclose(out["T"].astype(float), given["T"].astype(float)[::-1], atol=1)


@pytest.mark.parametrize("name", ["out.parquet", "out.csv.gz"])
def test_parquet_and_gzip_are_written(graphdl, readings, name):
    readings.to_parquet("old.parquet")
    train_signals("old.parquet", Wiener())
    new = readings.mask(readings == readings.iloc[5, 0]).tz_localize("Europe/Oslo").reset_index()
    new = new.assign(note="=x", ok=True, n=2**62 + np.arange(40) ** 2)
    new.to_parquet("new.parquet")
    graphdl("fill", "model.npz", "new.parquet", "-o", name)
    assert_allclose(read_signals(name, ignore="n").values, readings, atol=1)
    if name.endswith("parquet"):
        assert_frame_equal(pd.read_parquet(name).where(new.notna()), new)


def test_predict_adds_an_interval(graphdl, refused, houses):
    houses.to_csv("a.csv", index=False)
    expected = train_table("a.csv", target="price")
    assert "no validation errors" in refused(
        "predict", "model.npz", "a.csv", "-o", "o.csv", "--interval"
    )
    save(
        TableModel(**vars(load("model.npz")) | {"validation_errors": np.arange(1.0, 100)}),
        "model.npz",
    )
    for option, reach in [(["--interval"], 90), (["--interval", "0.5"], 50)]:
        graphdl("predict", "model.npz", "a.csv", "-o", "o.csv", *option)
        ends = pd.read_csv("o.csv")[["predicted_price_low", "predicted_price_high"]]
        assert_allclose(ends, expected[:, None] + [-reach, reach])


def test_an_option_that_takes_one_value_refuses_two(refused):
    assert "--target takes one value" in refused("compare", "a.csv", "--target", "y", "--target=z")
    assert "--output takes one value" in refused("fill", "m", "a", "-o", "b", "--output", "c")


def test_a_second_study_cannot_take_the_firsts_name(graphdl, refused, houses):
    for place in ("north", "south"):
        Path(place).mkdir()
        houses.to_csv(f"{place}/data.csv", index=False)
    options = ["--target", "price", "--config-only"]
    graphdl("compare", "north/data.csv", *options)
    first = Path("data.yaml").read_text()
    assert "choose another --name" in refused("compare", "south/data.csv", *options)
    assert "choose another --name" in refused("compare", "north/data.csv", "--target", "area")
    assert Path("data.yaml").read_text() == first
    graphdl("compare", "./north/data.csv", *options, "--quick")
    Path("results/models/weather").mkdir(parents=True)
    Path("results/models/weather/sdl.npz").touch()
    assert "another study's" in refused("compare", "south/data.csv", *options, "--name", "weather")


def test_reading_options_are_stored_in_the_config(graphdl, case):
    graphdl("compare", case("long-stations.csv"), "--value", "T", "--keep-marks", "--config-only")
    config = yaml.safe_load(Path("long-stations.yaml").read_text())
    data = config["experiments"]["long-stations"]["data"]
    assert (data["value"], data["keep_marks"], data["shape"]) == ("T", True, [40, 3])


def test_training_files_and_read_only_files_are_not_overwritten(refused, case, write):
    train_signals(case("plain-training.csv"), Temporal())
    Path(write("mine", "kept.csv")).chmod(0o444)
    command = ["fill", "model.npz", case("absent-rows.csv"), "-o"]
    assert "the model's training file" in refused(*command, Path("plain-training.csv").resolve())
    assert "read-only" in refused(*command, "kept.csv")
    assert_array_equal(read_signals("plain-training.csv").values.shape, (240, 6))


def test_a_model_does_not_tell_where_its_training_file_lay(case):
    train_signals(Path(case("plain-training.csv")).resolve(), Temporal())
    assert Path.cwd().name.encode() not in Path("model.npz").read_bytes()


def test_two_runs_in_one_folder_take_turns(monkeypatch, capsys):
    events = []

    class Snakemake(threading.Event):
        def __enter__(self):
            return self

        def __exit__(self, *error):
            pass

        def wait(self):
            events.append("start")
            time.sleep(0.3)
            events.append("end")

    monkeypatch.setattr(subprocess, "Popen", lambda command: Snakemake())
    runs = [threading.Thread(target=run_snakemake, args=[[]]) for _ in range(2)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, runs))
    assert events == ["start", "end", "start", "end"]
    assert capsys.readouterr().out.count("Waiting for the other graphdl run") == 1
