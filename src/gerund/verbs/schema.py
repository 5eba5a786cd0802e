"""Zellers and Choi's 24 verb attributes, in 7 groups, and their two layouts in arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix
from gerund.model.odds import sigmoid, softmax

Codes = NDArray[np.integer[Any]]
"""(verbs, 24): each attribute's class, from 0."""
Probabilities = Matrix
"""(verbs, 40): the chance of yes for a binary attribute, and of each class for a five-way one."""


@dataclass(frozen=True, slots=True)
class Attribute:
    group: str
    column: str
    """Its heading in the authors' table."""
    values: tuple[str, ...]
    """Five classes in the order of their codes, or what a binary attribute asserts."""

    @property
    def binary(self) -> bool:
        return len(self.values) == 1

    @property
    def classes(self) -> int:
        return 2 if self.binary else len(self.values)


_BODY_PARTS = ("Arms", "Head", "Legs", "Torso", "other")
_USES = {"intrans": "intransitive", "trans_obj": "object", "trans_pers": "person"}
_EFFECTS = ("moves", "world changes", "state changes", "nothing changes")

ATTRIBUTES = (
    Attribute("transitivity", "intrans", ("intransitive",)),
    Attribute("transitivity", "trans_pers", ("takes a person",)),
    Attribute("transitivity", "trans_obj", ("takes an object",)),
    Attribute(
        "aspect", "atomicity", ("accomplishment", "unclear", "activity", "achievement", "state")
    ),
    Attribute("motion", "energy", ("unclear", "none", "low", "medium", "high")),
    Attribute("duration", "time", ("not applicable", "seconds", "minutes", "hours", "days")),
    Attribute(
        "social", "solitary", ("solitary", "likely solitary", "either", "likely social", "social")
    ),
    *(Attribute("body", f"bodyparts_{part}", (part.lower(),)) for part in _BODY_PARTS),
    *(
        Attribute("effect", f"{use}_effect_{code}", (f"{name}: {effect}",))
        for use, name in _USES.items()
        for code, effect in enumerate(_EFFECTS)
    ),
)
GROUPS = tuple(dict.fromkeys(attribute.group for attribute in ATTRIBUTES))
VALUES = tuple((attribute.group, value) for attribute in ATTRIBUTES for value in attribute.values)
"""The group and name of each of the 40 entries of a signature or a row of probabilities."""
IS_BINARY = np.array([attribute.binary for attribute in ATTRIBUTES for _ in attribute.values])
_ENDS = np.cumsum([len(attribute.values) for attribute in ATTRIBUTES]).tolist()
SPANS = tuple(slice(start, end) for start, end in zip([0, *_ENDS], _ENDS, strict=False))
"""Where each attribute lies among the 40 entries."""


def one_hot(codes: Codes) -> Probabilities:
    """Known classes as certain probabilities."""
    # A binary attribute keeps only its last column, that of yes.
    columns = [
        np.eye(attribute.classes, dtype=np.float32)[codes[:, k], -len(attribute.values) :]
        for k, attribute in enumerate(ATTRIBUTES)
    ]
    return np.hstack(columns)


def signatures(codes: Codes) -> Matrix:
    """The paper's lookup table, (verbs, 40): +1 for what holds of a verb and -1 for the rest."""
    return 2 * one_hot(codes) - 1


def most_likely(probabilities: Probabilities) -> Codes:
    columns = [
        probabilities[:, span.start] > 0.5 if attribute.binary else probabilities[:, span].argmax(1)
        for attribute, span in zip(ATTRIBUTES, SPANS, strict=True)
    ]
    return np.stack(columns, axis=1).astype(np.int64)


def from_logits(logits: Matrix) -> Probabilities:
    """The paper's Equation 1: a sigmoid for each binary attribute, a softmax for each other."""
    probabilities = sigmoid(logits)
    for attribute, span in zip(ATTRIBUTES, SPANS, strict=True):
        if not attribute.binary:
            probabilities[:, span] = softmax(logits[:, span])
    return probabilities


def to_logits(probabilities: Probabilities) -> Matrix:
    """The inverse of `from_logits`, for probabilities strictly between 0 and 1."""
    return np.log(probabilities) - IS_BINARY * np.log1p(-probabilities)


def describe(probabilities: Matrix) -> dict[str, Any]:
    """One row of 40 probabilities by group, as `gerund verb` prints it.

    A five-way group's value is its likeliest class. A group of binary attributes has the list of
    those that hold, and its probability is that of the least certain yes or no among them.
    """
    chances: dict[str, dict[str, float]] = {group: {} for group in GROUPS}
    for (group, value), chance in zip(VALUES, probabilities.tolist(), strict=True):
        chances[group][value] = chance
    five_way = {attribute.group for attribute in ATTRIBUTES if not attribute.binary}
    described: dict[str, Any] = {}
    for group, each in chances.items():
        answer: str | list[str]
        if group in five_way:
            answer = max(each, key=each.__getitem__)
            certainty = each[answer]
        else:
            answer = [value for value, chance in each.items() if chance > 0.5]
            certainty = min(max(chance, 1 - chance) for chance in each.values())
        described[group] = {"value": answer, "probability": certainty, "probabilities": each}
    return described


def accuracies(predicted: Codes, true: Codes) -> dict[str, float]:
    """Percent right: `macro` over the 7 groups, `micro` over the 24 attributes, and each group."""
    right = 100 * (predicted == true).mean(0)
    group_of = np.array([attribute.group for attribute in ATTRIBUTES])
    groups = {group: float(right[group_of == group].mean()) for group in GROUPS}
    return {"macro": float(np.mean(list(groups.values()))), "micro": float(right.mean()), **groups}
