"""Opening a saved model, and a new file the way that model's training file was read."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.commands.output import check_output, refuse_overwriting
from graphdl.commands.studies import training_files
from graphdl.data.files import ids_of, read_sheets
from graphdl.data.options import ReadOptions
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError
from graphdl.storage import load

_COMMANDS = ("predict", "denoise", "fill")
# The training file's options that hold for new files too; the second kind if the columns are there.
_OF_THE_FILE = ("encoding", "skip_rows", "date_order", "keep_marks")
_OF_THE_COLUMNS = {"time", "node", "value", "keep", "group"}


def load_for(command: str, path: Path, file: Path, output: Path) -> Any:
    """A workflow's model or a bare estimator, which can do `command` and write `output`."""
    check_output(output, [path, file])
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
    trained_on = list(training_files(path))
    if ids_of(output) & set(schema_of(model).get("file_ids", ())):
        trained_on.append(output)
    refuse_overwriting(output, trained_on, "the model's training file")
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
    path: Path, schema: dict[str, Any], given: ReadOptions
) -> tuple[Sheet, ReadOptions]:
    """The file's one sheet, and its options: those given, and else the training file's."""
    stored = schema.get("options", {}) | schema.get("long", {})
    inherited = {name: stored[name] for name in _OF_THE_FILE if name in stored}
    markers = [*schema.get("missing_values", ()), *given.missing_values]
    options = replace(ReadOptions(**inherited | given.given()), missing_values=markers)
    try:
        sheet, *others = read_sheets(path, options)
    except InputError as error:
        if applied := [
            name for name in ("encoding", "skip_rows") if name in inherited.keys() - given.given()
        ]:
            flags = " ".join(f"--{name.replace('_', '-')} {stored[name]}" for name in applied)
            raise InputError(f"{error} (the model was trained with {flags})") from error
        raise
    if others:
        raise InputError(f"{path}: apply a model to one --variable at a time")
    by_header = schema["named"] and schema.get("nodes_in") != "rows" and "long" not in schema
    if by_header and sheet.header is None and options.header is None and sheet.n_rows > 1:
        # Names that are numbers can pass for data.
        (sheet,) = read_sheets(path, replace(options, header=True))
    for name in stored.keys() & _OF_THE_COLUMNS - given.given().keys():
        columns = stored[name] if isinstance(stored[name], list) else [stored[name]]
        by_number = len(sheet.names) == schema.get("n_columns")
        if all(
            sheet.lookup(str(c)) is not None or (by_number and str(c).lstrip("-").isdecimal())
            for c in columns
        ):
            options = replace(options, **{name: stored[name]})
    return sheet, options
