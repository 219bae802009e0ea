"""GDLR's Algorithm 1, compiled, in a basis where the Laplacian is diagonal.

Row k of a `model` array is atom k followed by its regression weight, so that
[X, y] ≈ codes' @ model.
"""

from typing import NamedTuple

import numpy as np

from graphdl.compiled import kernel
from graphdl.errors import InputError

_RANK_TOLERANCE = 1e-11
_VECTORISED = {"reassoc", "contract"}


class Solution(NamedTuple):
    """Where Algorithm 1 stopped."""

    atoms: np.ndarray
    """The unit atoms that the last codes were found with."""
    model: np.ndarray
    """Equations 9 and 11 for the last codes. These atoms are not normalised."""
    objectives: np.ndarray
    """Equation 8 after each iteration."""
    mean_frequency: float
    """tr(Z L Z') / tr(Z Z') of the last codes."""
    smallest_shift: float
    """The least positive eigenvalue that D'D + αw'w had in any iteration."""


def alternate(
    spectra: np.ndarray,
    frequencies: np.ndarray,
    start: np.ndarray,
    alpha: float,
    beta: float,
    max_iter: int,
    tol: float,
) -> Solution:
    """Run Algorithm 1 from the model `start`.

    `spectra` has a row for each feature and a last row for the target, and a column for each
    of the Laplacian's eigenvalues, the `frequencies`.
    """
    arrays = (np.array(array, np.float64, order="C") for array in (spectra, frequencies, start))
    objectives = np.empty(max_iter)
    atoms, model, n_iter, mean_frequency, smallest_shift = _iterate(
        *arrays, float(alpha), float(beta), float(tol), objectives
    )
    if not (np.isfinite(objectives[:n_iter]).all() and np.isfinite(model).all()):
        raise InputError(
            f"GDLR overflowed at alpha={alpha:g}, beta={beta:g}: lower them, or scale the data"
        )
    return Solution(atoms, model, objectives[:n_iter], mean_frequency, smallest_shift)


@kernel
def _iterate(
    spectra: np.ndarray,
    frequencies: np.ndarray,
    model: np.ndarray,
    alpha: float,
    beta: float,
    tol: float,
    objectives: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int, float, float]:
    n_atoms, n_columns = model.shape
    target = n_columns - 1
    atoms = np.zeros((n_atoms, target))
    stacked = np.empty((n_atoms, n_columns))
    samples = spectra.T.copy()
    totals = np.empty(n_columns)
    for column in range(n_columns):
        totals[column] = _inner(spectra[column], spectra[column])
    n_iter, mean_frequency, smallest_shift, change = 0, 0.0, np.inf, np.inf

    while n_iter < len(objectives) and change >= tol:
        change = _normalise(model, np.sqrt(alpha), atoms, stacked)
        if not np.isfinite(change):
            objectives[n_iter] = np.inf
            return atoms, model, n_iter + 1, mean_frequency, smallest_shift

        # Equation 12 falls apart along the singular vectors of [D; √α w]. Leaving out the
        # null ones gives the minimum-norm codes.
        rotation, singular, directions = _singular_vectors(stacked)
        rank = len(singular)
        for k in range(rank):
            directions[k, target] *= np.sqrt(alpha)
            smallest_shift = min(smallest_shift, singular[k] ** 2)
        codes = np.dot(directions, spectra)
        roughness, energy = _filter(codes, singular, frequencies, beta)
        mean_frequency = roughness / energy if energy > 0 else 0.0

        triangle = _orthogonalise(codes)
        projections = np.dot(codes, samples)
        model = np.dot(rotation, _solve(triangle, projections))

        explained = np.dot(np.dot(triangle, rotation.T.copy()), atoms)
        objective = beta * roughness + _misfit(totals, projections, explained, alpha)
        objectives[n_iter] = objective
        n_iter += 1
        if not np.isfinite(objective):
            break
    return atoms, model, n_iter, mean_frequency, smallest_shift


