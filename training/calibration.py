"""Fit the few numbers that make the default recognizer's scores probabilities.

    python training/calibration.py --data DIR [--encoder NAME --vectors DIR]

It reads the training photos of the three action sets, each as a mixed folder for lists of one, a
few, half and all of its actions. With the default encoder it also fits the weights for encoders
that have no phrase bank.
"""

import json
from dataclasses import asdict, replace

import numpy as np
from action_sets import draws, evidence_for, load, training_options, training_sets
from phrase_bank import within
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.odds import softmax
from gerund.recognizers.zero_shot.calibration import PLAIN, Calibration, calibration_file, log_odds
from gerund.recognizers.zero_shot.evidence import PlainEvidence
from gerund.recognizers.zero_shot.names import caution_of
from gerund.recognizers.zero_shot.phrase_bank import phrase_bank

CHOICE_TERMS = ("steady", "overlap", "kin", "pattern", "echo")
FIT_TERMS = ("match", "unlisted", "spread", "breadth", "oddity", "crowding", "length")
PRESENCE_TERMS = ("match", "rivals", "spread", "breadth", "oddity")
FOLDS = 4
NOBODY = -1.5
"""Set and not fitted, as every training photo has someone in it."""
ONE, FEW, HALF, ALL = 12, 3, 1, 0.5
"""The weight of each length of list. A short one gives few answers to learn from."""


def table(terms, names):
    """(photos, actions, names)"""
    return np.stack([np.broadcast_to(terms[name], terms["match"].shape) for name in names], -1)


def named(names, weights):
    return {name: round(float(x), 4) for name, x in zip(names, weights, strict=True)}


def regression(names, groups):
    """Of (rows, truth, weight) groups. The base rates are left as they are: they are the prior."""
    weights = np.concatenate([np.full(len(truth), x / len(truth)) for _, truth, x in groups])
    rows, truth = (np.concatenate([group[i] for group in groups]) for i in (0, 1))
    model = LogisticRegression(C=1e4, solver="newton-cholesky").fit(rows, truth, weights)
    return named(("bias", *names), (*model.intercept_, *model.coef_[0]))


def choice_weights(bank, sets, known, everyday):
    """A conditional logit on whole lists. A larger set counts for a little more.

    The bank has seen these photos' labels, so each fold is scored by one that has not.
    """
    folds = [np.argsort(np.argsort(x.labels, kind="stable")) % FOLDS for x in sets]
    cases = [np.zeros((len(x.photos), len(x.actions), len(CHOICE_TERMS))) for x in sets]
    for fold in range(FOLDS):
        rest = [x[own != fold] for x, own in zip(sets, folds, strict=True)]
        unseen = bank if bank.within is None else replace(bank, within=within(rest, everyday))
        for photos, listed, own, rows in zip(sets, known, folds, cases, strict=True):
            evidence, held = evidence_for(unseen, listed), photos[own == fold]
            terms = caution_of(evidence) * table(evidence(held.photos), CHOICE_TERMS)
            rows[own == fold] = terms - terms[np.arange(len(terms)), held.labels, None]

    def loss(weights):
        total, slopes = 0.025 * weights @ weights, 0.05 * weights
        for rows in cases:
            total += np.logaddexp.reduce(rows @ weights, axis=1).sum() / len(rows) ** 0.5
            slopes += np.einsum("pa,pat->t", softmax(rows @ weights), rows) / len(rows) ** 0.5
        return total, slopes

    return named(CHOICE_TERMS, minimize(loss, np.eye(len(CHOICE_TERMS))[0], jac=True).x)


def lists(count):
    """Lists of a set's actions, each with its weight."""
    yield from ((np.array([action]), ONE / count) for action in range(count))
    for size, times, weight in ((4, 12, FEW), ((count + 1) // 2, 8, HALF), (count, 1, ALL)):
        yield from ((listed, weight / times) for listed, _ in draws(count, size, times))


def fit_weights(sets, choice, names):
    groups = []
    for photos, evidence_of in sets:
        for listed, weight in lists(len(photos.actions)):
            terms = evidence_of(listed)(photos.photos)
            best = log_odds(terms, choice).argmax(axis=1)
            rows = table(terms, names)[np.arange(len(best)), best]
            groups.append((rows, np.isin(photos.labels, listed), weight))
    return regression(names, groups)


def presence_weights(sets, names):
    groups = []
    for photos, evidence_of in sets:
        every = np.arange(len(photos.actions))
        rows = table(evidence_of(every)(photos.photos), names).reshape(-1, len(names))
        groups.append((rows, (photos.labels[:, None] == every).ravel(), ONE))
    return regression(names, groups)


def calibrate(encoder, photo_sets, everyday):
    bank = phrase_bank(encoder.space)
    known = [bank.prototypes(photos.actions, encoder) for photos in photo_sets]
    choice, nobody = choice_weights(bank, photo_sets, known, everyday), {"nobody": NOBODY}

    def evidence_of(actions):
        return lambda listed: evidence_for(bank, actions[listed])

    sets = list(zip(photo_sets, map(evidence_of, known), strict=True))
    fit, presence = fit_weights(sets, choice, FIT_TERMS), presence_weights(sets, PRESENCE_TERMS)
    return Calibration(choice, fit | nobody, presence | nobody)


def calibrate_plain(encoder, photo_sets):
    """The default encoder without its bank stands in for others, whose cosines spread alike."""

    def evidence_of(photos):
        return lambda listed: PlainEvidence([photos.actions[i] for i in listed], encoder)

    sets, choice = [(photos, evidence_of(photos)) for photos in photo_sets], {"match": 1.0}
    fit = fit_weights(sets, choice, ("lead", "length"))
    return Calibration(choice, fit, presence_weights(sets, ("lead",)))


def save(weights, space):
    calibration_file(space).write_text(json.dumps(asdict(weights), indent=1) + "\n", "utf-8")


def main():
    data, encoder, vectors = training_options(__doc__)
    sets = list(training_sets(data, encoder, vectors).values())
    everyday = load(data, "flickr8k", "train", vectors).photos
    save(calibrate(encoder, sets, everyday), encoder.space)
    if encoder.space == DEFAULT_SPACE:
        save(calibrate_plain(encoder, sets), PLAIN)


if __name__ == "__main__":
    main()
