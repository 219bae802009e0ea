"""Learning from a stream: one pass of the loop on each batch, with atoms held by their past.

Each atom's update gets the term λ|d - d₀|², where d₀ is the atom so far and λ its *firmness*. That
stands in for the past signals, of which none has to be kept.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state

from graphdl.coding.arrays import rescale_in_place, rows_within
from graphdl.dictionaries.base import centred, sample_size
from graphdl.dictionaries.housekeeping import MIN_USES
from graphdl.dictionaries.learned import LearnedDictionary
from graphdl.dictionaries.loop import Learner, transform_in_place
from graphdl.dictionaries.table import AtomTable
from graphdl.errors import InputError

BATCH_ROWS, BATCH_BYTES = 512, 2**27
# Housekeeping waits until so many signals for each atom have shown which atoms are of use.
SIGNALS_PER_ATOM = 4


@dataclass(eq=False)
class Stream:
    """What is remembered of past signals: three numbers for each atom and one for each node."""

    n_signals: int
    n_since_housekeeping: int
    readings: np.ndarray
    squared_coefficients: np.ndarray
    uses: np.ndarray
    absolute_coefficients: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.absolute_coefficients = _absolute_sums(self.squared_coefficients, self.uses)

    def fade(self, n_new: int) -> None:
        """Count the signals of a new batch, beside which the past ones weigh less."""
        self.n_signals += n_new
        self.squared_coefficients = self.squared_coefficients * self.fading(n_new)
        self.absolute_coefficients = self.absolute_coefficients * self.fading(n_new)

    def add(self, squares: np.ndarray, uses: np.ndarray) -> None:
        """Remember each atom's squared coefficients in a batch, and their number."""
        self.squared_coefficients += squares
        self.absolute_coefficients += _absolute_sums(squares, uses)
        self.uses = self.uses + uses

    def forget(self, atoms: np.ndarray) -> None:
        for sums in (self.squared_coefficients, self.absolute_coefficients, self.uses):
            sums[atoms] = 0

    def firmness(self, alpha: float) -> np.ndarray:
        """How firmly the past signals hold each atom, if their codes had this l1 penalty.

        The penalty leaves `alpha` times the atom in a user's residual, so a coefficient g holds it
        by g² + alpha |g|. The constant keeps a new atom from following its first user's residual.
        """
        return self.squared_coefficients + alpha * (self.absolute_coefficients + 2 * alpha)

    def fading(self, n_recent: int) -> float:
        """How much the signals before the last `n_recent` still count.

        Older codes were made with worse atoms, so signal m of M counts (m / M) to a power. Only a
        long stream can spare many signals, so the power grows from 1 to 8.
        """
        power = np.clip(np.sqrt(self.n_signals / len(self.uses) / 10), 1, 8)
        return float((1 - n_recent / self.n_signals) ** power)


