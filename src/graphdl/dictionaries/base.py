"""What all dictionaries share: centring, gaps, coding and scoring."""

from functools import cached_property, partial
from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from graphdl.coding.arrays import Matrix, as_real, squared_norms, to_dense, working_dtype
from graphdl.coding.coders import Coder, OMPCoder
from graphdl.coding.prepared import PreparedAtoms
from graphdl.dictionaries.choice_of_coder import check_combination, settled
from graphdl.dictionaries.usage import Usage, faint_nodes
from graphdl.errors import InputError
from graphdl.graphs.basis import RotationBasis
from graphdl.labels import without_mask
from graphdl.parameters import check_parameters
from graphdl.samples import MAX_TRAINING_VALUES, evenly_spaced, observed_means, shrinkage_rule
from graphdl.signal_estimator import SignalEstimator
from graphdl.threads import one_thread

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
    mean_ : each node's training mean, which stands in for a gap when training starts
    offset_ : `mean_` if the signals are centred, and zeros otherwise
    coder_ : the coder, with its limits filled in
    n_nonzero_coefs_ : the number of atoms in a code, or 6 if the coder sets no such number
    error_history_ : the training RMSE after each pass; empty if nothing is iterated
    """

    n_nonzero_coefs: int | None
    center: bool
    # Fixed bases have no choice of coder, and models of format 1 did not store one.
    coder: Coder | None = None
    coder_: Coder | None = None
    atoms_: Matrix
    basis_: RotationBasis | None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn from the rows of `X`, in which NaN marks a gap."""
        self.check_settings()
        X = self._training_signals(X)
        self._check_size(*X.shape)
        self._cache = {}
        self.mean_ = observed_means(X).astype(X.dtype)
        self.offset_ = self.mean_.copy() if self.center else np.zeros_like(self.mean_)
        self.basis_ = None
        self.error_history_ = np.empty(0)
        with self._in_node_order():
            self._learn(*centred(X, self.mean_, self.offset_))
        self.coder_, self.n_nonzero_coefs_ = self._settled_coder(*self.atoms_.shape)
        self._renew_restoration(X)
        return self

    def check_settings(self) -> None:
        """Refuse parameters that are wrong, alone or together, whatever the signals."""
        check_parameters(self)
        check_combination(self.coder, self.n_nonzero_coefs, type(self).__name__)

    def _renew_restoration(self, X: np.ndarray) -> None:
        for name in ("restorer_", "learned_parameters_", "training_rows_"):
            self.__dict__.pop(name, None)
        self._keep_for_restoration(X)

    def _restorable(self) -> Self:
        """The model, with its statistics for restoration up to date."""
        return self

    def _keep_for_restoration(self, X: np.ndarray) -> None:
        """Keep a few vectors of statistics. The prior is built from them on first use."""
        sample = evenly_spaced(X, sample_size(X.shape[1]) * X.shape[1])
        rows = np.where(np.isnan(sample), self.mean_, sample)
        self.usage_ = Usage.of(self, rows)
        self.variances_ = rows.var(axis=0)
        with one_thread():
            self.shrinkage_ = shrinkage_rule(rows)
        if faint_nodes(self.variances_).any():
            self.training_rows_ = sample

    def denoise(self, noisy: ArrayLike, noise_sd: float | None = None) -> np.ndarray:
        """Remove white noise of the given standard deviation, or of the estimated one.

        NaN stays NaN.
        """
        return restoration().denoise(self._restorable(), noisy, noise_sd)

    def estimate_noise(self, noisy: ArrayLike) -> float:
        """Return the standard deviation of the white noise beyond that of the training signals."""
        return restoration().estimate_noise(self._restorable(), noisy)

    def fill(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """Return a copy of `X` with estimates in place of NaN. Each row is filled by itself."""
        return restoration().fill(self._restorable(), X, times)

    def _for_saving(self) -> Self:
        """A saved model holds what was learned from the training rows, and not the rows."""
        self._restorable()
        stored = super()._for_saving()
        if stored.__dict__.pop("training_rows_", None) is not None:
            stored.__dict__["restorer_"] = restoration().restorer_of(self)
        return stored

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        """Refuse data that are too large for the method, before anything is allocated."""

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        """Set `atoms_`, and `basis_` and `error_history_` where they apply.

        `signals` is a copy that may be overwritten, with means in its `gaps` and less `offset_`.
        """
        raise NotImplementedError

    def _settled_coder(self, n_atoms: int, n_nodes: int) -> tuple[Coder, int]:
        return settled(self.coder, self.n_nonzero_coefs, (n_atoms, n_nodes))

    def transform(self, X: ArrayLike) -> sparse.csr_array:
        """The code of each row, which fits its observed values."""
        return self._as_output(self._codes(self._checked(X)))

    def _codes(self, X: np.ndarray) -> sparse.csr_array:
        return self._fitted_coder.code_prepared(X, self._prepared(X))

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
        """Code each row and rebuild it, gaps included. This is the SDL paper's denoiser.

        A given number of atoms is chosen by OMP, whatever the model's coder.
        """
        X = self._checked(X)
        if n_nonzero_coefs is None:
            return self.inverse_transform(self._codes(X))
        positive = self._fitted_coder.positive
        return self.inverse_transform(self._prepared(X).omp(X, n_nonzero_coefs, None, positive))

    def approximation_errors(self, X: ArrayLike, levels: ArrayLike) -> np.ndarray:
        """Each row's squared error (rows) with OMP at each number of atoms in `levels` (columns).

        Only observed values are fitted and scored. A level above the number of atoms allows all.
        """
        X = self._checked(X)
        curve = partial(self._prepared(X).error_curve, positive=self._fitted_coder.positive)
        errors = curve(X, levels)
        # A code that overshoots in the gaps is chosen again, so the levels need not be nested.
        if len(incomplete := np.flatnonzero(np.isnan(X.min(axis=1)))):
            for column in np.flatnonzero(np.less(levels, np.max(levels))):
                errors[incomplete, column] = curve(X[incomplete], np.take(levels, [column]))[:, 0]
        return errors

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Minus each row's mean squared error over its observed values, so unusual rows score low.

        A row with no observed value scores 0.
        """
        X = self._checked(X)
        codes, scores = self._codes(X), np.empty(len(X))
        for rows in gen_batches(len(X), max(1, 2**20 // X.shape[1])):
            residuals = X[rows] - self.inverse_transform(codes[rows])
            observed = ~np.isnan(residuals)
            counts = np.maximum(observed.sum(axis=1), 1)
            scores[rows] = -squared_norms(np.where(observed, residuals, 0)) / counts
        return scores

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The mean of `score_samples`. Higher is better."""
        return float(self.score_samples(X).mean())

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

    @property
    def _fitted_coder(self) -> Coder:
        return self.coder_ or OMPCoder(self.n_nonzero_coefs_)

    def _prepared(self, signals: np.ndarray) -> PreparedAtoms:
        """The atoms, ready for raw signals of this dtype."""
        dtype = working_dtype(signals)
        if dtype not in self._cache:
            offset = self.offset_.astype(dtype) if self.offset_.any() else None
            frame = self.basis_, offset, self.mean_ - self.offset_
            self._cache[dtype] = PreparedAtoms(self.atoms_, dtype, *frame, reused=True)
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


def centred(
    X: np.ndarray, mean: np.ndarray, offset: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """A copy of `X` with `mean` in its gaps and less `offset`, and the gaps if there are any."""
    signals = np.subtract(X, offset, order="C")
    gaps = np.isnan(signals) if np.isnan(signals.min()) else None
    if gaps is not None:
        np.copyto(signals, mean - offset, where=gaps)
    return signals, gaps


def sample_size(n_nodes: int) -> int:
    """How many training rows the statistics for restoration are taken from."""
    return max(2, min(MAX_CODED_ROWS, MAX_TRAINING_VALUES // 4 // n_nodes))
