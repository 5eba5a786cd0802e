"""Filters, search, and all that is known of one file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gerund.collection.catalogue import Item, NotFound, Rows, to_entries
from gerund.collection.live import Collection
from gerund.collection.overview import Answer, Overview
from gerund.errors import GerundError
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.model.result import Scored
from gerund.retrieval.filters import attribute_masks, verb_traits
from gerund.retrieval.index import TraitFilter
from gerund.retrieval.queries import Term
from gerund.retrieval.ranking import EDITED, Hit
from gerund.retrieval.scope import Mask
from gerund.system.progress import silent

CHOICES = 5


@dataclass(frozen=True, slots=True)
class Filters:
    action: str | None = None
    none: bool = False
    corrected: bool = False
    attribute: str | None = None
    folder: str | None = None
    kind: str | None = None


def select(
    collection: Collection, filters: Filters, offset: int, limit: int
) -> tuple[int, list[Answer]]:
    """How many files pass the filters, and one page of them."""
    answers = collection.answers
    allowed = _allowed(answers, filters)
    if filters.attribute:
        allowed = allowed & _with_attribute(collection, answers, filters.attribute)
    rows: Rows = np.flatnonzero(allowed)
    page = rows[offset : offset + limit].tolist()
    shown = [
        answers.within_pile(row, filters.action) if filters.action else answers.at(row)
        for row in page
    ]
    return len(rows), shown


def search(
    collection: Collection, query: str | int, without: str, top: int, filters: Filters
) -> list[tuple[Hit, Answer]]:
    """Search by words, or by likeness to the photo with this id."""
    answers = collection.answers
    catalogue = answers.catalogue
    term: Term = (
        query
        if isinstance(query, str)
        else _vector(collection, catalogue.item(catalogue.row(query)))
    )
    hits = collection.searcher.hits(
        term,
        top=top,
        but_not=[without] if without.strip() else [],
        attributes=filters.attribute or (),
        files=catalogue.ids[_allowed(answers, filters)],
    )
    return [(hit, answers.at(catalogue.row_at[hit.path], hit.start, hit.end)) for hit in hits]


def _allowed(answers: Overview, filters: Filters) -> Mask:
    catalogue = answers.catalogue
    allowed = catalogue.shown
    if filters.action or filters.none:
        allowed = np.bincount(answers.pile(filters.action or None), minlength=len(allowed)) > 0
    if filters.corrected:
        allowed = allowed & answers.corrected
    if filters.folder:
        allowed = allowed & catalogue.under(filters.folder)
    if filters.kind:
        allowed = allowed & (catalogue.video == (filters.kind == "video"))
    return allowed


def _with_attribute(collection: Collection, answers: Overview, attribute: str) -> Mask:
    """The files with a vector that has the attribute, as the search index has noted it."""
    index, masks = collection.searcher.index, attribute_masks([attribute])
    keys = [np.empty(0, np.uint64)]
    if index.dimensions():
        wanted = TraitFilter(verb_traits(collection.workspace.encoder), masks)
        spans = index.vectors.spans()
        facts = index.traits(wanted.traits).get(spans, silent)
        for block, known in zip(index.vectors.get(spans, silent), facts, strict=True):
            passing = np.isin(block["ids"], known["ids"][wanted.passes(known["bits"])])
            keys.append(block["keys"][passing].view(np.uint64)[:, 0])
    return np.isin(answers.catalogue.keys, np.concatenate(keys))


def best_actions(
    collection: Collection, answers: Overview, of: Sequence[Answer]
) -> list[list[Scored]]:
    """The recognizer's best few for each photo or stretch of video. Empty until it is tagged."""
    predictions = answers.predictions

    def scores(answer: Answer) -> Matrix:
        item = answer.item
        if item.kind == "photo":
            vectors = _vector(collection, item)[None]
            seen = Observations.of(vectors, contents=item.digest, sources=item.path)
            return next(iter(answers.pipeline.predict(seen).values())).scores[0]
        video = predictions.videos[answers.catalogue.row_at[item.path]]
        runs = next(iter(video.groups.values()))
        seconds = np.minimum(runs.stops, answer.end or np.inf)
        seconds = np.maximum(seconds - np.maximum(runs.starts, answer.start or 0), 0)
        return seconds @ runs.scores / max(seconds.sum(), 1e-9)

    def best(row: Matrix) -> list[Scored]:
        actions = next(iter(answers.pipeline.questions.values())).actions
        places = np.argsort(-row, kind="stable")[:CHOICES]
        return [Scored(actions[place].name, float(row[place])) for place in places]

    return [best(scores(x)) if x.tagged else [] for x in of]


def _vector(collection: Collection, photo: Item) -> Matrix:
    if photo.kind != "photo":
        raise GerundError(f"{photo.path} is a video. Choose a photo.")
    [entry] = to_entries(collection.workspace, [photo])
    if entry.error:
        raise NotFound(f"{photo.path}: {entry.error}.")
    return entry.vector


def file_on_disk(collection: Collection, id: int) -> Item:
    """The file with this id, if it is still the one that was indexed."""
    catalogue = collection.catalogue
    item = catalogue.item(catalogue.row(id))
    try:
        status = os.stat(item.path)
    except OSError as error:
        raise NotFound(f"{item.path}: {error.strerror}. Check that its drive is there.") from error
    find = "SELECT 1 FROM files WHERE id = ? AND size = ? AND modified = ?"
    if not collection.workspace.library.query(find, (id, status.st_size, status.st_mtime_ns)):
        raise NotFound(f"{item.path}: {EDITED}")
    return item
