"""Conjugate gradients for many rows at once, each with a matrix of its own."""

from collections.abc import Callable

import numpy as np

Operator = Callable[[np.ndarray], np.ndarray]

MAX_STEPS = 1000
TOLERANCE = 1e-5


def conjugate_gradients(
    multiply: Operator, precondition: Operator, targets: np.ndarray, tolerance: float = TOLERANCE
) -> np.ndarray:
    """Solve `multiply(x) = targets` row by row, until each residual has shrunk by `tolerance`.

    SciPy's solver takes one row at a time, which would waste the speed of matrix products.
    """
    solution = np.zeros_like(targets)
    residual = targets.copy()
    direction = precondition(residual)
    energy = _inner(residual, direction)
    goal = tolerance**2 * energy
    for _ in range(MAX_STEPS):
        # A row that has converged stands still, so that it does not depend on its batch.
        active = energy > goal
        if not active.any():
            break
        product = multiply(direction)
        step = _ratio(energy, _inner(direction, product), active)
        solution += step * direction
        residual -= step * product
        preconditioned = precondition(residual)
        previous, energy = energy, _inner(residual, preconditioned)
        direction *= _ratio(energy, previous, active)
        direction += preconditioned
    return solution


def conditional_mean(
    precision: Operator,
    precondition: Operator,
    deviations: np.ndarray,
    tolerance: float = TOLERANCE,
) -> np.ndarray:
    """Replace NaN by the values that minimise x'Qx, for the precision matrix Q.

    With m the gaps and o the rest, this solves Q[m, m] x[m] = -Q[m, o] x[o].
    """
    gaps = np.isnan(deviations)
    if not gaps.any():
        return deviations
    known = np.where(gaps, 0, deviations)
    mask = gaps.astype(known.dtype)
    return known + conjugate_gradients(
        lambda rows: precision(rows) * mask, precondition, -precision(known) * mask, tolerance
    )


def _inner(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.vecdot(first, second)[:, None]


def _ratio(top: np.ndarray, bottom: np.ndarray, active: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=active & (bottom > 0))
