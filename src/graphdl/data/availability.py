"""Whether a data set can be had, settled in bounded time."""

import time
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from graphdl.data.sources import SOURCES, RemoteFile, is_offline, local_copy

PROBE_SECONDS = 4.0
OFFLINE = "GRAPHDL_OFFLINE forbids downloads"


def why_unavailable(name: str, folder: str | Path) -> str | None:
    """None if the data set is at hand or its servers answer; else why not, and what to do."""
    missing = [
        file
        for file in SOURCES[name]
        if not Path(folder, file.path).is_file() and local_copy(file) is None
    ]
    if not missing:
        return None
    if is_offline():
        return f"{OFFLINE}. {placing_advice(missing, folder)}"
    # One file answers for the others in the same remote folder.
    samples = {file.urls[0].rpartition("/")[0]: file for file in missing}
    if _all_answer(list(samples.values())):
        return None
    return f"its download address does not answer. {placing_advice(missing, folder)}"


def placing_advice(files: list[RemoteFile], folder: str | Path) -> str:
    """Which file to put where, on one line."""
    by_origin: dict[str, list[RemoteFile]] = {}
    for file in files:
        by_origin.setdefault(file.urls[0].rpartition("/")[0], []).append(file)
    parts = []
    for origin, members in by_origin.items():
        names = [Path(file.path).name for file in members]
        listed = f"{names[0]} to {names[-1]}" if len(names) > 3 else ", ".join(names)
        parts.append(f"{listed} (from {origin}/)")
    subfolder = Path(files[0].path).parent
    return (
        f"Put {' and '.join(parts)} in {Path(folder, subfolder)}/, "
        f"or in {subfolder}/ under the folder that GRAPHDL_DATA names"
    )


def _all_answer(files: list[RemoteFile]) -> bool:
    answers: SimpleQueue[tuple[str, bool]] = SimpleQueue()
    probes = [(file.path, url) for file in files for url in file.urls]
    for path, url in probes:
        # Socket timeouts do not cover a name lookup, so a probe may have to be abandoned.
        Thread(target=_probe, args=(path, url, answers), daemon=True).start()
    deadline = time.monotonic() + PROBE_SECONDS
    waiting = {file.path for file in files}
    for _ in probes:
        try:
            path, answered = answers.get(timeout=max(0.0, deadline - time.monotonic()))
        except Empty:
            break
        if answered:
            waiting.discard(path)
        if not waiting:
            break
    return not waiting


def _probe(path: str, url: str, answers: SimpleQueue[tuple[str, bool]]) -> None:
    import requests

    try:
        with requests.get(url, stream=True, timeout=PROBE_SECONDS) as response:
            answers.put((path, response.ok))
    except requests.RequestException:
        answers.put((path, False))
