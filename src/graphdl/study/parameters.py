"""Check a method's parameters against its estimator's source, without importing it."""

import ast
import math
import re
from functools import cache
from typing import Any

from graphdl.errors import InputError
from graphdl.study.identity import module_file, syntax_tree

# The workflow passes these itself.
_RESERVED = {"graph", "basis", "laplacian", "random_state", "verbose"}
_MAY_BE_ZERO = {"alpha", "beta", "tol", "blend", "n_restarts", "threshold"}
_WORDS = {"true": True, "false": False, "null": None, "none": None}


@cache
def signature(estimator: str) -> dict[str, str]:
    """The annotation of each constructor parameter, with the module's own aliases spelled out."""
    module, _, name = estimator.rpartition(".")
    tree = syntax_tree(module_file(module))
    aliases = {
        ast.unparse(node.targets[0]): ast.unparse(node.value)
        for node in tree.body
        if isinstance(node, ast.Assign)
    }
    return {
        argument.arg: re.sub(
            r"\w+",
            lambda word: aliases.get(word[0], word[0]),
            ast.unparse(argument.annotation) if argument.annotation else "Any",
        )
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name == name
        for function in node.body
        if isinstance(function, ast.FunctionDef) and function.name == "__init__"
        for argument in [*function.args.args[1:], *function.args.kwonlyargs]
    }


def _from_text(value: Any) -> Any:
    """YAML leaves `1e-3` as text, and `--config` leaves every nested value so."""
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        return _WORDS.get(value.lower(), value)


def checked(estimator: str, name: str, value: Any, key: str) -> Any:
    """A parameter's value in its proper type. `key` says where it stands in the config."""
    known = {word: kind for word, kind in signature(estimator).items() if word not in _RESERVED}
    if name not in known:
        raise InputError(f"{key}: unknown parameter; there are {', '.join(known) or 'none'}")
    choices = re.findall(r"'([^']*)'", known[name])
    types = set(re.findall(r"\w+", re.sub(r"'[^']*'", "", known[name])))
    if value in choices:
        return value
    value = _from_text(value)
    if value is False and "off" in choices:  # YAML reads a bare `off` as false
        return "off"
    if (value is None and "None" in types) or (isinstance(value, bool) and "bool" in types):
        return value
    if type(value) in (int, float) and math.isfinite(value) and types & {"int", "float"}:
        if value < 0 or (value == 0 and name not in _MAY_BE_ZERO):
            bound = "at least" if name in _MAY_BE_ZERO else "above"
            raise InputError(f"{key}: {value:g} must be {bound} 0")
        if "float" in types:
            return float(value)
        if value == int(value):
            return int(value)
    if "Any" in types or ("str" in types and isinstance(value, str)):
        return value
    raise InputError(f"{key}: {value!r} is not of the form {known[name]}")
