"""Actions as phrases for a text encoder, and back as one vector each."""

import re
from collections.abc import Sequence

import numpy as np

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, unit
from gerund.system.progress import Progress, silent

TEMPLATES = (
    "{}",
    "a photo of a person {}.",
    "an amateur snapshot of someone {}",
    "{} in action",
    "how to do {}",
)
"""Between them these read well with a gerund, a bare verb or a noun."""
DESCRIBED = "a photo of someone {}, {}."


def phrase(template: str, action: Action) -> str:
    text = template.format(action.words, " ".join(action.description.lower().split()).rstrip("."))
    # SigLIP 2 matches "push-ups" to photos much less well than "push ups".
    return re.sub(r"(?<=\w)-(?=\w)", " ", text)


def encode_actions(
    actions: Sequence[Action],
    templates: Sequence[str],
    encoder: Encoder,
    progress: Progress = silent,
) -> Embeddings:
    """(actions, dim): the mean direction of each action's phrases."""
    phrases = [phrase(template, action) for action in actions for template in templates]
    vectors = encoder.encode_phrases(phrases, progress)
    return unit(np.reshape(vectors, (len(actions), len(templates), -1)).sum(axis=1))
