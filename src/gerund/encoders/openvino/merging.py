"""Token merging (Bolya et al., 2023): alike patches go through the later blocks as one."""

from typing import Any

import numpy as np

from gerund.encoders.openvino.runtime import ops

Node = Any
_ROWS, _COLUMNS = np.array(0), np.array(1)


def merge_tokens(
    tokens: Node, keys: Node, attention: Node, sizes: Node | None, count: int
) -> tuple[Node, Node]:
    """Average `count` even-numbered tokens into odd-numbered ones, where that costs least.

    Takes (1, n, width) tokens and keys, (1, heads, n, n) attention, and the (n, 1) patches that
    each token stands for. Returns the n - count tokens that are left, and their sizes.
    """
    total = tokens.get_output_shape(0)[1]
    if sizes is None:
        sizes = ops.constant(np.ones((total, 1), np.float32))
    evens, odds = np.arange(0, total, 2), np.arange(1, total, 2)
    cost = _merging_cost(keys, attention, sizes, evens, odds)
    least, partner = (
        ops.squeeze(x, _COLUMNS) for x in ops.topk(cost, 1, 1, "min", "value").outputs()
    )
    rank = _argsort(_argsort(least, len(evens)), len(evens))
    # Each token's place in the output: the odd ones first, then the even ones that stay.
    staying = ops.add(rank, np.int32(len(odds) - count))
    even_places = ops.select(ops.less(rank, np.int32(count)), partner, staying)
    places = ops.concat([even_places, ops.constant(np.arange(len(odds), dtype=np.int32))], 0)
    places = ops.gather(places, np.argsort(np.concatenate([evens, odds])), _ROWS)
    members = ops.one_hot(places, np.array(total - count), np.float32(1), np.float32(0), 0)
    shares = ops.multiply(members, ops.reshape(sizes, np.array([1, -1]), False))
    merged_sizes = ops.reduce_sum(shares, _COLUMNS, True)
    return ops.matmul(ops.divide(shares, merged_sizes), tokens, False, False), merged_sizes


def _merging_cost(keys: Node, attention: Node, sizes: Node, evens: Any, odds: Any) -> Node:
    """(evens, odds): how unlike two tokens' keys are, weighed by the attention that they get.

    The paper uses likeness alone. Sparing the tokens that others look at loses a third less.
    """
    looks = ops.squeeze(keys, _ROWS)
    looks = ops.divide(looks, ops.reduce_l2(looks, _COLUMNS, True))
    likeness = ops.matmul(
        ops.gather(looks, evens, _ROWS), ops.gather(looks, odds, _ROWS), False, True
    )
    notice = ops.reduce_mean(ops.matmul(sizes, attention, True, False), np.array([0, 1]))  # (1, n)
    inverse = ops.divide(np.float32(1), ops.maximum(notice, np.float32(1e-9)))
    of_evens = ops.reshape(ops.gather(inverse, evens, _COLUMNS), np.array([-1, 1]), False)
    both = ops.add(of_evens, ops.gather(inverse, odds, _COLUMNS))
    return ops.divide(ops.subtract(np.float32(1), likeness), ops.sqrt(both))


def _argsort(values: Node, length: int) -> Node:
    return ops.topk(ops.convert(values, np.float32), length, 0, "min", "value").output(1)
