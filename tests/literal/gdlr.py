"""GDLR's Algorithm 1 as printed, with samples and atoms in columns."""

import numpy as np
from scipy.linalg import solve_sylvester
from scipy.spatial.distance import cdist


def normalised_laplacian(rows, sigma):
    """Equations 6 and 7, with every edge."""
    W = np.exp(-cdist(rows, rows, "sqeuclidean") / sigma**2)
    np.fill_diagonal(W, 0)
    degrees = W.sum(axis=1)
    return (np.diag(degrees) - W) / np.sqrt(np.outer(degrees, degrees))


def minimum_norm_sylvester(A, B, C):
    """Solve AZ + ZB = C as one linear system, which may be singular."""
    system = np.kron(A, np.eye(len(B))) + np.kron(np.eye(len(A)), B.T)
    return np.linalg.lstsq(system, C.ravel(), rcond=1e-12)[0].reshape(C.shape)


def gdlr(rows, target, L, K, alpha, beta, max_iter=100, seed=0, solve=solve_sylvester):
    """Return w D⁺, D, the last codes, and equation 8 after each iteration."""
    X, y = rows.T, target[None]
    Z = np.random.RandomState(seed).uniform(size=(K, len(rows)))
    w = y @ pinv(Z)
    objectives = []
    for _ in range(max_iter):
        D = X @ pinv(Z)
        D /= np.linalg.norm(D, axis=0)
        Z = solve(D.T @ D + alpha * w.T @ w, beta * L, D.T @ X + alpha * w.T @ y)
        w = y @ pinv(Z)
        objectives.append(
            np.sum((X - D @ Z) ** 2)
            + alpha * np.sum((y - w @ Z) ** 2)
            + beta * np.trace(Z @ L @ Z.T)
        )
    return (w @ pinv(D))[0], D, Z, np.array(objectives)


def pinv(matrix):
    return np.linalg.pinv(matrix, rcond=1e-10)
