"""The JSON objects that several routes share."""

import os
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from gerund.collection.overview import Answer
from gerund.exports.names import legible
from gerund.model.result import Scored

Text = Annotated[str, AfterValidator(legible)]
"""A file's name may hold bytes that JSON cannot."""


class Item(BaseModel):
    id: int
    path: Text
    name: Text
    kind: Literal["photo", "video"]
    version: str = Field(description="Changes with the file's content.")
    action: str | None = Field(None, description="Null for none of these; absent until tagged.")
    corrected: bool = Field(description="Whether the answer is the user's own.")
    start: float | None = Field(None, description="Seconds, if this is a stretch of video.")
    end: float | None = None


class Question(Item):
    actions: list[Scored] = Field(description="The recognizer's five best, with probabilities.")


class Page(BaseModel):
    total: int
    items: list[Item]


def describe(answer: Answer) -> dict[str, Any]:
    """An `Item`'s fields, without those that do not apply."""
    item = answer.item
    return {
        "id": item.id,
        "path": item.path,
        "name": os.path.basename(item.path),
        "kind": item.kind,
        "version": item.digest[:8].hex(),
        "corrected": answer.corrected,
        **({"action": answer.action} if answer.tagged else {}),
        **({} if answer.start is None else {"start": answer.start, "end": answer.end}),
    }


def page(total: int, answers: list[Answer]) -> Page:
    return Page(total=total, items=[Item(**describe(answer)) for answer in answers])
