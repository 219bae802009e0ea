"""Measure the benchmark rows: `python -m benchmarks.run [area ...]`."""

import platform
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click
import numpy as np
import pandas as pd
import psutil
from matplotlib.figure import Figure
from threadpoolctl import threadpool_info

from benchmarks.harness import Row, compare, scale
from graphdl.threads import thread_count

AREAS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if path.stem not in ("harness", "run")
)
COLOURS = {"met": "#0072B2", "missed": "#D55E00", "wrong answer": "#000000"}


def describe_machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    kernels = {
        f"{library['internal_api']} {library['version']} ({library.get('architecture')} kernel)"
        for library in threadpool_info()
        if library["user_api"] == "blas"
    }
    parts = [
        models[0] if models else platform.machine(),
        f"{thread_count()} threads",
        f"{psutil.virtual_memory().total / 1e9:.0f} GB",
        *sorted(kernels),
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "scikit-learn")),
    ]
    return ", ".join(parts)


def measure(area: str) -> Iterator[Row]:
    module = import_module(f"benchmarks.{area}")
    for comparison in getattr(module, "comparisons", list)():
        yield from compare(comparison)
    yield from getattr(module, "measurements", list)()
    for case in getattr(module, "SCALE", []):
        yield from scale(case)


def area_table(area: str, machine: str) -> pd.DataFrame:
    records = []
    for row in measure(area):
        line = f"{row.work}, {row.size}: {row.quantity} {row.measured:.3g} {row.verdict}"
        click.echo(line, err=True)
        judged = {"margin": row.margin, "verdict": row.verdict, "machine": machine}
        records.append({"area": area} | asdict(row) | judged)
    return pd.DataFrame(records)


def _figure(value: float | None, prefix: str = "") -> str:
    return "" if pd.isna(value) else f"{prefix}{float(f'{value:.3g}'):g}"


def markdown(table: pd.DataFrame) -> str:
    header = ["Work", "Size", "Quantity", "Measured", "Target", "Verdict", "Seconds", "Notes"]
    sections = []
    for (area, machine), rows in table.groupby(["area", "machine"]):
        lines = [header, ["---"] * len(header)]
        for row in rows.fillna(dict.fromkeys(["detail", "answer", "verdict"], "")).itertuples():
            target = f"{_figure(row.at_least, '≥ ')} {_figure(row.at_most, '≤ ')}".strip()
            notes = "; ".join(filter(None, [row.detail, row.answer])).replace("|", r"\|")
            figures = _figure(row.measured), target, row.verdict, _figure(row.seconds)
            lines.append([row.work, row.size, row.quantity, *figures, notes])
        body = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        sections.append(f"## {area}\n\n{machine}\n\n{body}\n")
    return "\n".join(sections)


def plot(table: pd.DataFrame, path: Path) -> None:
    rows = table.dropna(subset="margin")
    figure = Figure(figsize=(11, 1.2 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(rows))
    colours = rows.verdict.map(COLOURS).tolist()
    margins = rows.margin.to_numpy(float).clip(max=100)
    axes.hlines(places, 1, margins, colors=colours)
    axes.scatter(margins, places, c=colours)
    axes.axvline(1, color="grey")
    labels = [f"{row.work}, {row.size}: {row.quantity}" for row in rows.itertuples()]
    axes.set_yticks(places, labels, fontsize=8)
    axes.set(xscale="log", xlabel="times better than the target", ylim=(len(rows), -1))
    axes.xaxis.set_major_formatter("{x:g}")
    figure.savefig(path, dpi=130)


@click.command()
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
@click.option("--output", default="results/benchmarks", type=click.Path(path_type=Path))
def main(areas: tuple[str, ...], output: Path) -> None:
    """Measure AREAS, or all of them. The rows of other areas are kept from earlier runs.

    The exit status is 1 if an answer was wrong.
    """
    output.mkdir(parents=True, exist_ok=True)
    path = output / "benchmarks.csv"
    table = pd.read_csv(path) if path.exists() else pd.DataFrame({"area": []})
    machine, correct = describe_machine(), True
    for area in areas or AREAS:
        rows = area_table(area, machine)
        correct &= rows.correct.all()
        table = pd.concat([table[table.area != area], rows]).sort_values("area", kind="stable")
        table.to_csv(path, index=False)
    report = markdown(pd.read_csv(path))
    (output / "benchmarks.md").write_text(report, encoding="utf-8")
    plot(table, output / "benchmarks.png")
    click.echo(report)
    sys.exit(0 if correct else 1)


if __name__ == "__main__":
    main()
