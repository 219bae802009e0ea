"""Draw idea.png and plots.png from the shipped weather stations: `python docs/images/draw.py`."""

import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from graphdl import SDL, knn_graph
from graphdl.plots import graph_layout, plot_atoms, plot_signals

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
N_ATOMS = 4


def idea() -> Figure:
    """A day that the dictionary has not seen, as a weighted sum of a few of its atoms."""
    table = pd.read_csv(ROOT / "resources/weather/temperatures.csv", index_col="date")
    stations = pd.read_csv(ROOT / "resources/weather/stations.csv", index_col="station")
    places = stations.loc[table.columns, ["latitude", "longitude"]].to_numpy()
    table = table.interpolate(limit_direction="both")
    departures = (table - table.rolling(61, center=True, min_periods=1).mean()).to_numpy()
    held_out = np.arange(len(table)) // 7 % 5 == 2

    graph = knn_graph(places, 6, metric="great_circle")
    model = SDL(
        graph, n_components=40, atom_sparsity=16, n_nonzero_coefs=N_ATOMS, random_state=0
    ).fit(departures[~held_out])
    days, atoms = departures[held_out], model.components_
    codes = model.transform(days).toarray()
    explained = 1 - np.sum((days - codes @ atoms) ** 2, axis=1) / np.sum(days**2, axis=1)
    day = np.argsort(explained)[len(days) // 2]  # a typical day, not the best
    used = np.argsort(-np.abs(codes[day]))[:N_ATOMS]
    # An atom's sign and size are arbitrary. These make each weight the degrees added at its peak.
    peaks = np.abs(atoms[used]).max(axis=1) * np.sign(codes[day, used])
    weights = codes[day, used] * peaks

    layout = graph_layout(graph, places, geographic=True)
    figure = Figure((9, 4.3))
    limit = np.abs(days[day]).max()
    date = pd.Timestamp(table.index[held_out][day])
    maps = {
        f"A signal: {len(places)} weather stations on {date.day} {date:%B}": days[day],
        f"Rebuilt from {N_ATOMS} of {len(atoms)} learned atoms": codes[day] @ atoms,
    }
    for left, (title, signal) in zip((0.0, 0.48), maps.items(), strict=True):
        axes = figure.add_axes((left, 0.39, 0.44, 0.55))
        dots = plot_signals(axes, signal, layout, cmap="coolwarm", vmin=-limit, vmax=limit, s=48)
        figure.text(left + 0.22, 0.95, title, ha="center", size=10.5)
    figure.text(0.46, 0.66, "≈", ha="center", va="center", size=26)
    bar = figure.colorbar(dots, figure.add_axes((0.925, 0.47, 0.012, 0.42)))
    bar.set_label("°C above the season's mean", size=9)
    bar.ax.tick_params(labelsize=8)

    for place, (atom, weight) in enumerate(zip(atoms[used] / peaks[:, None], weights, strict=True)):
        left = place / N_ATOMS
        plot_atoms(figure.add_axes((left + 0.005, 0.0, 0.24, 0.3)), atom, layout, s=17)
        term = f"{'+' if place else '='} {weight:.1f} × atom {used[place]}"
        figure.text(left + 0.125, 0.315, term, ha="center", size=12)
    return figure


def manual_example() -> Figure:
    """The figure that the code in docs/plots.md draws."""
    names: dict = {}
    with chdir(ROOT):
        for block in re.findall(
            r"```python\n(.*?)```", (HERE.parent / "plots.md").read_text("utf-8"), re.S
        ):
            exec(block, names)
    return names["figure"]


if __name__ == "__main__":
    idea().savefig(HERE / "idea.png", dpi=130)
    manual_example().savefig(HERE / "plots.png", dpi=110)
