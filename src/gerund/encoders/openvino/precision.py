"""Choosing the quickest precision that keeps accuracy on this CPU, once."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gerund.encoders.openvino.compiled import recipe_key
from gerund.encoders.openvino.runtime import Tower, compile_settings, core, float_precision
from gerund.errors import GerundError
from gerund.model.arrays import unit
from gerund.system.atomic import replacing
from gerund.system.folders import cache_folder

log = logging.getLogger("gerund")

LEAST_COSINE = 0.98
LEAST_GAIN = 1.15
"""A coarser precision must be this much quicker to be worth its rounding."""

Graph = Callable[[str], Any]
"""Builds an OpenVINO model for a precision."""


def quickest_precision(
    key: str, candidates: Sequence[str], part: Graph, inputs: Any, whole: Graph | None = None
) -> str:
    """GERUND_PRECISION if set, else what was measured on this processor for the model `key`.

    `candidates` start with "fp32". They race on `part`, a quick piece of the model. fp16 can
    overflow in any layer, so it must also match fp32 on the `whole`.
    """
    candidates = list(dict.fromkeys(candidates))
    if requested := requested_precision():
        if requested not in candidates:
            raise GerundError(
                f"GERUND_PRECISION is '{requested}', but this processor and model offer "
                f"{', '.join(candidates)}. Choose one of them, or unset it."
            )
        return requested
    note = cache_folder() / "precision" / f"{recipe_key(key, candidates)}.txt"
    with suppress(OSError, ValueError):
        if (remembered := note.read_text()) in candidates:
            return remembered
    log.info("Finding the quickest precision for this processor. This happens once.")
    best = _race(_accurate(candidates, part, inputs), inputs)
    if best == "fp16" and whole and best not in _accurate(["fp32", best], whole, inputs):
        best = _race(_accurate([x for x in candidates if x != best], part, inputs), inputs)
    with suppress(GerundError), replacing(note) as scratch:
        scratch.write_text(best)
    return best


def requested_precision() -> str:
    return os.environ.get("GERUND_PRECISION", "").lower()


def floats_beside(precision: str) -> str:
    """The type of all that is not in int8."""
    return float_precision() if precision == "int8" else precision


def _accurate(candidates: Sequence[str], graph: Graph, inputs: Any) -> dict[str, Tower]:
    """The candidates that run here, and give what fp32 gives."""
    towers, vectors = {}, {}
    for precision in candidates:
        settings = compile_settings(floats_beside(precision))
        try:
            towers[precision] = Tower(core().compile_model(graph(precision), "CPU", settings))
        except RuntimeError:  # OpenVINO lacks some int8 and bf16 kernels on some processors.
            if precision == "fp32":
                raise
        else:
            vectors[precision] = unit(towers[precision](inputs)[0].ravel())
    close = {x for x, vector in vectors.items() if vector @ vectors["fp32"] >= LEAST_COSINE}
    return {x: tower for x, tower in towers.items() if x == "fp32" or x in close}


def _race(towers: dict[str, Tower], inputs: Any) -> str:
    """In turns, so that a busy moment hurts all alike."""
    seconds = dict.fromkeys(towers, np.inf)
    for _ in range(6):
        for precision, tower in towers.items():
            # Processor time, as other programs' load must not sway a lasting choice.
            start = time.process_time()
            for _ in range(3):
                tower(inputs)
            seconds[precision] = min(seconds[precision], time.process_time() - start)
    best = "fp32"
    for precision in towers:
        if seconds[precision] * LEAST_GAIN < seconds[best]:
            best = precision
    return best
