"""Hubness: a few actions win for most photos, whatever the photos show."""

import numpy as np
from scipy.special import log_softmax, logsumexp

from gerund.results import Matrix


def popularity(reference_logits: Matrix) -> Matrix:
    """(actions,): the log of each action's mean probability over fixed reference photos.

    Subtracting it from a photo's logits divides out the liking that the model has for an action
    before it sees the photo. The user's own photos are never the reference: an action that is
    truly common among them would be taken for a hub.
    """
    chances = log_softmax(reference_logits, axis=1)
    return logsumexp(chances, axis=0) - np.log(len(chances))


def hubness(logits: Matrix, weights: Matrix) -> dict[str, float]:
    """How unevenly first places fall, among photos weighted so that every action is as common.

    `skew` is the skewness of the actions' shares of first places, and `hub_share` is the largest
    share, in percent. A model without hubs has no skew, and a share near 100 / actions.
    """
    shares = np.bincount(logits.argmax(1), weights, logits.shape[1]) / weights.sum()
    skew = np.mean((shares - shares.mean()) ** 3) / max(shares.std(), 1e-6) ** 3
    return {"skew": float(skew), "hub_share": float(100 * shares.max())}
