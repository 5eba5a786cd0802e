"""Retrofitting word vectors to a lexicon (Faruqui et al., 2015)."""

import gzip
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from gerund.errors import GerundError
from gerund.lexicon.senses import counted_senses
from gerund.lexicon.vectors import WordVectors
from gerund.model.arrays import unit

Neighbours = Mapping[str, Iterable[str]]


def retrofit(vectors: WordVectors, neighbours: Neighbours, rounds: int = 10) -> WordVectors:
    """Move each unit vector halfway from where it started to the mean of its neighbours."""
    start = unit(vectors.matrix)
    moved = start.copy()
    links = {
        vectors.rows[word]: sorted({vectors.rows[other] for other in others if other in vectors})
        for word, others in neighbours.items()
        if word in vectors
    }
    for _ in range(rounds):
        for row, others in links.items():
            if others:
                moved[row] = (start[row] + moved[others].mean(0)) / 2
    return WordVectors(vectors.rows, moved)


def read_neighbours(path: Path) -> Neighbours:
    """Read a gzipped lexicon: on each line a word, then its neighbours."""
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
            return {words[0]: words[1:] for line in lines if (words := line.lower().split())}
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise GerundError(
            f"Cannot read the lexicon {path}: {error}. "
            "Give gzipped UTF-8 text with a word and its neighbours on each line."
        ) from error


def wordnet_neighbours(words: Iterable[str]) -> Neighbours:
    """Each word's synonyms, hypernyms and hyponyms, in every part of speech."""
    return {
        word: {
            name.lower()
            for sense, _ in counted_senses(word)
            for near in (sense, *sense.related("@"), *sense.related("~"))
            for name in near.counts
        }
        - {word}
        for word in words
    }
