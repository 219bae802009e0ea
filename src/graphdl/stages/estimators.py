"""Build estimators from the names and values in a config."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

# A parameter that is a mapping with this key is itself built, from the mapping's other keys.
PART = "estimator"


def locate(dotted: str) -> Any:
    """The class at a dotted path. A bare name is one of graphdl's."""
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(module or "graphdl"), name)


def is_part(value: Any) -> bool:
    """Whether a parameter's value describes an object, such as a coder."""
    return isinstance(value, dict) and PART in value


def build(dotted: str, params: dict[str, Any]) -> Any:
    """An estimator. As in scikit-learn, `coder__alpha` sets a parameter of the part `coder`."""
    built = {name: build(*_unpacked(v)) if is_part(v) else v for name, v in params.items()}
    nested = {name: built.pop(name) for name in params if "__" in name}
    estimator = locate(dotted)(**built)
    return estimator.set_params(**nested) if nested else estimator


def classes_in(dotted: str, params: dict[str, Any]) -> Iterator[str]:
    """The dotted paths of an estimator and of its parts."""
    yield dotted
    for part in filter(is_part, params.values()):
        yield from classes_in(*_unpacked(part))


def _unpacked(part: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return part[PART], {name: value for name, value in part.items() if name != PART}
