"""Changes to the concept tree."""

import os
import re
from pathlib import Path

from gerund.answering.engine import Engine
from gerund.collection.concepts import ROOT, concept, root_of, store_tree
from gerund.collection.editing import Change, nothing, require_seen
from gerund.collection.live import Collection
from gerund.collection.project import Project, Things, revision_of
from gerund.errors import GerundError
from gerund.model.trees import Node
from gerund.system.counts import some

LONGEST_NAME = 500
BUILDING = "Building the tree"
_COMMAND_ADVICE = re.compile(r"(?<=\.) [^.]* --\w[^.]*\.")


def take(project: Project, tree: Node, message: str, seen: str | None = None) -> Change:
    """In place of the tree and its edits."""
    require_seen(seen, tree_revision(project), "The tree")
    things = {**dict.fromkeys(edits(project)), "tree": store_tree(project, tree)}
    return Change("tree", message, things)


def edits(project: Project) -> Things:
    return {name: x for name, x in project.things.items() if name.startswith(("name/", "pruned/"))}


def tree_revision(project: Project) -> str:
    return revision_of([project.things.get("tree"), edits(project)])


def rename(project: Project, id: str, name: str, seen: str | None) -> Change:
    found, name = concept(project, id), name.strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise GerundError(f"Give the concept a name of 1 to {LONGEST_NAME} characters.")
    if name == found.node.name:
        return nothing(f"“{name}” is as it was.")
    require_seen(seen, found.revision, f"“{found.node.name}”")
    return Change("tree", f"Renamed “{found.node.name}” to “{name}”.", {f"name/{found.id}": name})


def prune(project: Project, id: str, seen: str | None) -> Change:
    if f"pruned/{id}" in project.things:
        return nothing("That concept has been pruned already.")
    found = concept(project, id)
    require_seen(seen, found.revision, f"“{found.node.name}”")
    things = {f"pruned/{found.id}": True}
    after = root_of(project.having(things)) or found
    left = {x.id for x in (*after.walk(), *found.walk())}
    emptied = [f"“{x.node.name}”" for x in concept(project, ROOT).walk() if x.id not in left]
    too = f", and {' and '.join(emptied)} above it, which held nothing else" * bool(emptied)
    return Change("tree", f"Pruned “{found.node.name}”{too}.", things)


def discover(collection: Collection, captions: Path | None) -> tuple[Node, str]:
    """A tree from a file of captions, or from those that the photos carry, and how that went."""
    from gerund.api.discovering import discover

    if len(collection.paths) != 1 or not os.path.isdir(collection.paths[0]):
        raise GerundError("To build a tree, start Gerund with the one folder of the photos.")
    with collection.background.job(BUILDING):
        try:
            found = discover(
                Engine(),
                captions or collection.paths[0],
                images=collection.paths[0],
                encoder=collection.workspace.encoder,
                progress=lambda stage, *counts: collection.background.progress(BUILDING, *counts),
            )
        except GerundError as error:  # The app has no such options to advise.
            raise GerundError(_COMMAND_ADVICE.sub("", str(error))) from error
    tree = found.tree
    message = f"Built a tree of {some(len(tree.leaves), 'concept')} from "
    message += f"{some(len(tree.images), 'photo')}."
    if found.missing:
        message += f" It leaves out {some(found.missing, 'caption')} whose photo is not here."
    return tree, message
