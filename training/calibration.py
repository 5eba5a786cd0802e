"""Fit the dozen numbers that make the default recognizer's scores probabilities.

    python training/calibration.py --data DIR

It reads the training photos of the three action sets, and Flickr8k's training captions.
"""

import json
import re
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np
from action_sets import data_folder, draws, evidence_for, load, load_sets
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from gerund.encoders.loading import load_encoder
from gerund.model.actions import Action
from gerund.recognizers.base import shown_scores
from gerund.recognizers.zero_shot.calibration import FILE, Calibration
from gerund.recognizers.zero_shot.phrase_bank import phrase_bank
from gerund.recognizers.zero_shot.recognizer import calibrated_scorer

FIT_TERMS = ("match", "unlisted", "spread", "breadth", "crowding")
PRESENCE_TERMS = ("match", "rivals", "spread", "breadth")
ANSWERED = 0.96
"""The share of listed training photos that get an answer at the default strictness."""
CAUTION = 0.7
"""Shrinks the log odds of a fit, since a new set of actions is never quite like these."""
NOBODY = -1.5
"""Set and not fitted, as every training photo has someone in it."""
BASE_RATE = 0.1
"""How often a listed action is taken to be in a photo, when several may be."""


def table(terms, names):
    """(photos, actions, names)"""
    return np.stack([np.broadcast_to(terms[name], terms["match"].shape) for name in names], -1)


def regression(groups, base_rate):
    """Each (rows, truth) group weighs the same, and has `base_rate` of its weight on the true."""
    weights = [np.where(t, base_rate / t.sum(), (1 - base_rate) / (~t).sum()) for _, t in groups]
    rows, truth = (np.concatenate(part) for part in zip(*groups, strict=True))
    model = LogisticRegression(C=3000, solver="newton-cholesky")
    model.fit(rows, truth, np.concatenate(weights))
    return model.coef_[0], model.intercept_[0]


def named(names, slopes, bias):
    pairs = zip(("bias", *names), (bias, *slopes), strict=True)
    return {name: round(float(weight), 4) for name, weight in pairs} | {"nobody": NOBODY}


def fit_weights(bank, sets):
    """From lists of half a set's actions. The background has not heard of the other half."""
    groups = []
    for photos, known in sets:
        for listed, rest in draws(len(photos.actions), (len(photos.actions) + 1) // 2, 10):
            evidence = evidence_for(bank, known[listed], known[rest])
            terms = evidence(photos.photos)
            best = (terms["match"] - evidence.crowding).argmax(axis=1)
            rows = table(terms, FIT_TERMS)[np.arange(len(best)), best]
            groups.append((rows, np.isin(photos.labels, listed)))
    slopes = CAUTION * regression(groups, 0.5)[0]

    def answered(bias):
        return np.mean([(rows[listed] @ slopes + bias > 0).mean() for rows, listed in groups])

    return named(FIT_TERMS, slopes, brentq(lambda bias: answered(bias) - ANSWERED, -50, 50))


def sharpness(bank, sets, fit):
    """With whole lists, the best score should be the accuracy on average."""

    def overconfidence(value):
        gaps = []
        for photos, known in sets:
            score = calibrated_scorer(evidence_for(bank, known), Calibration(value, fit, fit))
            shown = shown_scores(score(photos.photos))
            gaps.append(shown.max(axis=1).mean() - (shown.argmax(axis=1) == photos.labels).mean())
        return np.mean(gaps)

    return round(brentq(overconfidence, 0.3, 10, xtol=1e-3), 3)


def captioned_pairs(data, bank, encoder):
    """The commonest "is …ing" verbs. Two captions make one true of a photo, and none false."""
    flickr, captions = load(data, "flickr8k", "train"), defaultdict(list)
    for line in (data / "captions/flickr8k/train.token.txt").read_text("utf-8").splitlines():
        photo, caption = line.split("\t")
        captions[photo.split("#")[0]].append(caption.lower())
    texts = [captions[Path(path).name] for path in flickr.paths]
    counts = Counter(re.findall(r"\b(?:is|are) (\w{3,}ing)\b", " ".join(map(" ".join, texts))))
    # Verbs such as "wearing" and "looking" are true of most photos whose captions leave them out.
    unsaid = {"standing", "holding", "wearing", "looking", "playing", "being", "doing", "getting"}
    verbs = [verb for verb, _ in counts.most_common(40) if verb not in unsaid]
    stems = [re.compile(r"\b" + re.sub(r"(.)\1?ing$", r"\1", verb)) for verb in verbs]
    mentions = np.array([[sum(bool(s.search(x)) for x in five) for s in stems] for five in texts])
    evidence = evidence_for(bank, bank.prototypes(list(map(Action, verbs)), encoder))
    sure = mentions != 1
    return table(evidence(flickr.photos), PRESENCE_TERMS)[sure], mentions[sure] > 1


def presence_weights(bank, sets, captioned):
    groups = [captioned] * len(sets)
    for photos, known in sets:
        rows = table(evidence_for(bank, known)(photos.photos), PRESENCE_TERMS)
        truth = photos.labels[:, None] == np.arange(len(photos.actions))
        groups.append((rows.reshape(truth.size, -1), truth.ravel()))
    return named(PRESENCE_TERMS, *regression(groups, BASE_RATE))


def calibrate(bank, sets, captioned):
    """`sets` pairs each `PhotoSet` with its actions' prototypes."""
    fit = fit_weights(bank, sets)
    return Calibration(sharpness(bank, sets, fit), fit, presence_weights(bank, sets, captioned))


def main():
    data, bank, encoder = data_folder(__doc__), phrase_bank(), load_encoder()
    sets = [(x, bank.prototypes(x.actions, encoder)) for x in load_sets(data, "train").values()]
    weights = calibrate(bank, sets, captioned_pairs(data, bank, encoder))
    FILE.write_text(json.dumps(asdict(weights), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
