"""Learning from example photos: the names give a first guess, and the examples correct it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Mask
from gerund.model.observations import Observations
from gerund.recognizers.base import Arrays, Scorer, Scores, Settings
from gerund.recognizers.examples.cautions import warn_of_labels
from gerund.recognizers.examples.kernel_ridge import MOST_CENTRES, KernelRidge
from gerund.recognizers.examples.lesson import Lesson, Truth
from gerund.recognizers.zero_shot.calibration import RECIPE
from gerund.recognizers.zero_shot.logits import Logits
from gerund.recognizers.zero_shot.negation import is_misread, warn_of_negated
from gerund.recognizers.zero_shot.recognizer import name_scorer, recipe_in
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

FOLDS = 5
_RIDGE_ARRAYS = ("nuisance", "centres", "weights")
_SETTINGS = ("sharpness", "accuracy", "name_accuracy", "recipe")
MOST_PAIRS = 50_000_000
"""Of examples and actions. Learning holds several numbers for each pair."""


@dataclass(frozen=True)
class ExampleRecognizer:
    actions: tuple[Action, ...]
    lesson: Lesson
    sharpness: float = 1.0
    accuracy: float | None = None
    """Held-out top-1, with each action counting alike. None if there was nothing to test."""
    name_accuracy: float | None = None
    """Top-1 on the same examples from the names alone."""
    recipe: int = RECIPE
    kind: ClassVar[str] = "examples"

    @classmethod
    def fit(
        cls,
        vectors: Embeddings,
        labels: Sequence[str | None],
        actions: Sequence[Action] = (),
        *,
        encoder: Encoder,
        progress: Progress = silent,
    ) -> Self:
        """Learn from a label for each vector, where None is none of these.

        A vector may repeat with other labels. `actions` adds descriptions, and unlabelled actions.
        """
        actions = with_labelled(actions, labels)
        photos, truth, also_none = _distinct(vectors, labels, actions)
        warn_of_negated(actions[x] for x in np.flatnonzero(truth.sum(axis=0) == 0))
        warn_of_labels(actions, truth, also_none)
        misread = np.array([*map(is_misread, actions)])
        read = name_scorer(actions, encoder, progress).logits
        names = Logits.joined([read(np.stack(block)) for block in batches(photos, 4096)])
        learned = cls(actions, Lesson.fit(photos, truth, names, misread))
        # A photo with several labels, or with a contradiction, is right whatever the answer.
        plain = ((truth.sum(axis=1) == 1) & ~also_none)[:MOST_CENTRES]
        if plain.sum() < 2 or len(actions) < 2:
            return learned

        tested, held_out = _cross_validate(photos, truth, names, misread, plain, progress)
        right = _right(held_out, truth[tested])
        taught = truth[tested] @ truth.sum(axis=0) > 1  # Its action had another example.
        return replace(
            learned,
            sharpness=_sharpness(held_out[taught], right[taught]),
            accuracy=_balanced(right, truth[tested]),
            name_accuracy=_balanced(_right(names[tested], truth[tested]), truth[tested]),
        )

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        names = name_scorer(actions, encoder, progress, self.recipe)
        own = {action.words: column for column, action in enumerate(self.actions)}
        warn_of_negated(action for action in actions if action.words not in own)
        lesson = self.lesson.about([own.get(action.words, -1) for action in actions])

        def score(seen: Observations) -> Scores:
            if footage := names.of_footage(seen):  # Its choice is calibrated, and stays so.
                undone = footage.choice / (lesson.name_weight * self.sharpness)
                logits = lesson(seen.vectors, replace(footage, choice=undone))
                return _sharpened(logits, self.sharpness)
            logits = lesson(seen.vectors, names.logits(seen.vectors))
            return names.over_time(_sharpened(logits, self.sharpness), seen)

        return score

    def state(self) -> tuple[Settings, Arrays]:
        settings = {key: getattr(self, key) for key in _SETTINGS}
        lesson, ridge = self.lesson, self.lesson.corrections
        settings |= {"name_weight": lesson.name_weight, "scarcity": lesson.scarcity}
        arrays = {key: getattr(ridge, key) for key in _RIDGE_ARRAYS} | {"doubt": lesson.doubt}
        return settings, arrays

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        ridge = KernelRidge(*(arrays[key] for key in _RIDGE_ARRAYS))
        if (
            ridge.weights.shape != (len(ridge.centres), 3, len(actions))
            or arrays["doubt"].shape != (len(actions),)
            or not all(np.isfinite(array).all() for array in arrays.values())
        ):
            raise ValueError("the arrays do not match the actions")
        lesson = Lesson(
            ridge, arrays["doubt"], float(settings["name_weight"]), float(settings["scarcity"])
        )
        accuracies = settings["accuracy"], settings["name_accuracy"]
        return cls(actions, lesson, float(settings["sharpness"]), *accuracies, recipe_in(settings))


def with_labelled(actions: Sequence[Action], labels: Sequence[str | None]) -> tuple[Action, ...]:
    """The actions, then the labels that are not among them."""
    by_words: dict[str, Action] = {}
    for action in (*actions, *(Action(name) for name in dict.fromkeys(labels) if name)):
        by_words.setdefault(action.words, action)
    return tuple(by_words.values())


def label_table(
    items: Sequence[object], labels: Sequence[str | None], actions: Sequence[Action]
) -> tuple[NDArray[np.intp], Truth]:
    """Where each distinct item first comes, and which of the actions it is labelled with."""
    columns = {action.words: column for column, action in enumerate(actions)}
    column_of = {name: columns.get(Action(name).words) for name in set(labels) if name}
    rows: dict[object, int] = {}
    row_of = [rows.setdefault(item, len(rows)) for item in items]
    truth = np.zeros((len(rows), len(actions)), bool)
    for row, name in zip(row_of, labels, strict=True):
        if name and column_of[name] is not None:
            truth[row, column_of[name]] = True
    return np.unique(row_of, return_index=True)[1], truth


def _distinct(
    vectors: Embeddings, labels: Sequence[str | None], actions: Sequence[Action]
) -> tuple[Embeddings, Truth, Mask]:
    """Each photo once, so that no copy lands in another fold. The actions take turns.

    The mask marks those that have an action and are also labelled none of these.
    """
    if not actions:
        raise GerundError("All the examples are of none of these. Give at least one action.")
    if len(vectors) * len(actions) > MOST_PAIRS:
        raise GerundError(
            f"{len(vectors):,} examples of {len(actions):,} actions are too many to learn at once. "
            f"Keep at most {MOST_PAIRS // len(actions):,} examples."
        )
    keys = [vector.tobytes() for vector in vectors]
    firsts, truth = label_table(keys, labels, actions)
    negatives = {key for key, label in zip(keys, labels, strict=True) if label is None}
    also_none = np.array([keys[x] in negatives for x in firsts]) & truth.any(axis=1)
    groups = np.c_[truth, ~truth.any(axis=1)].argmax(axis=1)
    turns = np.zeros(len(groups), int)
    random = np.random.default_rng(0)
    for group in np.unique(groups):
        turns[groups == group] = random.permutation(np.sum(groups == group))
    order = np.argsort(turns, kind="stable")
    return np.asarray(vectors, np.float32)[firsts[order]], truth[order], also_none[order]


def _cross_validate(
    photos: Embeddings, truth: Truth, names: Logits, misread: Mask, plain: Mask, progress: Progress
) -> tuple[NDArray[np.intp], Logits]:
    """The `plain` examples' rows, and their logits from lessons that had not seen them."""
    used, tested = np.arange(len(plain)), np.flatnonzero(plain)
    tested = tested[np.argsort(truth[tested].argmax(axis=1), kind="stable")]
    folds = [tested[fold::FOLDS] for fold in range(min(FOLDS, len(tested)))]
    held_out = []
    for done, fold in enumerate(folds):
        progress("Cross-validating", done, len(folds))
        rest = np.setdiff1d(used, fold)
        lesson = Lesson.fit(photos[rest], truth[rest], names[rest], misread)
        held_out.append(lesson(photos[fold], names[fold]))
    progress("Cross-validating", len(folds), len(folds))
    return np.concatenate(folds), Logits.joined(held_out)


def _right(logits: Logits, truth: Truth) -> NDArray[np.bool_]:
    return truth[np.arange(len(truth)), logits.choice.argmax(axis=1)]


def _balanced(right: Mask, truth: Truth) -> float:
    tested = truth[:, truth.any(axis=0)]
    return float(np.mean(right.astype(float) @ tested / tested.sum(axis=0)))


def _sharpened(logits: Logits, scale: float) -> Scores:
    return replace(logits, choice=scale * logits.choice).scores()


def _sharpness(held_out: Logits, right: NDArray[np.bool_]) -> float:
    """The scale that best predicts which answers are right. Few examples leave it near 1.5."""

    def loss(scale: float) -> float:
        best = _sharpened(held_out, scale).probabilities.max(axis=1)
        likelihood = np.where(right, best, 1 - best).clip(1e-3)
        return float(10 * np.log(scale / 1.5) ** 2 - np.log(likelihood).sum())

    return float(min(np.geomspace(0.5, 4.5, 21), key=loss))
