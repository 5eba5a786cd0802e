"""Linear layers in 8-bit integers."""

from typing import Any, NamedTuple

import numpy as np

from gerund.encoders.openvino.runtime import ops
from gerund.model.arrays import Matrix

Node = Any


class Layer(NamedTuple):
    weight: Matrix
    bias: Matrix
    ranges: Matrix
    """(4, inputs): each channel's low, high and mean, and the mean of its rounded levels."""


def in_int8(tokens: Node, first: Layer, *rest: Layer) -> Node:
    """(1, tokens, width) through the layers in turn, with a GELU between each two.

    They run as 1 × 1 convolutions, as OpenVINO's int8 matrix product is half as quick on plain
    AVX2. The transposes cost nothing: a convolution keeps its channels last in memory.
    """
    levels = ops.unsqueeze(_levels(tokens, first, (1, 1, -1)), np.array(0))
    image = _convolved(ops.transpose(levels, np.array([0, 3, 1, 2])), first)
    for layer in rest:
        # The exact GELU is within 0.001 of the model's own tanh form, and has a quicker kernel.
        image = _convolved(_levels(ops.gelu(image, "erf"), layer, (1, -1, 1, 1)), layer)
    return ops.squeeze(ops.transpose(image, np.array([0, 2, 3, 1])), np.array(0))


def _levels(inputs: Node, layer: Layer, shape: tuple[int, ...]) -> Node:
    """Every channel stretched over 0..255 by its own range."""
    low, high = (row.reshape(shape) for row in layer.ranges[:2])
    return ops.fake_quantize(inputs, low, high, np.float32(0), np.float32(255), 256)


def rounded(layer: Layer) -> tuple[Matrix, Matrix, Matrix]:
    """Whole-number weights for the inputs' levels, and each output's scale and offset."""
    low, high, mean, mean_level = layer.ranges
    stretched = layer.weight * ((high - low) / 255)  # This undoes the inputs' stretch.
    scale = np.maximum(np.abs(stretched).max(axis=1), 1e-20) / 127
    stretched /= scale[:, None]
    whole = np.rint(stretched, out=stretched)
    # The bias makes the layer exact on average. A GELU's many small outputs all round one way,
    # which would otherwise shift every vector alike.
    return whole, scale, layer.bias + layer.weight @ mean - scale * (whole @ mean_level)


def _convolved(levels: Node, layer: Layer) -> Node:
    whole, scale, offset = rounded(layer)
    kernel = ops.convert(ops.constant(whole.astype(np.int8)[:, :, None, None]), np.float32)
    kernel = ops.multiply(kernel, scale[:, None, None, None])
    outputs = ops.convolution(levels, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.add(outputs, offset[None, :, None, None])
