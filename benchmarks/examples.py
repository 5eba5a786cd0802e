"""Top-1 on the test photos after learning from some or all of the training photos.

python benchmarks/examples.py --data DIR
"""

import sys
from pathlib import Path

import numpy as np

from gerund.encoders.loading import load_encoder
from gerund.model import metrics
from gerund.recognizers.base import shown_scores
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, data_folder, load_sets


def measure(train, test, encoder):
    def top1(recognizer):
        shown = shown_scores(recognizer.scorer(test.actions, encoder)(test.photos))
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


def main():
    data, encoder = data_folder(__doc__), load_encoder()
    train, test = load_sets(data, "train"), load_sets(data, "test")
    figures = [measure(train[name], test[name], encoder) for name in SETS]
    print(" " * 36 + "".join(f"{name:>12}" for name in (*SETS, "mean")))
    for name in figures[0]:
        values = [row[name] for row in figures]
        print(f"{name:36}" + "".join(f"{x:12.1f}" for x in (*values, np.mean(values))))


if __name__ == "__main__":
    main()
