"""What an action involves, from its name."""

from collections.abc import Iterable

import numpy as np

from gerund.answering.listing import Results
from gerund.errors import GerundError
from gerund.model.result import Result
from gerund.verbs.phrases import Reading
from gerund.verbs.schema import describe, from_logits
from gerund.verbs.shipped import shipped_model

LONGEST = 10_000


def verb(phrases: str | Iterable[str], definition: str | None = None) -> Results:
    """The motion, duration, body parts and other attributes of English phrases, one result each.

    `definition` says which sense of a single phrase is meant, or explains a word that is new.
    `action` is the verb as it was read, and `warning` says what was guessed or left out.

    >>> verb("sprinting")[0].attributes["motion"]["value"]
    'high'
    """
    phrases = [phrases] if isinstance(phrases, str) else list(phrases)
    if definition is not None and len(phrases) != 1:
        raise GerundError(f"A definition explains one phrase, not {len(phrases)}. Give only one.")
    for text in phrases if definition is None else (*phrases, definition):
        _check(text)
    model = shipped_model()
    readings = [model.vocabulary.read(phrase) for phrase in phrases]
    logits = np.array([model.logits(reading, definition or "") for reading in readings])
    defined = model.defined(definition or "") is not None
    if definition is not None and not defined:
        raise GerundError("The definition has no known word. Write it in everyday English.")
    probabilities = from_logits(logits.reshape(-1, len(model.base_rates)))
    return Results(
        Result(
            phrase=phrase,
            action=reading.template,
            attributes=describe(row),
            warning=_warning(reading, defined),
        )
        for phrase, reading, row in zip(phrases, readings, probabilities, strict=True)
    )


def _check(text: str) -> None:
    if not isinstance(text, str):
        raise GerundError(f"{text!r:.60} is not text. Give each phrase as a string.")
    if not text.strip():
        raise GerundError('A phrase or definition is empty. Give words, such as "wave goodbye".')
    if len(text) > LONGEST:
        raise GerundError(f'"{text[:40]}…" is over {LONGEST:,} characters. Shorten it.')


def _warning(reading: Reading, defined: bool) -> str | None:
    if reading.verb is None and not reading.others:
        if defined:
            return "No word of the phrase is known, so this comes from the definition alone."
        return (
            "No word of the phrase is known, so these are the base rates of all verbs. "
            "Give the action in English, or give a definition."
        )
    cautions = [
        (reading.guessed_from, f'"{reading.guessed_from}" is read by its ending.'),
        (reading.unknown, f"Unknown words are left out: {', '.join(reading.unknown)}."),
        (reading.negated, "The negation is left out: this describes doing the action."),
    ]
    return " ".join(message for applies, message in cautions if applies) or None
