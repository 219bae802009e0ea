"""What all dictionaries share: centring, gaps, coding and scoring."""

from functools import cached_property, partial
from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils.validation import check_is_fitted

from graphdl.coding.arrays import (
    Matrix,
    as_real,
    check_sparsity,
    squared_norms,
    to_dense,
    working_dtype,
)
from graphdl.coding.omp import Coder
from graphdl.dictionaries.usage import Usage, faint_nodes
from graphdl.errors import InputError
from graphdl.graphs.basis import RotationBasis
from graphdl.labels import without_mask
from graphdl.samples import MAX_TRAINING_VALUES, evenly_spaced, observed_means, shrinkage_rule
from graphdl.signal_estimator import SignalEstimator

DEFAULT_SPARSITY = 6
# The largest dense array of atoms that is ever built: 4 GiB of float64.
MAX_DENSE_ENTRIES = 2**29
MAX_CODED_ROWS = 1024


class Dictionary(ClassNamePrefixFeaturesOutMixin, SignalEstimator):
    """A model `signals ≈ offset_ + codes @ components_` with sparse codes.

    A subclass has the parameters `n_nonzero_coefs` and `center`, and implements `_learn`.

    Attributes
    ----------
    atoms_ : dense or sparse, an atom in each row, as coefficients in `basis_`
    basis_ : a `RotationBasis`, or None if the atoms are held as values on the nodes
    mean_ : each node's training mean, which stands in for a gap
    offset_ : `mean_` if the signals are centred, and zeros otherwise
    n_nonzero_coefs_ : the number of atoms in a code
    error_history_ : the training RMSE after each pass; empty if nothing is iterated
    """

    n_nonzero_coefs: int | None
    center: bool
    atoms_: Matrix
    basis_: RotationBasis | None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn from the rows of `X`, in which NaN marks a gap."""
        X = self._training_signals(X)
        self._check_size(*X.shape)
        self._cache = {}
        signals = np.array(X, order="C")
        self.mean_ = observed_means(signals).astype(signals.dtype)
        self.offset_ = self.mean_.copy() if self.center else np.zeros_like(self.mean_)
        gaps = np.isnan(signals) if np.isnan(signals.min()) else None
        if gaps is not None:
            np.copyto(signals, self.mean_, where=gaps)
        signals -= self.offset_
        self.basis_ = None
        self.error_history_ = np.empty(0)
        with self._in_node_order():
            self._learn(signals, gaps)
        del signals, gaps
        self.n_nonzero_coefs_ = self._sparsity(*self.atoms_.shape)
        for name in ("restorer_", "learned_parameters_", "training_rows_"):
            vars(self).pop(name, None)
        self._keep_for_restoration(X)
        return self

    def _keep_for_restoration(self, X: np.ndarray) -> None:
        """Keep a few vectors of statistics. The prior is built from them on first use."""
        sample = evenly_spaced(X, min(MAX_CODED_ROWS * X.shape[1], MAX_TRAINING_VALUES // 4))
        rows = np.where(np.isnan(sample), self.mean_, sample)
        self.usage_ = Usage.of(self, rows)
        self.variances_ = rows.var(axis=0)
        self.shrinkage_ = shrinkage_rule(rows)
        if faint_nodes(self.variances_).any():
            self.training_rows_ = sample

    def denoise(self, noisy: ArrayLike, noise_sd: float | None = None) -> np.ndarray:
        """Remove white noise of the given standard deviation, or of the estimated one.

        NaN stays NaN.
        """
        return restoration().denoise(self, noisy, noise_sd)

    def estimate_noise(self, noisy: ArrayLike) -> float:
        """Return the standard deviation of the white noise beyond that of the training signals."""
        return restoration().estimate_noise(self, noisy)

    def fill(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """Return a copy of `X` with estimates in place of NaN. Each row is filled by itself."""
        return restoration().fill(self, X, times)

    def _for_saving(self) -> Self:
        """A saved model holds what was learned from the training rows, and not the rows."""
        stored = super()._for_saving()
        if vars(stored).pop("training_rows_", None) is not None:
            vars(stored)["restorer_"] = restoration().restorer_of(self)
        return stored

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        """Refuse data that are too large for the method, before anything is allocated."""

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        """Set `atoms_`, and `basis_` and `error_history_` where they apply.

        `signals` is a copy that may be overwritten, with means in its `gaps` and less `offset_`.
        """
        raise NotImplementedError

    def _sparsity(self, n_atoms: int, n_nodes: int) -> int:
        if self.n_nonzero_coefs is None:
            return min(DEFAULT_SPARSITY, n_atoms, n_nodes)
        return check_sparsity(self.n_nonzero_coefs, n_atoms)

    def transform(self, X: ArrayLike) -> sparse.csr_array:
        """The OMP code of each row. Gaps are first filled with the training means."""
        X = self._checked(X)
        return self._as_output(self._coder(X).code(X, self.n_nonzero_coefs_))

    def _as_output(self, codes: sparse.csr_array) -> Any:
        """Dense codes if `set_output` asks for a DataFrame, which cannot wrap sparse ones."""
        asked = getattr(self, "_sklearn_output_config", {})
        container = asked.get("transform", get_config()["transform_output"])
        return codes if container == "default" else codes.toarray()

    def inverse_transform(self, codes: Any) -> np.ndarray:
        """The signals that dense or sparse codes stand for."""
        check_is_fitted(self)
        codes = as_real(codes, "codes")
        if codes.ndim != 2 or codes.shape[1] != self.atoms_.shape[0]:
            raise InputError(f"expected rows of {self.atoms_.shape[0]} codes, not {codes.shape}")
        signals = self._on_nodes(codes @ self.atoms_).astype(working_dtype(codes), copy=False)
        signals += self.offset_
        return signals

    def approximate(self, X: ArrayLike, n_nonzero_coefs: int | None = None) -> np.ndarray:
        """Code each row by OMP and rebuild it. This is the SDL paper's denoiser."""
        X = self._checked(X)
        count = self.n_nonzero_coefs_ if n_nonzero_coefs is None else n_nonzero_coefs
        return self.inverse_transform(self._coder(X).code(X, count))

    def approximation_errors(self, X: ArrayLike, levels: ArrayLike) -> np.ndarray:
        """Each row's squared error (rows) at each number of atoms in `levels` (columns).

        Only observed values are scored. A level above the number of atoms allows them all.
        """
        X = self._checked(X)
        errors = self._coder(X).error_curve(X, levels)
        incomplete = np.flatnonzero(np.isnan(X.min(axis=1)))
        if len(incomplete):
            observed = X[incomplete]
            for column, level in enumerate(np.minimum(levels, self.atoms_.shape[0])):
                rebuilt = self.approximate(observed, level) if level else self.offset_
                errors[incomplete, column] = squared_norms(np.nan_to_num(observed - rebuilt))
        return errors

    @property
    def components_(self) -> np.ndarray:
        """The atoms as dense rows over the nodes. Sparse models build them at each request."""
        check_is_fitted(self)
        n_atoms, n_nodes = self.atoms_.shape
        check_dense_size(n_atoms, n_nodes, "components_", "read atoms_ and basis_ instead")
        return self._on_nodes(self.atoms_)

    @property
    def stored_size_(self) -> int:
        """How many numbers define the dictionary, indices included."""
        check_is_fitted(self)
        size = self.offset_.size if self.center else 0
        if self.basis_ is not None:
            size += self.basis_.stored_size
        return size + self._atom_storage()

    def _atom_storage(self) -> int:
        return self.atoms_.size if isinstance(self.atoms_, np.ndarray) else 2 * self.atoms_.nnz

    @property
    def _n_features_out(self) -> int:
        return self.atoms_.shape[0]

    def _on_nodes(self, rows: Any) -> np.ndarray:
        rows = to_dense(rows)
        return rows if self.basis_ is None else self.basis_.inverse_transform(rows)

    @cached_property
    def _cache(self) -> dict[Any, Any]:
        """Whatever depends only on the fitted model. It is dropped on refit and never saved."""
        return {}

    def _coder(self, signals: np.ndarray) -> Coder:
        """The coder for raw signals of this dtype. It fills, centres and changes basis."""
        dtype = working_dtype(signals)
        if dtype not in self._cache:
            offset = self.offset_.astype(dtype) if self.offset_.any() else None
            prepare = partial(_prepare, self.mean_.astype(dtype), offset, self.basis_)
            self._cache[dtype] = Coder(self.atoms_, dtype, prepare, reused=True)
        return self._cache[dtype]

    def _checked(self, X: Any) -> np.ndarray:
        # scikit-learn's checks take longer than coding a signal, and read a mapped file twice.
        state = vars(self)
        if (
            isinstance(X, np.ndarray)
            and X.dtype.kind in "fiu"
            and X.size
            and "n_nonzero_coefs_" in state
            and X.shape[1:] == (self.n_features_in_,)
            and "feature_names_in_" not in state
        ):
            return np.asarray(without_mask(X))
        check_is_fitted(self, "n_nonzero_coefs_")
        return self._validated(X)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_cache"}


def restoration() -> Any:
    """Not an import statement, which the workflow would follow: training does not depend on it."""
    return import_module("graphdl.restoration.dictionary")


def check_dense_size(n_rows: int, n_columns: int, what: str, advice: str = "use SDL") -> None:
    if n_rows * n_columns > MAX_DENSE_ENTRIES:
        raise InputError(
            f"{what} needs a dense {n_rows:,} x {n_columns:,} array, above the limit of "
            f"{MAX_DENSE_ENTRIES:,} entries; {advice}"
        )


def checked_basis(basis: Any, n_nodes: int) -> RotationBasis:
    if not isinstance(basis, RotationBasis):
        raise InputError(f"basis must come from haar_basis, not be a {type(basis).__name__}")
    if basis.n_nodes != n_nodes:
        raise InputError(f"the basis has {basis.n_nodes} nodes, but the data have {n_nodes}")
    return basis


def _prepare(
    mean: np.ndarray, offset: np.ndarray | None, basis: RotationBasis | None, block: np.ndarray
) -> np.ndarray:
    gaps = np.isnan(block)
    if gaps.any():
        block = np.where(gaps, mean, block)
    if offset is not None:
        block = block - offset
    return block if basis is None else basis.transform(block)
