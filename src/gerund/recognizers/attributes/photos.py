"""The attributes of the action in a photo, read from the photo's vector without naming it."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from gerund.encoders.base import Encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.odds import softmax
from gerund.system.progress import Progress, silent
from gerund.verbs.schema import ATTRIBUTES, SPANS, VALUES, Probabilities, from_logits

WEIGHTS = Path(__file__).parent / "data" / "photo_attributes.safetensors"
VERSION = "2"
"""Changes whenever the weights do, for those who store what a reader says."""
VISIBLE = ("motion", "social", "body", "aspect", "duration")
"""Transitivity and effect are facts about a verb's grammar, and not about one scene."""
_MATCHED_SHARE = 0.4
_CLEAR_DIFFERENCE = 0.2

AttributeReader = Callable[[Embeddings], Probabilities]


def attribute_reader(encoder: Encoder, progress: Progress = silent) -> AttributeReader:
    """(photos, dim) to (photos, 40) probabilities. Each row depends on its own photo alone."""
    if encoder.space == DEFAULT_SPACE:
        weights = {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}
        return partial(read_attributes, weights)
    return _through_vocabulary(encoder, progress)


def read_attributes(weights: Mapping[str, Matrix], photos: Embeddings) -> Probabilities:
    """Mix two opinions, with the weights that training/photo_attributes.py makes.

    A classifier is the better one on the verbs that it has photos of. On the rest it is too sure
    of itself, and the attributes of the verbs whose prompts the photo matches are the better guide.
    """
    centred = photos - weights["mean"]
    classified = from_logits(centred @ weights["projection"] + weights["offset"])
    matches = centred @ weights["axes"] @ weights["prompts"].T  # (photos, verbs)
    matched = softmax(matches) @ weights["attributes"]
    return classified + _MATCHED_SHARE * (matched - classified)


def _through_vocabulary(encoder: Encoder, progress: Progress) -> AttributeReader:
    """For encoders without weights: the built-in actions' attributes, weighted by their scores."""
    from gerund.recognizers.attributes.tables import action_attributes
    from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
    from gerund.recognizers.zero_shot.vocabulary import glossary

    actions = tuple(Action(entry.name) for entry in glossary())
    score = ZeroShotRecognizer(actions).scorer(actions, encoder, progress)
    attributes = action_attributes(actions)
    return lambda photos: score.logits(photos).scores().probabilities @ attributes


def contrasts(photo: Matrix, winner: Matrix, runner_up: Matrix) -> list[dict[str, Any]]:
    """Where two actions' attributes differ most, and which of them the photo's reading is nearer.

    Each argument is a row of 40 probabilities. Only what a photo can show is compared.
    """
    found: list[dict[str, Any]] = []
    for attribute, span in zip(ATTRIBUTES, SPANS, strict=True):
        entry = span.start + int(np.abs(winner[span] - runner_up[span]).argmax())
        first, second, read = (float(each[entry]) for each in (winner, runner_up, photo))
        if attribute.group in VISIBLE and abs(first - second) >= _CLEAR_DIFFERENCE:
            # 1 where the photo reads as the winner does, and 0 where as the runner-up.
            place = (read - second) / (first - second)
            nearer = "winner" if place > 2 / 3 else "runner_up" if place < 1 / 3 else None
            group, value = VALUES[entry]
            figures = {"winner": first, "runner_up": second, "photo": read}
            found.append({"group": group, "value": value, **figures, "nearer": nearer})
    return sorted(found, key=lambda each: -abs(each["winner"] - each["runner_up"]))
