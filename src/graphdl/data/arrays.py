"""Reading matrices from NumPy and MATLAB files, and tables from Parquet files."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import listed
from graphdl.data.limits import MAX_CELLS, check_limit, check_shape
from graphdl.data.sheet import Form, Sheet
from graphdl.errors import InputError

ARRAY_SUFFIXES = (".npy", ".mat")


def read_arrays(path: Path, variables: Sequence[str] = ()) -> dict[str, Any]:
    """The named variables, or the file's only matrix, dense or sparse, by their place."""
    try:
        if path.suffix.lower() == ".npy":
            arrays = {str(path): np.lib.format.open_memmap(path, mode="r")}
        else:
            arrays = _read_matlab(path, variables)
    except InputError:
        raise
    except NotImplementedError as error:
        raise InputError(f"{path}: is a MATLAB 7.3 file; save it with the option -v7") from error
    except Exception as error:  # Damaged bytes fail in these readers in many ways.
        raise InputError(
            f"{path}: damaged, or not a matrix of numbers ({_cause(error)})"
        ) from error
    for source, array in arrays.items():
        if array.ndim != 2 or array.dtype.kind not in "biuf":
            raise InputError(
                f"{source}: holds {array.dtype} values of shape {array.shape}, "
                "not a two-dimensional matrix of real numbers"
            )
    return arrays


def matrix_sheet(source: str, matrix: Any) -> Sheet:
    """A matrix as a sheet with no header."""
    check_shape(source, *matrix.shape)
    values = np.array(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)
    return Sheet.of(pd.DataFrame(values, index=range(1, len(values) + 1), copy=False), None, source)


def read_parquet(path: Path) -> Sheet:
    """A Parquet file as a sheet. A stored index, such as the times, becomes its first columns."""
    from pyarrow import ArrowException, parquet

    try:
        about = parquet.read_metadata(path)
        check_shape(path, about.num_rows, about.num_columns)
        frame = pd.read_parquet(path.resolve())
    except (ArrowException, OSError) as error:
        raise InputError(f"{path}: damaged, or not a Parquet file ({_cause(error)})") from error
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name) for name in frame.columns]
    form = Form(dtypes=dict(zip(header, frame.dtypes, strict=True)))
    frame = frame.set_axis(range(len(header)), axis=1).set_axis(range(1, len(frame) + 1))
    as_text = {column: str for column, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"}
    return Sheet.of(frame.astype(as_text), header, str(path), form=form)


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:100]


def _read_matlab(path: Path, variables: Sequence[str]) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    contents = {name: (shape, kind) for name, shape, kind in whosmat(path)}
    matrices = [
        name
        for name, (shape, kind) in contents.items()
        if min(shape) > 1 and kind not in ("char", "cell", "struct")
    ]
    if not variables and len(matrices) != 1:
        raise InputError(
            f"{path}: holds {listed(list(contents)) or 'nothing'}, not one matrix; "
            "choose with --variable"
        )
    names = list(variables) or matrices
    for name in names:
        if name not in contents:
            raise InputError(f"{path}: has no variable {name!r}; it has {listed(list(contents))}")
        shape, kind = contents[name]
        if kind not in ("sparse", "logical"):  # A sparse logical matrix is listed as "logical".
            check_limit(f"{path}:{name}", math.prod(shape), MAX_CELLS, "cells")
    loaded = loadmat(path, variable_names=names, spmatrix=False)
    return {f"{path}:{name}": loaded[name] for name in names}
