"""`graphdl run`: the workflow in the current folder."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_PACKAGE = Path(__file__).resolve().parents[1]
LOCKS = Path(".snakemake", "graphdl")
_ONLY_LOOKING = (
    "-n",
    "--dry",
    "-h",
    "--help",
    "--version",
    "--list",
    "--summary",
    "--dag",
    "--rulegraph",
)


def workflow_root() -> Path:
    """The folder of the Snakefile: the checkout, or the copy that the wheel carries."""
    checkout = _PACKAGE.parents[1]
    in_checkout = _PACKAGE.parent.name == "src" and (checkout / "Snakefile").is_file()
    return checkout if in_checkout else _PACKAGE / "bundle"


def run_snakemake(arguments: list[str]) -> int:
    """Run Snakemake with these arguments, and return its exit status."""
    root = workflow_root()
    # Files that come with the workflow are found from any folder.
    carried = {name: root / name for name in ("profiles/slurm", "workflow/quick.yaml")}
    arguments = [
        str(carried[word]) if word in carried and not Path(word).exists() else word
        for word in arguments
    ]
    own = [
        "--snakefile",
        str(root / "Snakefile"),
        "--workflow-profile",
        str(root / "profiles/default"),
    ]
    if not any(
        word.startswith(("--profile", "--executor", "--jobs", "-e", "-j")) for word in arguments
    ):
        own += ["--cores", "all"]  # a later --cores wins
    command = [sys.executable, "-P", "-m", "snakemake", *own, *arguments]
    with _turn(arguments), subprocess.Popen(command) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # Snakemake got it too, and is cleaning up
                continue


@contextmanager
def _turn(arguments: list[str]) -> Iterator[None]:
    """Runs in one folder share a cache, and Snakemake refuses the second, so they take turns."""
    lock = FileLock(LOCKS / "running.lock")
    if not any(word.startswith(_ONLY_LOOKING) for word in arguments):
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for the other graphdl run in this folder to finish.", flush=True)
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
