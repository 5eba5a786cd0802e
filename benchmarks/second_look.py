"""Choose how much doubt earns a second look, and how much the large model weighs.

    python benchmarks/second_look.py --data DIR [best] [fast]

It encodes every training photo of the three sets with both encoders, once. Each cell is the top-1,
and the share of photos that are seen twice.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import gerund
from gerund.answering.second_look import BEST_DOUBT, FAST_DOUBT, LARGE_SHARE, moved
from gerund.encoders.hub import LARGE_MODEL
from gerund.encoders.loading import load_encoder
from gerund.model.actions import Action
from gerund.model.observations import Observations
from gerund.readers.labels import read_labels
from gerund.recognizers.zero_shot.recognizer import name_scorer

LEADS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 100)


def scored(folder, *encoders):
    """Each photo's label, and then its scores by each encoder."""
    labels = read_labels(folder)
    names, truth = np.unique([label.action for label in labels], return_inverse=True)
    actions, paths = [Action(str(name)) for name in names], [label.path for label in labels]
    vectors = (np.asarray(gerund.Gerund(x).embed(paths)) for x in encoders)
    seen = zip(encoders, map(Observations.of, vectors), strict=True)
    return truth, *(name_scorer(actions, encoder)(rows) for encoder, rows in seen)


def show(title, sets, doubt, second_look):
    print(f"\n{title}\n| Lead | {' | '.join(sets)} | Mean |")
    for lead in LEADS:
        cells = []
        for truth, first, second in sets.values():
            rows, best = replace(doubt, lead=lead).rows(first), first.probabilities.argmax(axis=1)
            best[rows] = second_look(first, second).probabilities[rows].argmax(axis=1)
            cells.append((100 * np.mean(best == truth), len(rows) / len(truth)))
        row = [f"{top1:.1f}, {share:.0%}" for top1, share in (*cells, np.mean(cells, axis=0))]
        print(f"| {lead} | {' | '.join(row)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="+", choices=["best", "fast"])
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    folders = {x.name: x / "train" for x in sorted((options.data / "photos").iterdir())}
    default = load_encoder()
    if "fast" in options.modes:
        sets = {name: scored(x, load_encoder(fast=True), default) for name, x in folders.items()}
        show("--fast", sets, FAST_DOUBT, lambda first, second: second)
    if "best" in options.modes:
        sets = {name: scored(x, default, load_encoder(LARGE_MODEL)) for name, x in folders.items()}
        for share in sorted({0.5, LARGE_SHARE, 1.0}):
            title = f"--best, with a share of {share:.2f}"
            show(title, sets, BEST_DOUBT, lambda a, b, share=share: moved(a, a, b, share))


if __name__ == "__main__":
    main()
