"""The columns that say whom a row is about: a person's name or number, and a box."""

import re
from collections.abc import Iterable
from typing import Any

from gerund.errors import GerundError
from gerund.model.people import Box, PersonId
from gerund.readers.table import Header, Row

SIDES = ("left", "top", "right", "bottom")
PERSON_TITLES = ("person", "subject", "participant", "person id", "track id")
_NUMBERED = re.compile(r"(?:person )?([1-9]\d{0,8}|0)(?:\.0)?")
_PAST_THE_EDGE = 0.5  # A tracker's box may hang over the picture's edge. Pixels are far past it.


def person_named(name: str) -> PersonId | None:
    """BORIS calls the whole picture "No focal subject", and Gerund's tracks are numbers."""
    if name.casefold() in ("", "no focal subject"):
        return None
    return int(number[1]) if (number := _NUMBERED.fullmatch(name)) else name


def has_boxes(header: Header, source: str) -> bool:
    missing = [side for side in SIDES if side not in header.places]
    if len(missing) == 1:
        raise GerundError(f'{source} has boxes with no column "{missing[0]}". Add it.')
    return not missing


def row_box(row: Row) -> Box | None:
    written = [row[side] for side in SIDES]
    return check_box(written, row.where) if any(written) else None


def check_box(values: Iterable[Any], where: str) -> Box:
    """Four numbers or their text, cut to the picture."""
    try:
        values = [str(value) for value in values]
        sides = [float(value.replace(",", ".")) for value in values]
        left, top, right, bottom = (min(max(side, 0.0), 1.0) for side in sides)
        near = all(-_PAST_THE_EDGE <= side <= 1 + _PAST_THE_EDGE for side in sides)
        if near and left < right and top < bottom:
            return left, top, right, bottom
    except (TypeError, ValueError):
        pass
    raise GerundError(
        f"{where}: {str(values)[:80]} is not a box. Give left, top, right and bottom "
        "as fractions of the upright picture, from 0 to 1, not as pixels."
    )
