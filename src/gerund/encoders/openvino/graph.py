"""SigLIP's two towers as OpenVINO graphs, built from its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gerund.encoders.openvino.merging import merge_tokens
from gerund.encoders.openvino.quantisation import Layer, in_int8
from gerund.encoders.openvino.runtime import ops, ov
from gerund.encoders.weights import Weights
from gerund.model.arrays import Matrix

Node = Any


@dataclass(frozen=True)
class Transformer:
    """One tower's weights and shape. Tokens are (batch, tokens, width) throughout."""

    weights: Weights
    prefix: str
    blocks: int
    heads: int
    epsilon: float
    ranges: Mapping[str, Matrix] = field(default_factory=dict)
    """Activation ranges by layer. A layer that has one runs in int8."""
    adjustments: Mapping[str, Matrix] = field(default_factory=dict)
    """What to add to a tensor: itself, or its factors under `.up` and `.down`."""

    def __getitem__(self, name: str) -> Matrix:
        tensor = self.weights[f"{self.prefix}.{name}"]
        if (up := self.adjustments.get(f"{name}.up")) is not None:
            return tensor + up.astype(np.float32) @ self.adjustments[f"{name}.down"]
        return tensor + self.adjustments[name] if name in self.adjustments else tensor

    def norm(self, tokens: Node, name: str) -> Node:
        centred = ops.mvn(tokens, np.array([-1]), True, self.epsilon, "inside_sqrt")
        return ops.add(ops.multiply(centred, self[f"{name}.weight"]), self[f"{name}.bias"])

    def linear(self, tokens: Node, name: str, ranges_of: str | None = None) -> Node:
        if (ranges_of or name) in self.ranges:
            return in_int8(tokens, self._layer(name, ranges_of))
        return affine(tokens, self[f"{name}.weight"], self[f"{name}.bias"])

    def attend(
        self, tokens: Node, block: str, sizes: Node | None = None, last_only: bool = False
    ) -> tuple[Node, Node, Node]:
        """Tokens after self-attention, with its keys and weights. A token counts `sizes` times."""
        normed = self.norm(tokens, f"{block}.layer_norm1")
        layer = f"{block}.self_attn"
        queries = last_token(normed) if last_only else normed
        parts = [
            self.linear(source, f"{layer}.{part}_proj", ranges_of=f"{layer}.q_proj")
            for part, source in zip("qkv", (queries, normed, normed), strict=True)
        ]
        swap = np.array([0, 2, 1, 3])
        by_head = np.array([0, 0, self.heads, -1])
        query, key, value = (ops.transpose(ops.reshape(x, by_head, True), swap) for x in parts)
        scale = np.float32(key.get_output_partial_shape(0)[3].get_length() ** -0.5)
        logits = ops.multiply(ops.matmul(query, key, False, True), scale)
        attention = ops.softmax(_counting(logits, sizes), 3)
        mixed = ops.transpose(ops.matmul(attention, value, False, False), swap)
        joined = ops.reshape(mixed, np.array([0, 0, -1]), True)
        skip = last_token(tokens) if last_only else tokens
        return ops.add(self.linear(joined, f"{layer}.out_proj"), skip), parts[1], attention

    def feed_forward(self, tokens: Node, block: str, norm: str = "layer_norm2") -> Node:
        normed = self.norm(tokens, f"{block}.{norm}")
        up, down = f"{block}.mlp.fc1", f"{block}.mlp.fc2"
        if down in self.ranges:  # In one piece, so that the GELU joins the first layer's kernel.
            return ops.add(in_int8(normed, self._layer(up), self._layer(down)), tokens)
        return ops.add(self.linear(ops.gelu(self.linear(normed, up), "tanh"), down), tokens)

    def _layer(self, name: str, ranges_of: str | None = None) -> Layer:
        return Layer(self[f"{name}.weight"], self[f"{name}.bias"], self.ranges[ranges_of or name])


def affine(tokens: Node, weight: Matrix, bias: Matrix) -> Node:
    mapped = ops.constant(np.ascontiguousarray(weight), shared_memory=True)
    return ops.add(ops.matmul(tokens, mapped, False, True), bias)


