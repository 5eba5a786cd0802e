"""The shipped lists: the built-in tree of actions, and what listed actions are set against."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.trees import Node

DATA = Path(__file__).parent / "data"
"""A folder in it is named for an encoder's space, and holds what was fitted in that space."""
_INDENT = "  "


@cache
def vocabulary_tree() -> Node:
    """What `gerund tag` answers from when it is given no list: plain words above specific ones."""
    lines = _lines("vocabulary.txt")[::-1]

    def nodes(indent: str) -> tuple[Node, ...]:
        found = []
        while lines and lines[-1].startswith(indent):
            found.append(Node(lines.pop().strip(), children=nodes(indent + _INDENT)))
        return tuple(found)

    return Node("anything", children=nodes(""))


@cache
def vocabulary() -> tuple[Action, ...]:
    """Every action of the tree, parents first. A parent stands for what none of its children is."""
    return tuple(Action(node.name) for node in vocabulary_tree().walk())[1:]


def is_built_in(actions: Sequence[Action]) -> bool:
    """Whether a list starts with the tree. The user's own actions may follow it."""
    return tuple(actions[: len(vocabulary())]) == vocabulary()


@cache
def subtrees() -> Matrix:
    """(vocabulary, vocabulary): 1 where the column's action is the row's, or lies under it."""
    sizes = np.array([len(list(node.walk())) for node in vocabulary_tree().walk()][1:])
    places = np.arange(len(sizes))
    return ((places >= places[:, None]) & (places < (places + sizes)[:, None])).astype(np.float32)


def glossary() -> list[Action]:
    """Actions of every kind, with their descriptions."""
    return entries("glossary.txt")


def entries(filename: str) -> list[Action]:
    """A shipped list of `name: description` lines."""
    return [Action(*line.split(": ", 1)) for line in _lines(filename)]


def _lines(filename: str) -> list[str]:
    lines = (DATA / filename).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
