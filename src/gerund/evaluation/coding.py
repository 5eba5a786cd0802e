"""What a user's labels mean: the action list that they imply, and their answer for each group."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from gerund.errors import GerundError, UnreadableFile
from gerund.media.shots import as_shots
from gerund.model.actions import Action, by_group, words_of
from gerund.model.annotations import Annotation
from gerund.model.answers import NONE
from gerund.readers.filenames import Found, kind_by_name, walk
from gerund.readers.labels import Labels, read_labels
from gerund.readers.links import Links
from gerund.readers.reinterpreting import NONE_WORDS
from gerund.recognizers.learning import all_actions

PathLike = str | os.PathLike[str]
log = logging.getLogger("gerund")


def users_labels(
    labelled: Labels,
    actions: Sequence[Action] = (),
    negatives: PathLike | None = None,
    links: Links | None = None,
) -> list[Annotation]:
    """What to count and learn from: the labels and the negative examples, each shot once."""
    labels = as_meant(labelled, actions, links)
    return _one_for_each_shot(labels if negatives is None else labels + _negatives(negatives))


def as_meant(
    labelled: Labels, actions: Sequence[Action], links: Links | None = None
) -> list[Annotation]:
    """The labels, where words such as "none" mean none of these unless they are listed."""
    meaning_none = NONE_WORDS - {action.words for action in actions}
    return _with_sound_groups(
        [
            replace(label, action=None) if words_of(label.action or "") in meaning_none else label
            for label in read_labels(labelled, links or Links(cache(video_length)))
        ]
    )


def _negatives(negatives: PathLike) -> list[Annotation]:
    folder = Path(negatives).expanduser()
    found = [x for x in walk(str(folder)) if x.kind == "photo"] if folder.exists() else []
    if not found:
        raise GerundError(
            f"There are no photos in {folder}, the negative examples. Check the path."
        )
    return [Annotation(Path(x.path)) for x in found]


def _one_for_each_shot(labels: list[Annotation]) -> list[Annotation]:
    """Without a raw file or a Live Photo's video, where its photo has the same label."""
    alike: dict[tuple[str, str | None], list[Found]] = {}
    for x in labels:
        if x.start is None and not x.about_a_person:
            folder, name = os.path.split(path := str(x.path))
            alike.setdefault((folder, x.action), []).append(Found(path, kind_by_name(name)))
    repeats = {
        (path, action)
        for (_, action), files in alike.items()
        for shot in as_shots(files)
        for path in shot.companions
    }
    return [x for x in labels if x.start is not None or (str(x.path), x.action) not in repeats]


def video_length(path: Path) -> float:
    from gerund.media.video import open_video

    try:
        with open_video(path) as video:
            return video.duration or max(look.time for look in video.looks())
    except UnreadableFile as error:
        raise GerundError(f"The labels' times depend on the length of {path}: {error}.") from error


def _with_sound_groups(labels: list[Annotation]) -> list[Annotation]:
    """Every action in one group, or none in any. A column "group" may be a study's arms."""
    groups: dict[str, set[str]] = {}
    for action, group in {(label.action, label.group) for label in labels if label.action}:
        groups.setdefault(action, set()).add(group)
    if torn := sorted(action for action, named in groups.items() if len(named - {""}) > 1):
        if any(label.among for label in labels):  # The tiers are Gerund's, and truly groups.
            first, second, *_ = sorted(groups[torn[0]] - {""})
            raise GerundError(
                f'"{torn[0]}" is on the tiers of both "{first}" and "{second}". Keep it to one.'
            )
        log.warning('"%s" is in several of the labels\' groups, so groups are not used.', torn[0])
        return [replace(label, group="") for label in labels]
    return all_grouped(labels)


def all_grouped(labels: list[Annotation]) -> list[Annotation]:
    """If any action has a group, one without takes the one it has elsewhere, or a plain one."""
    named = sorted({(x.group, x.action) for x in labels if x.action and x.group})
    if not named:
        return labels
    offered = dict.fromkeys((x.group, x.among) for x in labels if x.group)
    groups = {words: group for group, among in offered for words in among}
    groups |= {words_of(action): group for group, action in named}
    return [
        replace(x, group=groups.get(words_of(x.action), "behaviour"))
        if x.action and not x.group
        else x
        for x in labels
    ]


def implied_list(labels: Sequence[Annotation], listed: Sequence[Action] = ()) -> tuple[Action, ...]:
    """The listed actions, the labels' own, and any others that the coder chose from."""
    offered = dict.fromkeys((label.among, label.group) for label in labels if label.among)
    unchosen = [
        Annotation(action=x, group=group) for among, group in offered for x in sorted(among)
    ]
    named = [*labels, *unchosen]
    groups = {words_of(label.action or ""): label.group for label in named}
    if not any(action.group for action in listed):  # Such a list may only add descriptions.
        listed = [replace(action, group=groups.get(action.words, "")) for action in listed]
    return all_actions(listed, named)


class Key:
    """Reads labels as answers to a list. An action that the list lacks is none of these."""

    def __init__(self, actions: Sequence[Action], labels: Sequence[Annotation]) -> None:
        self.groups = by_group(actions)
        self._places = {
            action.words: (name, place)
            for name, group in self.groups.items()
            for place, action in enumerate(group)
        }
        # The labels may know a group by another name than the list does.
        self._meant = {words_of(name): {name} for name in self.groups} | {"": {*self.groups}}
        for action, group in {(label.action, label.group) for label in labels}:
            if group and (place := self._places.get(words_of(action or ""))):
                self._meant.setdefault(words_of(group), set()).add(place[0])

    def answer(self, label: Annotation, group: str) -> int | None:
        """A place in the group's actions, NONE, or None if the label is about another group."""
        if place := self._places.get(words_of(label.action or "")):
            return place[1] if place[0] == group else None
        return NONE if group in self._meant.get(words_of(label.group), ()) else None

    def is_about(self, label: Annotation) -> list[str]:
        """The groups that a label answers. A tier of speech, say, answers none."""
        return [group for group in self.groups if self.answer(label, group) is not None]

    def unlisted(self, labels: Sequence[Annotation]) -> list[str]:
        names = dict.fromkeys(label.action for label in labels)
        return [name for name in names if name and words_of(name) not in self._places]


def some_of(names: Sequence[object]) -> str:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return ", ".join(f'"{name}"' for name in names[:3]) + more
