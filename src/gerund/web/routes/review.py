"""Corrections, and retraining on them."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from gerund.collection import correcting, labels, reviewing, teaching
from gerund.collection.correcting import Target
from gerund.model.people import PersonId
from gerund.web.context import UPLOAD, Editor, Files, Upload
from gerund.web.shapes import Question, describe

router = APIRouter(tags=["Review"])

_REVISION = "The file's, as you saw it. If it has been answered since, the reply is 409."


class Queue(BaseModel):
    total: int = Field(description="Photos, people and stretches with no correction, by group.")
    items: list[Question]


class NewCorrection(BaseModel):
    item: int = Field(description="The file's id.")
    version: str | None = Field(None, description="The file's, as you saw it.")
    revision: int | None = Field(None, description=_REVISION)
    person: PersonId | None = Field(None, description="By default, the whole picture.")
    group: str | None = Field(None, description="By default the action's, or else the first.")
    action: str | None = Field(description="A listed action, or null for none of these.")
    start: float | None = Field(None, allow_inf_nan=False, description="Seconds into a video.")
    end: float | None = Field(None, allow_inf_nan=False)


class Stored(BaseModel):
    id: int | None = Field(description="Null if, with a revision, it repeats the last answer.")


@router.get("/review", response_model_exclude_unset=True)
def review(collection: Files, limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> Queue:
    """What the user has not answered, the least certain first."""
    total, queue = reviewing.least_certain(answers := collection.answers, limit)
    scored = zip(queue, reviewing.best_actions(answers, queue), strict=True)
    return Queue(total=total, items=[Question(**describe(x), actions=best) for x, best in scored])


@router.post("/corrections")
def correct(collection: Files, apply: Editor, new: NewCorrection) -> Stored:
    """Store the user's answer. It is on disk before this replies."""
    target = Target(**new.model_dump(exclude={"action"}))
    done = apply(lambda: correcting.correct(collection, target, new.action))
    return Stored(id=done.added[0] if done.added else None)


@router.post("/corrections/file", status_code=204, openapi_extra=UPLOAD)
def import_labels(collection: Files, apply: Editor, file: Upload) -> None:
    """Store the body, a file that `gerund correct` would take, as one edit."""
    change = labels.read(collection, file)
    apply(lambda: change)


@router.delete("/corrections/{id}", status_code=204)
def remove(collection: Files, apply: Editor, id: Annotated[int, Path(ge=0, lt=2**63)]) -> None:
    """Remove a correction. An earlier one for the same thing then counts again."""
    apply(lambda: correcting.remove(collection, id))


@router.delete("/items/{id}/corrections", status_code=204)
def withdraw(
    collection: Files,
    apply: Editor,
    id: int,
    person: str | None = None,
    group: str | None = None,
    revision: Annotated[int | None, Query(description=_REVISION)] = None,
    version: str | None = None,
) -> None:
    """Give a photo, a video or one person the recognizer's answers again."""
    apply(lambda: correcting.withdraw(collection, Target(id, version, revision, person, group)))


@router.post("/recognizer", status_code=204)
def retrain(collection: Files, apply: Editor) -> None:
    """Learn from the corrections, and tag everything again."""
    apply(teaching.retrain(collection))


@router.delete("/recognizer", status_code=204)
def forget_training(collection: Files, apply: Editor) -> None:
    """Stop using what was learned. The corrections stay."""
    apply(lambda: teaching.forget_training(collection))


@router.get("/recognizer", response_class=Response)
def save_recognizer(collection: Files) -> Response:
    """The recognizer with the list and the strictness, as a file for `--recognizer`."""
    named = {"Content-Disposition": 'attachment; filename="recognizer.safetensors"'}
    return Response(teaching.saved_recognizer(collection), 200, named, "application/octet-stream")
