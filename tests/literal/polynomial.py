"""Polynomial dictionary learning as it is stated: dense, in the vertex domain, signals in columns.

It shares no step with the package. The design matrix has a row for each node of each signal,
the programme goes to an interior-point method, and the coder is scikit-learn's.
"""

import numpy as np
from sklearn.linear_model import orthogonal_mp


def interior_point(target, rows, limits):
    """Minimise |z - target|² subject to rows z <= limits, along the primal-dual central path."""
    lengths = np.linalg.norm(rows, axis=1)
    rows, limits = rows / lengths[:, None], limits / lengths
    z, slacks, duals = target.copy(), np.ones(len(rows)), np.ones(len(rows))
    for _ in range(300):
        gap = slacks @ duals
        primal = rows @ z + slacks - limits
        if gap < 1e-14 and np.abs(primal).max() < 1e-12:
            return z
        centring = 0.2 * gap / len(rows) - slacks * duals
        # Newton's step as least squares: its normal equations lose the digits that tests compare.
        roots = np.sqrt(duals / slacks)
        q, r = np.linalg.qr(np.vstack([rows * roots[:, None], np.eye(len(z))]))
        pull = (duals + (centring + duals * primal) / slacks) / roots
        move = np.linalg.solve(r, -q.T @ np.append(pull, z - target))
        slack_move = -primal - rows @ move
        dual_move = (centring - duals * slack_move) / slacks
        step = 1 / max(1, (-slack_move / slacks).max() / 0.99, (-dual_move / duals).max() / 0.99)
        z, slacks, duals = z + step * move, slacks + step * slack_move, duals + step * dual_move
    raise RuntimeError("the interior-point method did not converge")


def matrix_powers(laplacian, degree):
    return [np.linalg.matrix_power(laplacian, k) for k in range(degree + 1)]


def dictionary_of(coefficients, powers):
    return np.hstack([np.tensordot(block, powers, axes=1) for block in coefficients])


def update(signals, codes, powers, eigenvalues, ridge, slack):
    """The coefficients that minimise |Y - DX|² + ridge |θ|² under the spectral constraints."""
    blocks = np.split(codes, len(codes) // len(signals))
    design = np.column_stack([(power @ block).ravel() for block in blocks for power in powers])
    size = design.shape[1]
    scale = np.linalg.norm(signals)
    q, r = np.linalg.qr(np.vstack([design, np.sqrt(ridge) * np.eye(size)]) / scale)
    vandermonde = np.vander(eigenvalues, len(powers), increasing=True)
    each = np.kron(np.eye(len(blocks)), vandermonde)
    total = np.kron(np.ones((1, len(blocks))), vandermonde)
    rows = np.vstack([each, -each, total, -total])
    limits = np.concatenate(
        [
            np.ones(len(each)),
            np.zeros(len(each)),
            np.full(len(total), 1 + slack),
            np.full(len(total), slack - 1),
        ]
    )
    whitened = interior_point(
        q[:-size].T @ signals.ravel() / scale, np.linalg.solve(r.T, rows.T).T, limits
    )
    return np.linalg.solve(r, whitened).reshape(len(blocks), -1)


def learn(signals, laplacian, start, *, degree, ridge, slack, n_nonzero_coefs, max_iter):
    """The final N x SN dictionary. `start` has each block's first response, by frequency."""
    eigenvalues, eigenvectors = np.linalg.eigh(laplacian)
    powers = matrix_powers(laplacian, degree)
    dictionary = np.hstack([eigenvectors @ np.diag(block) @ eigenvectors.T for block in start])
    for _ in range(max_iter):
        norms = np.linalg.norm(dictionary, axis=0)
        codes = orthogonal_mp(dictionary / norms, signals, n_nonzero_coefs=n_nonzero_coefs)
        coefficients = update(signals, codes / norms[:, None], powers, eigenvalues, ridge, slack)
        dictionary = dictionary_of(coefficients, powers)
    return dictionary
