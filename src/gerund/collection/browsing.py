"""Filters, search, and all that is known of one file."""

import os
from dataclasses import dataclass

import numpy as np

from gerund.collection.catalogue import Item, NotFound, Rows, to_entries
from gerund.collection.live import Collection
from gerund.collection.overview import Answer, Overview
from gerund.errors import GerundError
from gerund.model.arrays import Matrix
from gerund.retrieval.filters import attribute_masks, verb_traits
from gerund.retrieval.index import TraitFilter
from gerund.retrieval.queries import Term
from gerund.retrieval.ranking import Hit
from gerund.retrieval.scope import Mask
from gerund.system.progress import silent


@dataclass(frozen=True, slots=True)
class Filters:
    action: str | None = None
    none: bool = False
    corrected: bool = False
    attribute: str | None = None
    folder: str | None = None
    kind: str | None = None
    group: str | None = None
    """The one in which `none` looks."""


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
    group = filters.group if filters.none and filters.group in answers.groups else None
    shown = (answers.within_pile(row, filters.action or None, group) for row in page)
    return len(rows), list(map(answers.with_groups, shown))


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
    found: dict[object, tuple[Hit, Answer]] = {}
    for hit in hits:
        answer = answers.with_groups(_shown(answers, hit, filters.action))
        found.setdefault((answer.row, answer.subject, answer.start), (hit, answer))
    return list(found.values())


def _shown(answers: Overview, hit: Hit, action: str | None) -> Answer:
    """The moment that matches. Under a filter, it is one with that action."""
    row = answers.catalogue.row_at[hit.path]
    each = (answers.at(row, hit.start, hit.end, group=group) for group in answers.groups)
    fitting = (answer for answer in each if not action or answer.action == action)
    return next(fitting, None) or answers.within_pile(row, action)


def _allowed(answers: Overview, filters: Filters) -> Mask:
    catalogue = answers.catalogue
    allowed = catalogue.shown
    if filters.action or filters.none:
        allowed = np.zeros_like(allowed)
        allowed[answers.piles.rows(filters.action or None, filters.group)] = True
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


def _vector(collection: Collection, photo: Item) -> Matrix:
    if photo.kind != "photo":
        raise GerundError(f"{photo.path} is a video. Choose a photo.")
    [entry] = to_entries(collection.workspace, [photo], people=False)
    if entry.error:
        raise NotFound(f"{photo.path}: {entry.error}.")
    return entry.vector


def file_on_disk(collection: Collection, id: int) -> Item:
    """The file with this id, if it is still the one that was indexed."""
    catalogue = collection.files.catalogue
    item = catalogue.item(catalogue.row(id))
    if not require_unedited(collection, item):
        raise NotFound(
            f"Not found: {item.path} has been moved or deleted, or its drive is away. "
            "Choose “Look for new files”."
        )
    return item


def require_unedited(collection: Collection, item: Item) -> bool:
    """Refuse a file that has changed since it was read, and say whether it is there at all."""
    try:
        status = os.stat(item.path)
    except OSError:
        return False
    find = "SELECT 1 FROM files WHERE id = ? AND size = ? AND modified = ?"
    if not collection.workspace.library.query(find, (item.id, status.st_size, status.st_mtime_ns)):
        raise NotFound(f"{item.path} has changed since it was read. Choose “Look for new files”.")
    return True
