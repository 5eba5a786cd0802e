"""Top-1 on the test photos after learning from some or all of the training photos.

python benchmarks/examples.py --data DIR
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gerund.encoders.loading import load_encoder
from gerund.model import metrics
from gerund.model.observations import Observations
from gerund.recognizers.base import shown_scores
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, data_folder, load_sets


def measure(train, test, encoder):
    def top1(recognizer):
        shown = shown_scores(recognizer.scorer(test.actions, encoder)(Observations.of(test.photos)))
        right = shown.argmax(axis=1) == test.labels
        return 100 * right.mean(), metrics.calibration_error(shown.max(axis=1), right)

    def taught(rows):
        labels = [train.actions[label].name for label in train.labels[rows]]
        return top1(
            ExampleRecognizer.fit(train.photos[rows], labels, test.actions, encoder=encoder)
        )

    by_action = np.argsort(train.labels, kind="stable").reshape(len(train.actions), -1)
    one = [taught(rows)[0] for rows in by_action.T]
    every, error = taught(by_action.ravel())
    return {
        "no examples": top1(ZeroShotRecognizer(test.actions))[0],
        "one an action, mean of every draw": np.mean(one),
        "one an action, worst draw": min(one),
        "all, for every second action": taught(by_action[::2].ravel())[0],
        "all": every,
        "all: ECE in percent": 100 * error,
    }


def uneven(test, encoder, pairs=15):
    """Balanced top-1 from the names, and after 20 examples of one action and 1 of another."""
    random, figures = np.random.default_rng(0), []
    for _ in range(pairs):
        pair = random.permutation(len(test.actions))[:2]
        listed = [test.actions[x] for x in pair]
        many, rare = (random.permutation(np.flatnonzero(test.labels == x)) for x in pair)
        labels = [listed[0].name] * 20 + [listed[1].name]
        taught = test.photos[np.r_[many[:20], rare[:1]]]
        learned = ExampleRecognizer.fit(taught, labels, listed, encoder=encoder)
        figures.append([])
        for recognizer in (ZeroShotRecognizer(()), learned):
            score = recognizer.scorer(listed, encoder)
            both = [score(Observations.of(test.photos[x])) for x in (many[20:], rare[1:])]
            right = [x.probabilities.argmax(axis=1) == own for own, x in enumerate(both)]
            answered = [own & (x.fits >= 0.5) for own, x in zip(right, both, strict=True)]
            figures[-1] += [100 * np.mean([*map(np.mean, x)]) for x in (right, answered)]
    return np.mean(figures, axis=0)


def main():
    data, encoder = data_folder(__doc__), load_encoder()
    train, test = load_sets(data, "train"), load_sets(data, "test")
    figures = [measure(train[name], test[name], encoder) for name in SETS]
    print(" " * 36 + "".join(f"{name:>12}" for name in (*SETS, "mean")))
    for name in figures[0]:
        values = [row[name] for row in figures]
        print(f"{name:36}" + "".join(f"{x:12.1f}" for x in (*values, np.mean(values))))
    logging.disable(logging.WARNING)  # Each pair is uneven on purpose.
    for name in ("stanford40", "har15"):  # Only these have over 20 photos of an action.
        own, other = train[name], test[name]
        photos, labels = np.vstack([own.photos, other.photos]), np.r_[own.labels, other.labels]
        figures = uneven(replace(other, photos=photos, labels=labels), encoder)
        print(
            "{}, 20 examples and 1: names {:.1f} ({:.1f} with null as wrong), "
            "learned {:.1f} ({:.1f})".format(name, *figures)
        )


if __name__ == "__main__":
    main()
