"""Learn the built-in tree's model: how common each action is, and what the plain words look like.

    python training/vocabulary.py --data DIR [--encoder NAME --vectors DIR]

It reads Flickr8k's training captions, and the training photos of the three action sets, which
stand for the kitchens, offices and gyms that Flickr8k lacks. The model is a softmax over the
tree. An action's logit is its name's match, its own commonness and its ancestors', and a learned
linear term for each of them that the captions often name.
"""

import re
from dataclasses import asdict, dataclass, replace

import numpy as np
from action_sets import load, residuals, save_arrays, training_options, training_sets
from mentions import captions_of, mentions
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from gerund.model.arrays import unit
from gerund.model.odds import softmax
from gerund.recognizers.zero_shot.calibration import SCALE
from gerund.recognizers.zero_shot.everyday import FILE, Everyday, logit
from gerund.recognizers.zero_shot.phrase_bank import phrase_bank
from gerund.recognizers.zero_shot.vocabulary import DATA, subtrees, vocabulary

OFTEN = 0.005
"""An action gets a learned term if this share of the photos have two captions that name it."""
BLAND = {"standing": 0.5, "holding something": 0.4, "looking": 0.3}
"""True of most people, so worth less than another verb."""
LABEL_WEIGHT, LEAST_LIKENESS = 0.6, 0.75
LOOKS_RANK = 6
TERM_PENALTY, COMMONNESS_PENALTY = 3.0, 2.0
SHARPNESS = 1.7
"""On held-out photos, the answers' mean score is then about the share that captions name."""
POSED = "a portrait of a {} posing and looking at the camera."
BUSY = "a candid photo of a {} in action, busy doing something."
POSING = re.compile(r"\bpos(e|es|ing|ed)\b|portrait|(look|star|smil)\w* (at|for|into) the camera")
UNDER = subtrees()
BRANCH = UNDER.argmax(axis=0)


@dataclass
class Claims:
    """Each says that a photo shows one of some actions."""

    photos: np.ndarray
    actions: np.ndarray
    """(claims, vocabulary)"""
    weights: np.ndarray

    @classmethod
    def of(cls, claims):
        return cls(*map(np.array, zip(*claims, strict=True)))


def caption_claims(counts):
    """For each branch that a photo's captions name, its deepest named actions."""
    named = counts > 0
    deepest = named & (named @ UNDER.T == 1)
    worth = np.array([BLAND.get(action.name, 1) for action in vocabulary()])
    for row in range(len(counts)):
        branches = np.unique(BRANCH[deepest[row]])
        votes = np.array([counts[row, x == BRANCH].max() ** 2 for x in branches]) * worth[branches]
        for branch, share in zip(branches, votes / max(votes.sum(), 4), strict=True):
            yield row, deepest[row] & (branch == BRANCH), share


def label_claims(photos, labelled, tree, first):
    """A label claims the tree's action that means the same, or any under it."""
    likeness = labelled.meanings @ tree.meanings.T
    for row, label in enumerate(photos.labels, first):
        if likeness[label].max() > LEAST_LIKENESS:
            yield row, UNDER[likeness[label].argmax()] > 0, LABEL_WEIGHT


def blindness(encoder, photos, tree):
    """(dim, dim): takes from a centred photo all that varies with apparent sex and ethnicity.

    That includes hair and dress, so it follows the photos' covariance, within actions.
    """
    groups = ("a black", "a white", "an asian", "an indian", "an arab", "a latino")
    phrases = [f"a photo of {group} {sex}." for group in groups for sex in ("man", "woman")]
    texts = encoder.encode_phrases(phrases)
    looks = np.linalg.svd(texts - texts.mean(axis=0), full_matrices=False)[2][:LOOKS_RANK]
    rest = residuals(photos, tree(photos).argmax(axis=1))
    follows = np.linalg.lstsq(rest @ looks.T, rest)[0]
    return np.eye(photos.shape[1], dtype=np.float32) - looks.T @ follows


