"""Measuring a recognizer against labelled photos or video."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gerund.answering.deciding import STRICTNESS, answerable, check_strictness
from gerund.answering.recognising import Recognition, RecognizerChoice
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.evaluation.labelled import PathLike, action_names, has_video, labels_with_negatives
from gerund.evaluation.photos import Assessment
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.recognizers.base import shown_scores
from gerund.recognizers.examples.recognizer import label_table, with_labelled
from gerund.system.atomic import replacing
from gerund.system.progress import Progress, silent

log = logging.getLogger("gerund")
_BLOCK = 4096


@dataclass(frozen=True, slots=True)
class Evaluation:
    figures: dict[str, Any]
    """The object that `--format jsonl` prints."""
    summary: Summary

    def __getitem__(self, name: str) -> Any:
        return self.figures[name]

    def to_dict(self) -> dict[str, Any]:
        return self.figures


def evaluate(
    labelled: PathLike,
    actions: ActionList | None = None,
    *,
    recognizer: RecognizerChoice = None,
    negatives: PathLike | None = None,
    report: PathLike | None = None,
    strictness: float = STRICTNESS,
    multi: bool = False,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """Score the labelled files, and write an HTML page to `report` if that is given.

    The list is `actions`, else the recognizer's own if it covers the labels, else the labels' own.
    A photo whose action is not in the list counts as none of these.
    """
    check_strictness(strictness)
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise GerundError(f"The report is a web page, but {report} is not. End its name in .html.")
    labels = labels_with_negatives(labelled, negatives)
    recognition = Recognition(actions, recognizer, encoder, fast, progress)
    known = () if recognition.open_list else recognition.actions
    names = action_names(labels, known)
    if actions is None:
        recognition.actions = _list_for(names, known)
    assessment = None
    with recognition.workspace as workspace:
        if has_video(labels):
            from gerund.evaluation.videos import evaluate_segments

            scorer, listed = recognition.scorer, recognition.actions
            figures: dict[str, Any] = evaluate_segments(
                workspace, labels, scorer, listed, strictness
            )
        else:
            assessment = _assess(recognition, labels, names, strictness, multi)
            figures = assessment.to_dict()
    if report is not None:
        from gerund.evaluation.report import report_page

        with replacing(Path(report).expanduser()) as scratch:
            scratch.write_text(report_page(str(labelled), figures, assessment), "utf-8")
    return Evaluation(figures, workspace.summary)


def _list_for(names: Sequence[str | None], known: Sequence[Action]) -> tuple[Action, ...]:
    labelled, own = with_labelled((), names), {action.words: action for action in known}
    if known and all(action.words in own for action in labelled):
        return tuple(known)
    if not labelled:
        raise GerundError("Every photo is labelled none of these. Give --actions to test them on.")
    return to_actions(own.get(action.words, action) for action in labelled)


def _assess(
    recognition: Recognition,
    labels: Sequence[Annotation],
    names: Sequence[str | None],
    strictness: float,
    multi: bool,
) -> Assessment:
    actions = recognition.actions
    if unlisted := with_labelled(actions, names)[len(actions) :]:
        some = ", ".join(f'"{action.name}"' for action in unlisted[:3])
        more = f" and {len(unlisted) - 3:,} more" if len(unlisted) > 3 else ""
        log.warning("Not in the action list, so counted as none of these: %s%s.", some, more)
    scorer = recognition.scorer  # Text first: its model can then make room for the photos' one.
    places, vectors = recognition.workspace.embed(label.path for label in labels)
    paths = [str(labels[place].path) for place in places]
    firsts, truth = label_table(paths, [names[place] for place in places], actions)
    shown, answered = [], []
    for start in range(0, len(firsts), _BLOCK):
        scores = scorer(vectors[firsts[start : start + _BLOCK]])
        shown.append(shown_scores(scores, multi))
        best = shown[-1].max(axis=1)
        fits = np.ones(len(best)) if scores.fits is None else scores.fits
        answered.append(best >= strictness if multi else answerable(fits, best, strictness))
    photos = [paths[first] for first in firsts]
    return Assessment(photos, actions, truth, np.concatenate(shown), np.concatenate(answered))
