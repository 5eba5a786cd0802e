"""Words and their definitions, from WordNet, GCIDE or a table."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gerund.lexicon.senses import all_senses
from gerund.readers.table import read_table

GCIDE = Path("/usr/share/dictd/gcide.dict.dz")
"""Where Debian's `dict-gcide` package puts the Collaborative International Dictionary."""

_WORD = re.compile(r"[^\W\d_]+")
_HEADWORD = re.compile(r"([A-Za-z]+) \\")
_BRACKETS = re.compile(r"\[[^][]*\]")
_FIRST_SENSE = re.compile(r"^(?=   [A-Z1])", re.MULTILINE)
_SENSE = re.compile(r" {3}(?:\d+\. +)?(?:\([^)]*\)\s*)?([A-Z][a-z]*\s[^.\"{]{8,})")


class Entry(NamedTuple):
    word: str
    definition: str


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def wordnet_entries() -> Iterator[Entry]:
    for sense in all_senses():
        yield from (Entry(name.lower(), sense.definition) for name in sense.counts)


def gcide_entries(path: Path = GCIDE) -> Iterator[Entry]:
    """The first sentence of each sense, without etymologies, notes and quotations."""
    with gzip.open(path, "rt", encoding="latin-1") as file:
        paragraphs = file.read().split("\n\n")
    word = None
    for paragraph in paragraphs:
        paragraph = _BRACKETS.sub("", _BRACKETS.sub("", paragraph))  # They nest once.
        if not paragraph.startswith(" "):
            headword = _HEADWORD.match(paragraph)
            word = headword[1].lower() if headword else None
            paragraph = _FIRST_SENSE.split(paragraph, maxsplit=1)[-1]
        if word and (sense := _SENSE.match(paragraph)):
            yield Entry(word, " ".join(sense[1].split()))


def table_entries(path: Path) -> Iterator[Entry]:
    """A table with the columns `word` and `definition`."""
    for row in read_table(path, ["word", "definition"], []):
        yield Entry(row["word"].lower(), row["definition"])
