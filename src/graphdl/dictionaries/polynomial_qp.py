"""The polynomial dictionary's update: a small quadratic programme in the spectral domain.

Block s of the dictionary is g_s(L) = U diag(g_s(λ)) U', so the squared error splits into
one term for each graph frequency. The derivation is in docs/polynomial.md.
"""

import numpy as np
from scipy import linalg, sparse

# The spectra of this many code entries are held at once, which keeps them in cache.
_ENTRIES_PER_BLOCK = 1 << 19


def frequency_moments(
    spectra: np.ndarray, codes: sparse.csr_array, eigenvectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """All that the update needs to know of the signals and their codes.

    With x_s the Fourier coefficient of a code's block s at frequency n, and y the signal's,
    returns the sums over signals of x_s x_t, as [n, s, t], and of x_s y, as [n, s].
    """
    n_signals, n_nodes = spectra.shape
    n_blocks = codes.shape[1] // n_nodes
    gram = np.zeros((n_nodes, n_blocks, n_blocks))
    cross = np.zeros((n_nodes, n_blocks))
    by_block = codes.reshape(n_signals * n_blocks, n_nodes).tocsr()
    step = max(1, _ENTRIES_PER_BLOCK // codes.shape[1])
    for start in range(0, n_signals, step):
        rows = by_block[start * n_blocks : (start + step) * n_blocks]
        code_spectra = (rows @ eigenvectors).reshape(-1, n_blocks, n_nodes)
        gram += np.einsum("msn,mtn->stn", code_spectra, code_spectra).T
        cross += np.einsum("msn,mn->sn", code_spectra, spectra[start : start + step]).T
    return gram, cross


def best_coefficients(
    gram: np.ndarray, cross: np.ndarray, powers: np.ndarray, ridge: float, slack: float
) -> np.ndarray:
    """The filters' coefficients θ, a row for each block, given `frequency_moments`.

    Minimises Σ_n (g_n' gram_n g_n - 2 cross_n' g_n) + ridge |θ|², where g_n = θ powers_n,
    subject to 0 ≤ g_n ≤ 1 and |Σ_s g_n[s] - 1| ≤ slack at every frequency n.
    """
    n_blocks = cross.shape[1]
    triangle, target = _as_least_squares(gram, cross, powers, ridge)
    each = np.kron(np.eye(n_blocks), powers)
    total = np.tile(powers, n_blocks)
    rows = np.vstack([each, -each, total, -total])
    limits = np.repeat([1, 0, 1 + slack, slack - 1], [len(each)] * 2 + [len(total)] * 2)

    # In z = triangle θ - target the objective is |z|².
    normals = linalg.solve_triangular(triangle, rows.T, trans="T").T
    shortest = _shortest_feasible(normals, limits - normals @ target)
    return linalg.solve_triangular(triangle, target + shortest).reshape(n_blocks, -1)


def _as_least_squares(
    gram: np.ndarray, cross: np.ndarray, powers: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """An upper triangle R and a vector t with objective = |R θ - t|² + a constant.

    The Hessian R'R is never formed: with monomials its condition number passes 1e16.
    """
    variances, axes = np.linalg.eigh(gram)
    used = variances > 1e-12 * variances[:, -1:]
    roots = np.sqrt(np.where(used, variances, 0))
    along_axes = np.einsum("nsa,ns->na", axes, cross)
    target = np.divide(along_axes, roots, out=np.zeros_like(roots), where=used)
    design = np.einsum("na,nsa,nk->nask", roots, axes, powers).reshape(target.size, -1)
    size = design.shape[1]
    augmented = np.block(
        [[design, target.reshape(-1, 1)], [np.sqrt(ridge) * np.eye(size, size + 1)]]
    )
    factor = np.asarray(np.linalg.qr(augmented, mode="r"))
    return factor[:size, :size], factor[:size, size]


def _shortest_feasible(normals: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The shortest z with normals z ≤ limits, from the dual non-negative least squares."""
    from scipy.optimize import nnls

    system = -np.vstack([normals.T, limits]) / np.linalg.norm(normals, axis=1)
    active = nnls(system, np.eye(len(system))[-1])[0] > 0
    # The dual's multipliers are large and cancel, so it only picks the constraints that bind.
    span, triangle = np.linalg.qr(normals[active].T)
    return span @ linalg.solve_triangular(triangle, limits[active], trans="T")
