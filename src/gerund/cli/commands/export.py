"""`gerund export`."""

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
    MultiOption,
    Paths,
    PeopleOption,
    RecognizerOption,
    StrictnessOption,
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
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="K", help="For parquet and fiftyone: how many scores (5)."),
    ] = None,
    strictness: StrictnessOption = None,
    closed: ClosedOption = False,
    multi: MultiOption = False,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    encoder: EncoderOption = None,
    best: BestOption = False,
    fast: FastOption = False,
) -> None:
    """Tag photos and videos, and write the answers for another tool.

    \b
    Kinds that write one file:
      csv, parquet     a row for each photo, person and segment of video
      budget           the time spent on each action, as CSV
    Kinds that fill a folder:
      folders, copies  a folder for each action, of links or of copies
      xmp, lightroom   keywords in photo.jpg.xmp or photo.xmp, merged into existing sidecars
      vtt, elan, boris each video's timeline, as subtitles, for ELAN or for BORIS
      timeline         a picture of each video's timeline
      drawn            copies with the boxes, actions and timeline drawn on them
      coco, yolo, cvat each person's box and action, for training or labelling
      fiftyone         a FiftyOne dataset

    \b
    Examples:
      gerund export ~/Pictures --to csv --out actions.csv
      gerund export ~/Pictures --to xmp --out ~/Pictures --actions "reading, cooking"
      gerund export clips --to elan --out annotations --actions-file ethogram.txt
      gerund export class.mp4 --people --to drawn --out drawn
    """
    scores: dict[str, Any] = {} if top is None else {"top": top}
    with session() as progress:
        done = gerund.export(
            paths,
            to,
            out,
            action_list(actions, actions_file),
            overwrite=overwrite,
            recognizer=recognizer,
            strictness=strictness,
            closed=closed,
            multi=multi,
            people=people,
            boxes=boxes,
            detector=detector,
            best=best,
            encoder=encoder,
            fast=fast,
            progress=progress,
            **scores,
        )
    count = len(done.files)
    try:
        finish(done.summary)
    finally:  # last, where people look, also after a list of unreadable files
        say(f"Wrote {done.files[0]}." if count == 1 else f"Wrote {count:,} files in {done.path}.")
