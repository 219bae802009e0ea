"""Splits, methods and grids that follow the size of a user's data."""

from typing import Any

# Methods that take minutes a fit beyond this many nodes join a study only when named.
_SLOW_ON_LARGE_GRAPHS = ("dgrdl", "gems", "polynomial")
_LARGE_GRAPH = 1000


def table_defaults(rows: int, features: int, quick: bool) -> dict[str, Any]:
    """An experiment on a table, without its data."""
    small = quick or rows > 20_000
    penalties = [0.01, 0.1] if small else [0.001, 0.01, 0.1, 1.0]
    fewer_atoms = [] if small else sorted({features // 2, 3 * features // 4} - {0})
    grid = {"alpha": penalties, "n_components": [*fewer_atoms, None]}
    repeats = 1 if rows > 20_000 else 2 if quick else 5
    return {
        "split": {"repeats": repeats, "test_share": 0.2, "folds": 3 if small else 5},
        "methods": {
            "gdlr": {
                "grid": grid | {"beta": penalties, "sigma": [1.0] if small else [0.5, 1.0, 2.0]}
            },
            "dlr": {"grid": grid},
            "lr": {},
            "kr": {
                "grid": {"bandwidth": [0.25, 0.5, 1.0] if small else [0.125, 0.25, 0.5, 1.0, 2.0]}
            },
            "gp": {"params": {"n_restarts": 0 if quick else 2}},
            "boosting": {"params": {"n_estimators": 150 if quick else 500}},
            "kernel_gdlr": {},
        },
    }


def signal_defaults(rows: int, nodes: int, quick: bool) -> dict[str, Any]:
    """An experiment on signals, without its data."""
    sparsity = min(6, max(1, nodes // 4))
    atom_sizes = {min(12, nodes), min(max(12, nodes // 4), nodes, 200)}
    housekeeping = {} if quick else {"housekeeping": ["toolbox", "off"]}
    penalised = {
        "grid": {
            "alpha": [0.03] if quick else [0.003, 0.1],
            "beta": [0.01] if quick else [0.0, 0.01],
        },
        "search_once": True,
        "job_per_point": False,
    }
    return {
        "split": {
            "repeats": 1 if quick or nodes > _LARGE_GRAPH else 3,
            "test_share": 0.25,
            "train_limit": max(1000 if quick else 4000, min(2 * nodes, 8000)),
            "test_limit": 2000,
        },
        "graph": {"n_neighbors": 8},
        "params": {"n_nonzero_coefs": sparsity, "max_iter": 8 if quick else 20},
        "evaluate": {
            "sparsity": sorted({min(level, nodes) for level in (1, 2, 4, sparsity, 2 * sparsity)}),
            "noise": [0.25, 0.5] if quick else [0.1, 0.25, 0.5, 1.0],
            "missing": [0.1, 0.5],
            "outage_rows": min(24, max(2, rows // 100)),
            "restoration_rows": 200 if quick else 600,
        },
        "methods": {
            "sdl": {"grid": {"atom_sparsity": sorted(atom_sizes), **housekeeping}},
            "adaptive_sdl": {
                "grid": {"atom_sparsity": sorted(atom_sizes)},
                "search_params": {"blend": 0.0},
            },
            "ksvd": {"grid": housekeeping},
            "dgrdl": penalised,
            "gems": penalised | {"params": {"atom_sparsity": max(atom_sizes)}},
            **{
                name: {}
                for name in (
                    "haar",
                    "polynomial",
                    "gft",
                    "pca",
                    "wiener",
                    "tikhonov",
                    "temporal",
                    "spacetime",
                )
            },
        },
    }


def too_slow(name: str, columns: int) -> str | None:
    """Why a method is left out of a study that did not ask for it by name."""
    if name in _SLOW_ON_LARGE_GRAPHS and columns > _LARGE_GRAPH:
        return f"slow beyond {_LARGE_GRAPH} nodes; name it in the methods to run it"
    return None
