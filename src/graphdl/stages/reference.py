"""Keep a full run's results as the reference, and compare a later run with it."""

import shutil
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.atomic import atomic_path
from graphdl.errors import InputError
from graphdl.stages.summary import KEYS

# Its verdict follows the machine's clock, which no rerun repeats.
_TIMED_CLAIMS = ["sdl_faster"]
_VERDICTS = ["as_published", "verdict"]
_README_FIGURES = ["overview.png"]


def write_reference(results: Path, reference: Path, experiments: list[str]) -> None:
    """Copy the tables, the claims and the README's figures."""
    names = [Path("claims.csv"), Path("claim-variants.csv")]
    names += [*(Path("tables", f"{name}.csv") for name in experiments)]
    names += [Path("paper", name) for name in _README_FIGURES]
    for name in filter(lambda name: (results / name).exists(), names):
        with atomic_path(reference / name) as temporary:
            shutil.copyfile(results / name, temporary)


def moved_rows(
    experiment: str,
    found: pd.DataFrame,
    expected: pd.DataFrame,
    relative: float,
    standard_errors: float,
    looser: dict[str, float],
) -> list[str]:
    """The rows whose mean is further from the reference than every tolerance allows."""
    both = expected.merge(found, on=KEYS, how="outer", suffixes=("_reference", ""))
    shares = [
        max([relative, *(looser[pattern] for pattern in looser if fnmatchcase(row, pattern))])
        for row in f"{experiment} " + both["method"] + " " + both["setting"]
    ]
    standard_error = (both["sd_reference"] / np.sqrt(both["n_reference"])).fillna(0)
    allowed = np.maximum(both["mean_reference"].abs() * shares, standard_errors * standard_error)
    is_near = np.isclose(both["mean"], both["mean_reference"], 0, allowed.fillna(0), equal_nan=True)
    agrees = is_near & (both["n"] == both["n_reference"])

    def described(mean: float, count: float) -> str:
        return "absent" if pd.isna(count) else f"{mean:.6g} (n = {count:g})"

    return [
        f"{' '.join(str(row[key]) for key in KEYS if pd.notna(row[key]))}: "
        f"{described(row['mean_reference'], row['n_reference'])} -> "
        f"{described(row['mean'], row['n'])}"
        for _, row in both[~agrees].iterrows()
    ]


def _moved_verdicts(results: Path, reference: Path) -> list[str]:
    if not ((results / "claims.csv").exists() and (reference / "claims.csv").exists()):
        return []
    found, expected = (
        pd.read_csv(folder / "claims.csv", index_col="id").filter(_VERDICTS).stack()
        for folder in (results, reference)
    )
    return [
        f"claim {' '.join(key)}: {expected.get(key, 'absent')} -> {verdict}"
        for key, verdict in found.items()
        if verdict not in ("not run", expected.get(key)) and key[0] not in _TIMED_CLAIMS
    ]


def verify(results: Path, reference: Path, experiments: list[str], **tolerances: Any) -> None:
    """Print what agrees, what is unchecked and what moved, and fail if anything moved."""
    known = {path.stem for path in (reference / "tables").glob("*.csv")}
    checked = [name for name in experiments if name in known]
    if not checked:
        raise InputError(f"{reference} has a table for none of {', '.join(experiments)}")
    moved = []
    for name in checked:
        found, expected = (
            pd.read_csv(folder / "tables" / f"{name}.csv", dtype={"level": float})
            for folder in (results, reference)
        )
        rows = moved_rows(name, found, expected, **tolerances)
        moved += [f"{name}: {row}" for row in rows]
        print(f"{name}: {len(rows)} of {len(expected)} rows moved")
    for name in sorted(known ^ set(experiments)):
        print(f"{name}: unchecked, {'not run' if name in known else 'no reference'}")
    moved += _moved_verdicts(results, reference)
    if moved:
        print("\n".join(moved))
        raise InputError(f"{len(moved)} results differ from {reference}")
    print(f"The results agree with {reference}.")
