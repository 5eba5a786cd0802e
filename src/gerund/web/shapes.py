"""The JSON objects that several routes share."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from gerund.collection.overview import Answer
from gerund.exports.names import legible
from gerund.model.people import Box, PersonId
from gerund.model.result import Result, Scored

Text = Annotated[str, AfterValidator(legible)]
"""A file's name may hold bytes that JSON cannot."""


class Item(BaseModel):
    id: int
    path: Text
    name: Text
    kind: Literal["photo", "video"]
    version: str = Field(description="Changes with the file's content.")
    revision: int = Field(description="Its newest correction or track fix. Changes give it back.")
    person: PersonId | None = Field(None, description="Set if the answer is one person's.")
    box: Box | None = Field(None, description="Where they are: left, top, right and bottom.")
    group: str = Field("", description="The group that the answer is in, if the list has groups.")
    action: str | None = Field(None, description="Null for none of these; absent until tagged.")
    groups: dict[str, str | None] | None = Field(
        None, description="In lists of files, each group's action."
    )
    corrected: bool = Field(description="Whether the answer is the user's own.")
    start: float | None = Field(None, description="Seconds, if this is a stretch of video.")
    end: float | None = None


class Question(Item):
    actions: list[Scored] = Field(description="The recognizer's five best, with probabilities.")


class Unreadable(BaseModel):
    path: Text
    error: Text

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(path=result.path or "", error=result.error or "")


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
        "version": item.version,
        "revision": answer.revision,
        "corrected": answer.corrected,
        **({"group": answer.group} if answer.group else {}),
        **({"groups": answer.groups} if answer.groups else {}),
        **_whom(answer),
        **({"action": answer.action} if answer.tagged else {}),
        **({} if answer.start is None else {"start": answer.start, "end": answer.end}),
    }


def _whom(answer: Answer) -> dict[str, Any]:
    if not (track := answer.track):
        return {}
    middle = ((answer.start or 0) + (answer.end or 0)) / 2
    return {"person": track.person, "box": tuple(track.box_at(middle).tolist())}


def page(total: int, answers: list[Answer]) -> Page:
    return Page(total=total, items=[Item(**describe(answer)) for answer in answers])
