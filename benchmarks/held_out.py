"""Flickr8k's training photos, split to choose settings on, with labels from their captions.

A photo has an action where two of its captions match the pattern in held_out_actions.csv. The
patterns are model-written.
"""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from gerund.concepts.captioned import read_captioned
from gerund.model.actions import Action
from gerund.papers.gao_nevatia.tasks import Labelled
from gerund.readers.labels import read_labels

with Path(__file__).with_name("held_out_actions.csv").open(encoding="utf-8") as table:
    PATTERNS = {row["action"]: re.compile(row["pattern"], re.I) for row in csv.DictReader(table)}
ACTIONS = tuple(map(Action, PATTERNS))


class Split:
    """Every third photo is held out."""

    def __init__(self, data, workspace, fold=0):
        flickr = data / "captions/flickr8k"
        every = read_captioned(flickr / "train.token.txt", flickr / "images")
        photos = list(every.captions.items())
        self.corpus, self.held = (
            replace(
                every, captions=dict(x for n, x in enumerate(photos) if (n % 3 == fold) == held)
            ).encode(workspace)
            for held in (False, True)
        )


def caption_counts(corpus):
    """(photos, actions): how many of a photo's captions name each action."""
    counts = np.zeros((len(corpus.photos), len(PATTERNS)), int)
    for (row, _), text in zip(corpus.captions, corpus.texts, strict=True):
        counts[row] += [bool(pattern.search(text)) for pattern in PATTERNS.values()]
    return counts


def training_photos(folder, workspace):
    """The actions, vectors and truth of a set's training photos."""
    labelled = Labelled.of((label.path, label.action) for label in read_labels(folder / "train"))
    places, vectors = workspace.embed(labelled.paths)
    return labelled.actions, vectors, labelled.truth[places]
