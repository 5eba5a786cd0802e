"""From `--encoder` to an encoder."""

import os
from functools import lru_cache
from pathlib import Path

from gerund.encoders.base import Encoder
from gerund.encoders.hub import DEFAULT_MODEL, model_settings
from gerund.encoders.openvino.siglip import SiglipEncoder
from gerund.encoders.torch_backend import TorchEncoder
from gerund.errors import GerundError

EncoderChoice = str | os.PathLike[str] | Encoder | None
_MULTILINGUAL_WORDS = 256_000  # SigLIP 2's vocabulary; the first SigLIP tokenizes in another way.


def load_encoder(name: EncoderChoice = None, fast: bool = False) -> Encoder:
    """The encoder with this hub name or in this folder. The last three stay loaded."""
    if isinstance(name, Encoder):
        return name
    name = os.fspath(name or os.environ.get("GERUND_ENCODER") or DEFAULT_MODEL)
    if (folder := Path(name).expanduser()).is_dir():
        name = str(folder.resolve())
    elif folder.is_absolute() or name.startswith("."):
        raise GerundError(f"The encoder folder {name} does not exist. Check the path.")
    return _load(name, fast, os.environ.get("GERUND_DEVICE"))


@lru_cache(maxsize=3)
def _load(name: str, fast: bool, device: str | None) -> Encoder:
    config = model_settings(name, "config.json")
    words = config.get("text_config", {}).get("vocab_size")
    if config.get("model_type") == "siglip" and words == _MULTILINGUAL_WORDS and not device:
        return SiglipEncoder(name, config, fast)
    if fast:
        raise GerundError("--fast works with SigLIP 2 on the CPU only. Leave it out.")
    if "text_config" in config:
        return TorchEncoder(name, config, device)

    from gerund.encoders.convnets import load_convnet

    if convnet := load_convnet(name):
        return convnet
    raise GerundError(
        f"'{name}' is not an image-text model, a ResNet or VGG-16. "
        f"Give --encoder a model like {DEFAULT_MODEL}."
    )
