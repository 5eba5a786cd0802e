"""Labels that a program holds in memory, as the table that they stand for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from numbers import Integral
from typing import Any

from gerund.errors import GerundError
from gerund.model.result import Result
from gerund.readers.filenames import kind_by_name, walk
from gerund.readers.sheets import Sheet, sheet_of

_COLUMNS = ("path", "action", "start", "end")
_NAME = "The labels"


def mapping_sheet(labels: Mapping[Any, Any]) -> Sheet:
    """Paths to their actions, actions to their paths, or columns to their cells."""
    if {"path", "action"} <= {*labels}:
        if len({len(_several(cells)) for cells in labels.values()}) > 1:
            raise GerundError(
                "The labels' columns differ in length. Give each a cell for each row."
            )
        return rows_sheet(
            dict(zip(labels, row, strict=True))
            for row in zip(*map(_several, labels.values()), strict=True)
        )
    pairs = [(key, value) for key, values in labels.items() for value in _several(values)]
    if all(isinstance(key, os.PathLike) or kind_by_name(str(key)) for key in labels):
        return rows_sheet(pairs)
    return rows_sheet((path, action) for action, given in pairs for path in _files(given))


def rows_sheet(rows: Iterable[Any]) -> Sheet:
    """Rows of path, action, start and end, in that order or by name, or `tag`'s results."""
    records = []
    for row in chain.from_iterable(x.rows() if isinstance(x, Result) else [x] for x in rows):
        if isinstance(row, tuple | list) and len(row) in (2, 4):
            row = dict(zip(getattr(row, "_fields", _COLUMNS), row, strict=False))
        if not isinstance(row, Mapping) or not isinstance(row.get("action"), str | Integral | None):
            raise not_labels(row)
        if not isinstance(path := row.get("path", ""), str | os.PathLike):
            raise GerundError(
                f"A label names its file by a path, and this one has a {type(path).__name__}. "
                "Save the pictures, and give their paths."
            )
        records.append({**row, "action": "none"} if row.get("action", "") is None else row)
    columns = list(dict.fromkeys(column for record in records for column in record))
    return sheet_of(_NAME, [columns, *([*map(record.get, columns)] for record in records)])


def not_labels(value: Any) -> GerundError:
    return GerundError(
        f"Labels cannot be read from {repr(value)[:80]}. Give a file or a folder, a data frame, "
        "a mapping of paths to actions or of actions to paths, or rows of path and action."
    )


def _several(value: Any) -> list[Any]:
    return (
        [value] if isinstance(value, str | bytes) or not isinstance(value, Iterable) else [*value]
    )


def _files(path: Any) -> Iterator[Any]:
    if isinstance(path, str | os.PathLike) and os.path.isdir(path):
        yield from (found.path for found in walk(os.fspath(path)) if found.kind)
    else:
        yield path
