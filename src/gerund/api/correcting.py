"""Storing a user's labels as corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from gerund.answering.engine import Engine
from gerund.evaluation.labelled import PathLike, labelled_entries, users_labels, within
from gerund.library.corrections import Corrections
from gerund.library.workspace import Looking
from gerund.model.actions import Action, by_group, words_of
from gerund.model.annotations import Annotation
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.recognizers.learning import all_actions


@dataclass(frozen=True, slots=True)
class Corrected:
    corrections: int
    files: int
    summary: Summary

    def to_dict(self) -> dict[str, Any]:
        return {"corrections": self.corrections, "files": self.files}


def correct(
    engine: Engine, labels: PathLike, actions: ActionList | None = None, **looking: Unpack[Looking]
) -> Corrected:
    """Store labels as your own answers, which win over Gerund's in `tag`, the app and exports.

    `labels` is anything that `evaluate` takes. `actions` is the list that they were chosen from,
    which is what a label of "none" rules out. By default it is the labels' own actions.
    """
    listed = () if actions is None else to_actions(actions)
    given = users_labels(labels, listed)
    listed = all_actions(listed, given)
    corrections: list[Annotation] = []
    with engine.workspace(**looking) as workspace:
        for entry, own in labelled_entries(workspace, given):
            if entry.kind == "video":
                own = list(within(own, workspace.footage(entry.digest, entry.path)))
            corrections += [replace(x, among=_rivals(x, own, listed)) for x in own]
        with Corrections() as store:
            store.record(corrections)
    return Corrected(len(corrections), len({x.content for x in corrections}), workspace.summary)


def _rivals(
    label: Annotation, beside: Sequence[Annotation], actions: Sequence[Action]
) -> frozenset[str]:
    """What a label rules out: its group's actions, but for other labels of the same thing."""
    words = words_of(label.action or "")
    name = next((action.group for action in actions if action.words == words), label.group)
    rivals = {action.words for action in by_group(actions).get(name, actions)}
    alike = (x for x in beside if replace(x, action=label.action) == label and x != label)
    return frozenset(rivals - {words_of(x.action) for x in alike if x.action})
