"""Search filters as users write them: dates, places and verb attributes."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.arrays import Embeddings
from gerund.retrieval.index import Traits
from gerund.retrieval.scope import Scope, is_remote
from gerund.verbs.schema import GROUPS, VALUES, most_likely, one_hot

Place = str | os.PathLike[str]
When = str | date | None


def to_scope(
    within: Sequence[Sequence[Place]],
    since: When,
    until: When,
    kind: str | None,
    files: ArrayLike | None,
) -> Scope:
    if kind not in (None, "photo", "video"):
        raise GerundError(f"'{kind}' is not a kind of file. Choose photo or video.")
    first = -math.inf if since is None else _period(since)[0]
    last = math.inf if until is None else _period(until)[1]
    if first >= last:
        raise GerundError(f"--since {since} is later than --until {until}. Swap them.")
    allowed = None if files is None else np.bincount(np.asarray(files, np.int64), minlength=1) > 0
    places = tuple(spellings(group) for group in within if group)
    return Scope(within=places, since=first, until=last, kind=kind, files=allowed)


def spellings(places: Iterable[Place]) -> tuple[str, ...]:
    """The absolute paths under which the library may know places: as written, and without links."""
    names = []
    for name in (os.fspath(place) for place in places):
        path = os.path.expanduser(name)
        names += [name] if is_remote(name) else [os.path.abspath(path), os.path.realpath(path)]
    return tuple(dict.fromkeys(names))


def _period(when: str | date) -> tuple[float, float]:
    """The start and end, in Unix time, of a local year, month, day or second."""
    text = str(when).strip()
    try:
        if re.fullmatch(r"\d{4}", text):
            start, end = datetime(int(text), 1, 1), datetime(int(text) + 1, 1, 1)
        elif re.fullmatch(r"\d{4}-\d\d?", text):
            start = datetime.strptime(text, "%Y-%m")
            end = (start + timedelta(days=31)).replace(day=1)
        else:
            start = datetime.fromisoformat(text)
            end = start + (timedelta(seconds=1) if ":" in text else timedelta(days=1))
        return _unix_time(start), _unix_time(end)
    except (ValueError, OverflowError, OSError):
        raise GerundError(
            f"'{text}' is not a date that Gerund reads. "
            "Write the year first: 2024, 2024-06, 2024-06-30 or 2024-06-30T18:00."
        ) from None


def _unix_time(moment: datetime) -> float:
    try:
        return moment.timestamp()
    except OSError:  # Windows knows no local time before 1970.
        return moment.replace(tzinfo=datetime(1971, 1, 1).astimezone().tzinfo).timestamp()


def attribute_masks(attributes: Sequence[str]) -> tuple[int, ...]:
    """For each filter, the bits of the attribute values that satisfy it."""
    return tuple(_mask(attribute) for attribute in attributes)


def _mask(attribute: str) -> int:
    """Reads "motion=high", "high motion", "social", "uses legs" and "motion=medium,high"."""
    first, *others = attribute.split(",")
    group, mask = None, 0
    for choice in (first, *others):
        words = _words(choice) - {"uses"}
        # "likely social" counts as social, and a value needs its group only if two groups have it.
        found = [
            (bit, of)
            for bit, (of, value) in enumerate(VALUES)
            for name in (_words(value), _words(value) - {"likely"})
            if words in (name, name | {of}) and group in (None, of)
        ]
        if len({of for _, of in found}) != 1:
            raise GerundError(f"'{attribute}' is not a verb attribute. Choose from: {_choices()}.")
        group = found[0][1]
        mask |= sum({1 << bit for bit, _ in found})
    return mask


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _choices() -> str:
    return "; ".join(
        f"{group}={'|'.join(value for of, value in VALUES if of == group)}" for group in GROUPS
    )


def verb_traits(encoder: Encoder) -> Traits:
    """Which of the 40 attribute values hold of a photo, each as a bit."""
    from gerund.recognizers.attributes.photos import VERSION, attribute_reader

    reader = cache(lambda: attribute_reader(encoder))  # stored answers need no reader

    def read(vectors: Embeddings) -> NDArray[np.uint64]:
        holds = one_hot(most_likely(reader()(vectors))).astype(np.uint64)
        return holds @ (np.uint64(1) << np.arange(len(VALUES), dtype=np.uint64))

    return Traits(f"attributes{VERSION}", read)
