"""Measuring a recognizer, or a second coder, against labelled photos or video."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from gerund.answering.deciding import STRICTNESS
from gerund.answering.engine import Engine
from gerund.answering.recognising import Asking, Recognition
from gerund.errors import GerundError
from gerund.evaluation import coders
from gerund.evaluation.coding import Key, PathLike, all_grouped, implied_list, some_of, users_labels
from gerund.evaluation.figures import Figures, of_groups
from gerund.evaluation.labelled import gather
from gerund.evaluation.photos import Assessment, assess
from gerund.evaluation.subjects import looking_for
from gerund.evaluation.timelines import Agreement
from gerund.evaluation.videos import judge
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.readers.filenames import kind_by_name
from gerund.readers.labels import Labels, source_name
from gerund.recognizers.provenance import warn_of_own_examples
from gerund.system.atomic import replacing

log = logging.getLogger("gerund")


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
    labelled: Labels,
    actions: ActionList | None = None,
    *,
    against: Labels | None = None,
    negatives: PathLike | None = None,
    report: PathLike | None = None,
    **asking: Unpack[Asking],
) -> Evaluation:
    """Score the labelled files, and write an HTML page to `report` if that is given.

    `labelled` is a folder for each action, a table, ELAN or BORIS files, a data frame, a mapping of
    paths to actions or of actions to paths, or a list of rows. With `against`, a second coder's
    labels take Gerund's place. The other options are those of `tag`.

    The list is `actions`, else the recognizer's own if it covers the labels, else the labels' own.
    A label whose action is not in the list counts as none of these.
    """
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise GerundError(f"The report is a web page, but {report} is not. End its name in .html.")
    if against is not None:
        _refuse_model_options({"negatives": negatives, **asking})
        return _compare_coders(labelled, against, actions, report)
    recognition = Recognition(engine, actions, **asking)
    known = () if recognition.open_list else recognition.actions
    labels = users_labels(labelled, known, negatives)
    if (options := looking_for(labelled, labels, asking)) is not asking:
        listed = None if actions is None else recognition.tree or known
        recognition = Recognition(engine, listed, **options)
    if actions is None:
        recognition.use_list(_list_for(labels, known))
    _warn_of_unlisted(labels, recognition.actions)
    if recognition.rules.multi and any(kind_by_name(x.path.name) == "video" for x in labels):
        raise GerundError("--multi measures photos, and not video. Use groups, or leave it out.")
    pipeline = recognition.predicting  # Text first: its model can then make room for the other.
    if kind_by_name(labels[0].path.name) == "video":
        recognition.expect_video()
    with recognition.workspace as workspace:
        seen = gather(workspace, labels)
        warn_of_own_examples(recognition.recognizer, seen)
        videos = judge(pipeline, seen.tracks, [x for x in seen.missed if x.start is not None])
        missed = [label for label in seen.missed if label.start is None]
        photos = assess(pipeline, seen, missed) if seen.labels or missed else {}
    figures = _figures({name: x.to_dict() for name, x in photos.items()}, videos)
    if workspace.finder:
        whom = {(x.path, x.box if x.person is None else x.person) for x in seen.missed}
        figures["people_missed"] = len(whom)
    if report is not None:
        _write_report(report, source_name(labelled), figures, photos, videos)
    return Evaluation(figures, workspace.summary)


def _refuse_model_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        usual = (
            value in (None, STRICTNESS) if name == "strictness" else value is None or value is False
        )
        if not usual and name != "progress":
            raise GerundError(f"--against compares two coders with no model. Leave out --{name}.")


def _compare_coders(
    first: Labels, second: Labels, actions: ActionList | None, report: PathLike | None
) -> Evaluation:
    listed = () if actions is None else to_actions(actions)
    ours, theirs = users_labels(first, listed), users_labels(second, listed)
    both = all_grouped([*ours, *theirs])
    _warn_of_unlisted(both, listed := listed or _list_for(both, ()))
    key = Key(listed, both)
    photo_pairs, video_pairs = coders.paired(ours, theirs)
    videos = coders.timeline_agreement(video_pairs, key)
    figures = _figures(coders.photo_agreement(photo_pairs, key), videos)
    if report is not None:
        source = f"First coder: {source_name(first)}. Second coder: {source_name(second)}."
        _write_report(report, source, figures, {}, videos, ("First coder", "Second coder"))
    return Evaluation(figures, Summary())


def _figures(photos: dict[str, Figures], videos: dict[str, Agreement]) -> Figures:
    if not videos:
        return of_groups(photos)
    figures = of_groups({name: agreement.measures() for name, agreement in videos.items()})
    return figures | {"photo_figures": of_groups(photos)} if photos else figures


def _write_report(
    report: PathLike,
    source: str,
    figures: Figures,
    photos: dict[str, Assessment],
    videos: dict[str, Agreement],
    sides: tuple[str, str] = ("Your label", "Gerund"),
) -> None:
    from gerund.evaluation.report.page import report_page

    with replacing(Path(report).expanduser()) as scratch:
        scratch.write_text(report_page(source, figures, photos, videos, sides), "utf-8")


def _list_for(labels: Sequence[Annotation], known: Sequence[Action]) -> tuple[Action, ...]:
    if known and not Key(known, ()).unlisted(labels):
        return tuple(known)
    if not (implied := implied_list(labels)):
        raise GerundError("Everything is labelled none of these. Give --actions to test it on.")
    descriptions = {action.words: action.description for action in known}
    return to_actions(Action(x.name, descriptions.get(x.words, ""), x.group) for x in implied)


def _warn_of_unlisted(labels: Sequence[Annotation], actions: Sequence[Action]) -> None:
    key = Key(actions, labels)
    kinds = [
        Annotation(action=x, group=y) for x, y in dict.fromkeys((x.action, x.group) for x in labels)
    ]
    if unlisted := key.unlisted([x for x in kinds if key.is_about(x)]):
        log.warning("Not in the action list, so counted as none of these: %s.", some_of(unlisted))
    if others := list(dict.fromkeys(x.group for x in kinds if not key.is_about(x))):
        log.warning("Groups of the labels with no listed action are left out: %s.", some_of(others))
