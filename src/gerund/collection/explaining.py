"""Why one of the collection's photos got its answer, in figures and in pictures."""

from typing import Literal

import numpy as np
from PIL import Image, ImageOps

from gerund.collection.browsing import file_on_disk
from gerund.collection.catalogue import NotFound
from gerund.collection.live import Collection
from gerund.explaining import heatmaps
from gerund.library.sources import as_image
from gerund.model.result import Result

Map = Literal["attention", "occlusion"]

MAP_SIZE = 1024
_GRID = 5


def explanation(collection: Collection, id: int, grid: int = 0) -> Result:
    from gerund.api.explaining import explained  # loads SciPy

    answers, path = collection.answers, file_on_disk(collection, id).path
    return explained(answers.predictions.recognition, answers.pipeline, path, 2, grid)


def painted(collection: Collection, id: int, kind: Map) -> Image.Image:
    """The photo under one of the maps that `gerund explain` draws."""
    result = explanation(collection, id, _GRID if kind == "occlusion" else 0)
    if (found := (result.explanation or {}).get(kind)) is None:
        raise NotFound(f"There is no {kind} map with this encoder and this action list.")
    photo = as_image(str(result.path), MAP_SIZE // 2)
    crops = collection.workspace.encoder.crops  # it saw only the middle
    photo = (ImageOps.fit if crops else ImageOps.contain)(photo, (MAP_SIZE, MAP_SIZE))
    if kind == "attention":
        return heatmaps.spotlight(photo, np.array(found))
    effects = np.array(found["cells"])
    return heatmaps.tinted(photo, effects, max(1.0, np.abs(effects).max()))
