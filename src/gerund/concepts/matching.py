"""Matching the user's actions to a tree's nodes."""

from collections.abc import Collection, Sequence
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
"""The score that the best node must reach, for an action that no node is named for."""
NEAR = 0.9
"""How far a parent's added photos must score, on the way from the average photo to θ."""
_FILLERS = {"a", "an", "the", "some", "his", "her", "their", "person", "someone", "people", "is"}
_LINKS = {
    *("in", "on", "at", "with", "for", "to", "into", "onto", "through", "over", "under", "off"),
    *("up", "down", "out", "from", "across", "along", "around", "of", "by", "behind", "near"),
}


@dataclass(frozen=True, slots=True)
class Parent:
    """A matched group, and what it added to the concepts that the action has without it."""

    name: str
    concepts: tuple[str, ...]
    photos: tuple[str, ...]

    @classmethod
    def over(cls, node: Node, photos: Collection[str]) -> "Parent":
        """`photos` are those that the action has already."""
        adding = (leaf.name for leaf in node.leaves if any(x not in photos for x in leaf.images))
        return cls(node.name, tuple(adding), tuple(x for x in node.images if x not in photos))


@dataclass(frozen=True, slots=True)
class Match:
    """The nodes that an action learns from. With none, it is unmatched."""

    nodes: tuple[str, ...]
    rows: Rows
    parents: tuple[Parent, ...] = ()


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
    near: float = NEAR,
) -> list[Match]:
    """The paper's algorithm 2, from the (photos, actions) alignment scores.

    A parent's mean score hardly ever beats its best child's. So from the node with the action's
    name and from the best node, the match climbs while the added photos still score near θ.
    """
    named = {node.name: node for node in nodes}
    above = {child.name: node for node in nodes for child in node.children}
    rows = {node.name: corpus.rows(node.images) for node in nodes}

    def match(action: Action, score: Matrix) -> Match:
        similarity = {name: score[each].mean() for name, each in rows.items()}
        exact, best = action_concept(action).name, max(rows, key=similarity.__getitem__)
        # An exact node sets θ to its own similarity, which the best node always reaches.
        starts = [exact, best] if exact in named else [best] if similarity[best] >= THETA else []
        if not starts:
            return Match((), np.zeros(0, np.intp))
        least = score.mean() + near * (similarity[starts[0]] - score.mean())
        reached = []
        for name in starts:
            while parent := above.get(name):
                added = np.setdiff1d(rows[parent.name], rows[name])
                if len(added) and score[added].mean() < least:
                    break
                name = parent.name
            reached.append(name)
        own = {photo for name in starts for photo in named[name].images}
        parents = [Parent.over(named[name], own) for name in dict.fromkeys(reached)]
        parents = [parent for parent in parents if parent.photos]
        names = tuple(dict.fromkeys([*starts, *(parent.name for parent in parents)]))
        return Match(names, np.unique(np.concatenate([rows[x] for x in names])), tuple(parents))

    return [match(action, score) for action, score in zip(actions, scores.T, strict=True)]


def label_matrix(matches: Sequence[Match], photos: int) -> Matrix:
    """(photos, actions): 1 where a photo was matched to an action."""
    labels = np.zeros((photos, len(matches)), np.float32)
    for column, match in enumerate(matches):
        labels[match.rows, column] = 1
    return labels
