"""Reading matrices from NumPy and MATLAB files."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import listed
from graphdl.data.limits import MAX_CELLS, check_limit, check_shape
from graphdl.data.sheet import Sheet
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
        cause = " ".join(str(error).split())[:100]
        raise InputError(f"{path}: damaged, or not a matrix of numbers ({cause})") from error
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
    return Sheet(pd.DataFrame(values, index=range(1, len(values) + 1), copy=False), None, [source])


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
        if kind != "sparse":
            check_limit(f"{path}:{name}", math.prod(shape), MAX_CELLS, "cells")
    loaded = loadmat(path, variable_names=names, spmatrix=False)
    return {f"{path}:{name}": loaded[name] for name in names}
