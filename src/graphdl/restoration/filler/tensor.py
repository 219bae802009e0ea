"""Estimates from the series folded into a tensor of cycle x phase x node."""

import numpy as np

MIN_CYCLES, MAX_CYCLES = 6, 64
MAX_PERIOD = 600
ROUNDS = 50
# The threshold on singular values falls from the first to the second share of the tensor's norm.
THRESHOLDS = (0.6, 0.01)
SPARED = 0.2
# Nodes count by this power of their correlation, and a cycle that was read has this share of noise.
LIKENESS_POWER, NOISE = 4, 6e-4
TENSOR_ESTIMATES = ("tensor", "cycles", "own_cycles")


def tensor_layers(
    scores: np.ndarray, start: np.ndarray, times: np.ndarray, period: int
) -> dict[str, np.ndarray]:
    """The low-rank completion, and two predictions of each cycle from the other cycles.

    `start` is a first filling of `scores`. Too few cycles give no layers.
    """
    cycles, phases = np.divmod(np.floor(times + 0.5).astype(np.int64), period)
    cycles = np.unique(cycles, return_inverse=True)[1]
    count = cycles[-1] + 1
    if not 1 < period <= MAX_PERIOD or len(times) < max(MIN_CYCLES, count / 2) * period:
        return {}
    layers = {name: np.empty_like(start) for name in TENSOR_ESTIMATES}
    for part in np.array_split(np.arange(count), -(-count // MAX_CYCLES)):
        rows = slice(*np.searchsorted(cycles, [part[0], part[-1] + 1]))
        cells = cycles[rows] - part[0], phases[rows]
        tensor = np.zeros((len(part), period, scores.shape[1]), np.float32)
        gaps = np.ones(tensor.shape, bool)
        tensor[cells], gaps[cells] = start[rows], np.isnan(scores[rows])
        tensor = complete(tensor, gaps)
        layers["tensor"][rows] = tensor[cells]
        layers["cycles"][rows] = _from_other_cycles(tensor)[cells]
        layers["own_cycles"][rows] = from_own_cycles(tensor, gaps)[cells]
    return layers


def complete(tensor: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Minimise the truncated nuclear norms of the three unfoldings, by ADMM.

    This is LRTC-TNN (Chen, Yang and Sun 2020), with thresholds relative to the tensor's norm.
    """
    duals = np.zeros((3, *tensor.shape), tensor.dtype)
    thresholds = np.geomspace(*THRESHOLDS, ROUNDS) * (float(np.linalg.norm(tensor)) or 1)
    decay, free = float(thresholds[1] / thresholds[0]), gaps.astype(tensor.dtype)
    for threshold in thresholds:
        for axis, dual in enumerate(duals):
            dual += _shrunk(tensor - dual, axis, threshold)
        tensor = tensor + free * (duals.mean(axis=0) - tensor)
        duals -= tensor
        duals *= decay
    return tensor


def _shrunk(tensor: np.ndarray, axis: int, threshold: float) -> np.ndarray:
    """Shrink an unfolding's singular values, but for the largest that pass the threshold."""
    moved = np.moveaxis(tensor, axis, 0)
    rows = moved.reshape(len(moved), -1)
    energies, vectors = np.linalg.eigh(rows @ rows.T)
    kept = energies > threshold**2
    vectors, shares = vectors[:, kept], 1 - threshold / np.sqrt(energies[kept])
    shares[-int(np.ceil(SPARED * len(rows))) :] = 1
    shrunk = (vectors * shares.astype(rows.dtype)) @ (vectors.T @ rows)
    return np.moveaxis(shrunk.reshape(moved.shape), 0, axis)


def _from_other_cycles(tensor: np.ndarray) -> np.ndarray:
    """Ridge regression of each cycle on the others, which finds the days of its kind."""
    rows = tensor.reshape(len(tensor), -1)
    gram = (rows @ rows.T).astype(float)
    noise = np.full(len(gram), 0.03 * gram.diagonal().mean())
    return _left_out(rows, gram, noise).reshape(tensor.shape)


def from_own_cycles(tensor: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Each node's cycles from those that it read, related as they are at the nodes most like it.

    Heights are taken above the node's lowest, so that a busy day is a multiple of a quiet one.
    """
    floor = tensor.min(axis=(0, 1))
    rows = np.ascontiguousarray((tensor - floor).transpose(2, 0, 1), float)
    swings = (rows - rows.mean(axis=1, keepdims=True)).reshape(len(rows), -1).astype(np.float32)
    swings /= np.linalg.norm(swings, axis=1, keepdims=True) + 1e-9
    likeness = np.maximum(swings @ swings.T, 0.01) ** LIKENESS_POWER
    np.fill_diagonal(likeness, 1e-12)  # Its own completed cycles would only confirm themselves.
    grams = np.tensordot(likeness / likeness.sum(axis=1, keepdims=True), rows @ rows.mT, 1)
    energies = grams.diagonal(axis1=1, axis2=2).mean(axis=1, keepdims=True)
    noise = NOISE * energies / (1.001 - gaps.mean(axis=1).T)
    return _left_out(rows, grams, noise).transpose(1, 2, 0) + floor


def _left_out(rows: np.ndarray, gram: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Each row's mean given the others, if `gram` is their covariance. All may be stacks."""
    precision = np.linalg.inv(gram + (noise[..., None] + 1e-6) * np.eye(noise.shape[-1]))
    weights = precision / precision.diagonal(axis1=-2, axis2=-1)[..., None]
    return rows - weights.astype(rows.dtype) @ rows
