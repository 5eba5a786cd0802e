"""Concepts as points, and their recursive nearest-neighbour clustering."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from gerund.concepts.extraction import Concept
from gerund.concepts.visualness import Rows
from gerund.model.arrays import Embeddings, Matrix, unit

Embed = Callable[[Sequence[str]], Matrix]
"""Words to their vectors."""
Cluster = int | tuple["Cluster", ...]
"""A concept's row, or a group of clusters."""

ALPHA = 0.8
NEIGHBOURS = 4
_LARGEST_SHARE = 0.7


def represent(
    concepts: Sequence[Concept], means: Matrix, embed: Embed, alpha: float = ALPHA
) -> Embeddings:
    """Join α·unit(mean photo) to (1−α)·unit(verb and object vectors)."""
    words = sorted({word for each in concepts for word in (each.verb, each.object) if word})
    vectors = unit(embed(words))
    # Vectors of one kind share a large common direction, which would hide their differences.
    vector = dict(zip(words, unit(vectors - vectors.mean(0)), strict=True))
    texts = np.stack([np.r_[vector[c.verb], vector[c.object or c.verb]] for c in concepts])
    return unit(np.hstack([alpha * unit(means - means.mean(0)), (1 - alpha) * unit(texts)]))


def cluster(points: Embeddings, neighbours: int = NEIGHBOURS) -> tuple[Cluster, ...]:
    """The clusters under the root."""
    similarities = points @ points.T
    np.fill_diagonal(similarities, -np.inf)

    def split(members: Rows) -> tuple[Cluster, ...]:
        if len(members) > 3:
            # A connected component never splits again at the same C, so C drops until it does.
            # Shedding one stray concept does not count: that would make a chain, not a tree.
            for count in range(neighbours, 0, -1):
                labels = mutual_groups(similarities[np.ix_(members, members)], count)
                if np.bincount(labels).max() <= _LARGEST_SHARE * len(members):
                    groups = [members[labels == label] for label in np.unique(labels)]
                    return tuple(split(g) if len(g) > 1 else int(g[0]) for g in groups)
        return tuple(members.tolist())

    return split(np.arange(len(points)))


def mutual_groups(similarities: Matrix, count: int) -> Rows:
    """Label the components made by linking points that are among each other's `count` nearest."""
    nearest = np.argsort(-similarities, axis=1, kind="stable")[:, :count]
    near = np.zeros(similarities.shape, bool)
    np.put_along_axis(near, nearest, True, axis=1)
    return connected_components(near & near.T, directed=False)[1]
