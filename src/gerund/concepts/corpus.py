"""Captioned photos, parsed and encoded."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gerund.concepts.extraction import Concept, Mention
from gerund.concepts.visualness import Rows
from gerund.model.arrays import Embeddings, Matrix

_BARE_SHARE = 0.3
_LIGHT = {
    "go",
    "come",
    "get",
    "do",
    "make",
    "take",
    "move",
    "participate",
    "engage",
    "emerge",
    "stick",
}
"""Verbs that name no action of their own."""


@dataclass(frozen=True)
class Corpus:
    folder: Path
    photos: list[str]
    """Relative to the folder, with forward slashes."""
    vectors: Embeddings
    captions: list[tuple[int, tuple[Mention, ...]]]
    """Each caption's photo, by its row, and what the caption says that people do."""
    texts: list[str]
    """The same captions as written."""

    @cached_property
    def concepts(self) -> dict[Concept, Rows]:
        """Each concept's photos, the commonest concept first.

        "Swim in lake" also counts for the bare "swim", which gathers what is too rare alone. A
        verb that mostly takes an object ("hold") says nothing bare, so it has no bare concept.
        """
        uses = Counter((m.concept.verb, m.transitive) for _, said in self.captions for m in said)

        def says_something(concept: Concept) -> bool:
            bare, full = uses[concept.verb, False], uses[concept.verb, True]
            stands_alone = bare >= _BARE_SHARE * (bare + full) and concept.name not in _LIGHT
            return bool(concept.object) or stands_alone

        found = [
            (concept, np.array(sorted({self.captions[caption][0] for caption in captions})))
            for concept, captions in self._captions.items()
            if says_something(concept)
        ]
        return dict(sorted(found, key=lambda pair: (-len(pair[1]), pair[0])))

    @cached_property
    def mentions(self) -> dict[Concept, list[Mention]]:
        found = defaultdict(list)
        for _, mentions in self.captions:
            for mention in mentions:
                found[mention.concept].append(mention)
        return found

    @cached_property
    def caption_counts(self) -> Rows:
        return np.bincount([row for row, _ in self.captions], minlength=len(self.photos))

    def share_saying(self, concepts: Collection[Concept]) -> Matrix:
        """(photos,): 1 where half a photo's captions or more have one of the concepts."""
        captions = {caption for concept in concepts for caption in self._captions[concept]}
        rows = np.array([self.captions[caption][0] for caption in captions], np.intp)
        return np.minimum(
            2 * np.bincount(rows, minlength=len(self.photos)) / self.caption_counts, 1
        )

    @cached_property
    def _captions(self) -> dict[Concept, list[int]]:
        found = defaultdict(list)
        for caption, (_, mentions) in enumerate(self.captions):
            for mention in mentions:
                if mention.concept.object or not mention.transitive:
                    found[mention.concept].append(caption)
                if mention.concept.object and not mention.transitive:
                    found[Concept(mention.concept.verb)].append(caption)
        return found

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {photo: row for row, photo in enumerate(self.photos)}

    def rows(self, photos: tuple[str, ...]) -> Rows:
        return np.array([self._rows[photo] for photo in photos], np.intp)
