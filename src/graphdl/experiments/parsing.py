"""Merge and parse sections of the config, with errors that name the key."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from graphdl.errors import InputError

Model = TypeVar("Model", bound=BaseModel)
_PLAIN_WORDS = {"extra_forbidden": "unknown key", "missing": "missing"}


def parse(model: type[Model], raw: Any, where: str = "") -> Model:
    """A checked section. `where` is its key in the config."""
    try:
        return model.model_validate(raw)
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        # pydantic adds the names of a union's members, which are no keys.
        keys, value = [where] if where else [], raw
        for part in error["loc"]:
            inside = isinstance(value, dict) and part in value
            if inside or (error["type"] == "missing" and part == error["loc"][-1]):
                keys.append(str(part))
                value = value.get(part)
        problem = _PLAIN_WORDS.get(error["type"], f"{error['msg']}, not {error['input']!r:.60}")
        if error["type"] == "value_error":
            problem = str(error["ctx"]["error"])
        raise InputError(f"{'.'.join(keys)}: {problem}") from None


def with_nulls(value: Any) -> Any:
    """`--config` leaves a nested `null` as text. Under `data` that may be a column's name."""
    if isinstance(value, dict):
        return {key: item if key == "data" else with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Lay one mapping over another. Mappings are merged, and all else is replaced."""
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if nested else value
    return merged


def overlay(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Merge two experiments, but keep only the methods that `over` lists, if it lists any."""
    merged = merge(base, over)
    if isinstance(over.get("methods"), dict) and over["methods"]:
        merged["methods"] = {name: merged["methods"][name] for name in over["methods"]}
    return merged
