"""ELAN's "Tab-delimited text": a row for each annotation, or a column for each tier."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from gerund.errors import GerundError
from gerund.model.annotations import Annotation
from gerund.readers.eaf import tier_label
from gerund.readers.links import Links
from gerund.readers.locating import resolve_media, resolve_path
from gerund.readers.sheets import Sheet
from gerund.readers.table import Header, Row, header_where, named_places, plain_title, rows_under
from gerund.readers.times import TimeColumns, time_columns

_MEDIA = re.compile(r"^\W*#(file:.+?) -- offset: (-?\d+)", re.M)
_TIME_TITLE = re.compile(r"\s*(begin time|end time|duration)( - .*)?\s*", re.I)
_FILES = {"file": ["filepath", "file"]}
_ANNOTATION_ID = re.compile(r"\s*\[a\d+\]$")


def tier_columns(sheet: Sheet) -> Header | None:
    """The header of the layout with a column for each tier."""

    def places_in(titles: Sequence[str]) -> dict[str, list[int]] | None:
        if not any(plain_title(title).startswith("begintime") for title in titles):
            return None
        times = time_columns(titles).places
        tiers = {
            f"#{place}": [place]
            for place, title in enumerate(titles)
            if title.strip() and not _TIME_TITLE.fullmatch(title)
            if plain_title(title) not in _FILES["file"]
        }
        whole = {"start", "end"} <= {*times}
        return times | tiers | named_places(titles, _FILES) if whole else None

    return header_where(sheet.head, places_in)


def annotation_rows(sheet: Sheet) -> tuple[Header, TimeColumns] | None:
    """The layout with no header: tier, participant, begin, end, duration, annotation and file."""
    lines = [x for x in sheet.head.splitlines() if x.strip('\t,; "') and not _MEDIA.match(x)]
    for separator in "\t,;":
        rows = list(islice(csv.reader(lines, delimiter=separator), 100))
        if not rows or min(map(len, rows)) < 4:
            continue
        columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=False)]
        files = [n for n, column in enumerate(columns) if column[0].lower().endswith(".eaf")]
        last = min(files, default=len(columns)) - 1
        # A participant may be a number, and is then also in its tier's name.
        names_person = any(row[0].endswith(f"@{row[1]}") for row in rows) or not all(
            re.fullmatch(r"[\d:.,]+", cell) for cell in columns[1]
        )
        if times := _begin_and_end(columns, range(1 + names_person, last)):
            places = {"tier": [0], "value": [last], **times.places}
            places |= {"person": [1]} if names_person else {}
            places |= {"file": files[-1:]} if files else {}
            return Header(separator, 0, ["\0"] * max(map(len, rows)), places), times
    return None


def _begin_and_end(columns: list[list[str]], between: range) -> TimeColumns | None:
    """ELAN may give each time as a clock, as seconds with a point, and as whole milliseconds."""
    kinds: dict[str, list[int]] = {"clock": [], "seconds": [], "milliseconds": []}
    for place in between:
        if all(re.fullmatch(r"\d+:\d\d:\d\d([.,]\d+)?", cell) for cell in columns[place]):
            kinds["clock"].append(place)
        elif all(cell.isdigit() for cell in columns[place]):
            kinds["milliseconds"].append(place)
        elif all(re.fullmatch(r"\d+([.,]\d+)?", cell) for cell in columns[place]):
            kinds["seconds"].append(place)
    if len(kinds["seconds"]) != len(kinds["milliseconds"]) and kinds["seconds"]:
        # A spreadsheet has dropped the ".0" of some columns.
        kinds["seconds"] = sorted(kinds["seconds"] + kinds.pop("milliseconds"))
    for kind, places in kinds.items():
        if len(places) in (2, 3):
            unit = 0.001 if kind == "milliseconds" else 1.0
            return TimeColumns(
                {"start": places[:1], "end": places[1:2]}, {"start": unit, "end": unit}
            )
    return None


def elan_labels(
    sheet: Sheet, header: Header, times: TimeColumns, file: Path, links: Links
) -> Iterator[Annotation]:
    media = _MEDIA.findall(sheet.head)
    if any(int(offset) for _, offset in media[:1]):
        raise GerundError(
            f"{sheet.name}: its video has an offset, which these times may or may not include. "
            "Give the .eaf file."
        )

    @cache
    def video(written: str) -> Path:
        if not written:
            return resolve_media([url for url, _ in media[:1]], file)
        path = resolve_path(written, file.parent)
        return links.video_of(path, file) if path.suffix.lower() == ".eaf" else path

    lines = ("\n" if _MEDIA.match(line) else line for line in sheet.lines())
    for row in rows_under(header, lines, sheet.name):
        start, end = times.seconds(row, "start"), times.seconds(row, "end")
        if end < start:
            raise GerundError(f"{row.where}: the end, {row['end']}, is not after the start.")
        for tier, value in _values(row, header):
            if value and (label := tier_label(tier, row["person"], video(row["file"]))):
                yield replace(label, action=_ANNOTATION_ID.sub("", value), start=start, end=end)


def _values(row: Row, header: Header) -> list[tuple[str, str]]:
    if "tier" in header.places:
        return [(row["tier"], row["value"])]
    return [(header.titles[x], row[name]) for name, (x,) in header.places.items() if name[0] == "#"]
