"""An experiment's `graph`. It stands apart so that checking a config loads no solver."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from graphdl.needs import LaplacianKind
from graphdl.sections import Section


class GraphSettings(Section):
    kind: Literal["auto", "gaussian", "knn", "inverse_distance"] = "auto"
    sigma: PositiveFloat | None = None
    threshold: PositiveFloat | None = None
    n_neighbors: PositiveInt = 10
    radius: PositiveFloat | None = None
    metric: Literal["euclidean", "cosine", "great_circle"] | None = None
    laplacian: LaplacianKind | None = None  # by default, the kind that each method asks for
