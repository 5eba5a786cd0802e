"""DETR's transformer as an OpenVINO graph, over its ResNet."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from gerund.encoders.openvino.graph import affine
from gerund.encoders.openvino.runtime import ops, ov
from gerund.encoders.weights import Weights
from gerund.model.arrays import Matrix
from gerund.people.detr.resnet import ResNet

Node = Any

WIDTH, HEADS, LAYERS = 256, 8, 6


@dataclass(frozen=True)
class Transformer:
    """Tokens are (1, tokens, WIDTH) throughout."""

    weights: Weights
    ranges: Mapping[str, Matrix]
    """For a feed-forward layer, the units that matter. With none, all of them run."""

    def linear(self, tokens: Node, name: str) -> Node:
        return affine(tokens, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def norm(self, tokens: Node, name: str) -> Node:
        centred = ops.mvn(tokens, np.array([-1]), True, 1e-5, "inside_sqrt")
        scaled = ops.multiply(centred, np.array(self.weights[f"{name}.weight"]))
        return ops.add(scaled, np.array(self.weights[f"{name}.bias"]))

    def attend(self, tokens: Node, queries: Node, keys: Node, values: Node, name: str) -> Node:
        """Queries and keys carry their positions, and values do not."""
        swap, by_head = np.array([0, 2, 1, 3]), np.array([1, -1, HEADS, WIDTH // HEADS])
        query, key, value = (
            ops.transpose(ops.reshape(self.linear(x, f"{name}.{part}_proj"), by_head, False), swap)
            for part, x in zip("qkv", (queries, keys, values), strict=True)
        )
        scale = np.float32((WIDTH // HEADS) ** -0.5)
        attention = ops.softmax(ops.multiply(ops.matmul(query, key, False, True), scale), 3)
        mixed = ops.transpose(ops.matmul(attention, value, False, False), swap)
        joined = ops.reshape(mixed, np.array([1, -1, WIDTH]), False)
        change = self.linear(joined, f"{name}.out_proj")
        return self.norm(ops.add(change, tokens), f"{name}_layer_norm")

    def feed_forward(self, tokens: Node, layer: str) -> Node:
        up, down = f"{layer}.fc1", f"{layer}.fc2"
        units: Any = self.ranges.get(down, slice(None))
        hidden = affine(tokens, *(self.weights[f"{up}.{x}"][units] for x in ("weight", "bias")))
        weight, bias = self.weights[f"{down}.weight"][:, units], self.weights[f"{down}.bias"]
        change = affine(ops.relu(hidden), weight, bias)
        return self.norm(ops.add(change, tokens), f"{layer}.final_layer_norm")


def detr_graph(weights: Weights, ranges: Mapping[str, Matrix]) -> Any:
    """Bordered pixels and their `positions` to each query's class logits and box logits."""
    pixels, places = _parameters()
    model = Transformer(weights, ranges)
    memory = ResNet(weights, ranges).tokens(pixels)
    for layer in (f"model.encoder.layers.{number}" for number in range(LAYERS)):
        placed = ops.add(memory, places)
        memory = model.attend(memory, placed, placed, memory, f"{layer}.self_attn")
        memory = model.feed_forward(memory, layer)
    placed = ops.add(memory, places)
    queries = np.array(weights["model.query_position_embeddings.weight"])[None]
    found = ops.constant(np.zeros_like(queries))
    for layer in (f"model.decoder.layers.{number}" for number in range(LAYERS)):
        asking = ops.add(found, queries)
        found = model.attend(found, asking, asking, found, f"{layer}.self_attn")
        found = model.attend(
            found, ops.add(found, queries), placed, memory, f"{layer}.encoder_attn"
        )
        found = model.feed_forward(found, layer)
    boxes = found = model.norm(found, "model.decoder.layernorm")
    for number in range(3):
        boxes = model.linear(
            ops.relu(boxes) if number else boxes, f"bbox_predictor.layers.{number}"
        )
    return ov.Model([model.linear(found, "class_labels_classifier"), boxes], [pixels, places])


def first_stage(weights: Weights, ranges: Mapping[str, Matrix]) -> Any:
    """A quick piece of the graph, with the same inputs, on which to compare precisions."""
    pixels, places = _parameters()
    resnet = ResNet(weights, ranges)
    levels, steps, _ = resnet.stage(resnet.stem(pixels), 1)
    pooled = ops.reduce_mean(levels, np.array([2]))
    return ov.Model([ops.multiply(pooled, steps[None, :, None])], [pixels, places])


def _parameters() -> tuple[Node, Node]:
    return ops.parameter([1, -1, -1, 3], np.uint8), ops.parameter([1, -1, WIDTH], np.float32)


@lru_cache(maxsize=16)
def positions(rows: int, columns: int) -> Matrix:
    """(1, cells, WIDTH): sines and cosines of each cell's place, down and then across."""

    def waves(count: int) -> Matrix:
        periods = 10_000 ** np.linspace(0, 1, WIDTH // 4, endpoint=False)
        angles = np.arange(1, count + 1)[:, None] * (2 * np.pi / count) / periods
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(count, -1)

    halves = [np.repeat(waves(rows), columns, axis=0), np.tile(waves(columns), (rows, 1))]
    return np.concatenate(halves, axis=1, dtype=np.float32)[None]
