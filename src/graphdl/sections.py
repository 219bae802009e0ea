"""The base of everything that is read from a section of the config."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

MAIN = "main"  # the setting of an experiment in which nothing is laid over it

Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    """Keys of the config. An unknown one is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def declared_in(package: str, name: str) -> dict[str, Any]:
    """What each module of a package calls `name`, by module. A new file is found by itself."""
    folder = import_module(package).__path__
    modules = {
        found.name: import_module(f"{package}.{found.name}") for found in iter_modules(folder)
    }
    return {key: getattr(module, name) for key, module in modules.items() if hasattr(module, name)}
