"""Whether a data set can be had, settled in bounded time."""

import time
from http import HTTPStatus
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
    failure = _first_failure(list(samples.values()))
    return failure and f"its download address {failure}. {placing_advice(missing, folder)}"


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


def _first_failure(files: list[RemoteFile]) -> str | None:
    """What went wrong for the first file that none of its addresses offers."""
    answers: SimpleQueue[tuple[str, str | None]] = SimpleQueue()
    probes = [(file.path, url) for file in files for url in file.urls]
    for path, url in probes:
        # Socket timeouts do not cover a name lookup, so a probe may have to be abandoned.
        Thread(target=_probe, args=(path, url, answers), daemon=True).start()
    deadline = time.monotonic() + PROBE_SECONDS
    failures = {file.path: "did not answer" for file in files}
    for _ in probes:
        try:
            path, failure = answers.get(timeout=max(0.0, deadline - time.monotonic()))
        except Empty:
            break
        if failure is None:
            failures.pop(path, None)
        elif path in failures:
            failures[path] = failure
        if not failures:
            break
    return next(iter(failures.values()), None)


def _probe(path: str, url: str, answers: SimpleQueue[tuple[str, str | None]]) -> None:
    import requests

    from graphdl.data.failures import explain

    try:
        with requests.get(url, stream=True, timeout=PROBE_SECONDS) as response:
            # A server that only asks for patience is there, and the download will wait for it.
            if response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                response.raise_for_status()
        answers.put((path, None))
    except requests.RequestException as error:
        answers.put((path, explain(error).what))
