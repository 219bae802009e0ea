"""The compiled core of the lasso, and of OMP with signs or gaps: an active-set method.

A code is always the exact optimum on the atoms that it uses, its support. A round shortlists the
atoms whose correlation with the residual exceeds their penalty, and admits them one by one. When
none is left, the code meets the lasso's optimality conditions. OMP is the same with no penalty,
one atom a round, and a limit on their number.

The arguments that the kernels share are these.

- `rule`: each atom's penalty, whether codes must be positive, whether this is OMP (greedy), and
  the relative size of rounding errors.
- `state`: a code's support, its coefficients, their signs, and the inverse Cholesky factor of the
  support's Gram matrix, packed row after row.
- `source`: the Gram matrix, dense atoms, sparse atoms, and each atom's row in the dense ones. The
  first of the three that is not empty gives the inner products.
- `work`: the shortlist, its correlations, its inner products with the support, four short
  vectors, and one vector over the nodes.
"""

import numpy as np
from numpy import ndarray

from graphdl.compiled import kernel

# As in `pursuit`: sums may be reordered, and nothing is allocated or reference-counted.
_hot = kernel(fastmath={"reassoc", "contract"}, allocates=False)


@_hot
def _overlaps(
    atom: int, others: ndarray, source: tuple, observed: ndarray, vector: ndarray, out: ndarray
) -> None:
    """An atom's inner products with `others`, weighted by `observed`. `vector` stays zero."""
    _, dense, (starts, nodes, values), places = source
    zero, last = vector.dtype.type(0), len(others) - 1
    if not len(dense):
        for entry in range(np.uint64(starts[atom]), np.uint64(starts[atom + 1])):
            vector[nodes[entry]] = values[entry] * observed[nodes[entry]]
        for place in range(len(others)):
            total, other = zero, others[place]
            for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                total += values[entry] * vector[nodes[entry]]
            out[place] = total
        for entry in range(np.uint64(starts[atom]), np.uint64(starts[atom + 1])):
            vector[nodes[entry]] = 0
        return
    own = dense[places[atom]]
    for first in range(0, len(others), 4):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b = dense[places[others[first]]], dense[places[others[second]]]
        c, d = dense[places[others[third]]], dense[places[others[fourth]]]
        with_a = with_b = with_c = with_d = zero
        for node in range(len(own)):
            value = own[node] * observed[node]
            with_a, with_b = with_a + value * a[node], with_b + value * b[node]
            with_c, with_d = with_c + value * c[node], with_d + value * d[node]
        out[first], out[second], out[third], out[fourth] = with_a, with_b, with_c, with_d


@_hot
def _subtract_rows(
    start: ndarray, matrix: ndarray, rows: ndarray, places: ndarray, code: ndarray, out: ndarray
) -> None:
    """`out = start - code @ matrix[places[rows]]`, four rows to a pass."""
    real, last = out.dtype.type, len(rows) - 1
    for k in range(len(out)):
        out[k] = start[k]
    for first in range(0, len(rows), 4):
        a, b = matrix[places[rows[first]]], matrix[places[rows[min(first + 1, last)]]]
        c = matrix[places[rows[min(first + 2, last)]]]
        d = matrix[places[rows[min(first + 3, last)]]]
        of_a, of_b = real(code[first]), real(code[first + 1] if first + 1 <= last else 0.0)
        of_c = real(code[first + 2] if first + 2 <= last else 0.0)
        of_d = real(code[first + 3] if first + 3 <= last else 0.0)
        for k in range(len(out)):
            out[k] = out[k] - of_a * a[k] - of_b * b[k] - of_c * c[k] - of_d * d[k]


@_hot
def _solve(factor: ndarray, column: ndarray, size: int, out: ndarray) -> float:
    """Put the Gram matrix's inverse times `column` in `out`, and return their inner product."""
    explained, start = 0.0, np.uint64(0)
    for i in range(np.uint64(size)):
        length, projection = i + np.uint64(1), 0.0
        out[i] = 0.0
        for j in range(length):
            projection += factor[start + j] * column[j]
        for j in range(length):
            out[j] += projection * factor[start + j]
        explained += projection * projection
        start += length
    return explained


