"""Getting a data set's files, each checked against its pinned checksum."""

import shutil
import time
from pathlib import Path

import pooch
import requests

from graphdl.atomic import atomic_path
from graphdl.data.availability import OFFLINE, placing_advice
from graphdl.data.failures import Failure, explain
from graphdl.data.sources import SOURCES, RemoteFile, is_offline, local_copy
from graphdl.errors import InputError

TIMEOUT_SECONDS = 30
RETRY_AFTER_SECONDS = (1, 5, 20)
LONGEST_WAIT_SECONDS = 120


def fetch(name: str, folder: str | Path) -> list[Path]:
    """Put the data set's files in `folder`, from GRAPHDL_DATA or else by download."""
    return [_fetch_file(file, Path(folder)) for file in SOURCES[name]]


def _fetch_file(file: RemoteFile, folder: Path) -> Path:
    path = folder / file.path
    if path.is_file():
        _check(path, file)
    elif copy := local_copy(file):
        _check(copy, file)
        with atomic_path(path) as temporary:
            shutil.copyfile(copy, temporary)
    else:
        _download(file, folder)
    return path


def _check(path: Path, file: RemoteFile) -> None:
    found = pooch.file_hash(str(path))
    if found != file.sha256:
        raise InputError(
            f"{path} has the wrong checksum (SHA-256 {found}, expected {file.sha256}); "
            f"delete it, or replace it by {file.urls[0]}"
        )


def _download(file: RemoteFile, folder: Path) -> None:
    with atomic_path(folder / file.path) as temporary:
        cause = OFFLINE if is_offline() else _try_addresses(file, temporary)
        if cause:
            advice = placing_advice([file], folder)
            raise InputError(f"cannot download {file.path}: {cause}. {advice}")


def _try_addresses(file: RemoteFile, path: Path) -> str | None:
    """Ask each address in turn, and later again those whose failure may pass. None is success."""
    failures: dict[str, Failure] = {}
    waits = dict.fromkeys(file.urls, 0.0)
    for pause in (0, *RETRY_AFTER_SECONDS):
        if not waits:
            break
        time.sleep(max(pause, *waits.values()))
        for url in waits:
            failure = _try_address(url, file.sha256, path)
            if failure is None:
                return None
            failures[url] = failure
        waits = {
            url: failure.wait_seconds
            for url, failure in failures.items()
            if failure.temporary and failure.wait_seconds <= LONGEST_WAIT_SECONDS
        }
    return "; ".join(f"{url} {failure.what}" for url, failure in failures.items())


def _try_address(url: str, sha256: str, path: Path) -> Failure | None:
    """Download to `path`, or say what is wrong with this address."""
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)(url, str(path), None)
    except requests.RequestException as error:
        return explain(error)
    if pooch.file_hash(str(path)) != sha256:
        return Failure("sent a file with the wrong checksum")
    return None
