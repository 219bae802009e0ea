"""`graphdl clean`: a faulty file becomes a whole one, with an account of the changes."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from graphdl.atomic import atomic_path
from graphdl.cleaning.clean import clean
from graphdl.cleaning.page import write_page
from graphdl.cleaning.result import Cleaned
from graphdl.commands.output import (
    check_output,
    format_of,
    plain_form,
    refuse_overwriting,
    write_signals,
)
from graphdl.commands.request import DataRequest
from graphdl.data.cells import as_inert_text, listed
from graphdl.data.networks import Network
from graphdl.data.signals import SignalFile
from graphdl.errors import InputError
from graphdl.models import SignalModel
from graphdl.storage import save


@dataclass(frozen=True)
class Outputs:
    """The cleaned file, and those that go with it."""

    cleaned: Path
    changes: Path
    page: Path
    model: Path | None

    @classmethod
    def beside(
        cls, cleaned: Path, changes: Path | None, page: Path | None, model: Path | None
    ) -> "Outputs":
        """By default `out.csv` has `out-changes.csv` and `out-report.html` beside it."""
        stem = cleaned.parent / Path(cleaned.name.removesuffix(".gz")).stem
        return cls(
            cleaned,
            changes or Path(f"{stem}-changes.csv"),
            page or Path(f"{stem}-report.html"),
            model,
        )

    def check(self, inputs: list[Path]) -> None:
        check_output(self.cleaned, inputs)
        paths = [self.cleaned, self.changes, self.page, *filter(None, [self.model])]
        for place, path in enumerate(paths):
            refuse_overwriting(path, inputs)
            if path.resolve() in [other.resolve() for other in paths[:place]]:
                raise InputError(f"{path}: is named for two of the outputs")


def clean_files(
    request: DataRequest, outputs: Outputs, say: Callable[[str], object], **settings: bool | float
) -> None:
    """Clean the files as one series. `settings` go to `graphdl.clean`."""
    outputs.check(request.inputs)
    file, network, options = request.read_signals()
    signals, nodes = file.signals, file.signals.schema["nodes"]
    say(f"{len(signals.values):,} signals on {len(nodes):,} nodes: {listed(nodes)}.")
    for note in signals.notes + network.notes:
        say(note)
    signals.values[file.marked] = file.marks
    frame = pd.DataFrame(signals.values, file.row_times(), nodes, copy=False)
    result = clean(
        frame,
        _coordinates(network, nodes),
        network.weights,
        marks=file.marked,
        times=None if file.clock is None else frame.index,
        progress=say,
        **settings,  # type: ignore[arg-type]
    )

    say("Writing.")
    values, labels = result.values.to_numpy(), result.values.index
    places = labels.get_indexer(frame.index)
    clock = _whole_clock(file, labels, places)
    changed = (values != result.readings.to_numpy()) & ~np.isnan(values)
    form = file.placement.form
    if format_of(outputs.cleaned) != format_of(request.files[0]):
        form = plain_form(form, outputs.cleaned)
    write_signals(
        outputs.cleaned, file.placement, form, options.encoding, values, changed, places, clock
    )
    _write_changes(result, _shown_times(file, clock), outputs.changes)
    write_page(result, outputs.page, request.files[0].name)
    written = [
        f"Wrote {outputs.cleaned}, its changes {outputs.changes} and the page {outputs.page}."
    ]
    if outputs.model is not None:
        estimator = copy(result.model)
        del estimator.feature_names_in_  # The schema has the names.
        save(SignalModel("spacetime", estimator, signals.schema, 1.0), outputs.model)
        written.append(f"Saved the model {outputs.model}, for graphdl fill.")
    for line in ["", *result.summary(), *written]:
        say(line)


def _coordinates(network: Network, nodes: list[str]) -> pd.DataFrame | None:
    if network.coordinates is None:
        return None
    axes = ["latitude", "longitude"] if network.metric == "great_circle" else ["x", "y", "z"]
    return pd.DataFrame(network.coordinates, nodes, axes[: network.coordinates.shape[1]])


def _whole_clock(file: SignalFile, labels: pd.Index, places: np.ndarray) -> np.ndarray:
    """The time of each cleaned row by the file's own clock, or else its number from 1."""
    if file.clock is None:
        return np.arange(1.0, len(labels) + 1)
    elapsed = np.asarray((labels - labels[0]) / (labels[-1] - labels[0]))
    return np.interp(elapsed, elapsed[places], file.clock).round(6)


def _shown_times(file: SignalFile, clock: np.ndarray) -> pd.Index:
    times = file.placement.times
    if times is None or not times.dated:
        return pd.Index(clock if (clock % 1).any() else clock.astype(int))
    return pd.to_datetime(
        np.rint(clock * 1e3).astype(int), unit="ms", utc=bool(np.any(times.zones))
    )


def _write_changes(result: Cleaned, times: pd.Index, path: Path) -> None:
    changes = result.changes()
    changes["time"] = times[result.values.index.get_indexer(changes["time"])]
    changes["node"] = changes["node"].map({node: as_inert_text(node) for node in result.values})
    with atomic_path(path) as temporary:
        changes.to_csv(temporary, index=False)
