"""Word vectors, from a file in GloVe's text format or from spaCy's large English model."""

import gzip
import os
import sys
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gerund.errors import GerundError, require_extra
from gerund.model.arrays import Matrix

SPACY, SPACY_MODEL = "spacy", "en_core_web_lg"


@dataclass(frozen=True, slots=True)
class WordVectors:
    """Vectors at the length that their makers gave them. A word without one is never given one."""

    rows: Mapping[str, int]
    matrix: Matrix

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    def __contains__(self, word: str) -> bool:
        return word in self.rows

    def __getitem__(self, word: str) -> Matrix:
        return self.matrix[self.rows[word]]

    def embed(self, phrases: Sequence[str]) -> Matrix:
        """(phrases, dim): the mean of each phrase's known words, or zeros where it has none."""
        means = np.zeros((len(phrases), self.dim), np.float32)
        for mean, phrase in zip(means, phrases, strict=True):
            if known := [self.rows[word] for word in phrase.split() if word in self]:
                mean[:] = self.matrix[known].mean(0)
        return means

    def only(self, words: Collection[str]) -> "WordVectors":
        kept = sorted(word for word in words if word in self)
        rows = [self.rows[word] for word in kept]
        return WordVectors({word: row for row, word in enumerate(kept)}, self.matrix[rows])

    def covers(self, phrases: Sequence[str]) -> NDArray[np.bool_]:
        """Which phrases have a vector for every word."""
        return np.array([all(word in self for word in phrase.split()) for phrase in phrases], bool)


def glove_file(source: str | os.PathLike[str] | None) -> Path | None:
    """The file that `--word-vectors` names. None stands for spaCy's vectors."""
    return None if not source or str(source) in (SPACY, SPACY_MODEL) else Path(source).expanduser()


def load_vectors(
    source: str | os.PathLike[str] | None = None, words: Collection[str] | None = None
) -> WordVectors:
    """A GloVe file's vectors, or else spaCy's. Naming the `words` needed saves parsing the rest."""
    return read_glove(path, words) if (path := glove_file(source)) else _spacy_vectors()


def read_glove(path: Path, words: Collection[str] | None = None) -> WordVectors:
    """Read lines of a word and its numbers, gzipped or not, with or without word2vec's header."""
    found: dict[str, Matrix] = {}
    dim = 0
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                text = line.replace("\t", " ").strip(" \n")
                word = text.partition(" ")[0]
                if not text or (not dim and text.count(" ") == 1 and word.isdigit()):
                    continue
                dim = dim or len(text.split()) - 1
                if words is None or word in words:
                    found.setdefault(*_entry(text, dim, f"{path}, line {number}"))
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise GerundError(
            f"Cannot read word vectors from {path}: {getattr(error, 'strerror', None) or error}. "
            "Give a UTF-8 text file, or its .gz, with a word and its numbers on each line."
        ) from error
    if not found:
        raise GerundError(f"{path} has none of the words needed. Give English word vectors.")
    return WordVectors({word: row for row, word in enumerate(found)}, np.stack([*found.values()]))


def _entry(text: str, dim: int, where: str) -> tuple[str, Matrix]:
    # Count from the right, as a few of GloVe 840B's words hold spaces (". . .").
    fields = [field for field in text.split(" ") if field]
    word, numbers = fields[:-dim], fields[-dim:]
    try:
        vector = np.array(numbers, np.float32)
    except ValueError:
        vector = np.array([np.nan])
    too_long = len(word) > 1 and "." in word[-1] and word[-1].strip("-").replace(".", "").isdigit()
    if not word or too_long or not np.isfinite(vector).all():
        raise GerundError(
            f"{where}: expected a word and {dim or 'its'} numbers, separated by spaces. "
            "Correct the line, or download the file again."
        )
    return " ".join(word), vector


@cache
def _spacy_vectors() -> WordVectors:
    require_extra("captions", "Using spaCy's word vectors")
    if find_spec(SPACY_MODEL) is None:
        raise GerundError(
            "spaCy's word vectors are missing. Give a GloVe file as --word-vectors, or run: "
            f"{sys.executable} -m spacy download {SPACY_MODEL}"
        )
    import spacy

    pipes = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"]
    vocab = spacy.load(SPACY_MODEL, exclude=pipes).vocab
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    return WordVectors(rows, np.asarray(vocab.vectors.data))
