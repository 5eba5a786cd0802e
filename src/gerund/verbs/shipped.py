"""The model behind `gerund verb`: three small tables of logits, made by training/verb_tables.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gerund.model.arrays import Matrix
from gerund.verbs.phrases import Reading, Vocabulary
from gerund.verbs.schema import VALUES, Probabilities, from_logits

TABLES = Path(__file__).parent / "data" / "attributes-1.npz"
STEP = 1 / 16
"""Logits are stored as whole numbers of this."""
DEFINITION_SHARE = 2 / 3
"""A user's definition picks the sense, so it outweighs what the verb usually means."""
SWAYED_BY_SENSE = np.array([group not in ("transitivity", "effect") for group, _ in VALUES])
"""The other two groups describe every use of the verb, whichever sense is meant."""


@dataclass(frozen=True, slots=True)
class Table:
    rows: dict[str, int]
    steps: Matrix

    def mean(self, keys: Sequence[str]) -> Matrix | None:
        rows = [self.rows[key] for key in keys if key in self.rows]
        return STEP * self.steps[rows].mean(0) if rows else None


class ShippedModel:
    def __init__(self, path: Path = TABLES) -> None:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)

        def lines(name: str) -> list[str]:
            return arrays[name].tobytes().decode().split("\n")

        def table(keys: str, name: str) -> Table:
            return Table({key: row for row, key in enumerate(lines(keys))}, arrays[name])

        self.verbs = table("templates", "verbs")
        self.particles = table("particle_names", "particles")
        self.objects = table("words", "objects")
        self.definitions = table("words", "definitions")
        self.object_shares = arrays["object_shares"]
        self.base_rates = arrays["base_rates"]
        self.vocabulary = Vocabulary(
            verbs=self.verbs.rows,
            words=self.objects.rows,
            mostly_verbs=set(lines("mostly_verbs")),
            irregular=dict(zip(lines("forms"), lines("bases"), strict=True)),
        )

    def logits(self, reading: Reading, definition: str = "") -> Matrix:
        """The training verbs' base rates, where no word of the phrase or definition is known."""
        phrase = self._phrase(reading)
        defined = self.defined(definition)
        if defined is None:
            return self.base_rates if phrase is None else phrase
        if phrase is None:
            return defined
        return phrase + SWAYED_BY_SENSE * DEFINITION_SHARE * (defined - phrase)

    def defined(self, definition: str) -> Matrix | None:
        return self.definitions.mean(self.vocabulary.content_words(definition))

    def _phrase(self, reading: Reading) -> Matrix | None:
        objects = self.objects.mean(reading.others)
        if reading.verb is None:
            return objects
        row = self.verbs.rows[reading.verb]
        verb = self.verbs.mean([reading.template or ""])
        if verb is None:
            shift = self.particles.mean([reading.particle or ""])
            verb = STEP * self.verbs.steps[row] + (0 if shift is None else shift)
        if objects is None:
            return verb
        # A verb of many senses, such as "play" or "take", leaves more to its object.
        return verb + SWAYED_BY_SENSE * self.object_shares[row] * (objects - verb)


@cache
def shipped_model() -> ShippedModel:
    return ShippedModel()


def read_phrase(phrase: str) -> Reading:
    return shipped_model().vocabulary.read(phrase)


def predict_attributes(
    phrases: Sequence[str], definitions: Sequence[str] | None = None
) -> Probabilities:
    """(phrases, 40). A phrase with no known word gets the training verbs' base rates."""
    model = shipped_model()
    logits = np.empty((len(phrases), len(VALUES)), np.float32)
    for row, phrase in enumerate(phrases):
        logits[row] = model.logits(read_phrase(phrase), definitions[row] if definitions else "")
    return from_logits(logits)
