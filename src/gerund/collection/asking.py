"""From a project to the questions that the pipeline asks."""

from dataclasses import dataclass, replace

from gerund.answering.engine import Engine
from gerund.answering.recognising import Recognition
from gerund.collection.project import GIVEN, Project
from gerund.errors import GerundError
from gerund.library.workspace import Workspace
from gerund.model.trees import Node
from gerund.readers.trees import read_tree
from gerund.recognizers.base import Recognizer
from gerund.recognizers.listed import ListedRecognizer
from gerund.recognizers.saving import Saved, load_recognizer

ASKED = ("action/", "strictness", "hierarchy", "learned/")
"""The project's things that answers depend on."""


@dataclass(frozen=True, slots=True)
class Asker:
    engine: Engine
    workspace: Workspace
    given: Saved | Recognizer | None
    """The command line's recognizer, which is used until the user retrains."""
    closed: bool

    def __call__(self, project: Project) -> Recognition:
        recognition = Recognition(
            self.engine, project.actions or None, strictness=project.strictness, closed=self.closed
        )
        recognition.workspace = self.workspace
        recognition.recognizer = self._recognizer(project)
        if project.actions:
            recognition.tree = _hierarchy(project)
        return recognition

    def _recognizer(self, project: Project) -> Recognizer | None:
        encoder, chosen, space = self.workspace.encoder, self.given, GIVEN
        if project.training(encoder):
            try:
                chosen, space = load_recognizer(project.recognizer_file(encoder)), encoder.space
            except GerundError as error:
                raise GerundError(f"{error} Or move it away, and retrain in the app.") from error
        recognizer = chosen.recognizer if isinstance(chosen, Saved) else chosen
        taught_as = {
            action.words: name
            for id, name in project.taught_as.get(space, {}).items()
            if (action := project.listed.get(id)) and replace(action, name=name) != action
        }
        if recognizer and taught_as:
            return ListedRecognizer(project.actions, recognizer, taught_as)
        return recognizer


def _hierarchy(project: Project) -> Node | None:
    if (name := project.things.get("hierarchy")) is not None:
        return read_tree(project.folder / name) if name else None
    # Before lists had a history, this file counted for as long as the list was its leaves.
    kept = project.folder / "list-tree.json"
    tree = read_tree(kept) if kept.exists() else None
    return tree if tree and tree.actions == project.actions else None
