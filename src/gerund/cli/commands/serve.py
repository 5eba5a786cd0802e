"""`gerund serve`."""

import sys
from pathlib import Path
from typing import Annotated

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
    PeopleOption,
    RecognizerOption,
    action_list,
)
from gerund.cli.session import session


def serve(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH...]", help="Folders to show. By default, the whole library."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8765,
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    closed: ClosedOption = False,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    tree: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A concept tree from `gerund discover`.")
    ] = None,
    exports: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where exports go, in place of Documents/Gerund."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="One that others can reach will need a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", envvar="GERUND_TOKEN", help="A secret that every client must have."
        ),
    ] = None,
    browser: Annotated[
        bool, typer.Option(help="Open the app in your browser, if started from a terminal.")
    ] = True,
    encoder: EncoderOption = None,
    best: BestOption = False,
    fast: FastOption = False,
) -> None:
    """Open the web app, to look through, correct and export a collection.

    \b
    Examples:
      gerund serve ~/Pictures
      gerund serve study --actions "reading, cooking, sleeping" --port 9000
      gerund serve study --people --actions "posture: sitting, standing; task: reading, eating"
    """
    with session():
        gerund.serve(
            paths or (),
            action_list(actions, actions_file),
            port=port,
            host=host,
            token=token,
            browser=browser and sys.stderr.isatty(),
            tree=tree,
            exports=exports,
            recognizer=recognizer,
            closed=closed,
            people=people,
            boxes=boxes,
            detector=detector,
            encoder=encoder,
            best=best,
            fast=fast,
        )
