"""How every estimator of signals takes its input: labels, masks and wild readings."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from graphdl.errors import InputError
from graphdl.labels import are_positions, graph_in_order, names_of, rows_in_order, without_mask
from graphdl.needs import Needs
from graphdl.ranges import Ranges


class SignalEstimator(TransformerMixin, BaseEstimator):
    """An estimator whose samples are signals: rows with a value for each node, or NaN.

    Attributes
    ----------
    ranges_ : each node's usual range and natural bounds in training
    node_names_ : the columns of the training DataFrame, as text; None after an array
    """

    needs = Needs()
    # Models of format 1 have neither.
    ranges_: Ranges | None = None
    node_names_: list[str] | None = None

    def _training_signals(self, X: Any) -> np.ndarray:
        """The checked signals, with gaps for wild readings. They may be the caller's own array."""
        signals = self._validated(X, reset=True)
        self.node_names_ = names_of(X.columns) if hasattr(X, "columns") else None
        self.ranges_, signals = Ranges.learn(signals)
        return signals

    def _validated(self, X: Any, reset: bool = False) -> np.ndarray:
        """`X` as an array of floats, with NaN for masked entries."""
        if not reset:
            check_is_fitted(self)
            self._check_labels(X)
        try:
            return validate_data(
                self,
                without_mask(X),
                reset=reset,
                dtype=[np.float64, np.float32],
                ensure_all_finite="allow-nan",
            )
        except ValueError as error:
            raise InputError(" ".join(str(error).split())) from error

    def _check_labels(self, X: Any) -> None:
        """scikit-learn compares only labels that are text, and stations often have numbers."""
        trained = self.node_names_
        if trained is None or not hasattr(X, "columns") or hasattr(self, "feature_names_in_"):
            return
        given = names_of(X.columns)
        named = not (are_positions(given) or are_positions(trained))
        if given != trained and (named or set(given) == set(trained)):
            raise InputError(
                f"the columns must be those of fit, in the same order: {trained!r:.80}, "
                f"not {given!r:.80}"
            )

    @contextmanager
    def _in_node_order(self) -> Iterator[None]:
        """Within this block, a labelled graph, Laplacian or coordinates follow the columns."""
        ordered = self._ordered_parameters()
        given = {name: getattr(self, name) for name in ordered}
        self.__dict__.update(ordered)
        try:
            yield
        finally:
            self.__dict__.update(given)

    def _ordered_parameters(self) -> dict[str, Any]:
        ways = {"graph": graph_in_order, "laplacian": graph_in_order, "coordinates": rows_in_order}
        return {
            name: in_order(getattr(self, name), self.node_names_, name)
            for name, in_order in ways.items()
            if self.node_names_ is not None and name in vars(self)
        }

    def _for_saving(self) -> Self:
        """A copy to store. A stored graph has no labels, so it must be in the columns' order."""
        stored = copy(self)
        stored.__dict__.update(self._ordered_parameters())
        return stored

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
