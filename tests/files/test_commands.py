import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.io import savemat

from graphdl import LeastSquares, Temporal, Wiener, save
from graphdl.data.signals import read_signals
from graphdl.data.tables import read_table
from graphdl.models import Scaling, SignalModel, TableModel

pytestmark = pytest.mark.usefixtures("folder")

ODD_NAMES = ["<script>", "a_b & 5%", "$x$", "{a}", "=1+1", "../x"]


def train_table(path, **options):
    table = read_table(path, **options)
    features, target = (Scaling.fit(part, "standard") for part in (table.features, table.target))
    fitted = LeastSquares().fit(features.apply(table.features), target.apply(table.target))
    model = TableModel("lr", fitted, table.schema, features, target)
    save(model, "model.npz")
    return model.predict(table.features)


def train_signals(path, estimator, **options):
    signals = read_signals(path, **options)
    save(SignalModel("demo", estimator.fit(signals.values / 8), signals.schema, 8.0), "model.npz")


def with_gaps(readings):
    holed = readings.copy()
    holed.iloc[[5, 20], [0, 2]] = np.nan
    return holed


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from graphdl.cli import main; main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'pandas', 'snakemake'} & set(sys.modules)"
    )
    assert "compare" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_run_passes_every_argument_on(graphdl, monkeypatch):
    seen = []
    monkeypatch.setattr("graphdl.commands.run.run_snakemake", lambda given: seen.append(given) or 0)
    graphdl("run", "--help", "-c", "2", "--", "a b")
    assert seen == [["--help", "-c", "2", "--", "a b"]]


def test_inspect_gives_types_gaps_and_means(graphdl, write):
    lines = graphdl("inspect", write("day,kind,x\n2025-01-01,a,1\n2025-01-02,a,\n2025-01-03,,4"))
    assert [line.split() for line in lines.splitlines()[-3:]] == [
        ["1", "day", "date", "0", "3"],
        ["2", "kind", "text", "1", "1"],
        ["3", "x", "number", "1", "2", "2.5", "1", "4"],
    ]
    assert "3 rows, 3 columns" in lines


def test_predict_matches_by_name_and_keeps_the_rest(graphdl, houses):
    houses.to_csv("old.csv", index=False)
    expected = train_table("old.csv", target="price")
    new = houses[["slope", "town", "id", "area"]][::-1].assign(note="kept")
    new.to_csv("new.csv", index=False, sep=";", decimal=",")
    graphdl("predict", "model.npz", "new.csv", "-o", "out.csv")
    out = pd.read_csv("out.csv", sep=";", decimal=",", dtype={"id": str})
    assert_allclose(out.pop("predicted_price"), expected[::-1])
    assert_frame_equal(out, new.reset_index(drop=True))


def test_predict_one_row_with_a_gap_and_a_new_category(graphdl, refused, houses, write):
    houses.to_csv("old.csv", index=False)
    train_table("old.csv", target="price", missing_values=[-1])
    said = graphdl("predict", "model.npz", write("area,town,slope\n-1,Oslo,"), "-o", "out.npy")
    assert "does not know, which count as missing: 'Oslo'" in said
    assert_allclose(np.load("out.npy"), [houses.price.mean()])
    assert "lacks 'town'" in refused(
        "predict", "model.npz", write("area,slope\n1,2"), "-o", "o.csv"
    )


def test_predict_without_a_header_with_or_without_the_target(graphdl, houses):
    numbers = houses[["price", "area", "slope"]].to_numpy()
    np.savetxt("old.txt", numbers)
    np.save("new.npy", numbers[:, 1:])
    expected = train_table("old.txt", target=1)
    for name in ("old.txt", "new.npy"):
        graphdl("predict", "model.npz", name, "-o", "out.txt")
        assert_allclose(np.loadtxt("out.txt")[:, -1], expected)


