"""The options that commands share, so that each has one name and one help text."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gerund.errors import GerundError


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Photos, videos, or folders to search.")
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the results.")
]
ActionsOption = Annotated[
    list[str] | None,
    typer.Option("--actions", metavar="LIST", help='Actions, such as "reading, cooking".'),
]
ActionsFileOption = Annotated[
    Path | None,
    typer.Option(
        "--actions-file",
        metavar="FILE",
        help="A text file with an action a line, a CSV with a column 'action', or a concept tree.",
    ),
]
RecognizerOption = Annotated[
    Path | None, typer.Option("--recognizer", metavar="FILE", help="A file from `gerund learn`.")
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        "--encoder", metavar="NAME", help="A model's hub name or folder, in place of SigLIP 2."
    ),
]
FastOption = Annotated[
    bool, typer.Option("--fast", help="Take a cheaper first look, and a full one only on doubt.")
]
BestOption = Annotated[
    bool, typer.Option("--best", help="Show doubtful photos to a larger model too.")
]
PeopleOption = Annotated[
    bool, typer.Option("--people", help="Find each person, and name their action.")
]
BoxesOption = Annotated[
    Path | None,
    typer.Option("--boxes", metavar="TABLE", help="Your own boxes or tracks of the people."),
]
DetectorOption = Annotated[
    str | None,
    typer.Option(
        "--detector", metavar="NAME", help="With --people: another detector, or a folder."
    ),
]
ClosedOption = Annotated[
    bool, typer.Option("--closed", help="Say that every file shows one of the listed actions.")
]
MultiOption = Annotated[
    bool, typer.Option("--multi", help="Allow several actions at once, each with its own score.")
]
TopOption = Annotated[int, typer.Option("--top", min=1, metavar="K", help="How many to show.")]
StrictnessOption = Annotated[
    float | None,
    typer.Option(
        "--strictness",
        min=0,
        max=1,
        help="0 always answers; towards 1, only sure answers are given.",
        show_default="0.5, or that saved by the app",
    ),
]
DataOption = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The folder of research data.")
]


def action_list(actions: list[str] | None, actions_file: Path | None) -> str | Path | None:
    """The two options as the API's one argument. Several --actions make one list."""
    if actions and actions_file is not None:
        raise GerundError("Give --actions or --actions-file, not both.")
    return "\n".join(actions) if actions else actions_file
