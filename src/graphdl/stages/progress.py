"""Signs of life from long jobs, as whole lines, since several jobs share the terminal."""

import time
from collections.abc import Iterator

_QUIET_SECONDS = 30


def with_progress(repeats: int, job: str) -> Iterator[int]:
    """Count the repeats, and say how far they are when it has been quiet for long."""
    last = time.monotonic()
    for repeat in range(repeats):
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            print(f"  {job}: {repeat} of {repeats} repeats done", flush=True)
        yield repeat
