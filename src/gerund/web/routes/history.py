"""The history of edits to answers, people, the list and the tree."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from gerund.collection import editing
from gerund.library.history import Kind
from gerund.web.context import Editor, Files
from gerund.web.shapes import Text

router = APIRouter(prefix="/history", tags=["History"])


class Entry(BaseModel):
    id: int
    kind: Kind
    message: Text
    made: float = Field(description="Seconds since 1970.")
    undone: bool
    undoes: int | None


@router.get("")
def history(
    collection: Files,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
    before: Annotated[int | None, Query(ge=1, lt=2**63, description="An edit's id.")] = None,
    kind: Kind | None = None,
    key: Annotated[str | None, Query(description="Only the one with this Idempotency-Key.")] = None,
) -> list[Entry]:
    """The edits, the newest first."""
    kept, undone = collection.history, collection.history.undone()
    edits = filter(None, [kept.under_key(key)]) if key else kept.latest(limit, before, kind)
    return [
        Entry(
            id=x.id,
            kind=x.kind,
            message=x.message,
            made=x.made,
            undone=x.id in undone,
            undoes=x.undoes,
        )
        for x in edits
    ]


@router.post("/{id}/undo", status_code=204)
def undo(collection: Files, apply: Editor, id: Annotated[int, Path(ge=0, lt=2**63)]) -> None:
    """Take back one edit, and leave later ones. This is an edit too, so undoing it redoes."""
    apply(lambda: editing.undo(collection, id))
