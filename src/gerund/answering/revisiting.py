"""Another encoder's vectors for rows that have been seen once: stored, or made from the pixels."""

import logging
import os
import struct
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gerund.encoders.base import Encoder
from gerund.errors import UnreadableFile
from gerund.library.second_looks import View, keep_view, stored_view
from gerund.library.sources import as_image
from gerund.library.store import Library, Stamp, as_vectors, current_stamp, pack
from gerund.model.arrays import Embeddings, Mask
from gerund.model.observations import SCENE, Observations
from gerund.people import crops
from gerund.system.progress import Progress, silent
from gerund.system.threads import map_in_order

log = logging.getLogger("gerund")

_INTO_A_STRETCH = 0.25  # seconds: about where the first look took its frame
_WIDEST = 4  # times its height, for a frame that must still give the encoder all its rows
_WORTH_SHOWING = 32


@dataclass(frozen=True)
class Revisitor:
    library: Library
    encoder: Encoder
    progress: Progress = silent

    def __call__(self, seen: Observations) -> tuple[Mask, Embeddings]:
        """Which rows could be seen again, and their vectors. A file may be gone by now."""
        encoder_id = self.library.encoder_id(self.encoder)
        views = [_view(seen, row) for row in range(len(seen))]
        packed = [stored_view(self.library, encoder_id, x) if x.digest else None for x in views]
        new = [row for row, x in enumerate(packed) if not x and seen.sources[row] is not None]
        progress = self.progress if len(new) >= _WORTH_SHOWING else silent
        encoded = map_in_order(partial(self._encode, seen), new, self.encoder.workers)
        for done, (row, outcome) in enumerate(zip(new, encoded, strict=True), 1):
            stamp, vector = outcome or (None, None)
            if vector and stamp and self._still_holds(seen.sources[row], stamp, views[row].digest):
                keep_view(self.library, encoder_id, views[row], vector)
            elif stamp or not vector:
                log.warning("%s cannot be read again, so gets no second look.", seen.sources[row])
                vector = None
            packed[row] = vector
            progress("Looking again", done, len(new))
        return np.array(list(map(bool, packed)), bool), as_vectors([x for x in packed if x])

    def _encode(self, seen: Observations, row: int) -> tuple[Stamp | None, bytes] | None:
        """The packed vector, and the file's stamp once it has been read."""
        try:
            image = _pixels(seen, row, self.encoder.size)
            stamp = current_stamp(seen.sources[row]) if seen.contents[row] else None
        except (OSError, UnreadableFile):
            return None
        return stamp, pack(self.encoder.encode_pixels(self.encoder.prepare(image)[None])[0])

    def _still_holds(self, path: Any, stamp: Stamp, digest: bytes) -> bool:
        """Else one content's vector would be stored under another's digest."""
        known = self.library.recall(0, {os.path.abspath(path): stamp})
        return [found[0] for found in known.values()] == [digest]


def _view(seen: Observations, row: int) -> View:
    if seen.subjects[row] == SCENE and not seen.stops[row]:
        return View(seen.contents[row])
    part = struct.pack("<5dH", _moment(seen, row), *seen.boxes[row], crops.VERSION)
    return View(seen.contents[row], part)


def _moment(seen: Observations, row: int) -> float:
    return float(min(seen.starts[row] + _INTO_A_STRETCH, (seen.starts[row] + seen.stops[row]) / 2))


def _pixels(seen: Observations, row: int, size: int) -> Image.Image:
    def decode(side: int) -> Image.Image:
        if not seen.stops[row]:
            return as_image(seen.sources[row], side)
        from gerund.media.video import frame_at  # loads FFmpeg

        return frame_at(Path(seen.sources[row]), _moment(seen, row), _WIDEST * side)

    if seen.subjects[row] == SCENE:
        return decode(size)
    picture = crops.Picture(decode, size)
    return picture.crop(picture.window(seen.boxes[row]), size)
