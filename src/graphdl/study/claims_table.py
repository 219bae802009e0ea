"""Write claims.csv."""

from pathlib import Path
from typing import Any

import pandas as pd

from graphdl.archive import read_archive
from graphdl.atomic import atomic_path
from graphdl.study.claims import CLAIMS, judge


def write_claims(summary_paths: list[Path], not_run: dict[str, str], output: Path) -> str:
    """Judge every claim, and return a line that counts the verdicts."""
    summaries: dict[str, Any] = {path.stem: read_archive(path) for path in summary_paths}
    rows = [judge(claim, summaries) for claim in CLAIMS]
    for claim, row in zip(CLAIMS, rows, strict=True):
        if claim.experiment in not_run:
            row["evidence"] += f" {not_run[claim.experiment]}"
    table = pd.DataFrame(rows)
    with atomic_path(output) as temporary:
        table.to_csv(temporary, index=False)
    counts = ", ".join(
        f"{count} {verdict}" for verdict, count in table["verdict"].value_counts().items()
    )
    return f"Claims: {counts} ({output})"
