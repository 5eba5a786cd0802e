"""Make the default recognizer's phrase bank for an encoder.

    python training/phrase_bank.py --data DIR [--encoder NAME --vectors DIR]

It encodes the glossary and the scenery, and sums up Flickr8k's training photos. Of the three
action sets' training photos, only the directions in which one label's photos differ go in, and
no action's own look. translations.csv, which a model wrote, shows what names in other languages
look like. Run training/vocabulary.py and training/calibration.py afterwards.
"""

import csv
import gzip
from itertools import islice
from pathlib import Path

import numpy as np
from action_sets import load, residuals, save_arrays, training_options, training_sets
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.recognizers.zero_shot.phrase_bank import FILE, blend
from gerund.recognizers.zero_shot.vocabulary import DATA, entries, glossary
from gerund.recognizers.zero_shot.wording import DESCRIBED, TEMPLATES, encode_actions

CLUSTERS = 256
NUISANCE_RANK, NUISANCE_FLOOR = 64, 0.02
WITHIN_RANK, WITHIN_FLOOR = 128, 0.002
DESCRIPTION_FORMS = (DESCRIBED, "{}: {}")


def nuisance(photos, texts):
    """The main directions in which photos that match one entry differ, scaled by their damping."""
    matched = ((photos - photos.mean(axis=0) / 3) @ texts.T).argmax(axis=1)
    groups = [photos[matched == entry] for entry in np.unique(matched)]
    residuals = np.concatenate([group - group.mean(axis=0) for group in groups if len(group) > 2])
    variances, directions = np.linalg.eigh(np.cov(residuals.T))
    variances, directions = variances[-NUISANCE_RANK:], directions[:, -NUISANCE_RANK:]
    return (directions * np.sqrt(variances / (variances + NUISANCE_FLOOR))).T


def within(sets, photos):
    """The same for photos that share a label, with the mean photo's place along each direction."""
    spare = [len(x.photos) - len(x.actions) for x in sets]
    rests = [residuals(x.photos, x.labels) for x in sets]
    scatter = sum(rest.T @ rest / count**0.5 for rest, count in zip(rests, spare, strict=True))
    variances, directions = np.linalg.eigh(scatter / np.sqrt(spare).sum())
    variances, directions = variances[-WITHIN_RANK:], directions[:, -WITHIN_RANK:]
    scaled = (directions * np.sqrt(variances / (variances + WITHIN_FLOOR))).T
    return np.c_[scaled, scaled @ np.vstack([photos[::3], *(x.photos for x in sets)]).mean(axis=0)]


def foreign(data, names, encoder):
    """A logistic regression's weights and bias. Plain words and codes count as English."""
    with Path(__file__).with_name("translations.csv").open(encoding="utf-8") as file:
        translated = [name for row in list(csv.reader(file))[1:] for name in row[1:]]
    with gzip.open(data / "verbs" / "glove.300d.10k.txt.gz", "rt", encoding="utf-8") as file:
        words = [line.split()[0] for line in islice(file, 0, 4000, 20)]
    words += [f"{kind}{n}" for kind in ("class ", "c", "label ", "action ", "") for n in (1, 4, 12)]
    plain, other = (
        encode_actions([Action(name) for name in some], TEMPLATES, encoder)
        for some in (words, translated)
    )
    truth = [0] * (len(names) + len(plain)) + [1] * len(other)
    model = LogisticRegression(C=300, max_iter=1000).fit(np.vstack([names, plain, other]), truth)
    return np.r_[model.coef_[0], model.intercept_]


def main():
    data, encoder, vectors = training_options(__doc__)
    photos = load(data, "flickr8k", "train", vectors).photos
    names = encode_actions(glossary(), TEMPLATES, encoder)
    descriptions = encode_actions(glossary(), DESCRIPTION_FORMS, encoder)
    scenery, peopled = (
        encode_actions(entries("scenery.txt"), [template], encoder)
        for template in ("a photo of {}.", "a photo of a person with {}.")
    )
    arrays = {
        "names": names,
        "descriptions": descriptions,
        "scenery": scenery,
        "person": unit((peopled - scenery).mean(axis=0)),
        "foreign": foreign(data, names, encoder),
        "reference": unit(KMeans(CLUSTERS, random_state=0).fit(photos).cluster_centers_),
        "nuisance": nuisance(photos, blend(names, descriptions)),
        "within": within(list(training_sets(data, encoder, vectors).values()), photos),
    }
    save_arrays(arrays, DATA / encoder.space / FILE)


if __name__ == "__main__":
    main()
