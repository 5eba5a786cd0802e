"""Learning, and how well it went on examples that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gerund.evaluation.videos import cross_validate
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.labelled import Labelled
from gerund.recognizers.base import Recognizer
from gerund.recognizers.learning import learn_from


@dataclass(frozen=True, slots=True)
class Taught:
    recognizer: Recognizer
    accuracy: float | None
    """Cross-validated top-1, or for video the share of labelled time that was right."""
    name_accuracy: float | None
    """The same from the names alone."""


def teach(labelled: Labelled, actions: Sequence[Action], workspace: Workspace) -> Taught:
    """What both `learn` and the app's retraining do."""
    recognizer = learn_from(labelled, actions, workspace.encoder, workspace.progress)
    if labelled.tracks:
        accuracy = cross_validate(labelled, recognizer.actions, workspace.encoder)
        return Taught(recognizer, accuracy, None)
    settings, _ = recognizer.state()
    groups = [part["settings"] for part in settings.get("parts", [{"settings": settings}])]
    tested = [(x["accuracy"], x["name_accuracy"]) for x in groups if x["accuracy"] is not None]
    return Taught(recognizer, *(np.mean(tested, axis=0).tolist() if tested else (None, None)))
