"""The one reader of users' tables, as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gerund.errors import GerundError
from gerund.readers.text import read_text
from gerund.system.spreadsheets import plain_cell

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 30
_HEAD = 100_000

Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Row:
    """Trimmed cells by column name. An optional column that the file lacks gives ""."""

    cells: dict[str, str]
    path: Path
    line: int

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"


@dataclass(frozen=True, slots=True)
class Header:
    separator: str
    line: int
    width: int
    places: dict[str, list[int]]


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), aliases: Names | None = None
) -> list[Row]:
    """The rows under the first line that names every required column, or one of its aliases."""
    text = read_text(path)
    header = find_header(text, required, optional, aliases)
    if header is None:
        missing = [name for name in required if not find_header(text, [name], (), aliases)]
        if 0 < len(missing) < len(required):
            raise GerundError(
                f'{path} has no column "{missing[0]}". Give that name to the column that holds it.'
            )
        raise GerundError(
            f"{path} has no header row with the columns {', '.join(required)}. "
            f"Add one, such as: {','.join([*required, *optional])}"
        )
    return rows_under(header, text, path)


def find_header(
    text: str, required: Sequence[str], optional: Sequence[str] = (), aliases: Names | None = None
) -> Header | None:
    spellings = {
        column: [_plain(name) for name in (column, *(aliases or {}).get(column, ()))]
        for column in (*required, *optional)
    }
    found = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text[:_HEAD]), delimiter=separator, skipinitialspace=True)
        for cells in islice(reader, MOST_TITLE_ROWS):
            names = [_plain(cell) for cell in cells]
            places = {}
            for column, known in spellings.items():
                if name := next((name for name in known if name in names), None):
                    places[column] = [place for place, cell in enumerate(names) if cell == name]
            if all(column in places for column in required):
                found.append(Header(separator, reader.line_num, len(cells), places))
                break
    return max(found, key=lambda header: (len(header.places), header.width), default=None)


def rows_under(header: Header, text: str, path: Path) -> list[Row]:
    for column, places in header.places.items():
        if len(places) > 1:
            raise GerundError(
                f'{path}, line {header.line}: two columns are "{column}". Remove one.'
            )
    rows = []
    for line, cells in _records(header, text, path):
        row = Row(
            {name: cells[place] for name, (place,) in header.places.items() if place < len(cells)},
            path,
            line,
        )
        if any(cells[header.width :]):
            raise GerundError(
                f"{row.where}: more cells than the header has columns. "
                f'Put double quotes around text that holds a "{header.separator}".'
            )
        repeats_header = all(_plain(cell) == _plain(name) for name, cell in row.cells.items())
        if any(row.cells.values()) and not repeats_header:
            rows.append(row)
    return rows


def _records(header: Header, text: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text)
    line = header.line
    for _ in range(line):
        lines.readline()
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line + 1, [plain_cell(cell).strip() for cell in cells]
            line = header.line + reader.line_num
    except csv.Error as error:
        raise GerundError(
            f"{path}, line {line + 1}: {error}. Check the double quotes on that line."
        ) from error


def _plain(name: str) -> str:
    """A column's name without letter case, punctuation, or a unit in brackets."""
    return re.sub(r"[(\[][^()\[\]]*[)\]]|[\W_]", "", name.casefold())
