"""The verbs, word vectors and dictionary that Table 1 is measured with, and what each replaces."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gerund.errors import GerundError
from gerund.lexicon.dictionary import (
    GCIDE,
    Entry,
    gcide_entries,
    table_entries,
    wordnet_entries,
    words_of,
)
from gerund.lexicon.vectors import SPACY_MODEL, WordVectors, glove_file, load_vectors
from gerund.verbs.dataset import SPLITS, Verbs, read_verbs
from gerund.verbs.download import verb_folder
from gerund.verbs.schema import VALUES

MOST_ENTRIES = 100_000
"""Pretraining reads a sample of this many, which keeps it to minutes on a CPU."""


@dataclass(frozen=True)
class Sources:
    """Each is read when a row first needs it."""

    data: Path | None = None
    vectors_name: str | None = None
    """A GloVe file, or spaCy's model by name. The default is `data`'s GloVe, else spaCy's."""
    dictionary_table: Path | None = None

    @cached_property
    def verbs(self) -> Verbs:
        folder = verb_folder(self.data)
        verbs = read_verbs(folder)
        if empty := [name for name in SPLITS if not len(verbs.split(name))]:
            raise GerundError(f"{folder} has no {empty[0]} verbs. Mark some in its split table.")
        if not any(verbs.split("train").definitions):
            raise GerundError(f"{folder} defines no training verb. Add verb_definitions.csv.")
        return verbs

    @cached_property
    def vectors_file(self) -> Path | None:
        if self.vectors_name is not None:
            return glove_file(self.vectors_name)
        return min((self.data / "verbs").glob("glove*"), default=None) if self.data else None

    @cached_property
    def vectors(self) -> WordVectors:
        texts = [
            *self.verbs.templates,
            *(name for _, name in VALUES),
            *(definition.text for each in self.verbs.definitions for definition in each),
            *{text for entry in self._entries for text in entry},
        ]
        needed = set(words_of(" ".join(texts)))
        return load_vectors(self.vectors_file, needed).only(needed)

    @cached_property
    def dictionary(self) -> list[Entry]:
        usable = [entry for entry in self._entries if entry.word in self.vectors]
        if not usable:
            raise GerundError(f"No word of {self._dictionary_name} has a vector. Check both files.")
        return random.Random(0).sample(usable, min(len(usable), MOST_ENTRIES))

    def lexicon_file(self, name: str) -> Path | None:
        return min((self.data / "verbs").glob(f"{name}*.gz"), default=None) if self.data else None

    @property
    def vectors_note(self) -> str:
        name = self.vectors_file.name if self.vectors_file else f"spaCy's {SPACY_MODEL}"
        covered = self.vectors.covers(self.verbs.templates).sum()
        return (
            f"Word vectors are {name}; the paper's are GloVe 840B. They cover {covered:,} of "
            f"{len(self.verbs):,} templates; a word with no vector is left out of its mean."
        )

    @property
    def dictionary_note(self) -> str:
        return (
            f"Pretrained once, on {len(self.dictionary):,} definitions from "
            f"{self._dictionary_name}, in place of the Dictionary Challenge's 800,000."
        )

    @cached_property
    def _entries(self) -> list[Entry]:
        if self.dictionary_table:
            return list(table_entries(self.dictionary_table))
        return [*wordnet_entries(), *(gcide_entries() if GCIDE.exists() else ())]

    @property
    def _dictionary_name(self) -> str:
        if self.dictionary_table:
            return self.dictionary_table.name
        return "WordNet and GCIDE" if GCIDE.exists() else "WordNet"
