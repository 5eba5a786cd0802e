"""Teaching Gerund from labelled photos, labelled video or captions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from gerund.answering.engine import Engine
from gerund.errors import GerundError
from gerund.evaluation.coding import PathLike, implied_list, users_labels
from gerund.evaluation.labelled import gather, with_lasting_points
from gerund.evaluation.subjects import looking_for
from gerund.evaluation.teaching import teach
from gerund.library.workspace import Looking, Workspace
from gerund.model.actions import Action, words_of
from gerund.model.annotations import Annotation
from gerund.model.result import Summary
from gerund.readers.actions import ActionList, to_actions
from gerund.readers.labels import Labels
from gerund.recognizers.base import Recognizer
from gerund.recognizers.saving import load_recognizer, save_recognizer

if TYPE_CHECKING:
    from gerund.papers.gao_nevatia.learning import LearnedFromCaptions

log = logging.getLogger("gerund")
DEFAULT_METHOD = "examples"


class Learning(Looking, total=False):
    """The options of the papers' methods, which their pages of the manual describe."""

    images: PathLike
    steps: int
    fine_tune: int
    train_encoder: int
    attributes: str
    verb_data: PathLike
    word_vectors: PathLike
    correct_hubness: bool
    seed: int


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
    engine: Engine,
    examples: Labels | None = None,
    out: PathLike | None = None,
    *,
    actions: ActionList | None = None,
    negatives: PathLike | None = None,
    captions: PathLike | None = None,
    method: str | None = None,
    **given: Unpack[Learning],
) -> "Learned | LearnedFromCaptions":
    """Learn a recognizer, and save it to `out` if that is given.

    `examples` are labels as `evaluate` takes them, where "none" labels
    a negative example. `actions` adds descriptions, and actions to know by name alone. With
    `captions` and `images`, it learns from captioned photos. `Learning` lists the other options.
    """
    looking = cast(Looking, {x: given[x] for x in given if x in Looking.__optional_keys__})  # type: ignore[literal-required]
    options: dict[str, Any] = {x: value for x, value in given.items() if x not in looking}
    workspace = engine.workspace(**looking)
    if workspace.best:
        raise GerundError("--best is for answers, and not for learning. Leave it out.")
    if (captions is not None or method not in (None, DEFAULT_METHOD)) and workspace.finder:
        raise GerundError("The papers' methods learn from whole photos. Leave out --people.")
    target = None if out is None else _free_to_write(Path(out).expanduser())
    if captions is not None:
        from gerund.papers.gao_nevatia.learning import learn_from_captions

        if examples is not None or negatives is not None:
            raise GerundError("Give examples or --captions, not both.")
        if actions is None:
            raise GerundError("--captions needs the actions to learn. Add --actions-file FILE.")
        _check_options(options, signature(learn_from_captions).parameters, "--captions")
        options |= {"encoder": workspace.encoder, "progress": workspace.progress}
        return learn_from_captions(captions, actions, out=target, method=method, **options)
    if examples is None:
        raise GerundError("There is nothing to learn from. Give EXAMPLES, or --captions.")

    listed = () if actions is None else to_actions(actions)
    if "images" in options:
        raise GerundError(f"--images goes with captions. Give them as --captions {examples}.")
    labels = users_labels(examples, listed, negatives)
    if method not in (None, DEFAULT_METHOD):
        with workspace:
            return _from_attributes(workspace, labels, listed, target, str(method), options)
    _check_options(options, (), "the default method")
    with engine.workspace(**looking_for(examples, labels, looking)) as workspace:
        learned = _from_examples(workspace, labels, listed)
        if target:
            save_recognizer(learned.recognizer, workspace.encoder, target)
        return learned


def _from_examples(
    workspace: Workspace, labels: list[Annotation], listed: Sequence[Action]
) -> Learned:
    actions, labelled = implied_list(labels, listed), gather(workspace, with_lasting_points(labels))
    read = {words_of(label.action or "") for label in labelled.every_label}
    for name in dict.fromkeys(label.action for label in labels):
        if name and words_of(name) not in read:
            log.warning('No example of "%s" can be read, so its name alone will serve.', name)
    taught, summary = teach(labelled, actions, workspace), workspace.summary
    return Learned(
        taught.recognizer,
        "motion" if labelled.tracks else DEFAULT_METHOD,
        summary.photos + summary.videos,
        len({x.path for x in labelled.every_label} - {x.path for x in labels if x.action}),
        taught.accuracy,
        taught.name_accuracy,
        summary,
    )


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
    if any(label.box or label.start is not None for label in labels):
        raise GerundError(f"--method {method} learns from whole photos. Remove the boxes or times.")
    if negative := next((label for label in labels if label.action is None), None):
        raise GerundError(
            f"--method {method} takes no negative examples, such as {negative.path}. "
            "Leave them out, or label them with what they do show."
        )
    recognizer, encoder = learn_attributes(
        labels, workspace, out, method=method, unseen=unseen, **options
    )
    save_recognizer(recognizer, encoder, out)
    return Learned(recognizer, method, workspace.summary.photos, summary=workspace.summary)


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
