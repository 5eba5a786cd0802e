"""Giving and removing answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gerund.answering.recognising import Recognition
from gerund.collection.browsing import require_unedited
from gerund.collection.catalogue import Item, NotFound
from gerund.collection.editing import Change, Stale, nothing
from gerund.collection.live import Collection
from gerund.collection.renaming import spoken_of
from gerund.collection.wording import about, quoted
from gerund.errors import GerundError
from gerund.model.actions import Action, by_group, words_of
from gerund.model.annotations import Annotation, subject_of
from gerund.model.hierarchy import Hierarchy
from gerund.model.observations import SCENE
from gerund.model.people import People, PersonId
from gerund.system.counts import some


@dataclass(frozen=True, slots=True)
class Target:
    """What was on show."""

    item: int
    version: str | None = None
    revision: int | None = None
    """The file's newest correction or track fix then."""
    person: PersonId | None = None
    group: str | None = None
    start: float | None = None
    end: float | None = None


def correct(collection: Collection, target: Target, action: str | None) -> Change:
    """The user's answer for a photo, a person, or a stretch of video (by default, all of it)."""
    item, people, subject = find(collection, target)
    require_unedited(collection, item)
    actions = _group_of(collection, action, target.group)
    said = Annotation(action=action, content=item.digest, group=actions[0].group)
    said = replace(said, among=frozenset(x.words for x in actions))
    if item.kind == "video":
        length = collection.workspace.footage(item.digest).end
        start, end = target.start or 0.0, length if target.end is None else min(target.end, length)
        if not 0 <= start < end:
            raise GerundError(f"Choose a start before the end, between 0 and {length:.1f} seconds.")
        said = replace(said, start=start, end=end)
    elif target.start is not None or target.end is not None:
        raise GerundError(f"{item.path} is a photo, so its correction takes no times.")
    if people and subject != SCENE:
        said = anchored(said, people, subject)
    thing = about(item, said.person, said.start, said.end)
    earlier = [
        x
        for x in _answers_to(collection, item, people, subject, actions)
        if (x.start or 0) < (said.end or math.inf) and (said.start or 0) < (x.end or math.inf)
    ]
    repeats = earlier and replace(earlier[-1], id=0, group=said.group) == said
    if repeats and target.revision is not None:
        return nothing(f"You have already said that {thing} is {quoted(action)}.")
    _require_seen(earlier, target, thing)
    return Change("answers", f"Saved: {thing} is {quoted(action)}.", corrections=[said])


def withdraw(collection: Collection, target: Target) -> Change:
    """Remove a subject's answers to one group, or to all. Those for other lists stay."""
    item, people, subject = find(collection, target)
    actions = collection.predictions.recognition.actions
    actions = actions if target.group is None else _group_of(collection, None, target.group)
    given = _answers_to(collection, item, people, subject, actions)
    thing = about(
        item, people.tracks[subject - 1].person if people and subject else None, None, None
    )
    _require_seen(given, target, thing)
    if not (ids := sorted({said.id for said in given})):
        return nothing(f"You have no answer for {thing}.")
    answers = "answer" if len(ids) == 1 else some(len(ids), "answer")
    return Change("answers", f"Removed your {answers} for {thing}.", removed=ids)


def remove(collection: Collection, id: int) -> Change:
    """Remove one correction. An earlier one for the same thing then counts again."""
    own = {x.content: x for x in collection.corrections.read() if x.id == id}
    catalogue = collection.files.catalogue
    if not (rows := catalogue.rows_with(own)):
        return nothing("That answer has been removed already.")
    said = own[(item := catalogue.item(rows[0])).digest]
    thing = about(item, said.person, said.start, said.end)
    return Change(
        "answers", f"Removed your answer {quoted(said.action)} for {thing}.", removed=[id]
    )


def find(collection: Collection, target: Target) -> tuple[Item, People | None, int]:
    """The file, its people and the subject, if they are still those that the user saw."""
    catalogue, finder = collection.files.catalogue, collection.workspace.finder
    item = catalogue.item(catalogue.row(target.item))
    if target.version not in (None, item.version):
        raise Stale("This is no longer the file that was on show. Look at it again.")
    people = finder.stored(item.digest) if finder else None
    if target.person is None:
        return item, people, SCENE
    fixes = collection.corrections.held().fixes.get(item.digest, ())
    if target.revision is not None and any(fix.id > target.revision for fix in fixes):
        raise Stale("This file's people were changed elsewhere in the meantime. Look again.")
    if not (subject := subject_of(Annotation(person=target.person), people)):
        raise NotFound(f"There is no person “{target.person}” in {about(item, None, None, None)}.")
    return item, people, subject


def anchored(said: Annotation, people: People, subject: int) -> Annotation:
    """With the person's box, at a time within the correction's when they are in the picture."""
    track, seen = people.tracks[subject - 1], people.seen[people.seen.subjects == subject]
    time = None
    if said.start is not None and said.end is not None:
        starts, stops = np.maximum(seen.starts, said.start), np.minimum(seen.stops, said.end)
        if not (starts < stops).any():
            raise GerundError("This person is not in the picture then. Choose other times.")
        longest = (stops - starts).argmax()
        time = float(np.clip((starts + stops)[longest] / 2, track.times[0], track.times[-1]))
    left, top, right, bottom = track.box_at(time or 0.0).tolist()
    return replace(said, person=track.person, box=(left, top, right, bottom), time=time)


def counting(
    recognition: Recognition, actions: tuple[Action, ...] = ()
) -> Callable[[Annotation], bool]:
    """Says whether a correction answers some group of the list, or the one with these actions."""
    words = set(map(words_of, Hierarchy.of(actions or recognition.actions, recognition.tree).names))
    return lambda x: bool(x.action and recognition.open_list) or not words.isdisjoint(spoken_of(x))


def _answers_to(
    collection: Collection,
    item: Item,
    people: People | None,
    subject: int,
    actions: tuple[Action, ...],
) -> list[Annotation]:
    history = collection.corrections.by_content().get(item.digest, ())
    counts = counting(collection.predictions.recognition, actions)
    return [said for said in history if counts(said) and subject_of(said, people) == subject]


def _require_seen(given: list[Annotation], target: Target, thing: str) -> None:
    if given and target.revision is not None and given[-1].id > target.revision:
        raise Stale(
            f"You answered {quoted(given[-1].action)} for {thing} elsewhere in the meantime, "
            "and that stays. Look at it, and answer again to change it."
        )


def _group_of(collection: Collection, action: str | None, group: str | None) -> tuple[Action, ...]:
    recognition = collection.predictions.recognition
    groups = by_group(recognition.actions)
    if group is not None and group not in groups:
        raise Stale("The list's groups were changed in the meantime. Look again.")
    asked = groups.values() if group is None else [groups[group]]
    for actions in asked:
        if action is None or action in Hierarchy.of(actions, recognition.tree).names:
            return actions
    if recognition.open_list and Action(str(action)) in collection.answers.actions:
        return recognition.actions
    where = f"the group “{group}”" if group else "the action list"
    raise GerundError(f'"{action}" is not in {where}. Add it under Actions first.')
