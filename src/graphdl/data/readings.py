"""Telling readings from the other numbers in a file: codes, quality flags and marks for gaps."""

from collections.abc import Sequence

import numpy as np

from graphdl.data.cells import cell_text, counted, listed, words
from graphdl.data.columns import number_matrix
from graphdl.data.marks import find_marks
from graphdl.data.orientation import PLACE_WORDS
from graphdl.data.sheet import Sheet

Marks = dict[str, list[float]]

_FLAG_WORDS = {"qc", "qa", "qn", "qf", "flag", "flags", "quality", "status", "cd", "code"}
_MOST_LEVELS = 6
_PROBE_ROWS = 100


def code_columns(sheet: Sheet, columns: list[int]) -> list[int]:
    """The columns of a few whole numbers that are unlike the readings: flags and constant codes.

    A dry gauge among gauges, or a quiet counter among counters, is not unlike them.
    """
    if sheet.header is None or sheet.transposed or sheet.n_rows < 10:
        return []
    probe = np.sort(sheet.values[:: sheet.n_rows // _PROBE_ROWS + 1][:, columns], axis=0)
    varied = (np.diff(probe, axis=0) > 0).sum(axis=0) >= _MOST_LEVELS
    readings = probe[:, varied]
    levels_read, n_read = np.unique(readings[~np.isnan(readings)], return_counts=True)
    fractional = bool((levels_read % 1).any())
    named = [c for c in columns if sheet.names[c].casefold().endswith(tuple(_FLAG_WORDS))]
    suspects = sorted({*np.compress(~varied, columns).tolist(), *named})
    names = {tuple(words(sheet.names[c])) for c in np.compress(varied, columns) if suspects}
    codes = []
    for column in suspects:
        name = words(sheet.names[column])
        # As alder_qc is beside alder. A name such as alder_2 is a sensor's.
        extends = len(name) > 1 and tuple(name[:-1]) in names and name[-1].isalpha()
        values = sheet.values[:, column]
        levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if len(levels) == 1 and PLACE_WORDS.intersection(name):
            codes.append(column)
        if (
            not len(levels)
            or (levels % 1).any()
            or not (len(levels) <= _MOST_LEVELS or (extends and column in named))
        ):
            continue
        usual = 2 * counts.max() >= counts.sum() or len(levels) <= 4  # unlike a graded quality
        called_so = bool(names) and (extends or (usual and is_flag_name(sheet.names[column])))
        # One level fills most rows, and the readings hardly ever take it.
        is_foreign = n_read[levels_read == levels[counts.argmax()]].sum() < 0.05 * n_read.sum()
        is_code = fractional or (len(levels) == 1 and levels[0] != 0)
        if called_so or (
            is_foreign and is_code and 2 * counts.max() >= sheet.n_rows >= 4 * len(levels)
        ):
            codes.append(column)
    return codes


def is_flag_name(name: str) -> bool:
    return bool(_FLAG_WORDS.intersection(words(name)))


def without_marks(sheet: Sheet, columns: list[int], known: Marks) -> tuple[Marks, list[str]]:
    """Turn the marks in some columns of a table into gaps. Return `marks_to_keep`, and notes."""
    values, names = number_matrix(sheet, columns).copy(), [sheet.names[c] for c in columns]
    marked = marks_in(values, names, known)
    sheet.values[:, columns] = np.where(marked, np.nan, values)
    for column in columns:
        sheet.text.pop(column, None)
    return marks_to_keep(values, names, marked), describe_marks(values, names, marked)


def marks_in(values: np.ndarray, names: Sequence[str], known: Marks) -> np.ndarray:
    """Which cells hold a mark for a gap, counting those `known` from a model's training file."""
    marked = find_marks(values)
    for column, name in enumerate(names):
        if name in known:
            marked[:, column] |= np.isin(values[:, column], known[name])
    return marked


def marks_to_keep(values: np.ndarray, names: Sequence[str], marked: np.ndarray) -> Marks:
    """For a model: the marks of each column, and the other columns' marks that it is far from."""
    if not marked.any():
        return {}
    found, kept = np.unique(values[marked]), {}
    for name, column, is_mark in zip(names, values.T, marked.T, strict=True):
        low, high = (end.reduce(column[~is_mark], initial=np.nan) for end in (np.fmin, np.fmax))
        far = (np.maximum(low - found, found - high) > (high - low) / 3) & (found != 0)
        if marks := found[far | np.isin(found, column[is_mark])].tolist():
            kept[name] = marks
    return kept


def describe_marks(values: np.ndarray, names: Sequence[str], marked: np.ndarray) -> list[str]:
    """A line for each mark, with its count and its columns."""
    if not marked.any():
        return []
    rows, columns = np.nonzero(marked)
    found, notes = values[rows, columns], []
    for mark in np.unique(found):
        holders = listed([names[column] for column in np.unique(columns[found == mark])], 4)
        count = counted(int((found == mark).sum()), "cell")
        notes.append(
            f"Took {cell_text(float(mark))} for a gap in {count} of {holders}: it lies far outside "
            "the other values (--keep-marks if it is a reading)."
        )
    return notes
