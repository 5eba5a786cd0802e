import numpy as np
import pytest
from scipy.special import softmax

from gerund.model.arrays import unit
from gerund.papers.zellers_choi import training
from gerund.recognizers.attributes import losses, models
from gerund.recognizers.attributes.hubness import hubness, popularity
from gerund.verbs.schema import ATTRIBUTES, SPANS, from_logits, signatures


def random_codes(random, count):
    return np.stack([random.integers(each.classes, size=count) for each in ATTRIBUTES], axis=1)


@pytest.mark.parametrize("name", [name for name, each in models.METHODS.items() if each.loss])
def test_each_gradient_is_that_of_its_loss(name):
    random, method = np.random.default_rng(0), models.METHODS[name]
    table = method.table(signatures(random_codes(random, 6)), random.normal(size=(6, 5)))
    outputs, nudge = random.normal(size=(2, 9, table.shape[1]))
    labels = random.integers(6, size=9)
    above, below = (method.loss(outputs + step * nudge, table, labels)[0] for step in (1e-6, -1e-6))
    gradient = method.loss(outputs, table, labels)[1]
    assert (above - below) / 2e-6 == pytest.approx((gradient * nudge).sum(1), abs=1e-4)


def test_the_joint_loss_punishes_halves_that_cancel_out():
    table = np.hstack([signatures(random_codes(np.random.default_rng(0), 2)), [[1], [-1]]])
    leaning = np.hstack([-table[:1, :40], [[100.0]]])
    assert losses.cross_entropy(leaning, table, np.array([0]))[0] < 1e-6
    assert losses.three_cross_entropies(leaning, table, np.array([0]))[0] > 1


def test_dap_scores_are_the_product_of_the_attributes_probabilities():
    random = np.random.default_rng(1)
    codes, outputs = random_codes(random, 5), random.normal(size=(1, 40))
    chances, product = from_logits(outputs)[0], np.ones(5)
    for attribute, span, column in zip(ATTRIBUTES, SPANS, codes.T, strict=True):
        each = np.r_[1 - chances[span], chances[span]] if attribute.binary else chances[span]
        product *= each[column]
    assert softmax(signatures(codes) @ outputs[0] / 2) == pytest.approx(product / product.sum())


def test_eszl_minimises_its_published_objective():
    random = np.random.default_rng(2)
    x, s, labels = random.normal(size=(30, 7)), random.normal(size=(5, 4)), np.arange(30) % 5
    v = losses.eszl(x, s, labels, np.ones(30), gamma=0.3, lam=2.0)
    error = x @ v @ s.T - (2 * np.eye(5)[labels] - 1)
    slope = x.T @ error @ s + 0.3 * v @ s.T @ s + 2.0 * x.T @ x @ v + 0.3 * 2.0 * v
    assert np.abs(slope).max() < 1e-8


@pytest.mark.parametrize("name", models.METHODS)
def test_each_method_names_unseen_actions(name):
    random, method = np.random.default_rng(3), models.METHODS[name]
    attributes, words = signatures(random_codes(random, 70)), unit(random.normal(size=(70, 8)))
    looks = np.hstack([attributes, 4 * words]) @ random.normal(size=(48, 64))
    labels = np.arange(70).repeat(4)
    photos = unit(looks[labels] + random.normal(0, 2, (len(labels), 64)))
    table, seen = method.table(attributes, words), labels < 60

    examples = training.SeenPhotos.of(photos[seen], labels[seen])
    tuning = training.tune(method, examples, table[:60], training.action_folds(60, seed=0))
    model = training.train(method, examples, table[:60], tuning)
    right = model.logits(photos[~seen], table[60:]).argmax(1) == labels[~seen] - 60
    assert right.mean() >= 0.5  # Chance is 0.1.


def test_a_hub_is_measured_and_removed_by_the_reference_photos():
    random = np.random.default_rng(4)
    truth, liking = np.arange(400) % 8, np.r_[5.0, np.zeros(7)]
    logits = 3 * np.eye(8)[truth] + random.normal(size=(400, 8)) + liking
    corrected = logits - popularity(random.normal(size=(300, 8)) + liking)
    before, after = (hubness(each, losses.balanced(truth)) for each in (logits, corrected))
    assert before["hub_share"] > 80 and before["skew"] > 2
    assert after["hub_share"] < 25
    assert (corrected.argmax(1) == truth).mean() > 0.8


def test_the_reference_sample_holds_rare_actions_too():
    labels = np.r_[np.zeros(5000, int), np.ones(3, int)]
    assert np.bincount(labels[training.reference_rows(labels)]).tolist() == [1021, 3]
