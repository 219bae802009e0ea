"""Why a cell's value was estimated."""

from enum import IntEnum

import numpy as np


class Flag(IntEnum):
    KEPT = 0
    GAP = 1
    MARK = 2
    SPIKE = 3
    STUCK = 4
    OFFSET = 5


# What users see, by flag. An array of objects shares these few strings among all its cells.
FLAG_NAMES = np.array([flag.name.lower() if flag else "" for flag in Flag], dtype=object)


def runs_of(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and stops of the runs of True.

    >>> runs_of(np.array([True, True, False, True]))
    (array([0, 3]), array([2, 4]))
    """
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]
