"""`gerund eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    RecognizerOption,
    StrictnessOption,
    action_list,
)
from gerund.cli.output import print_records
from gerund.cli.session import finish, say, session

_PER_ACTION = ["action", "photos", "recall", "recall_low", "recall_high", "precision", "ap"]


def evaluate(
    labelled: Annotated[
        Path,
        typer.Argument(
            metavar="LABELLED", help="A folder per action, or a CSV of path,action[,start,end]."
        ),
    ],
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    negatives: Annotated[
        Path | None,
        typer.Option("--negatives", metavar="DIR", help="Photos that show none of the actions."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(
            "--report", metavar="FILE", help="Write an HTML page of plots and the worst mistakes."
        ),
    ] = None,
    per_action: Annotated[
        bool, typer.Option("--per-action", help="Print a row for each action, and no totals.")
    ] = False,
    strictness: StrictnessOption = 0.5,
    multi: Annotated[
        bool, typer.Option("--multi", help="Measure the scores that `tag --multi` gives.")
    ] = False,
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
    """
    with session() as progress:
        evaluation = gerund.evaluate(
            labelled,
            action_list(actions, actions_file),
            recognizer=recognizer,
            negatives=negatives,
            report=report,
            strictness=strictness,
            multi=multi,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    figures = evaluation.figures
    totals = [name for name, value in figures.items() if not isinstance(value, list)]
    if per_action:
        if "per_action" not in figures:
            raise gerund.GerundError("--per-action is for photos, not video. Leave it out.")
        print_records(figures["per_action"], form, _PER_ACTION)
    elif form is Format.table:
        rows = [_measure(figures, name) for name in totals if figures[name] is not None]
        print_records(rows, form, ["measure", "value", "95% interval"])
        if figures.get("confusions"):
            typer.echo()
            print_records(figures["confusions"], form, ["action", "taken_for", "photos"])
    else:
        print_records([figures], form, totals)
    if report:
        say(f"Wrote {report}.")
    finish(evaluation.summary)


def _measure(figures: dict[str, Any], name: str) -> dict[str, Any]:
    interval = " to ".join(f"{bound:.3f}" for bound in figures.get(f"{name}_interval", ()))
    return {"measure": name, "value": figures[name], "95% interval": interval}
