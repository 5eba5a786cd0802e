"""Tune a few parameters so that `--fast` gives vectors closer to the whole model's.

    python training/merging_adjustments.py FOLDER...

The shipped file came from one pass over the training photos of Flickr8k, Stanford40, UCF101 and
HAR15. It uses no labels: the targets are the whole model's vectors, from the library. It trains
every bias and norm, and a low-rank change to the attention's values and output.
"""

import argparse
import random

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional
from transformers import SiglipVisionModel

from gerund.encoders.loading import load_encoder
from gerund.encoders.openvino.runtime import float_precision
from gerund.encoders.openvino.towers import ADJUSTMENTS, merges
from gerund.library.workspace import Workspace
from gerund.media.photos import open_photo
from gerund.system.threads import batches

RANK = 16
BATCH = 6


def merge(tokens, keys, attention, sizes, count):
    """`gerund.encoders.openvino.merging.merge_tokens`, for a batch and with gradients."""
    with torch.no_grad():
        looks = functional.normalize(keys.float(), dim=-1)
        notice = (sizes[:, None] @ attention.mean(1))[:, 0]
        even, odd = notice[:, ::2, None], notice[:, None, 1::2]
        cost = (1 - looks[:, ::2] @ looks[:, 1::2].mT) * (even * odd / (even + odd)).sqrt()
        least, partner = cost.min(-1)
        rank, odds = least.argsort(1).argsort(1), tokens.shape[1] // 2
        places = torch.empty(sizes.shape, dtype=torch.long)
        places[:, 1::2] = torch.arange(odds)
        places[:, ::2] = torch.where(rank < count, partner, rank - count + odds)
        shares = functional.one_hot(places, tokens.shape[1] - count).mT * sizes[:, None]
        sizes = shares.sum(-1)
    return shares / sizes[..., None] @ tokens, sizes


class Student:
    def __init__(self, encoder):
        self.merges = merges(encoder)
        self.model = SiglipVisionModel.from_pretrained(encoder.weights.path.parent).eval()
        self.model.requires_grad_(False)
        self.names = {module: name for name, module in self.model.named_modules()}
        self.start = {
            name: value.clone()
            for name, value in self.model.named_parameters()
            if value.ndim == 1 and not name.startswith(("head.attention", "embeddings"))
        }
        self.vectors = {x: self.model.get_parameter(x).requires_grad_() for x in self.start}
        self.factors = {
            name: (
                torch.zeros(module.out_features, RANK, requires_grad=True),
                (torch.randn(RANK, module.in_features) / module.in_features**0.5).requires_grad_(),
            )
            for module, name in self.names.items()
            if name.endswith(("self_attn.v_proj", "self_attn.out_proj"))
        }
        self.dtype = torch.bfloat16 if float_precision() == "bf16" else torch.float32
        for module in self.model.encoder.modules():
            if isinstance(module, torch.nn.Linear):
                module.weight.data = module.weight.data.to(self.dtype)

    def linear(self, module, inputs):
        inputs = inputs.to(self.dtype)
        outputs = functional.linear(inputs, module.weight, module.bias.to(self.dtype))
        if factors := self.factors.get(self.names[module]):
            up, down = (factor.to(self.dtype) for factor in factors)
            outputs = outputs + inputs @ down.T @ up.T
        return outputs

    def __call__(self, pixels):
        tokens = self.model.embeddings(pixels)
        sizes = torch.ones(tokens.shape[:2])
        for block, count in zip(self.model.encoder.layers, [*self.merges, 0], strict=True):
            normed, layer = block.layer_norm1(tokens), block.self_attn
            parts = [self.linear(x, normed) for x in (layer.q_proj, layer.k_proj, layer.v_proj)]
            query, key, value = (
                x.unflatten(-1, (layer.num_heads, -1)).transpose(1, 2) for x in parts
            )
            attention = (query @ key.mT * layer.scale + sizes.log()[:, None, None]).softmax(-1)
            mixed = (attention.to(self.dtype) @ value).transpose(1, 2).flatten(2)
            tokens = tokens + self.linear(layer.out_proj, mixed)
            if count:
                tokens, sizes = merge(tokens, parts[1], attention, sizes, count)
            hidden = self.linear(block.mlp.fc1, block.layer_norm2(tokens))
            tokens = tokens + self.linear(
                block.mlp.fc2, functional.gelu(hidden, approximate="tanh")
            )
        head, tokens = self.model.head, self.model.post_layernorm(tokens)
        probe = head.probe.expand(len(tokens), 1, -1)
        pooled, _ = head.attention(probe, tokens, tokens, key_padding_mask=sizes.log())
        return (pooled + head.mlp(head.layernorm(pooled)))[:, 0]

    def adjustments(self):
        table = {name: value - self.start[name] for name, value in self.vectors.items()}
        for name, (up, down) in self.factors.items():
            table |= {f"{name}.weight.up": up, f"{name}.weight.down": down}
        return {
            name.removeprefix("vision_model."): x.detach().half().numpy()
            for name, x in table.items()
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    entries = [x for x in Workspace().entries(parser.parse_args().folders) if x.packed]
    random.Random(0).shuffle(entries)
    torch.manual_seed(0)
    encoder = load_encoder(fast=True)
    student = Student(encoder)
    factors = [factor for pair in student.factors.values() for factor in pair]
    optimiser = torch.optim.Adam([{"params": factors}, {"params": student.vectors.values()}])
    steps = list(batches(entries, BATCH))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [6e-4, 6e-4],
        len(steps),
        pct_start=0.08,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    cosines = []
    for batch in steps:
        pixels = np.stack([encoder.prepare(open_photo(x.path, encoder.size)) for x in batch])
        scaled = torch.from_numpy((pixels / 255 - encoder.mean) / encoder.spread).float()
        targets = torch.from_numpy(np.stack([x.vector for x in batch]))
        cosine = functional.cosine_similarity(student(scaled.permute(0, 3, 1, 2)), targets).mean()
        optimiser.zero_grad()
        (-cosine).backward()
        optimiser.step()
        schedule.step()
        cosines.append(cosine.item())
        if len(cosines) % 20 == 0:
            print(f"step {len(cosines)} of {len(steps)}: {np.mean(cosines[-20:]):.4f}", flush=True)
    save_file(student.adjustments(), ADJUSTMENTS)


if __name__ == "__main__":
    main()