@pytest.mark.parametrize("as_frame", [True, False])
def test_predict_with_a_bare_estimator(graphdl, houses, as_frame):
    features = houses[["area", "slope"]] if as_frame else houses[["area", "slope"]].to_numpy()
    estimator = LeastSquares().fit(features, houses.price)
    save(estimator, "model.npz")
    houses.to_csv("new.csv", index=False)
    graphdl("predict", "model.npz", "new.csv", "-o", "out.csv", "--ignore", "price")
    assert_allclose(pd.read_csv("out.csv").predicted, estimator.predict(features))


def test_predict_with_a_model_that_was_not_trained_on_a_file(graphdl, write):
    unscaled = Scaling.fit(np.ones((2, 1)), "none")
    schema = {"kind": "table", "target": "y", "features": ["x"]}
    line = LeastSquares().fit([[0], [1]], [0, 2])
    save(TableModel("lr", line, schema, unscaled, unscaled), "model.npz")
    graphdl("predict", "model.npz", write("z,x\n0,3"), "-o", "out.csv")
    assert_allclose(pd.read_csv("out.csv").predicted_y, [6])


def test_odd_names_stay_text(graphdl):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 6)), columns=ODD_NAMES)
    frame.assign(label="=2+2").to_csv("old.csv", index=False)
    expected = train_table("old.csv", target="../x")
    graphdl("predict", "model.npz", "old.csv", "-o", "out.csv")
    out = pd.read_csv("out.csv")
    assert list(out)[:6] == [name.replace("=", "'=") for name in ODD_NAMES]
    assert set(out.label) == {"'=2+2"}
    graphdl("predict", "model.npz", "out.csv", "-o", "again.npy")
    assert_allclose(np.load("again.npy"), expected)


def test_fill_keeps_order_names_and_readings(graphdl, readings):
    readings.to_csv("old.csv")
    train_signals("old.csv", Temporal())
    new = with_gaps(readings).iloc[:, ::-1].sample(frac=1, random_state=0).assign(extra=1.5)
    new.to_csv("new.csv")
    said = graphdl("fill", "model.npz", "new.csv", "-o", "out.csv")
    out = pd.read_csv("out.csv", index_col="date", parse_dates=True)
    assert "4 gaps filled" in said and "does not know them: 'extra'" in said
    assert_frame_equal(out.where(new.notna()), new)
    assert (out - readings).abs().max().max() < 1.5 and out.notna().all().all()


def test_fill_changes_nothing_but_the_gaps(graphdl, readings, write):
    readings.to_csv("old.csv")
    train_signals("old.csv", Temporal(), missing_values=[-999])
    text = "id,north,east,south,west,rain\n007,1.50,2,3.0,1e2,NA\n008,-999,2,,-4,-999\n"
    graphdl("fill", "model.npz", write(text), "-o", "out.csv")
    assert Path("out.csv").read_text() == text.replace("008,-999,2,,", "008,1.5,2,3,")


def test_fill_with_nodes_in_rows(graphdl, readings):
    readings.to_csv("old.csv")
    train_signals("old.csv", Wiener())
    with_gaps(readings).T[::-1].to_csv("new.csv")
    graphdl("fill", "model.npz", "new.csv", "-o", "out.csv")
    out = pd.read_csv("out.csv", index_col=0)
    assert list(out.index) == list(readings)[::-1]
    assert_allclose(out[::-1].T, readings, atol=1.5)


def test_fill_a_matrix_the_way_round_that_the_model_was_trained(graphdl, refused, readings):
    savemat("old.mat", {"Y": readings.T.to_numpy()})
    train_signals("old.mat", Wiener(), nodes_in="rows")
    np.save("new.npy", with_gaps(readings).T)
    graphdl("fill", "model.npz", "new.npy", "-o", "out.npy")
    assert_allclose(np.load("out.npy"), readings.T, atol=1.5)
    np.save("new.npy", readings.T[:3])
    assert "3 nodes where 4" in refused("fill", "model.npz", "new.npy", "-o", "out.npy")


