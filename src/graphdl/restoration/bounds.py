"""Keeping estimates within the natural bounds that the training signals showed."""

import numpy as np

from graphdl.ranges import Ranges

# A node is taken to have no such bound after all if more than this share of its rows cross it.
CROSSING_SHARE = 0.01


def clip_to_bounds(
    estimates: list[np.ndarray], readings: np.ndarray, ranges: Ranges | None, margin: float = 0.0
) -> None:
    """Clip each of `estimates` in place.

    A reading that crosses a bound by more than `margin` shows that it was no bound. It is then
    lifted in that row, for all the nodes that share it.
    """
    if ranges is None:
        return
    for bounds, sign, beyond, clip in (
        (ranges.floor, -1, np.less, np.maximum),
        (ranges.ceiling, 1, np.greater, np.minimum),
    ):
        for bound in np.unique(bounds[np.isfinite(bounds)]):
            sharing = np.flatnonzero(bounds == bound)
            # A slice of all nodes copies nothing.
            nodes = slice(None) if len(sharing) == len(bounds) else sharing
            crossing = beyond(readings[:, nodes], bound + sign * margin)
            holds = ~crossing.any(axis=1)[:, None] & (crossing.mean(axis=0) <= CROSSING_SHARE)
            for estimate in estimates:
                values = estimate[:, nodes]
                estimate[:, nodes] = clip(values, bound, out=values, where=holds)
