"""WordNet's nouns and verbs, looked up in its sorted files.

NLTK's reader gives the same answers, but takes six seconds to import, load and count.
"""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from gerund.lexicon.wordnet import wordnet_file

_FILES = {"n": "noun", "v": "verb"}
_ENDINGS = {
    "n": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
}
"""WordNet's rules of detachment: an inflected ending, and what stands for it in the lemma."""


@dataclass(frozen=True, eq=False, slots=True)
class Sense:
    """A set of synonyms. There is one object for each."""

    name: str
    """Such as "bicycle.n.01"."""
    category: str
    """The lexicographer's file, such as "noun.artifact"."""
    counts: dict[str, int]
    """Its words, each with how often WordNet's makers met it in this sense."""
    definition: str
    hypernyms: tuple["Sense", ...]
    classes: tuple["Sense", ...]
    """What it is an instance of."""
    depth: int
    """The fewest steps up to a root."""


def named(name: str) -> Sense:
    lemma, pos, number = name.rsplit(".", 2)
    return _sense(_offsets(lemma, pos)[int(number) - 1], pos)


def counted_senses(word: str, pos: str) -> list[tuple[Sense, int]]:
    """A lemma's senses, the commonest first, and how often it was met in each."""
    word = word.lower().replace(" ", "_")
    found = (_sense(offset, pos) for form in lemmas(word, pos) for offset in _offsets(form, pos))
    return [(each, n) for each in found for name, n in each.counts.items() if name.lower() == word]


def lemmas(word: str, pos: str) -> list[str]:
    """The listed words that this may be a form of, starting with itself."""
    rules = (rule.split(":") for rule in _ENDINGS[pos].split())
    regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
    forms = dict.fromkeys([word, *irregular_forms(pos).get(word, regular)])
    return [form for form in forms if _offsets(form, pos)]


@cache
def irregular_forms(pos: str) -> dict[str, list[str]]:
    return {form: bases for form, *bases in map(str.split, _lines(f"{_FILES[pos]}.exc"))}


def _offsets(lemma: str, pos: str) -> list[int]:
    fields = _entry(f"index.{_FILES[pos]}", lemma)
    return [int(offset) for offset in fields[-int(fields[2]) :]] if fields else []


@cache
def _sense(offset: int, pos: str) -> Sense:
    """Read a line of a data file, as wndb(5) lays it out."""
    data = _data(pos)
    head, _, gloss = data[offset : data.index(b"\n", offset)].decode().partition("|")
    _, category, _, size, *fields = head.split()
    words, pointers = fields[: 2 * int(size, 16)], fields[2 * int(size, 16) + 1 :]

    def linked(symbol: str) -> tuple[Sense, ...]:
        pairs = zip(pointers[::4], pointers[1::4], strict=False)
        return tuple(_sense(int(target), pos) for kind, target in pairs if kind == symbol)

    def count(word: str, number: str) -> int:
        key = f"{word.lower()}%{1 + (pos == 'v')}:{category}:{int(number, 16):02}::"
        return int((_entry("cntlist.rev", key) or ["0"])[-1])

    # Only nouns are read upwards. Verbs' hypernyms even run in a circle.
    hypernyms, classes = (linked("@"), linked("@i")) if pos == "n" else ((), ())
    first = words[0].lower()
    return Sense(
        f"{first}.{pos}.{_offsets(first, pos).index(offset) + 1:02}",
        _lines("lexnames")[int(category)].split()[1],
        {word: count(word, n) for word, n in zip(words[::2], words[1::2], strict=True)},
        re.sub(r'".*?"', "", gloss).strip("; "),
        hypernyms,
        classes,
        min((above.depth + 1 for above in hypernyms + classes), default=0),
    )


def _entry(file: str, key: str) -> list[str]:
    """The fields of the line that starts with a key, in a sorted file."""
    lines = _lines(file)
    place = bisect_left(lines, f"{key} ")
    fields = lines[place].split() if place < len(lines) else []
    return fields if fields[:1] == [key] else []


@cache
def _lines(file: str) -> list[str]:
    # The licence at the top of a file is indented.
    return [line for line in wordnet_file(file).decode().splitlines() if line[:1].strip()]


@cache
def _data(pos: str) -> bytes:
    return wordnet_file(f"data.{_FILES[pos]}")
