"""`gerund eval`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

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
    PeopleOption,
    RecognizerOption,
    StrictnessOption,
    action_list,
)
from gerund.cli.output import print_records
from gerund.cli.session import finish, say, session

Figures = dict[str, Any]
_PER_PERSON = ["person", "path", "labelled_seconds", "frame_accuracy", "kappa"]


def evaluate(
    labelled: Annotated[
        Path,
        typer.Argument(
            metavar="LABELLED",
            help="A folder per action, a table of path,action[,start,end], or ELAN or BORIS files.",
        ),
    ],
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    against: Annotated[
        Path | None,
        typer.Option(
            "--against", metavar="LABELS", help="Compare with a second coder, in place of Gerund."
        ),
    ] = None,
    negatives: Annotated[
        Path | None,
        typer.Option("--negatives", metavar="DIR", help="Photos that show none of the actions."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(
            "--report", metavar="FILE", help="Write an HTML page of plots, mistakes and timelines."
        ),
    ] = None,
    per_action: Annotated[
        bool, typer.Option("--per-action", help="Print a row for each action, and no totals.")
    ] = False,
    strictness: StrictnessOption = None,
    multi: Annotated[
        bool, typer.Option("--multi", help="Measure the scores that `tag --multi` gives.")
    ] = False,
    closed: ClosedOption = False,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    best: BestOption = False,
    encoder: EncoderOption = None,
    fast: FastOption = False,
    form: FormatOption = Format.table,
) -> None:
    """Measure how well Gerund agrees with your own labels.

    \b
    Examples:
      gerund eval labelled/
      gerund eval labels.csv --recognizer mine.gerund --report report.html
      gerund eval labelled/ --per-action --format csv
      gerund eval first-coder/ --against second-coder/
    """
    with session() as progress:
        evaluation = gerund.evaluate(
            labelled,
            action_list(actions, actions_file),
            recognizer=recognizer,
            against=against,
            negatives=negatives,
            report=report,
            strictness=strictness,
            multi=multi,
            closed=closed,
            people=people,
            boxes=boxes,
            detector=detector,
            best=best,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    figures = evaluation.figures
    if per_action:
        _print_rows(_parts(figures), "per_action", form)
    elif form is Format.jsonl:
        print_records([figures], form, [])
    elif form is Format.csv:
        totals = [about | _totals(own) for about, own in _parts(figures)]
        print_records(totals, form, _columns(totals))
    else:
        _print_tables(_parts(figures))
    if report:
        say(f"Wrote {report}.")
    finish(evaluation.summary)


def _parts(figures: Figures) -> list[tuple[Figures, Figures]]:
    """The figures of each group, after the cells that tell them from the others."""
    photos = figures.get("photo_figures")
    kinds = [({"of": "video"}, figures), ({"of": "photos"}, photos)] if photos else [({}, figures)]
    shared = {name: figures[name] for name in ["people_missed"] if name in figures}
    return [
        (kind | ({"group": name} if name else {}), own | shared)
        for kind, whole in kinds
        for name, own in whole.get("groups", {"": whole}).items()
    ]


def _totals(figures: Figures) -> Figures:
    return {name: value for name, value in figures.items() if not isinstance(value, list | dict)}


def _columns(rows: list[Figures]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _print_rows(
    parts: list[tuple[Figures, Figures]], field: str, form: Format, only: Sequence[str] = ()
) -> None:
    rows = [
        about | {name: row[name] for name in only or row} | _whole_picture(row)
        for about, own in parts
        for row in own.get(field, ())
    ]
    print_records(rows, form, _columns(rows))


def _whole_picture(row: Figures) -> Figures:
    return {"person": "(whole picture)"} if row.get("person", "") is None else {}


def _print_tables(parts: list[tuple[Figures, Figures]]) -> None:
    rows = [
        about | {"measure": name, "value": value, "95% interval": _interval(own, name)}
        for about, own in parts
        for name, value in _totals(own).items()
        if value is not None
    ]
    print_records(rows, Format.table, _columns(rows))
    for field, only in (("per_person", _PER_PERSON), ("confusions", [])):
        if any(own.get(field) for _, own in parts):
            typer.echo()
            _print_rows(parts, field, Format.table, only)


def _interval(figures: Figures, name: str) -> str:
    bounds = figures.get(f"{name}_interval", ())
    return " to ".join(f"{bound:.3f}" for bound in bounds if bound is not None)
