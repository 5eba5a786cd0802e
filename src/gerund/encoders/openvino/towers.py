"""A SigLIP model's two towers, compiled in the precision that suits this CPU."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image
from safetensors.numpy import load_file

from gerund.encoders.openvino.compiled import compile_once
from gerund.encoders.openvino.graph import Transformer, text_graph, vision_graph
from gerund.encoders.openvino.precision import (
    floats_beside,
    quickest_precision,
    requested_precision,
)
from gerund.encoders.openvino.runtime import (
    Tower,
    compile_settings,
    core,
    float_precision,
    has_fp16,
)
from gerund.encoders.pretrained import DEFAULT_SPACE, PretrainedEncoder

DATA = Path(__file__).parent / "data"
ADJUSTMENTS = DATA / "merging-adjustments.safetensors"
MERGED_SHARE = (15 / 196,) * 11
"""What share of a photo's patches `--fast` merges in each block. A change needs a new identity."""


def ranges_file(space: str) -> Path:
    """Where a model's activation ranges are, if Gerund ships them. They suit its weights alone."""
    return DATA / f"int8-{space}.safetensors"


def transformer(encoder: PretrainedEncoder, side: str) -> Transformer:
    """The "text" or "vision" tower. The defaults are those of transformers' SiglipConfig."""
    shape = encoder.config.get(f"{side}_config", {})
    return Transformer(
        encoder.weights,
        f"{side}_model",
        shape.get("num_hidden_layers", 12),
        shape.get("num_attention_heads", 12),
        shape.get("layer_norm_eps", 1e-6),
    )


def merges(encoder: PretrainedEncoder) -> list[int]:
    """How many tokens each block merges."""
    patches = (encoder.size // encoder.config.get("vision_config", {}).get("patch_size", 16)) ** 2
    return [round(share * patches) for share in MERGED_SHARE] if encoder.fast else []


def text_tower(encoder: PretrainedEncoder) -> Tower:
    settings = compile_settings("fp32" if requested_precision() == "fp32" else float_precision())
    return Tower(core().compile_model(text_graph(transformer(encoder, "text")), "CPU", settings))


def vision_tower(encoder: PretrainedEncoder, streams: int) -> Tower:
    precision = chosen_precision(encoder)
    settings = compile_settings(floats_beside(precision), streams)
    build = partial(_vision_graph, encoder, precision)
    if precision == "int8":  # Rounding the weights takes seconds; floats are only mapped.
        return Tower(compile_once(encoder.identity, build, settings), streams)
    return Tower(core().compile_model(build(), "CPU", settings), streams)


def chosen_precision(encoder: PretrainedEncoder) -> str:
    candidates = ["fp32", float_precision()]
    candidates += ["fp16"] * has_fp16() + ["int8"] * ranges_file(encoder.space).exists()
    with Image.open(DATA / "probe.jpg") as photo:
        pixels = encoder.prepare(photo)[None]
    whole = partial(_vision_graph, encoder)
    return quickest_precision(encoder.space, candidates, partial(whole, blocks=2), pixels, whole)


def _vision_graph(encoder: PretrainedEncoder, precision: str, blocks: int | None = None) -> Any:
    tower = transformer(encoder, "vision")
    ranges = load_file(ranges_file(encoder.space)) if precision == "int8" else {}
    tower = replace(tower, blocks=min(blocks or tower.blocks, tower.blocks), ranges=ranges)
    if encoder.fast and encoder.space == DEFAULT_SPACE:
        tower = replace(tower, adjustments=load_file(ADJUSTMENTS))
    return vision_graph(tower, encoder.size, encoder.mean, encoder.spread, merges(encoder))
