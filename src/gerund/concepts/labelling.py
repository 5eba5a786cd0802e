"""Soft labels for a corpus's photos, from its tree and its captions' words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Concept
from gerund.concepts.matching import Match, action_concept
from gerund.concepts.words import ancestors, senses
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.trees import Node

THETA = 0.5
"""A node matches an action when the action has this much of its photos' zero-shot probability."""
LEAST_PHOTOS = 3
_WORD_PENALTY = 20
_FLOOR = 0.15


def label_photos(
    actions: Sequence[Action], tree: Node | None, corpus: Corpus, zero_shot: Matrix
) -> tuple[list[Match], Matrix]:
    """Each action's match, and (photos, actions) labels that are 0 for an unmatched action."""
    nodes = list(tree.walk())[1:] if tree else []
    similarities = [zero_shot[corpus.rows(node.images)].mean(0) for node in nodes]
    concepts = {concept.name: concept for concept in corpus.concepts}
    matches, said = [], np.zeros(zero_shot.shape, np.float32)
    for column, action in enumerate(actions):
        # Parents come first, and a node under a matched one adds nothing.
        names, chosen = [], set[Concept]()
        for node, similarity in zip(nodes, similarities, strict=True):
            if similarity[column] >= THETA and concepts[node.leaves[0].name] not in chosen:
                names.append(node.name)
                chosen |= {concepts[leaf.name] for leaf in node.leaves}
        # To WordNet a motorcycle is a kind of bike, so the photos must agree with it.
        wanted = action_concept(action)
        named = [
            concept
            for concept in _keyword_concepts(wanted, corpus)
            if concept.object == wanted.object
            or zero_shot[corpus.concepts[concept]].mean(0).argmax() == column
        ]
        names += [concept.name for concept in named if concept not in chosen]
        photos = [row for each in {*chosen, *named} for row in corpus.concepts[each]]
        rows = np.unique(photos).astype(np.intp)
        if len(rows) < LEAST_PHOTOS:
            matches.append(Match((), rows[:0]))
            continue
        matches.append(Match(tuple(names), rows))
        said[:, column] = corpus.share_saying(named)
    labels = _through_words(corpus, (said + zero_shot) / 2)
    return matches, labels * np.array([bool(match.nodes) for match in matches])


def _keyword_concepts(wanted: Concept, corpus: Corpus) -> list[Concept]:
    """Those with the action's verb, and with its object or a kind of it."""
    if not wanted.object:
        return [wanted] * (wanted in corpus.concepts)
    return [
        concept
        for concept in corpus.concepts
        if concept.verb == wanted.verb and concept.object and _is_a(concept.object, wanted.object)
    ]


@cache
def _is_a(noun: str, kind: str) -> bool:
    kinds = {sense for sense, share in senses(kind).items() if share > 0.05}
    under = sum(share for sense, share in senses(noun).items() if kinds & ancestors(sense))
    return kind in (noun, noun.split()[-1]) or under >= 0.25


def _through_words(corpus: Corpus, guesses: Matrix) -> Matrix:
    """Keep the part of the guesses that the captions' words can foretell.

    The encoder's own mistakes have no echo in the captions, so they drop out, and words that no
    keyword names ("skier", "rapids") come to count.
    """
    counts: list[Counter[str]] = [Counter() for _ in corpus.photos]
    for (row, mentions), text in zip(corpus.captions, corpus.texts, strict=True):
        concepts = {f"({name})" for m in mentions for name in (m.concept.name, m.concept.verb)}
        counts[row].update({*re.findall(r"\w+", text.lower()), *concepts})
    column_of = {word: column for column, word in enumerate(sorted(set().union(*counts)))}
    rows = np.repeat(np.arange(len(counts)), [len(each) for each in counts])
    columns = [column_of[word] for each in counts for word in each]
    shares = [count for each in counts for count in each.values()] / corpus.caption_counts[rows]
    shape = (len(counts), len(column_of))
    words = sparse.csr_array((np.minimum(shares / 0.6, 1), (rows, columns)), shape)
    # A smaller corpus has fewer uses of each word to outweigh the penalty.
    penalty = _WORD_PENALTY * min(1, len(counts) / 2000)
    fitted = [words @ lsqr(words, each, penalty**0.5, atol=1e-4)[0] for each in guesses.T]
    labels = np.minimum(np.column_stack(fitted), 1).astype(np.float32)
    return np.where(labels >= _FLOOR, labels, 0)
