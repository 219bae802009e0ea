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
        return self._apply(_analyse, signals)

    def inverse_transform(self, coefficients: Any) -> np.ndarray:
        """Return the signal Φc of each row, in O(N)."""
        return self._apply(_synthesise, coefficients)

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
    def _rotations(self) -> tuple[Any, ...]:
        """The kernels' arguments, checked because they index without bounds."""
        kept, retired = (np.array(nodes, dtype=np.int64) for nodes in (self.kept, self.retired))
        angles = np.asarray(self.angles, dtype=np.float64)
        nodes = np.append(kept, retired)
        if {kept.shape, retired.shape, angles.shape} != {(self.n_nodes - 1,)} or not np.all(
            (nodes >= 0) & (nodes < self.n_nodes)
        ):
            raise InputError(f"the basis does not describe a tree over {self.n_nodes} nodes")
        root = int(kept[0]) if len(kept) else 0
        return root, kept, retired, np.cos(angles), np.sin(angles)

    def _apply(self, rotate: Any, values: Any) -> np.ndarray:
        values = as_signals(values, self.n_nodes)
        # Always read-only, so that writable input does not compile a second signature.
        rows = np.ascontiguousarray(values).reshape(-1, self.n_nodes)
        rows.flags.writeable = False
        result = np.empty(rows.shape, rows.dtype)
        rotate(rows, *self._rotations, np.empty(self.n_nodes), result)
        return result.reshape(values.shape)


@kernel
def _analyse(
    signals: np.ndarray,
    root: int,
    kept: np.ndarray,
    retired: np.ndarray,
    cosines: np.ndarray,
    sines: np.ndarray,
    values: np.ndarray,
    coefficients: np.ndarray,
) -> None:
    for row in range(len(signals)):
        for node in range(len(values)):
            values[node] = signals[row, node]
        for split in range(len(kept) - 1, -1, -1):
            first, second = values[kept[split]], values[retired[split]]
            values[kept[split]] = cosines[split] * first + sines[split] * second
            coefficients[row, split + 1] = sines[split] * first - cosines[split] * second
        coefficients[row, 0] = values[root]


@kernel
def _synthesise(
    coefficients: np.ndarray,
    root: int,
    kept: np.ndarray,
    retired: np.ndarray,
    cosines: np.ndarray,
    sines: np.ndarray,
    values: np.ndarray,
    signals: np.ndarray,
) -> None:
    for row in range(len(coefficients)):
        values[root] = coefficients[row, 0]
        for split in range(len(kept)):
            union, detail = values[kept[split]], coefficients[row, split + 1]
            values[kept[split]] = cosines[split] * union + sines[split] * detail
            values[retired[split]] = sines[split] * union - cosines[split] * detail
        for node in range(len(values)):
            signals[row, node] = values[node]
