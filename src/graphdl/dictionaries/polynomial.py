"""The polynomial graph dictionary of Thanou, Shuman and Frossard (2014)."""

from typing import Annotated, Any, Literal

import numpy as np
from sklearn.utils import check_random_state
from tqdm import trange

from graphdl.coding.arrays import rescale_in_place, squared_norms
from graphdl.coding.coders import Coder
from graphdl.coding.prepared import PreparedAtoms
from graphdl.dictionaries.base import Dictionary, check_dense_size
from graphdl.dictionaries.learned import Seed
from graphdl.dictionaries.network import check_spectral_size, node_laplacian
from graphdl.dictionaries.polynomial_qp import best_coefficients, frequency_moments
from graphdl.errors import InputError
from graphdl.graphs.fourier import fourier_basis
from graphdl.needs import DENSE_NODES, Needs
from graphdl.parameters import PositiveInt, Range
from graphdl.threads import one_thread

# Beyond this, monomials on [0, 2] lose the accuracy that the constraints need.
MAX_DEGREE = 20
THREADED_NODES = 800
REPEATED_EIGENVALUE = 1e-8
AboveRounding = Annotated[float, Range(at_least=1e-10)]


class PolynomialDictionary(Dictionary):
    """A dictionary [g_1(L), ..., g_S(L)] of polynomials in the normalised Laplacian.

    Minimises |Y - DX|² + μ|θ|² over sparse codes and the polynomials' coefficients θ, with
    0 ≤ g_s ≤ 1 and Σ_s g_s within `slack` of 1 at every eigenvalue of L.

    Parameters
    ----------
    n_components : the number of atoms, rounded up to S whole blocks of N; by default S = 2
    degree : the polynomials' degree, which is also how many hops an atom reaches
    mu : μ as a multiple of the mean squared signal norm, so that it suits data of any scale
    init : the first filters: the signals' amplitude spectrum, or random as in the authors' toolbox
    laplacian : the normalised Laplacian, prepared, in place of `graph`

    The other parameters are SDL's.

    Attributes
    ----------
    coefficients_ : θ, a row for each polynomial, from the constant term up
    laplacian_ : L, sparse. With θ it defines `atoms_`, which are rebuilt after loading.
    """

    needs = Needs(laplacian="normalised", max_nodes=DENSE_NODES)

    def __init__(
        self,
        graph: Any = None,
        n_components: PositiveInt | None = None,
        n_nonzero_coefs: PositiveInt | None = None,
        *,
        coder: Coder | None = None,
        degree: Annotated[int, Range(at_least=0, at_most=MAX_DEGREE)] = 10,
        mu: AboveRounding = 1e-4,
        slack: AboveRounding = 0.01,
        init: Literal["spectrum", "random"] = "spectrum",
        laplacian: Any = None,
        center: bool = False,
        max_iter: PositiveInt = 20,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.graph = graph
        self.n_components = n_components
        self.n_nonzero_coefs = n_nonzero_coefs
        self.coder = coder
        self.degree = degree
        self.mu = mu
        self.slack = slack
        self.init = init
        self.laplacian = laplacian
        self.center = center
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _check_size(self, n_signals: int, n_nodes: int) -> None:
        check_spectral_size(n_nodes, "PolynomialDictionary")
        check_dense_size(self._block_count(n_nodes) * n_nodes, n_nodes, "PolynomialDictionary")

    def _block_count(self, n_nodes: int) -> int:
        if self.n_components is None:
            return 2
        return -(-self.n_components // n_nodes)

    def _learn(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        with one_thread(when=signals.shape[1] < THREADED_NODES):
            self._alternate(signals, gaps)

    def _alternate(self, signals: np.ndarray, gaps: np.ndarray | None) -> None:
        n_signals, n_nodes = signals.shape
        n_blocks = self._block_count(n_nodes)
        coder, _ = self._settled_coder(n_blocks * n_nodes, n_nodes)
        self.laplacian_ = node_laplacian(signals, self.graph, self.laplacian, "normalised")
        eigenvalues, eigenvectors = self._spectrum()
        powers = np.vander(eigenvalues, self.degree + 1, increasing=True)

        exponent = rescale_in_place(signals)
        coder = coder.rescaled(exponent)
        energy = squared_norms(signals).sum()
        spectra = signals @ eigenvectors
        n_observed = signals.size - (0 if gaps is None else gaps.sum())

        atoms = _atoms(self._first_responses(spectra, eigenvalues, n_blocks), eigenvectors)
        errors = []
        for _ in trange(self.max_iter, desc="Polynomial", unit="pass", disable=not self.verbose):
            codes = coder.code_prepared(signals, PreparedAtoms(atoms, signals.dtype))
            gram, cross = frequency_moments(spectra, codes, eigenvectors)
            # The programme is posed for signals of unit total energy.
            self.coefficients_ = best_coefficients(
                gram / (energy or 1), cross / (energy or 1), powers, self.mu / n_signals, self.slack
            )
            responses = self.coefficients_ @ powers.T
            atoms = _atoms(responses, eigenvectors)
            error = energy - 2 * np.vdot(cross, responses.T)
            error += np.einsum("sn,nst,tn->", responses, gram, responses)
            if gaps is not None:
                corrections = (codes @ atoms - signals) * gaps
                error -= squared_norms(corrections).sum()
                signals += corrections
                energy, spectra = squared_norms(signals).sum(), signals @ eigenvectors
            errors.append(max(error, 0) / n_observed)

        self._cache["atoms"] = atoms
        self.n_iter_ = self.max_iter
        self.error_history_ = np.ldexp(np.sqrt(errors), exponent)

    def _first_responses(
        self, spectra: np.ndarray, eigenvalues: np.ndarray, n_blocks: int
    ) -> np.ndarray:
        """Filters for the first coding step only, which need not be polynomials.

        Rounding chooses the eigenvectors of a repeated eigenvalue, so they share one response.
        """
        is_new = np.diff(eigenvalues, prepend=-np.inf) > REPEATED_EIGENVALUE
        group = is_new.cumsum() - 1
        rng = check_random_state(self.random_state)
        responses = rng.uniform(size=(n_blocks, spectra.shape[1]))[:, is_new]
        if self.init == "spectrum":
            amplitudes = np.sqrt(np.bincount(group, squared_norms(spectra.T)) / np.bincount(group))
            responses[0] = amplitudes / (amplitudes.max() or 1)
            responses[1:] *= (1 - responses[0]) / (responses[1:].sum(axis=0) if n_blocks > 1 else 1)
        return responses[:, group]

    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues, and the eigenvectors in the signals' dtype."""
        basis = fourier_basis(self.laplacian_)
        if basis.eigenvalues[-1] > 2 + 1e-5:
            raise InputError(
                "laplacian must be the normalised one, whose eigenvalues end at 2, "
                f"but it has the eigenvalue {basis.eigenvalues[-1]:g}"
            )
        return basis.eigenvalues, np.ascontiguousarray(basis.eigenvectors, self.mean_.dtype)

    @property
    def atoms_(self) -> np.ndarray:  # type: ignore[override]
        """The rows of g_1(L), then those of g_2(L), and so on. They are not of unit norm."""
        if "atoms" not in self._cache:
            eigenvalues, eigenvectors = self._spectrum()
            powers = np.vander(eigenvalues, self.coefficients_.shape[1], increasing=True)
            self._cache["atoms"] = _atoms(self.coefficients_ @ powers.T, eigenvectors)
        return self._cache["atoms"]

    def _atom_storage(self) -> int:
        # A value and an index for each entry of L's upper triangle.
        entries = (self.laplacian_.nnz + np.count_nonzero(self.laplacian_.diagonal())) // 2
        return self.coefficients_.size + 2 * int(entries)


def _atoms(responses: np.ndarray, eigenvectors: np.ndarray) -> np.ndarray:
    """The blocks U diag(g_s) U', stacked."""
    n_nodes = len(eigenvectors)
    atoms = np.empty((len(responses) * n_nodes, n_nodes), eigenvectors.dtype)
    for response, block in zip(responses, np.split(atoms, len(responses)), strict=True):
        # A matrix times its own transpose takes half the work of a general product.
        half = eigenvectors * np.sqrt(np.maximum(response, 0)).astype(eigenvectors.dtype)
        np.matmul(half, half.T, out=block)
    # Where a filter vanishes, as it may at an isolated node, only rounding error is left, and
    # the coder would blow that up to a unit atom.
    atoms[squared_norms(atoms) < 1e-10] = 0
    return atoms
