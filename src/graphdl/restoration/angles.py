"""Directions in degrees are estimated through their sines and cosines."""

import numpy as np

from graphdl.ranges import Ranges

# On a circle of this radius, a small error keeps the size that it has in degrees.
RADIUS = 180 / np.pi


def components(signals: np.ndarray, angles: np.ndarray) -> list[np.ndarray]:
    """Two copies of the signals, with sines and with cosines in the columns of `angles`."""
    copies = [signals.copy(), signals.copy()]
    for values, function in zip(copies, (np.sin, np.cos), strict=True):
        values[:, angles] = RADIUS * function(np.radians(signals[:, angles]))
    return copies


def directions(
    sines: list[np.ndarray], cosines: list[np.ndarray], ranges: Ranges
) -> list[np.ndarray]:
    """Join the estimates of both copies. Any after the first are the ends of its interval.

    An interval that holds north runs past 360 or below 0, so that its ends stay in order.
    """
    nodes = ranges.angles
    sine, cosine = sines[0][:, nodes], cosines[0][:, nodes]
    start = np.where(ranges.low[nodes] < 0, -180, 0) * np.isfinite(ranges.low[nodes])
    angle = np.arctan2(sine, cosine)
    degrees = (np.degrees(angle) - start) % 360 + start
    length = np.maximum(np.hypot(sine, cosine), 1e-9)
    for sign, first, second in zip((-1, 1), sines[1:], cosines[1:], strict=False):
        across = np.hypot(
            (first[:, nodes] - sine) * np.cos(angle), (second[:, nodes] - cosine) * np.sin(angle)
        )
        first[:, nodes] = degrees + sign * np.minimum(RADIUS * across / length, 180)
    sines[0][:, nodes] = degrees
    return sines
