"""Results on standard output, each as soon as it is ready."""

import csv
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from gerund.cli.options import Format
from gerund.errors import GerundError
from gerund.system.spreadsheets import safe_cell

Record = Mapping[str, Any]
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_COMMANDS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
"""A quoted cell may hold line breaks and a name's own bytes, but none of these."""


def printable(text: str, marks: re.Pattern[str] = _UNPRINTABLE) -> str:
    """Text that cannot break a line or send commands to a terminal."""
    return marks.sub(lambda found: ascii(found[0])[1:-1], text)


def clock(seconds: float) -> str:
    """A time in a video, such as 1:15.5."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def print_records(
    records: Iterable[Any],
    form: Format,
    columns: Sequence[str],
    flatten: Callable[[Any], Iterable[Record]] = lambda record: [record],
    widths: Mapping[str, int] | None = None,
) -> None:
    """JSON lines hold whole records. CSV and tables hold the `columns` of their flattened rows.

    A table streams if it is given its columns' least `widths`, and otherwise waits to measure them.
    """
    if form is Format.jsonl:
        for record in records:
            _write(json.dumps(record))
        return
    rows = (row for record in records for row in flatten(record))
    if form is Format.csv:
        # The stream turns "\n" into the platform's line ending.
        writer = csv.writer(_Lines(), lineterminator="\r\n")
        writer.writerow(map(safe_cell, columns))
        writer.writerows(map(safe_cell, map(row.get, columns)) for row in rows)
        return
    cells: Iterable[list[str]] = ([_shown(row.get(column)) for column in columns] for row in rows)
    if widths is None:
        cells = list(cells)
        sizes = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    else:
        sizes = [max(len(column), widths.get(column, 0)) for column in columns]
    for number, line in enumerate(cells):
        sizes = [max(size, len(text)) for size, text in zip(sizes, line, strict=True)]
        heading = [] if number else [list(columns), ["-" * size for size in sizes]]
        for texts in (*heading, line):
            _write("  ".join(map(str.ljust, texts, sizes)).rstrip())


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 1 else f"{value:.2f}"
    return "" if value is None else printable(str(value))


def _write(line: str) -> None:
    try:
        sys.stdout.write(line + "\n")
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has had enough, as `head` does, which is no error.
        raise
    except OSError as error:
        # Or Python would try again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise GerundError(
            f"Cannot write the results: {error.strerror}. Free some space, or send them elsewhere."
        ) from error


class _Lines:
    def write(self, line: str) -> None:
        line = line.removesuffix("\r\n")
        _write(line if line.isprintable() else printable(line, _COMMANDS))
