"""How a list's actions lie under the broader ones of a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gerund.model.actions import Action, words_of
from gerund.model.arrays import Matrix, Rows
from gerund.model.trees import Node


@dataclass(frozen=True)
class Hierarchy:
    """Every answer that a list allows, each known by its place in `names`."""

    names: tuple[str, ...]
    """The listed actions, then the broader ones that are not listed."""
    members: dict[int, list[int]]
    """For each broader action, the listed ones at or under it."""
    ancestors: dict[int, list[int]]
    """Nearest first, and without the root, which says nothing."""

    @classmethod
    def of(cls, actions: Sequence[Action], tree: Node | None = None) -> Self:
        names = [action.name for action in actions]
        places = {action.words: place for place, action in enumerate(actions)}
        members: dict[int, set[int]] = {}
        ancestors: dict[int, list[int]] = {}

        def visit(node: Node) -> set[int]:
            """The places at and under a node."""
            below = set[int]().union(*map(visit, node.children))
            words = words_of(node.name)
            if not below:
                return {places[words]} if places.get(words, len(actions)) < len(actions) else set()
            if (own := places.setdefault(words, len(names))) == len(names):
                names.append(node.name)
            for place in below - {own}:
                if own not in ancestors.setdefault(place, []):
                    ancestors[place].append(own)
            below.add(own)
            members.setdefault(own, set()).update(x for x in below if x < len(actions))
            return below

        for branch in tree.children if tree else ():
            visit(branch)
        return cls(tuple(names), {x: sorted(under) for x, under in members.items()}, ancestors)

    def totals(self, own: Matrix) -> Matrix:
        """From (rows, listed actions) to (rows, names): each with all that lies under it."""
        if not self.members:
            return own
        members, starts = self._packed
        totals = np.pad(own, [(0, 0), (0, len(self.names) - own.shape[1])])
        totals[:, list(self.members)] = np.add.reduceat(own[:, members], starts, axis=1)
        return totals

    @cached_property
    def _packed(self) -> tuple[Rows, Rows]:
        """All the members end to end, and where each broader action's start."""
        sizes = np.array([len(under) for under in self.members.values()])
        return np.concatenate(list(self.members.values())), np.cumsum(sizes) - sizes

    def lineage(self, place: int) -> tuple[str, ...] | None:
        """The broader actions above one, the broadest first."""
        return tuple(self.names[above] for above in self.ancestors.get(place, ())[::-1]) or None
