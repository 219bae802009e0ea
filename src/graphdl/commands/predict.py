"""Applying a regression model to a file."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.commands.output import plain_form, write_matrix, write_rows
from graphdl.commands.saved import (
    as_fitted,
    bare_names,
    is_bare,
    load_for,
    read_new_file,
    schema_of,
)
from graphdl.data.cells import cell_text, counted, listed
from graphdl.data.columns import has_identifier_name, kind_of, number_matrix, refuse_gaps
from graphdl.data.features import encode
from graphdl.data.options import ReadOptions
from graphdl.data.readings import without_marks
from graphdl.data.sheet import Sheet
from graphdl.errors import InputError


def predict_file(
    model_path: Path, path: Path, output: Path, coverage: float | None, given: ReadOptions
) -> list[str]:
    """Write the table with its predictions after its own columns. Return lines for the user."""
    model = load_for("predict", model_path, path, output)
    if coverage is not None and is_bare(model):
        raise InputError(f"{model_path}: --interval needs a model from graphdl compare")
    schema = schema_of(model)
    sheet, options = read_new_file(path, schema, given)
    sheet = sheet.without_empty_rows()
    ignored, text_columns = set(sheet.find_all(options.ignore)), set(sheet.text)
    if is_bare(model):
        features, notes = _bare_features(sheet, model, ignored, options)
    else:
        named = sheet if schema["named"] else _as_in_training(sheet, schema, ignored)
        numeric = [each["name"] for each in schema["encodings"] if "categories" not in each]
        notes = _unmark(named, named.require(numeric, "the model needs"), schema, options)
        features, more = encode(named, schema["encodings"])
        notes += more

    name = f"predicted_{schema['target']}" if "target" in schema else "predicted"
    while {name, f"{name}_low", f"{name}_high"} & set(sheet.names):
        name += "_new"
    added = {name: np.ravel(model.predict(as_fitted(model, features)))}
    made = counted(len(features), "prediction")
    if coverage is not None:
        added[f"{name}_low"], added[f"{name}_high"] = map(
            np.ravel, model.interval(features, coverage)
        )
        made += f" and their {100 * coverage:g}% intervals"
    results = np.column_stack(list(added.values()))
    if output.suffix.lower() == ".npy":
        write_matrix(output, results if coverage else results[:, 0])
        return [*sheet.notes, *notes, f"Wrote {output}, with {made}."]
    spelled = np.frompyfunc(cell_text, 2, 1)(results.astype(float), sheet.form.decimal)
    header = sheet.header and [*sheet.header, *added]
    ends = iter(spelled)
    blocks = (
        np.c_[block, list(islice(ends, len(block)))] for block in sheet.spelling() if len(block)
    )
    write_rows(
        output, header, blocks, plain_form(sheet.form, output), options.encoding, text_columns
    )
    place = listed(list(added)) if header else f"the last {counted(len(added), 'column')}"
    return [*sheet.notes, *notes, f"Wrote {output}, with {made} in {place}."]


def _unmark(
    sheet: Sheet, columns: list[int], schema: dict[str, Any], options: ReadOptions
) -> list[str]:
    return [] if options.keep_marks else without_marks(sheet, columns, schema.get("marks", {}))[1]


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
    return replace(sheet.take(columns=columns), header=names)


def _bare_features(
    sheet: Sheet, estimator: Any, ignored: set[int], options: ReadOptions
) -> tuple[np.ndarray, list[str]]:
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
    notes += _unmark(sheet, columns, {}, options)
    features = number_matrix(sheet, columns)
    for column, values in zip(columns, features.T, strict=True):
        refuse_gaps(sheet, column, np.isnan(values), "a value that this model needs")
    return features, notes
