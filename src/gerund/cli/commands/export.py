"""`gerund export`."""

from pathlib import Path
from typing import Annotated

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    EncoderOption,
    FastOption,
    Paths,
    RecognizerOption,
    StrictnessOption,
    TopOption,
    action_list,
)
from gerund.cli.session import finish, say, session


def export(
    paths: Paths,
    to: Annotated[str, typer.Option(metavar="KIND", help="One of the kinds above.")],
    out: Annotated[Path, typer.Option(metavar="DEST", help="The file or folder to write.")],
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the files of an earlier export.")
    ] = False,
    top: TopOption = 5,
    strictness: StrictnessOption = 0.5,
    multi: Annotated[bool, typer.Option("--multi", help="Allow several actions at once.")] = False,
    encoder: EncoderOption = None,
    fast: FastOption = False,
) -> None:
    """Tag photos and videos, and write the answers for another tool.

    \b
    Kinds that write one file:
      csv, parquet     a row for each photo and each segment of video
      budget           the time spent on each action, as CSV
    Kinds that fill a folder:
      folders, copies  a folder for each action, of links or of copies
      xmp, lightroom   keywords in photo.jpg.xmp or photo.xmp, merged into existing sidecars
      vtt, elan        each video's timeline, as subtitles or for ELAN
      fiftyone         a FiftyOne dataset

    \b
    Examples:
      gerund export ~/Pictures --to csv --out actions.csv
      gerund export ~/Pictures --to xmp --out ~/Pictures --actions "reading, cooking"
      gerund export clips --to elan --out annotations --actions-file ethogram.txt
    """
    with session() as progress:
        done = gerund.export(
            paths,
            to,
            out,
            action_list(actions, actions_file),
            overwrite=overwrite,
            recognizer=recognizer,
            top=top,
            strictness=strictness,
            multi=multi,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    count = len(done.files)
    try:
        finish(done.summary)
    finally:  # last, where people look, also after a list of unreadable files
        say(f"Wrote {done.files[0]}." if count == 1 else f"Wrote {count:,} files in {done.path}.")
