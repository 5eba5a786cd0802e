"""`gerund correct`."""

from pathlib import Path
from typing import Annotated

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    BoxesOption,
    DetectorOption,
    EncoderOption,
    FastOption,
    PeopleOption,
    action_list,
)
from gerund.cli.session import finish, say, session


def correct(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS", help="Your labels, as `gerund eval` takes them.")
    ],
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    encoder: EncoderOption = None,
    fast: FastOption = False,
) -> None:
    """Store your labels as corrections, which win over Gerund's answers everywhere.

    \b
    Examples:
      gerund correct labels.csv
      gerund correct study/session-1.eaf
      gerund correct labelled/ --actions "reading, cooking"
    """
    with session() as progress:
        done = gerund.correct(
            labels,
            action_list(actions, actions_file),
            people=people,
            boxes=boxes,
            detector=detector,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    say(f"Stored {done.corrections:,} corrections of {done.files:,} files.")
    finish(done.summary)
