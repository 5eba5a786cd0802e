"""The people of one photo."""

from collections.abc import Sequence

import numpy as np

from gerund.encoders.base import Encoder
from gerund.library.people import Crop, Findings, State, Trail, pack_numbers
from gerund.library.store import pack
from gerund.model.people import Track, areas
from gerund.people.crops import Picture
from gerund.people.detecting import Detector, detect, largest

FILLS = 0.9
"""From this share of the picture, a person's window is as good as the whole."""
_CROWD = 4  # from this many people, a photo's crops are worth spreading over the cores


def detected_in(picture: Picture, detector: Detector) -> list[Track]:
    """Numbered from left to right. Those past the limit come last."""
    boxes = detect(detector, picture.image, detector.sure).boxes
    past = ~np.isin(np.arange(len(boxes)), largest(boxes))
    boxes = boxes[np.lexsort((boxes[:, 0] + boxes[:, 2], past))]
    return [Track(number, np.zeros(1), box[None]) for number, box in enumerate(boxes, 1)]


def find_in_photo(
    picture: Picture, tracks: Sequence[Track], encoder: Encoder, scene: bytes | None
) -> Findings:
    """`scene` is the whole photo's packed vector, which serves a lone person who fills it."""
    everyone = np.array([track.boxes[0] for track in tracks]).reshape(-1, 4)
    kept = largest(everyone)
    crops = [picture.crop(picture.window(box), encoder.size) for box in everyone[kept]]
    if scene and len(tracks) == 1 and areas(picture.window(everyone[0])[None])[0] >= FILLS:
        vectors = [scene]
    elif len(crops) >= _CROWD:
        vectors = list(map(pack, encoder.encode_images(crops)))
    else:
        vectors = [pack(encoder.encode_pixels(encoder.prepare(x)[None])[0]) for x in crops]
    trails, rows = [], []
    for row, vector in zip(kept.tolist(), vectors, strict=True):
        trails.append(Trail(row + 1, tracks[row].person, pack_numbers([0, *everyone[row]])))
        rows.append(Crop(row + 1, 0.0, None, pack_numbers(everyone[row]), vector))
    return Findings(trails, rows, State(finished=True, left_out=len(tracks) - len(kept)))
