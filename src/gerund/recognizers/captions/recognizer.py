"""A recognizer learned from captions. It runs on NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.model.odds import softmax
from gerund.recognizers.base import Arrays, Scorer, Scores, Settings, shown_scores
from gerund.recognizers.captions.familiarity import familiarity
from gerund.recognizers.movement.priors import over_time
from gerund.recognizers.zero_shot.calibration import RECIPE
from gerund.recognizers.zero_shot.recognizer import name_scorer, recipe_in
from gerund.system.progress import Progress, silent

SOFTENING = 0.6
"""Zero-shot logits are sharp enough to pick one action, where photos often show several."""
_CHOICE_WEIGHT, _MENTION_WEIGHT, _MENTION_FLOOR = 0.7, 0.45, 0.03
_FIT_SLOPE, _FIT_START = 2.0, 0.15
"""From how far captions would name some listed action, to the chance that one is shown."""
_PAIRS = 2**9
"""Their hidden layers fit in a core's cache."""


@dataclass(frozen=True)
class CaptionRecognizer:
    actions: tuple[Action, ...]
    arrays: Arrays
    """A linear layer (`weights`, `bias`), or an alignment network with its texts already read."""
    corrects: tuple[int, ...] | None = None
    """The actions whose zero-shot logits the arrays correct. None where they stand alone."""
    nodes: dict[str, list[str]] = field(default_factory=dict)
    """The tree's nodes that each action learned from."""
    recipe: int = RECIPE
    kind: ClassVar[str] = "captions"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        known = range(len(self.actions)) if self.corrects is None else self.corrects
        own = {self.actions[column].words: column for column in known}
        places = [place for place, action in enumerate(actions) if action.words in own]
        columns = [own[actions[place].words] for place in places]
        if self.corrects is None:
            if new := [action.name for action in actions if action.words not in own]:
                raise GerundError(
                    f'This recognizer was not trained for "{new[0]}". Leave that out, or run '
                    "`gerund learn --captions` again with it in the list."
                )
            return lambda seen: over_time(
                Scores(softmax(logits(self.arrays, seen.vectors)[:, columns])), seen, actions
            )
        zero_shot = name_scorer(actions, encoder, progress, self.recipe)

        def score(seen: Observations) -> Scores:
            photos = seen.vectors
            choice = logits(self.arrays, photos)[:, columns]
            mention = photos @ self.arrays["mention_weights"] + self.arrays["mention_bias"]
            before, mention = zero_shot(seen), mention[:, columns]
            after = shared_anew(before, places, choice, mention)
            if "whitening" not in self.arrays:  # Files from before 0.3 correct every photo alike.
                return after
            return _blend(before, _surer(after, places, mention), familiarity(self.arrays, photos))

        return score if places else zero_shot

    def state(self) -> tuple[Settings, Arrays]:
        return {"corrects": self.corrects, "nodes": self.nodes, "recipe": self.recipe}, self.arrays

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        corrects = None if settings["corrects"] is None else tuple(settings["corrects"])
        probe = np.zeros((1, len(arrays["weights" if "weights" in arrays else "projection"])))
        columns = range(logits(arrays, probe).shape[1])
        if "whitening" in arrays:
            familiarity(arrays, probe)
        shapes = {arrays[name].shape for name in ("weights", "mention_weights") if corrects}
        if len(columns) != len(actions) or len(shapes) > 1 or not {*(corrects or ())} <= {*columns}:
            raise ValueError("The arrays do not fit the actions.")
        return cls(actions, arrays, corrects, settings["nodes"], recipe_in(settings))


def logits(arrays: Arrays, photos: Embeddings) -> Matrix:
    """(photos, actions)"""
    if "weights" in arrays:
        return photos @ arrays["weights"] + arrays["bias"]
    images, texts = photos @ arrays["projection"], arrays["texts"]
    # In parts, as every pair has a hidden layer of its own.
    parts = np.array_split(images, 1 + len(images) * min(len(texts), _PAIRS) // _PAIRS)
    scores = [np.maximum(part[:, None] + texts, 0) @ arrays["output"] for part in parts]
    return np.concatenate(scores) + arrays["bias"]


def shared_anew(scores: Scores, places: list[int], choice: Matrix, mention: Matrix) -> Scores:
    """Move the scores of the matched actions, which are at `places`. The others keep theirs.

    `choice` corrects which of them a photo shows, and `mention` is the chance that its captions
    would name each.
    """
    before = scores.probabilities[:, places]
    evidence = SOFTENING * np.log(np.maximum(before, 1e-30)) + choice
    mentioned = np.log(np.maximum(mention, 0) + _MENTION_FLOOR)
    shares = softmax(_CHOICE_WEIGHT * evidence + _MENTION_WEIGHT * mentioned)
    probabilities = scores.probabilities.copy()
    probabilities[:, places] = shares * before.sum(1, keepdims=True)
    return replace(scores, probabilities=probabilities)


def _surer(scores: Scores, places: list[int], mention: Matrix) -> Scores:
    """Where captions would name a matched action, those take from the chance of none of these."""
    assert scores.fits is not None
    named = np.clip(_FIT_SLOPE * (mention.sum(1) - _FIT_START), 0, 1)
    matched = np.zeros_like(scores.probabilities)
    matched[:, places] = np.maximum(scores.probabilities[:, places], 1e-30)
    taken = (named * (1 - scores.fits))[:, None] * (matched / matched.sum(1, keepdims=True))
    return _showing(scores, shown_scores(scores) + taken)


def _blend(before: Scores, after: Scores, share: Matrix) -> Scores:
    shown = shown_scores(before)
    return _showing(before, shown + share[:, None] * (shown_scores(after) - shown))


def _showing(scores: Scores, shown: Matrix) -> Scores:
    fits = shown.sum(1)
    return Scores(shown / fits[:, None], np.minimum(fits, 1), scores.independent)
