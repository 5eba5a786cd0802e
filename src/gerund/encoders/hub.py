"""A model's files, from a folder or from the Hugging Face hub."""

import json
import logging
import os
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.system.memo import Memo

log = logging.getLogger("gerund")

DEFAULT_MODEL = "google/siglip2-base-patch16-224"
LARGE_MODEL = "google/siglip2-large-patch16-256"
REVISIONS = {
    DEFAULT_MODEL: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    LARGE_MODEL: "787800c8990e6f058423089178e718139608408c",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
}
"""The commits whose weights the shipped tables were made for."""
_WORTH_SAYING = 2_000_000  # bytes
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME")


def model_file(model: str, filename: str, role: str = "encoder") -> Path:
    """Where the file is. The network is used only for one that is not on this machine yet.

    A model that `REVISIONS` lacks stays at the commit that it was first met at. `role` is the name
    of the option that chooses the model, for messages.
    """
    if Path(model).is_dir():
        if not (Path(model) / filename).is_file():
            raise GerundError(f"The {role} folder {model} has no {filename}. Copy it in.")
        return Path(model) / filename

    revision = REVISIONS.get(model)
    # The hub's client takes 0.1 s to import, a third of a run on known photos: keep its answer.
    places = Memo("models", repr([Path.home(), *map(os.environ.get, _CACHE_VARIABLES)]))
    key = f"{model}@{revision}"
    if kept := places.find([key]):
        folder = Path(os.fsdecode(kept[key]))
        if (folder / filename).is_file():
            return folder / filename
        if folder.is_dir():
            revision = revision or folder.name
    path = _from_hub(model, filename, revision, role)
    places.keep({key: os.fsencode(path.absolute().parents[filename.count("/")])})
    return path


def model_settings(model: str, filename: str, role: str = "encoder") -> dict[str, Any]:
    path = model_file(model, filename, role)
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise GerundError(f"{path} is damaged ({error}). Delete it and get it again.") from error


def _from_hub(model: str, filename: str, revision: str | None, role: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    kept = None
    try:
        kept = hub.try_to_load_from_cache(model, filename, revision=revision)
        if isinstance(kept, str):
            return Path(kept)
        kept = hub.try_to_load_from_cache(model, filename)
        # Unlike the download, which reports a refusal as no connection, this gives the real cause.
        size = hub.get_hf_file_metadata(hub.hf_hub_url(model, filename, revision=revision)).size
        if (size or 0) >= _WORTH_SAYING and not isinstance(kept, str):
            log.info("Downloading %s of %s: %s. This happens once.", filename, model, _said(size))
        # A file that another commit shares is linked, not fetched again.
        return Path(hub.hf_hub_download(model, filename, revision=revision))
    except Exception as error:  # The client passes on its HTTP library's errors, which vary.
        if isinstance(kept, str):  # Downloaded with no pin, and now there is no way to compare.
            return Path(kept)
        raise GerundError(
            f"Cannot get {filename} of the {role} '{model}': {_cause(error)}, or give --{role} a "
            "folder that holds the model's files."
        ) from error


def _said(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _cause(error: Exception) -> str:
    """What went wrong, and the way out."""
    from huggingface_hub.errors import HfHubHTTPError

    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403):
        return (
            f"the hub refused it (HTTP {status}). The name may be wrong, the model private or "
            "gated, or a proxy in the way.\nCheck the name, or log in with `hf auth login`"
        )
    if status == 404:
        return "the hub has no such model or file (HTTP 404).\nCheck the name"
    said = str(error).strip().partition("\n")[0] or type(error).__name__
    return f"{said}\nCheck the name, the connection and the disk's free space, and run again"
