"""Results as tables: CSV and Parquet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gerund.exports.destinations import Destination
from gerund.exports.names import legible
from gerund.exports.tiers import tiers
from gerund.model.result import GROUP_COLUMNS, PERSON_COLUMNS, ROW_COLUMNS, Result
from gerund.system.atomic import writing
from gerund.system.spreadsheets import safe_cell

Row = dict[str, Any]


def write_csv(results: Sequence[Result], destination: Destination) -> list[Path]:
    rows = (row for result in results for row in result.rows())
    return destination.write({destination.path: csv_text(_columns(results), rows)})


def write_parquet(results: Sequence[Result], destination: Destination) -> list[Path]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    text, number = pa.string(), pa.float64()
    types = dict.fromkeys(["score", "start", "end", *PERSON_COLUMNS], number)
    types |= {"corrected": pa.bool_(), "person": text}
    scores = pa.list_(pa.struct([("name", text), ("score", number)]))
    columns = [(name, types.get(name, text)) for name in _columns(results)]
    schema = pa.schema([*columns, ("actions", scores)])
    destination.claim([destination.path])
    with writing(destination.path) as file:
        pq.write_table(pa.Table.from_pylist(list(_rows(results)), schema), file)
    return [destination.path]


def _columns(results: Sequence[Result]) -> tuple[str, ...]:
    grouped, peopled = any(x.groups for x in results), any(x.people is not None for x in results)
    return ROW_COLUMNS + GROUP_COLUMNS * grouped + PERSON_COLUMNS * peopled


def _rows(results: Iterable[Result]) -> Iterator[Row]:
    """Each of the CSV's rows, with the top scores of the answer that it is from."""
    for result in results:
        answers = {(tier.person, tier.group): tier.answer for tier in tiers(result)}
        for row in result.rows():
            answer = answers[person := row.get("person"), row.get("group", "")]
            top = [{"name": legible(x.name), "score": x.score} for x in answer.actions or ()]
            row["person"] = None if person is None else str(person)  # a number or a name
            cells = {key: legible(x) if isinstance(x, str) else x for key, x in row.items()}
            yield cells | {"actions": None if answer.segments else top}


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
