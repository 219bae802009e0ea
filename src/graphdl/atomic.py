"""Writing a file so that it appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from graphdl.errors import InputError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path` with the same suffix, and rename it on success.

    Missing folders are made. After a failure, what was at `path` before is still there.
    """
    final = Path(path)
    temporary = final.parent / f".partial-{uuid4().hex}{final.suffix}"
    try:
        if final.exists() and not final.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        final.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(final)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
