"""Measuring a recognizer against labelled photos or video."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from gerund.answering.engine import Engine
from gerund.answering.pipeline import Pipeline
from gerund.answering.recognising import Asking, Recognition
from gerund.errors import GerundError
from gerund.evaluation.labelled import (
    PathLike,
    gather,
    users_labels,
)
from gerund.evaluation.photos import Assessment
from gerund.evaluation.timelines import Agreement
from gerund.evaluation.videos import judge
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.answers import NONE, Answers
from gerund.model.labelled import Labelled
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.recognizers.examples.recognizer import label_table, with_labelled
from gerund.recognizers.learning import all_actions
from gerund.system.atomic import replacing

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
    engine: Engine,
    labelled: PathLike,
    actions: ActionList | None = None,
    *,
    negatives: PathLike | None = None,
    report: PathLike | None = None,
    **asking: Unpack[Asking],
) -> Evaluation:
    """Score the labelled files, and write an HTML page to `report` if that is given.

    The list is `actions`, else the recognizer's own if it covers the labels, else the labels' own.
    A label whose action is not in the list counts as none of these.
    """
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise GerundError(f"The report is a web page, but {report} is not. End its name in .html.")
    recognition = Recognition(engine, actions, **asking)
    known = () if recognition.open_list else recognition.actions
    labels = users_labels(labelled, known, negatives)
    if actions is None:
        recognition.use_list(_list_for(labels, known))
    _warn_of_unlisted(labels, recognition.actions)
    pipeline = recognition.predicting  # Text first: its model can then make room for the other.
    assessment = None
    with recognition.workspace as workspace:
        seen = gather(workspace, labels)
        if seen.tracks:
            if recognition.rules.multi:
                raise GerundError("--multi measures photos, and not video. Leave it out.")
            totals: dict[str, Agreement] = {}
            judge(pipeline, seen.tracks, totals)
            if not totals:
                raise GerundError("No labelled time has a listed action. Check --actions.")
            figures: dict[str, Any] = next(iter(totals.values())).measures()
        else:
            assessment = _assess(pipeline, seen)
            figures = assessment.to_dict()
    if report is not None:
        from gerund.evaluation.report import report_page

        with replacing(Path(report).expanduser()) as scratch:
            scratch.write_text(report_page(str(labelled), figures, assessment), "utf-8")
    return Evaluation(figures, workspace.summary)


def _list_for(labels: Sequence[Annotation], known: Sequence[Action]) -> tuple[Action, ...]:
    labelled, own = all_actions((), labels), {action.words: action for action in known}
    if known and all(action.words in own for action in labelled):
        return tuple(known)
    if not labelled:
        raise GerundError("Every photo is labelled none of these. Give --actions to test them on.")
    return to_actions(own.get(action.words, action) for action in labelled)


def _warn_of_unlisted(labels: Sequence[Annotation], actions: Sequence[Action]) -> None:
    if unlisted := with_labelled(actions, [label.action for label in labels])[len(actions) :]:
        some = ", ".join(f'"{action.name}"' for action in unlisted[:3])
        more = f" and {len(unlisted) - 3:,} more" if len(unlisted) > 3 else ""
        log.warning("Not in the action list, so counted as none of these: %s%s.", some, more)


def _assess(pipeline: Pipeline, seen: Labelled) -> Assessment:
    assert seen.stills is not None
    group, question = next(iter(pipeline.questions.items()))
    things = list(zip((label.path for label in seen.labels), seen.stills.subjects, strict=True))
    firsts, truth = label_table(things, [x.action for x in seen.labels], question.actions)
    blocks = (firsts[start : start + _BLOCK] for start in range(0, len(firsts), _BLOCK))
    answers = Answers.joined([pipeline.predict(seen.stills[rows])[group] for rows in blocks])
    photos = [str(seen.labels[first].path) for first in firsts]
    return Assessment(photos, question.actions, truth, answers.scores, answers.choices != NONE)
