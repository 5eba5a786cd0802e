"""Actions, and the groups within which they exclude each other."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|(?<=\w)-(?=\w)")


@dataclass(frozen=True, slots=True)
class Action:
    """An action under the name that the user wrote. No two in a list have the same words."""

    name: str
    description: str = ""
    group: str = ""
    """Each group gets an answer of its own. In a list without groups, this is empty."""

    @property
    def words(self) -> str:
        return words_of(self.name)


@lru_cache(maxsize=32_768)
def words_of(name: str) -> str:
    """A name as lower-case words: `RidingABike` and `riding_a_bike` give "riding a bike"."""
    name = unicodedata.normalize("NFKC", name).strip().removesuffix(".")
    if " " not in name:  # With spaces, capitals and hyphens are spelling: "iPhone", "push-ups".
        name = _WORD_BREAK.sub(" ", name)
    return " ".join(name.replace("_", " ").lower().split())


def by_group(actions: Iterable[Action]) -> dict[str, tuple[Action, ...]]:
    """Each group's actions, in the order of the list."""
    groups: dict[str, list[Action]] = {}
    for action in actions:
        groups.setdefault(action.group, []).append(action)
    return {name: tuple(members) for name, members in groups.items()}
