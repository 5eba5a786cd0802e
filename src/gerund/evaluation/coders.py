"""How well two people's labels of the same files agree. No model takes part."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gerund.errors import GerundError
from gerund.evaluation.coding import Key, some_of, video_length
from gerund.evaluation.comparing import Comparison
from gerund.evaluation.figures import CONFUSIONS, Figures
from gerund.evaluation.labelled import NONE as NONE_NAME
from gerund.evaluation.labelled import within
from gerund.evaluation.timelines import Agreement
from gerund.evaluation.videos import spans_for
from gerund.model import metrics
from gerund.model.annotations import SAME_PERSON, Annotation
from gerund.model.answers import NONE
from gerund.model.people import overlaps
from gerund.readers.filenames import kind_by_name

log = logging.getLogger("gerund")
Coding = Sequence[Annotation]
Pair = tuple[Coding, Coding]
"""What each coder says of one subject in one file."""


def paired(first: Coding, second: Coding) -> tuple[list[Pair], list[Pair]]:
    """The subjects of the photos, and those of the videos, that both coders labelled."""
    ours, theirs = _by_file(first), _by_file(second)
    if not ours.keys() & theirs.keys():
        raise GerundError(
            f"The two sets of labels share no file: one has {first[0].path}, and the other "
            f"{second[0].path}. Make their paths lead to the same files."
        )
    if alone := sorted(ours.keys() ^ theirs.keys()):
        log.warning("Labelled by one coder only, so left out: %s.", some_of(alone))
    photos: list[Pair] = []
    videos: list[Pair] = []
    for path in filter(theirs.__contains__, ours):
        sides: list[Coding] = [ours[path], theirs[path]]
        timed = [label.end is not None for side in sides for label in side]
        is_video = any(timed) or kind_by_name(path) == "video"
        if is_video and (os.path.isfile(path) or not all(timed)):
            length = video_length(Path(path))
            sides = [list(within(side, length)) for side in sides]
        (videos if is_video else photos).extend(_same_subjects(*sides))
    return photos, videos


def _by_file(labels: Coding) -> dict[str, list[Annotation]]:
    files: dict[str, list[Annotation]] = {}
    real = cache(os.path.realpath)
    for label in labels:
        files.setdefault(real(label.path), []).append(label)
    return files


def _same_subjects(first: Coding, second: Coding) -> Iterator[Pair]:
    """People are matched by name, or else by box. Each coder's only subject is the same one."""
    ours, theirs = _subjects(first), _subjects(second)
    if len(ours) == len(theirs) == 1 and not (first[0].box and second[0].box):
        yield first, second
        return
    for subject, own in ours.items():
        boxes = [other for other in theirs if isinstance(other, tuple)]
        if isinstance(subject, tuple) and boxes:
            shared = overlaps(np.array([subject]), np.array(boxes))[0]
            subject = boxes[shared.argmax()] if shared.max() >= SAME_PERSON else subject
        yield own, theirs.pop(subject, [])
    yield from (([], other) for other in theirs.values())


def _subjects(labels: Coding) -> dict[object, list[Annotation]]:
    subjects: dict[object, list[Annotation]] = {}
    for label in labels:
        by_box = label.box and (label.person is None or label.start is None)
        subjects.setdefault(label.box if by_box else label.person, []).append(label)
    return subjects


def timeline_agreement(pairs: Sequence[Pair], key: Key) -> dict[str, Agreement]:
    """Time that either coder labelled is judged, and the other's blank is none of these."""
    totals = {}
    for name, actions in key.groups.items():
        comparisons = []
        for first, second in pairs:
            ours, theirs = spans_for(name, first, key), spans_for(name, second, key)
            if ours or theirs:
                about = (*first, *second)[0]
                ours += [replace(span, action=NONE) for span in theirs]
                comparisons.append(Comparison(ours, theirs, len(actions), about.path, about.person))
        if comparisons:
            totals[name] = Agreement(actions, comparisons)
    return totals


def photo_agreement(pairs: Sequence[Pair], key: Key) -> dict[str, Figures]:
    groups = {}
    for name, actions in key.groups.items():
        answers = [
            [{key.answer(x, name) for x in side} - {None} for side in pair] for pair in pairs
        ]
        if chosen := [_one_each(*sides) for sides in answers if any(sides)]:
            names = [*(action.name for action in actions), NONE_NAME]
            groups[name] = _photo_figures(chosen, names)
    return groups


def _one_each(first: set, second: set) -> tuple[int, int]:
    """Where a photo has several labels, one that both coders give counts."""
    first, second = (side - {NONE} or {NONE} for side in (first, second))
    return min(first & second or first), min(first & second or second)


def _photo_figures(chosen: list[tuple[int, int]], names: list[str]) -> Figures:
    first, second = np.array(chosen).T
    wrong = Counter(pair for pair in chosen if pair[0] != pair[1]).most_common(CONFUSIONS)
    rows = []
    for place in np.setdiff1d(chosen, [NONE]):
        count, both = int(np.sum(first == place)), chosen.count((place, place))
        low, high = metrics.wilson_interval(both, count)
        rows.append(
            {"action": names[place], "photos": count}
            | {"recall": metrics.mean(second[first == place] == place)}
            | {"recall_low": low, "recall_high": high}
            | {"precision": metrics.mean(first[second == place] == place)}
        )
    return {
        "agreement": metrics.mean(first == second),
        "agreement_interval": metrics.wilson_interval(int(np.sum(first == second)), len(first)),
        "kappa": metrics.cohens_kappa(first, second),
        "kappa_interval": metrics.kappa_interval(first, second),
        "photos": len(chosen),
        "per_action": rows,
        "confusions": [
            {"action": names[label], "taken_for": names[other], "photos": count}
            for (label, other), count in wrong
        ],
    }
