"""An image-text model in the hub's layout: its identity, and how it wants photos."""

import hashlib
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from gerund.encoders.base import Encoder, Pixels
from gerund.encoders.hub import model_file, model_settings
from gerund.encoders.weights import Weights
from gerund.errors import GerundError

DEFAULT_SPACE = "siglip-597cc616173e1dbd"
"""The default model's `space`, which every shipped table and weight belongs to."""


class PretrainedEncoder(Encoder):
    """What both backends share, so that they agree on a model's identity."""

    def __init__(self, name: str, config: dict[str, Any]) -> None:
        self.name, self.config, self.family = name, config, config["model_type"]
        settings = model_settings(name, "preprocessor_config.json")
        self.crops = bool(settings.get("do_center_crop"))
        size = settings.get("crop_size" if self.crops else "size")
        side = size.get("height") if isinstance(size, dict) else size
        if not side:
            raise GerundError(f"The encoder '{name}' has no fixed input size, which Gerund needs.")
        self.size = side
        # SigLIP has no projection, and its configuration leaves out the base model's width.
        tower = config.get("vision_config", {})
        self.dimensions = config.get("projection_dim") or tower.get("hidden_size", 768)
        self.resample = Image.Resampling(settings.get("resample", Image.Resampling.BICUBIC))
        self.mean = np.array(settings.get("image_mean", [0.5] * 3), np.float32)
        self.spread = np.array(settings.get("image_std", [0.5] * 3), np.float32)
        self.weights = Weights(model_file(name, "model.safetensors"))
        recipe = f"{self.size} {self.crops} {self.resample.value}".encode()
        recipe += np.concatenate([self.mean, self.spread]).astype("<f4").tobytes()
        digest = hashlib.sha256(self.weights.fingerprint().encode() + recipe).hexdigest()
        self.identity = self.space = f"{self.family}-{digest[:16]}"

    def prepare(self, image: Image.Image) -> Pixels:
        square = (self.size, self.size)
        if self.crops:
            return np.asarray(ImageOps.fit(image, square, self.resample))
        return np.asarray(image.resize(square, self.resample))
