"""Nested values in one uncompressed npz file, with no pickle.

A JSON manifest describes the value and points at the arrays. docs/model-format.md has the layout.
"""

import dataclasses
import json
import zipfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from graphdl.atomic import atomic_path
from graphdl.errors import InputError

FORMAT_VERSION = 1

# Where the classes that earlier files name are now.
MOVED = {
    "graphdl.restoration.spacetime.Experts": "graphdl.restoration.filler.format1.Experts",
    "graphdl.restoration.dictionary.Usage": "graphdl.dictionaries.usage.Usage",
    "graphdl.restoration.prior.Settings": "graphdl.restoration.prior.PriorWeights",
    "graphdl.restoration.tikhonov.Smoother": "graphdl.restoration.tikhonov.GraphFilter",
}

Converter = Callable[[Any, str], Any]


def write_archive(
    value: Any,
    path: str | Path,
    convert: Converter | None = None,
    prepare: Callable[[Any], Any] | None = None,
) -> None:
    """Store `value` atomically.

    `convert(item, name)` may turn an item of any other kind into one that can be stored.
    `prepare(estimator)` may give another estimator to store in its place.
    """
    encoder = _Encoder(convert, prepare)
    manifest = {
        "format": "graphdl",
        "version": FORMAT_VERSION,
        "value": encoder.encode(value, type(value).__name__),
    }
    text = np.frombuffer(json.dumps(manifest).encode(), dtype=np.uint8)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, manifest=text, **encoder.arrays)


def read_archive(path: str | Path) -> Any:
    """Read what `write_archive` stored. A damaged, foreign or newer file is an InputError."""
    try:
        with zipfile.ZipFile(path) as archive:
            decoder = _Decoder(archive)
            return decoder.decode(decoder.manifest()["value"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except Exception as error:  # Damaged bytes fail in zipfile, numpy and json in many ways.
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: damaged, or not a file saved by graphdl ({cause})") from error


def is_estimator(kind: type) -> bool:
    """Whether a class is an estimator, judged without importing scikit-learn."""
    return hasattr(kind, "get_params")


def _is_ours(module: str) -> bool:
    return module.startswith("graphdl.")


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


class _Encoder:
    def __init__(self, convert: Converter | None, prepare: Callable[[Any], Any] | None) -> None:
        self.convert = convert
        self.prepare = prepare
        self.arrays: dict[str, Any] = {}
        self.member_of: dict[int, str] = {}

    def encode(self, value: Any, name: str) -> Any:
        kind = type(value)
        if isinstance(value, np.generic):
            return {"scalar": self.member(np.asarray(value))}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"objects": self.encode(value.ravel().tolist(), name), "shape": value.shape}
        if isinstance(value, np.ndarray):
            return {"array": self.member(value)}
        if isinstance(value, list):
            return [self.encode(item, name) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.encode(list(value), name)}
        if isinstance(value, dict):
            pairs = [[self.encode(k, name), self.encode(v, str(k))] for k, v in value.items()]
            return {"dict": pairs}
        if kind.__module__.startswith("scipy.sparse"):
            return self.sparse(value)
        if _is_ours(kind.__module__) and (is_estimator(kind) or dataclasses.is_dataclass(kind)):
            return self.instance(value)
        converted = self.convert(value, name) if self.convert else value
        if converted is value:
            raise InputError(f"cannot save {name!r}: it is a {kind.__module__}.{kind.__name__}")
        return self.encode(converted, name)

    def member(self, array: np.ndarray) -> str:
        member = self.member_of.setdefault(id(array), str(len(self.arrays)))
        self.arrays[member] = array
        return member

    def sparse(self, matrix: Any) -> dict[str, Any]:
        matrix = matrix if matrix.format == "csc" else matrix.tocsr()
        parts = [self.member(part) for part in (matrix.data, matrix.indices, matrix.indptr)]
        return {"sparse": parts, "layout": matrix.format, "shape": [int(n) for n in matrix.shape]}

    def instance(self, value: Any) -> dict[str, Any]:
        kind = type(value)
        if is_estimator(kind):
            value = self.prepare(value) if self.prepare else value
            arguments = value.get_params(deep=False)
            state = {name: item for name, item in vars(value).items() if _is_fitted_name(name)}
        else:
            fields = dataclasses.fields(value)
            arguments = {field.name: getattr(value, field.name) for field in fields if field.init}
            state = {field.name: getattr(value, field.name) for field in fields if not field.init}
        return {
            "class": f"{kind.__module__}.{kind.__name__}",
            "arguments": {name: self.encode(item, name) for name, item in arguments.items()},
            "state": {name: self.encode(item, name) for name, item in state.items()},
        }


class _Decoder:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.arrays: dict[str, np.ndarray] = {}

    def manifest(self) -> dict[str, Any]:
        present = "manifest.npy" in self.archive.namelist()
        manifest = json.loads(self.member("manifest").tobytes()) if present else {}
        if manifest.get("format") != "graphdl":
            raise InputError("not a file saved by graphdl")
        if manifest["version"] > FORMAT_VERSION:
            raise InputError(
                f"saved in format version {manifest['version']}, but this graphdl reads "
                f"up to version {FORMAT_VERSION}; upgrade graphdl"
            )
        return manifest

    def decode(self, node: Any) -> Any:
        match node:
            case list():
                return [self.decode(item) for item in node]
            case {"array": member}:
                return self.member(member)
            case {"scalar": member}:
                return self.member(member)[()]
            case {"objects": items, "shape": shape}:
                return np.fromiter(self.decode(items), dtype=object).reshape(shape)
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"sparse": parts, "layout": layout, "shape": shape}:
                return self.sparse(parts, layout, shape)
            case {"class": name, "arguments": arguments, "state": state}:
                return self.instance(name, arguments, state)
            case dict():
                raise ValueError(f"unknown entry with keys {sorted(node)}")
        return node

    def member(self, name: str) -> np.ndarray:
        if name not in self.arrays:
            with self.archive.open(f"{name}.npy") as file:
                self.arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
                # zipfile compares the checksum only on reaching the member's end.
                if file.read(1):
                    raise ValueError(f"array {name} is longer than its header says")
        return self.arrays[name]

    def sparse(self, parts: list[str], layout: str, shape: list[int]) -> Any:
        from scipy import sparse

        kind = {"csr": sparse.csr_array, "csc": sparse.csc_array}[layout]
        matrix = kind(tuple(self.member(part) for part in parts), shape=tuple(shape))
        matrix.check_format()  # Compiled code trusts the indices.
        return matrix

    def instance(self, name: str, arguments: dict[str, Any], state: dict[str, Any]) -> Any:
        value = _find_class(name)(**{key: self.decode(item) for key, item in arguments.items()})
        for key, item in state.items():
            if not (_is_fitted_name(key) or key in getattr(value, "__dataclass_fields__", ())):
                raise ValueError(f"{key!r} is not an attribute of {name}")
            object.__setattr__(value, key, self.decode(item))
        return value


def _find_class(name: str) -> type:
    module, _, short_name = MOVED.get(name, name).rpartition(".")
    refusal = InputError(f"holds a {name!r}, which is not one of this graphdl's classes")
    if not _is_ours(module):
        raise refusal
    try:
        kind = getattr(import_module(module), short_name)
    except (ModuleNotFoundError, AttributeError) as error:
        raise refusal from error
    # A name that a module merely imports belongs to another package.
    defined_there = isinstance(kind, type) and kind.__module__ == module
    if not (defined_there and (is_estimator(kind) or dataclasses.is_dataclass(kind))):
        raise refusal
    return kind
