"""A tiny fitted model of every estimator. Run as a module, this stores them for a new format."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.base import is_regressor

import graphdl
from graphdl.archive import FORMAT_VERSION
from graphdl.models import Scaling, SignalModel, TableModel

ESTIMATORS = [name for name in graphdl.__all__ if name[0].isupper() and "Coder" not in name]
N_NODES = 6


def problem():
    """Training signals, their targets, and new signals."""
    signals = np.random.default_rng(0).normal(size=(48, N_NODES)).cumsum(axis=1)
    return signals[:40], np.sin(signals[:40, 0]) + signals[:40, 3], signals[40:]


def fit(name, signals, target, **given):
    estimator = getattr(graphdl, name)()
    small = {"max_iter": 2, "n_nonzero_coefs": 2, "atom_sparsity": 3, "n_estimators": 3}
    small |= {"random_state": 0, "n_restarts": 0, "degree": 3} | given
    estimator.set_params(**{key: small[key] for key in small.keys() & estimator.get_params()})
    return estimator.fit(signals, target) if is_regressor(estimator) else estimator.fit(signals)


def outputs(model, signals):
    """Everything that the model can compute from these signals, as dense arrays."""
    with_gaps = signals * np.where(np.eye(*signals.shape), np.nan, 1)
    arguments = dict.fromkeys(
        ["predict", "transform", "approximate", "denoise", "estimate_noise"], signals
    )
    results = {
        name: getattr(model, name)(argument)
        for name, argument in (arguments | {"fill": with_gaps}).items()
        if hasattr(model, name)
    }
    return {
        name: r.toarray() if sparse.issparse(r) else np.asarray(r) for name, r in results.items()
    }


def store():
    signals, target, new = problem()
    models = {name: fit(name, signals, target) for name in ESTIMATORS}
    scalings = (Scaling.fit(values, "standard") for values in (signals, target))
    models["TableModel"] = TableModel("lr", models["LeastSquares"], {"kind": "table"}, *scalings)
    models["SignalModel"] = SignalModel("wiener", models["Wiener"], {"kind": "signals"}, 2.0)
    expected = {name: outputs(model, new) for name, model in models.items()}
    path = Path(__file__).with_name(f"models_v{FORMAT_VERSION}.npz")
    if path.exists():
        raise SystemExit(f"{path} exists; a released format's file must stay as it is")
    graphdl.save({"models": models, "signals": new, "expected": expected}, path)


if __name__ == "__main__":
    store()
