"""Matching the user's actions to a tree's nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Concept
from gerund.concepts.visualness import Rows
from gerund.concepts.words import is_thing, noun_lemma, senses, verb_lemma
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.trees import Node

THETA = 2.0
_FILLERS = {"a", "an", "the", "some", "his", "her", "their", "person", "someone", "people", "is"}
_LINKS = {
    *("in", "on", "at", "with", "for", "to", "into", "onto", "through", "over", "under", "off"),
    *("up", "down", "out", "from", "across", "along", "around", "of", "by", "behind", "near"),
}


@dataclass(frozen=True, slots=True)
class Match:
    """The nodes that an action learns from. With none, it is unmatched."""

    nodes: tuple[str, ...]
    rows: Rows


def content_words(action: Action) -> list[str]:
    return [word for word in action.words.replace("-", " ").split() if word not in _FILLERS]


def action_concept(action: Action) -> Concept:
    """A name as verb and object. "Riding a bike" and "bike riding" both give "ride bike"."""
    words = content_words(action) or action.words.split()
    verbs = [word for word in words if word.endswith("ing") and verb_lemma(word)]
    verb = next((word for word in verbs if not is_thing(word)), (verbs or words)[0])
    rest = [word for word in words if word != verb]
    link = rest[0] if rest and rest[0] in _LINKS else ""
    nouns = [word for word in rest[bool(link) :] if word not in _LINKS]
    nouns = [*nouns[-2:-1], *map(noun_lemma, nouns[-1:])]
    noun = " ".join(nouns if len(nouns) < 2 or senses(" ".join(nouns)) else nouns[-1:])
    return Concept(verb_lemma(verb) or verb, link, noun)


def match_nodes(
    actions: Sequence[Action],
    nodes: Sequence[Node],
    corpus: Corpus,
    scores: Matrix,
    theta: float = THETA,
) -> list[Match]:
    """The paper's algorithm 2, from the (photos, actions) alignment scores."""
    rows = [corpus.rows(node.images) for node in nodes]
    similarities = np.stack([scores[each].mean(0) for each in rows], axis=1)
    places = {node.name: place for place, node in enumerate(nodes)}
    matches = []
    for action, similarity in zip(actions, similarities, strict=True):
        exact, best = places.get(action_concept(action).name), int(similarity.argmax())
        # An exact node sets θ to its own similarity, which the best node always reaches.
        chosen = [exact, best] if exact is not None else [best] if similarity[best] >= theta else []
        chosen = list(dict.fromkeys(chosen))
        photos = np.unique(np.concatenate([rows[0][:0], *(rows[place] for place in chosen)]))
        matches.append(Match(tuple(nodes[place].name for place in chosen), photos))
    return matches


def label_matrix(matches: Sequence[Match], photos: int) -> Matrix:
    """(photos, actions): 1 where a photo was matched to an action."""
    labels = np.zeros((photos, len(matches)), np.float32)
    for column, match in enumerate(matches):
        labels[match.rows, column] = 1
    return labels
