"""Applying a regression model to a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.commands.output import check_output, write_output
from graphdl.commands.saved import (
    as_fitted,
    bare_names,
    is_bare,
    load_for,
    read_new_file,
    schema_of,
)
from graphdl.data.cells import counted, listed
from graphdl.data.columns import has_identifier_name, kind_of, number_matrix, refuse_gaps
from graphdl.data.features import encode
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError


def predict_file(
    model_path: Path, path: Path, output: Path, ignore: Sequence[str] = (), **reading: Any
) -> list[str]:
    """Write the table with a column of predictions after its own. Return lines for the user."""
    check_output(output, [model_path, path])
    model = load_for("predict", model_path)
    schema = schema_of(model)
    sheet = read_new_file(path, schema, **reading).without_empty_rows()
    ignored = {sheet.find(column) for column in ignore}
    if is_bare(model):
        features, notes = _bare_features(sheet, model, ignored)
    else:
        named = sheet if schema["named"] else _as_in_training(sheet, schema, ignored)
        features, notes = encode(named, schema["encodings"])
    predictions = np.ravel(model.predict(as_fitted(model, features)))

    name = f"predicted_{schema['target']}" if "target" in schema else "predicted"
    while name in sheet.names:
        name += "_new"
    cells = sheet.cells.copy()
    cells[len(sheet.names)] = predictions
    result = replace(sheet, cells=cells, header=sheet.header and [*sheet.header, name])
    write_output(output, result, predictions)
    place = f"column {name!r}" if sheet.header and output.suffix != ".npy" else "the last column"
    made = counted(len(predictions), "prediction")
    return [*sheet.notes, *notes, f"Wrote {output}, with {made} in {place}."]


def _as_in_training(sheet: Sheet, schema: dict[str, Any], ignored: set[int]) -> Sheet:
    """Name the columns by their places in a training file that had no header."""
    names = [f"column {number}" for number in range(1, schema["n_columns"] + 1)]
    columns = [column for column in range(len(sheet.names)) if column not in ignored]
    if len(sheet.names) == len(names):
        return replace(sheet, header=None)
    if len(columns) == len(names) - 1:
        del names[schema["target_position"]]
    if len(columns) != len(names):
        raise InputError(
            f"{sheet.source}: has {counted(len(columns), 'column')}, but the model was trained on "
            f"{len(names)} with no header; give the same columns, with or without the target"
        )
    return replace(sheet, cells=sheet.cells[columns], header=names)


def _bare_features(sheet: Sheet, estimator: Any, ignored: set[int]) -> tuple[np.ndarray, list[str]]:
    if names := bare_names(estimator):
        columns, notes = sheet.require(names, "the model needs"), []
    else:
        columns = [
            column
            for column in range(len(sheet.names))
            if column not in ignored and kind_of(sheet, column) == "number"
        ]
        if len(columns) > estimator.n_features_in_:
            columns = [column for column in columns if not has_identifier_name(sheet, column)]
        found = listed([sheet.names[column] for column in columns])
        if len(columns) != estimator.n_features_in_:
            raise InputError(
                f"{sheet.source}: has {counted(len(columns), 'column')} of numbers ({found}), but "
                f"the model takes {estimator.n_features_in_}; --ignore any that are not features"
            )
        notes = [f"The model has no column names, so its features are, in order: {found}."]
    features = number_matrix(sheet, columns)
    for column, values in zip(columns, features.T, strict=True):
        refuse_gaps(sheet, column, np.isnan(values), "a value that this model needs")
    return features, notes
