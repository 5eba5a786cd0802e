"""What the user tells Gerund: the action list and corrections, and learning from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gerund.collection.browsing import seconds_within
from gerund.collection.catalogue import Item, to_entries
from gerund.collection.live import Collection
from gerund.collection.project import Learned
from gerund.errors import GerundError
from gerund.library.videos import stored_frames
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.arrays import Matrix, unit
from gerund.readers.actions import to_actions
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.saving import save_recognizer


def set_actions(
    collection: Collection, actions: Sequence[Action], renamed: Mapping[str, str] | None = None
) -> None:
    """Use this list, or the built-in one if it is empty. `renamed` carries corrections over."""
    checked = to_actions(actions) if actions else ()
    if unknown := set((renamed or {}).values()) - {action.name for action in checked}:
        raise GerundError(f'"{min(unknown)}" is a new name, but is not in the list. Add it.')
    if renamed:
        collection.settle(np.inf)  # a video's corrections are known by its timeline
        _carry_over(collection, renamed)
    collection.change(actions=checked)
    collection.settle()


def _carry_over(collection: Collection, renamed: Mapping[str, str]) -> None:
    """Say the same again in the new words. The old corrections stay, for lists with the old."""
    new = {Action(old).words: Action(name) for old, name in renamed.items()}
    repeated = []
    for said, _ in collection.answers.lessons.values():
        among = frozenset(new[words].words if words in new else words for words in said.among)
        if said.action is None and among != said.among:
            repeated.append(replace(said, among=among))
        elif said.action is not None and (action := new.get(Action(said.action).words)):
            repeated.append(replace(said, action=action.name, among=among))
    collection.corrections.record(repeated)


def correct(
    collection: Collection, id: int, action: str | None, start: float | None, end: float | None
) -> Annotation:
    """Store the user's answer for a photo, or for a stretch of video (by default, all of it)."""
    answers = collection.answers
    item = answers.catalogue.item(answers.catalogue.row(id))
    if action is not None and all(action != listed.name for listed in answers.actions):
        raise GerundError(f'"{action}" is not in the action list. Add it under Actions first.')
    if item.kind == "video":
        workspace = collection.workspace
        length = stored_frames(workspace.library, workspace.encoder, item.digest).end
        start, end = start or 0.0, length if end is None else min(end, length)
        if not 0 <= start < end:
            raise GerundError(f"Choose a start before the end, between 0 and {length:.1f} seconds.")
    elif start is not None or end is not None:
        raise GerundError(f"{item.path} is a photo, so its correction takes no times.")
    among = frozenset(listed.words for listed in answers.actions)
    [stored] = collection.corrections.record(
        [Annotation(action=action, start=start, end=end, content=item.digest, among=among)]
    )
    return stored


def withdraw(collection: Collection, id: int) -> None:
    """Undo a photo's corrections until none counts for this list. Those for other lists stay."""
    catalogue = collection.catalogue
    key = (catalogue.item(catalogue.row(id)).digest, None)
    while lesson := collection.answers.lessons.get(key):
        collection.corrections.undo(lesson[0].id)


def retrain(collection: Collection) -> None:
    """Learn from the corrections that count for this list, and tag everything again."""
    with collection.background.job("Learning"):
        collection.settle(np.inf)
        answers, encoder = collection.answers, collection.workspace.encoder
        listed = {action.words for action in answers.actions}
        # "None of these" teaches nothing of an action that was added afterwards.
        lessons = [
            (said.action, vector)
            for said, item in answers.lessons.values()
            if said.action is not None or said.among >= listed
            if (vector := _example(collection, said, item)) is not None
        ]
        if all(action is None for action, _ in lessons):
            raise GerundError("Give at least one file an action in Review, and then retrain.")
        labels, vectors = [x[0] for x in lessons], np.stack([x[1] for x in lessons])
        recognizer = ExampleRecognizer.fit(
            vectors,
            labels,
            answers.actions,
            encoder=encoder,
            progress=collection.background.progress,
        )
        with collection.changing:
            save_recognizer(recognizer, encoder, collection.project.recognizer_file(encoder))
            learned = Learned(len(labels), recognizer.accuracy, recognizer.name_accuracy)
            collection.change(learned=collection.project.learned | {encoder.space: learned})
        collection.settle()


def forget_training(collection: Collection) -> None:
    with collection.changing:
        learned = dict(collection.project.learned)
        learned.pop(collection.workspace.encoder.space, None)
        collection.change(learned=learned)
    collection.settle()


def _example(collection: Collection, said: Annotation, item: Item) -> Matrix | None:
    """A photo's vector, or the mean of a stretch's frames, so that each correction counts once."""
    workspace = collection.workspace
    if item.kind == "photo":
        [entry] = to_entries(workspace, [item])
        return None if entry.error else entry.vector
    frames = stored_frames(workspace.library, workspace.encoder, item.digest)
    seconds = seconds_within(frames, said.start, said.end)
    return unit(seconds @ frames.vectors) if seconds.any() else None
