"""What training hands on."""

import pickle
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Trained:
    """A method's models."""

    models: list[Any]  # one for each repeat
    fold_models: list[Any]  # one for each validation fold of the first repeat
    published: Any  # the model trained on all rows if there is one, and else the first repeat's
    parameters: list[dict[str, Any]]
    cpu_seconds: list[float]


@dataclass(frozen=True)
class Pickled:
    """Models with classes from outside the package, which an archive refuses to build."""

    content: np.ndarray

    @classmethod
    def of(cls, trained: Trained) -> "Pickled":
        return cls(np.frombuffer(pickle.dumps(trained), np.uint8))


def unpacked(stored: Trained | Pickled) -> Trained:
    """The models in an artifact of the workflow's own cache."""
    return pickle.loads(stored.content.tobytes()) if isinstance(stored, Pickled) else stored
