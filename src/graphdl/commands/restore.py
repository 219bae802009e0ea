"""Denoising a file of signals, or filling its gaps."""

from pathlib import Path
from typing import Any

import numpy as np

from graphdl.commands.output import plain_form, write_signals
from graphdl.commands.request import refuse_angles
from graphdl.commands.saved import as_fitted, load_for, read_new_file, schema_of
from graphdl.data.cells import counted
from graphdl.data.options import ReadOptions
from graphdl.data.signals import SignalFile, signals_of
from graphdl.errors import InputError


def denoise_file(
    model_path: Path, path: Path, output: Path, noise_sd: float | None, given: ReadOptions
) -> list[str]:
    """Write the file with its readings denoised. Return lines for the user."""
    if noise_sd is not None and not 0 <= noise_sd < np.inf:
        raise InputError(f"--noise-sd must be a finite number, 0 or more, not {noise_sd}")
    model = load_for("denoise", model_path, path, output)
    file, options = _read_for(model, path, given)
    values, lines = file.signals.values, list(file.signals.notes)
    gaps = np.isnan(values)
    if gaps.all():
        raise InputError(f"{path}: has no readings to denoise")
    noisy, level = as_fitted(model, values), noise_sd
    if noise_sd is None:
        level = model.estimate_noise(noisy)
        lines.append(
            f"Estimated the noise's standard deviation at {level:.4g} (--noise-sd sets it)."
        )
    if level == 0:
        _write(file, values, np.zeros_like(gaps), output, options)
        return [*lines, f"Wrote {output}. With no noise to remove, its readings are unchanged."]
    denoised = np.where(gaps, np.nan, model.denoise(noisy, noise_sd=noise_sd))
    _write(file, denoised, ~gaps & (denoised != values), output, options)
    return [*lines, f"Wrote {output}, with {counted(len(values), 'signal')} denoised."]


def fill_file(model_path: Path, path: Path, output: Path, given: ReadOptions) -> list[str]:
    """Write the file with its gaps filled. Return lines for the user."""
    model = load_for("fill", model_path, path, output)
    file, options = _read_for(model, path, given)
    signals, lines = file.signals, list(file.signals.notes)
    # A model that learned from dates knows the time of day of its cycles.
    knows_dates = getattr(getattr(model, "estimator", model), "clock_", None) is not None
    times = file.row_times() if knows_dates else signals.times
    gaps, has_cell = np.isnan(signals.values), file.placement.has_cell(signals.values.shape)
    signals.values[gaps] = np.asarray(model.fill(as_fitted(model, signals.values), times=times))[
        gaps
    ]
    for node in _flat_guesses(signals.values, gaps, schema_of(model)):
        signals.values[:, node], gaps[:, node] = np.nan, False
        lines.append(
            f"Left {signals.schema['nodes'][node]!r} empty: this model never saw a reading of it, "
            "and cannot use its neighbours. The spacetime model and graphdl clean can."
        )
    _write(file, signals.values, gaps, output, options)
    moves = np.diff(signals.times)
    absent = counted(int(np.sum(np.rint(moves[moves >= 2]) - 1)), "absent time")
    if file.placement.long and (~has_cell).any():
        absent = counted(int((~has_cell).sum()), "absent reading")
    if not absent.startswith("0 "):
        lines.append(f"fill keeps the file's rows, and adds none for {absent}; graphdl clean does.")
    return [*lines, f"Wrote {output}, with {counted(int((gaps & has_cell).sum()), 'gap')} filled."]


def _flat_guesses(filled: np.ndarray, gaps: np.ndarray, schema: dict[str, Any]) -> np.ndarray:
    """The nodes that have never had a reading, and got little more than a constant."""
    unseen = np.isin(schema["nodes"], schema.get("unseen", [])) & gaps.all(axis=0)
    if not unseen.any():
        return np.flatnonzero(unseen)
    spread = filled.std(axis=0)
    return np.flatnonzero(unseen & (spread < 0.2 * np.median(spread[~unseen])))


def _read_for(model: Any, path: Path, given: ReadOptions) -> tuple[SignalFile, ReadOptions]:
    schema = schema_of(model)
    sheet, options = read_new_file(path, schema, given)
    file = signals_of([sheet], options, schema)
    ranges = getattr(getattr(model, "estimator", model), "ranges_", None)
    refuse_angles(file.signals, options, path, False if ranges is None else ranges.angles)
    return file, options


def _write(
    file: SignalFile, values: np.ndarray, changed: np.ndarray, output: Path, options: ReadOptions
) -> None:
    form = plain_form(file.placement.form, output)
    write_signals(output, file.placement, form, options.encoding, values, changed)
