"""What Gerund knows of an encoder's space before it sees an action list.

training/phrase_bank.py makes the file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.odds import log_sum_exp, softmax
from gerund.recognizers.zero_shot.vocabulary import DATA, entries, glossary
from gerund.recognizers.zero_shot.wording import DESCRIBED, TEMPLATES, encode_actions, phrase
from gerund.system.progress import Progress, silent

FILE = "phrase_bank.safetensors"
DESCRIPTION_SHARE = 0.35
MATCH_SHARPNESS, LEAST_MATCH = 12, 0.7
TRANSLATION_SHARE, TRANSLATION_SHARPNESS, LEAST_TRANSLATION = 0.6, 40, 0.45
WITHIN_SHARE = 0.5
HUB_SHARPNESS, HUB_WEIGHT = 40, 0.35


@dataclass(frozen=True)
class Prototypes:
    """A linear score for each of some actions, on the scale of a cosine."""

    vectors: Embeddings
    offsets: Matrix
    meanings: Embeddings
    """The vectors without what all actions share, for comparing one action with another."""
    human: NDArray[np.bool_]
    """Whether each needs a person in the photo."""

    def __call__(self, photos: Embeddings) -> Matrix:
        return photos @ self.vectors.T + self.offsets

    def __getitem__(self, rows: np.ndarray) -> "Prototypes":
        return Prototypes(
            self.vectors[rows], self.offsets[rows], self.meanings[rows], self.human[rows]
        )


@dataclass(frozen=True)
class PhraseBank:
    names: Embeddings
    """(glossary, dim): each entry's name."""
    descriptions: Embeddings
    """(glossary, dim): what each entry looks like."""
    scenery: Embeddings
    """(scenes, dim): places, animals and things."""
    reference: Embeddings
    """(clusters, dim): the centres of a fixed set of everyday photos."""
    nuisance: Matrix
    """(rank, dim): the ways in which photos of one action differ, each scaled by its damping."""
    person: Matrix
    """(dim,): the way that a phrase moves when a person is added to it."""
    foreign: Matrix
    """(dim + 1,): the weights and bias of the log odds that a name is not in English."""
    within: Matrix | None = None
    """(rank, dim + 1): as `nuisance`, from labelled photos. Last, the mean photo along each."""

    def prototypes(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Prototypes:
        names = self._names(actions, encoder, progress)
        looks = self.borrowed_descriptions(names)
        if own := [row for row, action in enumerate(actions) if action.description]:
            described = encode_actions([actions[i] for i in own], [DESCRIBED], encoder, progress)
            looks[own] = described
        return self.corrected(blend(names, looks), np.array([*map(needs_a_person, actions)]))

    @cached_property
    def background(self) -> Prototypes:
        """The glossary's actions, then the scenery."""
        texts = np.vstack([blend(self.names, self.descriptions), self.scenery])
        return self.corrected(texts, np.arange(len(texts)) < len(self.names))

    @cached_property
    def centre(self) -> Matrix:
        return blend(self.names, self.descriptions).mean(axis=0)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each glossary entry's row, by its phrase."""
        return {phrase("{}", entry): row for row, entry in enumerate(glossary())}

    def _names(self, actions: Sequence[Action], encoder: Encoder, progress: Progress) -> Embeddings:
        """Only names that the glossary lacks go through the text model."""
        rows = np.array([self.rows.get(phrase("{}", action), -1) for action in actions])
        names = self.names[rows]
        if new := [action for action, row in zip(actions, rows, strict=True) if row < 0]:
            names[rows < 0] = self.in_english(encode_actions(new, TEMPLATES, encoder, progress))
        return names

    def in_english(self, names: Embeddings) -> Embeddings:
        """Names in other languages match photos weakly, so move them toward their entries."""
        shares = self._matches(names, TRANSLATION_SHARPNESS, LEAST_TRANSLATION)
        english = shares[:, :-1] @ self.names + shares[:, -1:] * names
        foreign = names @ self.foreign[:-1] + self.foreign[-1] > 0
        return np.where(
            foreign[:, None], unit(names + TRANSLATION_SHARE * (english - names)), names
        )

    def borrowed_descriptions(self, names: Embeddings) -> Embeddings:
        """The descriptions of the entries that mean the same as each name."""
        shares = self._matches(names, MATCH_SHARPNESS, LEAST_MATCH)
        # An unmatched name moves as the average name does, or it would lose to described ones.
        undescribed = names + self.descriptions.mean(axis=0) - self.names.mean(axis=0)
        return unit(shares[:, :-1] @ self.descriptions + shares[:, -1:] * undescribed)

    def _matches(self, names: Embeddings, sharpness: float, least: float) -> Matrix:
        """(names, glossary + 1): the chance that a name means each entry, and last, none."""
        centre = self.names.mean(axis=0)
        likeness = unit(names - centre) @ unit(self.names - centre).T
        no_match = np.full((len(names), 1), least, np.float32)
        return softmax(sharpness * np.hstack([likeness, no_match]))

    def corrected(self, texts: Embeddings, human: NDArray[np.bool_]) -> Prototypes:
        """Damp what varies within an action, and mark down hubs, which are near many photos."""
        meanings = texts - self.centre
        vectors = unit(texts - meanings @ self.nuisance.T @ self.nuisance)
        hubness = log_sum_exp(HUB_SHARPNESS * vectors @ self.reference.T) / HUB_SHARPNESS
        return Prototypes(vectors, -HUB_WEIGHT * hubness, unit(meanings), human)

    def steadied(self, listed: Prototypes) -> Prototypes:
        """Also damp what varies among photos that have the same label."""
        if self.within is None:
            return listed
        usual = self.background.vectors[self.background.human].mean(axis=0)
        moves = WITHIN_SHARE * (listed.vectors - usual) @ self.within[:, :-1].T @ self.within
        return replace(
            listed, vectors=listed.vectors - moves[:, :-1], offsets=listed.offsets + moves[:, -1]
        )


def blend(names: Embeddings, descriptions: Embeddings) -> Embeddings:
    return unit((1 - DESCRIPTION_SHARE) * names + DESCRIPTION_SHARE * descriptions)


def needs_a_person(action: Action) -> bool:
    """All do but those that start with a piece of scenery, such as "dog running" or "a sunset"."""
    return _subject(action.words).removesuffix("s") not in _scenery_words()


def _subject(words: str) -> str:
    return next((word for word in words.split() if word not in ("a", "an", "the")), "")


@cache
def phrase_bank(space: str) -> PhraseBank | None:
    """None for a space that has none."""
    arrays = shipped_arrays(space, FILE)
    return PhraseBank(**arrays) if arrays else None


def shipped_arrays(space: str, filename: str) -> dict[str, Matrix]:
    path = DATA / space / filename
    stored = load_file(path) if path.is_file() else {}
    return {name: array.astype(np.float32) for name, array in stored.items()}


@cache
def _scenery_words() -> set[str]:
    scenes = [scene.words for scene in entries("scenery.txt")]
    words = {word for scene in scenes for word in (_subject(scene), scene.split()[-1])}
    return {word.removesuffix("s") for word in words if not word.endswith("ing")} | {"no", "nobody"}
