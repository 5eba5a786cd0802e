"""A model's files, from a folder or from the Hugging Face hub."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from gerund.errors import GerundError

log = logging.getLogger("gerund")


def model_file(model: str, filename: str) -> Path:
    """Where the file is. The network is used only for one that is not on this machine yet."""
    if Path(model).is_dir():
        if not (Path(model) / filename).is_file():
            raise GerundError(f"The encoder folder {model} has no {filename}. Copy it in.")
        return Path(model) / filename

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if kept := _downloaded(model, filename):
        return kept
    from huggingface_hub import hf_hub_download

    try:
        log.info("Downloading %s of %s. This happens once.", filename, model)
        return Path(hf_hub_download(model, filename))
    except Exception as error:  # The client passes on its HTTP library's errors, which vary.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise GerundError(
            f"Cannot get {filename} of the encoder '{model}': {cause}\n"
            "Check the name and the connection and run again, or give --encoder a folder that "
            "holds the model's files."
        ) from error


def _downloaded(model: str, filename: str) -> Path | None:
    """By the cache's documented layout. The client's own look-up takes 0.1 s to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    with suppress(OSError, ValueError):
        file = folder / "snapshots" / (folder / "refs" / "main").read_text() / filename
        return file if file.is_file() else None
    return None


def model_settings(model: str, filename: str) -> dict[str, Any]:
    path = model_file(model, filename)
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise GerundError(f"{path} is damaged ({error}). Delete it and get it again.") from error
