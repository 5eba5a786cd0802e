import numpy as np
import pytest
from conftest import need
from hypothesis import given
from hypothesis import strategies as st

from gerund.model import metrics

SCORES = np.array([[0.7, 0.2, 0.1], [0.5, 0.4, 0.1], [0.2, 0.3, 0.5]])
SEVERAL = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 0]], bool)


@pytest.mark.parametrize(
    ("measure", "truth", "k", "expected"),
    [
        (metrics.top_k_accuracy, np.array([0, 1, 0]), 1, 1 / 3),
        (metrics.top_k_accuracy, np.array([0, 1, 0]), 2, 2 / 3),
        (metrics.top_k_accuracy, np.array([0, 1, 0]), 5, 1),
        (metrics.recall_at_k, SEVERAL, 1, (1 / 2 + 0) / 2),
        (metrics.recall_at_k, SEVERAL, 2, 1),
    ],
)
def test_ranking_measures(measure, truth, k, expected):
    assert measure(SCORES, truth, k) == pytest.approx(expected)


@given(st.integers(0, 10**6))
def test_measures_agree_with_scikit_learn_even_on_ties(seed):
    from importlib.util import find_spec

    need(find_spec("sklearn"), "needs scikit-learn to compare with")
    from sklearn import metrics as reference

    random = np.random.default_rng(seed)
    scores, positive = random.integers(5, size=30) / 4, np.r_[True, False, random.random(28) < 0.3]
    first, second = random.integers(-1, 3, size=(2, 30))
    precision = reference.average_precision_score(positive, scores)
    assert metrics.average_precision(scores, positive) == pytest.approx(precision)
    area = reference.roc_auc_score(positive, scores)
    assert metrics.auroc(scores, positive) == pytest.approx(area)
    kappa = reference.cohen_kappa_score(first, second)
    assert metrics.cohens_kappa(first, second) == pytest.approx(kappa)
    low, high = metrics.kappa_interval(first, second)
    assert low <= kappa <= high


def test_calibration_error_weighs_each_bin_by_its_items():
    confidence, right = np.array([1.0, 1.0, 1.0, 0.25]), np.array([True, True, False, True])
    assert metrics.calibration_error(confidence, right) == pytest.approx((3 * 1 / 3 + 0.75) / 4)


def test_the_wilson_interval_matches_the_textbook():
    assert metrics.wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_nothing_to_measure_is_nan():
    assert np.isnan(metrics.auroc(np.array([0.3]), np.array([True])))
    assert np.isnan(metrics.cohens_kappa(np.array([1, 1]), np.array([1, 1])))
    assert np.isnan(metrics.mean_average_precision(SCORES, np.zeros((3, 3), bool)))
