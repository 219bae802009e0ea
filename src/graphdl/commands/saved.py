"""Opening a saved model, and a new file the way that model's training file was read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.files import read_sheets
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError
from graphdl.storage import load

_COMMANDS = ("predict", "denoise", "fill")


def load_for(command: str, path: Path) -> Any:
    """A workflow's model or a bare estimator, which is fitted and can do `command`."""
    model = load(path)
    estimator = getattr(model, "estimator", model)
    able = [name for name in _COMMANDS if hasattr(estimator, name)]
    kind = type(estimator).__name__
    if not able:
        raise InputError(f"{path}: holds a {kind}, not a model")
    if command not in able:
        raise InputError(f"{path}: a {kind} model cannot {command}; it can {' and '.join(able)}")
    if not hasattr(estimator, "n_features_in_"):
        raise InputError(f"{path}: this {kind} was saved before it was fitted")
    return model


def is_bare(model: Any) -> bool:
    """Whether this is an estimator saved from Python, which knows no preprocessing."""
    return not hasattr(model, "schema")


def bare_names(estimator: Any) -> list[str] | None:
    """The column names of the DataFrame that a bare estimator was fitted on, if it was."""
    return list(estimator.feature_names_in_) if hasattr(estimator, "feature_names_in_") else None


def schema_of(model: Any) -> dict[str, Any]:
    """What a model knows of its columns, filled in for those that were not trained on a file."""
    if is_bare(model):
        names = bare_names(model)
        return {"nodes": names or [""] * model.n_features_in_, "named": bool(names)}
    numbers = [{"name": name} for name in model.schema.get("features", ())]
    return {"named": bool(numbers), "encodings": numbers} | model.schema


def as_fitted(model: Any, values: np.ndarray) -> Any:
    """Values with the column names that scikit-learn expects of a model fitted on a DataFrame."""
    names = bare_names(model)
    return values if names is None else pd.DataFrame(values, columns=names)


def read_new_file(
    path: Path, schema: dict[str, Any], missing_values: Sequence[str] = (), **options: Any
) -> Sheet:
    """The file's one sheet. The training file's marks for missing values apply here too."""
    options["missing_values"] = [*schema.get("missing_values", ()), *missing_values]
    sheet, *others = read_sheets(path, verbatim=True, **options)
    if others:
        raise InputError(f"{path}: apply a model to one --variable at a time")
    by_header = schema["named"] and schema.get("nodes_in") != "rows"
    if (
        by_header
        and sheet.header is None
        and options.get("header") is None
        and len(sheet.cells) > 1
    ):
        # Names that are numbers can pass for data.
        options["header"] = True
        return read_sheets(path, verbatim=True, **options)[0]
    return sheet
