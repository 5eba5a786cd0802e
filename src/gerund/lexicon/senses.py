"""WordNet's senses, looked up in its sorted files.

NLTK's reader gives the same answers, but takes six seconds to import, load and count.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from gerund.lexicon.wordnet import wordnet_file

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_ENDINGS = {
    "n": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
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
    links: tuple[tuple[str, int, str], ...]
    """The symbol, offset and part of speech of each sense that it points to."""
    sentences: tuple[tuple[int, str | None], ...]
    """A verb's sentence frames by number, each with the word that it fits, or None for all."""

    def related(self, symbol: str) -> list["Sense"]:
        """By one of WordNet's pointers: "@" for hypernyms, "~" for hyponyms."""
        return [_sense(offset, pos) for kind, offset, pos in self.links if kind == symbol]

    def frames(self, word: str) -> list[int]:
        return [number for number, only in self.sentences if only in (None, word)]


def named(name: str) -> Sense:
    lemma, pos, number = name.rsplit(".", 2)
    return _sense(_offsets(lemma, pos)[int(number) - 1], pos)


def all_lemmas(pos: str) -> list[str]:
    return [line.partition(" ")[0] for line in _lines(f"index.{_FILES[pos]}")]


def all_senses() -> Iterator[Sense]:
    for pos in "arnv":
        yield from (_sense(int(line[:8]), pos) for line in _lines(f"data.{_FILES[pos]}"))


def counted_senses(word: str, parts: str = "nvar") -> list[tuple[Sense, int]]:
    """A lemma's senses as some parts of speech, the commonest first, and how often each was met."""
    word = word.lower().replace(" ", "_")
    forms = ((form, pos) for pos in parts for form in lemmas(word, pos))
    found = (_sense(offset, pos) for form, pos in forms for offset in _offsets(form, pos))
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
    _, category, kind, size, *fields = head.split()
    last = 2 * int(size, 16)
    words = [word.partition("(")[0] for word in fields[:last:2]]  # "(p)" marks where one stands
    end = last + 1 + 4 * int(fields[last])
    pointers, frames = fields[last + 1 : end], fields[end + 1 :]
    links = tuple(
        (symbol, int(target), part)
        for symbol, target, part in zip(pointers[::4], pointers[1::4], pointers[2::4], strict=True)
    )

    def linked(symbol: str) -> tuple[Sense, ...]:
        # Only nouns are read upwards. Verbs' hypernyms even run in a circle.
        return tuple(_sense(x, pos) for mark, x, _ in links if mark == symbol and pos == "n")

    def count(word: str, number: str) -> int:
        key = f"{word.lower()}%{1 + 'nvars'.index(kind)}:{category}:{int(number, 16):02}:"
        return int((_entry("cntlist.rev", key + _head(links, kind)) or ["0"])[-1])

    hypernyms, classes, first = linked("@"), linked("@i"), words[0].lower()
    return Sense(
        f"{first}.{pos}.{_offsets(first, pos).index(offset) + 1:02}",
        _lines("lexnames")[int(category)].split()[1],
        {word: count(word, n) for word, n in zip(words, fields[1:last:2], strict=True)},
        re.sub(r'".*?"', "", gloss).strip().strip("; "),
        hypernyms,
        classes,
        min((above.depth + 1 for above in hypernyms + classes), default=0),
        links,
        tuple(
            (int(number), [None, *words][int(word, 16)])
            for number, word in zip(frames[1::3], frames[2::3], strict=True)
        ),
    )


def _head(links: tuple[tuple[str, int, str], ...], kind: str) -> str:
    """The end of a sense key, which for a satellite adjective names the one that it is like."""
    if kind != "s":
        return ":"
    offset = next(target for symbol, target, _ in links if symbol == "&")
    word, number = _data("a")[offset : offset + 200].decode().split()[4:6]
    return f"{word.partition('(')[0].lower()}:{int(number, 16):02}"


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
