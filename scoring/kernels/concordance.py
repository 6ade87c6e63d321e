"""Kendall's pair counts under many weightings at once."""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import kernel


@kernel
def concordance(group_starts: Array, ranks: Array, weights: Array) -> Array:
    """Concordant minus discordant pairs, for each row of weights (Knight 1966).

    Items come sorted by the first variable, tied ones in a group; `ranks` are the dense ranks of
    the second variable, from 0.
    """
    result = np.zeros(len(weights))
    size = ranks.max() + 1
    tree, at_rank = np.empty(size + 1), np.empty(size)
    for row in range(len(weights)):
        tree[:] = at_rank[:] = 0
        total = 0.0
        for group in range(len(group_starts)):
            start = group_starts[group]
            stop = group_starts[group + 1] if group + 1 < len(group_starts) else len(ranks)
            for item in range(start, stop):
                if weights[row, item] == 0:
                    continue
                below, node = 0.0, ranks[item]
                while node > 0:
                    below += tree[node]
                    node &= node - 1
                above = total - below - at_rank[ranks[item]]
                result[row] += weights[row, item] * (below - above)
            for item in range(start, stop):
                weight, node = weights[row, item], ranks[item] + 1
                total += weight
                at_rank[ranks[item]] += weight
                while weight != 0 and node <= size:
                    tree[node] += weight
                    node += node & -node
    return result
