"""The project's concept tree: a file that never changes, seen through the user's edits."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from gerund.collection.catalogue import Catalogue, NotFound
from gerund.collection.overview import Overview
from gerund.collection.project import Project, revision_of
from gerund.library.project_files import fingerprint
from gerund.model.trees import Node
from gerund.readers.trees import read_tree, write_tree

ROOT = "0"
"""A program may also name a concept by its present places from the root, as in "0.2.1"."""
_UNEDITED = "tree.json"  # where a project kept its tree before trees had a history


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    """Its file's mark and its places in that file, which no edit moves."""
    node: Node
    children: tuple["Concept", ...]

    def walk(self) -> Iterator["Concept"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def revision(self) -> str:
        return revision_of([self.node.name, len(self.node.leaves)])


def store_tree(project: Project, tree: Node) -> str:
    """The name of a file in the project that holds it."""
    name = f"{fingerprint(json.dumps(tree.to_dict()))}-tree.json"
    if not (project.folder / name).exists():
        write_tree(tree, project.folder / name)
    return name


def root_of(project: Project) -> Concept | None:
    if not (file := project.folder / project.things.get("tree", _UNEDITED)).exists():
        return None

    def edited(node: Node, id: str) -> Concept | None:
        """A branch goes with its last concept, and loses the photos that only a pruned one had."""
        if f"pruned/{id}" in project.things:
            return None
        each = (edited(child, f"{id}.{place}") for place, child in enumerate(node.children))
        kept = tuple(filter(None, each))
        if node.children and not kept:
            return None
        if (children := tuple(x.node for x in kept)) != node.children:
            lost = set[str]().union(*(x.images for x in node.children))
            lost = lost.difference(*(x.images for x in children))
            images = tuple(image for image in node.images if image not in lost)
            node = replace(node, images=images, children=children)
        if name := project.things.get(f"name/{id}"):  # The captions' wording was the old name's.
            node = replace(node, name=name, phrase="")
        return Concept(id, node, kept)

    return edited(_read(file), file.stem[:8])


def concept(project: Project, id: str) -> Concept:
    root = root_of(project)
    for found, places in _placed(root, ROOT) if root else ():
        if id in (found.id, places):
            return found
    raise NotFound("This concept is no longer in the tree.")


def _placed(concept: Concept, places: str) -> Iterator[tuple[Concept, str]]:
    yield concept, places
    for place, child in enumerate(concept.children):
        yield from _placed(child, f"{places}.{place}")


def rows_of(answers: Overview, node: Node) -> list[int]:
    """A concept's photos, the most typical first. If it has none, the files with its actions."""
    if node.images:
        return _rows(answers.catalogue, node.images)
    piles = (answers.piles.rows(below.name).tolist() for below in node.walk())
    return list(dict.fromkeys(row for pile in piles for row in pile))


_read = lru_cache(maxsize=2)(read_tree)


def _rows(catalogue: Catalogue, images: tuple[str, ...]) -> list[int]:
    """A tree's paths are relative to a folder that it does not name: take the one with the most."""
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
