"""What `learn` and `evaluate` make of the labels that they are given."""

import os
from collections.abc import Sequence
from pathlib import Path

from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.readers.filenames import kind_by_name, walk
from gerund.readers.labels import read_labels

PathLike = str | os.PathLike[str]
NONE = "none of these"
_NONE_WORDS = {NONE, "none", "(none of these)", "negative", "negatives"}


def labels_with_negatives(labelled: PathLike, negatives: PathLike | None) -> list[Annotation]:
    labels = read_labels(labelled)
    if negatives is None:
        return labels
    folder = Path(negatives).expanduser()
    found = [x for x in walk(str(folder)) if x.kind == "photo"] if folder.exists() else []
    if not found:
        raise GerundError(
            f"There are no photos in {folder}, the negative examples. Check the path."
        )
    return labels + [Annotation(Path(x.path), NONE) for x in found]


def action_names(labels: Sequence[Annotation], actions: Sequence[Action]) -> list[str | None]:
    """Each label's action, or None for none of these. A listed action is always an action."""
    meaning_none = _NONE_WORDS - {action.words for action in actions}
    none = {name for name in {str(x.action) for x in labels} if Action(name).words in meaning_none}
    return [None if label.action in none else label.action for label in labels]


def has_video(labels: Sequence[Annotation]) -> bool:
    return any(x.start is not None or kind_by_name(str(x.path)) == "video" for x in labels)
