"""Concept trees, and the JSON files that hold them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gerund.atomic import replacing
from gerund.errors import GerundError
from gerund.readers.text import read_text
from gerund.results import Action

VERSION = 1
MAX_BYTES = 512 * 2**20
MAX_DEPTH = 64
MAX_NODES = 100_000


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

    def to_dict(self) -> dict[str, Any]:
        notes = {"phrase": self.phrase or None, "visualness": self.visualness}
        return {
            "name": self.name,
            **{key: value for key, value in notes.items() if value is not None},
            "images": list(self.images),
            "children": [child.to_dict() for child in self.children],
        }


def write_tree(root: Node, path: Path, notes: Mapping[str, Any] | None = None) -> None:
    """Write nested `{name, images, children}`. The root also gets the version and `notes`."""
    fields = {"version": VERSION, **root.to_dict(), **(notes or {})}
    with replacing(path) as scratch:
        # A file name that is not Unicode gets JSON's own escapes.
        text = json.dumps(fields, ensure_ascii=False, indent=1)
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def read_tree(path: Path) -> Node:
    try:
        return to_tree(json.loads(read_text(path, MAX_BYTES)), str(path))
    except RecursionError:
        raise GerundError(f"{path} nests over {MAX_DEPTH} levels deep. Flatten it.") from None
    except ValueError as error:
        raise GerundError(f"{path} is not valid JSON: {error}. Correct it there.") from None


def to_tree(fields: Any, where: str) -> Node:
    """Check parsed JSON, from the file that `where` names."""
    if isinstance(fields, dict) and fields.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise GerundError(
            f"{where} is a version {fields['version']} tree, and this Gerund reads version "
            f"{VERSION}. Upgrade Gerund, or run `gerund discover` again."
        )
    count = 0

    def node(item: Any, depth: int) -> Node:
        nonlocal count
        count += 1
        if depth > MAX_DEPTH:
            raise GerundError(f"{where} nests over {MAX_DEPTH} levels deep. Flatten it.")
        if count > MAX_NODES:
            raise GerundError(f"{where} has over {MAX_NODES:,} nodes. Prune it.")
        match {"images": [], "children": [], "phrase": ""} | item if type(item) is dict else None:
            case {
                "name": str(name),
                "images": list(images),
                "children": list(children),
                "phrase": str(phrase),
            } if name.strip() and all(isinstance(image, str) for image in images):
                below = tuple(node(child, depth + 1) for child in children)
                score = item["visualness"] if type(item.get("visualness")) is float else None
                return Node(name, tuple(images), below, phrase, score)
        raise GerundError(
            f"{where} is not a concept tree: node {count} needs a name, a list of images and a "
            "list of children. Correct it, or make a tree with `gerund discover`."
        )

    return node(fields, 0)
