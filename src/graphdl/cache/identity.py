"""Hashes of settings and of code, which say what made an artifact."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from graphdl import _MODULE_OF
from graphdl.errors import InputError

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "pyamg")


@dataclass(frozen=True)
class Code:
    """The code that a job runs."""

    hash: str  # of the syntax trees, so that comments, docstrings and layout do not count
    checksums: dict[str, str]  # of each file as it was read, to notice an edit during the run
    versions: dict[str, str]


def digest(value: Any) -> str:
    """A hash of JSON data that ignores the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def file_checksum(path: str | Path) -> str:
    """The SHA-256 of a file's content."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@cache
def code_of(script: Path, modules: tuple[str, ...] = ()) -> Code:
    """A script, the modules that it loads by name, and all that these import.

    An installed package counts by its version, and any other code by its source.
    """
    sources: dict[Path, _Source] = {}
    libraries = set(_NUMERICAL_LIBRARIES)
    waiting = [*modules]
    sources[script] = _read_source(script, "")
    waiting += filter(_is_ours, sources[script].imports)
    while waiting:
        module = waiting.pop()
        libraries.update(_distributions(module.partition(".")[0]))
        path = _source_file(module)
        if path and path not in sources:
            sources[path] = _read_source(path, module)
            # Of the libraries that graphdl itself imports, only the numerical ones move results.
            waiting += filter(_is_ours if _is_ours(module) else None, sources[path].imports)
    versions = {name: library_version(name) for name in sorted(libraries)}
    trees = sorted(source.tree_hash for source in sources.values())
    checksums = {str(path): source.checksum for path, source in sources.items()}
    return Code(digest([trees, versions]), checksums, versions)


library_version = cache(version)
_installed = cache(packages_distributions)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "graphdl"


@cache
def _location(package: str) -> Path | None:
    """The folder or file of a top-level name, found without importing it."""
    spec = None if package in sys.stdlib_module_names else find_spec(package)
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return Path(places[0]) if places and places[0] else None


@cache
def _distributions(package: str) -> list[str]:
    location = None if _is_ours(package) else _location(package)
    is_installed = location and location.parent.name in ("site-packages", "dist-packages")
    return _installed().get(package, []) if is_installed else []


@cache
def _source_file(module: str) -> Path | None:
    package, *inner = module.split(".")
    location = _location(package)
    # The table of public names, and the code that runs jobs and copies files, move no result.
    is_plumbing = package == "graphdl" and inner[:1] in ([], ["cache"])
    if location is None or _distributions(package) or is_plumbing:
        return None
    place = location.joinpath(*inner)
    files = (place.with_suffix(".py"), place / "__init__.py")
    return next((file for file in files if file.is_file()), None)


@dataclass(frozen=True)
class _Source:
    checksum: str
    tree_hash: str
    imports: set[str]


@cache
def _read_source(path: Path, module: str) -> _Source:
    content = path.read_bytes()
    try:
        tree = ast.parse(content, str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    package = module.split(".") if path.name == "__init__.py" else module.split(".")[:-1]
    names: set[str] = set()
    has_package = False
    for node in _statements(tree.body):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""  # a docstring
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
            has_package |= any(_is_ours(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            parent = ".".join(filter(None, [*base, node.module]))
            names |= {f"{parent}.{alias.name}" for alias in node.names}
    dump = ast.dump(tree)
    # `from graphdl import SDL` and `graphdl.SDL` load a module that no statement names.
    has_package |= "graphdl.*" in names
    names |= {
        f"graphdl.{home}"
        for name, home in _MODULE_OF.items()
        if f"graphdl.{name}" in names or (has_package and repr(name) in dump)
    }
    with_parents = {name.rsplit(".", up)[0] for name in names for up in range(name.count(".") + 1)}
    return _Source(hashlib.sha256(content).hexdigest(), digest(dump), with_parents)


def _statements(body: list[Any]) -> Iterable[ast.AST]:
    """Every statement at any depth. Much faster than walking all expressions too."""
    for node in body:
        yield node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, block, []))
