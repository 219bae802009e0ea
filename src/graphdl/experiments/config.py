"""The form of config.yaml. docs/configuration.md explains each key.

Kinds of data, tasks and estimators declare their own keys.
"""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from graphdl.sections import Section
from graphdl.stages.graph_settings import GraphSettings
from graphdl.stages.split import SplitSettings

NAME_PATTERN = r"\w[\w.-]{0,79}"
PAPERS = "papers"

Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]
Folder = Annotated[str, Field(pattern=r"^[^{}]+$")]
Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]


class Carry(Section):
    experiment: Name | None = None
    setting: Name = "main"
    method: Name | None = None
    params: list[str] | None = None


class MethodSettings(Section):
    estimator: str | None = None
    label: str | None = None
    params: dict[str, Any] = {}
    grid: Grid | list[Grid] = {}
    limits: dict[str, list[float]] = {}
    graph: dict[str, Any] = {}
    select: dict[str, Any] = {}
    carry: Carry | None = None
    search_once: bool = False
    search_params: dict[str, Any] = {}
    search_on_test: bool = False
    job_per_point: bool | None = None
    repeats: PositiveInt | None = None
    tasks: list[str] | None = None


class ExperimentSettings(Section):
    title: str = ""
    substitute: str | None = None
    unit: str = ""
    seed: NonNegativeInt | None = None
    data: dict[str, Any]
    split: SplitSettings = SplitSettings()
    scaling: Literal["none", "minmax", "standard"] = "standard"
    graph: GraphSettings = GraphSettings()
    evaluate: dict[str, Any] = {}
    params: dict[str, Any] = {}
    defaults: Literal["full", "quick"] | None = None
    refit: bool = False
    methods: dict[Name, MethodSettings | None] = {}
    # Partial experiments; each is checked after it has been laid over this one.
    settings: dict[Name, dict[str, Any] | None] = {}
    sweep: dict[Name, Annotated[list[Any], Field(min_length=1)] | None] = {}


class Tolerances(Section):
    relative: PositiveFloat = 0.02
    standard_errors: Annotated[float, Field(ge=0)] = 1.0
    looser: dict[str, PositiveFloat] = {}  # by patterns of `EXPERIMENT METHOD SETTING`


class Config(Section):
    study: Name = PAPERS
    results: Folder = "results"
    reference: Folder = "results/reference"
    seed: NonNegativeInt = 0
    run: Annotated[list[Name], Field(min_length=1)]
    extended: list[Name] = []
    verify: Tolerances = Tolerances()
    # Checked one by one, once `like` and `defaults` have been filled in.
    experiments: dict[Name, dict[str, Any] | None]
