"""Learning from labelled segments of video, and scoring timelines against them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gerund.answering.deciding import STRICTNESS
from gerund.errors import GerundError
from gerund.evaluation.timelines import Agreement
from gerund.library.entries import Entry
from gerund.library.videos import stored_frames
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.frames import Frames
from gerund.model.result import Result
from gerund.model.spans import Span, shares
from gerund.recognizers.base import Scorer
from gerund.recognizers.temporal.motion import MotionRecognizer

FOLDS = 4
_log = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True)
class LabelledVideo:
    frames: Frames
    spans: list[Span]


def learn_segments(
    workspace: Workspace, labels: Sequence[Annotation], actions: Sequence[Action] = ()
) -> MotionRecognizer:
    """Learn the labels' actions. `actions` may add descriptions, and actions with no examples."""
    actions = _all_actions(labels, actions)
    return _fit(workspace, read_labelled(workspace, labels, actions), actions)


def evaluate_segments(
    workspace: Workspace,
    labels: Sequence[Annotation],
    scorer: Scorer,
    actions: Sequence[Action],
    strictness: float = STRICTNESS,
) -> dict[str, float]:
    """Frame accuracy, segment overlap and the ranking measures, all over labelled time."""
    agreement = Agreement(actions)
    for video in read_labelled(workspace, labels, actions):
        agreement.add(video.frames, video.spans, scorer, strictness)
    return agreement.measures()


def cross_validate_segments(
    workspace: Workspace, labels: Sequence[Annotation], actions: Sequence[Action] = ()
) -> float | None:
    """Frame accuracy on whole videos that were held out. None if there is only one."""
    actions = _all_actions(labels, actions)
    videos = read_labelled(workspace, labels, actions, warn=False)  # as learning has
    folds = min(FOLDS, len(videos))
    if folds < 2:
        return None
    agreement = Agreement(actions)
    for fold in range(folds):
        others = [video for place, video in enumerate(videos) if place % folds != fold]
        scorer = _fit(workspace, others, actions).scorer(actions, workspace.encoder)
        for video in videos[fold::folds]:
            agreement.add(video.frames, video.spans, scorer)
    return agreement.measures()["frame_accuracy"]


def read_labelled(
    workspace: Workspace, labels: Sequence[Annotation], actions: Sequence[Action], warn: bool = True
) -> list[LabelledVideo]:
    """Each readable file once. A photo counts as a still video of one second."""
    columns = {action.words: column for column, action in enumerate(actions)}
    by_path: dict[str, list[Annotation]] = {}
    for label in labels:
        if Action(str(label.action)).words not in columns:
            raise GerundError(
                f'"{label.action}" labels {label.path}, but is not among the actions. '
                "Add it to the action list, or remove its rows."
            )
        by_path.setdefault(str(label.path), []).append(label)

    errors = workspace.summary.errors
    failed = {error.path for error in errors}  # an earlier pass has reported these
    wanted = [path for path in by_path if path not in failed]
    found = [path for path in wanted if Path(path).is_file()]
    errors += [Result(path, error="no such file") for path in sorted({*wanted} - {*found})]

    videos: dict[bytes, LabelledVideo] = {}  # by content, so that no copy lands in another fold
    for entry in workspace.entries(found) if found else ():
        if entry.error:
            continue
        frames = _frames(workspace, entry)
        if frames.warning and warn:
            _log.warning("%s: %s", entry.path, frames.warning)
        if not len(frames.starts):
            errors.append(Result(entry.path, error="the picture is black throughout"))
        elif spans := _spans(by_path[entry.path], frames, columns):
            videos.setdefault(entry.digest, LabelledVideo(frames, [])).spans.extend(spans)
    if not videos:
        first = "".join(f" {error.path}: {error.error}." for error in errors[:1])
        raise GerundError(f"None of the labelled time can be read.{first}")
    return list(videos.values())


def _frames(workspace: Workspace, entry: Entry) -> Frames:
    if entry.kind == "video":
        return stored_frames(workspace.library, workspace.encoder, entry.digest)
    return Frames(np.zeros(1), np.ones(1), entry.vector[None], 1.0)


def _spans(labels: Sequence[Annotation], frames: Frames, columns: dict[str, int]) -> list[Span]:
    """The labels, cut to the time that could be read."""
    spans = []
    for label in labels:
        start, end = label.start or 0.0, label.end or frames.end
        # An end may be rounded up generously, but frames are some 25 times their seconds.
        if not frames.warning and (start > frames.end + 1 or end > 10 * (frames.end + 1)):
            raise GerundError(
                f'{label.path} is {frames.end:.1f} s long, but "{label.action}" runs from '
                f"{start:g} to {end:g} s. Give times in seconds, not in frames or milliseconds."
            )
        if start < (end := min(end, frames.end)):
            spans.append(Span(start, end, columns[Action(str(label.action)).words]))
    return spans


def _all_actions(labels: Sequence[Annotation], actions: Sequence[Action]) -> tuple[Action, ...]:
    by_words: dict[str, Action] = {}
    for action in (*actions, *(Action(str(label.action)) for label in labels)):
        by_words.setdefault(action.words, action)
    return tuple(by_words.values())


def _fit(
    workspace: Workspace, videos: Sequence[LabelledVideo], actions: Sequence[Action]
) -> MotionRecognizer:
    return MotionRecognizer.fit(
        [video.frames for video in videos],
        [shares(video.frames, video.spans, len(actions)) for video in videos],
        actions,
        workspace.encoder,
        workspace.progress,
    )
