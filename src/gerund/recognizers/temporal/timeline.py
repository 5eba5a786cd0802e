"""Actions learned from labelled video: the names give a first guess, and the labels correct it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Matrix, Rows
from gerund.model.labelled import LabelledTrack
from gerund.model.observations import Observations
from gerund.model.odds import softmax
from gerund.recognizers.base import Arrays, Recognizer, Scorer, Scores, Settings, shown_scores
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.provenance import TAUGHT, fingerprints
from gerund.recognizers.temporal import features
from gerund.recognizers.temporal.regression import likeness, regress, whitening
from gerund.recognizers.temporal.targets import FLOOR, Teaching, chances, taught_by
from gerund.recognizers.zero_shot.calibration import RECIPE
from gerund.recognizers.zero_shot.negation import warn_of_negated
from gerund.recognizers.zero_shot.recognizer import name_scorer, recipe_in
from gerund.system.progress import Progress, silent

MOST_CENTRES = 1024
"""Past this many stretches, all still count, but time grows only in step with them."""
_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class TimelineRecognizer:
    actions: tuple[Action, ...]
    photos: ExampleRecognizer | None
    """What was learned from photos. It answers photos, and makes the first guess for video."""
    usual: Matrix
    """The mean features of movement. Empty if no labelled video had its movement stored."""
    centres: Matrix
    weights: Matrix
    """(centres, actions + 2). The last two columns are for none of these, and for any."""
    trusts: tuple[float, float]
    """In the first guess: of which action, and of whether there is any."""
    videos: NDArray[np.uint64]
    """The fingerprints of those that it learned from."""
    recipe: int = RECIPE
    kind: ClassVar[str] = "timeline"

    @classmethod
    def fit(
        cls,
        tracks: Sequence[LabelledTrack],
        photos: ExampleRecognizer | None,
        actions: tuple[Action, ...],
        encoder: Encoder,
        progress: Progress = silent,
    ) -> Self:
        first = _first_guess(photos, actions, encoder, progress, RECIPE)
        videos = [track.footage.seen for track in tracks]
        taught = [taught_by(x, actions, chances(first(x.footage.seen))) for x in tracks]
        which, whether = (Teaching.joined(parts) for parts in zip(*taught, strict=True))
        if photos is None:
            warn_of_negated(actions[x] for x in np.flatnonzero(~which.labelled.any(axis=0)))
        measured = [features.movement(video) for video in videos if video.movement.size]
        usual = np.vstack(measured).mean(axis=0) if measured else np.zeros(0, np.float32)
        points = np.vstack([_points(video, usual) for video in videos])
        centres = points[_spread(np.c_[which.labelled, whether.labelled[:, 0]])]
        centres = centres.astype(np.float16).astype(np.float32)  # as they are saved
        white = whitening(centres)
        inputs = _near(points, centres, white)
        # A brief action, such as a fall, counts for more than its share of the time.
        choosing, trust = regress(inputs, np.log(which.guess), which.targets(balance=0.5))
        fitting, trust_of_fit = regress(inputs, np.log(whether.guess), whether.targets())
        weights = white @ np.c_[choosing, fitting]
        known = fingerprints(track.footage.content for track in tracks)
        return cls(actions, photos, usual, centres, weights, (trust, trust_of_fit), known)

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        """An action that was not learned is scored by its name alone."""
        first = _first_guess(self.photos, actions, encoder, progress, self.recipe)
        learned = {action.words: column for column, action in enumerate(self.actions)}
        warn_of_negated(action for action in actions if action.words not in learned)
        columns = [*(learned.get(action.words, -1) for action in actions), -3, -2]
        weights = np.pad(self.weights, ((0, 0), (0, 1)))[:, columns]

        def score(seen: Observations) -> Scores:
            guess = first(seen)
            if self.photos and not seen.timed:
                return guess
            changes = _near(_points(seen, self.usual), self.centres, weights)
            which, whether = (
                softmax(trust * np.log(guessed) + change)
                for trust, guessed, change in zip(
                    self.trusts, chances(guess), np.split(changes, [-2], axis=1), strict=True
                )
            )
            return _with_presence(Scores(which, whether[:, 1]), guess)

        return score

    def state(self) -> tuple[Settings, Arrays]:
        settings, arrays = self.photos.state() if self.photos else (None, {})
        own = {
            "usual": self.usual,
            "centres": self.centres.astype(np.float16),
            "weights": self.weights,
            TAUGHT: self.videos,
        }
        arrays = own | {f"photos/{name}": array for name, array in arrays.items()}
        return {"trusts": self.trusts, "photos": settings, "recipe": self.recipe}, arrays

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        usual, centres, weights = (
            arrays[x].astype(np.float32) for x in ("usual", "centres", "weights")
        )
        if weights.shape != (len(centres), len(actions) + 2) or not all(
            np.isfinite(array).all() for array in arrays.values()
        ):
            raise ValueError("the arrays do not match the actions")
        photos = None
        if settings["photos"] is not None:
            own = {x.removeprefix("photos/"): arrays[x] for x in arrays if x.startswith("photos/")}
            photos = ExampleRecognizer.from_state(actions, settings["photos"], own)
        which, whether = map(float, settings["trusts"])
        return cls(
            actions,
            photos,
            usual,
            centres,
            weights,
            (which, whether),
            arrays[TAUGHT],
            recipe_in(settings),
        )


def _first_guess(
    photos: Recognizer | None,
    actions: Sequence[Action],
    encoder: Encoder,
    progress: Progress,
    recipe: int,
) -> Scorer:
    if photos:
        return photos.scorer(actions, encoder, progress)
    return name_scorer(actions, encoder, progress, recipe)


def _points(seen: Observations, usual: Matrix) -> Matrix:
    """Where movement is not known, as in a photo, it is taken to be the usual."""
    known = seen.timed and seen.movement.size and usual.size
    moved = features.movement(seen) if known else np.tile(usual, (len(seen), 1))
    return np.hstack([features.appearance(seen), moved], dtype=np.float32)


def _near(points: Matrix, centres: Matrix, weights: Matrix) -> Matrix:
    blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
    return np.vstack([likeness(block, centres) @ weights for block in blocks])


def _spread(labelled: Matrix) -> Rows:
    """Rows to serve as centres. The classes take turns, and so do the unlabelled rows."""
    kinds = np.where(labelled.any(axis=1), labelled.argmax(axis=1), -1)
    turns, random = np.zeros(len(kinds), int), np.random.default_rng(0)
    for kind in np.unique(kinds):
        turns[kinds == kind] = random.permutation(np.sum(kinds == kind))
    return np.argsort(turns, kind="stable")[:MOST_CENTRES]


def _with_presence(scores: Scores, guess: Scores) -> Scores:
    """An action's odds of being present change as its chance of being the answer did."""
    if guess.independent is None:
        return scores
    shown = shown_scores(scores)
    odds = guess.independent * (shown + FLOOR) / (shown_scores(guess) + FLOOR)
    present = odds / np.maximum(odds + 1 - guess.independent, 1e-12)
    return replace(scores, independent=np.maximum(present, shown))
