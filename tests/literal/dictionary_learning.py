"""K-SVD, SDL, DGRDL and GEMS written out densely, with signals and atoms in columns."""

import numpy as np
from scipy.linalg import solve_sylvester


def omp(signal, atoms, count):
    support, values, residual = [], [], signal
    for _ in range(count):
        correlations = np.abs(atoms.T @ residual)
        if correlations.max() <= 1e-12 * np.linalg.norm(signal):
            break
        support.append(correlations.argmax())
        values = np.linalg.lstsq(atoms[:, support], signal)[0]
        residual = signal - atoms[:, support] @ values
    code = np.zeros(atoms.shape[1])
    code[support] = values
    return code


def keep_largest(vector, count):
    kept = np.zeros_like(vector)
    largest = np.argsort(-np.abs(vector))[:count]
    kept[largest] = vector[largest]
    return kept


def regularised_codes(signals, atoms, count, manifold):
    """OMP, then five ADMM steps on the Sylvester equation, then a refit. `manifold` is β Lc."""
    sparse = np.column_stack([omp(signal, atoms, count) for signal in signals.T])
    if manifold is None:
        return sparse
    shifted_gram = atoms.T @ atoms + np.eye(atoms.shape[1])
    dual = np.zeros_like(sparse)
    for _ in range(5):
        free = solve_sylvester(shifted_gram, manifold, atoms.T @ signals + sparse - dual)
        sparse = np.apply_along_axis(keep_largest, 0, free + dual, count)
        dual += free - sparse
    for code, signal in zip(sparse.T, signals.T, strict=True):
        code[code != 0] = np.linalg.pinv(atoms[:, code != 0]) @ signal
    return sparse


def forward_selection(hessian, pull, count):
    """Add, `count` times, the entry that lowers a'Ha - 2 pull'a most."""

    def optimum(support):
        return np.linalg.solve(hessian[np.ix_(support, support)], pull[support])

    support = []
    for _ in range(count):
        trials = [[*support, entry] for entry in range(len(pull)) if entry not in support]
        support = max(trials, key=lambda trial: pull[trial] @ optimum(trial))
    atom = np.zeros(len(pull))
    atom[support] = optimum(support)
    return atom


def learn(
    signals,
    atoms,
    count,
    passes,
    seed,
    *,
    housekeeping="usage",
    basis=None,
    atom_sparsity=None,
    roughness=None,
    manifold=None,
):
    """Return the atoms and each pass's RMSE. `roughness` is α L, and `manifold` β Lc."""
    n_nodes, n_atoms = atoms.shape
    rng = np.random.RandomState(seed)

    def allowed(vector):
        if basis is not None:
            vector = basis @ keep_largest(basis.T @ vector, atom_sparsity)
        return vector / np.linalg.norm(vector)

    def best_atom(pull, energy):
        if roughness is None:
            return allowed(pull)
        hessian = energy * np.eye(n_nodes) + roughness
        if basis is None:
            return allowed(np.linalg.solve(hessian, pull))
        selected = forward_selection(basis.T @ hessian @ basis, basis.T @ pull, atom_sparsity)
        return allowed(basis @ selected)

    atoms = np.column_stack([allowed(atom) for atom in atoms.T])
    history = []
    for _ in range(passes):
        codes = regularised_codes(signals, atoms, count, manifold)
        codes[np.abs(codes) < 1e-10 * np.linalg.norm(signals, axis=0)] = 0
        uses = np.count_nonzero(codes, axis=1)
        for j in rng.permutation(n_atoms):
            users = np.flatnonzero(codes[j])
            if len(users) == 0:
                continue
            weights = codes[j, users]
            error = signals[:, users] - atoms @ codes[:, users] + np.outer(atoms[:, j], weights)
            atoms[:, j] = best_atom(error @ weights, weights @ weights)
            weights = error.T @ atoms[:, j]
            if manifold is not None:
                smoothing = np.eye(len(users)) + manifold[np.ix_(users, users)]
                weights = np.linalg.solve(smoothing, weights)
            codes[j, users] = weights
        errors = ((signals - atoms @ codes) ** 2).sum(axis=0)
        history.append(np.sqrt(errors.sum() / signals.size))
        tidy(atoms, uses, signals, errors, housekeeping, allowed)
    return atoms, np.array(history)


def tidy(atoms, uses, signals, errors, housekeeping, allowed):
    inexact = errors > np.finfo(float).eps * (signals**2).sum(axis=0)
    donors = [signals[:, i] for i in np.argsort(-errors) if inexact[i]]
    if housekeeping != "toolbox" and len(uses) > len(errors):
        donors = donors[: int(np.ceil(len(errors) / 20))]
    for j in np.flatnonzero(uses == 0)[::-1]:
        if donors:
            atoms[:, j] = allowed(donors.pop(0))
    for j in np.flatnonzero(uses):
        coherence = np.delete(np.abs(atoms.T @ atoms[:, j]), j).max()
        rare = housekeeping != "off" and uses[j] < 4
        if donors and (rare or (housekeeping == "toolbox" and coherence > 0.99)):
            atoms[:, j] = allowed(donors.pop(0))


def learn_laplacian(atoms, ratio, steps=20_000):
    """Projected gradient on the edge weights, which lie on a simplex."""
    n_nodes = len(atoms)
    first, second = np.triu_indices(n_nodes, 1)
    distances = ((atoms[first] - atoms[second]) ** 2).sum(axis=1)
    edges = np.full(len(first), n_nodes / 2 / len(first))
    for _ in range(steps):
        degrees = np.bincount(first, edges, n_nodes) + np.bincount(second, edges, n_nodes)
        gradient = ratio * distances + 2 * (degrees[first] + degrees[second]) + 4 * edges
        edges = edges - gradient / (4 * n_nodes)
        shifts = (np.cumsum(np.sort(edges)[::-1]) - n_nodes / 2) / np.arange(1, len(edges) + 1)
        edges = np.maximum(edges - shifts.max(), 0)
    weights = np.zeros((n_nodes, n_nodes))
    weights[first, second] = weights[second, first] = edges
    return np.diag(weights.sum(axis=1)) - weights
