"""Pick parameters from the validation scores that searches recorded."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

Point = dict[str, Any]
_ROUNDING = 1e-9


@dataclass(frozen=True)
class GridScores:
    """The points of a grid, and their losses with a row per repeat. Lower is better."""

    points: list[Point]
    losses: np.ndarray

    @classmethod
    def joined(cls, searches: list[Self]) -> Self | None:
        """Several jobs' grid points as one search."""
        points = [point for search in searches for point in search.points]
        return cls(points, np.hstack([search.losses for search in searches])) if points else None

    def best(self, repeat: int | None, select: Point | None = None) -> Point:
        """The best point that agrees with `select`: for one repeat, or on average."""
        return self.equal_best(repeat, select)[0]

    def equal_best(self, repeat: int | None, select: Point | None = None) -> list[Point]:
        """The best point, and any that only rounding tells apart from it, in the grid's order."""
        searched = repeat is not None and repeat < len(self.losses)
        losses = self.losses[repeat] if searched else self.losses.mean(axis=0)
        allowed = np.array([(select or {}).items() <= point.items() for point in self.points])
        lowest = losses[allowed].min()
        is_best = allowed & (losses <= lowest + _ROUNDING * abs(lowest))
        return [self.points[place] for place in np.flatnonzero(is_best)]


@dataclass(frozen=True)
class Choice:
    """Where a method's parameters come from, besides its fixed ones."""

    searched: GridScores | None = None
    select: Point = field(default_factory=dict)
    carried: GridScores | None = None
    carried_select: Point = field(default_factory=dict)
    carried_names: list[str] | None = None  # all of them by default
    pooled: bool = False  # another experiment's repeats are not this one's, so take their mean

    def parameters(self, fixed: Point, repeat: int | None) -> Point:
        """Those carried over, then the fixed ones, then those of its own search."""
        carried: Point = {}
        if self.carried:
            carried = self.carried.best(None if self.pooled else repeat, self.carried_select)
            carried = {
                name: carried[name] for name in self.carried_names or carried if name in carried
            }
        return carried | fixed | (self.searched.best(repeat, self.select) if self.searched else {})
