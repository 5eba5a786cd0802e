"""`gerund correct`."""

from pathlib import Path
from typing import Annotated

import typer

import gerund
from gerund.cli.options import ActionsFileOption, ActionsOption, EncoderOption, action_list
from gerund.cli.session import finish, say, session


def correct(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS", help="Your labels, as `gerund eval` takes them.")
    ],
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    encoder: EncoderOption = None,
) -> None:
    """Store your labels as corrections, which win over Gerund's answers everywhere.

    \b
    Examples:
      gerund correct labels.csv
      gerund correct labelled/ --actions "reading, cooking"
    """
    with session() as progress:
        done = gerund.correct(
            labels, action_list(actions, actions_file), encoder=encoder, progress=progress
        )
    say(f"Stored {done.corrections:,} corrections of {done.files:,} files.")
    finish(done.summary)
