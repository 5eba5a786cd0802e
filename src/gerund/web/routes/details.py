"""All that is said of one file: by Gerund, for each person and group, and by the user."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from gerund.collection import correcting, reviewing
from gerund.collection.overview import Answer, Overview
from gerund.model.annotations import subject_of
from gerund.model.people import Box, PersonId
from gerund.model.result import Scored
from gerund.web.context import Files
from gerund.web.shapes import Question, Text, describe

router = APIRouter(tags=["One file"])


class Stretch(BaseModel):
    start: float
    end: float
    action: str | None
    score: float
    corrected: bool
    away: bool = Field(description="Whether the person is out of the picture.")
    actions: list[Scored]


class Tier(BaseModel):
    """One subject's answer to one group."""

    person: PersonId | None = Field(description="Null for the whole picture.")
    box: Box | None = Field(description="A person's place in a photo.")
    group: str
    action: str | None
    corrected: bool
    actions: list[Scored]
    stretches: list[Stretch]


class Correction(BaseModel):
    id: int
    action: str | None
    person: PersonId | None
    start: float | None
    end: float | None
    counts: bool = Field(description="False if it is for another list, or a person not found.")


class Detail(Question):
    stretches: list[Stretch] = Field(description="A video's timeline: that of the first tier.")
    tiers: list[Tier]
    corrections: list[Correction] = Field(description="The user's answers. Later ones win.")
    tracks: str = Field(description="Changes when the file's tracks do.")
    warning: Text | None


@router.get("/items/{id}", response_model_exclude_unset=True)
def detail(collection: Files, id: int) -> Detail:
    """A file's answers and scores, and a video's timelines."""
    answers = collection.answers
    every = list(answers.every(row := answers.catalogue.row(id)))
    tagged = [answer for answer in every if answer.tagged]
    scored = zip(tagged, reviewing.best_actions(answers, tagged), strict=True)
    tiers = [_tier(answers, answer, best) for answer, best in scored]
    video, content = answers.predictions.videos.get(row), every[0].item.digest
    fixes = answers.held.fixes.get(content, ())
    return Detail(
        **describe(every[0]),
        actions=tiers[0].actions if tiers else [],
        stretches=tiers[0].stretches if tiers else [],
        tiers=tiers,
        corrections=_corrections(answers, content),
        tracks=" ".join(map(str, [len(answers.tracks(row)), *(fix.id for fix in fixes)])),
        warning=video.warning if video else None,
    )


def _tier(answers: Overview, whole: Answer, best: list[Scored]) -> Tier:
    timeline = answers.timelines.get(whole.row)
    parts = timeline.tiers[whole.subject, whole.group].stretches if timeline else []
    asked = [answers.at(whole.row, x.start, x.end, whole.subject, whole.group) for x in parts]
    box: Any = whole.track and not timeline and whole.track.boxes[0].tolist()
    return Tier(
        person=whole.track.person if whole.track else None,
        box=box or None,
        group=whole.group,
        action=whole.action,
        corrected=whole.corrected,
        actions=best,
        stretches=[
            Stretch(**part._asdict(), corrected=part.said is not None, actions=own)
            for part, own in zip(parts, reviewing.best_actions(answers, asked), strict=True)
        ],
    )


def _corrections(answers: Overview, content: bytes) -> list[Correction]:
    """Each once, in the wording that counts if one does."""
    people, listed = answers.predictions.people.get(content), dict[int, Correction]()
    counts = correcting.counting(answers.predictions.recognition)
    for said in answers.held.histories.get(content, ()):
        subject = subject_of(said, people)
        person = people.tracks[subject - 1].person if people and subject else said.person
        if (live := subject is not None and counts(said)) or said.id not in listed:
            times: dict[str, Any] = {"start": said.start, "end": said.end}
            listed[said.id] = Correction(
                id=said.id, action=said.action, person=person, counts=live, **times
            )
    return list(listed.values())
