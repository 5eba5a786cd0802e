"""Storing a user's labels as corrections."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Unpack

from gerund.answering.engine import Engine
from gerund.errors import GerundError
from gerund.evaluation.coding import Key, as_meant, implied_list, some_of
from gerund.evaluation.labelled import labelled_files, with_lasting_points
from gerund.evaluation.subjects import anchored
from gerund.library.corrections import Corrections
from gerund.library.workspace import Looking, Workspace
from gerund.model.actions import words_of
from gerund.model.annotations import BUILT_IN_LIST, Annotation
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.readers.labels import Labels

log = logging.getLogger("gerund")
_BUILT_IN = frozenset({BUILT_IN_LIST})


@dataclass(frozen=True, slots=True)
class Corrected:
    corrections: int
    files: int
    summary: Summary

    def to_dict(self) -> dict[str, Any]:
        return {"corrections": self.corrections, "files": self.files}


def correct(
    engine: Engine, labels: Labels, actions: ActionList | None = None, **looking: Unpack[Looking]
) -> Corrected:
    """Store labels as your own answers, which win over Gerund's in `tag`, the app and exports.

    `labels` is anything that `evaluate` takes. `actions` is the list that they were chosen from,
    which is what "none of these" rules out. By default it is the labels' own actions, with the
    list that an exported ELAN file notes or else the built-in one. `people` or `boxes` says whom a
    person's number means.
    """
    if looking.get("best"):
        raise GerundError("--best is for answers, and not for corrections. Leave it out.")
    listed = () if actions is None else to_actions(actions)
    given = with_lasting_points(as_meant(labels, listed))
    key = Key(listed or implied_list(given), given)
    if not listed:
        given = [replace(x, among=_BUILT_IN) if _is_plain_none(x) else x for x in given]
    if added := key.unlisted(given) or _not_offered(given):
        log.warning("Not in the action list, so shown only once listed: %s.", some_of(added))
    with engine.workspace(**looking) as workspace:
        corrections = corrections_from(workspace, given, key)
        with Corrections() as store:
            store.record(corrections)
    if named := sorted({str(x.person) for x in corrections if x.about_a_person and not x.box}):
        log.warning(
            "The corrections of %s have no box, so they hold for the person of that name or "
            "number under --boxes or --people.",
            some_of(named),
        )
    return Corrected(len(corrections), len({x.content for x in corrections}), workspace.summary)


def corrections_from(
    workspace: Workspace, labels: Sequence[Annotation], key: Key
) -> list[Annotation]:
    """The labels of the files that can be read, ready to store."""
    return [
        correction
        for entry, _, own in labelled_files(workspace, labels)
        for correction in _as_corrections(anchored(own, entry.people), key)
    ]


def _is_plain_none(label: Annotation) -> bool:
    """Whether it says "none" with no word on which list it means."""
    return label.action is None and not label.group and not label.among


def _not_offered(labels: Sequence[Annotation]) -> list[str]:
    """What a coder typed into an exported file, and its list does not have."""
    return sorted({x.action for x in labels if x.action and _is_new(x)})


def _is_new(label: Annotation) -> bool:
    return bool(label.among) and words_of(label.action or "") not in label.among


def _as_corrections(labels: Sequence[Annotation], key: Key) -> Iterator[Annotation]:
    """One file's labels, each with the actions that it rules out. Later ones win."""
    together: dict[Annotation, set[str]] = {}
    for label in labels:
        together.setdefault(replace(label, action=None), set()).add(words_of(label.action or ""))
    # A short label inside a long one must not be hidden by it.
    in_order = sorted(labels, key=lambda x: (x.action is not None, (x.start or 0) - (x.end or 0)))
    for label in in_order:
        asked = tuple(key.is_about(label))
        beside = frozenset(together[replace(label, action=None)] - {words_of(label.action or "")})
        among = _ruled_out(key, asked, label.among, beside)
        if among and label.action and not beside and (_is_new(label) or key.unlisted([label])):
            # Under a list that lacks the action, it must still overrule Gerund's answer.
            yield replace(label, action=None, among=among)
        yield replace(label, among=among)


@lru_cache(maxsize=256)  # so that a million labels share a few sets
def _ruled_out(
    key: Key, groups: tuple[str, ...], offered: frozenset[str], also_true: frozenset[str]
) -> frozenset[str]:
    return (offered | {action.words for name in groups for action in key.groups[name]}) - also_true
