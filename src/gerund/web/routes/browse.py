"""Listing, filtering and searching."""

import os
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from gerund.collection import browsing
from gerund.exports.names import legible
from gerund.web.context import Files
from gerund.web.shapes import Item, Page, Text, describe, page

router = APIRouter(tags=["Browse"])

MOST_FOLDERS = 1000
ATTRIBUTES = {
    "motion=high": "High motion",
    "motion=medium": "Medium motion",
    "motion=low,none": "Little or no motion",
    "social=social": "Social",
    "social=solitary": "Solitary",
    "body=arms": "Uses the arms",
    "body=legs": "Uses the legs",
    "body=head": "Uses the head",
    "body=torso": "Uses the torso",
}


class Hit(Item):
    score: float = Field(description="Similarity to the query.")
    warning: Text | None = Field(None, description="Set, for one, if nothing matches well.")


class Choice(BaseModel):
    value: Text
    label: Text


class Choices(BaseModel):
    folders: list[Choice]
    attributes: list[Choice]


def _filters(
    collection: Files,
    action: Annotated[str | None, Query(description="Only files with this action.")] = None,
    none: Annotated[bool, Query(description="Only files with none of the actions.")] = False,
    corrected: Annotated[bool, Query(description="Only files that the user answered.")] = False,
    attribute: Annotated[
        str | None, Query(max_length=200, description="A verb attribute, such as motion=high.")
    ] = None,
    folder: Annotated[str | None, Query(description="Only files below this folder.")] = None,
    kind: Literal["photo", "video"] | None = None,
    group: Annotated[str | None, Query(description="For `none`; by default the first.")] = None,
) -> browsing.Filters:
    if folder and "\ufffd" in folder:  # it went through JSON without its undecodable bytes
        known = collection.files.catalogue.subfolders
        folder = next((path for path, _ in known if legible(path) == folder), folder)
    return browsing.Filters(action, none, corrected, attribute, folder, kind, group)


Filters = Annotated[browsing.Filters, Depends(_filters)]


@router.get("/search", response_model_exclude_unset=True)
def search(
    collection: Files,
    filters: Filters,
    q: Annotated[str, Query(description="What to look for, in words.")] = "",
    top: Annotated[int, Query(ge=1, le=10_000)] = 20,
    without: Annotated[str, Query(description="Words for what to avoid.")] = "",
    like: Annotated[int | None, Query(description="A photo's id, in place of words.")] = None,
) -> list[Hit]:
    """The best matches among the files indexed so far, as `gerund search` gives them."""
    query = q if q.strip() or like is None else like
    hits = []
    for hit, answer in browsing.search(collection, query, without, top, filters):
        warning: dict[str, Any] = {"warning": hit.warning} if hit.warning else {}
        hits.append(Hit(**describe(answer), **warning, score=hit.score))
    return hits


@router.get("/items", response_model_exclude_unset=True)
def items(
    collection: Files,
    filters: Filters,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 60,
) -> Page:
    """A page of the files that pass the filters."""
    return page(*browsing.select(collection, filters, offset, limit))


@router.get("/filters")
def filters(collection: Files) -> Choices:
    """Values for the folder and attribute filters."""
    shallowest = sorted(collection.files.catalogue.subfolders, key=lambda one: one[1].count(os.sep))
    return Choices(
        folders=[Choice(value=x[0], label=x[1]) for x in sorted(shallowest[:MOST_FOLDERS])],
        attributes=[Choice(value=value, label=label) for value, label in ATTRIBUTES.items()],
    )