def _absolute_sums(squares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Estimate the sum of so many magnitudes from their squares, as half of its upper bound."""
    return np.sqrt(squares) * np.sqrt(counts) / 2


class StreamingDictionary(LearnedDictionary):
    """Adds `partial_fit`.

    Attributes
    ----------
    stream_ : what `partial_fit` needs in order to go on; `stream_.n_signals` counts the signals
    """

    stream_: Stream

    def partial_fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Go on learning from more rows, each of which is used once.

        `X` is read in batches, so it may be a memory-mapped file of any length. An unfitted model
        takes its start from the first batch. `max_iter` plays no part, and the histories describe
        this call as one pass.
        """
        self.check_settings()
        rows: Any = X.iloc if hasattr(X, "iloc") else X
        if not (isinstance(X, np.ndarray) or hasattr(X, "iloc")):
            checker = self if hasattr(self, "atoms_") else clone(self)
            X = rows = checker._validated(X, reset=checker is not self)
        batches = self._batches(np.shape(X))
        if not hasattr(self, "atoms_"):
            self._start_stream(rows[batches[0]])
        if not hasattr(self, "stream_"):
            raise InputError(
                "this model was saved by a graphdl without partial_fit, and does not know how much "
                "it has seen; start a new one from its atoms, with init=model.components_"
            )
        totals = sum(self._learn_batch(self._validated(rows[batch])) for batch in batches)
        error, n_observed, unused, replaced = np.transpose([totals])
        self.n_iter_, self.error_history_ = 1, np.sqrt(error / np.maximum(n_observed, 1))
        self.unused_history_ = (unused / len(batches)).round().astype(np.int64)
        self.replaced_history_ = replaced.astype(np.int64)
        return self

    def _batches(self, shape: tuple[int, ...]) -> list[Any]:
        if len(shape) != 2 or 0 in shape:
            return [...]  # for the validation to refuse
        size = max(BATCH_ROWS, self._atom_count(shape[1]))
        count = -(-shape[0] // min(size, rows_within(BATCH_BYTES, shape[1], np.dtype(float))))
        return [slice(shape[0] * i // count, shape[0] * (i + 1) // count) for i in range(count)]

    def _start_stream(self, batch: Any) -> None:
        start = clone(self).set_params(max_iter=0, verbose=False).fit(batch)
        self.__dict__.update((name, item) for name, item in vars(start).items() if name[-1] == "_")

    def _after_passes(self, learner: Learner, exponent: int) -> None:
        n_signals, n_nodes = learner.signals.shape
        n_signals = n_signals if self.max_iter else 0
        readings = np.full(n_nodes, n_signals)
        if learner.gaps is not None and n_signals:
            readings -= learner.gaps.sum(axis=0)
        squares = np.ldexp(learner.squared_coefficients, 2 * exponent)
        self.stream_ = Stream(n_signals, 0, readings, squares, learner.uses.astype(float))
        self.__dict__.pop("_sample", None)

    def _learn_batch(self, batch: np.ndarray) -> np.ndarray:
        """Return the squared error, and the numbers of readings, unused and replaced atoms."""
        assert self.ranges_ is not None and self.coder_ is not None
        stream, rng = self.stream_, check_random_state(self.random_state)
        batch = self.ranges_.tamed(batch).astype(self.mean_.dtype, copy=False)
        self._update_statistics(batch)
        signals, gaps = centred(batch, self.mean_, self.offset_)
        exponent = rescale_in_place(signals)
        if self.basis_ is not None:
            transform_in_place(signals, self.basis_.transform)
        table = AtomTable.of(self.atoms_, self._atom_sparsity(signals.shape[1]))
        coder = self.coder_.rescaled(exponent)
        learner = Learner(signals, gaps, table, coder, self.housekeeping, rng, self.basis_)
        stream.fade(len(batch))
        # Sparse atoms that are held more firmly keep their first entries, and learn less.
        alpha = 0.0 if table.is_sparse else self.coder_.l1_penalty
        firmness = np.ldexp(stream.firmness(alpha), -2 * exponent)
        learner.penalties.anchors = firmness, table.columns, table.values
        learner.update()

        stream.n_since_housekeeping += len(batch)
        stream.add(np.ldexp(learner.squared_coefficients, 2 * exponent), learner.uses)
        replaced = np.empty(0, np.intp)
        if stream.n_since_housekeeping >= SIGNALS_PER_ATOM * len(table):
            uses = stream.uses.round()
            # Near twins make l1 codes cheaper, so they stay while there are idle atoms to replace.
            if self.housekeeping == "auto" and alpha and uses.min() < MIN_USES:
                learner.housekeeper.rule = "usage"
            replaced = learner.tidy(uses, stream.n_signals, last=True)
            stream.uses *= stream.fading(stream.n_since_housekeeping)
            stream.forget(replaced)
            stream.n_since_housekeeping = 0
        self.atoms_, self._cache = table.matrix(), {}
        error, unused = np.ldexp(learner.errors.sum(), 2 * exponent), np.sum(learner.uses == 0)
        return np.array([error, learner.n_observed, unused, len(replaced)])

    def _update_statistics(self, batch: np.ndarray) -> None:
        """Update each node's mean and bounds, and a uniform sample of the stream's rows."""
        assert self.ranges_ is not None
        stream, observed = self.stream_, ~np.isnan(batch)
        counts = observed.sum(axis=0)
        stream.readings = stream.readings + counts
        excess = batch.sum(axis=0, where=observed, dtype=float) - counts * self.mean_
        self.mean_ = (self.mean_ + excess / np.maximum(stream.readings, 1)).astype(batch.dtype)
        if self.center:
            self.offset_ = self.mean_.copy()
        self.ranges_.floor[np.fmin.reduce(batch) < self.ranges_.floor] = -np.inf
        self.ranges_.ceiling[np.fmax.reduce(batch) > self.ranges_.ceiling] = np.inf

        size = sample_size(batch.shape[1])
        sample = vars(self).get("_sample", batch[:0])
        room = size - len(sample)
        self._sample = np.concatenate([sample, batch[:room]]) if room else sample
        seen = stream.n_signals + np.arange(room, len(batch))
        places = np.random.default_rng(stream.n_signals).integers(seen + 1)
        self._sample[places[places < size]] = batch[room:][places < size]

    def _restorable(self) -> Self:
        """Renew the statistics for restoration, once the sample can stand for the stream."""
        sample = vars(self).get("_sample")
        if sample is not None and "is_renewed" not in self._cache:
            if len(sample) >= min(self.stream_.n_signals, sample_size(sample.shape[1])):
                self._renew_restoration(sample)
            self._cache["is_renewed"] = True
        return self
