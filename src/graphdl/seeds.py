"""Random streams that depend on their purpose alone, and never on what else is run."""

import zlib

import numpy as np


def stream(seed: int, *purpose: object) -> np.random.Generator:
    """The generator for one purpose, such as ("split", 3)."""
    return np.random.default_rng([seed, *(zlib.crc32(str(word).encode()) for word in purpose)])


def integer(seed: int, *purpose: object) -> int:
    """A `random_state` for one purpose."""
    return int(stream(seed, *purpose).integers(2**31))
