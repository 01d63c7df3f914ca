"""Boosted decision trees, kept as plain arrays."""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.tree import DecisionTreeRegressor

from docroute.arrays import Array
from docroute.shape.compiled import compiled
from docroute.shape.lda import logistic

DEPTH = 5
LEAST_LEAF = 0.002  # share of the examples
DAMPING = 0.001  # of each leaf's value, as a share of all the examples' weight

NODE = np.dtype([("trait", "i2"), ("limit", "f4"), ("next", "i2", 2), ("value", "f4")])
"""A row goes to `next[1]` if its trait is over the limit. A leaf leads to itself."""


@dataclass(frozen=True)
class Forest:
    """A sum of trees: (trees, nodes) NODE records."""

    nodes: Array

    def __call__(self, traits: Array) -> Array:
        return _sums(self.nodes, np.ascontiguousarray(traits, np.float32))


@compiled
def _sums(nodes: Array, traits: Array) -> Array:
    sums, places = np.zeros(len(traits), np.float32), np.empty(len(traits), np.int16)
    for tree in nodes:
        places[:] = 0
        for _ in range(DEPTH):
            for row in range(len(traits)):
                node = tree[places[row]]
                places[row] = node["next"][int(traits[row, node["trait"]] > node["limit"])]
        for row in range(len(traits)):
            sums[row] += tree[places[row]]["value"]
    return sums


def boost(
    traits: Array, wanted: Array, weights: Array, trees: int, rate: float, choice: float = 0.1
) -> Forest:
    """Newton boosting: of log odds if `wanted` is boolean, and of least squares otherwise.

    Each split may pick from this `choice`, a share of the traits.
    """
    nodes, sums = np.zeros((trees, 2 ** (DEPTH + 1)), NODE), np.zeros(len(traits))
    traits, damping = np.asfortranarray(traits, np.float32), DAMPING * weights.sum()
    for n in range(trees):
        if wanted.dtype == bool:
            guess = logistic(sums)
            curvature = np.maximum(guess * (1 - guess), 1e-3)
        else:
            guess, curvature = sums, np.ones(len(sums))
        learner = DecisionTreeRegressor(
            max_depth=DEPTH,
            max_features=choice,
            min_samples_leaf=LEAST_LEAF,
            random_state=n,
        )
        tree = learner.fit(traits, (wanted - guess) / curvature, weights * curvature).tree_
        mass, own = tree.weighted_n_node_samples, nodes[n, : tree.node_count]
        children = np.column_stack([tree.children_left, tree.children_right])
        own["trait"], own["limit"] = np.maximum(tree.feature, 0), tree.threshold
        own["next"] = np.where(children < 0, np.arange(tree.node_count)[:, None], children)
        own["value"] = rate * tree.value.ravel() * mass / (mass + damping)
        sums += own["value"][learner.apply(traits)]
    return Forest(nodes)
