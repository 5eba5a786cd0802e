"""From a corpus to its action concept tree."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from gerund.concepts.clustering import ALPHA, Cluster, Embed, cluster, represent
from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Concept
from gerund.concepts.naming import Context, names
from gerund.concepts.visualness import Rows, visualness
from gerund.concepts.words import gerund, noun_lemma
from gerund.errors import GerundError
from gerund.model.trees import Node
from gerund.system.progress import Progress, silent

ROOT = "all actions"
THRESHOLD = 0.55
MOST_CONCEPTS = 2000


class NoConcepts(GerundError):
    """Every concept was dropped."""


@dataclass(frozen=True, slots=True)
class Dropped:
    name: str
    photos: int
    reason: str
    """"rare", "not visual", or "over the limit"."""
    visualness: float | None = None


@dataclass(frozen=True, slots=True)
class Discovery:
    tree: Node
    concepts: dict[str, Concept]
    """Each leaf's concept."""
    dropped: list[Dropped]
    min_photos: int
    threshold: float


def discover_tree(
    corpus: Corpus,
    embed: Embed,
    *,
    min_photos: int | None = None,
    threshold: float = THRESHOLD,
    alpha: float = ALPHA,
    seed: int = 0,
    progress: Progress = silent,
) -> Discovery:
    least = min_photos or int(np.clip(round(len(corpus.photos) ** 0.5 / 7), 2, 30))
    kept, dropped = _verify(corpus, least, threshold, np.random.default_rng(seed), progress)
    if not kept:
        common = ", ".join(f"{each.name} ({each.photos})" for each in dropped[:5])
        raise NoConcepts(
            f"No action is in {least} or more photos that look alike. The commonest: "
            f"{common or 'none'}. Give more captioned photos."
        )
    concepts = list(kept)
    means = np.stack([corpus.vectors[corpus.concepts[each]].mean(0) for each in concepts])
    groups = cluster(represent(concepts, means, embed, alpha))
    context, taken = _context(corpus), {ROOT, *(each.name for each in concepts)}

    def node(group: Cluster, name: str = "") -> Node:
        members = [concepts[row] for row in sorted(_rows(group))]
        rows = np.unique(np.concatenate([corpus.concepts[each] for each in members]))
        images = tuple(corpus.photos[row] for row in _typical_first(corpus, rows))
        if isinstance(group, int):
            (leaf,) = members
            return Node(leaf.name, images, (), _phrase(corpus, leaf), kept[leaf])
        # Parents are named first, so the general name goes to the larger group.
        name = name or next(each for each in names(members, context) if each not in taken)
        taken.add(name)
        children = sorted(map(node, group), key=lambda n: (not n.children, -len(n.images)))
        return Node(name, images, tuple(children))

    leaves = {each.name: each for each in concepts}
    return Discovery(node(groups, ROOT), leaves, dropped, least, threshold)


def _verify(
    corpus: Corpus, least: int, threshold: float, rng: np.random.Generator, progress: Progress
) -> tuple[dict[Concept, float | None], list[Dropped]]:
    kept: dict[Concept, float | None] = {}
    dropped = []
    total = sum(len(rows) >= least for rows in corpus.concepts.values())
    for done, (concept, rows) in enumerate(corpus.concepts.items()):
        if len(rows) < least or len(kept) == MOST_CONCEPTS:
            reason = "rare" if len(rows) < least else "over the limit"
            dropped.append(Dropped(concept.name, len(rows), reason))
            continue
        progress("Checking visualness", done, total)
        score = visualness(corpus.vectors, rows, rng)
        if score is None or score >= threshold:
            kept[concept] = score
        else:
            dropped.append(Dropped(concept.name, len(rows), "not visual", score))
    progress("Checking visualness", total, total)
    return kept, dropped


def _rows(group: Cluster) -> list[int]:
    return [group] if isinstance(group, int) else [row for each in group for row in _rows(each)]


def _typical_first(corpus: Corpus, rows: Rows) -> Rows:
    vectors = corpus.vectors[rows]
    direction = vectors.mean(0) - corpus.vectors[:: 1 + len(corpus.vectors) // 512].mean(0)
    return rows[np.argsort(-(vectors @ direction), kind="stable")]


def _phrase(corpus: Corpus, concept: Concept) -> str:
    said = Counter(mention.phrase for mention in corpus.mentions.get(concept, ()))
    return said.most_common(1)[0][0] if said else gerund(concept.verb)


def _context(corpus: Corpus) -> Context:
    """The nouns most often in a clause with each object."""
    beside: dict[str, Counter[str]] = defaultdict(Counter)
    for concept, mentions in corpus.mentions.items():
        for mention in mentions if concept.object else ():
            beside[concept.object].update(map(noun_lemma, mention.clause.split()[2:]))
    return {noun: {word for word, _ in words.most_common(8)} for noun, words in beside.items()}
