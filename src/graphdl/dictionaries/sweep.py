"""The compiled atom update of K-SVD, SDL, DGRDL and GEMS.

Atoms are `(columns, values)`, with a row each; `columns` has no width if they are dense.
A sparse matrix is `(indptr, indices, data)`.
"""

import numpy as np
from numpy import ndarray

from graphdl.coding.arrays import Compressed, tie_breakers
from graphdl.compiled import kernel

# As in the coder: sums may be reordered, nothing is allocated or reference-counted, and the
# short loops are inlined.
_hot = kernel(fastmath={"reassoc", "contract"}, allocates=False, forceinline=True)
_TINY = np.finfo(float).tiny


@_hot
def _subtract_atom(row: ndarray, weight: float, columns: ndarray, values: ndarray) -> None:
    factor = row.dtype.type(weight)
    if len(columns):
        for entry in range(len(columns)):
            row[columns[entry]] -= factor * values[entry]
    else:
        for node in range(len(row)):
            row[node] -= factor * values[node]


@_hot
def _dot_atom(row: ndarray, columns: ndarray, values: ndarray) -> float:
    total = row.dtype.type(0)
    if len(columns):
        for entry in range(len(columns)):
            total += row[columns[entry]] * values[entry]
    else:
        for node in range(len(row)):
            total += row[node] * values[node]
    return total


@_hot
def _add_rows(rows: ndarray, chosen: ndarray, weights: ndarray, sign: float, out: ndarray) -> None:
    """`out += sign * weights @ rows[chosen]`, four rows to a pass."""
    whole, factor = len(chosen) // 4 * 4, out.dtype.type(sign)
    for at in range(0, whole, 4):
        a, b = rows[chosen[at]], rows[chosen[at + 1]]
        c, d = rows[chosen[at + 2]], rows[chosen[at + 3]]
        of_a, of_b = factor * weights[at], factor * weights[at + 1]
        of_c, of_d = factor * weights[at + 2], factor * weights[at + 3]
        for node in range(len(out)):
            out[node] += of_a * a[node] + of_b * b[node] + of_c * c[node] + of_d * d[node]
    for at in range(whole, len(chosen)):
        _subtract_atom(out, -factor * weights[at], chosen[:0], rows[chosen[at]])


@_hot
def add_model(
    rows: ndarray, sign: float, codes: Compressed, atoms: tuple[ndarray, ndarray]
) -> None:
    """`rows += sign * codes @ atoms`."""
    indptr, used, weights = codes
    columns, values = atoms
    for i in range(len(rows)):
        first, stop = np.int64(indptr[i]), np.int64(indptr[i + 1])
        if not columns.shape[1]:
            _add_rows(values, used[first:stop], weights[first:stop], sign, rows[i])
            continue
        for entry in range(first, stop):
            atom = used[entry]
            _subtract_atom(rows[i], -sign * weights[entry], columns[atom], values[atom])


@_hot
def _mark_below(values: ndarray, count: int, marks: ndarray) -> None:
    """Mark the values that `count` or more others exceed. Counting vectorises; sorting does not."""
    for i in range(len(values)):
        own, above = values[i], 0
        for j in range(len(values)):
            above += values[j] > own
        marks[i] = above >= count


@_hot
def _keep_largest(pull: ndarray, columns: ndarray, values: ndarray, work: tuple) -> None:
    """The best sparse fit in an orthonormal basis: the entries of largest magnitude, in order."""
    ties, sizes, peaks, places, marks = work
    count, n_lanes = len(columns), len(peaks)
    for node in range(len(pull)):
        sizes[node] = abs(pull[node]) * ties[node]
    # At least `count` entries reach the floor, as so many lanes' peaks do, and few more.
    for lane in range(n_lanes):
        peaks[lane] = 0.0
    for start in range(0, len(pull), n_lanes):
        part = sizes[start : start + n_lanes]
        for lane in range(len(part)):
            size, peak = part[lane], peaks[lane]
            peaks[lane] = size if size > peak else peak
    _mark_below(peaks, count, marks)
    floor = np.inf
    for lane in range(n_lanes):
        floor = min(floor, np.inf if marks[lane] else peaks[lane])
    floor, found = max(floor, _TINY), np.uint64(0)
    for node in range(len(pull)):
        places[found] = node
        found += np.uint64(sizes[node] >= floor)
    for place in range(found):
        sizes[place] = sizes[places[place]]
    _mark_below(sizes[:found], count, marks)
    kept = 0
    for place in range(found):
        if kept < count:
            columns[kept], values[kept] = places[place], pull[places[place]]
            kept += not marks[place]
    for place in range(kept, count):
        columns[place], values[place] = 0, 0.0


