import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from graphdl.errors import InputError
from graphdl.plots import graph_layout, plot_atoms, plot_errors, plot_signals, plot_tree

PATH = np.eye(4, k=1) + np.eye(4, k=-1)
LAYOUT = graph_layout(PATH, [[0, 0], [1, 0], [2, 1], [4, 1]])


@pytest.fixture
def axes():
    figure = Figure((2, 2))
    yield figure.add_subplot()
    figure.savefig(BytesIO(), format="svg")


def test_signals_colour_their_own_nodes_and_gaps_are_rings(axes):
    signals = np.ma.masked_equal([[1, 2, 3, 4], [5, -999, 7, 8]], -999)
    dots = plot_signals(axes, signals, LAYOUT, titles=["$_$", "b"])
    assert dots.get_array().tolist() == [1, 2, 3, 4, 5, 7, 8]
    places = np.asarray(dots.get_offsets())
    assert_allclose(places[:4] - places[0], [[0, 0], [0.25, 0], [0.5, 0.25], [1, 0.25]])
    edges, rings = axes.lines
    assert np.isnan(edges.get_xdata()).sum() == 2 * 3
    assert_allclose(rings.get_xydata(), [places[4] + [0.25, 0]])
    assert [text.get_text() for text in axes.texts] == ["$_$", "b"]


def test_each_atom_is_relative_to_its_peak_and_the_strongest_node_is_on_top(axes):
    dots = plot_atoms(axes, [[0, -4, 1, 0], [0, 0, 0, 0], [0.1, 0.05, 0, 0]], LAYOUT)
    assert dots.get_array().tolist() == [0.25, 0.5, -1, 1]
    assert dots.get_clim() == (-1, 1)


def test_each_part_of_a_tree_has_its_own_look(axes):
    labels = np.arange(128) // 2
    plot_tree(axes, labels, graph_layout(coordinates=np.arange(128)[:, None]))
    looks = {
        x: (marker, *colour)
        for marker, dots in enumerate(axes.collections)
        for (x, _), colour in zip(dots.get_offsets(), dots.get_facecolors(), strict=True)
    }
    in_order = [looks[x] for x in sorted(looks)]
    assert in_order[::2] == in_order[1::2]
    assert len(set(in_order)) == 64


def test_errors_get_a_band_and_keep_the_axes_labels(axes):
    axes.set_ylabel("RMSE")
    line = plot_errors(axes, [1, 2, 4], [3, 2, 1], spread=[1, 0.5, 0.5], label="SDL")
    assert line.get_xydata().tolist() == [[1, 3], [2, 2], [4, 1]]
    assert_allclose(axes.collections[0].get_paths()[0].get_extents().intervaly, [0.5, 4])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Atoms used", "RMSE")


def test_a_map_has_north_up_and_may_straddle_longitude_180():
    points = graph_layout(coordinates=[[59, 179], [61, -179]], geographic=True).points
    assert_allclose(points[1] - points[0], [0.5, 1])


def test_without_coordinates_a_ring_is_drawn_round():
    ring = np.roll(np.eye(12), 1, axis=0)
    assert_allclose(np.linalg.norm(graph_layout(ring + ring.T).points, axis=1), 0.5, rtol=0.04)


@pytest.mark.parametrize("graph", [[[0]], np.zeros((3, 3)), np.ones((90, 90))])
def test_awkward_graphs_are_drawn(axes, graph):
    dots = plot_signals(axes, np.ones(len(graph)), graph_layout(graph))
    assert np.isfinite(dots.get_offsets()).all(axis=1).sum() == len(graph)


def test_mismatches_are_refused(axes):
    with pytest.raises(InputError, match="rows of 4 values"):
        plot_atoms(axes, np.ones((4, 3)), LAYOUT)
    with pytest.raises(InputError, match="4 nodes"):
        graph_layout(PATH, np.ones((3, 2)))
    with pytest.raises(InputError, match="2 sparsities"):
        plot_errors(axes, [1, 2], [1, 2, 3])


@pytest.mark.parametrize("page", ["plots.md", "graphs.md", "regression.md"])
def test_the_manuals_examples_run(page, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    blocks = re.findall(r"```python\n(.*?)```", Path("docs", page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_plots_import_no_solver():
    code = "import sys, graphdl.plots; assert not {'numba', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
