"""Results as tables: CSV and Parquet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gerund.exports.destinations import Destination, legible
from gerund.model.result import ROW_COLUMNS, Result
from gerund.system.atomic import replacing
from gerund.system.spreadsheets import safe_cell

Row = dict[str, Any]


def write_csv(results: Sequence[Result], destination: Destination) -> list[Path]:
    rows = (row for result in results for row in result.rows())
    return destination.write({destination.path: csv_text(ROW_COLUMNS, rows)})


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


def _rows(results: Iterable[Result]) -> Iterator[Row]:
    """A row for each photo, search hit, unreadable file and segment of a video."""
    for result in results:
        top = [{"name": legible(one.name), "score": one.score} for one in result.actions or ()]
        for row in result.rows():
            cells = {key: legible(x) if isinstance(x, str) else x for key, x in row.items()}
            yield cells | {"actions": None if result.segments else top}


def csv_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    """A table that a spreadsheet opens as text. A cell that a row lacks is empty."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(columns)
    writer.writerows(
        [safe_cell(x) if isinstance(x, str) else x for x in map(row.get, columns)] for row in rows
    )
    # Excel reads a file as UTF-8 only after a byte order mark, which ASCII does not need.
    table = legible(text.getvalue())
    return table if table.isascii() else "\ufeff" + table
