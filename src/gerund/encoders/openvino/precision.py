"""Choosing the quickest precision that keeps accuracy on this CPU, once."""

import logging
import os
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from gerund.encoders.openvino.compiled import compile_once, recipe_key
from gerund.encoders.openvino.graph import text_graph, vision_graph
from gerund.encoders.openvino.runtime import Tower, compile_settings, core, float_precision
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.errors import GerundError
from gerund.model.arrays import unit
from gerund.system.atomic import replacing
from gerund.system.folders import cache_folder

if TYPE_CHECKING:
    from gerund.encoders.openvino.siglip import SiglipEncoder

log = logging.getLogger("gerund")

RANGES = Path(__file__).parent / "data" / "int8-ranges.safetensors"
ADJUSTMENTS = Path(__file__).parent / "data" / "merging-adjustments.safetensors"
PROBE = Path(__file__).parent / "data" / "probe.jpg"
LEAST_COSINE = 0.98
LEAST_GAIN = 1.15
"""A coarser precision must be this much quicker to be worth its rounding."""


def text_tower(encoder: "SiglipEncoder") -> Tower:
    settings = compile_settings("fp32" if _requested() == "fp32" else float_precision())
    return Tower(core().compile_model(text_graph(encoder.transformer("text")), "CPU", settings))


def vision_tower(encoder: "SiglipEncoder") -> Tower:
    precision = chosen_precision(encoder)
    settings = compile_settings(_floats(precision), encoder.streams)
    build = partial(_vision_graph, encoder, precision)
    if precision == "int8":  # Rounding the weights takes seconds; floats are only mapped.
        return Tower(compile_once(encoder.identity, build, settings), encoder.streams)
    return Tower(core().compile_model(build(), "CPU", settings), encoder.streams)


def _floats(precision: str) -> str:
    """The type of all that is not in int8."""
    return float_precision() if precision == "int8" else precision


def _vision_graph(encoder: "SiglipEncoder", precision: str, blocks: int | None = None) -> Any:
    tower = encoder.transformer("vision")
    ranges = load_file(RANGES) if precision == "int8" else {}
    tower = replace(tower, blocks=blocks or tower.blocks, ranges=ranges)
    if encoder.fast and encoder.space == DEFAULT_SPACE:
        tower = replace(tower, adjustments=load_file(ADJUSTMENTS))
    return vision_graph(tower, encoder.size, encoder.mean, encoder.spread, encoder.merges)


def chosen_precision(encoder: "SiglipEncoder") -> str:
    """GERUND_PRECISION if set, else what was measured on this processor."""
    candidates = list(dict.fromkeys(["fp32", float_precision()]))
    if encoder.space == DEFAULT_SPACE:  # The shipped ranges suit these weights alone.
        candidates.append("int8")
    if requested := _requested():
        if requested not in candidates:
            raise GerundError(
                f"GERUND_PRECISION is '{requested}', but this processor and encoder offer "
                f"{', '.join(candidates)}. Choose one of them, or unset it."
            )
        return requested
    note = cache_folder() / "precision" / f"{recipe_key(encoder.space, candidates)}.txt"
    with suppress(OSError, ValueError):
        if (remembered := note.read_text()) in candidates:
            return remembered
    log.info("Finding the quickest precision for this processor. This happens once.")
    best = _measure(encoder, candidates)
    with suppress(GerundError), replacing(note) as scratch:
        scratch.write_text(best)
    return best


def _requested() -> str:
    return os.environ.get("GERUND_PRECISION", "").lower()


def _measure(encoder: "SiglipEncoder", candidates: list[str]) -> str:
    """Race the first two blocks, in turns so that a busy moment hurts all alike."""
    with Image.open(PROBE) as photo:
        pixels = encoder.prepare(photo)[None]
    towers = {}
    for precision in candidates:
        graph = _vision_graph(encoder, precision, blocks=2)
        try:
            compiled = core().compile_model(graph, "CPU", compile_settings(_floats(precision)))
        except RuntimeError:  # OpenVINO lacks some int8 and bf16 kernels on some processors.
            if precision == "fp32":
                raise
        else:
            towers[precision] = Tower(compiled)
    seconds = dict.fromkeys(towers, np.inf)
    vectors = {}
    for _ in range(6):
        for precision, tower in towers.items():
            # Processor time, as other programs' load must not sway a lasting choice.
            start = time.process_time()
            for _ in range(3):
                vectors[precision] = unit(tower(pixels)[0].ravel())
            seconds[precision] = min(seconds[precision], time.process_time() - start)
    best = "fp32"
    for precision in list(towers)[1:]:
        accurate = vectors[precision] @ vectors["fp32"] >= LEAST_COSINE
        if accurate and seconds[precision] * LEAST_GAIN < seconds[best]:
            best = precision
    return best
