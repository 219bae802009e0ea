"""The words by which a table's columns say where its nodes are."""

import re
from typing import Any

from graphdl.errors import InputError

# For each metric, the words for each axis. The first two axes must be there.
AXES = {
    "great_circle": [{"lat", "latitude"}, {"lon", "long", "lng", "longitude"}],
    "euclidean": [{"x", "easting"}, {"y", "northing"}, {"z"}],
}


def named_points(frame: Any) -> tuple[Any, Any]:
    """A DataFrame's columns of coordinates, and the metric that their names imply."""
    words = [set(re.findall("[a-z]+", str(name).lower())) for name in frame.columns]
    for metric, axes in AXES.items():
        found = [[place for place, name in enumerate(words) if name & axis] for axis in axes]
        if len(found[0]) == len(found[1]) == 1:
            return frame.iloc[:, [places[0] for places in found if places]], metric
    raise InputError(
        "coordinates needs one column each for latitude and longitude, or for x and y; "
        f"it has {list(frame.columns)!r:.80}"
    )