def selection_scratch(n_nodes: int, count: int) -> tuple:
    """The `work` for choosing `count` of so many entries."""
    n_lanes = max(count, min(-(-count // 8) * 16, n_nodes))
    sizes, peaks, places = np.empty(n_nodes), np.empty(n_lanes), np.empty(n_nodes, np.uint32)
    return tie_breakers(n_nodes), sizes, peaks, places, np.empty(max(n_nodes, n_lanes), bool)


@_hot
def keep_largest_of_rows(rows: ndarray, columns: ndarray, values: ndarray, work: tuple) -> None:
    """Fill `columns` and `values` with each row's entries of largest magnitude."""
    for i in range(len(rows)):
        _keep_largest(rows[i], columns[i], values[i], work)


@_hot
def _select_smooth(
    pull: ndarray,
    ridge: float,
    roughness: ndarray,
    work: ndarray,
    columns: ndarray,
    values: ndarray,
) -> None:
    """Minimise a'Ha - 2 pull'a over sparse a, for H = ridge I + roughness, by forward selection.

    Each step takes the entry that lowers the objective most, and adds a row to the Cholesky
    factor of H in `work`. `pull` is used up.
    """
    n_nodes, size = len(pull), len(columns)
    pivots = work[size]
    for node in range(n_nodes):
        pivots[node] = ridge + roughness[node, node]
    for step in range(size):
        chosen, best = 0, -1.0
        for node in range(n_nodes):
            gain = pull[node] ** 2 / pivots[node] if pivots[node] > 0 else -1.0
            if gain > best:
                chosen, best = node, gain
        factor, source = work[step], roughness[chosen]
        for node in range(n_nodes):
            factor[node] = source[node]
        factor[chosen] += ridge
        for earlier in range(step):
            source, weight = work[earlier], work[earlier, chosen]
            for node in range(n_nodes):
                factor[node] -= weight * source[node]
        # Rounding can leave no entry with a positive pivot; the step then adds nothing.
        scale = 1.0 / np.sqrt(pivots[chosen]) if best >= 0 else 0.0
        columns[step], values[step] = chosen, pull[chosen] * scale
        for node in range(n_nodes):
            factor[node] *= scale
            pull[node] -= values[step] * factor[node]
            pivots[node] -= factor[node] ** 2
        pivots[chosen] = 0.0
    for step in range(size - 1, -1, -1):
        for later in range(step + 1, size):
            values[step] -= work[step, columns[later]] * values[later]
        values[step] = values[step] / work[step, columns[step]] if values[step] else 0.0


@_hot
def _smooth_weights(users: ndarray, weights: ndarray, manifold: Compressed, work: ndarray) -> None:
    """Replace `weights` by (I + manifold[users, users])⁻¹ weights, by Gauss-Seidel steps.

    `work` holds the solution for the users and zero for all other signals, as on return.
    """
    indptr, others, links = manifold
    for _ in range(10_000):
        change = largest = 0.0
        for place in range(len(users)):
            user, excess, diagonal = users[place], weights[place], 1.0
            for entry in range(indptr[user], indptr[user + 1]):
                excess -= links[entry] * work[others[entry]]
                diagonal += links[entry] * (others[entry] == user)
            step = (excess - work[user]) / diagonal
            work[user] += step
            change, largest = max(change, abs(step)), max(largest, abs(work[user]))
        if change <= 1e-12 * largest:
            break
    for place in range(len(users)):
        weights[place], work[users[place]] = work[users[place]], 0.0


@_hot
def sweep(
    order: ndarray,
    residual: ndarray,
    codes: Compressed,
    atoms: tuple[ndarray, ndarray],
    penalties: tuple[ndarray, ndarray, Compressed, tuple[ndarray, ndarray, ndarray]],
    code_rule: tuple[float, bool],
    scratch: tuple[ndarray, ndarray, ndarray, ndarray, ndarray, tuple],
) -> None:
    """Update each atom in `order`, then its coefficients and the residual (approximate K-SVD).

    `codes` is compressed by atom. With g the atom's coefficients and E its users' residual
    without it, the new atom is the normalised minimiser of |E - g d'|² plus the node penalty.
    Then g = E d, shrunk and kept positive as `code_rule` asks, and smoothed over the manifold
    graph. An empty penalty is left out.
    """
    indptr, all_users, all_weights = codes
    columns, values = atoms
    spectrum, roughness, manifold, (firmness, anchor_columns, anchor_values) = penalties
    l1_penalty, positive = code_rule
    rows, by_node, by_signal, work, entries, selection = scratch
    total, candidate = rows[0], entries[0]
    old_columns, old_values = entries[1], rows[1, : values.shape[1]]
    pull, kept, fitted = by_node[0], by_node[1, : values.shape[1]], by_signal[0]
    for atom in order:
        users = all_users[indptr[atom] : indptr[atom + 1]]
        weights = all_weights[indptr[atom] : indptr[atom + 1]]
        atom_columns, atom_values = columns[atom], values[atom]

        for node in range(len(total)):
            total[node] = 0
        _add_rows(residual, users, weights, 1.0, total)
        ridge = 0.0
        for place in range(len(users)):
            ridge += np.float64(weights[place]) ** 2
        for node in range(len(total)):
            pull[node] = total[node]
        _subtract_atom(pull, -ridge, atom_columns, atom_values)
        if len(firmness):
            _subtract_atom(pull, -firmness[atom], anchor_columns[atom], anchor_values[atom])

        if len(roughness):
            _select_smooth(pull, ridge, roughness, work, candidate, kept)
        elif len(candidate):
            _keep_largest(pull, candidate, kept, selection)
        else:
            for node in range(len(kept)):
                kept[node] = pull[node]
            for node in range(len(spectrum)):
                kept[node] /= ridge + spectrum[node]

        for entry in range(len(atom_values)):
            old_values[entry] = atom_values[entry]
        for entry in range(len(atom_columns)):
            old_columns[entry] = atom_columns[entry]
        energy = 0.0
        for entry in range(len(kept)):
            energy += kept[entry] ** 2
        if energy > 0:
            scale = 1.0 / np.sqrt(energy)
            for entry in range(len(kept)):
                atom_values[entry] = kept[entry] * scale
            for entry in range(len(candidate)):
                atom_columns[entry] = candidate[entry]

        for node in range(len(total)):
            total[node] = 0
        _subtract_atom(total, -1.0, old_columns, old_values)
        overlap = _dot_atom(total, atom_columns, atom_values)
        for place in range(len(users)):
            product = _dot_atom(residual[users[place]], atom_columns, atom_values)
            product += weights[place] * overlap
            below = 0.0 if positive else min(product + l1_penalty, 0.0)
            fitted[place] = max(product - l1_penalty, 0.0) + below
        if len(manifold[0]):
            _smooth_weights(users, fitted, manifold, by_signal[1])
        for place in range(len(users)):
            row, old_weight = residual[users[place]], weights[place]
            weights[place] = weight = residual.dtype.type(fitted[place])
            if len(atom_columns):
                _subtract_atom(row, -old_weight, old_columns, old_values)
                _subtract_atom(row, weight, atom_columns, atom_values)
            else:
                for node in range(len(row)):
                    row[node] += old_weight * old_values[node] - weight * atom_values[node]
