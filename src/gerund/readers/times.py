"""The time columns of a table: which they are, in what unit, and their values in seconds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from gerund.errors import GerundError
from gerund.model.actions import words_of
from gerund.readers.table import Row

FRAMES = 0.0
"""The unit of a column that counts frames, whose length a column "fps" gives."""


def _each(meanings: Mapping[str, object]) -> dict:
    return {word: meaning for words, meaning in meanings.items() for word in words.split()}


_ROLES: dict[str, str] = _each(
    {
        "start starts started starting begin begins beginning onset from tmin tstart": "start",
        "end ends ended ending stop stops offset to until finish tmax tend": "end",
        "duration dur": "duration",
    }
)
_UNITS: dict[str, float] = _each(
    {
        "s sec secs second seconds ss": 1.0,
        "ms msec msecs millis millisecond milliseconds": 0.001,
        "min mins minute minutes": 60.0,
        "h hr hrs hour hours": 3600.0,
        "frame frames": FRAMES,
    }
)
_FILLERS = frozenset("time timestamp t at in of segment event action number index".split())
_CLOCK_FORMAT = re.compile(r"(?:h+:)?m+:s+(?:[.,](?:ms|s+|f+))?|ss\.msec")
_JOINED = re.compile(rf"\b({'|'.join(_ROLES)})(time|frame|sec|seconds|ms)\b|\b(time)(start|end)\b")
_TIME = re.compile(r"(-)?(?:(?:(\d+):)?(\d+):)?(\d*[.,]?\d+(?:e[-+]?\d\d?)?|\d+\.)\s*(s)?", re.I)
# A space groups digits, and so does one kind of mark before the other: "1,203.25", "1.203,25".
_THOUSANDS = re.compile(r"(?<=\d)(?:\s(?=\d{3})|,(?=\d{3}\.)|\.(?=\d{3},))")
_DECIMAL_COMMA = re.compile(r'(?<=[;\t|"])(0,\d+|\d+,\d\d?|\d{4,},\d+)(?=[;\t|"]|$)', re.M)
_NOT_TIMES = frozenset(
    "id fps width height year age score confidence weight fold split size length duration rate "
    "date created modified taken total count rating class label".split()
)


@dataclass(frozen=True, slots=True)
class TimeColumns:
    places: dict[str, list[int]]
    """Of "start", "end", "duration" and "time", those that the table has."""
    units: dict[str, float]
    """The seconds in one of each column's unit."""
    decimal_comma: bool = False
    """Whether other cells, such as "2,5", show that "1,250" is no thousand."""

    def seconds(self, row: Row, column: str, signed: bool = False) -> float:
        unit = self.units.get(column, 1.0)
        if unit == FRAMES:
            if not row["fps"] or not (rate := seconds_in(row, "fps")):
                raise GerundError(
                    f"{row.where}: the {column} counts frames. "
                    'Add a column "fps" with the frame rate, or give seconds.'
                )
            unit = 1 / rate
        return seconds_in(row, column, unit, signed, self.decimal_comma)


def time_columns(titles: Sequence[str], text: str = "") -> TimeColumns:
    """Where a time is given in several units, as ELAN gives it, any but frames will do."""
    found: dict[str, list[tuple[int, float]]] = {}
    for place, title in enumerate(titles):
        if meaning := _meaning(title):
            found.setdefault(meaning[0], []).append((place, meaning[1]))
    places, units = {}, {}
    for role, columns in found.items():
        # "from" may be a source and "offset" a shift, so a plainer name comes first.
        place, units[role] = min(
            columns,
            key=lambda x: (x[1] == FRAMES, _words(titles[x[0]]) in (["from"], ["to"], ["offset"])),
        )
        places[role] = [other for other, _ in columns if titles[other] == titles[place]]
    return TimeColumns(places, units, bool(_DECIMAL_COMMA.search(text)))


def _words(title: str) -> list[str]:
    spaced = " ".join(map(words_of, _CLOCK_FORMAT.sub(" s ", normalize("NFKC", title)).split()))
    return re.findall(r"[^\W_]+", _JOINED.sub(r"\1\3 \2\4", spaced))


def _meaning(title: str) -> tuple[str, float] | None:
    """A title's role and unit, if every word of it is known."""
    words = _words(title[:100])
    roles = {_ROLES[word] for word in words if word in _ROLES}
    units = {_UNITS[word] for word in words if word in _UNITS}
    known = all(word in _ROLES or word in _UNITS or word in _FILLERS for word in words)
    if not known or len(roles) > 1 or len(units) > 1 or words[:2] == ["time", "offset"]:
        return None
    if roles or {"time", "timestamp"} & {*words}:
        return roles.pop() if roles else "time", units.pop() if units else 1.0
    return None


def seconds_in(
    row: Row, column: str, unit: float = 1.0, signed: bool = False, decimal_comma: bool = False
) -> float:
    written = row[column]
    time = _TIME.fullmatch(_THOUSANDS.sub("", written[:40]))
    # "1,250" is a thousand to some people, and one and a quarter to others.
    unclear = (not decimal_comma and re.fullmatch(r"[1-9]\d{0,2},\d{3}", written)) or (
        unit == 0.001 and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written)
    )
    if not time or unclear or (time[1] and not signed):
        raise GerundError(
            f'{row.where}: the {column}, "{written[:40]}", is not a clear time. '
            "Write seconds, such as 75.5, or a clock time, such as 1:15.5."
        )
    minus, hours, minutes, number, says_seconds = time.groups()
    seconds = float(number.replace(",", ".")) * (1 if minutes or says_seconds else unit)
    seconds += int(hours or 0) * 3600 + int(minutes or 0) * 60
    return round(-seconds if minus else seconds, 6)


def possible_times(columns: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """The titles of those columns, given with some of their cells, that may hold times."""
    sure, numeric = [], []
    for title, cells in columns:
        words, filled = {*_words(title)}, [cell for cell in cells if cell]
        if not filled or (words & _NOT_TIMES and not words & {"start", "end", "begin", "stop"}):
            continue
        if all(re.fullmatch(r"[\d:]+:\d\d([.,]\d+)?( ?- ?[\d:.,]+)?", x) for x in filled):
            sure.append(title)
        elif all(re.match(r"[\[(]?\.?\d", cell) for cell in filled):
            if words & {*_ROLES, *_UNITS, "time", "times", "timestamp", "t", "interval", "span"}:
                sure.append(title)
            elif all(re.fullmatch(r"[\d.,\s]+(-[\d.,\s]+)?s?", cell) for cell in filled):
                numeric.append(title)
                sure += [title] * any(not cell.isdigit() for cell in filled)
    return list(dict.fromkeys(sure + numeric * (len(numeric) > 1)))
