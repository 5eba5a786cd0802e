"""`learn --captions` against the default, on training photos alone: the check for its settings.

The default's fit was trained on these captions, so on Flickr8k it is flattered here.
"""

import argparse
from pathlib import Path

import numpy as np
from held_out import ACTIONS, Split, caption_counts, training_photos

from gerund.concepts.discovery import discover_tree
from gerund.library.workspace import Workspace
from gerund.model.metrics import mean_average_precision, top_k_accuracy
from gerund.model.observations import Observations
from gerund.recognizers.base import shown_scores
from gerund.recognizers.captions.correction import learn_correction
from gerund.recognizers.captions.familiarity import familiarity
from gerund.recognizers.captions.recognizer import CaptionRecognizer
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer


def compare(name, corpus, tree, encoder, actions, photos, truth, unnamed=None):
    """`unnamed` are the photos for which no caption names any of the actions."""
    learners = {"default": ZeroShotRecognizer(actions)}
    for kind, given in (("with the tree", tree), ("without it", None)):
        arrays, matches = learn_correction(actions, given, corpus, encoder)
        matched = tuple(column for column, match in enumerate(matches) if match.nodes)
        learners[kind] = CaptionRecognizer(actions, arrays, matched)
    print(f"{name}: familiarity {familiarity(arrays, photos).mean():.2f}")
    labelled = truth.any(1)
    for kind, recognizer in learners.items():
        scores = shown_scores(recognizer.scorer(actions, encoder)(Observations.of(photos)))
        figures = {
            "mAP": mean_average_precision(scores[labelled], truth[labelled]),
            "top-1": top_k_accuracy(scores[labelled], truth[labelled]),
            "answered": np.mean(scores[labelled].sum(1) >= 0.5),
        }
        if unnamed is not None:
            figures["mAP of all"] = mean_average_precision(scores, truth)
            figures["unnamed answered"] = np.mean(scores[unnamed].sum(1) >= 0.5)
        print(f"  {kind}:", ", ".join(f"{x} {100 * y:.1f}" for x, y in figures.items()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    with Workspace() as workspace:
        for fold in range(2):
            split = Split(data, workspace, fold)
            tree = discover_tree(split.corpus, workspace.encoder.encode_phrases).tree
            source, counts = (split.corpus, tree, workspace.encoder), caption_counts(split.held)
            compare(
                f"fold {fold}", *source, ACTIONS, split.held.vectors, counts > 1, ~counts.any(1)
            )
        for name in ("stanford40", "har15", "ucf101"):
            compare(name, *source, *training_photos(data / "photos" / name, workspace))
