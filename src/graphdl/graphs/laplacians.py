"""Graph Laplacians."""

from typing import Any

import numpy as np
from scipy import sparse

from graphdl.graphs.validation import as_weights
from graphdl.needs import LaplacianKind
from graphdl.parameters import check_value


def laplacian(graph: Any, kind: LaplacianKind = "combinatorial") -> sparse.csr_array:
    """Return L = D - W, or D^-½ L D^-½ (normalised), or L N / tr(L) (trace-scaled).

    An isolated node has a zero row in each.

    >>> laplacian([[0, 2], [2, 0]], "trace_scaled").toarray()
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    check_value(kind, LaplacianKind, "kind")
    weights = as_weights(graph)
    degrees = weights.sum(axis=1)
    if kind == "normalised":
        roots = np.sqrt(degrees)
        weights.data /= np.repeat(roots, np.diff(weights.indptr)) * roots[weights.indices]
        degrees = (degrees > 0).astype(np.float64)
    elif kind == "trace_scaled" and weights.nnz:
        weights.data /= degrees.mean()
        degrees = degrees / degrees.mean()
    return sparse.diags_array(degrees, format="csr") - weights
