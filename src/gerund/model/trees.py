"""A concept tree: broad actions, with narrower ones under them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gerund.model.actions import Action


@dataclass(frozen=True, slots=True)
class Node:
    """A concept such as "ride bike", or a group of them. It holds all its children's photos."""

    name: str
    images: tuple[str, ...] = ()
    """Relative to the folder of photos, with forward slashes, the most typical first."""
    children: tuple["Node", ...] = ()
    phrase: str = ""
    """A leaf's concept as the captions word it: "riding a bike"."""
    visualness: float | None = None

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    @property
    def depth(self) -> int:
        """How many levels lie below this node."""
        return max((child.depth + 1 for child in self.children), default=0)

    @property
    def actions(self) -> tuple[Action, ...]:
        """The leaves as an action list."""
        return tuple({leaf.name: Action(leaf.name, leaf.phrase) for leaf in self.leaves}.values())

    def bare(self) -> "Node":
        """The names and phrases alone."""
        return Node(self.name, (), tuple(child.bare() for child in self.children), self.phrase)

    def to_dict(self) -> dict[str, Any]:
        notes = {"phrase": self.phrase or None, "visualness": self.visualness}
        return {
            "name": self.name,
            **{key: value for key, value in notes.items() if value is not None},
            "images": list(self.images),
            "children": [child.to_dict() for child in self.children],
        }
