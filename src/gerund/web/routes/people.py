"""The people in one file: where they are, and repairs to their tracks."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from gerund.collection.correcting import Target
from gerund.collection.tracks import Person
from gerund.model.people import PersonId
from gerund.web.context import Editor, Files

router = APIRouter(prefix="/items/{id}/people", tags=["People"])


class Track(BaseModel):
    person: PersonId
    sightings: list[list[float]] = Field(description="Each is time, left, top, right and bottom.")


class Whom(BaseModel):
    person: PersonId
    revision: int | None = Field(None, description="The file's, as you saw it.")
    version: str | None = None

    def among(self, collection: Files, id: int) -> Person:
        return Person(collection, Target(id, self.version, self.revision, self.person))


class Naming(Whom):
    name: str


class Joining(Whom):
    other: PersonId


class Splitting(Whom):
    time: Annotated[float, Field(allow_inf_nan=False, description="Where the new person starts.")]


@router.get("")
def tracks(collection: Files, id: int) -> list[Track]:
    """Each person's boxes, in order of time."""
    answers = collection.answers
    return [
        Track(person=x.person, sightings=np.c_[x.times, x.boxes].round(4).tolist())
        for x in answers.tracks(answers.catalogue.row(id))
    ]


@router.post("/name", status_code=204)
def name(collection: Files, apply: Editor, id: int, new: Naming) -> None:
    """Give a person a name, which then stands for their number everywhere."""
    apply(lambda: new.among(collection, id).name(new.name))


@router.post("/join", status_code=204)
def join(collection: Files, apply: Editor, id: int, new: Joining) -> None:
    """Make two tracks of a video one person."""
    apply(lambda: new.among(collection, id).join(new.other))


@router.post("/split", status_code=204)
def split(collection: Files, apply: Editor, id: int, new: Splitting) -> None:
    """Make the later part of a track another person."""
    apply(lambda: new.among(collection, id).split(new.time))


@router.post("/drop", status_code=204)
def drop(collection: Files, apply: Editor, id: int, whom: Whom) -> None:
    """Leave out a box or a track that is nobody, or nobody of interest."""
    apply(lambda: whom.among(collection, id).drop())
