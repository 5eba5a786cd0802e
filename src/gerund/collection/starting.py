"""Taking the command line's list, recognizer and tree into a project."""

import os
from dataclasses import replace
from pathlib import Path

from gerund.answering.recognising import Recognition
from gerund.collection import lists, pruning
from gerund.collection.editing import Change, edit
from gerund.collection.live import Collection
from gerund.collection.project import GIVEN
from gerund.library.project_files import learned_in
from gerund.readers.actions import ActionList
from gerund.readers.trees import read_tree
from gerund.recognizers.saving import Saved


def take_given(collection: Collection, actions: ActionList | None, tree: Path | None) -> None:
    """Each replaces the project's own, in an edit, unless it is what was given last time."""

    def take(option: str, value: object, change: Change) -> None:
        edit(collection, None, lambda: change)
        collection.keep(collection.project.taking(option, value) or collection.project)

    recognizer = collection.ask.given
    given = Recognition(collection.ask.engine, actions, recognizer=recognizer)
    if not given.open_list and collection.project.taking("actions", given.actions):
        take("actions", given.actions, lists.replace_all(collection, given.actions, given.tree))
    if isinstance(recognizer, Saved):
        path = os.path.abspath(recognizer.path)
        if collection.project.taking("recognizer", path):
            project = collection.project
            collection.keep(replace(project, taught_as={**project.taught_as, GIVEN: {}}))
            # A retraining would take its place.
            things = {f"learned/{space}": None for space in learned_in(project.things)}
            strictness = {"strictness": x} if (x := recognizer.usage.strictness) is not None else {}
            message = f"Took the recognizer in {recognizer.path.name}."
            take("recognizer", path, Change("learning", message, things | strictness))
            collection.ask_again(collection.project)
    if tree and collection.project.taking("tree", root := read_tree(tree)):
        take("tree", root, pruning.take(collection.project, root, f"Opened {tree.name}."))
