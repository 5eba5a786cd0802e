"""Measure the activation ranges that let a SigLIP 2 model run in int8.

    python training/int8_ranges.py FOLDER... [--encoder NAME]

The shipped files came from the training photos of Stanford40, UCF101 and HAR15. Each layer's input
channels share out the 256 levels as in SmoothQuant (Xiao et al., 2023), but centred on their own
ranges, and with the smoothing strength and the clipping chosen per layer by the output's error.
"""

import argparse
import itertools
import random

import numpy as np
import torch
from safetensors.numpy import save_file
from transformers import SiglipVisionModel

from gerund.encoders.loading import load_encoder
from gerund.encoders.openvino.runtime import float_precision
from gerund.encoders.openvino.towers import ranges_file
from gerund.media.files import find_media
from gerund.media.photos import open_photo

LAYERS = ("self_attn.q_proj", "self_attn.out_proj", "mlp.fc1", "mlp.fc2")
STRENGTHS = (0.35, 0.5, 0.65, 0.8, 0.9, 1.0)
MARGINS = (1.0, 1.25)
"""None is under 1: clipping rare large values costs the final vector more than it seems to here."""


def levels_of(inputs, low, high):
    return ((inputs - low) / ((high - low) / 255)).round().clamp(0, 255)


def rounding_error(inputs, weight, low, high):
    """The mean squared error that rounding and clipping add to each token's outputs."""
    step = (high - low) / 255
    rounded = levels_of(inputs, low, high) * step + low
    from_inputs = (rounded - inputs).square() @ weight.square().sum(0)
    weight_step = (weight * step).abs().amax(1) / 127
    levels = ((inputs - inputs.mean(0)) / step).square().sum(1)
    return from_inputs + levels * weight_step.square().sum() / 12


def best_ranges(inputs, weight):
    """Ranges from half of the tokens, judged on the other half, then taken from all."""

    def ranges(tokens, strength, margin):
        low, high = tokens.amin(0), tokens.amax(0)
        half = (high - low).clamp_min(1e-3) / 2
        smooth = half**strength / weight.abs().amax(0).clamp_min(1e-6) ** (1 - strength)
        reach = smooth * (half / smooth).max() * margin
        # Spare levels go to the side that has the long tail.
        mean = tokens.mean(0)
        below = (mean - low) / (2 * half)
        start = torch.where(
            reach > half, low - 2 * (reach - half) * below, mean - 2 * reach * below
        )
        return start, start + 2 * reach

    fit, judge = inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]
    judge = judge[:: max(1, len(judge) // 1500)]
    extremes = torch.stack([fit.amin(0), fit.amax(0), *[fit.mean(0)] * 200])
    errors = {
        choice: rounding_error(judge, weight, *ranges(extremes, *choice)).mean().item()
        for choice in itertools.product(STRENGTHS, MARGINS)
    }
    choice = min(errors, key=errors.get)
    signal = ((judge - judge.mean(0))[::4] @ weight.T).square().sum(1).median().item()
    low, high = ranges(inputs, *choice)
    rows = [low, high, inputs.mean(0), levels_of(inputs, low, high).mean(0)]
    return torch.stack(rows), errors[choice] / signal, choice


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--photos", type=int, default=64)
    parser.add_argument("--encoder")
    options = parser.parse_args()

    encoder = load_encoder(options.encoder)
    paths = [found.path for found in find_media(options.folders) if found.kind == "photo"]
    paths = random.Random(0).sample(paths, options.photos)
    pixels = np.stack([encoder.prepare(open_photo(path, encoder.size)) for path in paths])
    scaled = torch.from_numpy((pixels / 255 - encoder.mean) / encoder.spread).float()
    model = SiglipVisionModel.from_pretrained(encoder.weights.path.parent).eval()
    table = {}

    @torch.autocast("cpu", enabled=False)
    def measure(name, module, inputs):
        weight = module.weight
        if name.endswith("q_proj"):  # Queries, keys and values share one rounded input.
            attention = model.get_submodule(name.removesuffix(".q_proj"))
            weight = torch.cat([weight, attention.k_proj.weight, attention.v_proj.weight])
        ranges, error, choice = best_ranges(inputs[0].flatten(0, 1).float(), weight)
        name = name.removeprefix("vision_model.")
        print(f"{name:40} {choice} error {error:.4f}", flush=True)
        table[name] = ranges.numpy()

    for name, module in model.named_modules():
        if "encoder.layers" in name and name.endswith(LAYERS):
            module.register_forward_pre_hook(lambda *given, name=name: measure(name, *given))
    halved = torch.autocast("cpu", enabled=float_precision() == "bf16", cache_enabled=False)
    with torch.inference_mode(), halved:
        model(pixel_values=scaled.permute(0, 3, 1, 2))
    save_file(table, ranges_file(encoder.space))


if __name__ == "__main__":
    main()