@kernel
def _normalise(model: np.ndarray, weight: float, atoms: np.ndarray, stacked: np.ndarray) -> float:
    """Step 4: fill in the unit `atoms` and [D; √α w]', and return how far the atoms moved."""
    n_atoms, n_features = atoms.shape
    change = 0.0
    for k in range(n_atoms):
        norm = 0.0
        for feature in range(n_features):
            norm += model[k, feature] ** 2
        norm = np.sqrt(norm) if norm > 0 else 1.0
        for feature in range(n_features):
            value = model[k, feature] / norm
            change += (value - atoms[k, feature]) ** 2
            atoms[k, feature] = stacked[k, feature] = value
        stacked[k, n_features] = weight * model[k, n_features]
        if not np.isfinite(stacked[k, n_features]):
            return np.inf
    return np.sqrt(change)


@kernel
def _singular_vectors(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The singular value decomposition without its null part."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    rank = 0
    while rank < len(singular) and singular[rank] > _RANK_TOLERANCE * singular[0]:
        rank += 1
    return left[:, :rank].copy(), singular[:rank], right[:rank].copy()


@kernel(fastmath=_VECTORISED)
def _filter(
    codes: np.ndarray, singular: np.ndarray, frequencies: np.ndarray, beta: float
) -> tuple[float, float]:
    """Finish equation 12 in place, and return tr(Z L Z') and tr(Z Z')."""
    roughness = energy = 0.0
    for k in range(len(codes)):
        row, value = codes[k], singular[k]
        for n in range(len(row)):
            code = row[n] * value / (value * value + beta * frequencies[n])
            row[n] = code
            energy += code * code
            roughness += code * code * frequencies[n]
    return roughness, energy


@kernel(fastmath=_VECTORISED)
def _inner(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for n in range(len(first)):
        total += first[n] * second[n]
    return total


@kernel(fastmath=_VECTORISED)
def _remove(unit: np.ndarray, row: np.ndarray) -> float:
    """Take a unit vector's share out of `row`, and return that share."""
    share = _inner(unit, row)
    for n in range(len(row)):
        row[n] -= share * unit[n]
    return share


@kernel
def _orthogonalise(codes: np.ndarray) -> np.ndarray:
    """Gram-Schmidt in place: with Z' = QR, leave Q' in `codes` and return R.

    The normal equations would square the condition number, which is large on the paper's
    synthetic data.
    """
    triangle = np.zeros((len(codes), len(codes)))
    for k in range(len(codes)):
        row = codes[k]
        norm = full_norm = np.sqrt(_inner(row, row))
        for _ in range(2):
            for earlier in range(k):
                triangle[earlier, k] += _remove(codes[earlier], row)
            norm = np.sqrt(_inner(row, row))
            # A second pass is needed only after heavy cancellation.
            if norm > 0.01 * full_norm:
                break
        independent = norm > _RANK_TOLERANCE * full_norm
        triangle[k, k] = norm if independent else 0.0
        scale = 1 / norm if independent else 0.0
        for n in range(len(row)):
            row[n] *= scale
    return triangle


@kernel
def _misfit(
    totals: np.ndarray, projections: np.ndarray, explained: np.ndarray, alpha: float
) -> float:
    """‖X − DZ‖² + α‖y − wZ‖², from the columns' squared norms, Q'[X, y] and Q'(DZ)'."""
    rank, n_features = explained.shape
    features, target = 0.0, totals[n_features]
    for feature in range(n_features):
        features += totals[feature]
        for k in range(rank):
            features += explained[k, feature] * (
                explained[k, feature] - 2 * projections[k, feature]
            )
    for k in range(rank):
        target -= projections[k, n_features] ** 2
    return abs(features) + alpha * abs(target)


@kernel
def _solve(triangle: np.ndarray, projections: np.ndarray) -> np.ndarray:
    """Equations 9 and 11: the pseudo-inverse of R times Q'[X, y]."""
    rank, n_columns = projections.shape
    solution = projections.copy()
    for k in range(rank - 1, -1, -1):
        if triangle[k, k] == 0:
            return _minimum_norm(triangle, projections)
        for column in range(n_columns):
            for later in range(k + 1, rank):
                solution[k, column] -= triangle[k, later] * solution[later, column]
            solution[k, column] /= triangle[k, k]
    return solution


@kernel
def _minimum_norm(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    left, singular, right = _singular_vectors(matrix)
    for k in range(len(singular)):
        for column in range(right.shape[1]):
            right[k, column] /= singular[k]
    return np.dot(right.T.copy(), np.dot(left.T.copy(), values))
