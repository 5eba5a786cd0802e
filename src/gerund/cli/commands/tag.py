"""`gerund tag`."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    BestOption,
    BoxesOption,
    ClosedOption,
    DetectorOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    MultiOption,
    Paths,
    PeopleOption,
    RecognizerOption,
    StrictnessOption,
    TopOption,
    action_list,
)
from gerund.cli.output import clock, print_records, printable
from gerund.cli.session import finish, say, session

if TYPE_CHECKING:
    from gerund.model.result import Result

NONE = "(none of these)"
_WIDEST = 36
_ATTRIBUTES = ["motion", "social", "body"]


def tag(
    paths: Paths,
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    top: TopOption = 5,
    strictness: StrictnessOption = None,
    closed: ClosedOption = False,
    multi: MultiOption = False,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    attributes: Annotated[
        bool,
        typer.Option("--attributes", help="Add each photo's motion, social and body attributes."),
    ] = False,
    timeline: Annotated[
        Path | None,
        typer.Option(metavar="DEST", help="Also draw each video's timeline: a folder, or a .png."),
    ] = None,
    encoder: EncoderOption = None,
    best: BestOption = False,
    fast: FastOption = False,
    form: FormatOption = Format.table,
) -> None:
    """Name what people are doing in photos, and when in videos.

    \b
    Examples:
      gerund tag ~/Pictures
      gerund tag ~/Pictures --actions "reading, cooking, riding a bike"
      gerund tag class.jpg --people --actions "posture: sitting, standing; task: reading, writing"
      gerund tag clip.mp4 --actions-file actions.txt --format jsonl
    """
    from gerund.model.result import GROUP_COLUMNS, PERSON_COLUMNS, ROW_COLUMNS

    with session() as progress:
        stream = gerund.iter_tags(
            paths,
            action_list(actions, actions_file),
            recognizer=recognizer,
            top=top,
            strictness=strictness,
            multi=multi,
            closed=closed,
            people=people,
            boxes=boxes,
            detector=detector,
            best=best,
            attributes=attributes,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
        if timeline:
            from gerund.api.exporting import with_timelines

            stream = with_timelines(stream, timeline, progress)
        top = min(top, len(stream.actions))
        extras = _ATTRIBUTES * attributes
        grouped, peopled = bool(stream.actions[0].group), people or boxes is not None
        width = max(len(NONE), *(min(len(action.name), _WIDEST) for action in stream.actions))
        if form is Format.table:
            columns = [
                *GROUP_COLUMNS * grouped,
                "action",
                "score",
                "path",
                *["next best"] * (top > 1),
                *extras,
            ]
            widths = {"action": width + 2, "path": max(map(len, paths)) + 18, "next best": 40}
            widths["group"] = max(len(action.group) for action in stream.actions)
            print_records(stream, form, columns, _table_rows, widths)
        elif form is Format.csv:
            parts = GROUP_COLUMNS * grouped + PERSON_COLUMNS * peopled
            ranks = [column for rank in range(1, top + 1) for column in _rank_columns(rank)]
            print_records(stream, form, [*ROW_COLUMNS, *parts, *extras, *ranks], _csv_rows)
        else:
            print_records((result.to_dict() for result in stream), form, [])
    finish(stream.summary, errors_shown=form is Format.table)


def _csv_rows(result: "Result") -> Iterator[dict[str, Any]]:
    subjects = {subject.person: subject for subject in (result, *(result.people or ()))}
    for row in result.rows():
        subject = subjects[row.get("person")]
        answer = subject.groups[row["group"]] if subject.groups else subject
        for rank, scored in enumerate(() if answer.segments else answer.actions or (), 1):
            name, score = _rank_columns(rank)
            row[name], row[score] = scored.name, scored.score
        yield row | _attributes(subject) if subject.attributes else row


@cache
def _rank_columns(rank: int) -> tuple[str, str]:
    return f"name_{rank}", f"score_{rank}"


def _table_rows(result: "Result") -> Iterator[dict[str, Any]]:
    for message in filter(None, (result.error, result.warning)):
        say(printable(f"{result.path}: {message}"))
    if result.people_left_out:
        say(printable(f"{result.path}: the {result.people_left_out} smallest people are left out"))
    for subject in () if result.error else (result, *(result.people or ())):
        box = " ".join(f"{side:.2f}" for side in subject.box or ())
        place = result.path if subject is result else f"  person {subject.person}  {box}"
        for group, answer in (subject.groups or {"": subject}).items():
            first, *rest = _answer_rows(answer)
            yield first | {"group": group, "path": place} | _attributes(subject)
            yield from rest


def _answer_rows(result: "Result") -> Iterator[dict[str, Any]]:
    others = [x for x in result.actions or () if x.name not in (result.present or (result.action,))]
    yield {
        "action": " + ".join(result.present or ()) or result.action or NONE,
        "score": "yours" if result.corrected else result.answer_score,
        "next best": ", ".join(f"{x.name} {x.score:.2f}" for x in others if x.score >= 0.005),
    }
    for part in result.segments or ():
        span = f"  {clock(part.start)} to {clock(part.end)}"
        yield {"action": f"  {part.action or NONE}", "score": part.score, "path": span}


def _attributes(result: "Result") -> dict[str, str]:
    return {
        group: read["value"] if isinstance(read["value"], str) else "+".join(read["value"])
        for group, read in (result.attributes or {}).items()
    }
