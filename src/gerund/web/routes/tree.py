"""The concept tree."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from gerund.model.trees import Node
from gerund.readers.trees import read_tree
from gerund.web.context import UPLOAD, App, Upload
from gerund.web.shapes import Page, Text, page

router = APIRouter(prefix="/tree", tags=["Concepts"])


class Branch(BaseModel):
    id: str = Field(description='Its place at each level, such as "0.2.1".')
    name: Text
    photos: int
    children: list["Branch"]


class NewName(BaseModel):
    name: str = Field(max_length=500)


def _branch(node: Node, id: str) -> Branch:
    children = [_branch(child, f"{id}.{place}") for place, child in enumerate(node.children)]
    return Branch(id=id, name=node.name, photos=len(node.images), children=children)


@router.get("")
def tree(app: App) -> Branch | None:
    """The tree, or null if there is none."""
    return None if (root := app.trees.root) is None else _branch(root, "0")


@router.get("/nodes/{id}/items", response_model_exclude_unset=True)
def photos(app: App, id: str, limit: Annotated[int, Query(ge=1, le=1000)] = 60) -> Page:
    """A concept's photos, the most typical first."""
    return page(*app.trees.photos(id, limit))


@router.patch("/nodes/{id}")
def rename(app: App, id: str, new: NewName) -> Branch | None:
    """Rename a concept, and give the tree."""
    app.trees.rename(id, new.name)
    return tree(app)


@router.delete("/nodes/{id}")
def prune(app: App, id: str) -> Branch | None:
    """Remove a concept and all below it, and give the tree. No photo is touched."""
    app.trees.prune(id)
    return tree(app)


@router.post("/undo")
def undo_edit(app: App) -> Branch | None:
    """Undo the last change to the tree."""
    app.trees.undo()
    return tree(app)


@router.post("/captions", openapi_extra=UPLOAD)
def discover(app: App, captions: Upload) -> Branch | None:
    """Build a tree from the body, a file of captions that `gerund discover` would take."""
    app.trees.discover(captions)
    return tree(app)


@router.post("/own-captions")
def discover_from_photos(app: App) -> Branch | None:
    """Build a tree from the captions inside the photos, or in text files beside them."""
    app.trees.discover(None)
    return tree(app)


@router.post("/file", openapi_extra=UPLOAD)
def open_tree(app: App, file: Upload) -> Branch | None:
    """Replace the tree by the body, a tree file."""
    app.trees.take(read_tree(file))
    return tree(app)


@router.get("/file", response_class=FileResponse)
def save_tree(app: App) -> FileResponse:
    """The tree with its edits, as a tree file."""
    app.trees.node("0")
    return FileResponse(app.collection.project.tree_file, filename="tree.json")
