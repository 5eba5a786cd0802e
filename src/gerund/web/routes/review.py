"""Corrections, and retraining on them."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from gerund.collection import browsing, teaching
from gerund.collection.catalogue import NotFound
from gerund.web.context import Files
from gerund.web.shapes import Question, describe

router = APIRouter(tags=["Review"])


class Queue(BaseModel):
    total: int = Field(description="Photos and stretches of video with no correction.")
    items: list[Question]


class NewCorrection(BaseModel):
    item: int = Field(description="The file's id.")
    action: str | None = Field(description="A listed action, or null for none of these.")
    start: float | None = Field(None, allow_inf_nan=False, description="Seconds into a video.")
    end: float | None = Field(None, allow_inf_nan=False)


class Stored(BaseModel):
    id: int


@router.get("/review", response_model_exclude_unset=True)
def review(collection: Files, limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> Queue:
    """What the user has not answered, the least certain first."""
    answers = collection.answers
    total, queue = answers.least_certain(limit)
    scored = zip(queue, browsing.best_actions(collection, answers, queue), strict=True)
    return Queue(total=total, items=[Question(**describe(x), actions=best) for x, best in scored])


@router.post("/corrections")
def correct(collection: Files, new: NewCorrection) -> Stored:
    """Store the user's answer. It is on disk before this replies."""
    return Stored(id=teaching.correct(collection, new.item, new.action, new.start, new.end).id)


@router.delete("/corrections/{id}", status_code=204)
def undo(collection: Files, id: Annotated[int, Path(ge=0, lt=2**63)]) -> None:
    """Undo a correction. An earlier one for the same file then counts again."""
    collection.corrections.undo(id)


@router.delete("/items/{id}/corrections", status_code=204)
def withdraw(collection: Files, id: int) -> None:
    """Give a photo the recognizer's answer again."""
    teaching.withdraw(collection, id)


@router.post("/recognizer", status_code=204)
def retrain(collection: Files) -> None:
    """Learn from the corrections, and tag everything again."""
    teaching.retrain(collection)


@router.delete("/recognizer", status_code=204)
def forget_training(collection: Files) -> None:
    """Stop using what was learned. The corrections stay."""
    teaching.forget_training(collection)


@router.get("/recognizer", response_class=FileResponse)
def save_recognizer(collection: Files) -> FileResponse:
    """The retrained recognizer, as a file for `--recognizer`."""
    encoder = collection.workspace.encoder
    if not collection.project.training(encoder):
        raise NotFound("Nothing has been learned yet. Correct some answers, and retrain.")
    path = collection.project.recognizer_file(encoder)
    return FileResponse(path, filename="recognizer.safetensors")
