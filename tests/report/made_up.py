"""Summaries with invented scores, in the form that `graphdl.study.summary` describes."""

from itertools import product

import numpy as np

from graphdl.archive import write_archive

REGRESSORS = ["gdlr", "kr", "lr", "dlr", "gp", "boosting", "kernel_gdlr_no_graph", "kernel_gdlr"]
DICTIONARIES = ["polynomial", "haar", "gft", "sdl", "gems", "dgrdl", "pca", "ksvd", "adaptive_sdl"]
N_NODES = 40


def error_of(place, level=None):
    """The scaled error of the method at this place in its list: later ones are better."""
    return 0.008 * 0.8**place / (level or 1) ** 0.3


def _add_scores(summary, names, setting, task, levels, repeats):
    metrics = ["mse", "mae"] if task == "regression" else ["rmse"]
    units = {"scaled": 1, "original": 1000}
    for (place, name), level, metric, unit in product(enumerate(names), levels, metrics, units):
        mean = error_of(place, level) * units[unit]
        values = mean * (1 + 0.05 * (np.arange(repeats) - (repeats - 1) / 2))
        key = {"method": name, "setting": setting, "task": task, "level": level}
        key |= {"metric": metric, "unit": unit}
        sd = float(values.std(ddof=1)) if repeats > 1 else None
        summary["table"].append(key | {"mean": mean, "sd": sd, "n": repeats})
        summary["scores"] += [key | {"repeat": i, "value": float(v)} for i, v in enumerate(values)]


def _summary(name, kind, names, repeats):
    points = [{"alpha": a, "beta": b, "sigma": s} for a, b, s in product([1, 2, 3], [4, 5], [6, 7])]
    errors = np.tile([sum(point.values()) for point in points], (repeats, 1)).astype(float)
    runs = [
        {
            "method": method,
            "setting": "main",
            "parameters": [{"alpha": 0.01}] * repeats,
            "cpu_seconds": [0.5] * repeats,
            "history": 1 + 0.5 ** np.arange(10),
            "search": {"points": points, "errors": errors} if method == names[0] else None,
        }
        for method in names
    ]
    return {
        "name": name,
        "title": f"The {name} data",
        "kind": kind,
        "substitute": "stands in for the traffic data" if name.startswith("pems") else None,
        "unit_name": "mph",
        "unit": "scaled",
        "sparsity": None,
        "seed": 7,
        "checksums": {f"{name}.csv": "ab" * 32},
        "notes": ["Left out the column id."],
        "left_out": {},
        "best": {},
        "shape": [200, N_NODES],
        "n_train": 180,
        "n_test": 20,
        "table": [],
        "scores": [],
        "runs": runs,
        "layout": None,
    }


def regression(name, names=REGRESSORS, repeats=3):
    summary = _summary(name, "regression", names, repeats)
    rng = np.random.default_rng(0)
    summary |= {"test_target": rng.random(20), "best": {"regression": names[0]}}
    _add_scores(summary, names, "main", "regression", [None], repeats)
    for setting, chosen in [
        ("paper", ["dlr", "gdlr"]),
        ("tuned_on_test", ["gdlr"]),
        ("tenth_labelled", ["kernel_gdlr", "kernel_gdlr_no_graph"]),
    ]:
        _add_scores(
            summary, [n for n in chosen if n in names], setting, "regression", [None], repeats
        )
    for run in summary["runs"]:
        run["predictions"] = summary["test_target"] + rng.normal(0, 0.05, 20)
    return summary


def signals(name, names=DICTIONARIES, repeats=3, coordinates=True):
    summary = _summary(name, "signals", names, repeats)
    rng = np.random.default_rng(0)
    nodes = np.arange(N_NODES)
    summary["sparsity"] = 6
    summary["layout"] = {
        "coordinates": rng.random((N_NODES, 2)) if coordinates else None,
        "geographic": True,
        "edges": np.column_stack([nodes[:-3], nodes[1:-2]]),
        "partitions": [nodes * 2**depth // N_NODES for depth in range(1, 5)],
    }
    _add_scores(summary, names, "main", "approximation", [2, 6, 12], repeats)
    _add_scores(summary, ["sdl"], "start_signals", "approximation", [2, 6, 12], repeats)
    for setting in ("main", "known_noise"):
        denoisers = names if setting == "main" else ["noisy_input", "wiener", names[-1]]
        _add_scores(summary, denoisers, setting, "denoising", [0.1, 1.0], repeats)
    _add_scores(summary, ["wiener", "temporal"], "outages", "filling", [0.1, 0.5], repeats)
    for place, run in enumerate(summary["runs"]):
        run["atoms"] = rng.normal(size=(6, N_NODES)) if place < 2 else None
        size = {"metric": "stored_numbers", "unit": "original", "mean": 50.0 * 3**place, "sd": None}
        key = {"method": run["method"], "setting": "main", "task": "approximation", "level": 6}
        summary["table"].append(key | size | {"n": repeats})
    return summary


def saved(folder, *summaries):
    paths = [folder / f"summary{place}.npz" for place in range(len(summaries))]
    for summary, path in zip(summaries, paths, strict=True):
        write_archive(summary, path)
    return paths
