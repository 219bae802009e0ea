"""Check a config's parameters against the constraints that an estimator's class declares."""

from collections.abc import Iterator
from typing import Any

from graphdl.errors import InputError
from graphdl.parameters import check_value, constraints, meets
from graphdl.stages.estimators import PART, is_part, locate

# The workflow passes these itself, to the estimators of this package.
_RESERVED = {"graph", "basis", "laplacian", "coordinates", "random_state", "verbose"}
_WORDS = {"true": True, "false": False, "null": None}


def load_class(dotted: Any, key: str) -> Any:
    """The class that the config names at `key`."""
    try:
        kind = locate(str(dotted))
    except Exception as error:  # a user's module can fail in any way
        raise InputError(f"{key}: cannot import {dotted!r} ({error})") from None
    if not isinstance(kind, type):
        raise InputError(f"{key}: {dotted!r} is not a class")
    return kind


def full_name(kind: type) -> str:
    """The dotted path of the place where a class is defined."""
    return f"{kind.__module__}.{kind.__name__}"


def checked(kind: type, values: dict[str, Any], key: str) -> dict[str, Any]:
    """Parameters in their proper types. `key` says where they stand in the config."""
    known = {name: rule for name, rule in constraints(kind).items() if name not in _RESERVED}
    result = {}
    for name, value in values.items():
        own, nested, _ = str(name).partition("__")
        if own not in known:
            choices = ", ".join(known) or "none"
            raise InputError(f"{key}.{name}: unknown parameter; there are {choices}")
        result[name] = _checked_value(value, Any if nested else known[own], f"{key}.{name}")
    return result


def _checked_value(value: Any, constraint: Any, key: str) -> Any:
    if is_part(value):
        kind = load_class(value[PART], f"{key}.{PART}")
        params = {name: item for name, item in value.items() if name != PART}
        return {PART: full_name(kind)} | checked(kind, params, key)
    readings = list(_readings(value, typed=constraint is not Any))
    for reading in readings:
        if meets(reading, constraint):
            return reading
    check_value(readings[0] if isinstance(value, str) else value, constraint, f"{key}:")


def _readings(value: Any, typed: bool) -> Iterator[Any]:
    """What a value may stand for, the likeliest first.

    YAML leaves `1e-3` as text and reads a bare `off` as false, and `--config` leaves every nested
    value as text.
    """
    text = value
    if isinstance(value, str):
        value = _WORDS.get(value.lower(), value)
        for number in (float, int):
            try:
                value = number(text)
            except ValueError:
                break
    if isinstance(value, list):
        value = [next(_readings(item, typed=False)) for item in value]
        yield from (value, tuple(value))
    if typed and type(value) in (int, float) and float(value).is_integer():
        yield from (float(value), int(value))
    yield from (value, text)
    if value is False or text == "none":
        yield "off" if value is False else None
