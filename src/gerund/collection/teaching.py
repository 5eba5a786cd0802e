"""What the user tells Gerund: the action list and corrections, and learning from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gerund.collection.catalogue import to_entries
from gerund.collection.live import Collection
from gerund.collection.project import Learned
from gerund.errors import GerundError
from gerund.evaluation.teaching import teach
from gerund.library.workspace import stills
from gerund.model.actions import Action, by_group
from gerund.model.annotations import Annotation
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.readers.actions import to_actions
from gerund.recognizers.saving import save_recognizer
from gerund.system.threads import batches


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
    broader = {x for q in answers.pipeline.questions.values() for x in q.hierarchy.names}
    if action not in {None, *broader, *(listed.name for listed in answers.actions)}:
        raise GerundError(f'"{action}" is not in the action list. Add it under Actions first.')
    if item.kind == "video":
        workspace = collection.workspace
        length = workspace.footage(item.digest).end
        start, end = start or 0.0, length if end is None else min(end, length)
        if not 0 <= start < end:
            raise GerundError(f"Choose a start before the end, between 0 and {length:.1f} seconds.")
    elif start is not None or end is not None:
        raise GerundError(f"{item.path} is a photo, so its correction takes no times.")
    group = next((x for x in answers.actions if x.name == action), answers.actions[0]).group
    among = frozenset(listed.words for listed in by_group(answers.actions)[group])
    [stored] = collection.corrections.record(
        [Annotation(action=action, start=start, end=end, content=item.digest, among=among)]
    )
    return stored


def withdraw(collection: Collection, id: int) -> None:
    """Undo a photo's corrections until none counts for this list. Those for other lists stay."""
    catalogue = collection.catalogue
    key = (catalogue.item(catalogue.row(id)).digest, None, collection.answers.actions[0].group)
    while lesson := collection.answers.lessons.get(key):
        collection.corrections.undo(lesson[0].id)


def retrain(collection: Collection) -> None:
    """Learn from the corrections that count for this list, and tag everything again."""
    with collection.background.job("Learning"):
        collection.settle(np.inf)
        answers, encoder = collection.answers, collection.workspace.encoder
        examples = _examples(collection)
        if all(label.action is None for label in examples.every_label):
            raise GerundError("Give at least one file an action in Review, and then retrain.")
        taught = teach(examples, answers.actions, collection.workspace)
        with collection.changing:
            save_recognizer(taught.recognizer, encoder, collection.project.recognizer_file(encoder))
            learned = Learned(len(examples.every_label), taught.accuracy, taught.name_accuracy)
            collection.change(learned=collection.project.learned | {encoder.space: learned})
        collection.settle()


def forget_training(collection: Collection) -> None:
    with collection.changing:
        learned = dict(collection.project.learned)
        learned.pop(collection.workspace.encoder.space, None)
        collection.change(learned=learned)
    collection.settle()


def _examples(collection: Collection) -> Labelled:
    """The corrections in force, but for those that name only a tree's broader action."""
    answers, workspace = collection.answers, collection.workspace
    listed = {None, *(action.name for action in answers.actions)}
    lessons = [(said, item) for said, item in answers.lessons.values() if said.action in listed]
    of_photos = [(said, item) for said, item in lessons if item.kind == "photo"]
    photos = [
        (said, entry)
        for some in batches(of_photos, 1024)
        for (said, _), entry in zip(some, to_entries(workspace, [x for _, x in some]), strict=True)
        if not entry.error
    ]
    tracks: dict[bytes, LabelledTrack] = {}
    for said, item in lessons:
        if item.kind == "video":
            if item.digest not in tracks:
                tracks[item.digest] = LabelledTrack(workspace.footage(item.digest), [], whole=False)
            tracks[item.digest].labels.append(said)
    seen = stills([entry for _, entry in photos]) if photos else None
    return Labelled(seen, [said for said, _ in photos], list(tracks.values()))