@pytest.mark.parametrize("bare", [True, False])
def test_denoise_reports_the_noise_and_keeps_gaps(graphdl, readings, bare):
    readings.to_csv("old.csv")
    save(Wiener().fit(readings), "model.npz") if bare else train_signals("old.csv", Wiener())
    noisy = with_gaps(readings) + np.random.default_rng(0).normal(0, 3, readings.shape)
    noisy.to_csv("new.csv")
    said = graphdl("denoise", "model.npz", "new.csv", "-o", "out.csv")
    assert 2.4 < float(said.split("deviation at ")[1].split()[0]) < 3.6
    out = pd.read_csv("out.csv", index_col="date", parse_dates=True)
    assert_array_equal(out.isna(), noisy.isna())
    assert np.nanstd(out - readings) < 0.7 * np.nanstd(noisy - readings)


def test_apply_commands_refuse_clearly(refused, readings):
    readings.to_csv("a.csv")
    train_signals("a.csv", Temporal())
    save(Wiener(), "unfitted.npz")
    Path("link.csv").symlink_to("a.csv")
    for arguments, message in {
        "fill model.npz a.csv -o ./a.csv": "would overwrite the input",
        "fill model.npz a.csv -o link.csv": "would overwrite the input",
        "fill model.npz a.csv -o model.npz": "would overwrite the input",
        "fill model.npz a.csv -o out.xlsx": "must end in .csv",
        "fill model.npz absent.csv -o out.csv": "absent.csv: No such file",
        "fill a.csv a.csv -o out.csv": "not a file saved by graphdl",
        "fill unfitted.npz a.csv -o out.csv": "before it was fitted",
        "predict model.npz a.csv -o out.csv": "cannot predict; it can fill",
        "denoise model.npz a.csv -o out.csv --noise-sd nan": "--noise-sd must be",
    }.items():
        assert message in refused(*arguments.split())
    assert not Path("out.csv").exists()


def test_compare_writes_a_config_and_never_replaces_an_edited_one(graphdl, refused, houses):
    houses.to_csv("my houses.csv", index=False)
    command = ["compare", "my houses.csv", "--target", "price", "--config-only"]
    assert "Uses 5 features: 'area'" in graphdl(*command)
    graphdl(*command, "--methods", "lr,kr")
    path = Path("my_houses.yaml")
    assert list(yaml.safe_load(path.read_text())["experiments"]["my_houses"]["methods"]) == [
        "lr",
        "kr",
    ]
    path.write_text(edited := path.read_text() + "seed: 3\n")
    assert "has been edited" in refused(*command)
    assert path.read_text() == edited


@pytest.mark.parametrize("name", ODD_NAMES)
def test_compare_refuses_odd_study_names(refused, houses, name):
    houses.to_csv("a.csv", index=False)
    assert repr(name) in refused("compare", "a.csv", "--target", "price", "--name", name)
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


def test_compare_refuses_what_cannot_be_split_or_learned(refused, houses, readings):
    houses.assign(same=1).to_csv("a.csv", index=False)
    readings.assign(half=np.arange(40) // 20).to_csv("b.csv")
    assert "has 3 groups" in refused("compare", "a.csv", "--target", "price", "--group", "town")
    assert "'same' is constant" in refused("compare", "a.csv", "--target", "same")
    assert "has 2 groups" in refused("compare", "b.csv", "--group", "half")
    assert "unknown method 'best'" in refused("compare", "b.csv", "--methods", "best")
    assert "gdlr" in refused("compare", "b.csv", "--methods", "gdlr")


def test_compare_never_writes_over_its_input(refused, houses):
    houses.to_csv("a.yaml", index=False)
    assert "would overwrite the input" in refused("compare", "a.yaml", "--target", "price")


def test_compare_turns_a_bare_matrix_to_fit_its_graph(graphdl, refused):
    np.save("y.npy", np.random.default_rng(0).normal(size=(12, 30)))
    np.save("w.npy", 1 - np.eye(12))
    assert "30 signals on 12 nodes" in graphdl(
        "compare", "y.npy", "--graph", "w.npy", "--config-only"
    )
    assert "nodes_in: rows" in Path("y.yaml").read_text()
    np.save("w.npy", 1 - np.eye(7))
    assert "w.npy: has 7 nodes where 30" in refused("compare", "y.npy", "--graph", "w.npy")
