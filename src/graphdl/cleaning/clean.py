"""From a record with gaps and faults to a whole one, with an interval for every estimate."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from graphdl.cleaning.faults import fault_flags
from graphdl.cleaning.flags import Flag
from graphdl.cleaning.noise import without_noise
from graphdl.cleaning.result import Cleaned, Record
from graphdl.cleaning.timeline import Timeline, complete_timeline
from graphdl.clock import index_times
from graphdl.data.marks import find_marks
from graphdl.errors import InputError
from graphdl.labels import names_of, without_mask
from graphdl.parameters import Range, check_value
from graphdl.ranges import angle_nodes
from graphdl.restoration.angles import components
from graphdl.restoration.bounds import clip_to_bounds
from graphdl.restoration.spacetime import SpaceTime


def clean(
    frame: Any,
    coordinates: Any = None,
    graph: Any = None,
    coverage: float = 0.9,
    find_faults: bool = True,
    denoise: bool = False,
    *,
    replace: bool = True,
    marks: Any = None,
    times: Any = None,
    progress: Callable[[str], object] | None = None,
) -> Cleaned:
    """Find the faults in a record of sensor readings, and estimate them and its gaps.

    Parameters
    ----------
    frame : a DataFrame or an array, with a row for each time and a column for each node. NaN is a
        gap. An index of times is used, and the times that it lacks are added.
    coordinates : a DataFrame indexed by node, with latitude and longitude, or x and y
    graph : the weights between nodes. This or `coordinates` places a node that has no readings.
    coverage : the share of true values that should lie between `low` and `high`
    find_faults : whether to look for spikes, stuck sensors and offsets
    denoise : whether to remove white noise from the readings too
    replace : if False, faults and marks are flagged, but stay in `values`
    marks : True for each cell whose number stands for "no reading"; by default they are found
    times : each row's time, as dates or in sampling steps, in place of the frame's index
    progress : is called with a line of text as each stage begins

    >>> hours = pd.to_datetime(["2024-05-01 00:00", "2024-05-01 01:00", "2024-05-01 03:00"])
    >>> result = clean(pd.DataFrame({"roof": [10.0, 11.0, 13.0]}, hours))
    >>> result.values["roof"].round(1).tolist(), result.flags["roof"].tolist()
    ([10.0, 11.0, 12.0, 13.0], ['', '', 'gap', ''])
    """
    check_value(coverage, Annotated[float, Range(above=0, below=1)], "coverage")
    report = progress or (lambda line: None)
    given = _numbers(frame)
    is_frame = isinstance(frame, pd.DataFrame)
    times = index_times(frame) if times is None else times
    if times is None:
        rows = frame.index if is_frame else pd.RangeIndex(len(given))
        timeline = Timeline(rows, np.arange(len(given)))
    else:
        timeline = complete_timeline(times, len(given), may_add=is_frame)
    nodes = frame.columns if is_frame else pd.RangeIndex(given.shape[1])

    readings = np.full((len(timeline.labels), len(nodes)), np.nan, given.dtype)
    readings[timeline.places] = given
    flags = np.where(np.isnan(readings), np.uint8(Flag.GAP), np.uint8(Flag.KEPT))
    flags[timeline.places] += np.uint8(Flag.MARK) * _marks(given, marks)
    sound = np.where(flags == Flag.KEPT, readings, np.nan)
    if flags.all():
        raise InputError("there is no reading to learn from: every cell is a gap or a mark")
    if find_faults:
        report("Looking for faults.")
        flags += _faults(sound)
        sound[flags != Flag.KEPT] = np.nan

    report("Learning how the sensors move together.")
    model = SpaceTime(graph, coordinates=coordinates, verbose=progress is not None)
    signals = pd.DataFrame(sound, columns=_model_columns(nodes), copy=False) if is_frame else sound
    steps = None if times is None else timeline.labels
    model.fit(signals, times=steps)
    report(f"Estimating {np.count_nonzero(flags):,} values.")
    estimates, low, high = model.fill_with_interval(signals, steps, coverage)
    if coordinates is None and graph is None:
        for values in (estimates, low, high):
            values[:, flags.all(axis=0)] = np.nan

    record = Record(timeline.labels, nodes, readings, flags, estimates, low, high, coverage)
    record.n_added_rows, record.n_open_breaks = len(readings) - len(given), timeline.n_open_breaks
    if denoise:
        report("Removing noise.")
        _denoise(record, model)
    # Added rows have no place in another order than that of time.
    order = timeline.places if len(readings) == len(given) else np.arange(len(readings))
    return Cleaned.of(record, model, order, labelled=is_frame, replace=replace)


def _numbers(frame: Any) -> np.ndarray:
    if isinstance(frame, pd.DataFrame):
        for name, kind in frame.dtypes.items():
            if kind.kind in "mMc":
                raise InputError(
                    f"column {name!r} holds {kind}, not readings; make the time the frame's index"
                )
        if not (frame.dtypes == np.float32).all():
            frame = np.transpose([_column_numbers(*item) for item in frame.items()])
    try:
        values = np.asarray(without_mask(frame))
        values = values if values.dtype == np.float32 else values.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"the readings must be real numbers: {error}") from error
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"expected a row for each time and a column for each node, not the shape {values.shape}"
        )
    return values


def _column_numbers(name: Any, column: pd.Series) -> np.ndarray:
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"column {name!r} does not hold numbers ({error}); drop it, or if it is the time, "
            "make it the frame's index with pandas.to_datetime"
        ) from error


def _marks(given: np.ndarray, marks: Any) -> np.ndarray:
    """Infinity is never a reading."""
    infinite = np.isinf(given)
    if marks is None:
        marks = find_marks(np.where(infinite, np.nan, given))
    if np.shape(marks) != given.shape:
        raise InputError(f"marks must have the shape {given.shape}, not {np.shape(marks)}")
    return infinite | (np.asarray(marks, dtype=bool) & ~np.isnan(given))


def _faults(sound: np.ndarray) -> np.ndarray:
    """A direction that passes north is no spike, so directions are judged by their components."""
    angles = angle_nodes(sound)
    if not angles.any():
        return fault_flags(sound)
    return np.maximum(*map(fault_flags, components(sound, angles)))


def _model_columns(nodes: pd.Index) -> Any:
    """scikit-learn refuses a mixture of text and other labels."""
    return names_of(nodes) if any(isinstance(node, str) for node in nodes) else nodes


def _denoise(record: Record, model: SpaceTime) -> None:
    """A denoised reading errs by less than the noise, so the noise's own interval is safe."""
    assert model.ranges_ is not None
    varies = record.estimates.max(axis=0) > record.estimates.min(axis=0)
    nodes = np.flatnonzero(varies & ~model.ranges_.angles & ~record.flags.all(axis=0))
    observed = record.flags[:, nodes] == Flag.KEPT
    denoised, record.noise_sd = without_noise(record.estimates[:, nodes].astype(float), observed)
    reach = ndtri((1 + record.coverage) / 2) * record.noise_sd
    before = record.estimates.copy()
    results = [record.estimates, record.low, record.high]
    for values, shift in zip(results, (0, -reach, reach), strict=True):
        values[:, nodes] = np.where(observed, denoised + shift, values[:, nodes])
    clip_to_bounds(results, before, model.ranges_)