@_hot
def _remove(place: int, size: int, state: tuple, cross: ndarray, carried: ndarray) -> None:
    """Take an atom out of the support. Rotations gather its column in a row that is dropped."""
    support, code, signs, factor = state
    for j in range(size):
        carried[j] = factor[place * (place + 1) // 2 + j] if j <= place else 0.0
    for i in range(place + 1, size):
        old, new = factor[i * (i + 1) // 2 :], factor[(i - 1) * i // 2 :]
        scale = 1.0 / np.sqrt(carried[place] ** 2 + old[place] ** 2)
        cosine, sine = carried[place] * scale, old[place] * scale
        for j in range(i + 1):
            if j != place:
                new[j - (j > place)] = cosine * old[j] - sine * carried[j]
            carried[j] = sine * old[j] + cosine * carried[j]
        support[i - 1], code[i - 1], signs[i - 1] = support[i], code[i], signs[i]
    for i in range(place, size):
        for q in range(cross.shape[1]):
            cross[i, q] = cross[i + 1, q]


@_hot
def _insert(
    slot: int,
    excess: float,
    size: int,
    count: int,
    is_best: bool,
    rule: tuple,
    state: tuple,
    work: tuple,
) -> tuple[int, float]:
    """Raise a shortlisted atom's coefficient until its correlation has fallen to its penalty.

    The support's coefficients follow, so as to stay optimal. Where signs matter, one that reaches
    zero leaves. Returns the new size, and the fall in error, or -1 if the atom adds nothing.
    """
    (penalties, positive, greedy, noise), (support, code, signs, factor) = rule, state
    shortlist, correlations, cross, (column, direction, carried, _), _ = work
    sign, energy = 1.0 if correlations[slot] > 0 else -1.0, cross[size, slot]
    value = gain = 0.0
    while True:
        for s in range(size):
            column[s] = cross[s, slot]
        pivot = energy - _solve(factor, column, size, direction)
        is_spanned, pivot = pivot <= noise * energy, max(pivot, noise * energy)
        step, leaving = excess / pivot, -1
        for s in range(size if positive or not greedy else 0):
            fall, room = sign * signs[s] * direction[s], max(signs[s] * code[s], 0.0)
            if room < step * fall:
                step, leaving = room / fall, s
        if is_spanned and value == 0 and (penalties[shortlist[slot]] == 0 or leaving < 0):
            return size, -1.0
        # A nearly spanned atom needs huge coefficients, so it waits for a round that it leads.
        if value == 0 and not is_best and pivot <= np.sqrt(noise) * energy:
            return size, -1.0
        direction[size] = -1.0
        for s in range(size + 1):
            change = sign * step * direction[s]
            code[s] -= change
            for q in range(np.uint64(count)):
                correlations[q] += change * cross[s, q]
        value, gain = value + sign * step, gain + step * (2 * excess - step * pivot)
        if leaving < 0:
            break
        excess = max(excess - step * pivot, 0.0)
        _remove(leaving, size, state, cross, carried)
        size -= 1
    scale, row = -1.0 / np.sqrt(pivot), factor[size * (size + 1) // 2 :]
    for s in range(size + 1):
        row[s] = scale * direction[s]
    support[size], code[size], signs[size] = shortlist[slot], value, sign
    return size + 1, gain


@_hot
def _admit(
    count: int, size: int, floor: float, observed: ndarray, task: tuple, state: tuple
) -> tuple[int, float]:
    """Insert shortlisted atoms, the most wanted first. Returns what `_insert` does, summed."""
    rule, source, work = task
    (penalties, positive, _, _), gram, support = rule, source[0], state[0]
    shortlist, correlations, cross, (_, _, _, column), vector = work
    for s in range(size if len(gram) else 0):
        row = gram[support[s]]
        for q in range(count):
            cross[s, q] = row[shortlist[q]]
    for q in range(0 if len(gram) else count):
        _overlaps(shortlist[q], support[:size], source, observed, vector, column)
        for s in range(size):
            cross[s, q] = column[s]
    total = -1.0
    while size < len(support):
        slot, excess = -1, floor
        for q in range(count):
            wanted = correlations[q] if positive else abs(correlations[q])
            if wanted - penalties[shortlist[q]] > excess:
                slot, excess = q, wanted - penalties[shortlist[q]]
        if slot < 0:
            break
        for q in range(count if len(gram) else 0):
            cross[size, q] = gram[shortlist[slot], shortlist[q]]
        if not len(gram):
            _overlaps(shortlist[slot], shortlist[:count], source, observed, vector, cross[size])
        size, gain = _insert(slot, excess, size, count, total < 0, rule, state, work)
        if gain >= 0:
            total = max(total, 0.0) + gain
        count -= 1
        shortlist[slot], correlations[slot] = shortlist[count], correlations[count]
        for s in range(size):
            cross[s, slot] = cross[s, count]
    return size, total


@_hot
def _shortlist(
    current: ndarray, weights: ndarray, support: ndarray, rule: tuple, lanes: ndarray, out: ndarray
) -> int:
    """List atoms whose weighted correlation exceeds their penalty, the worst offender among them.

    Atom k competes only in lane k modulo the number of lanes, a search that vectorises.
    """
    penalties, positive = rule[0], rule[1]
    best, winners, real = lanes[0], lanes[1], current.dtype.type
    width, mirror = len(best), real(0 if positive else -1)
    for atom in support:
        current[atom] = 0
    for lane in range(width):
        best[lane] = 0
    for start in range(0, len(current), width):
        part, turn = current[start : start + width], real(start // width)
        factors, costs = weights[start:], penalties[start:]
        for lane in range(len(part)):
            excess = max(part[lane], mirror * part[lane]) * factors[lane] - costs[lane]
            leader, winner = best[lane], winners[lane]
            winners[lane] = turn if excess > leader else winner
            best[lane] = excess if excess > leader else leader
    count = 0
    for lane in range(width):
        if len(out) < width:
            lane = int(np.argmax(best))
        if best[lane] > 0 and count < len(out):
            out[count], best[lane] = int(winners[lane]) * width + lane, 0
            count += 1
        elif len(out) < width:
            break
    return count


@_hot
def _round(
    current: ndarray, count: int, observed: ndarray, task: tuple, state: tuple, progress: tuple
) -> bool:
    """Admit the `count` atoms of the shortlist, and say whether another round is needed."""
    (_, _, greedy, noise), _, work = task
    (sizes, errors, target), code = progress, state[1]
    magnitude = np.sqrt(errors[0])
    for s in range(sizes[0]):
        magnitude = max(magnitude, abs(code[s]))
    for q in range(count):
        work[1][q] = current[work[0][q]]
    if errors[-1] <= target:
        return False
    size, gain = _admit(count, sizes[0], noise * magnitude, observed, task, state)
    if greedy and gain >= 0:
        error = max(errors[-1] - gain, 0.0)
        for level in range(sizes[1] + 1, len(errors)):
            errors[level] = error
    sizes[0], sizes[1], sizes[2] = size, max(size, sizes[1]), sizes[2] + 1
    # The limit on rounds ends a cycle among atoms that only rounding tells apart.
    return gain >= 0 and size < len(code) and sizes[2] < 100 + 20 * len(code)


@_hot
def solve_on_gram(
    initial: ndarray, weights: ndarray, task: tuple, block: tuple, lanes: ndarray, current: ndarray
) -> None:
    """Code each signal to the end, given its `initial` correlations and the Gram matrix."""
    rule, (gram, _, _, places), work = task
    supports, codes, signs, factors, sizes, errors, targets = block
    for i in range(len(initial)):
        state, unfinished = (supports[i], codes[i], signs[i], factors[0]), True
        while unfinished:
            support = supports[i, : sizes[i, 0]]
            _subtract_rows(initial[i], gram, support, places, codes[i], current)
            count = _shortlist(current, weights, support, rule, lanes, work[0])
            progress = sizes[i], errors[i], targets[i]
            unfinished = _round(current, count, current, task, state, progress)


@_hot
def shortlist_all(
    live: ndarray, current: ndarray, weights: ndarray, rule: tuple, block: tuple, out: tuple
) -> None:
    """Begin a round for the `live` signals. `weights` has a row for each signal, or one for all."""
    supports, sizes, (lanes, shortlists, counts) = block[0], block[4], out
    for row in range(len(live)):
        i = live[row]
        factors, support = weights[min(i, len(weights) - 1)], supports[i, : sizes[i, 0]]
        counts[row] = _shortlist(current[row], factors, support, rule, lanes, shortlists[row])


@_hot
def admit_all(
    live: ndarray, current: ndarray, lists: tuple, task: tuple, block: tuple, rows: tuple
) -> int:
    """End that round. Move the unfinished signals and their residuals to the front, and count."""
    (_, shortlists, counts), (signals, observed, residuals) = lists, rows
    _, (_, dense, (starts, nodes, values), places), work = task
    supports, codes, signs, factors, sizes, errors, targets = block
    n_live = 0
    for row in range(len(live)):
        i = live[row]
        for q in range(counts[row]):
            work[0][q] = shortlists[row, q]
        state = supports[i], codes[i], signs[i], factors[i]
        progress = sizes[i], errors[i], targets[i]
        if not _round(current[row], counts[row], observed[i], task, state, progress):
            continue
        support, residual, mask = supports[i, : sizes[i, 0]], residuals[n_live], observed[i]
        dense_part = support[: len(support) if len(dense) else 0]
        _subtract_rows(signals[i], dense, dense_part, places, codes[i], residual)
        for s in range(len(dense_part), len(support)):
            for entry in range(np.uint64(starts[support[s]]), np.uint64(starts[support[s] + 1])):
                residual[nodes[entry]] -= codes[i, s] * values[entry]
        for node in range(len(residual)):
            residual[node] *= mask[node]
        live[n_live] = i
        n_live += 1
    return n_live
