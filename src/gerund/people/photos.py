"""The people of one photo."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from gerund.encoders.base import Encoder
from gerund.library.people import Crop, Findings, State, Trail, pack_numbers
from gerund.library.store import pack, unpack
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.people import PersonId, Track, areas, shared_areas
from gerund.people.crops import Picture
from gerund.people.detecting import MOST_PARTS, Detector, detect, largest
from gerund.people.panels import panels

FILLS = 0.8
"""From this share of the picture, a lone person's window is as good as the whole."""
CONTEXT = 0.5
"""The weight of the whole picture in the vector of a lone, large person."""
_LARGE = 0.25  # a window's share of the picture
_SLIGHT = 0.08  # a weight that is not worth encoding a panel for
_CROWD = 4  # from this many crops, a photo is worth spreading over the cores


def find_in_photo(
    picture: Picture, who: Detector | Sequence[Track], encoder: Encoder, scene: bytes | None
) -> Findings:
    """`scene` is the whole photo's packed vector."""
    names: Sequence[PersonId]
    if isinstance(who, Detector):
        boxes, parts = _detected(picture, who)
        names = range(1, len(boxes) + 1)
    else:
        boxes, names = np.array([track.boxes[0] for track in who]), [x.person for x in who]
        parts = panels(picture.image, boxes)
    kept = largest(boxes)
    vectors = _vectors(picture, boxes[kept], parts, encoder, scene) if len(kept) else ()
    trails, crops = [], []
    for row, vector in zip(kept.tolist(), vectors, strict=True):
        trails.append(Trail(row + 1, names[row], pack_numbers([0, *boxes[row]])))
        crops.append(Crop(row + 1, 0.0, None, pack_numbers(boxes[row]), pack(vector)))
    return Findings(trails, crops, State(finished=True, left_out=len(boxes) - len(kept)))


def _detected(picture: Picture, detector: Detector) -> tuple[Matrix, Matrix]:
    """The people from left to right, with those past the limit last, and the panels."""
    boxes = detect(detector, picture.image, detector.sure).boxes
    parts = panels(picture.image, boxes) if len(boxes) else boxes
    if 1 < len(parts) <= MOST_PARTS:  # A detector joins people across a seam.
        found = [detect(detector, picture.part(x, detector.size), detector.sure) for x in parts]
        boxes = np.concatenate(
            [
                np.tile(part[:2], 2) + each.boxes * np.tile(part[2:] - part[:2], 2)
                for part, each in zip(parts, found, strict=True)
            ]
        ).clip(0, 1)
    past = ~np.isin(np.arange(len(boxes)), largest(boxes))
    return boxes[np.lexsort((boxes[:, 0] + boxes[:, 2], past))], parts


def _vectors(
    picture: Picture, boxes: Matrix, parts: Matrix, encoder: Encoder, scene: bytes | None
) -> Embeddings:
    """Each person's crop, plus their panel as far as it is about them and not about a neighbour."""
    homes, sizes = shared_areas(boxes, parts).argmax(axis=1), areas(boxes)
    windows = np.array([picture.window(box, parts[x]) for box, x in zip(boxes, homes, strict=True)])
    alone, fills = sizes / np.bincount(homes, sizes)[homes], areas(windows) / areas(parts)[homes]
    context = CONTEXT * alone**2 * np.sqrt(np.minimum(fills / _LARGE, 1))
    context[context < _SLIGHT] = 0
    cropped = np.flatnonzero((alone < 1) | (fills < FILLS))
    backgrounds = {0: unpack(scene)} if scene and len(parts) == 1 else {}
    unseen = sorted({*homes[context > 0].tolist()} - backgrounds.keys())
    with picture.sharpened(windows[cropped], encoder.size):
        images = [picture.crop(parts[home], encoder.size, squashed=True) for home in unseen]
        images += [picture.crop(windows[row], encoder.size, parts[homes[row]]) for row in cropped]
    encoded = _encoded(images, encoder)
    backgrounds |= zip(unseen, encoded, strict=False)
    own = dict(zip(cropped.tolist(), encoded[len(unseen) :], strict=True))
    pairs = enumerate(zip(context, homes, strict=True))
    return unit(
        np.array([own.get(n, 0) + weight * backgrounds.get(x, 0) for n, (weight, x) in pairs])
    )


def _encoded(images: list[Image.Image], encoder: Encoder) -> list[Matrix]:
    if len(images) >= _CROWD:
        return list(encoder.encode_images(images))
    return [encoder.encode_pixels(encoder.prepare(image)[None])[0] for image in images]
