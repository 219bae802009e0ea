"""Which nodes are alike, and how a large network is cut into groups of such nodes."""

import heapq

import numpy as np

BLOCK_NODES = 1024


def most_alike(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the others that correlate most with it, and those correlations.

    A node with too few others is listed as its own neighbour, with a correlation of 0.
    """
    columns = np.nan_to_num(rows).T
    columns = columns / np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-9)
    neighbours = np.repeat(np.arange(len(columns))[:, None], count, axis=1)
    likeness = np.zeros(neighbours.shape, np.float32)
    found = min(count, len(columns) - 1)
    for first in range(0, len(columns) if found else 0, BLOCK_NODES):
        block = slice(first, first + BLOCK_NODES)
        unlike = -columns[block] @ columns.T
        np.fill_diagonal(unlike[:, block], np.inf)
        best = np.argpartition(unlike, found - 1)[:, :found]
        best = np.take_along_axis(best, np.take_along_axis(unlike, best, 1).argsort(), 1)
        neighbours[block, :found] = best
        likeness[block, :found] = -np.take_along_axis(unlike, best, 1)
    return neighbours, likeness


def partition(neighbours: np.ndarray, most: int) -> list[np.ndarray]:
    """Groups of about equal size, each grown by the node with the most links into it."""
    n_nodes = len(neighbours)
    if n_nodes <= most:
        return [np.arange(n_nodes)]
    links: list[list[int]] = neighbours.tolist()
    for node, others in enumerate(neighbours.tolist()):
        for other in others:
            links[other].append(node)
    free, groups = np.ones(n_nodes, bool), []
    for share in np.array_split(np.arange(n_nodes), -(-n_nodes // most)):
        group: list[int] = []
        ties, queue = np.zeros(n_nodes, int), [(0, int(free.argmax()))]
        while len(group) < len(share):
            node = heapq.heappop(queue)[1] if queue else int(free.argmax())
            if free[node]:
                free[node] = False
                group.append(node)
                for other in links[node]:
                    ties[other] += 1
                    heapq.heappush(queue, (-int(ties[other]), other))
        groups.append(np.sort(group))
    return groups


def with_border(group: np.ndarray, neighbours: np.ndarray, most: int) -> np.ndarray:
    """The group's nodes, followed by the outside nodes that they lean on most."""
    ranks = np.broadcast_to(1 / np.arange(1, neighbours.shape[1] + 1), neighbours[group].shape)
    votes = np.bincount(neighbours[group].ravel(), ranks.ravel(), len(neighbours))
    votes[group] = 0
    border = np.argsort(-votes, kind="stable")[:most]
    return np.concatenate([group, border[votes[border] > 0]])
