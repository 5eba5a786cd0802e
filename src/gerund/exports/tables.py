"""Results as tables: CSV, Parquet, and the time budget."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from gerund.atomic import replacing
from gerund.exports.destinations import NONE_OF_THESE, Destination, legible
from gerund.results import ROW_COLUMNS, Result
from gerund.spreadsheets import safe_cell

Row = dict[str, Any]

_BUDGET_COLUMNS = ("path", "action", "seconds", "share", "bouts", "mean_bout_seconds", "photos")
_ALL_VIDEOS, _ALL_PHOTOS = "(all videos)", "(all photos)"


def write_csv(results: Sequence[Result], destination: Destination) -> list[Path]:
    return destination.write({destination.path: _csv_text(ROW_COLUMNS, _rows(results))})


def write_parquet(results: Sequence[Result], destination: Destination) -> list[Path]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    text, number = pa.string(), pa.float64()
    types = {"score": number, "start": number, "end": number, "corrected": pa.bool_()}
    scores = pa.list_(pa.struct([("name", text), ("score", number)]))
    schema = pa.schema(
        [*((name, types.get(name, text)) for name in ROW_COLUMNS), ("actions", scores)]
    )
    destination.claim([destination.path])
    with replacing(destination.path) as scratch, scratch.open("wb") as file:
        pq.write_table(pa.Table.from_pylist(list(_rows(results)), schema), file)
    return [destination.path]


def write_budget(results: Sequence[Result], destination: Destination) -> list[Path]:
    """How long each action lasts in each video and in all, and its share of the photos."""
    rows: list[Row] = []
    all_bouts: list[tuple[str | None, float]] = []
    photos: dict[str | None, int] = defaultdict(int)
    for result in results:
        if result.segments is None:
            photos[result.action] += 1
            continue
        bouts = [
            (action, sum(segment.end - segment.start for segment in run))
            for action, run in groupby(result.segments, lambda segment: segment.action)
        ]
        rows += _time_budget(legible(str(result.path)), bouts)
        all_bouts += bouts
    if len({row["path"] for row in rows}) > 1:
        rows += _time_budget(_ALL_VIDEOS, all_bouts)
    rows += [
        {
            "path": _ALL_PHOTOS,
            "action": _name(action),
            "share": n / sum(photos.values()),
            "photos": n,
        }
        for action, n in sorted(photos.items(), key=lambda item: -item[1])
    ]
    return destination.write({destination.path: _csv_text(_BUDGET_COLUMNS, rows)})


def _time_budget(path: str, bouts: Sequence[tuple[str | None, float]]) -> list[Row]:
    lengths: dict[str | None, list[float]] = defaultdict(list)
    for action, seconds in bouts:
        lengths[action].append(seconds)
    whole = sum(seconds for _, seconds in bouts)
    return [
        {
            "path": path,
            "action": _name(action),
            "seconds": round(sum(each), 6),
            "share": sum(each) / whole if whole else None,
            "bouts": len(each),
            "mean_bout_seconds": round(sum(each) / len(each), 6),
        }
        for action, each in sorted(lengths.items(), key=lambda item: -sum(item[1]))
    ]


def _name(action: str | None) -> str:
    return NONE_OF_THESE if action is None else legible(action)


def _rows(results: Iterable[Result]) -> Iterator[Row]:
    """A row for each photo, search hit, unreadable file and segment of a video."""
    for result in results:
        top = [{"name": legible(one.name), "score": one.score} for one in result.actions or ()]
        for row in result.rows():
            cells = {key: legible(x) if isinstance(x, str) else x for key, x in row.items()}
            yield cells | {"actions": None if result.segments else top}


def _csv_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(safe_cell(row.get(column)) for column in columns)
    # Excel reads a file as UTF-8 only after a byte order mark, which ASCII does not need.
    table = text.getvalue()
    return table if table.isascii() else "\ufeff" + table
