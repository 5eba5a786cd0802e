"""Timelines as the spreadsheets of events that BORIS imports, with their ethogram and subjects."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gerund.exports.destinations import Destination
from gerund.exports.names import legible
from gerund.exports.tiers import person_name, tiers, vocabulary
from gerund.exports.videos import video_places, write_each
from gerund.model.result import Result

_EVENTS = ("time", "subject", "code", "modifier", "comment", "path")
"""BORIS ignores the last, by which `correct` and `eval` find the video."""
_SUBJECTS = ("Key", "Subject name", "Description")
_ETHOGRAM = (
    "Behavior code",
    "Behavior type",
    "Description",
    "Key",
    "Behavioral category",
    "Excluded behaviors",
)


def write_boris(results: Sequence[Result], destination: Destination) -> list[Path]:
    places = video_places(results, destination, ".xlsx")
    videos = [video for video, _ in places.values()]
    people = dict.fromkeys(person_name(x.person) for each in videos for x in each.people or ())
    # BORIS pairs a state's start and stop only once its ethogram says that it is a state.
    lists = {"ethogram": _sheet(_ETHOGRAM, _ethogram(videos, destination))}
    if people:
        lists["subjects"] = _sheet(_SUBJECTS, [["", name] for name in people])
    out = destination.path.resolve()
    stem = out.with_suffix("") if out in places else out / "boris"
    beside = {Path(f"{stem}.{name}.xlsx"): sheet for name, sheet in lists.items()}
    destination.claim(beside)
    events = write_each(results, destination, ".xlsx", _events)
    return events + replace(destination, overwrite=True).write(beside)


def _events(video: Result, file: Path, target: Path) -> bytes:
    """A state is two rows with one subject and code: its start, and its stop."""
    events = [
        (round(time, 3), starts, person_name(tier.person), part.action, comment)
        for tier in tiers(video)
        for part in tier.spans
        for time, starts, comment in (
            (part.start, True, f"score {part.score:.3f}"),
            (part.end, False, ""),
        )
    ]
    events.sort(key=lambda event: event[:2])
    rows = ([time, who, code, "", note, str(file)] for time, _, who, code, note in events)
    return _sheet(_EVENTS, rows)


def _ethogram(videos: Sequence[Result], destination: Destination) -> list[list[str]]:
    groups = vocabulary(destination.actions, videos)
    descriptions = {action.name: action.description for action in destination.actions}
    return [
        [name, "State event", descriptions.get(name, ""), "", group, ",".join(rivals)]
        for name, group in groups.items()
        for rivals in [[x for x in groups if groups[x] == group and x != name and "," not in x]]
    ]


def _sheet(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    for row, values in enumerate([columns, *rows], 1):
        for column, value in enumerate(values, 1):
            if not isinstance(value, str):
                sheet.cell(row, column, value)
            elif value:  # as text, even if it begins with "="
                sheet.cell(row, column, legible(value)).data_type = "s"
    book.save(file := io.BytesIO())
    return file.getvalue()
