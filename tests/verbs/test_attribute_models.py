"""The text models on a toy language, in which a verb's vector and definition give its motion."""

from dataclasses import replace
from importlib.util import find_spec
from itertools import product

import numpy as np
import pytest
from conftest import need

from gerund.lexicon.dictionary import Entry
from gerund.lexicon.vectors import WordVectors
from gerund.papers.zellers_choi import bags
from gerund.verbs import kernel
from gerund.verbs.dataset import Definition, Verbs
from gerund.verbs.linear import fit_logistic, fit_word_model
from gerund.verbs.schema import ATTRIBUTES, SPANS, most_likely, one_hot
from gerund.verbs.views import View

MOTION = [attribute.group for attribute in ATTRIBUTES].index("motion")
CUES = ["vaguely", "still", "gently", "steadily", "wildly"]
NAMES = tuple("v" + "".join(letters) for letters in product("abcdefg", repeat=3))
CLASSES = np.arange(len(NAMES)) % 5


@pytest.fixture
def verbs():
    codes = np.zeros((len(NAMES), 24), np.int64)
    codes[:, MOTION] = CLASSES
    splits = ("test",) * 30 + ("val",) * 30 + ("train",) * (len(NAMES) - 60)
    definitions = tuple((Definition(f"To move {CUES[c]}"), Definition("To act")) for c in CLASSES)
    return Verbs(NAMES, codes, splits, definitions)


@pytest.fixture
def vectors():
    words = [*NAMES, *CUES]
    matrix = np.random.default_rng(0).normal(0, 0.3, (len(words), 8)).astype(np.float32)
    matrix[np.arange(len(words)), [*CLASSES, *range(5)]] += 5
    return WordVectors({word: row for row, word in enumerate(words)}, matrix)


def accuracy(probabilities, verbs):
    return (most_likely(probabilities)[:, MOTION] == verbs.codes[:, MOTION]).mean()


def test_logistic_regression_agrees_with_scikit_learn(verbs, vectors):
    need(find_spec("sklearn"), "needs the captions extra")
    from sklearn.linear_model import LogisticRegression

    features = vectors.embed(NAMES)
    shares = np.random.default_rng(0).uniform(0.2, 1, len(NAMES)).astype(np.float32)
    ours = fit_logistic(features, verbs.codes, 0.01, shares).predict(features)
    theirs = LogisticRegression(C=0.01, tol=1e-8).fit(features, CLASSES, shares)
    assert np.allclose(ours[:, SPANS[MOTION]], theirs.predict_proba(features), atol=0.01)


def test_the_word_model_generalises_and_never_reads_test_labels(verbs, vectors):
    test = verbs.split("test")
    predicted = fit_word_model(verbs, vectors)(test.templates)
    verbs.codes[:30] = 1
    assert accuracy(predicted, test) == 1
    assert np.array_equal(fit_word_model(verbs, vectors)(test.templates), predicted)


@pytest.mark.parametrize("neural", [False, True])
def test_bags_read_the_definition_and_fusion_adds_the_verb(verbs, vectors, neural):
    encode = bags.neural_bag_of_words(vectors) if neural else bags.bag_of_words(verbs)
    test = verbs.split("test")
    undefined = replace(test, definitions=((),) * len(test))
    alone, fused = (bags.fit_definition_model(verbs, encode, each) for each in (None, vectors))
    assert accuracy(alone(test), test) == accuracy(fused(undefined), test) == 1
    assert accuracy(alone(undefined), test) == 0.2


@pytest.mark.parametrize("pretrained", [False, True])
def test_caap_learns_from_either_start(verbs, vectors, pretrained):
    need(find_spec("torch"), "needs the torch extra")
    from gerund.papers.zellers_choi.caap import fit_caap

    test = verbs.split("test")
    assert accuracy(fit_caap(verbs, vectors, pretrained, seed=0)(test.templates), test) > 0.9


def test_the_gru_learns_from_definitions_and_leaves_its_pretraining_intact(verbs, vectors):
    need(find_spec("torch"), "needs the torch extra")
    from gerund.papers.zellers_choi.bgru import fit_bgru, pretrain

    dictionary = [Entry(name, f"move {CUES[c]}") for name, c in zip(NAMES, CLASSES, strict=True)]
    encoder = pretrain(dictionary, vectors, epochs=10, hidden=32)
    before = encoder.gru.weight_ih_l0.detach().clone()
    test = verbs.split("test")
    assert accuracy(fit_bgru(verbs, encoder, None, seed=0)(test), test) > 0.9
    assert encoder.gru.weight_ih_l0.equal(before)


def test_the_ranking_loss_pushes_the_prediction_away_from_the_random_word():
    need(find_spec("torch"), "needs the torch extra")
    import torch

    from gerund.papers.zellers_choi.bgru import ranking_loss

    true, other, third = torch.eye(3)[:, None]
    losses = [float(ranking_loss(guess, true, other)) for guess in (true, third, other)]
    assert losses == pytest.approx([0, 0.1, 1.1])


def test_the_closed_form_equals_refitting_without_the_lemma(verbs, vectors):
    gram = kernel.similarities([View(vectors.embed(NAMES))], np.arange(len(NAMES)))
    truth, lemmas = one_hot(verbs.codes), [name[:3] for name in NAMES]
    _, left_out = kernel.ridge_scores(gram, truth, lemmas)
    weights, _ = kernel.ridge_scores(gram[7:, 7:], truth[7:], lemmas[7:])
    assert np.allclose(left_out[:7], gram[:7, 7:] @ weights, atol=1e-3)


def test_the_kernel_models_answer_for_a_verb_ignores_other_new_verbs(verbs, vectors):
    known, features = np.arange(60, len(NAMES)), vectors.embed(NAMES)
    first = kernel.predict_from_views([View(features, 1, True)], known, verbs.split("train"))
    features[30:60] *= 100
    second = kernel.predict_from_views([View(features, 1, True)], known, verbs.split("train"))
    assert accuracy(first[:30], verbs.split("test")) == 1
    assert np.allclose(first[:30], second[:30], atol=1e-5)
