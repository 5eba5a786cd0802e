"""What is asked of each photo, person and stretch: which of one group's actions does it show?"""

from dataclasses import dataclass
from functools import cached_property

from gerund.model.actions import Action, words_of
from gerund.model.annotations import BUILT_IN_LIST
from gerund.model.answers import NONE
from gerund.model.hierarchy import Hierarchy
from gerund.model.trees import Node
from gerund.recognizers.base import Scorer


@dataclass(frozen=True, eq=False)
class Question:
    actions: tuple[Action, ...]
    scorer: Scorer
    tree: Node | None = None
    open: bool = False
    """True of the built-in list, which any action of the user's own may answer."""

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy.of(self.actions, self.tree)

    @cached_property
    def places(self) -> dict[str, int]:
        """Every possible answer's place, by its words."""
        return {words_of(name): place for place, name in enumerate(self.hierarchy.names)}

    def denied_by(self, among: frozenset[str]) -> frozenset[str]:
        return among.union(self.places) if self.open and BUILT_IN_LIST in among else among

    def is_ruled_out(self, answer: int, words: frozenset[str]) -> bool:
        """Whether "none of these", said of the actions with these words, speaks of an answer."""
        if answer == NONE:
            return not words.isdisjoint(self.places)
        own = [answer, *self.hierarchy.members.get(answer, ())]
        if any(words_of(self.hierarchy.names[place]) in words for place in own):
            return True
        # The built-in list gains entries from one release to the next, and is the same question.
        return self.open and 2 * len(self.places.keys() & words) > len(self.actions)
