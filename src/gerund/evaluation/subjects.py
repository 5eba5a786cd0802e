"""Whom each label is about: the whole picture, or one of the people who were found."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from gerund.errors import GerundError
from gerund.library.workspace import Looking
from gerund.model.annotations import Annotation, subject_of
from gerund.model.observations import SCENE
from gerund.model.people import People
from gerund.readers.labels import Labels

Options = TypeVar("Options", bound=Looking)
log = logging.getLogger("gerund")


def looking_for(source: Labels, labels: Sequence[Annotation], options: Options) -> Options:
    """The options, with the labels' own boxes unless the user says how to find people."""
    if options.get("people") or options.get("boxes") is not None:
        return options
    exists = cache(os.path.isfile)
    if boxed := [label for label in labels if label.box and exists(label.path)]:
        options = options.copy()
        if _is_from_elan(source):  # It has one box for each person, to find them again by.
            options["people"] = True
        else:
            options["boxes"] = _sightings(boxed)
    elif crowded := crowded_file(labels):
        log.warning(
            "%s has several subjects, and each is set against the whole picture. "
            "To tell them apart, add --people or --boxes.",
            crowded,
        )
    return options


def crowded_file(labels: Sequence[Annotation]) -> Path | None:
    """The first file whose labels name more than one person."""
    first: dict[Path, object] = {}
    named = (label for label in labels if label.person is not None)
    return next((x.path for x in named if first.setdefault(x.path, x.person) != x.person), None)


def _is_from_elan(source: Labels) -> bool:
    files = source if isinstance(source, list | tuple) else [source]
    return any(
        isinstance(file, str | os.PathLike)
        and (Path(file).suffix.lower() == ".eaf" or any(Path(file).expanduser().rglob("*.eaf")))
        for file in files
    )


def _sightings(labels: Sequence[Annotation]) -> list[Annotation]:
    """Each person's boxes, which hold from their first label's start to their last one's end."""
    people: dict[object, list[Annotation]] = {}
    for x in labels:
        people.setdefault((x.path, x.person, x.person is None and x.box), []).append(x)
    boxes = []
    for own in people.values():
        bare = Annotation(own[0].path, person=own[0].person, box=own[0].box)
        if all(label.box == bare.box for label in own):
            boxes.append(bare)
            continue
        seen = {_when(label): label.box for label in own}
        edges = [*seen, *(x for label in own for x in (label.start, label.end) if x is not None)]
        first, last = min(edges), max(edges)
        seen = {first: seen[min(seen)], last: seen[max(seen)]} | seen
        boxes += [replace(bare, time=time, box=box) for time, box in seen.items()]
    return boxes


def _when(label: Annotation) -> float:
    return ((label.start or 0) + (label.end or 0)) / 2 if label.time is None else label.time


def subjects_of(
    labels: Sequence[Annotation], people: People | None, anonymous: bool
) -> list[int | None]:
    """The subject of each of one file's labels, or None where its person was not found.

    `anonymous` says that no label of any file is about a person.
    """
    if people is None:
        return [SCENE] * len(labels)
    if anonymous:
        return [_main_person(label, people) or SCENE for label in labels]
    matched = cache(lambda whom: subject_of(whom, people))
    subjects = [matched(_whom(label)) for label in labels]
    strangers = {
        label.person
        for label, subject in zip(labels, subjects, strict=True)
        if subject is None and label.box is None and isinstance(label.person, str)
    }
    if not strangers or any(isinstance(track.person, str) for track in people.tracks):
        return subjects
    if crowded_file(labels):
        raise GerundError(
            f'{labels[0].path}: Gerund cannot tell which person is "{min(strangers)}". '
            "Give --boxes with that name as a person, or use the numbers that `tag --people` shows."
        )
    return [
        _main_person(label, people) if label.person in strangers else subject
        for label, subject in zip(labels, subjects, strict=True)
    ]


def _whom(label: Annotation) -> Annotation:
    return Annotation(person=label.person, box=label.box, time=_when(label) if label.box else None)


def _main_person(label: Annotation, people: People) -> int | None:
    """The person who fills most of the picture, over the label's time."""
    seen = people.seen
    shares = (seen.boxes[:, 2:] - seen.boxes[:, :2]).prod(axis=1)
    if seen.timed:
        start, end = label.start or 0.0, (label.end or 0.0) + 1e-3
        shares = shares * np.maximum(
            np.minimum(seen.stops, end) - np.maximum(seen.starts, start), 0
        )
    return int(np.bincount(seen.subjects, shares).argmax()) if shares.any() else None


def anchored(
    labels: Sequence[tuple[Annotation, int | None]], people: People | None
) -> list[Annotation]:
    """One file's labels, by subject, as a correction keeps them: with a box where one is known."""
    if people is None:
        # A file's only subject, with a name and no box, is what the whole picture is about.
        sole = len({label.person for label, _ in labels}) == 1
        return [
            replace(x, person=None) if sole and isinstance(x.person, str) and not x.box else x
            for x, _ in labels
        ]
    placed = []
    for label, subject in labels:
        if subject and not label.box:
            track = people.tracks[subject - 1]
            nearest = int(np.abs(track.times - _when(label)).argmin())
            time = None if label.start is None else float(track.times[nearest])
            left, top, right, bottom = track.boxes[nearest].tolist()
            label = replace(label, person=track.person, box=(left, top, right, bottom), time=time)
        placed.append(label)
    return placed
