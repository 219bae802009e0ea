"""What every regressor shares: checks of its input, and scaling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any, TypeGuard, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from graphdl.errors import InputError
from graphdl.labels import are_positions, names_of, without_mask
from graphdl.needs import Needs
from graphdl.parameters import Range, check_parameters

Seed = Annotated[int, Range(at_least=0, below=2**32)] | np.random.RandomState | None
Fit = TypeVar("Fit", bound=Callable[..., Any])


class Regressor(RegressorMixin, BaseEstimator):
    """A regressor that computes in float64, and answers float32 rows in float32."""

    needs = Needs()

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Estimate the target of each row."""
        rows = self._new_rows(X)
        return self._predict(rows.astype(np.float64, copy=False)).astype(rows.dtype, copy=False)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _new_rows(self, X: ArrayLike) -> np.ndarray:
        if _is_plain(X, 2) and X.shape[1] == self._unnamed_features():
            return X
        check_is_fitted(self)
        X = self._in_training_order(without_mask(X))
        with as_input_error():
            return validate_data(self, X, reset=False, dtype=[np.float64, np.float32])

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        if _is_plain(X, 2) and _is_plain(y, 1) and len(X) == len(y):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            return X, y
        X, y = as_training_rows(X), without_mask(y)
        with as_input_error():
            rows, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
            return rows, target.astype(np.float64, copy=False)

    def _unnamed_features(self) -> int | None:
        return None if "feature_names_in_" in vars(self) else vars(self).get("n_features_in_")

    def _in_training_order(self, X: Any) -> Any:
        """Match a DataFrame's columns by name. scikit-learn then refuses any that do not match."""
        if not (hasattr(self, "feature_names_in_") and hasattr(X, "columns")):
            return X
        names, columns = list(self.feature_names_in_), names_of(X.columns)
        X = X.set_axis(columns, axis=1) if hasattr(X, "set_axis") else X
        return X[names] if columns != names and set(columns) == set(names) else X


class RegressorWithStd(Regressor):
    """A regressor that can say how sure it is."""

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Estimate the target of each row.

        With `return_std`, also return the standard deviation of each target about its estimate,
        noise included. About 90% of new targets lie within 1.645 times that.
        """
        rows = self._new_rows(X)
        X = rows.astype(np.float64, copy=False)
        estimates = self._predict(X).astype(rows.dtype, copy=False)
        return (estimates, self._std(X).astype(rows.dtype, copy=False)) if return_std else estimates

    def _std(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def checked_fit(fit: Fit) -> Fit:
    """Check the parameters first, and keep the old model if `fit` fails or is interrupted."""

    @wraps(fit)
    def whole_or_not_at_all(self: Regressor, *arguments: Any, **options: Any) -> Any:
        check_parameters(self)
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Fit, whole_or_not_at_all)


def as_training_rows(X: Any) -> Any:
    """`X` as scikit-learn needs it to honour a mask, and column labels that are numbers."""
    if hasattr(X, "set_axis") and X.ndim == 2 and not are_positions(names := names_of(X.columns)):
        return X.set_axis(names, axis=1)
    return without_mask(X)


def _is_plain(values: Any, ndim: int) -> TypeGuard[np.ndarray]:
    """Whether scikit-learn's checks, which take as long as a small fit, have nothing to do."""
    return (
        type(values) is np.ndarray
        and (values.dtype, values.ndim) == (np.float64, ndim)
        and values.size > 0
        and bool(np.isfinite(values).all())
    )


@contextmanager
def as_input_error() -> Iterator[None]:
    """Pass on scikit-learn's complaints about data as one-line errors."""
    try:
        yield
    except ValueError as error:
        raise InputError(" ".join(str(error).split())) from error


def location_and_scale(values: np.ndarray) -> tuple[Any, Any]:
    """The mean and standard deviation of each column. A constant column scales to zeros."""
    constant = np.ptp(values, axis=0) <= 4 * np.finfo(float).eps * np.abs(values[0])
    return (
        np.where(constant, values[0], values.mean(axis=0))[()],
        np.where(constant, np.maximum(np.abs(values[0]), 1.0), values.std(axis=0))[()],
    )


def row_blocks(n_rows: int, width: int, entries: int = 2**21) -> Iterator[slice]:
    """Slices of rows, so that a block with `width` columns has about that many entries."""
    return gen_batches(n_rows, max(1, entries // width))
