"""A table of people's boxes: `path,left,top,right,bottom`, and for video `time,person`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.model.annotations import Annotation
from gerund.readers.filenames import kind_by_name
from gerund.readers.label_objects import rows_sheet
from gerund.readers.label_tables import TITLES, label_header
from gerund.readers.locating import resolve_path
from gerund.readers.sheets import Sheet, frame_sheet, open_sheets
from gerund.readers.subjects import SIDES, check_box, person_named
from gerund.readers.table import no_header, rows_under
from gerund.readers.times import possible_times, time_columns

Boxes = str | os.PathLike[str] | Iterable[Any]
"""A table's file, a data frame, or a list of rows or annotations."""


def read_boxes(source: Boxes) -> list[Annotation]:
    """A path, box, time and person for each row. A video's box with no time stays in its place."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        sheets, folder = open_sheets(path), path.parent
    elif sheet := frame_sheet(source):
        sheets, folder = [sheet], Path()
    elif isinstance(source, Iterable):
        items: list[Any] = list(source)
        if all(isinstance(item, Annotation) for item in items):
            return [replace(x, box=check_box(x.box, str(x.path))) for x in items if x.box]
        sheets, folder = [rows_sheet(items)], Path()
    else:
        raise GerundError(f"Boxes cannot be read from {source!r}. Give a table or a data frame.")
    boxes = list(dict.fromkeys(_from_sheets(sheets, folder)))
    if not boxes:
        raise GerundError(f"{sheets[0].name} has no boxes. Add a row for each person.")
    return boxes


def _from_sheets(sheets: list[Sheet], folder: Path) -> Iterator[Annotation]:
    headers = ((sheet, label_header(sheet, "path", *SIDES)) for sheet in sheets)
    sheet, header = next((pair for pair in headers if pair[1]), (sheets[0], None))
    if header is None:
        raise no_header(sheet, ["path", *SIDES], ["time", "person"], TITLES)
    times = time_columns(header.titles, sheet.head)
    timed = bool({"time", "start"} & {*header.places})
    unknown = [] if timed else [x for x in header.titles if possible_times([(x, ["0"])])]

    @cache
    def existing(written: str) -> Path | None:
        return path if written and (path := resolve_path(written, folder)).is_file() else None

    for row in rows_under(header, sheet.lines(), sheet.name):
        if (path := existing(row["path"])) is None:
            raise GerundError(f'{row.where}: there is no file "{row["path"]}". Check the path.')
        if not any(written := [row[side] for side in SIDES]):
            continue  # The file has nobody in it, or the row is about the whole picture.
        time = None
        if kind_by_name(path.name) != "photo":
            if unknown:
                raise GerundError(
                    f'{sheet.name}: "{unknown[0]}" may say when a box is seen. '
                    'Give that in seconds, in a column "time".'
                )
            time = times.seconds(row, "time") if row["time"] else None
        box = check_box(written, row.where)
        yield Annotation(path, person=person_named(row["person"]), box=box, time=time)
