"""The products of signals with atoms that no coder can avoid."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graphdl.coding.atoms import UnitAtoms
from graphdl.threads import map_blocks


def products(
    signals: np.ndarray, atoms: Any, dtype: Any, times: int = 1, gram: bool = True
) -> Callable[[], None]:
    """A call that correlates all signals with the atoms, and builds their Gram matrix if asked."""
    rows, unit = np.nan_to_num(signals).astype(dtype), UnitAtoms(atoms, np.dtype(dtype))

    def run() -> None:
        for _ in range(times):
            map_blocks(
                lambda part: unit.correlate(rows[part]).shape, len(rows), unit.block_size(len(rows))
            )
            if gram:
                unit.build_gram()
        unit.gram = None

    return run
