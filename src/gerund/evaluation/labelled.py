"""Reading the files that a user's labels name, and joining each label to what was seen."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gerund.answering.pipeline import tracks
from gerund.errors import GerundError
from gerund.evaluation.subjects import subjects_of
from gerund.library.entries import Entry
from gerund.library.workspace import Workspace, stills
from gerund.model.annotations import Annotation
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.model.observations import SCENE, Footage, Observations
from gerund.model.result import Result

NONE = "none of these"
POINT_SECONDS = 1.0
"""How long a point event is taken to last."""
_ROUNDING = 0.001  # ELAN counts whole milliseconds
log = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True, eq=False)
class Gathered(Labelled):
    missed: list[Annotation] = field(default_factory=list)
    """The labels of people who were not found. Those of video have their times."""


def gather(workspace: Workspace, labels: Sequence[Annotation]) -> Gathered:
    """Index each labelled file. What cannot be read goes to the summary's errors."""
    photos: list[tuple[Entry, Annotation]] = []
    crops: list[tuple[Observations, Annotation]] = []
    videos: dict[object, LabelledTrack] = {}
    missed: list[Annotation] = []
    for entry, footage, own in labelled_files(workspace, labels):
        each = tracks(footage, entry.people) if footage else []
        for label, subject in own:
            if subject is None:
                missed.append(label)
            elif footage:
                # By content, so that no copy lands in another fold.
                key = (entry.digest, subject, label.person)
                videos.setdefault(key, LabelledTrack(each[subject], [])).labels.append(label)
            elif subject == SCENE:
                photos.append((entry, label))
            elif entry.people:
                crops.append((entry.people.seen[subject - 1 : subject], label))
    if missed:
        log.warning(
            "No person was found where %d of the labels say, as in %s.", len(missed), missed[0].path
        )
    if not (photos or crops or videos):
        first = "".join(f" {x.path}: {x.error}." for x in workspace.summary.errors[:1])
        raise GerundError(f"None of the labelled photos, people or time can be read.{first}")
    seen = [stills([entry for entry, _ in photos])] * bool(photos) + [crop for crop, _ in crops]
    return Gathered(
        Observations.joined(seen) if seen else None,
        [label for _, label in (*photos, *crops)],
        list(videos.values()),
        missed,
    )


def labelled_files(
    workspace: Workspace, labels: Sequence[Annotation]
) -> Iterator[tuple[Entry, Footage | None, list[tuple[Annotation, int | None]]]]:
    """Each readable file once, a video's footage, and the labels, each with its subject."""
    by_path: dict[str, list[Annotation]] = {}
    for label in labels:
        by_path.setdefault(str(label.path), []).append(label)
    anonymous = not any(label.about_a_person for label in labels)
    for entry in workspace.files(by_path):
        if entry.error:
            continue
        own = [replace(label, content=entry.digest) for label in by_path[entry.path]]
        footage = workspace.footage(entry.digest, entry.path) if entry.kind == "video" else None
        if footage and not len(footage.seen):
            workspace.summary.errors.append(Result(entry.path, error=footage.remark))
            continue
        if footage:
            if footage.warning:
                log.warning("%s: %s", entry.path, footage.warning)
            own = list(within(own, footage.end, cut_off=bool(footage.warning)))
        elif any(label.start is not None for label in own):
            raise GerundError(f"{entry.path} is a photo, so its label takes no times.")
        subjects = subjects_of(own, entry.people, anonymous)
        yield entry, footage, list(zip(own, subjects, strict=True))


def within(
    labels: Sequence[Annotation], length: float, cut_off: bool = False
) -> Iterator[Annotation]:
    """The labels with both their times, cut to a video's length."""
    for label in labels:
        start, end = label.start or 0.0, length if label.end is None else label.end
        # An end may be rounded up generously, but frames are some 25 times their seconds.
        if not cut_off and (start > length + 1 or end > 10 * (length + 1)):
            raise GerundError(
                f'{label.path} is {length:.1f} s long, but "{label.action or NONE}" runs from '
                f"{start:g} to {end:g} s. Give times in seconds, or name their unit, as in "
                '"start (ms)".'
            )
        if label.start is not None and label.start == label.end and start <= length:
            yield label
        elif start < (end := length if end > length - _ROUNDING else end):
            yield replace(label, start=start, end=end)


def with_lasting_points(labels: Sequence[Annotation]) -> list[Annotation]:
    """A point event as the second around it, unless a label of its action holds that moment."""
    points = [x for x in labels if x.start is not None and x.start == x.end]
    lasting = [x for x in labels if x.start is None or x.start != x.end]
    spans: dict[object, list[tuple[float, float]]] = {}
    for x in lasting if points else ():
        span = (x.start or 0, float("inf") if x.end is None else x.end)
        spans.setdefault((x.path, x.person, x.action), []).append(span)
    for x in points:
        time, half = x.start or 0.0, POINT_SECONDS / 2
        if not any(a <= time <= b for a, b in spans.get((x.path, x.person, x.action), ())):
            lasting.append(replace(x, start=max(time - half, 0.0), end=time + half))
    return lasting
