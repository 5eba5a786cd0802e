"""Whether a recognizer has learned from the very files that it is being measured on."""

import logging
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gerund.model.labelled import Labelled
from gerund.recognizers.base import Recognizer
from gerund.recognizers.examples.kernel_ridge import damped

TAUGHT = "taught"
"""The array in a recognizer's state that holds the `fingerprints` of the videos it learned from."""
SAME_PHOTO = 0.995
"""A cosine that also holds for a copy that was saved again."""
_BLOCK = 4096


def fingerprints(contents: Iterable[bytes]) -> NDArray[np.uint64]:
    """The start of each file's digest: enough to know it again, and nothing of what it shows."""
    return np.array([int.from_bytes(content[:8]) for content in contents], np.uint64)


def warn_of_own_examples(recognizer: Recognizer | None, labelled: Labelled) -> None:
    if recognizer and (count := own_examples(recognizer, labelled)):
        logging.getLogger("gerund").warning(
            "The recognizer learned from %s of these examples, or from copies, so the figures are "
            "too high. Measure it on other files.",
            f"{count:,}",
        )


def own_examples(recognizer: Recognizer, labelled: Labelled) -> int:
    """Photos are known by the vectors that a recognizer keeps, so past 2,048 some are missed."""
    arrays = recognizer.state()[1]
    videos = fingerprints({track.footage.content for track in labelled.tracks})
    known_videos = np.zeros(len(videos), bool)
    photos = labelled.stills.vectors if labelled.stills else np.zeros((0, 1), np.float32)
    known_photos = np.zeros(len(photos), bool)
    for name, array in arrays.items():  # With groups, each name has its group's prefix.
        if name.endswith(TAUGHT):
            known_videos |= np.isin(videos, array)
        elif name.endswith("nuisance"):
            centres = arrays[name.replace("nuisance", "centres")]
            for start in range(0, len(photos), _BLOCK):
                block = damped(photos[start : start + _BLOCK], array)
                known_photos[start : start + _BLOCK] |= (block @ centres.T).max(axis=1) > SAME_PHOTO
    return int(known_photos.sum() + known_videos.sum())
