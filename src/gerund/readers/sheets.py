"""Text files, workbooks and rows in memory, all as the lines of a table."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.readers.boris_project import project_tables
from gerund.readers.filenames import kind_by_name
from gerund.readers.text import MOST_BYTES, read_lines, reading

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
MOST_WORKBOOK_BYTES = 100 * 2**20
_HEAD_LINES = 200


@dataclass(frozen=True)
class Sheet:
    name: str
    """What an error calls it."""
    lines: Callable[[], Iterator[str]]
    is_text: bool = True
    """Otherwise it came as cells, and its lines are CSV."""

    @cached_property
    def head(self) -> str:
        return "".join(islice(self.lines(), _HEAD_LINES))


def open_sheets(path: Path, most_bytes: int = MOST_BYTES) -> list[Sheet]:
    """A text file as one sheet, or the sheets of a workbook or a BORIS project."""
    if path.suffix.lower() == ".boris":
        return [sheet_of(f"{path}, {name}", rows) for name, rows in project_tables(path).items()]
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return [Sheet(str(path), partial(read_lines, path, most_bytes))]
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        with (
            reading(path, min(most_bytes, MOST_WORKBOOK_BYTES)),
            load_workbook(path) as book,
        ):
            shown = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
            return [
                sheet_of(
                    f'{path}, sheet "{name}"' if len(shown) > 1 else str(path),
                    book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                        skip_empty_area=False
                    ),
                )
                for name in shown
            ] or [sheet_of(str(path), [])]
    except CalamineError as error:
        raise GerundError(
            f"{path} cannot be read as a workbook: {error}. Save it again as .xlsx, or as CSV."
        ) from error


def sheet_of(name: str, rows: Iterable[Iterable[Any]]) -> Sheet:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        map(_written, row) for row in rows
    )
    return Sheet(name, partial(io.StringIO, text.getvalue()), is_text=False)


def is_pandas(value: Any, kind: str = "DataFrame") -> bool:
    """Without importing pandas, which whoever holds one of its objects has done."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind, ()))


def frame_sheet(value: Any) -> Sheet | None:
    """A pandas data frame, or a series of actions by path, as a sheet. None for anything else."""
    if is_pandas(value, "Series") and any(kind_by_name(str(x)) for x in value.index):
        value = value.rename_axis("path").to_frame("action")
    if not is_pandas(value):
        return None
    frame = value.reset_index(drop=not any(value.index.names) or value.index.name in value.columns)
    cells = frame.astype(object).where(frame.notna(), None)
    return sheet_of("The data frame", [cells.columns, *cells.itertuples(index=False, name=None)])


def _written(cell: Any) -> str:
    """A cell on one line, so that a line's number is its row's."""
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes:.0f}:{seconds:09.6f}"
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else " ".join(str(cell).splitlines())
