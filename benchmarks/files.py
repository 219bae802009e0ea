"""Reading and writing files of signals against pandas, and the memory of `graphdl fill`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import Row, timed
from graphdl import Wiener, save
from graphdl.commands.output import write_signals
from graphdl.data.files import read_sheets
from graphdl.data.options import ReadOptions
from graphdl.data.signals import read_signals, signals_of
from graphdl.models import SignalModel

LONG, WIDE = (500_000, 20), (300, 5000)


def _write_file(path: Path, n_rows: int, n_nodes: int) -> np.ndarray:
    """Readings with two decimals, a minute apart, of which 2% are gaps."""
    rng = np.random.default_rng(0)
    wave = 10 * np.sin(np.arange(n_rows) / 229)[:, None]
    values = (15 + wave + rng.normal(size=(n_rows, n_nodes))).round(2)
    values[rng.random(values.shape) < 0.02] = np.nan
    times = pd.date_range("2024-01-01", periods=n_rows, freq="min", name="time")
    pd.DataFrame(values, times).add_prefix("sensor ").to_csv(path)
    return values


def _copy(path: Path, output: Path) -> None:
    """All that `graphdl fill` does, but for the model's work."""
    options = ReadOptions()
    file = signals_of(read_sheets(path, options), options)
    gaps = np.isnan(file.signals.values)
    filled = np.where(gaps, np.pi, file.signals.values)
    write_signals(output, file.placement, file.placement.form, None, filled, gaps)


def _ratio(work: str, size: str, ours: float, theirs: float, peer: str, correct: bool) -> Row:
    about = {"seconds": ours, "detail": f"{peer} {theirs:.3g} s", "correct": correct}
    answer = "the same values" if correct else "other values"
    return Row(work, size, f"time over {peer}", ours / theirs, at_most=2, answer=answer, **about)


def _fill_memory(folder: Path, path: Path, size: str) -> Row:
    signals = read_signals(path)
    model = SignalModel("wiener", Wiener().fit(signals.values[:5000]), signals.schema, 1.0)
    save(model, folder / "model.npz")
    arguments = ["fill", folder / "model.npz", path, "-o", folder / "filled.csv"]
    command = [sys.executable, "-c", "from graphdl.cli import main; main()", *arguments]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    seconds = time.perf_counter() - start
    whole = bool(np.isfinite(read_signals(folder / "filled.csv").values).all())
    about = {"seconds": seconds, "answer": "no gap is left" * whole, "correct": whole}
    return Row("graphdl fill with Wiener", size, "peak GB", peak / 1e9, at_most=0.6, **about)


def measurements() -> Iterator[Row]:
    for shape in (WIDE, LONG):
        with TemporaryDirectory() as name:
            folder, size = Path(name), "{:,} x {:,}".format(*shape)
            path, output = folder / "signals.csv", folder / "copy.csv"
            values = _write_file(path, *shape)
            # In turns, so that a busy machine slows both alike.
            reads = [partial(read, path) for read in (read_signals, pd.read_csv)]
            turns = [[timed(read, 1, lambda: None).seconds for read in reads] for _ in range(5)]
            ours, theirs = np.median(turns, axis=0)
            same = np.array_equal(read_signals(path).values, values, equal_nan=True)
            yield _ratio("read_signals", size, ours, theirs, "read_csv", same)

            writing = timed(partial(pd.read_csv(path).to_csv, output, index=False), 1, lambda: None)
            copying = timed(partial(_copy, path, output), 1, lambda: None)
            same = np.array_equal(read_signals(output).values, np.nan_to_num(values, nan=np.pi))
            work, both = "reading and writing for graphdl fill", theirs + writing.seconds
            yield _ratio(work, size, copying.seconds, both, "read_csv and to_csv", same)
            if shape == LONG:
                yield _fill_memory(folder, path, size)
