"""Carrying corrections over to an action's new name."""

from dataclasses import replace

from gerund.collection.catalogue import Catalogue
from gerund.collection.project import Project, Things
from gerund.library.corrections import Corrections
from gerund.model.actions import words_of
from gerund.model.annotations import Annotation


def reworded(
    project: Project, changes: Things, store: Corrections, catalogue: Catalogue
) -> list[Annotation]:
    """The corrections of these files that name a renamed action, in the new words.

    Removed ones are among them, as they may be brought back.
    """
    names = {
        old.words: new["name"]
        for thing, new in changes.items()
        if new and (old := project.listed.get(thing.removeprefix("action/")))
        if old.words != words_of(new["name"])
    }
    if not names:
        return []
    held, listed = store.held(), {action.words for action in project.actions}
    ours = {digest for _, _, digest, _ in catalogue.records}
    latest = {
        said.id: said
        for said in (*held.corrections, *held.removed)
        if said.content in ours and not listed.isdisjoint(spoken_of(said))
    }
    return [
        replace(
            said,
            action=said.action and names[words_of(said.action)],
            among=frozenset(words_of(names.get(words, words)) for words in said.among),
        )
        for said in latest.values()
        if not names.keys().isdisjoint(spoken_of(said))
    ]


def spoken_of(said: Annotation) -> frozenset[str]:
    """The actions that a correction speaks of: its own, or those that it rules out."""
    return said.among if said.action is None else frozenset([words_of(said.action)])
