"""Several people in one photo: score crops of it, and say where each action is seen best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from gerund.answering.deciding import STRICTNESS, decide
from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.result import Region, Result
from gerund.recognizers.base import Scorer, Scores, shown_scores

Box = tuple[float, float, float, float]
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)


def windows(width: int, height: int) -> list[Box]:
    """Halves, quarters, thirds along the longer side, and the middle."""
    thirds = (3, 1) if width >= height else (1, 3)
    cells = [
        (column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)
        for columns, rows in [(2, 1), (1, 2), thirds, (2, 2)]
        for row in range(rows)
        for column in range(columns)
    ]
    return [*cells, (0.25, 0.25, 0.75, 0.75)]


def crop(image: Image.Image, box: Box) -> Image.Image:
    """At least one pixel, however small the image."""
    edges = np.multiply(box, 2 * image.size)
    left, top, right, bottom = map(int, (*np.floor(edges[:2]), *np.ceil(edges[2:])))
    return image.crop((left, top, right, bottom))


def find_regions(
    image: Image.Image,
    scorer: Scorer,
    actions: Sequence[Action],
    encoder: Encoder,
    whole: Matrix,
    *,
    top: int = 5,
    strictness: float = STRICTNESS,
) -> Result:
    """The actions present and a box for each, with no path. `whole` is the photo's own vector."""
    boxes = windows(*image.size)
    crops = encoder.encode_images(crop(image, box) for box in boxes)
    scores = scorer(np.vstack([whole, crops]))
    return decide_regions(scores, [WHOLE, *boxes], actions, top=top, strictness=strictness)


def decide_regions(
    scores: Scores,
    boxes: Sequence[Box],
    actions: Sequence[Action],
    *,
    top: int = 5,
    strictness: float = STRICTNESS,
) -> Result:
    """`scores` has a row for each box."""
    # A crop holds about one person, so an action must both be there and beat its look-alikes.
    seen = shown_scores(scores, multi=True)
    if scores.independent is not None:
        seen = seen * scores.probabilities
    best = seen.max(axis=0, keepdims=True)
    (result,) = decide(Scores(best), actions, top=top, strictness=strictness, multi=True)
    columns = {action.name: column for column, action in enumerate(actions)}
    places = seen.argmax(axis=0)
    regions = tuple(
        Region(name, float(best[0, columns[name]]), boxes[places[columns[name]]])
        for name in result.present or ()
    )
    return replace(result, regions=regions)
