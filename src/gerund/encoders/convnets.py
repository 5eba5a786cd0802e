"""The papers' encoders: ImageNet networks, which read photos and have never seen text."""

import hashlib
import json
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from gerund.encoders.base import Encoder, Pixels
from gerund.encoders.hub import model_file, model_settings
from gerund.encoders.weights import Weights
from gerund.errors import GerundError, require_extra
from gerund.model.arrays import Embeddings, unit
from gerund.system.atomic import replacing

RESNET = "microsoft/resnet-50"
TUNED_FORMAT = 1


class Convnet(Encoder):
    """A ResNet's pooled last stage, or VGG-16's fc7, of a photo squashed to 224 pixels a side."""

    batch_size = 8
    reads_text = False
    tunable = True

    def __init__(self, name: str, family: str, config: dict[str, Any]) -> None:
        if config.get("gerund_format", TUNED_FORMAT) != TUNED_FORMAT:
            raise GerundError(f"The encoder {name} is from a newer Gerund. Upgrade to use it.")
        self.name, self.family, self.config = name, family, config
        self.dimensions = config.get("hidden_sizes", [2048])[-1] if family == "resnet" else 4096
        self.weights = Weights(model_file(name, "model.safetensors"))
        digest = hashlib.sha256(f"{self.weights.fingerprint()} squashed {self.size}".encode())
        self.identity = self.space = f"{family}-{digest.hexdigest()[:16]}"
        self._running = threading.Lock()  # torch spreads one batch over the hardware by itself.

    def layers(self) -> Any:
        require_extra("torch", f"The encoder '{self.name}'")
        from gerund.encoders.convnet_layers import load_layers

        return load_layers(self.family, self.config, self.weights.path)

    def save_tuned(self, layers: Any, folder: Path) -> "Convnet":
        from safetensors.torch import save

        config = {**self.config, "gerund_format": TUNED_FORMAT}
        state = {name: tensor.cpu().contiguous() for name, tensor in layers.state_dict().items()}
        with replacing(folder / "model.safetensors") as scratch:
            scratch.write_bytes(save(state))
        with replacing(folder / "config.json") as scratch:
            scratch.write_text(json.dumps(config), encoding="utf-8")
        return Convnet(str(folder.resolve()), self.family, config)

    def encode_pixels(self, pixels: Pixels) -> Embeddings:
        with self._running:
            return unit(self._run(pixels))

    def encode_new_phrases(self, phrases: Sequence[str]) -> Embeddings:
        raise GerundError(
            f"The encoder '{self.name}' reads photos but not words. Train a recognizer for it with "
            "`gerund learn --method joint` and pass that as --recognizer, or leave out --encoder."
        )

    @cached_property
    def _run(self) -> Any:
        layers = self.layers()
        from gerund.encoders.convnet_layers import for_inference

        return for_inference(layers)


def load_convnet(name: str) -> Convnet | None:
    """The ResNet (in transformers' layout) or VGG-16 (in timm's) of this name, if it is one."""
    config = model_settings(name, "config.json")
    family = config.get("model_type") or config.get("architecture")
    return Convnet(name, family, config) if family in ("resnet", "vgg16") else None
