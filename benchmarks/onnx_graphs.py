"""The default model for ONNX Runtime, made before the clock starts, as rclip and Immich get theirs.

    python benchmarks/onnx_graphs.py ACTIONS.txt FOLDER

ONNX Runtime's own dynamic quantisation ruins this model. The int8 graph therefore gets Gerund's
ranges and rounding, and ONNX Runtime's fused kernels for attention, GELU and integer products.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from peers import MODEL, label_vectors
from safetensors.numpy import load_file
from transformers import AutoModel

from gerund.encoders.openvino.quantisation import Layer, rounded
from gerund.encoders.openvino.towers import ranges_file
from gerund.encoders.pretrained import DEFAULT_SPACE


class Kernel(torch.autograd.Function):
    """One of ONNX Runtime's operators. The trace needs only the shape of what it gives."""

    @staticmethod
    def forward(context, name, settings, width, *inputs):
        return torch.zeros(*inputs[0].shape[:-1], width)

    @staticmethod
    def symbolic(graph, name, settings, width, *inputs):
        return graph.op(name, *inputs, **settings)


def kernel(name, *inputs, width=None, **settings):
    return Kernel.apply(name, settings, width or int(inputs[0].shape[-1]), *inputs)


class Block(torch.nn.Module):
    """A transformer block in int8. Each stretch to 0..255 is folded into the layer before it."""

    def __init__(self, block, ranges):
        super().__init__()
        self.block, self.ranges = block, ranges
        linears = [x for x in block.modules() if isinstance(x, torch.nn.Linear)]
        self.arrays = {x: (x.weight.detach().numpy(), x.bias.detach().numpy()) for x in linears}

    def forward(self, tokens, *mask, **options):
        block, attention = self.block, self.block.self_attn
        normed = self.norm(tokens, block.layer_norm1, "self_attn.q_proj")
        query, key = (
            self.linear(normed, x, "self_attn.q_proj") for x in (attention.q_proj, attention.k_proj)
        )
        value = self.linear(normed, attention.v_proj, "self_attn.q_proj", "self_attn.out_proj")
        mixed = kernel(
            "com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=attention.num_heads
        )
        tokens = tokens + self.linear(levels(mixed), attention.out_proj, "self_attn.out_proj")
        normed = self.norm(tokens, block.layer_norm2, "mlp.fc1")
        hidden = kernel("com.microsoft::FastGelu", self.linear(normed, block.mlp.fc1, "mlp.fc1"))
        times, plus = self.stretch("mlp.fc2")
        return tokens + self.linear(levels(hidden * times + plus), block.mlp.fc2, "mlp.fc2")

    def stretch(self, name):
        low, high = self.ranges[name][:2]
        return torch.tensor(255 / (high - low)), torch.tensor(-255 * low / (high - low))

    def norm(self, tokens, norm, before):
        times, plus = self.stretch(before)
        weight, bias = norm.weight * times, norm.bias * times + plus
        return levels(torch.layer_norm(tokens, norm.normalized_shape, weight, bias, norm.eps))

    def linear(self, inputs, linear, name, before=None):
        whole, scale, offset = rounded(Layer(*self.arrays[linear], self.ranges[name]))
        scale, offset = torch.tensor(scale), torch.tensor(offset)
        if before:
            times, plus = self.stretch(before)
            scale, offset = scale * times, offset * times + plus
        zeros = torch.tensor(0, dtype=torch.uint8), torch.tensor(0, dtype=torch.int8)
        weights = torch.tensor(np.ascontiguousarray(whole.T, np.int8))
        given = inputs, weights, torch.tensor(1.0), scale, *zeros, offset
        return kernel("com.microsoft::MatMulIntegerToFloat", *given, width=len(whole))


def levels(values):
    return kernel("QuantizeLinear", values, torch.tensor(1.0), torch.tensor(0, dtype=torch.uint8))


class Vision(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pixels):
        return self.model(pixel_values=pixels).pooler_output


def export(model, file):
    pixels = (torch.zeros(1, 3, 224, 224),)
    torch.onnx.export(Vision(model), pixels, file, input_names=["pixels"], dynamo=False)


def main():
    labels, folder = Path(sys.argv[1]).read_text().splitlines(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_grad_enabled(False)
    model = AutoModel.from_pretrained(MODEL, attn_implementation="eager")
    np.save(folder / "labels.npy", label_vectors(model, labels))
    export(model.vision_model, folder / "fp32.onnx")

    ranges, blocks = load_file(ranges_file(DEFAULT_SPACE)), model.vision_model.encoder.layers
    for number, block in enumerate(blocks):
        prefix = f"encoder.layers.{number}."
        blocks[number] = Block(block, {x.removeprefix(prefix): ranges[x] for x in ranges})
    export(model.vision_model, folder / "int8.onnx")


if __name__ == "__main__":
    main()
