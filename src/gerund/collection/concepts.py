"""The collection's concept tree: its photos, and edits that are saved at once and can be undone."""

import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gerund.answering.engine import Engine
from gerund.collection.catalogue import Catalogue, NotFound
from gerund.collection.live import Collection
from gerund.collection.overview import Answer
from gerund.errors import GerundError
from gerund.model.trees import Node
from gerund.readers.trees import read_tree, write_tree

UNDO_STEPS = 100


class TreeEditor:
    """Edits go to the project's own copy. A node's id is its place at each level: "0.2.1"."""

    def __init__(self, collection: Collection, given: Path | None = None) -> None:
        self._collection, self._file = collection, collection.project.tree_file
        self._past: deque[Node | None] = deque(maxlen=UNDO_STEPS)
        self._lock = threading.RLock()
        self.root = read_tree(self._file) if self._file.exists() else None
        if given and (project := collection.project.taking("tree", tree := read_tree(given))):
            self.take(tree)
            collection.project = project.saving()

    def node(self, id: str) -> Node:
        nodes: tuple[Node, ...] = () if self.root is None else (self.root,)
        for place in id.split("."):
            if not (place.isdecimal() and len(place) < 9 and int(place) < len(nodes)):
                raise NotFound("This concept is not in the tree. Reload the page.")
            node = nodes[int(place)]
            nodes = node.children
        return node

    def take(self, root: Node) -> None:
        with self._lock:
            before = self.root
            self._keep(root)
            self._past.append(before)

    def discover(self, captions: Path | None) -> None:
        """Build a tree from a file of captions, or from those that the photos carry."""
        from gerund.api.discovering import discover

        collection = self._collection
        if len(collection.paths) != 1 or not os.path.isdir(collection.paths[0]):
            raise GerundError("To build a tree, start Gerund with the one folder of the photos.")
        with collection.background.job("Reading captions"):
            found = discover(
                Engine(),
                captions or collection.paths[0],
                images=collection.paths[0],
                encoder=collection.workspace.encoder,
                progress=collection.background.progress,
            )
        self.take(found.tree)

    def rename(self, id: str, name: str) -> None:
        if not name.strip():
            raise GerundError("A concept needs a name.")
        # The captions' wording described the old name.
        self._edit(id, lambda node: replace(node, name=name.strip(), phrase=""))

    def prune(self, id: str) -> None:
        self._edit(id, lambda node: None)

    def undo(self) -> None:
        with self._lock:
            if not self._past:
                raise GerundError("There is no change to the tree to undo.")
            self._keep(self._past[-1])
            self._past.pop()

    def photos(self, id: str, limit: int) -> tuple[int, list[Answer]]:
        """How many of a node's photos are in the collection, and the most typical of them."""
        answers = self._collection.answers
        rows = _rows(answers.catalogue, self.node(id).images)
        return len(rows), [answers.at(row) for row in rows[:limit]]

    def _edit(self, id: str, change: Callable[[Node], Node | None]) -> None:
        with self._lock:
            self.node(id)
            root = _edited(self.node("0"), [int(place) for place in id.split(".")[1:]], change)
            if root is None:
                raise GerundError("That would leave the tree empty. Open another tree instead.")
            self.take(root)

    def _keep(self, root: Node | None) -> None:
        if root is None:
            self._file.unlink(missing_ok=True)
        else:
            write_tree(root, self._file)
        self.root = root


def _edited(node: Node, places: list[int], change: Callable[[Node], Node | None]) -> Node | None:
    """The node after a change below it. It loses the photos that only a pruned branch had."""
    if not places:
        return change(node)
    before = node.children[places[0]]
    after = _edited(before, places[1:], change)
    children = (
        *node.children[: places[0]],
        *filter(None, [after]),
        *node.children[places[0] + 1 :],
    )
    if not children:
        return None
    lost = set(before.images).difference(*(child.images for child in children))
    images = tuple(image for image in node.images if image not in lost)
    return replace(node, images=images, children=children)


def _rows(catalogue: Catalogue, images: tuple[str, ...]) -> list[int]:
    """A tree's paths are relative to a folder that it does not name: take the one with the most."""
    if not images:
        return []
    endings = [os.sep + os.path.normpath(image) for image in images]
    sample = tuple(endings[:: len(endings) // 8 + 1])
    folders = {
        path.removesuffix(ending)
        for path in catalogue.row_at
        if path.endswith(sample)
        for ending in sample
        if path.endswith(ending)
    }
    found = [
        [row for row in catalogue.rows_at(paths) if catalogue.shown[row]]
        for paths in [images, *([top + x for x in endings] for top in sorted(folders)[:20])]
    ]
    most = max(found, key=len)
    return list(dict.fromkeys(most))
