"""How well a frame matches each action, given where it was filmed.

The bare word "running" means a road and sports clothes, so a runner in a hallway matches it badly.
"A person is running in a hallway" against "... walking in a hallway" asks about the action alone.
Reading every action in every place would be slow, so a bilinear model predicts those phrases'
vectors from a few of them. training/places.py makes the file.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.odds import softmax
from gerund.recognizers.zero_shot.calibration import SCALE
from gerund.recognizers.zero_shot.phrase_bank import blend, shipped_arrays
from gerund.recognizers.zero_shot.wording import phrase
from gerund.system.progress import Progress, silent

FILE = "places.safetensors"
ANCHORS = ("in a room", "in a street", "in a park", "in a movie")
"""The places in which each action is really read."""
PLAIN = ("standing", "sitting", "lying down", "walking", "falling down")
"""What someone does who is doing nothing else."""
SHARPNESS = 0.75


def read_in(
    places: Sequence[str], actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
) -> Matrix:
    """(actions, places, dim)"""

    def read(doing: str, some: Sequence[Action]) -> Embeddings:
        phrases = [phrase(f"a person is {doing} {at}.", x) for x in some for at in places]
        return encoder.encode_phrases(phrases, progress).reshape(len(some), len(places), -1)

    vectors = read("{}", actions)
    if own := [row for row, action in enumerate(actions) if action.description]:
        vectors[own] = blend(vectors[own], read("{}, {},", [actions[row] for row in own]))
    return vectors


@dataclass(frozen=True)
class Places:
    usual: Matrix
    """(places, dim): the average action in each place."""
    centre: Matrix
    """(anchors, dim): the same, in the anchors."""
    mixes: Matrix
    """(places, anchors)"""
    down: Matrix
    """(rank, dim): from an action to the ways in which a place can change it."""
    gates: Matrix
    """(places, rank): how much each place changes it in each way."""
    up: Matrix
    """(rank, dim): where each change leads."""
    postures: Matrix
    """(postures, anchors, dim): `PLAIN`, as `read_in` gives them."""
    glossary: Matrix
    tree: Matrix
    """(entries, dim): each one's mean over the anchors, less the centre."""

    def shares(self, frames: Embeddings) -> Matrix:
        """(frames, places): where each frame is."""
        return softmax(SHARPNESS * SCALE * frames @ self.usual.T)


@cache
def places() -> Places:
    """Of the default encoder."""
    return Places(**shipped_arrays(DEFAULT_SPACE, FILE))


class Placed:
    """Some actions, ready to be matched in any place."""

    def __init__(self, read: Matrix) -> None:
        """`read` is as `read_in` gives it."""
        own = read - places().centre
        self._anchors = np.ascontiguousarray(own.transpose(1, 2, 0))
        means = own.mean(axis=1)
        self._codes, self.meanings = places().down @ means.T, unit(means)

    @classmethod
    def of_means(cls, means: Matrix) -> Self:
        """For a shipped list."""
        return cls(means[:, None] + places().centre)

    def here(self, frames: Embeddings) -> tuple[Matrix, Matrix]:
        """The matches where each frame is, and how much of them comes from naming that place."""
        shares = places().shares(frames)
        matches = self(frames, shares)
        return matches, matches - self(frames, np.full_like(shares, 1 / shares.shape[1]))

    def __call__(self, frames: Embeddings, shares: Matrix) -> Matrix:
        """(frames, actions): above the average action's match, over these shares of the places."""
        model = places()
        mixed = zip((shares @ model.mixes).T, self._anchors, strict=True)
        alike = sum(share[:, None] * (frames @ anchor) for share, anchor in mixed)
        return SCALE * (alike + ((frames @ model.up.T) * (shares @ model.gates)) @ self._codes)
