"""Any object detector that transformers runs, on a CPU or a GPU."""

import os
import threading
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from gerund.encoders.hub import model_file, model_settings
from gerund.encoders.torch_backend import torch_device
from gerund.encoders.weights import Weights
from gerund.errors import GerundError, require_extra
from gerund.people.detecting import Detected, Detector

_PEOPLE = {"person", "people", "human", "pedestrian", "man", "woman", "boy", "girl", "child"}
_SOFTMAX = {"detr", "yolos", "table-transformer"}
"""These models' scores run much higher than those of models that judge each class alone."""


class TorchDetector(Detector):
    size = 800

    def __init__(self, name: str) -> None:
        require_extra("torch", f"The detector '{name}'")
        config = model_settings(name, "config.json", "detector")
        labels = config.get("id2label", {})
        self._classes = [int(x) for x, label in labels.items() if label.lower() in _PEOPLE]
        if not self._classes:
            raise GerundError(
                f"'{name}' has no class named person. Give --detector an object detector that has."
            )
        model_settings(name, "preprocessor_config.json", "detector")
        weights = Weights(model_file(name, "model.safetensors", "detector"))
        self.name, self._folder = name, weights.path.parent
        self.identity = f"{config.get('model_type')}-{weights.fingerprint()[:16]}"
        self.sure, self.possible = (
            (0.8, 0.3) if config.get("model_type") in _SOFTMAX else (0.5, 0.2)
        )
        self._running = threading.Lock()  # torch spreads one picture over the hardware by itself.

    def candidates(self, image: Image.Image) -> Detected:
        import torch

        with self._running, torch.inference_mode():
            processor, model = self._loaded
            outputs = model(**processor(images=image, return_tensors="pt").to(model.device))
            (found,) = processor.post_process_object_detection(
                outputs, threshold=self.possible, target_sizes=[(1, 1)]
            )
        boxes, scores, labels = (found[x].cpu().numpy() for x in ("boxes", "scores", "labels"))
        return Detected(boxes, scores).only(np.isin(labels, self._classes))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForObjectDetection
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        try:
            processor = AutoImageProcessor.from_pretrained(self._folder, trust_remote_code=False)
            model = AutoModelForObjectDetection.from_pretrained(
                self._folder, use_safetensors=True, trust_remote_code=False
            )
        except (ImportError, ValueError, OSError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise GerundError(
                f"transformers cannot load the detector '{self.name}': {cause}"
            ) from error
        return processor, model.to(torch_device(os.environ.get("GERUND_DEVICE"))).eval()
