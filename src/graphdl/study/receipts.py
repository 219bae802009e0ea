"""Receipts say what made the named result files, whose paths carry no hash.

A receipt is written last, so its files are whole. It does not depend on .snakemake/.
"""

import json
from pathlib import Path
from typing import Any

from graphdl.atomic import atomic_path


def write_receipt(path: str, content: dict[str, Any], identity: str, study: str) -> None:
    """Record `content`: the `files` written, and a `text` to show at the end of a run."""
    receipt = content | {
        "files": list(map(str, content["files"])),
        "identity": identity,
        "study": study,
    }
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(receipt, indent=1), encoding="utf-8")


def read_receipt(path: str | Path) -> dict[str, Any]:
    """A receipt, or an empty dict where there is none."""
    try:
        return json.loads(Path(path).read_bytes())
    except FileNotFoundError:
        return {}


def is_current(path: str | Path, identity: str) -> bool:
    """Whether the receipt's files are all there, and were made as planned."""
    receipt = read_receipt(path)
    return receipt.get("identity") == identity and all(
        Path(file).exists() for file in receipt["files"]
    )


def withdraw(path: Path) -> None:
    """Remove a receipt's files. The cache keeps what they were made from."""
    for file in map(Path, read_receipt(path)["files"]):
        file.unlink(missing_ok=True)
        if file.parent.is_dir() and not any(file.parent.iterdir()):
            file.parent.rmdir()
    path.unlink()
