"""What the attribute models know of an action: its signature, its word vector, or both."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.lexicon.vectors import load_vectors
from gerund.model.actions import Action
from gerund.model.arrays import Matrix, unit
from gerund.system.progress import Progress, silent
from gerund.verbs.schema import Codes, signatures
from gerund.verbs.shipped import predict_attributes, read_phrase

log = logging.getLogger("gerund")

SOURCES = ("predicted", "gold", "both")
ENCODER = "encoder"


@dataclass(frozen=True, slots=True)
class Describer:
    attributes: str = "predicted"
    """One of `SOURCES`."""
    word_vectors: str = ENCODER
    """`ENCODER` for the encoder's own text model, "spacy", or the path of a GloVe file."""
    gold: Mapping[str, Codes] = field(default_factory=dict)
    """The annotated attributes of each verb template."""

    def signatures(self, actions: Sequence[Action]) -> Matrix:
        """(actions, 40), from -1 to 1. A predicted entry is its expected value."""
        predicted = 2 * action_attributes(actions) - 1
        if self.attributes == "predicted":
            return predicted
        gold, missing = predicted.copy(), []
        for row, action in zip(gold, actions, strict=True):
            if template := template_of(action, self.gold):
                row[:] = signatures(self.gold[template][None])[0]
            else:
                missing.append(action)
        if missing:
            log.warning(
                f"{len(missing)} of {len(actions)} actions have no gold attributes, "
                f"so theirs are predicted: {some_names(missing)}."
            )
        # Logits are linear in the signature, so a mean of the two multiplies their probabilities.
        return gold if self.attributes == "gold" else (gold + predicted) / 2

    def words(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Matrix:
        """(actions, dim), each of unit length."""
        if self.word_vectors == ENCODER:
            return encoder.encode_phrases([plain_prompt(action) for action in actions], progress)
        contents = [_content_words(action) for action in actions]
        needed = {word for words in contents for word in words}
        vectors = load_vectors(self.word_vectors, needed)
        means = vectors.embed([" ".join(words) for words in contents])
        if blank := [action for action, mean in zip(actions, means, strict=True) if not mean.any()]:
            raise GerundError(
                f"The word vectors ({self.word_vectors}) have no word of {some_names(blank)}. "
                "Reword or remove these actions, or learn with other --word-vectors."
            )
        if unknown := sorted(word for word in needed if word not in vectors):
            log.warning(
                f"{len(unknown)} of the actions' {len(needed)} words have no vector, and are left "
                f"out: {some_names([Action(word) for word in unknown])}."
            )
        return unit(means)


def action_attributes(actions: Sequence[Action]) -> Matrix:
    """(actions, 40): what `gerund verb` gives, with descriptions as definitions."""
    if blank := [action for action in actions if _is_unknown(action)]:
        log.warning(
            f"{len(blank)} of {len(actions)} actions have no word that Gerund knows, so they get "
            f"an average verb's attributes: {some_names(blank)}. Describe them in English."
        )
    return predict_attributes(
        [action.words for action in actions], [action.description for action in actions]
    )


def plain_prompt(action: Action) -> str:
    return f"this is a photo of {action.words}."


def template_of(action: Action, templates: Mapping[str, object]) -> str | None:
    """The action's verb with its particle if that is among `templates`, or else the verb alone."""
    reading = read_phrase(action.words)
    candidates = (action.words, f"{reading.verb} {reading.particle}", reading.verb)
    return next((each for each in candidates if each in templates), None)


def some_names(actions: Sequence[Action], most: int = 5) -> str:
    names = ", ".join(f'"{action.name}"' for action in actions[:most])
    return names if len(actions) <= most else f"{names} and {len(actions) - most} more"


def _content_words(action: Action) -> list[str]:
    reading = read_phrase(action.words)
    words = (reading.verb, reading.particle, *reading.others, *reading.unknown)
    return [word for word in words if word]


def _is_unknown(action: Action) -> bool:
    readings = map(read_phrase, (action.words, action.description))
    return not any(reading.verb or reading.others for reading in readings)