def _counting(logits: Node, sizes: Node | None) -> Node:
    """Attention logits in which a merged token counts as all the patches that it stands for."""
    if sizes is None:
        return logits
    return ops.add(logits, ops.reshape(ops.log(sizes), np.array([1, -1]), False))


def last_token(tokens: Node) -> Node:
    return ops.gather(tokens, np.array([-1]), np.array(1))


def text_graph(tower: Transformer) -> Any:
    """(phrases, tokens, width) token embeddings to (phrases, 1, dim)."""
    positions = tower["embeddings.position_embedding.weight"]
    embedded = ops.parameter([-1, *positions.shape], np.float32)
    tokens = ops.add(embedded, positions)
    for number in range(tower.blocks):
        block = f"encoder.layers.{number}"
        # Only the last token is pooled, so the last block need not update the others.
        tokens, _, _ = tower.attend(tokens, block, last_only=number == tower.blocks - 1)
        tokens = tower.feed_forward(tokens, block)
    return ov.Model([tower.linear(tower.norm(tokens, "final_layer_norm"), "head")], [embedded])


def vision_graph(
    tower: Transformer, size: int, mean: Matrix, spread: Matrix, merges: Sequence[int] = ()
) -> Any:
    """One (1, size, size, 3) photo to its vector, and the pooling head's attention.

    One photo a run makes a vector independent of its neighbours, to the last bit.
    Block `n` merges `merges[n]` tokens into their likes.
    """
    pixels = ops.parameter([1, size, size, 3], np.uint8)
    tokens, sizes = _embed_patches(tower, pixels, size, mean, spread), None
    for number in range(tower.blocks):
        block = f"encoder.layers.{number}"
        tokens, keys, attention = tower.attend(tokens, block, sizes)
        if number < len(merges) and merges[number]:
            tokens, sizes = merge_tokens(tokens, keys, attention, sizes, merges[number])
        tokens = tower.feed_forward(tokens, block)
    pooled, attention = _pool(tower, tower.norm(tokens, "post_layernorm"), sizes)
    return ov.Model([tower.feed_forward(pooled, "head", "layernorm"), attention], [pixels])


def _embed_patches(
    tower: Transformer, pixels: Node, size: int, mean: Matrix, spread: Matrix
) -> Node:
    kernel = tower["embeddings.patch_embedding.weight"].transpose(0, 2, 3, 1) / (255 * spread)
    width, side = kernel.shape[:2]
    grid = size // side
    if size % side:  # As in the model's own convolution, the last few pixels belong to no patch.
        pixels = ops.slice(pixels, *map(np.array, ([0, 0], [grid * side] * 2, [1, 1], [1, 2])))
    rows = ops.reshape(pixels, np.array([grid, side, grid, side * 3]), False)
    patches = ops.reshape(
        ops.transpose(rows, np.array([0, 2, 1, 3])), np.array([1, grid**2, -1]), False
    )
    centred = ops.subtract(ops.convert(patches, np.float32), np.tile(255 * mean, side * side))
    offset = (
        tower["embeddings.patch_embedding.bias"] + tower["embeddings.position_embedding.weight"]
    )
    return affine(centred, kernel.reshape(width, -1), offset[None])


def _pool(tower: Transformer, tokens: Node, sizes: Node | None) -> tuple[Node, Node]:
    """Attention from one learned query. It is constant, so no token needs a key or a value."""
    to_query, to_key, to_value = np.split(tower["head.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(tower["head.attention.in_proj_bias"], 3)
    width = len(value_bias)
    query = (to_query @ tower["head.probe"].ravel() + query_bias).reshape(tower.heads, -1)
    probes = np.einsum("hd,hdw->hw", query, to_key.reshape(tower.heads, -1, width))
    logits = ops.matmul(probes[None] * np.float32(query.shape[1] ** -0.5), tokens, False, True)
    attention = ops.softmax(_counting(logits, sizes), 2)  # (1, heads, tokens)
    mixed = ops.reshape(
        ops.matmul(attention, tokens, False, False), np.array([-1, 1, width]), False
    )
    values = ops.matmul(mixed, to_value.reshape(tower.heads, -1, width), False, True)
    joined = ops.add(ops.reshape(values, np.array([1, 1, width]), False), value_bias)
    return tower.linear(joined, "head.attention.out_proj"), attention
