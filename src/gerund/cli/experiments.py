"""Printing a paper's table."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from gerund.cli.options import Format
from gerund.cli.output import Record, print_records
from gerund.cli.session import say

if TYPE_CHECKING:
    from gerund.papers.rows import Row


def print_experiment(
    rows: Iterable["Row"], form: Format, figures: Sequence[str], settings: Sequence[str] = ()
) -> None:
    """Tables and CSV show these figures, each with its spread and the paper's value."""
    notes: dict[str, int] = {}

    def flatten(record: Record) -> list[dict[str, Any]]:
        row = dict(record)
        for name in figures:
            row[f"{name}_spread"] = spread = record.get("spread", {}).get(name)
            row[f"{name}_paper"] = record.get("paper", {}).get(name)
            if form is Format.table and name in record:
                row[name] = f"{record[name]:.2f}" + ("" if spread is None else f" ± {spread:.2f}")
        if form is Format.table and "note" in record:
            row["note"] = notes.setdefault(record["note"], len(notes) + 1)
        return [row]

    measured = [name + ending for name in figures for ending in ("", "_spread", "_paper")]
    if form is Format.table:
        rows = list(rows)
        published = {f"{name}_paper" for row in rows for name in row.paper or ()}
        measured = [name for name in measured if name in figures or name in published]
    columns = [*settings, "method", *measured, "runs", "note"]
    print_records((row.to_dict() for row in rows), form, columns, flatten)
    for note, number in notes.items():
        say(f"Note {number}: {note}")
