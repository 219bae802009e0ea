"""What an estimator tells the workflow about itself, in its class attribute `needs`."""

from dataclasses import dataclass
from typing import Literal

LaplacianKind = Literal["combinatorial", "normalised", "trace_scaled"]

# Dense N x N or N x K arrays of float64 pass a few GB beyond this many nodes.
DENSE_NODES = 5000


@dataclass(frozen=True)
class Needs:
    """What must be prepared for an estimator, and how large its data may be.

    A model of signals gets the graph, the Laplacian or the Haar basis in its constructor. A
    regressor gets the Laplacian of its training rows as `fit(X, y, laplacian=...)`.
    """

    graph: bool = False
    laplacian: LaplacianKind | None = None  # the kind that it gets unless the config names one
    basis: bool = False  # any estimator with `init="basis"` gets it too
    times: bool = False  # it trains on consecutive rows, as `fit(X, times=...)`
    unlabelled_rows: bool = False  # rows whose target is NaN take part
    learns_once: bool = False  # its `learned_parameters_` are fitted once per data set
    costly: bool = False  # a fit is slow, so each grid point is worth a job
    max_rows: int | None = None
    max_nodes: int | None = None
