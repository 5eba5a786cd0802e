"""Compiled graphs kept between runs. One that is missing, stale or damaged is built again."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gerund.encoders.openvino.runtime import core, imported, ov, processor
from gerund.errors import GerundError
from gerund.system.atomic import replacing
from gerund.system.folders import cache_folder

_HERE = Path(__file__).parent
_RECIPES = ("graph.py", "merging.py", "quantisation.py", "towers.py", "data/*.safetensors")


def recipe_key(*details: object) -> str:
    """Changes with the details, the processor, and the code and tables that make a graph."""
    recipe = hashlib.sha256(f"{processor()} {details}".encode())
    for pattern in _RECIPES:
        for source in sorted(_HERE.glob(pattern)):
            recipe.update(source.read_bytes())
    return recipe.hexdigest()[:16]


def compile_once(
    name: str, build: Callable[[], Any], settings: dict[str, Any], recipe: str = ""
) -> Any:
    """OpenVINO's own cache has no checksum, and flipped bits would end up in stored vectors.

    `recipe` must change with whatever makes the graph, other than this package's code and tables.
    """
    folder = cache_folder() / "compiled" / name
    key = recipe_key(settings["INFERENCE_PRECISION_HINT"], recipe)
    for file in folder.glob(f"{key}-*.blob"):
        with suppress(OSError, ValueError, RuntimeError):
            # The compiled graph goes on using this memory, so OpenVINO must own it.
            blob = ov.Tensor(ov.Type.u8, [file.stat().st_size])
            with file.open("rb") as opened:
                opened.readinto(blob.data)
            if file.stem == f"{key}-{zlib.crc32(blob.data):08x}":
                return imported(blob, settings)

    compiled = core().compile_model(build(), "CPU", settings)
    with suppress(OSError, GerundError):
        for stale in folder.glob("*.blob"):
            stale.unlink()
        exported = compiled.export_model().getbuffer()
        with replacing(folder / f"{key}-{zlib.crc32(exported):08x}.blob") as scratch:
            scratch.write_bytes(exported)
    return compiled
