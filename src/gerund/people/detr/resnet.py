"""DETR's ResNet as an OpenVINO graph, in floats or in 8-bit integers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gerund.encoders.openvino.runtime import ops
from gerund.encoders.weights import Weights
from gerund.model.arrays import Matrix

Node = Any

PREFIX = "model.backbone.conv_encoder.model"
BLOCKS = (3, 4, 6, 3)
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255
BORDER = 3
"""Pixels of the mean colour around the input. They stand for the first convolution's padding."""


class Features(NamedTuple):
    """(1, channels, height, width) numbers, whose real values are `levels` times `steps`."""

    levels: Node
    steps: Matrix
    means: Matrix
    """Each channel's mean level."""


@dataclass(frozen=True)
class ResNet:
    weights: Weights
    ranges: Mapping[str, Matrix]
    """(2, channels) by convolution: its inputs' high and mean. With none, all is in floats."""

    def stem(self, pixels: Node) -> Features:
        """From (1, height, width, 3) bytes inside a `BORDER`."""
        kernel, bias = self._folded(f"{PREFIX}.conv1")
        kernel = kernel / SPREAD[:, None, None]
        image = ops.transpose(ops.convert(pixels, np.float32), np.array([0, 3, 1, 2]))
        source = Features(self._rounded(image), np.ones(3, np.float32), MEAN)
        steps, means = self._scale(f"{PREFIX}.layer1.0.conv1")
        summed = self._convolved(source, kernel, bias - kernel.sum((2, 3)) @ MEAN, steps, 2, 0)
        levels = self._rounded(ops.relu(summed))
        pooled = ops.max_pool(levels, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
        return Features(pooled, steps, means)

    def stage(self, features: Features, stage: int) -> Features:
        """Stages count from 1. Their blocks share one set of steps, so skips add as they are."""
        blocks = [f"{PREFIX}.layer{stage}.{number}" for number in range(BLOCKS[stage - 1])]
        after = f"{PREFIX}.layer{stage + 1}.0.conv1" if stage < 4 else "model.input_projection"
        readers = [*(f"{block}.conv1" for block in blocks[1:]), after]
        steps = np.max([self._scale(reader)[0] for reader in readers], axis=0)
        for number, (block, reader) in enumerate(zip(blocks, readers, strict=True)):
            stride = 2 if stage > 1 and not number else 1
            inner = self._activated(features, f"{block}.conv1", f"{block}.conv2", 1)
            inner = self._activated(inner, f"{block}.conv2", f"{block}.conv3", stride)
            skip = features.levels
            if not number:
                projection = self._folded(f"{block}.downsample.0")
                skip = self._convolved(features, *projection, steps, stride, 0)
            change = self._convolved(inner, *self._folded(f"{block}.conv3"), steps, 1, 0)
            own_steps, means = self._scale(reader)
            levels = self._rounded(ops.relu(ops.add(change, skip)))
            features = Features(levels, steps, means * own_steps / steps)
        return features

    def tokens(self, pixels: Node) -> Node:
        """(1, cells, 256): a token for each 32 × 32 pixels, row by row."""
        features = self.stem(pixels)
        for stage in range(1, 5):
            features = self.stage(features, stage)
        kernel, bias = (self.weights[f"model.input_projection.{x}"] for x in ("weight", "bias"))
        image = self._convolved(features, kernel, bias, np.ones_like(bias), 1, 0)
        rows = ops.transpose(image, np.array([0, 2, 3, 1]))
        return ops.reshape(rows, np.array([1, -1, len(bias)]), False)

    def _activated(self, source: Features, name: str, reader: str, stride: int) -> Features:
        kernel, bias = self._folded(name)
        steps, means = self._scale(reader)
        summed = self._convolved(source, kernel, bias, steps, stride, kernel.shape[-1] // 2)
        return Features(self._rounded(ops.relu(summed)), steps, means)

    def _convolved(
        self, source: Features, kernel: Matrix, bias: Matrix, steps: Matrix, stride: int, pad: int
    ) -> Node:
        """The convolution's output, counted in `steps`."""
        kernel = kernel * source.steps[:, None, None] / steps[:, None, None, None]
        bias, constant = bias / steps, kernel
        if self.ranges:
            scale = np.maximum(np.abs(kernel).max((1, 2, 3), keepdims=True), 1e-20) / 127
            whole = np.rint(kernel / scale)
            # The bias takes up what rounding the weights does to an average input.
            bias = bias + (kernel - whole * scale).sum((2, 3)) @ source.means
            constant = ops.convert(ops.constant(whole.astype(np.int8)), np.float32)
            constant = ops.multiply(constant, scale)
        summed = ops.convolution(
            source.levels, constant, [stride] * 2, [pad] * 2, [pad] * 2, [1, 1]
        )
        return ops.add(summed, bias[None, :, None, None])

    def _rounded(self, levels: Node) -> Node:
        low, high = np.float32(0), np.float32(255)
        return ops.fake_quantize(levels, low, high, low, high, 256) if self.ranges else levels

    def _scale(self, reader: str) -> tuple[Matrix, Matrix]:
        """The steps and mean levels of a convolution's inputs."""
        if not self.ranges:
            ones = np.ones(self.weights.mapped(f"{reader}.weight").shape[1], np.float32)
            return ones, ones
        high, mean = self.ranges[reader].astype(np.float32)
        return high / 255, mean * 255 / high

    def _folded(self, conv: str) -> tuple[Matrix, Matrix]:
        """A convolution and the batch norm after it, as one kernel and bias."""
        norm = conv.replace("downsample.0", "downsample.1")
        norm = norm if norm != conv else f"{conv[:-5]}bn{conv[-1]}"
        weight, bias, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = weight / np.sqrt(variance + np.float32(1e-5))
        return self.weights[f"{conv}.weight"] * scale[:, None, None, None], bias - mean * scale
