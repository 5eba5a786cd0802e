"""The collection as a whole."""

import os

from fastapi import APIRouter
from pydantic import BaseModel, Field

from gerund.collection.project import Learned
from gerund.web.context import Files
from gerund.web.shapes import Text, Unreadable

router = APIRouter(tags=["Collection"])


class Job(BaseModel):
    stage: Text
    done: int = 0
    total: int | None = None


class Status(BaseModel):
    title: Text
    paths: list[Text] = Field(description="What is served. Empty for the whole library.")
    photos: int
    videos: int
    unreadable: int
    corrections: int = Field(description="How many count for these files and this list.")
    learned: Learned | None = Field(description="The last retraining, if it is in use.")
    jobs: list[Job] = Field(description="Empty once everything is indexed and tagged.")
    problem: Text | None = Field(description="Why indexing or tagging has stopped, if it has.")
    people: bool = Field(description="Whether each person gets answers too.")
    best: bool
    recognizer: bool = Field(description="Whether there is one to save.")
    scans: int = Field(description="How many searches for new files have finished.")
    revision: str = Field(description="Changes whenever anything that a route gives does.")


@router.get("/status")
def status(collection: Files) -> Status:
    """What the collection holds, and the work in the background."""
    busy = collection.busy  # first, so that "no jobs" never comes with older answers
    jobs = [Job(stage=x.stage, done=x.done, total=x.total) for x in collection.background.jobs]
    edits, answers, files = collection.project.revision, collection.answers, collection.files
    videos = int((answers.catalogue.shown & answers.catalogue.video).sum())
    return Status(
        title=", ".join(os.path.basename(x) or x for x in collection.paths[:3]) or "Your library",
        paths=collection.paths[:100],
        photos=int(answers.catalogue.shown.sum()) - videos,
        videos=videos,
        unreadable=len(collection.files.unreadable),
        corrections=len(answers.lessons),
        learned=collection.project.training(collection.workspace.encoder),
        jobs=jobs or [Job(stage="Working")] * busy,
        problem=collection.background.problem,
        people=collection.people,
        best=collection.workspace.best,
        recognizer=answers.predictions.recognition.recognizer is not None,
        scans=files.scans,
        revision=f"{answers.revision}.{edits}.{files.scans}.{len(files.unreadable)}.{len(jobs)}",
    )


@router.post("/scan", status_code=204)
def scan(collection: Files) -> None:
    """Look for new, changed and missing files, in the background."""
    collection.files.scan()


@router.get("/unreadable")
def unreadable(collection: Files) -> list[Unreadable]:
    """The files that could not be read, each with its cause."""
    return list(map(Unreadable.of, collection.files.unreadable))
