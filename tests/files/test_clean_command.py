"""`graphdl clean` writes the file back whole, in its own form, and accounts for each change."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphdl.commands.output import write_signals
from graphdl.data.files import read_sheets
from graphdl.data.options import ReadOptions
from graphdl.data.signals import read_signals, signals_of
from tests.files.forms import HOURS, TIME_FORMS, hourly, timed
from tests.files.test_long_tables import long

pytestmark = pytest.mark.usefixtures("folder")
ABSENT = HOURS[[11, 12, 13, 71, 72]]  # across noon and the new year


@pytest.fixture
def no_page(monkeypatch):
    monkeypatch.setattr("graphdl.commands.clean.write_page", lambda *arguments: None)


def faulty():
    frame = hourly()
    frame.iloc[20, 0], frame.iloc[40:43, 1], frame.iloc[90, 2] = np.nan, -999, 30
    return frame.drop(ABSENT)


def test_every_change_is_listed_and_the_model_fills(graphdl):
    faulty().to_csv("in.csv", index_label="time")
    before = Path("in.csv").read_bytes()
    said = graphdl("clean", "in.csv", "-o", "out.csv", "--save-model", "model.npz")
    assert "16 gaps, 3 marks and 1 spike" in said and Path("in.csv").read_bytes() == before
    out = pd.read_csv("out.csv", index_col=0, parse_dates=True)
    assert_allclose(out, hourly(), atol=2)
    changes = pd.read_csv("out-changes.csv", parse_dates=["time"]).set_index(["time", "node"])
    assert list(changes) == ["flag", "reading", "estimate", "low", "high"]
    differs = (out != faulty().reindex(HOURS)).stack()
    assert list(changes.index) == list(differs[differs].index)
    assert_array_equal(changes.estimate, out.stack()[differs])
    assert changes.loc[(HOURS[90], "c"), ["flag", "reading"]].tolist() == ["spike", 30]
    assert "<html" in Path("out-report.html").read_text(encoding="utf-8")
    assert "4 gaps filled" in graphdl("fill", "model.npz", "in.csv", "-o", "filled.csv")
    assert_allclose(pd.read_csv("filled.csv").b[37:40], hourly().b[40:43], atol=1)


def test_faults_can_be_flagged_without_being_replaced(graphdl, no_page):
    faulty().to_csv("in.csv")
    graphdl("clean", "in.csv", "-o", "out.csv", "--flag-only")
    out = pd.read_csv("out.csv", index_col=0)
    assert (out.iloc[90, 2], out.iloc[40, 1], out.notna().all().all()) == (30, -999, True)
    assert set(pd.read_csv("out-changes.csv").flag) == {"gap", "mark", "spike"}


def test_denoise(graphdl, no_page):
    noisy = hourly() + np.random.default_rng(1).normal(0, 1.5, (120, 3))
    noisy.to_csv("in.csv")
    graphdl("clean", "in.csv", "-o", "out.csv", "--denoise")
    assert np.std(read_signals("out.csv").values - hourly().to_numpy()) < 1.1


def test_a_loggers_file_keeps_its_form(graphdl, case, no_page):
    lines = Path(case("header-logger.dat")).read_text().splitlines()
    Path("in.dat").write_text("\n".join(lines[:30] + lines[33:]))
    graphdl("clean", "in.dat", "-o", "out.dat")
    out = Path("out.dat").read_text().splitlines()
    assert out[:5] == [line.replace('"', "") for line in lines[:5]]
    assert len(out) == len(lines) and out[30].startswith("2023-05-14 02:00:00,,")


def test_a_placed_station_without_readings_is_estimated(graphdl, write, no_page):
    hourly().assign(new=np.nan, nowhere=np.nan).to_csv("in.csv")
    places = write("id,x,y\na,0,0\nb,1,0\nc,2,0\nnew,1,0.1", "places.csv")
    graphdl("clean", "in.csv", "-o", "out.csv", "--coordinates", places)
    out = pd.read_csv("out.csv")
    assert_allclose(out.new, hourly().b, atol=1)
    assert out.nowhere.isna().all()


LAYOUTS = {
    **{
        form: lambda frame, form=form: timed(frame, form).to_csv(index=False) for form in TIME_FORMS
    },
    "newest first": lambda frame: frame[::-1].assign(site="roof").to_csv(sep=";", decimal=","),
    "seconds": lambda frame: frame.set_axis(
        (frame.index - HOURS[0]).total_seconds().astype(int)
    ).to_csv(index_label="t"),
    "long, by sensor": lambda frame: long(frame).assign(unit="K").to_csv(),
    "long, by time": lambda frame: long(frame).sort_index(kind="stable").to_csv(),
    "nodes in rows": lambda frame: frame.T.assign(lat=3).to_csv(index_label="station"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_absent_rows_are_written_as_the_file_would_have_had_them(write, layout):
    whole = hourly().round(1) + 0.05
    options = ReadOptions()
    file = signals_of(read_sheets(write(LAYOUTS[layout](whole.drop(ABSENT))), options), options)
    places, unchanged = np.flatnonzero(~HOURS.isin(ABSENT)), np.zeros(whole.shape, dtype=bool)
    changes = unchanged, places, 3600.0 * np.arange(120)
    write_signals(
        Path("out.csv"), file.placement, file.placement.form, None, whole.to_numpy(), *changes
    )
    assert Path("out.csv").read_text() == LAYOUTS[layout](whole)


@pytest.mark.parametrize("layout", ["seconds", "long, by time", "nodes in rows"])
def test_two_files_become_one_whole_one(graphdl, write, no_page, layout):
    parts = [faulty()[:60], faulty()[60:]]
    paths = [write(LAYOUTS[layout](part), f"{number}.csv") for number, part in enumerate(parts)]
    graphdl("clean", *paths, "-o", "out.csv", "--no-faults")
    assert_allclose(read_signals("out.csv").values[:90], hourly()[:90], atol=2)


def test_no_rows_are_added_between_runs_or_to_a_matrix(graphdl, no_page):
    pd.concat([hourly().assign(run="x"), hourly().assign(run="y")]).to_csv("runs.csv")
    graphdl("clean", "runs.csv", "-o", "out.csv", "--group", "run", "--no-faults")
    assert Path("out.csv").read_text() == Path("runs.csv").read_text()
    np.save("a.npy", faulty())
    graphdl("clean", "a.npy", "-o", "out.npy")
    assert_allclose(np.load("out.npy"), hourly().drop(ABSENT), atol=2)
    assert pd.read_csv("out-changes.csv").time[0] == 18  # Rows count from 1.


def test_comments_are_kept_but_never_run(graphdl, write, no_page):
    comments = '# a 6" pipe\n# by,=cmd()\n' + "# more, and more\n" * 3
    graphdl("clean", write(comments + hourly().to_csv()), "-o", "out.csv", "--no-faults")
    assert Path("out.csv").read_text().startswith(comments.replace("=", "'=")[:26])
    assert_array_equal(read_signals("out.csv").values, hourly())


def test_no_output_replaces_an_input_or_another_output(refused):
    hourly().to_csv("a-changes.csv")
    assert "would overwrite the input" in refused("clean", "a-changes.csv", "-o", "a.csv")
    assert "two of the outputs" in refused(
        "clean", "a-changes.csv", "-o", "b.csv", "--report", "b.csv"
    )
