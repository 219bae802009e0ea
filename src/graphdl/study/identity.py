"""Hashes that say what made an artifact: its settings, its inputs and its code."""

import ast
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from graphdl.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]


def digest(value: Any) -> str:
    """A hash of JSON data that ignores the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_checksum(path: str | Path) -> str:
    """The SHA-256 of a file's content."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def module_file(module: str) -> Path:
    """The source of a module that is named relative to the package."""
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def syntax_tree(path: Path) -> ast.Module:
    """A file's syntax tree, which holds no comments and no layout."""
    try:
        return ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None


def _statements(body: list[Any]) -> Iterable[ast.AST]:
    """Every statement at any depth. Much faster than walking all expressions too."""
    for node in body:
        yield node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, block, []))


@cache
def _read_source(path: Path) -> tuple[str, frozenset[Path]]:
    """The hash of a file without its docstrings, and the package's files that it imports."""
    tree = syntax_tree(path)
    names: list[str] = []
    for node in _statements(tree.body):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = node.module or ""
            if node.level:
                folder = path.parents[node.level - 1].relative_to(PACKAGE)
                parent = ".".join(filter(None, ["graphdl", *folder.parts, parent]))
            names += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    files = {module_file(name.partition(".")[2]) for name in names if name.startswith("graphdl.")}
    return digest(ast.dump(tree)), frozenset(file for file in files if file.is_file())


@cache
def code_hash(*roots: Path) -> str:
    """A hash of these source files and of all that they import from the package."""
    seen, waiting = set(roots), list(roots)
    while waiting:
        found = _read_source(waiting.pop())[1] - seen
        seen |= found
        waiting += found
    return digest(sorted(_read_source(path)[0] for path in seen))
