"""Workbooks, encodings, compressed and Parquet files, and what a graph's numbers mean."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat

from graphdl.data import delimited
from graphdl.data.networks import read_network
from graphdl.data.signals import read_signals
from graphdl.errors import InputError


@pytest.mark.parametrize(
    ("name", "sheet"), [("sheet-hidden.xlsx", 1), ("sheet-formatted-cell.xlsx", 0)]
)
def test_only_visible_sheets_and_filled_cells_count(case, name, sheet):
    expected = pd.read_excel(case(name), sheet_name=sheet, nrows=50, engine="openpyxl")
    assert_array_equal(read_signals(name).values, expected)
    assert len(expected) == 40


def test_another_encoding_must_be_named(case):
    with pytest.raises(InputError, match="--encoding"):
        read_signals(case("text-utf16.csv"))
    signals = read_signals("text-utf16.csv", encoding="utf-16")
    assert_array_equal(signals.values, read_signals(case("time-hour-24.csv")).values)
    with pytest.raises(InputError, match="no text encoding called 'klingon'"):
        read_signals("text-utf16.csv", encoding="klingon")


@pytest.mark.parametrize("name", ["a.parquet", "a.csv.gz"])
def test_parquet_and_gzip(write, readings, name):
    readings.to_parquet(name) if name.endswith("parquet") else readings.to_csv(name)
    signals = read_signals(name)
    assert_array_equal(signals.values, readings)
    assert_array_equal(signals.timestamps, readings.index)
    with pytest.raises(InputError, match="damaged"):
        read_signals(write("a,b\n1,2\n", name))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(write, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked"):
        read_signals(write(gzip.compress(b"1,2\n" * 1000), "a.csv.gz"))


def test_a_large_sparse_logical_graph(folder):
    path = sparse.diags_array([np.ones(19_999)] * 2, offsets=[-1, 1]).astype(bool)
    savemat("a.mat", {"A": path.tocsc()})
    schema = {"nodes": list(map(str, range(20_000))), "named": False}
    assert read_network(schema, graph="a.mat").weights.sum() == 2 * 19_999


@pytest.mark.parametrize("name", ["graph-distance-list.csv", "graph-distance-matrix.csv"])
def test_distances_are_not_taken_for_weights(case, name):
    with pytest.raises(InputError, match="--graph-values distances or weights"):
        read_network(read_signals(case("graph-speeds.csv")).schema, graph=case(name))
    schema = read_signals("graph-speeds.csv", graph_values="distances").schema
    assert (np.diff(read_network(schema, graph=name).weights.toarray()[0, 1:]) < 0).all()
    assert read_network(schema, graph=name, graph_values="weights").weights[0, 5] == 9000


def test_triangles_tell_short_distances_from_large_weights(folder):
    points = np.random.default_rng(0).uniform(0, 3, (12, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    schema = {"nodes": list("abcdefghijkl"), "named": False}
    np.save("near.npy", distances)
    with pytest.raises(InputError, match="may be distances"):
        read_network(schema, graph="near.npy")
    np.save("weights.npy", weights := 100 * np.exp(-(distances**2)) - 100 * np.eye(12))
    assert_allclose(read_network(schema, graph="weights.npy").weights.toarray(), weights)


def test_degrees_with_no_header_are_not_taken_for_a_plane(case):
    with pytest.raises(InputError, match="add a header"):
        read_network(
            read_signals(case("graph-speeds.csv")).schema, coordinates=case("graph-places.csv")
        )


def test_a_file_for_each_day_in_any_order(write):
    days = pd.date_range("2021-01-01", periods=40)
    paths = [
        write(f"day,a,b\n{day:%F},{n % 7},{n % 5}\n", f"{n}.csv") for n, day in enumerate(days)
    ]
    assert_array_equal(read_signals(sorted(paths)).timestamps, days)
