"""The one reader of users' tables, as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from unicodedata import normalize

from gerund.errors import GerundError
from gerund.readers.sheets import Sheet, open_sheets
from gerund.system.spreadsheets import plain_cell

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 60
_HEAD = 100_000

Names = Mapping[str, Sequence[str]]


@dataclass(slots=True)
class Row:
    """Trimmed cells by column name. An optional column that the file lacks gives ""."""

    cells: dict[str, str]
    source: Path | str
    line: int

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def where(self) -> str:
        return f"{self.source}, line {self.line}"


@dataclass(frozen=True, slots=True)
class Header:
    separator: str
    line: int
    """0 for a table without a header row."""
    titles: Sequence[str]
    """Every column's name, as written."""
    places: dict[str, list[int]]
    above: Sequence[Sequence[str]] = ()
    """The rows before it."""

    @property
    def width(self) -> int:
        return len(self.titles)


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), aliases: Names | None = None
) -> list[Row]:
    """The rows under the first line that names every required column, or one of its aliases."""
    sheets = open_sheets(path)
    for sheet in sheets:
        if header := find_header(sheet.head, required, optional, aliases):
            return list(rows_under(header, sheet.lines(), sheet.name))
    raise no_header(sheets[0], required, optional, aliases)


def no_header(
    sheet: Sheet, required: Sequence[str], optional: Sequence[str], aliases: Names | None
) -> GerundError:
    missing = [name for name in required if not find_header(sheet.head, [name], (), aliases)]
    if 0 < len(missing) < len(required):
        return GerundError(
            f'{sheet.name} has no column "{missing[0]}". '
            "Give that name to the column that holds it."
        )
    return GerundError(
        f"{sheet.name} has no header row with the columns {', '.join(required)}. "
        f"Add one, such as: {','.join([*required, *optional])}"
    )


def find_header(
    text: str, required: Sequence[str], optional: Sequence[str] = (), aliases: Names | None = None
) -> Header | None:
    spellings = {
        column: [plain_title(name) for name in (column, *(aliases or {}).get(column, ()))]
        for column in (*required, *optional)
    }

    def places_in(titles: Sequence[str]) -> dict[str, list[int]] | None:
        places = named_places(titles, spellings)
        return places if all(column in places for column in required) else None

    return header_where(text, places_in)


def header_where(
    text: str, places_in: Callable[[Sequence[str]], dict[str, list[int]] | None]
) -> Header | None:
    """The first row in which `places_in` finds its columns, with the separator that finds most."""
    found = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text[:_HEAD]), delimiter=separator, skipinitialspace=True)
        above: list[list[str]] = []
        for cells in islice(reader, MOST_TITLE_ROWS):
            if (places := places_in(cells)) and not _is_data(cells, places, above):
                found.append(Header(separator, reader.line_num, cells, places, above))
                break
            above.append(cells)
    return max(found, key=lambda header: (len(header.places), header.width), default=None)


def _is_data(cells: list[str], places: dict[str, list[int]], above: list[list[str]]) -> bool:
    """One known word among full rows is a value, as the group "activity" is in a list."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in (*above[-1:], cells)]
    names_itself = any(plain_title(cells[place[0]]) == name for name, place in places.items())
    return len(places) == 1 and not names_itself and bool(above) and filled[0] >= filled[1] > 1


def named_places(titles: Sequence[str], spellings: Names) -> dict[str, list[int]]:
    """Where each column is, under the first of its plain spellings that the titles have."""
    names = [plain_title(title) for title in titles]
    places = {}
    for column, known in spellings.items():
        if name := next((name for name in known if name in names), None):
            places[column] = [place for place, cell in enumerate(names) if cell == name]
    return places


def rows_under(
    header: Header, lines: str | Iterable[str], source: Path | str, distinct: bool = False
) -> Iterator[Row]:
    """With `distinct`, a row that repeats an earlier one in the known columns is left out."""
    for column, places in header.places.items():
        if len(places) > 1:
            raise GerundError(
                f'{source}, line {header.line}: two columns are "{column}". Remove one.'
            )
    columns = [(name, place) for name, (place,) in header.places.items()]
    titles = {name: header.titles[place].strip().casefold() for name, place in columns}
    width, first = header.width, columns[0][0]
    known, seen = itemgetter(*(place for _, place in columns)), set()
    for line, cells in _records(header, lines, source):
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):
                raise GerundError(
                    f"{source}, line {line}: more cells than the header has columns. "
                    f'Put double quotes around text that holds a "{header.separator}".'
                )
            cells += [""] * (width - len(cells))
        if distinct:
            if (key := "\0".join(known(cells))) in seen:
                continue
            seen.add(key)
        named = {
            name: (plain_cell(cell) if "'" in (cell := cells[place]) else cell).strip()
            for name, place in columns
        }
        repeats_header = named[first].casefold() == titles[first] and all(
            cell.casefold() in (titles[name], "") for name, cell in named.items()
        )
        if any(named.values()) and not repeats_header:
            yield Row(named, source, line)


def _records(
    header: Header, lines: str | Iterable[str], source: Path | str
) -> Iterator[tuple[int, list[str]]]:
    line = header.line
    below = islice(io.StringIO(lines) if isinstance(lines, str) else lines, line, None)
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if cells:
                yield line + 1, cells
            line = header.line + reader.line_num
    except csv.Error as error:
        raise GerundError(
            f"{source}, line {line + 1}: {error}. Check the double quotes on that line."
        ) from error


def plain_title(name: str) -> str:
    """A column's name without letter case, punctuation, or a unit in brackets."""
    return re.sub(r"[(\[][^()\[\]]*[)\]]|[\W_]", "", normalize("NFKC", name).casefold())
