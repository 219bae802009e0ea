"""An estimator's parameters are constrained by the annotations of its constructor.

`fit` and the workflow's config both check values against those annotations, so a constraint is
declared once. A parameter with no annotation takes any value.
"""

import math
from dataclasses import dataclass
from functools import cache
from inspect import signature
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from graphdl.errors import InputError


@dataclass(frozen=True)
class Range:
    """Bounds on a number, for use in `Annotated`."""

    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None

    def __contains__(self, value: float) -> bool:
        return (
            (self.at_least is None or value >= self.at_least)
            and (self.above is None or value > self.above)
            and (self.at_most is None or value <= self.at_most)
            and (self.below is None or value < self.below)
        )

    def __str__(self) -> str:
        bounds = {name: bound for name, bound in vars(self).items() if bound is not None}
        words = (f"{name.replace('_', ' ')} {bound:g}" for name, bound in bounds.items())
        return " and ".join(words)


PositiveInt = Annotated[int, Range(at_least=1)]
NonNegativeInt = Annotated[int, Range(at_least=0)]
PositiveFloat = Annotated[float, Range(above=0)]
NonNegativeFloat = Annotated[float, Range(at_least=0)]
Fraction = Annotated[float, Range(at_least=0, at_most=1)]

_NAMES = {NoneType: "None", bool: "True or False", int: "a whole number", float: "a number"}


@cache
def constraints(kind: type) -> dict[str, Any]:
    """The annotation of each parameter of a class's constructor, its own or inherited."""
    try:
        hints = get_type_hints(kind.__init__, include_extras=True)  # type: ignore[misc]
    except NameError:  # names that a class imports for type checkers only
        hints = {}
    return {
        name: hints.get(name, Any)
        for name, parameter in signature(kind).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


def check_parameters(estimator: Any) -> None:
    """Refuse an estimator that has a parameter outside its constraint."""
    for name, constraint in constraints(type(estimator)).items():  # type: ignore[arg-type]
        check_value(getattr(estimator, name), constraint, f"{type(estimator).__name__}: {name}")


def check_value(value: Any, constraint: Any, name: str) -> None:
    """Refuse a value that does not meet a constraint.

    >>> check_value(0, PositiveInt | None, "max_iter")
    Traceback (most recent call last):
    graphdl.errors.InputError: max_iter must be a whole number (at least 1) or None, not 0
    """
    if not meets(value, constraint):
        raise InputError(f"{name} must be {_describe(constraint)}, not {value!r:.60}")


def meets(value: Any, constraint: Any) -> bool:
    """Whether a value meets a constraint. Forms that are not known here admit any value."""
    origin, parts = get_origin(constraint), get_args(constraint)
    if origin in (Union, UnionType):
        return any(meets(value, part) for part in parts)
    if origin is Annotated:
        ranges = [part for part in parts[1:] if isinstance(part, Range)]
        return meets(value, parts[0]) and all(value in bounds for bounds in ranges)
    if origin is Literal:
        return any(isinstance(value, type(part)) and value == part for part in parts)
    if isinstance(value, bool | np.bool_) and constraint in (bool, int, float):
        return constraint is bool
    if constraint is int:
        return isinstance(value, Integral)
    if constraint is float:
        return isinstance(value, Real) and math.isfinite(value)
    kind = origin or constraint
    try:
        return isinstance(value, kind)
    except TypeError:  # Any, and protocols that cannot be checked
        return True


def _describe(constraint: Any) -> str:
    origin, parts = get_origin(constraint), get_args(constraint)
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, parts))
    if origin is Annotated:
        return _describe(parts[0]) + "".join(f" ({part})" for part in parts[1:])
    if origin is Literal:
        return f"one of {', '.join(map(repr, parts))}"
    return _NAMES.get(constraint) or f"a {getattr(constraint, '__name__', constraint)}"
