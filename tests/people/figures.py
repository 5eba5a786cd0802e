"""Coloured blocks that stand for people, and a detector that finds them."""

import numpy as np
from media.footage import write_video
from PIL import Image
from scipy import ndimage

from gerund.library.indexing import Indexer
from gerund.library.store import Library
from gerund.media.files import find_media
from gerund.people.detecting import Detected, Detector
from gerund.people.finding import PeopleFinder

RED, GREEN, BLUE = (230, 20, 20), (20, 230, 20), (20, 20, 230)
NAMES = ("red", "green", "blue")


def drawn(*figures, size=(160, 96)):
    """A grey picture with a block for each (colour, box), the last in front."""
    image = Image.new("RGB", size, (110, 110, 110))
    for colour, box in figures:
        image.paste(colour, tuple(np.rint(np.multiply(box, size * 2)).astype(int).tolist()))
    return image


def filmed(path, seconds, figures):
    """`figures(time)` gives the blocks in view."""
    times = np.arange(0, seconds, 1 / 8)
    return write_video(path, [(time, np.asarray(drawn(*figures(time)))) for time in times])


def at(left, top=0.25):
    return (left, top, left + 0.125, top + 0.5)


def crossing(time):
    return [(RED, at(0.05 + 0.12 * time)), (BLUE, at(0.8 - 0.12 * time))]


class BlockDetector(Detector):
    name, identity, size, sure, possible = "blocks", "blocks", 96, 0.8, 0.3

    def __init__(self):
        self.seen = []

    def candidates(self, image):
        self.seen.append(image.size)
        pixels = np.asarray(image, int)
        boxes = [
            (across.start, down.start, across.stop, down.stop)
            for channel in range(3)
            for down, across in ndimage.find_objects(
                ndimage.label(3 * pixels[..., channel] - pixels.sum(axis=2) > 250)[0]
            )
        ]
        return Detected(np.reshape(boxes, (-1, 4)) / (image.size * 2), np.ones(len(boxes)))


def entries_of(paths, encoder, **options):
    """The files' entries, with their people."""
    with Library() as library:
        indexed = Indexer(library, encoder).batches(find_media(map(str, paths)))
        finder = PeopleFinder(library, encoder, **options)
        return [entry for batch in finder.batches(indexed) for entry in batch]


def colours_of(seen, encoder):
    return [NAMES[row] for row in (seen.vectors @ encoder.encode_phrases(NAMES).T).argmax(axis=1)]
