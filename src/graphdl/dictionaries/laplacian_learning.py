"""The Laplacian on which given atoms are smoothest (DGRDL's graph step)."""

import numpy as np
from scipy import sparse

from graphdl.graphs.laplacians import laplacian


def learn_laplacian(atoms: np.ndarray, ratio: float) -> sparse.csr_array:
    """Minimise `ratio` tr(D'LD) + |L|² over the Laplacians of trace N.

    With z the squared distances between the nodes' columns of `atoms`, the optimal weights are
    w_ij = max(0, u_i + u_j - ratio z_ij) / 4 and the degrees are 1 - (u - mean(u)) / 2. The N
    multipliers u minimise a smooth convex function, whose gradient is the gap between the two.
    """
    from scipy.optimize import minimize

    n_nodes = atoms.shape[1]
    if n_nodes == 1:
        return sparse.csr_array((1, 1))
    products = (atoms.T @ atoms).astype(np.float64)
    norms = products.diagonal()
    costs = ratio * (norms[:, None] + norms - 2 * products)
    np.fill_diagonal(costs, np.inf)
    # A cost shared by all edges changes nothing, as the weights have a fixed sum.
    costs -= costs.min()
    weights = np.empty_like(costs)

    def dual(multipliers: np.ndarray) -> tuple[float, np.ndarray]:
        np.subtract(np.add.outer(multipliers, multipliers, out=weights), costs, out=weights)
        np.maximum(weights, 0, out=weights)
        centred = multipliers - multipliers.mean()
        value = np.vdot(weights, weights) / 16 + centred @ centred / 4 - multipliers.sum()
        return value, weights.sum(axis=1) / 4 - 1 + centred / 2

    options = {"ftol": 0, "gtol": 1e-8, "maxiter": 1000}
    best = minimize(dual, np.ones(n_nodes), jac=True, method="L-BFGS-B", options=options)
    dual(best.x)
    return laplacian(weights, "trace_scaled")
