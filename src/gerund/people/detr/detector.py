"""The default detector: its weights, its precision, and pictures as it takes them."""

import hashlib
import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from gerund.encoders.weights import Weights
from gerund.model.odds import sigmoid, softmax
from gerund.people.detecting import Detected, Detector
from gerund.system.threads import usable_cores

if TYPE_CHECKING:
    from gerund.encoders.openvino.runtime import Tower

FINGERPRINT = "d71d3a500d87b10ba53645e988e3e7c5bfdd9959fdca1bb024267ee187dd9730"
"""Of the published weights, which the shipped ranges suit."""
RANGES = Path(__file__).parent / "data" / "int8-ranges.safetensors"
PERSON = 1
GRIDS = ((11, 22), (12, 20), (13, 18), (15, 15))
"""Rows and columns of 32 pixels. A picture is stretched to the nearest, as each new shape costs
OpenVINO new kernels."""
MOST_STREAMS = 16


class DetrDetector(Detector):
    identity = "detr-resnet-50/2"  # A change to what it finds needs a new number.
    size, sure, possible = 416, 0.85, 0.3

    def __init__(self, name: str, weights: Weights) -> None:
        self.name, self.weights = name, weights
        self._loading = threading.Lock()
        self._tower: Tower | None = None

    def candidates(self, image: Image.Image) -> Detected:
        classes, places = (output[0] for output in self._loaded()(inputs(prepare(image))))
        centres, sizes = np.split(sigmoid(places), 2, axis=1)
        return Detected(
            np.c_[centres - sizes / 2, centres + sizes / 2], softmax(classes)[:, PERSON]
        )

    def _loaded(self) -> "Tower":
        with self._loading:
            self._tower = self._tower or _tower(self.weights)
            return self._tower


def prepare(image: Image.Image) -> np.ndarray:
    """(height, width, 3) bytes."""
    grids = [*GRIDS, *(grid[::-1] for grid in GRIDS)]
    shape = image.height / image.width
    rows, columns = min(grids, key=lambda grid: abs(np.log(grid[0] / grid[1] / shape)))
    return np.asarray(image.resize((32 * columns, 32 * rows), Image.Resampling.BILINEAR))


def inputs(pixels: np.ndarray) -> Any:
    from gerund.people.detr.graph import positions
    from gerund.people.detr.resnet import BORDER, MEAN

    height, width, _ = pixels.shape
    row = np.tile(MEAN.round().astype(np.uint8), (1, 1, width + 2 * BORDER, 1))
    bordered = row.repeat(height + 2 * BORDER, axis=1)
    bordered[0, BORDER:-BORDER, BORDER:-BORDER] = pixels
    return [bordered, positions(height // 32, width // 32)]


def _tower(weights: Weights) -> "Tower":
    from safetensors.numpy import load_file

    from gerund.encoders.openvino.compiled import compile_once
    from gerund.encoders.openvino.precision import floats_beside, quickest_precision
    from gerund.encoders.openvino.runtime import Tower, compile_settings, float_precision
    from gerund.encoders.openvino.towers import DATA
    from gerund.people.detr.graph import detr_graph, first_stage

    def built(graph: Any, precision: str) -> Any:
        return graph(weights, load_file(RANGES) if precision == "int8" else {})

    sources = [RANGES, *(RANGES.parent.parent / name for name in ("graph.py", "resnet.py"))]
    recipe = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    with Image.open(DATA / "probe.jpg") as photo:
        probe = inputs(np.asarray(photo.resize((224, 224))))
    part, whole = partial(built, first_stage), partial(built, detr_graph)
    precision = quickest_precision(recipe, ["fp32", float_precision(), "int8"], part, probe, whole)
    streams = min(usable_cores(), MOST_STREAMS)
    settings = compile_settings(floats_beside(precision), streams)
    compiled = compile_once(f"detr-{precision}", partial(whole, precision), settings, recipe)
    return Tower(compiled, streams)
