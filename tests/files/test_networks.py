import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat

from graphdl.data.networks import read_network
from graphdl.data.signals import read_signals
from graphdl.errors import InputError

NODES = ["a", "b", "c", "d"]
NAMED = {"nodes": NODES, "named": True}
NUMBERED = {"nodes": ["007", "12", "31", "40"], "named": True}
UNNAMED = {"nodes": [f"column {number}" for number in range(1, 5)], "named": False}
POINTS = [[10.5, 1], [20.5, 2], [30.5, 3], [40.5, 179]]
WEIGHTS = np.array([[0, 1, 0, 0], [1, 0, 2, 0], [0, 2, 0, 3], [0, 0, 3, 0]])


@pytest.mark.parametrize(
    ("schema", "text", "metric"),
    [
        (NAMED, "id,lon,lat\nD,179,40.5\nb,2,20.5\nx,,\na,1,10.5\nc,3,30.5", "great_circle"),
        (NAMED, "Latitude (deg);StationLng\n10,5;1\n20,5;2\n30,5;3\n40,5;179", "great_circle"),
        (NAMED, "name,code,x,y\nB,b,20.5,2\nU,a,10.5,1\nV,c,30.5,3\nW,d,40.5,179", "euclidean"),
        (NAMED, "b 20.5 2\na 10.5 1\nc 30.5 3\nd 40.5 179", "euclidean"),
        (NUMBERED, ",sensor,x,y\n0,12,20.5,2\n1,7,10.5,1\n2,31,30.5,3\n3,40,40.5,179", "euclidean"),
        (NUMBERED, "12,20.5,2\n7,10.5,1\n31,30.5,3\n40,40.5,179", "euclidean"),
        (UNNAMED, "id,x,y\nq,10.5,1\nr,20.5,2\ns,30.5,3\nt,40.5,179", "euclidean"),
    ],
)
def test_stations_come_in_the_signals_order(write, schema, text, metric):
    network = read_network(schema, coordinates=write(text))
    assert_array_equal(network.coordinates, POINTS)
    assert network.metric == metric


def test_a_station_without_a_signal_is_named(write):
    path = write("id,x,y\n" + "".join(f"{name},1,2\n" for name in "abcde"))
    assert "left out 'e', which no signal matches" in " ".join(
        read_network(NAMED, coordinates=path).notes
    )


def test_a_dead_sensor_keeps_its_place_in_an_unnamed_station_file(write, readings):
    readings["east"] = np.nan
    schema = read_signals(write(readings.to_csv(header=False))).schema
    network = read_network(schema, coordinates=write("x,y\n0,0\n1,1\n2,2\n3,3", "places.csv"))
    assert network.coordinates[:, 0].tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,y\na,1,1\nb,1,1\nc,1,1\nz,1,1", "no entry for 'd'; its entries 'z' match no signal"),
        ("id,x,y\np,1,1\nq,1,1\nr,1,1\ns,1,1", "no entry for 'a', 'b', 'c', 'd'"),
        ("id,x,y\na,1,1\nb,1,1\nc,1,1\nd,1,1\nd,2,2", "lists 'd' more than once"),
        ("x,y\n1,1\n2,2\n3,3", "has 3 nodes where 4 are expected"),
        ("lat,lon\n1,1\n2,2\n118,3\n4,4", "row 4, column 'lat': 118 is not a latitude"),
        ("lat,lon\n1,1\n2,\n3,3\n4,4", "row 3, column 'lon': the coordinate is missing"),
        ("p,q\n1,1\n2,2\n3,3\n4,4", "needs columns named latitude and longitude, or x and y"),
    ],
)
def test_bad_station_files_are_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read_network(NAMED, coordinates=write(text))


def labelled(names, **options):
    return pd.DataFrame(WEIGHTS, names, names).iloc[::-1, ::-1].to_csv(**options)


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        (NAMED, "from,to,weight\nc,d,3\nb,a,1\nb,c,2"),
        (NAMED, "weight,road,target,source\n3,A1,d,c\n1,A2,a,b\n2,A3,c,b"),
        (NAMED, "a b 1\nb a 1\nb c 0.5\nb c 2\nc d 3\nd d 9"),
        (NAMED, "u,v,strength\na,b,1\nb,c,2\nc,d,3\nd,elsewhere,4"),
        (NAMED, "0,1,1\n1,2,2\n2,3,3"),
        (UNNAMED, "1,2,1\n2,3,2\n3,4,3"),
        (UNNAMED, "2,3,2\n1,2,1\n3,4,3"),
        (UNNAMED, "1,2,2\n0,1,1\n2,3,3"),
        (NUMBERED, "7,12,1\n12,31,2\n31,40,3"),
        (NAMED, pd.DataFrame(WEIGHTS).to_csv(header=False, index=False)),
        (NAMED, pd.DataFrame(WEIGHTS).to_csv()),
        (UNNAMED, pd.DataFrame(WEIGHTS).to_csv(index=False)),
        (NAMED, labelled(NODES)),
        (NAMED, labelled(NODES, index=False)),
        (NAMED, labelled(NODES, header=False)),
        (NAMED, pd.DataFrame(WEIGHTS, NODES, NODES)[::-1].to_csv()),
        (NUMBERED, labelled([7, 12, 31, 40])),
        (NUMBERED, labelled([7, 12, 31, 40], index=False)),
    ],
)
def test_edge_lists_and_matrices_give_the_same_graph(write, schema, text):
    assert_array_equal(read_network(schema, graph=write(text)).weights.toarray(), WEIGHTS)


@pytest.mark.parametrize("text", ["a,b\nb,c\nc,d", "one,other\na,b\nb,c\nc,d", "0 1\n1 2\n2 3"])
def test_unweighted_edges(write, text):
    assert_array_equal(read_network(NAMED, graph=write(text)).weights.toarray(), WEIGHTS > 0)


def test_a_first_edge_that_looks_like_a_header(write):
    assert read_network(NAMED, graph=write("1,2,3\n2,4,0.5\n3,4,0.25")).weights[0, 1] == 3
    with pytest.raises(InputError, match="may be an edge or a header"):
        read_network(NAMED, graph=write("0,1,2\n1,3,0.5\n2,3,0.25"))


def test_distances_become_weights(write):
    weights = read_network(NAMED, graph=write("from,to,cost\na,b,1\nb,c,2\nc,d,3")).weights
    assert_allclose(weights.diagonal(1), np.exp(-np.array([0.25, 1, 2.25])))


def test_binary_matrices(folder):
    savemat("w.mat", {"W": sparse.csc_array(WEIGHTS.astype(float))})
    np.save("w.npy", WEIGHTS)
    for name in ("w.mat", "w.npy"):
        assert_array_equal(read_network(NAMED, graph=name).weights.toarray(), WEIGHTS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,w\na,b,1\nb,c,-2\nc,d,1", "row 3, column 'w': is negative"),
        ("from,to\na,b\nb,c\nc,z", "names 'z', which no signal matches, and never 'd'"),
        ("from,to\n0,1\n1,7", "numbers its nodes 0 to 7, but the signals have 4"),
        ("from,to\n1,2\n2,3", "may count from 0 or from 1"),
        ("0,1,1,1\n1,0,1,1\n1,1,0,1\n1,1,5,0", r"data.csv: .*symmetric.*\(3, 2\) is 5"),
        ("0,1,1,1,1\n" + "1,0,0,0,0\n" * 4, "has 5 nodes where 4 are expected"),
        ("0,1,1,1,1\n1,0,0,0,0\n", "square"),
    ],
)
def test_bad_graphs_are_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read_network(NAMED, graph=write(text))
