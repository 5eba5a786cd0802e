"""Token merging (Bolya et al., 2023): alike patches go through the later blocks as one."""

from typing import Any

import numpy as np

from gerund.encoders.runtime import ops

Node = Any


def merge_tokens(tokens: Node, keys: Node, sizes: Node | None, count: int) -> tuple[Node, Node]:
    """Average `count` even-numbered tokens into the odd-numbered ones with the nearest keys.

    Takes (1, n, width) tokens, (1, heads, n, d) keys and the (n, 1) patches that each token stands
    for. Returns the n - count tokens that are left, and their sizes.
    """
    total = tokens.get_output_shape(0)[1]
    if sizes is None:
        sizes = ops.constant(np.ones((total, 1), np.float32))
    evens, odds = np.arange(0, total, 2), np.arange(1, total, 2)
    first = np.array(0)
    looks = ops.normalize_l2(ops.reduce_mean(keys, np.array([0, 1])), np.array([1]), 1e-12, "max")
    likeness = ops.matmul(
        ops.gather(looks, evens, first), ops.gather(looks, odds, first), False, True
    )
    best = ops.topk(likeness, np.array(1), 1, "max", "value")
    ranked = ops.topk(
        ops.squeeze(best.output(0), np.array(1)), np.array(len(evens)), 0, "max", "value"
    )
    rank = ops.topk(
        ops.convert(ranked.output(1), np.float32), np.array(len(evens)), 0, "min", "value"
    ).output(1)
    # Each token's place in the output: the odd ones first, then the even ones that stay.
    even_places = ops.select(
        ops.less(rank, np.int32(count)),
        ops.squeeze(best.output(1), np.array(1)),
        ops.add(rank, np.int32(len(odds) - count)),
    )
    places = ops.concat([even_places, ops.constant(np.arange(len(odds), dtype=np.int32))], 0)
    places = ops.gather(places, np.argsort(np.concatenate([evens, odds])), first)
    members = ops.one_hot(places, np.array(total - count), np.float32(1), np.float32(0), 0)
    shares = ops.multiply(members, ops.reshape(sizes, np.array([1, -1]), False))
    merged_sizes = ops.reduce_sum(shares, np.array([1]), True)
    return ops.matmul(ops.divide(shares, merged_sizes), tokens, False, False), merged_sizes
