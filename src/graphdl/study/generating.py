"""Data sets that are generated anew for each repeat."""

from typing import Any

import numpy as np

from graphdl.data.synthetic import heat_kernel_problem, smooth_signal_problem
from graphdl.study.dataset import Dataset, Problem
from graphdl.study.seeds import stream


def _generate(generator: Any, settings: dict[str, Any]) -> list[tuple[np.ndarray, np.ndarray]]:
    arguments = {
        key: value
        for key, value in settings.items()
        if key not in ("kind", "maker", "job", "seed", "n_problems")
    }
    return [
        generator(stream(settings["seed"], "problem", index), **arguments)
        for index in range(settings["n_problems"])
    ]


def heat_kernels(settings: dict[str, Any]) -> Dataset:
    """GDLR's synthetic regression problems."""
    test_rows = settings["n_nodes"] + np.arange(settings["n_test"])
    problems = [
        Problem(features, target, test_rows=test_rows)
        for features, target in _generate(heat_kernel_problem, settings)
    ]
    names = [f"x{index + 1}" for index in range(settings["n_features"])]
    return Dataset(problems, {"kind": "table", "target": "y", "features": names})


def smooth_signals(settings: dict[str, Any]) -> Dataset:
    """SDL's smooth signals on random geometric graphs."""
    problems = [
        Problem(signals, coordinates=coordinates)
        for signals, coordinates in _generate(smooth_signal_problem, settings)
    ]
    names = [str(index + 1) for index in range(settings["n_nodes"])]
    return Dataset(problems, {"kind": "signals", "nodes": names})
