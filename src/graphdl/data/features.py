"""How a table's columns become numeric features, in training and in a new file alike."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.cells import counted, key, listed
from graphdl.data.columns import has_identifier_name, kind_of, labels, numbers
from graphdl.data.limits import check_shape
from graphdl.data.sheet import Sheet

MAX_CATEGORIES = 50

# {"name": column} for numbers; with "categories" and "indicators" (those with a feature) for text.
Encoding = dict[str, Any]


def choose_encoding(sheet: Sheet, column: int) -> tuple[Encoding | None, str | None]:
    """The encoding of a column, or None if it is no feature; and what to tell the user."""
    name, kind = sheet.names[column], kind_of(sheet, column)
    if kind == "date":
        return None, f"Left out {name!r}: it holds dates."
    if kind == "empty":
        return None, f"Left out {name!r}: it has no values."
    if has_identifier_name(sheet, column) and _identifies_rows(labels(sheet, column)):
        return None, f"Left out {name!r}: it is an identifier."
    if kind == "text":
        return _category_encoding(name, labels(sheet, column))
    values = numbers(sheet, column)
    if len(np.unique(values[~np.isnan(values)])) < 2:
        return None, f"Left out {name!r}: it is constant."
    counts_rows = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counts_rows and column == 0 and len(sheet.names) > 2:
        return None, f"Left out {name!r}: it numbers the rows."
    return {"name": name}, None


def feature_names(encodings: list[Encoding]) -> list[str]:
    """`column` for a number, `column=category` for an indicator."""
    return [
        encoding["name"] if category is None else f"{encoding['name']}={category}"
        for encoding in encodings
        for category in encoding.get("indicators", [None])
    ]


def encode(sheet: Sheet, encodings: list[Encoding]) -> tuple[np.ndarray, list[str]]:
    """The feature matrix, with NaN for missing values, and notes on them."""
    columns = sheet.require([encoding["name"] for encoding in encodings], "the model needs")
    check_shape(f"{sheet.source}, encoded", sheet.n_rows, len(feature_names(encodings)))
    blocks, notes = [], []
    for column, encoding in zip(columns, encodings, strict=True):
        unknown: list[str] = []
        if "categories" in encoding:
            block, unknown = _indicators(labels(sheet, column), encoding)
        else:
            block = numbers(sheet, column)[:, None]
        if unknown:
            notes.append(
                f"{encoding['name']!r} has categories that the model does not know, "
                f"which count as missing: {listed(unknown)}."
            )
        if n_missing := int(np.isnan(block[:, 0]).sum()):
            notes.append(
                f"{encoding['name']!r} has {counted(n_missing, 'missing value')}; those rows are "
                "kept, and the gaps filled from the training rows."
            )
        blocks.append(block)
    return np.hstack(blocks), notes


def _identifies_rows(values: np.ndarray) -> bool:
    """Mostly distinct and no fractions: a 'refractive index' is a measurement."""
    distinct = set(values) - {""}
    return 2 * len(distinct) > len(values) and not any(
        "." in text or "," in text for text in distinct
    )


def _category_encoding(name: str, values: np.ndarray) -> tuple[Encoding | None, str]:
    spellings = Counter(values[values != ""])
    counts: Counter[str] = Counter()
    usual_spelling: dict[str, str] = {}
    for spelling, count in spellings.most_common():
        counts[usual_spelling.setdefault(key(spelling), spelling)] += count
    if len(counts) == 1:
        return None, f"Left out {name!r}: it is constant."
    if 2 * len(counts) > counts.total():
        return None, f"Left out {name!r}: its text seldom repeats, as in an identifier."
    commonest = sorted(counts, key=lambda text: (-counts[text], key(text)))[:MAX_CATEGORIES]
    categories = sorted(commonest, key=key)
    note = f"{name!r} has {len(counts)} categories: {listed(categories)}"
    if len(counts) > MAX_CATEGORIES:
        note += f"; only the {MAX_CATEGORIES} commonest are told apart"
    if merged := [spelling for spelling in spellings if spelling not in counts]:
        note += f"; {listed(merged)} taken for other spellings of these"
    indicators = categories[1:] if len(categories) == 2 else categories
    return {"name": name, "categories": categories, "indicators": indicators}, f"{note}."


def _indicators(values: np.ndarray, encoding: Encoding) -> tuple[np.ndarray, list[str]]:
    codes, distinct = pd.factorize(values)
    keys = np.array([key(text) for text in distinct], dtype=object)
    known = np.isin(keys, [key(category) for category in encoding["categories"]])
    rows = (keys[:, None] == [key(category) for category in encoding["indicators"]]).astype(float)
    rows[~known] = np.nan
    return rows[codes], [text for text in distinct[~known] if text]
