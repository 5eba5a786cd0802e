"""Soft labels for a corpus's photos, from its tree and its captions' words."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Concept
from gerund.concepts.matching import Match, Parent, action_concept
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.trees import Node

THETA = 0.5
"""A node matches an action when the action has this much of its photos' zero-shot probability."""
LEAST_PHOTOS = 3
_KIN = 0.2
"""The same, for a concept that shares a word with the action."""
_WORD_PENALTY = 20
_FLOOR = 0.15


def match_captions(
    actions: Sequence[Action], tree: Node | None, corpus: Corpus, zero_shot: Matrix
) -> tuple[list[Match], Matrix]:
    """Each action's match, and (photos, actions): how far a photo's captions say the action."""
    nodes = list(tree.walk())[1:] if tree else []
    similarities = [zero_shot[corpus.rows(node.images)].mean(0) for node in nodes]
    concepts, by_word = {}, defaultdict(list)
    for concept in corpus.concepts:
        concepts[concept.name] = concept
        for word in filter(None, {concept.verb, concept.object}):
            by_word[word].append(concept)

    @cache
    def looks_like(concept: Concept) -> int | None:
        mean = zero_shot[corpus.concepts[concept]].mean(0)
        return int(mean.argmax()) if mean.max() >= _KIN else None

    matches, said = [], np.zeros(zero_shot.shape, np.float32)
    for column, action in enumerate(actions):
        # Parents come first, and a node under a matched one adds nothing.
        found, chosen = [], set[Concept]()
        for node, similarity in zip(nodes, similarities, strict=True):
            if similarity[column] >= THETA and concepts[node.leaves[0].name] not in chosen:
                found.append(node)
                chosen |= {concepts[leaf.name] for leaf in node.leaves}
        wanted = action_concept(action)
        kin = dict.fromkeys(by_word[wanted.verb] + by_word[wanted.object])
        exact = [x for x in kin if _says(x, wanted)]
        named = [x for x in kin if x in exact or looks_like(x) == column]
        rows = np.unique([row for x in {*chosen, *named} for row in corpus.concepts[x]]).astype(int)
        if len(rows) < LEAST_PHOTOS:
            matches.append(Match((), rows[:0]))
            continue
        own = {corpus.photos[row] for x in exact for row in corpus.concepts[x]}
        parents = [Parent.over(node, own) for node in found if node.children]
        names = [node.name for node in found] + [x.name for x in named if x not in chosen]
        matches.append(Match(tuple(names), rows, tuple(x for x in parents if x.photos)))
        said[:, column] = np.maximum(corpus.share_saying(named), corpus.share_saying(chosen) / 2)
    return matches, said


def _says(concept: Concept, wanted: Concept) -> bool:
    if not wanted.object:
        return concept == wanted
    return (concept.verb, concept.object) == (wanted.verb, wanted.object)


def through_words(corpus: Corpus, guesses: Matrix) -> Matrix:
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
