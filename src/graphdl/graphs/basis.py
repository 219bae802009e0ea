"""An orthonormal multiscale basis, held as N - 1 plane rotations."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphdl.compiled import kernel
from graphdl.errors import InputError
from graphdl.graphs.validation import as_signals


@dataclass(eq=False)
class RotationBasis:
    """A binary tree over the nodes, with a rotation at each of its splits.

    A group of nodes is named by one of them. Split j parts the group `kept[j]` into `kept[j]`
    and `retired[j]`, and parents come before their children. From the leaves up, the two
    groups' values (a, b) are turned by `angles[j]`: a cos + b sin is the value of their union,
    and a sin - b cos is coefficient j + 1. Coefficient 0 is the value of the whole graph.
    """

    n_nodes: int
    kept: np.ndarray
    retired: np.ndarray
    angles: np.ndarray

    @property
    def stored_size(self) -> int:
        """How many numbers define the basis, indices included."""
        return 3 * (self.n_nodes - 1)

    def transform(self, signals: Any) -> np.ndarray:
        """Return the coefficients Φ'y of each row, in O(N)."""
        return self._apply(_analyse, self._matrices, signals)

    def inverse_transform(self, coefficients: Any) -> np.ndarray:
        """Return the signal Φc of each row, in O(N)."""
        return self._apply(_synthesise, self._matrices, coefficients)

    def vector_means(self, node_values: Any) -> np.ndarray:
        """Average each row under each vector's squared entries: the diagonal of Φ' diag(v) Φ."""
        return self._apply(_analyse, self._matrices**2, node_values)

    def node_means(self, vector_values: Any) -> np.ndarray:
        """The transpose of `vector_means`: the diagonal of Φ diag(v) Φ'."""
        return self._apply(_synthesise, self._matrices**2, vector_values)

    def partition(self, depth: int) -> np.ndarray:
        """Label each node by its group after `depth` levels of splits."""
        labels = np.zeros(self.n_nodes, dtype=np.int64)
        depths = np.zeros(self.n_nodes, dtype=np.int64)
        n_labels = 1
        for kept, retired in zip(self.kept, self.retired, strict=True):
            depths[kept] = depths[retired] = depths[kept] + 1
            if depths[kept] <= depth:
                labels[retired] = n_labels
                n_labels += 1
            else:
                labels[retired] = labels[kept]
        return labels

    @cached_property
    def _matrices(self) -> np.ndarray:
        """Each split's symmetric 2 x 2 matrix, as its upper, off-diagonal and lower entry."""
        cosines, sines = np.cos(self.angles, dtype=float), np.sin(self.angles, dtype=float)
        return np.column_stack([cosines, sines, -cosines])

    @cached_property
    def _pairs(self) -> np.ndarray:
        """Each split's two groups. A saved file may be damaged, and kernels check no bounds."""
        nodes = np.append(self.kept, self.retired).astype(np.int64)
        shapes = {np.shape(part) for part in (self.kept, self.retired, self.angles)}
        if shapes != {(self.n_nodes - 1,)} or np.any((nodes < 0) | (nodes >= self.n_nodes)):
            raise InputError(f"the basis does not describe a tree over {self.n_nodes} nodes")
        return nodes.reshape(2, -1).T.astype(np.uint32, order="C")

    def _apply(self, rotate: Any, matrices: np.ndarray, values: Any) -> np.ndarray:
        values = as_signals(values, self.n_nodes)
        # Always read-only, so that writable input does not compile a second signature.
        rows = np.ascontiguousarray(values).reshape(-1, self.n_nodes)
        rows.flags.writeable = False
        result = np.empty(rows.shape, rows.dtype)
        root = int(self._pairs[0, 0]) if len(self._pairs) else 0
        rotate(rows, root, self._pairs, matrices, np.empty(self.n_nodes), result)
        return result.reshape(values.shape)


@kernel
def _analyse(
    signals: np.ndarray,
    root: int,
    pairs: np.ndarray,
    matrices: np.ndarray,
    values: np.ndarray,
    coefficients: np.ndarray,
) -> None:
    for row in range(len(signals)):
        for node in range(len(values)):
            values[node] = signals[row, node]
        for split in range(len(pairs) - 1, -1, -1):
            first, second = values[pairs[split, 0]], values[pairs[split, 1]]
            values[pairs[split, 0]] = matrices[split, 0] * first + matrices[split, 1] * second
            coefficients[row, split + 1] = matrices[split, 1] * first + matrices[split, 2] * second
        coefficients[row, 0] = values[root]


@kernel
def _synthesise(
    coefficients: np.ndarray,
    root: int,
    pairs: np.ndarray,
    matrices: np.ndarray,
    values: np.ndarray,
    signals: np.ndarray,
) -> None:
    for row in range(len(coefficients)):
        values[root] = coefficients[row, 0]
        for split in range(len(pairs)):
            union, detail = values[pairs[split, 0]], coefficients[row, split + 1]
            values[pairs[split, 0]] = matrices[split, 0] * union + matrices[split, 1] * detail
            values[pairs[split, 1]] = matrices[split, 1] * union + matrices[split, 2] * detail
        for node in range(len(values)):
            signals[row, node] = values[node]
