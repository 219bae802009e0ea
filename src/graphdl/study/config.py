"""The form of config.yaml. docs/configuration.md explains each key."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt

NAME_PATTERN = r"\w[\w.-]{0,79}"

Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]
Share = Annotated[float, Field(gt=0, lt=1)]
Column = str | int
Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]
Task = Literal["regression", "approximation", "denoising", "filling"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class FileData(Section):
    source: str | None = None  # a published data set; otherwise `files` are paths
    files: list[str] = []
    shape: tuple[PositiveInt, PositiveInt] | None = None
    ignore: list[Column] = []
    group: Column | None = None
    sheet: Column | None = None
    variables: list[str] = []
    missing_values: list[str | float] = []
    header: bool | None = None


class TableData(FileData):
    kind: Literal["table"]
    target: Column


class SignalData(FileData):
    kind: Literal["signals"]
    nodes_in: Literal["auto", "rows", "columns"] = "auto"
    coordinates: str | None = None
    graph: str | None = None
    time_series: bool = True


class DiabetesData(Section):
    kind: Literal["diabetes"]


class HeatKernelData(Section):
    kind: Literal["heat_kernels"]
    n_nodes: Annotated[int, Field(ge=10)]
    n_features: PositiveInt
    n_test: PositiveInt
    train_taus: Annotated[list[PositiveFloat], Field(min_length=1)]
    test_taus: Annotated[list[PositiveFloat], Field(min_length=1)]


class SmoothSignalData(Section):
    kind: Literal["smooth_signals"]
    n_nodes: Annotated[int, Field(ge=2)]
    signals_per_node: PositiveInt = 10
    side: PositiveFloat
    sigma: PositiveFloat
    radius: PositiveFloat | None = None
    smoothing: PositiveFloat
    dtype: Literal["float32", "float64"] = "float64"


Data = TableData | SignalData | DiabetesData | HeatKernelData | SmoothSignalData


class Split(Section):
    repeats: PositiveInt = 5
    test_share: Share = 0.2
    test_rows: PositiveInt | None = None
    by: Literal["auto", "row", "file", "position", "week"] = "auto"
    train_limit: PositiveInt | None = None
    test_limit: PositiveInt | None = None
    folds: Annotated[int, Field(ge=2)] = 5
    validation_share: Share = 0.25
    labelled_share: Annotated[float, Field(gt=0, le=1)] = 1.0


class Graph(Section):
    kind: Literal["auto", "gaussian", "knn", "inverse_distance"] = "auto"
    sigma: PositiveFloat | None = None
    threshold: PositiveFloat | None = None
    n_neighbors: PositiveInt = 10
    radius: PositiveFloat | None = None
    metric: Literal["euclidean", "cosine", "great_circle"] | None = None


class Evaluation(Section):
    sparsity: list[PositiveInt] = []
    noise: list[PositiveFloat] = []
    missing: list[Share] = []
    outage_rows: PositiveInt = 12
    restoration_rows: PositiveInt = 600


class Carry(Section):
    experiment: Name | None = None
    setting: Name = "main"
    method: Name | None = None
    params: list[str] | None = None


class MethodSettings(Section):
    params: dict[str, Any] = {}
    grid: Grid | list[Grid] = {}
    select: dict[str, Any] = {}
    carry: Carry | None = None
    search_once: bool = False
    search_params: dict[str, Any] = {}
    search_on_test: bool = False
    job_per_point: bool | None = None
    repeats: PositiveInt | None = None
    tasks: list[Task] | None = None


class Experiment(Section):
    title: str = ""
    substitute: str | None = None
    unit: str = ""
    seed: NonNegativeInt | None = None
    data: Annotated[Data, Field(discriminator="kind")]
    split: Split = Split()
    scaling: Literal["none", "minmax", "standard"] = "standard"
    graph: Graph = Graph()
    evaluate: Evaluation = Evaluation()
    params: dict[str, Any] = {}
    defaults: Literal["full", "quick"] | None = None
    refit: bool = False
    methods: dict[Name, MethodSettings | None] = {}
    # Partial experiments; each is checked after it has been laid over this one.
    settings: dict[Name, dict[str, Any] | None] = {}

    @property
    def is_regression(self) -> bool:
        return self.data.kind in ("table", "diabetes", "heat_kernels")


class Tolerances(Section):
    relative: PositiveFloat = 0.02
    standard_errors: Annotated[float, Field(ge=0)] = 1.0


class Config(Section):
    study: Name = "papers"
    results: Annotated[str, Field(pattern=r"^[^{}]+$")] = "results"
    reference: Annotated[str, Field(pattern=r"^[^{}]+$")] = "results/reference"
    seed: NonNegativeInt = 0
    run: Annotated[list[Name], Field(min_length=1)]
    extended: list[Name] = []
    verify: Tolerances = Tolerances()
    # Checked one by one, once `like` and `defaults` have been filled in.
    experiments: dict[Name, dict[str, Any] | None]
