"""From `--detector` to a detector."""

import os
from functools import lru_cache
from pathlib import Path

from gerund.encoders.hub import model_file
from gerund.encoders.weights import Weights
from gerund.errors import GerundError
from gerund.people.detecting import Detector
from gerund.people.detr.detector import FINGERPRINT, DetrDetector
from gerund.people.torch_backend import TorchDetector

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
DetectorChoice = str | os.PathLike[str] | Detector | None


def load_detector(name: DetectorChoice = None) -> Detector:
    """The detector with this hub name or in this folder. The last one stays loaded."""
    if isinstance(name, Detector):
        return name
    name = os.fspath(name or os.environ.get("GERUND_DETECTOR") or DEFAULT_DETECTOR)
    if (folder := Path(name).expanduser()).is_dir():
        name = str(folder.resolve())
    elif folder.is_absolute() or name.startswith("."):
        raise GerundError(f"The detector folder {name} does not exist. Check the path.")
    return _load(name)


@lru_cache(maxsize=1)
def _load(name: str) -> Detector:
    if name == DEFAULT_DETECTOR or Path(name).is_dir():
        weights = Weights(model_file(name, "model.safetensors", "detector"))
        if weights.fingerprint() == FINGERPRINT:
            return DetrDetector(name, weights)
    return TorchDetector(name)
