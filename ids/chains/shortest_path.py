"""A chain's plans as the paths of a graph, and its best plan as a shortest path."""

import numpy as np

from companion.steps import note
from ids.chains.backtrack import Priors
from ids.core.arrays import Chain


def shortest_path(chain: Chain) -> Priors:
    """Entry ``k - 1`` is the node before ``k`` on a shortest path to it."""
    x, y, v, pinned = chain
    end = len(x)
    distance, before = np.full(end + 1, np.inf), np.zeros(end, np.int32)
    distance[0] = 0.0
    for i in range(end):  # all arcs into i have been tried
        weight, R = x[i], 0.0
        for k in range(i + 1, end + 1):
            note(tail=i, head=k, weight=weight)
            if distance[i] + weight < distance[k]:
                distance[k], before[k - 1] = distance[i] + weight, i
            if k == end or pinned[k]:
                break
            R += y[k]  # the next arc also deletes d_k
            weight += v[k] * R
    return before
