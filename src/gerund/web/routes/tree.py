"""The concept tree."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from gerund.collection import concepts, editing, pruning
from gerund.collection.concepts import Concept
from gerund.collection.live import Collection
from gerund.model.trees import Node
from gerund.readers.trees import VERSION, read_tree
from gerund.recognizers.zero_shot.vocabulary import vocabulary_tree
from gerund.web.context import UPLOAD, Apply, Editor, Files, Seen, Upload
from gerund.web.shapes import Page, Text, page

router = APIRouter(prefix="/tree", tags=["Concepts"])


class Branch(BaseModel):
    id: str = Field(description="It stays the same through every edit of the tree.")
    revision: str
    name: Text
    photos: int = Field(description="With no photos of its own, the files that have its actions.")
    children: list["Branch"]


class Tree(Branch):
    whole_revision: str = Field(description="To give when replacing the tree.")
    edits: int = Field(description="How many concepts the user has renamed or pruned.")


class NewName(BaseModel):
    name: str


@router.get("")
def tree(collection: Files) -> Tree | None:
    """The tree, or null if there is none."""
    if (root := concepts.root_of(project := collection.project)) is None:
        return None
    answers = None if root.node.images else collection.answers

    def branch(x: Concept) -> dict[str, Any]:
        photos = len(concepts.rows_of(answers, x.node) if answers else x.node.images)
        own = {"id": x.id, "revision": x.revision, "name": x.node.name, "photos": photos}
        return own | {"children": list(map(branch, x.children))}

    edits = len(pruning.edits(project))
    return Tree(**branch(root), whole_revision=pruning.tree_revision(project), edits=edits)


@router.get("/nodes/{id}/items", response_model_exclude_unset=True)
def photos(collection: Files, id: str, limit: Annotated[int, Query(ge=1, le=1000)] = 60) -> Page:
    """A concept's photos, the most typical first."""
    answers = collection.answers
    rows = concepts.rows_of(answers, concepts.concept(collection.project, id).node)
    return page(len(rows), [answers.at(row) for row in rows[:limit]])


@router.patch("/nodes/{id}")
def rename(
    collection: Files, apply: Editor, id: str, new: NewName, revision: Seen = None
) -> Tree | None:
    """Rename a concept, and give the tree."""
    apply(lambda: pruning.rename(collection.project, id, new.name, revision))
    return tree(collection)


@router.delete("/nodes/{id}")
def prune(collection: Files, apply: Editor, id: str, revision: Seen = None) -> Tree | None:
    """Remove a concept and all below it, and give the tree. No photo is touched."""
    apply(lambda: pruning.prune(collection.project, id, revision))
    return tree(collection)


@router.post("/undo")
def undo_edit(collection: Files, apply: Editor) -> Tree | None:
    """Undo the last change to the tree that is still in force."""
    apply(lambda: editing.undo_latest(collection, "tree"))
    return tree(collection)


@router.post("/captions", openapi_extra=UPLOAD)
def discover(
    collection: Files, apply: Editor, captions: Upload, revision: Seen = None
) -> Tree | None:
    """Build a tree from the body, a file of captions that `gerund discover` would take."""
    return _take(collection, apply, *pruning.discover(collection, captions), revision)


@router.post("/own-captions")
def discover_from_photos(collection: Files, apply: Editor, revision: Seen = None) -> Tree | None:
    """Build a tree from the captions inside the photos, or in text files beside them."""
    return _take(collection, apply, *pruning.discover(collection, None), revision)


@router.post("/built-in")
def open_built_in(collection: Files, apply: Editor, revision: Seen = None) -> Tree | None:
    """Replace the tree by a copy of the built-in list's."""
    return _take(collection, apply, vocabulary_tree(), "Opened the built-in tree.", revision)


@router.post("/file", openapi_extra=UPLOAD)
def open_tree(collection: Files, apply: Editor, file: Upload, revision: Seen = None) -> Tree | None:
    """Replace the tree by the body, a tree file."""
    return _take(collection, apply, read_tree(file), f"Opened {file.name}.", revision)


@router.get("/file", response_class=Response)
def save_tree(collection: Files) -> Response:
    """The tree with its edits, as a tree file."""
    root = concepts.concept(collection.project, concepts.ROOT).node
    named = {"Content-Disposition": 'attachment; filename="tree.json"'}
    return Response(
        json.dumps({"version": VERSION} | root.to_dict()), 200, named, "application/json"
    )


def _take(
    collection: Collection, apply: Apply, root: Node, message: str, seen: str | None
) -> Tree | None:
    apply(lambda: pruning.take(collection.project, root, message, seen))
    return tree(collection)