def fit(photos, claims, tree, common, seeing):
    """The vectors and offsets of the logits, by penalised likelihood."""
    mean, count, dim = photos.mean(axis=0), len(UNDER), photos.shape[1]
    centred = (photos - mean) @ seeing
    usual = SCALE * tree(mean)
    usual -= usual.mean()
    match = SCALE * centred @ tree.vectors.T + usual
    match -= match.mean(axis=1, keepdims=True)
    parents, shared = UNDER.sum(axis=1) > 1, UNDER + np.eye(count, dtype=np.float32)
    claim, action = np.nonzero(claims.actions)
    photo = claims.photos[claim]
    totals = np.bincount(claims.photos, claims.weights, len(photos)).astype(np.float32)[:, None]
    penalty = np.r_[0, 0, [COMMONNESS_PENALTY] * count, [TERM_PENALTY] * dim * len(common)]

    def parts(values):
        """The scales put all values at about one size, which L-BFGS needs."""
        values = values.astype(np.float32)
        offsets = values[1] * parents + values[2 : 2 + count] @ shared
        return 1 + values[0] / 10, offsets, 5 * values[2 + count :].reshape(dim, -1)

    def loss(values):
        scale, offsets, terms = parts(values)
        chances = softmax(scale * match + offsets + centred @ terms @ UNDER[common])
        claimed = chances[photo, action]
        mass = np.bincount(claim, claimed) + 1e-12
        slope = chances * totals
        np.subtract.at(slope, (photo, action), (claims.weights / mass)[claim] * claimed)
        each, by_term = slope.sum(axis=0), 5 * centred.T @ (slope @ UNDER[common].T)
        slopes = np.r_[(slope * match).sum() / 10, each @ parents, shared @ each, by_term.ravel()]
        return penalty @ values**2 / 2 - claims.weights @ np.log(mass), slopes + penalty * values

    start = np.zeros(len(penalty))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    scale, offsets, terms = parts(best)
    vectors = (scale * SCALE * tree.vectors + (terms @ UNDER[common]).T) @ seeing.T
    vectors -= vectors.mean(axis=0)  # A softmax ignores it, and float16 keeps more without it.
    return vectors, offsets + scale * usual - vectors @ mean


def portrait(encoder, photos, captions, seeing):
    """Phrases give the direction from being busy to posing, and the captions its scale."""
    roles = ("cook", "farmer", "musician", "athlete", "student", "builder", "painter", "child")
    posed, busy = (
        encoder.encode_phrases([template.format(role) for role in roles]).mean(axis=0)
        for template in (POSED, BUSY)
    )
    direction = SCALE * seeing @ unit(posed - busy)
    said = [any(map(POSING.search, five)) for five in captions]
    regression = LogisticRegression().fit(photos @ direction[:, None], said)
    return np.r_[regression.coef_[0] * direction, regression.intercept_].astype(np.float32)


def presence(model, photos, named, common):
    """From a caption's chance of naming an action to the chance that any of five does."""
    odds = logit(model.said(photos) @ UNDER[common].T)
    regression = LogisticRegression().fit(odds.reshape(-1, 1), named[:, common].ravel())
    return np.r_[regression.coef_[0], regression.intercept_]


def train(data, encoder, flickr, sets):
    """The model, and one that has not seen every fourth photo."""
    bank = phrase_bank(encoder.space)
    tree = bank.prototypes(vocabulary(), encoder)
    captions = captions_of(data, "train", flickr.paths)
    counts = mentions(captions, vocabulary())
    common = np.flatnonzero(((counts > 1) @ UNDER.T > 0).mean(axis=0) >= OFTEN)
    photos, claims = flickr.photos, list(caption_claims(counts))
    for each in sets.values():
        claims += label_claims(each, bank.prototypes(each.actions, encoder), tree, len(photos))
        photos = np.vstack([photos, each.photos])
    seeing = blindness(encoder, photos, tree)
    posed = portrait(encoder, flickr.photos, captions, seeing)

    def model(claims):
        vectors, offsets = fit(photos, Claims.of(claims), tree, common, seeing)
        return Everyday(vectors, offsets, tree.meanings, np.float32([SHARPNESS]), np.ones(2), posed)

    held_out = model([claim for claim in claims if claim[0] % 4])
    weights = presence(held_out, flickr.photos[::4], counts[::4] @ UNDER.T > 0, common)
    return replace(model(claims), presence=weights), replace(held_out, presence=weights)


def main():
    data, encoder, vectors = training_options(__doc__)
    flickr, sets = load(data, "flickr8k", "train", vectors), training_sets(data, encoder, vectors)
    save_arrays(asdict(train(data, encoder, flickr, sets)[0]), DATA / encoder.space / FILE)


if __name__ == "__main__":
    main()
