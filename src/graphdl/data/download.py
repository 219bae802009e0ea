"""Getting a data set's files, each checked against its pinned checksum."""

import shutil
from pathlib import Path

import pooch
import requests

from graphdl.atomic import atomic_path
from graphdl.data.availability import OFFLINE, placing_advice
from graphdl.data.sources import SOURCES, RemoteFile, is_offline, local_copy
from graphdl.errors import InputError

TIMEOUT_SECONDS = 30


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
    failures = [OFFLINE] if is_offline() else []
    with atomic_path(folder / file.path) as temporary:
        for url in () if failures else file.urls:
            failure = _try_address(url, file.sha256, temporary)
            if failure is None:
                return
            failures.append(f"{url} {failure}")
        advice = placing_advice([file], folder)
        raise InputError(f"cannot download {file.path}: {'; '.join(failures)}. {advice}")


def _try_address(url: str, sha256: str, path: Path) -> str | None:
    """Download to `path`, or say what is wrong with this address."""
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)(url, str(path), None)
    except requests.HTTPError as error:
        return f"answered with error {getattr(error.response, 'status_code', '')}"
    except requests.exceptions.ChunkedEncodingError:
        return "broke off before the end of the file"
    except requests.RequestException as error:
        return f"did not answer ({type(error).__name__})"
    return None if pooch.file_hash(str(path)) == sha256 else "sent a file with the wrong checksum"
