"""A linear layer in 8-bit integers."""

from typing import Any

import numpy as np

from gerund.encoders.runtime import ops
from gerund.results import Matrix

Node = Any


def quantised_product(tokens: Node, weight: Matrix, bias: Matrix, ranges: Matrix) -> Node:
    """tokens @ weight.T + bias, given each input channel's low, high and mean as (3, inputs).

    Every channel is stretched over 0..255 by its own range, and the weights undo the stretch.
    """
    low, high, mean = ranges
    step = (high - low) / 255
    levels = ops.fake_quantize(
        tokens, low[None, None], high[None, None], np.float32(0), np.float32(255), 256
    )
    stretched = weight * step
    scale = np.maximum(np.abs(stretched).max(axis=1, keepdims=True), 1e-20) / 127
    stretched /= scale
    whole = np.rint(stretched, out=stretched)
    # The bias makes the layer exact for the mean input, whatever rounding did to the weights.
    offset = bias + weight @ mean - scale[:, 0] * (whole @ ((mean - low) / step))
    rounded = ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), np.float32), scale)
    return ops.add(ops.matmul(levels, rounded, False, True), offset)
