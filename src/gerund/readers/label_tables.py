"""A table with a row for each label: a plain one, Gerund's own, or an export of BORIS."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from sys import intern

from gerund.errors import GerundError
from gerund.model.annotations import Annotation
from gerund.readers import boris
from gerund.readers.actions import ALIASES
from gerund.readers.ethograms import NO_CATEGORY
from gerund.readers.filenames import kind_by_name
from gerund.readers.locating import resolve_path, video_named_like
from gerund.readers.sheets import Sheet
from gerund.readers.subjects import PERSON_TITLES, SIDES, has_boxes, person_named, row_box
from gerund.readers.table import Header, Row, header_where, named_places, plain_title, rows_under
from gerund.readers.times import possible_times, time_columns

TITLES: dict[str, Sequence[str]] = {
    "path": [
        *("path", "file", "filename", "filepath", "image", "photo", "video", "clip"),
        *("image path", "video path", "media file name", "media file", "media file path"),
    ],
    "action": ["action", *ALIASES, "annotation", "code"],
    "group": ["group", "behavioral category", "behavioural category", "tier"],
    "person": PERSON_TITLES,
    "coder": ["coder", "rater", "observer", "annotator"],
    "picture": ["image file path", "image file path start"],
    **{name: [name] for name in (*SIDES, "fps", "corrected", "error", "modifier")},
    **boris.COLUMNS,
}
_SPELLINGS = {column: [*map(plain_title, titles)] for column, titles in TITLES.items()}
_SAMPLE = 200


def label_header(sheet: Sheet, *required: str) -> Header | None:
    def places_in(titles: Sequence[str]) -> dict[str, list[int]] | None:
        places = named_places(titles, _SPELLINGS)
        if places:
            places |= time_columns(titles).places
        return places if all(column in places for column in required) else None

    return header_where(sheet.head, places_in)


class LabelTable:
    def __init__(self, sheet: Sheet, header: Header, file: Path | None) -> None:
        """`file` is None for rows in memory, whose paths start from the working folder."""
        self._sheet, self._header, self._file = sheet, header, file
        self._times = time_columns(header.titles, sheet.head)
        self._boxed = has_boxes(header, sheet.name)
        self._from_boris = boris.is_export(header)
        self._from_gerund = {"corrected", "error"} <= {*header.places}
        self._coders: dict[Path, str] = {}
        folder = file.parent if file else Path()
        self._locate: Callable[[str], Path] = cache(lambda name: resolve_path(name, folder))

    def labels(self, length_of: boris.LengthOf) -> Iterator[Annotation]:
        places = self._header.places
        lists_events = "start" not in places and "time" in places and self._has_statuses()
        if not (lists_events or self._from_boris):
            return (self._label(row) for row in self._rows(distinct=True))
        events = (boris.Event(self._label(row, lists_events), row) for row in self._rows())
        whole = boris.paired(events) if lists_events else events
        return boris.in_video_time(whole, self._locate, length_of)

    def _has_statuses(self) -> bool:
        if "status" not in self._header.places:  # The sheet that BORIS imports has none.
            return "modifier" in self._header.places
        statuses = {row["status"].upper() for row in islice(self._rows(), _SAMPLE)}
        return bool(statuses & {"START", "STOP", "POINT"})

    def _rows(self, distinct: bool = False) -> Iterator[Row]:
        above = boris.preamble(self._header)
        for row in rows_under(self._header, self._sheet.lines(), self._sheet.name, distinct):
            if not (self._from_gerund and row["error"]):
                yield replace(row, cells=above | row.cells) if above else row

    def _label(self, row: Row, is_event: bool = False) -> Annotation:
        path = self._path(row)
        if not row["action"] and not self._from_gerund:
            raise _empty(row, "action")
        box = row_box(row) if self._boxed else None
        start = end = time = None
        if kind_by_name(path.name) != "photo":
            if (first := self._coders.setdefault(path, row["coder"])) != row["coder"]:
                raise GerundError(
                    f'{row.where}: "{first}" and "{row["coder"]}" both coded {path.name}. Give '
                    "each coder a table, and compare them with `gerund eval --against`."
                )
            if is_event:
                start = end = self._times.seconds(row, "time", self._from_boris)
            else:
                time = self._times.seconds(row, "time") if box and row["time"] else None
                start, end = self._span(row)
        group = "" if row["group"].casefold() in NO_CATEGORY else row["group"]
        person = person_named(row["person"])
        return Annotation(
            path, intern(row["action"]) or None, start, end, intern(group), person, box, time
        )

    def _path(self, row: Row) -> Path:
        if "path" not in self._header.places:
            return self._only_video
        written = row["path"]
        if self._from_boris and written in ("NA", "Not found"):
            written = "" if row["picture"] == "NA" else row["picture"]
        if not written:
            raise _empty(row, "path")
        return self._locate(written)

    @cached_property
    def _only_video(self) -> Path:
        return video_named_like(self._file or Path())

    def _span(self, row: Row) -> tuple[float, float] | tuple[None, None]:
        if not row["start"] and not row["end"]:
            if unknown := self._unknown_times:
                raise _not_understood(self._sheet, unknown)
            return None, None
        for column in ("start", "end"):
            if column not in self._header.places and (column == "start" or not row["duration"]):
                given = self._header.places["end" if column == "start" else "start"][0]
                raise _not_understood(
                    self._sheet, [self._header.titles[given], *self._unknown_times]
                )
        start = self._times.seconds(row, "start", self._from_boris)
        if row["status"].upper().startswith("POINT"):
            return start, start
        if "end" not in self._header.places:
            return start, round(start + self._times.seconds(row, "duration"), 6)
        end = self._times.seconds(row, "end", self._from_boris)
        if end < start:
            raise GerundError(f"{row.where}: the end, {row['end']}, is not after the start.")
        return start, end

    @cached_property
    def _unknown_times(self) -> list[str]:
        """Columns that may hold times. To ignore them would stretch a label over its video."""
        header = self._header
        if {"start", "end"} <= {*header.places}:
            return []
        unused = ("status", "playlist") if self._boxed else ("time", "status", "playlist")
        used = {place for name, (place, *_) in header.places.items() if name not in unused}
        others = {f"#{place}": [place] for place in range(header.width) if place not in used}
        places = others | {"path": header.places.get("path", [0])}
        rows = rows_under(replace(header, places=places), self._sheet.lines(), self._sheet.name)
        sample = [*islice((x for x in rows if kind_by_name(x["path"]) != "photo"), _SAMPLE)]
        return possible_times(
            (header.titles[place], [row[name] for row in sample])
            for name, (place,) in others.items()
            if header.titles[place].strip() or place  # pandas writes row numbers with no title
        )


def _empty(row: Row, column: str) -> GerundError:
    return GerundError(f"{row.where}: the {column} is empty. Fill it in, or remove the row.")


def _not_understood(sheet: Sheet, titles: Sequence[str]) -> GerundError:
    named = " and ".join(f'"{title.strip()}"' for title in titles[:4])
    return GerundError(
        f"{sheet.name}: {named} may hold times, but Gerund cannot tell when each label starts and "
        'ends. Name two columns "start" and "end", with a unit such as "start (ms)" unless they '
        "are seconds. If each row labels a whole video, remove those columns."
    )
