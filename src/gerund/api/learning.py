"""Teaching Gerund from labelled photos, labelled video or captions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.evaluation.labelled import PathLike, action_names, has_video, labels_with_negatives
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.recognizers.base import Recognizer
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.saving import load_recognizer, save_recognizer
from gerund.system.progress import Progress, silent

if TYPE_CHECKING:
    from gerund.papers.gao_nevatia.learning import LearnedFromCaptions

log = logging.getLogger("gerund")
DEFAULT_METHOD = "examples"


@dataclass(frozen=True, slots=True)
class Learned:
    recognizer: Recognizer
    method: str
    examples: int
    """The readable files that it learned from, negatives included."""
    negatives: int = 0
    accuracy: float | None = None
    """Cross-validated top-1, or for video the share of labelled time that was right."""
    name_accuracy: float | None = None
    """The same from the names alone."""
    summary: Summary = field(default_factory=Summary)

    def to_dict(self) -> dict[str, Any]:
        figures = ("examples", "negatives", "accuracy", "name_accuracy")
        counts = {"method": self.method, "actions": len(self.recognizer.actions)}
        return counts | {name: getattr(self, name) for name in figures}


def learn(
    examples: PathLike | None = None,
    out: PathLike | None = None,
    *,
    actions: ActionList | None = None,
    negatives: PathLike | None = None,
    captions: PathLike | None = None,
    method: str | None = None,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> "Learned | LearnedFromCaptions":
    """Learn a recognizer, and save it to `out` if that is given.

    `examples` is a folder per action or a table of `path,action[,start,end]`, where "none" labels
    a negative example. `actions` adds descriptions, and actions to know by name alone. `options`
    go to the papers' methods: see `learn_attributes` and `learn_from_captions`.
    """
    target = None if out is None else _free_to_write(Path(out).expanduser())
    if captions is not None:
        from gerund.papers.gao_nevatia.learning import learn_from_captions

        if examples is not None or negatives is not None:
            raise GerundError("Give examples or --captions, not both.")
        if actions is None:
            raise GerundError("--captions needs the actions to learn. Add --actions-file FILE.")
        _check_options(options, signature(learn_from_captions).parameters, "--captions")
        options |= {"encoder": encoder, "fast": fast, "progress": progress}
        return learn_from_captions(captions, actions, out=target, method=method, **options)
    if examples is None:
        raise GerundError("There is nothing to learn from. Give EXAMPLES, or --captions.")

    listed = () if actions is None else to_actions(actions)
    if "images" in options:
        raise GerundError(f"--images goes with captions. Give them as --captions {examples}.")
    labels = labels_with_negatives(examples, negatives)
    with Workspace(encoder, fast, progress) as workspace:
        if method not in (None, DEFAULT_METHOD):
            return _from_attributes(workspace, labels, listed, target, str(method), options)
        _check_options(options, (), "the default method")
        learned = (_from_video if has_video(labels) else _from_photos)(workspace, labels, listed)
        if target:
            save_recognizer(learned.recognizer, workspace.encoder, target)
        return learned


def _from_photos(
    workspace: Workspace, labels: list[Annotation], actions: Sequence[Action]
) -> Learned:
    every = action_names(labels, actions)
    places, vectors = workspace.embed(label.path for label in labels)
    names = [every[place] for place in places]
    unread = [Action(name) for name in dict.fromkeys(every) if name and name not in set(names)]
    for action in unread:
        log.warning('No example of "%s" can be read, so its name alone will serve.', action.name)
    recognizer = ExampleRecognizer.fit(
        vectors, names, (*actions, *unread), encoder=workspace.encoder, progress=workspace.progress
    )
    return Learned(
        recognizer,
        DEFAULT_METHOD,
        workspace.summary.photos,
        len({labels[place].path for place in places if every[place] is None}),
        recognizer.accuracy,
        recognizer.name_accuracy,
        workspace.summary,
    )


def _from_video(
    workspace: Workspace, labels: list[Annotation], actions: Sequence[Action]
) -> Learned:
    from gerund.evaluation.videos import cross_validate_segments, learn_segments

    _refuse_negatives(labels, actions, "Learning from video")
    recognizer = learn_segments(workspace, labels, actions)
    summary, workspace.summary = workspace.summary, Summary(errors=workspace.summary.errors)
    accuracy = cross_validate_segments(workspace, labels, actions)  # It counts the files again.
    files = summary.photos + summary.videos
    return Learned(recognizer, "motion", files, accuracy=accuracy, summary=summary)


def _from_attributes(
    workspace: Workspace,
    labels: list[Annotation],
    unseen: Sequence[Action],
    out: Path | None,
    method: str,
    options: dict[str, Any],
) -> Learned:
    from gerund.papers.zellers_choi.learning import METHODS, learn_attributes

    if method not in METHODS:
        known = ", ".join((DEFAULT_METHOD, *METHODS))
        raise GerundError(f"There is no method '{method}' for examples. Choose one of: {known}.")
    if out is None:
        raise GerundError(f"The method '{method}' needs a file to write. Give `out`.")
    _check_options(options, signature(learn_attributes).parameters, f"--method {method}")
    _refuse_negatives(labels, unseen, f"--method {method}")
    recognizer, encoder = learn_attributes(
        labels, workspace, out, method=method, unseen=unseen, **options
    )
    save_recognizer(recognizer, encoder, out)
    return Learned(recognizer, method, workspace.summary.photos, summary=workspace.summary)


def _refuse_negatives(labels: list[Annotation], actions: Sequence[Action], job: str) -> None:
    for label, name in zip(labels, action_names(labels, actions), strict=True):
        if name is None:
            raise GerundError(
                f"{job} takes no negative examples, such as {label.path}. "
                "Leave them out, or label them with what they do show."
            )


def _check_options(options: dict[str, Any], known: Any, method: str) -> None:
    for name in options:
        if name not in known:
            flag = name.replace("_", "-")
            raise GerundError(f"--{flag} does not apply to {method}. Leave it out.")


def _free_to_write(out: Path) -> Path:
    """A slip in `--out` must not cost the user a photo or a table of labels."""
    if out.is_dir():
        raise GerundError(f"{out} is a folder. Give --out a file, such as {out / 'mine.gerund'}.")
    if out.is_file() and out.stat().st_size:
        try:
            load_recognizer(out)
        except GerundError:
            raise GerundError(
                f"{out} exists, and is not a recognizer that Gerund can read. "
                "Choose another --out, or remove it first."
            ) from None
    return out
