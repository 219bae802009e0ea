"""An artifact is a cached file. Its id is a hash of its settings, its inputs' ids and its code."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graphdl.cache.identity import Code, code_of, digest


@dataclass
class Cost:
    """What a job asks a cluster for. It is no part of an id."""

    threads: int = 1
    mem_mb: int = 1500
    minutes: int = 15
    group: str | None = None  # tiny jobs of one group are submitted together
    priority: int = 1000


@dataclass(frozen=True, eq=False)
class Artifact:
    """The output of one job of a rule. The rule turns the wildcards into its path."""

    rule: str
    id: str
    wildcards: dict[str, str]
    settings: dict[str, Any]
    inputs: dict[str, list["Artifact"]] = field(repr=False)
    code: Code = field(repr=False)
    cost: Cost
    places: dict[str, Any]  # where files are found, which changes no result

    def ancestors(self) -> Iterator["Artifact"]:
        """This artifact and all that it is made from, each once."""
        seen, waiting = {self}, [self]
        while waiting:
            yield (artifact := waiting.pop())
            found = {one for role in artifact.inputs.values() for one in role} - seen
            seen |= found
            waiting += sorted(found, key=lambda one: one.id)


class Artifacts:
    """Every artifact that the config asks for, by id."""

    def __init__(self, scripts: Path) -> None:
        self._scripts = scripts
        self._by_id: dict[str, Artifact] = {}

    def add(
        self,
        rule: str,
        id_wildcard: str,
        wildcards: dict[str, str],
        settings: dict[str, Any],
        inputs: dict[str, list[Artifact]],
        cost: Cost,
        modules: Iterable[str] = (),
        places: dict[str, Any] | None = None,
    ) -> Artifact:
        """Add an artifact, or return the same one if it is there.

        `modules` are those that the rule's script loads by name, and not by an import.
        """
        code = code_of(self._scripts / f"{rule}.py", tuple(sorted(set(modules))))
        # Checksums in the settings say what data is, however it was downloaded.
        parents = {role: [one.id for one in inputs[role]] for role in inputs.keys() - {"download"}}
        own_id = digest([rule, wildcards, settings, parents, code.hash])
        wildcards = wildcards | {id_wildcard: own_id}
        artifact = Artifact(rule, own_id, wildcards, settings, inputs, code, cost, places or {})
        return self._by_id.setdefault(own_id, artifact)

    def at(self, wildcards: Mapping[str, str]) -> Artifact | None:
        """The artifact whose path has these wildcards."""
        found = (self._by_id.get(value) for value in wildcards.values())
        return next((one for one in found if one and one.wildcards == wildcards), None)
