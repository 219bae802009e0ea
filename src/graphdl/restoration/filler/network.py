"""The learned correction: a small neural network that weighs each gap's shifts.

scikit-learn's networks cannot take this loss, and its fast trees cannot be stored without pickle.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphdl.restoration.filler.features import Cells

HIDDEN = (128, 64)
BATCH = 512
EPOCHS = 3
RATE, DECAY = 4e-3, 0.1
# The loss turns from squared to absolute error at this share of the interval's width.
BEND = 0.2
# The share of errors that each of the two widths is trained to leave outside.
TAIL = 0.05
# The noise that training adds to the inputs: to the shifts, and to the context.
JITTER = (0.05, 0.3)
PREDICTED_ROWS = 8192


@dataclass(eq=False)
class Network:
    """Rectified layers. The outputs are two log widths, a constant, and a weight for each shift."""

    centre: np.ndarray
    scale: np.ndarray
    unit: float  # the typical size of an error
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    @classmethod
    def learn(cls, cells: Cells, errors: np.ndarray, importance: np.ndarray) -> "Network":
        """Learn to predict `errors`, by Adam with weight decay."""
        rng = np.random.default_rng(0)
        table = np.hstack([cells.shifts, cells.context])
        sample = table[:: len(table) // 20_000 + 1]
        centre = sample.mean(axis=0)
        centre[: cells.shifts.shape[1]] = 0
        scale = np.abs(sample - centre).mean(axis=0) + np.float32(1e-3)
        sizes = (table.shape[1], *HIDDEN, 3 + cells.shifts.shape[1])
        weights = [
            rng.standard_normal(shape, np.float32) * shape[0] ** -0.5 for shape in pairwise(sizes)
        ]
        weights[-1][:] = 0
        biases = [np.zeros(size, np.float32) for size in sizes[1:]]
        network = cls(centre, scale, float(np.abs(errors).mean()) + 1e-6, weights, biases)

        inputs, terms = network._inputs(table), network._terms(cells.shifts)
        targets = (errors / network.unit).astype(np.float32)
        importance = (importance / importance.mean()).astype(np.float32)
        parameters = [*weights, *biases]
        means, squares = ([np.zeros_like(part) for part in parameters] for _ in range(2))
        order = np.concatenate([rng.permutation(len(table)) for _ in range(EPOCHS)])
        batches = np.array_split(order, -(-len(order) // BATCH))
        factors, jitter = _disturbances(cells, rng)
        for step, rows in enumerate(batches, 1):
            noise = slice(step % BATCH, step % BATCH + len(rows))
            gradients = network.gradients(
                inputs[rows] * factors[noise] + jitter[noise],
                terms[rows],
                targets[rows],
                importance[rows],
            )
            rate = RATE * min(step / 50, 1 - (step - 1) / len(batches))
            for part, gradient, mean, square in zip(
                parameters, gradients, means, squares, strict=True
            ):
                gradient += 1e-12  # Keeps the moments of idle units clear of denormal numbers.
                mean += 0.1 * (gradient - mean)
                square += max(0.01, 1 / step) * (gradient * gradient - square)
                part -= rate * (mean / (np.sqrt(square) + 1e-6) + DECAY * (part.ndim - 1) * part)
        return network

    def predict(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Each gap's correction, and the widths to expect below and above it."""
        corrections, widths = np.empty(len(cells.first)), np.empty((len(cells.first), 2))
        for first in range(0, len(corrections), PREDICTED_ROWS):
            rows = slice(first, first + PREDICTED_ROWS)
            table = np.hstack([cells.shifts[rows], cells.context[rows]])
            outputs = self._layers(self._inputs(table))[-1]
            corrections[rows] = np.vecdot(outputs[:, 2:], self._terms(cells.shifts[rows]))
            widths[rows] = _widths(outputs)
        return self.unit * corrections, self.unit * widths

    def gradients(
        self, inputs: np.ndarray, terms: np.ndarray, targets: np.ndarray, importance: np.ndarray
    ) -> list[np.ndarray]:
        """The loss's gradient for the weights, and then for the biases.

        The correction has a pseudo-Huber loss. Each log width has a quantile loss.
        """
        *layers, outputs = self._layers(inputs)
        misses, widths = targets - np.vecdot(outputs[:, 2:], terms), _widths(outputs)
        pull = importance * misses / np.hypot(misses, BEND * widths.sum(axis=1))
        outside = np.column_stack([-misses, misses]) > widths
        slope = np.hstack([TAIL - outside.astype(np.float32), -pull[:, None] * terms]) / len(terms)
        for_weights: list[np.ndarray] = []
        for_biases: list[np.ndarray] = []
        for depth in reversed(range(len(layers))):
            for_weights.insert(0, layers[depth].T @ slope)
            for_biases.insert(0, slope.sum(axis=0))
            if depth:
                slope = slope @ self.weights[depth].T
                slope *= layers[depth] > 0
        return for_weights + for_biases

    def _inputs(self, table: np.ndarray) -> np.ndarray:
        """Standardised, with long tails drawn in."""
        inputs = np.ascontiguousarray((table - self.centre) / self.scale).clip(-50, 50)
        inputs /= np.sqrt(1 + np.abs(inputs))
        return inputs

    def _terms(self, shifts: np.ndarray) -> np.ndarray:
        terms = np.ones((len(shifts), 1 + shifts.shape[1]), np.float32)
        terms[:, 1:] = shifts / np.maximum(self.scale[: shifts.shape[1]], self.unit)
        return 0.1 * terms.clip(-100, 100)

    def _layers(self, inputs: np.ndarray) -> list[np.ndarray]:
        layers = [inputs]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            values = layers[-1] @ weights
            values += biases
            layers.append(values if weights is self.weights[-1] else np.maximum(values, 0 * biases))
        return layers


def _disturbances(cells: Cells, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Factors and terms for two batches of inputs, which keep single events from being memorised.

    The factors turn some gaps' shifts upside down.
    """
    n_shifts, n_context = cells.shifts.shape[1], cells.context.shape[1]
    factors = np.ones((2 * BATCH, n_shifts + n_context), np.float32)
    factors[rng.random(2 * BATCH) < 0.5, :n_shifts] = -1
    jitter = rng.standard_normal(factors.shape) * np.repeat(JITTER, (n_shifts, n_context))
    return factors, jitter.astype(np.float32)


def _widths(outputs: np.ndarray) -> np.ndarray:
    return 2 * np.exp(outputs[:, :2].clip(-7, 5))
