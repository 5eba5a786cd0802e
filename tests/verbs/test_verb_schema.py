import numpy as np
import pytest

from gerund.verbs import schema
from gerund.verbs.schema import ATTRIBUTES, VALUES


def random_codes(count):
    rng = np.random.default_rng(0)
    return np.stack([rng.integers(each.classes, size=count) for each in ATTRIBUTES], axis=1)


def test_there_are_24_attributes_in_7_groups_with_40_distinct_values():
    assert (len(ATTRIBUTES), len(schema.GROUPS), len(set(VALUES))) == (24, 7, 40)


def test_a_signature_is_plus_one_for_what_holds_and_minus_one_for_the_rest():
    given = {"energy": 4, "solitary": 4, "bodyparts_Legs": 1, "trans_pers_effect_2": 1}
    codes = np.array([[given.get(attribute.column, 0) for attribute in ATTRIBUTES]])
    (signature,) = schema.signatures(codes)
    assert set(signature) == {-1, 1}
    assert {value for value, sign in zip(VALUES, signature, strict=True) if sign > 0} == {
        ("aspect", "accomplishment"),
        ("motion", "high"),
        ("duration", "not applicable"),
        ("social", "social"),
        ("body", "legs"),
        ("effect", "person: state changes"),
    }


@pytest.mark.parametrize("count", [0, 1, 200])
def test_codes_survive_the_trip_through_probabilities(count):
    codes = random_codes(count)
    assert np.array_equal(schema.most_likely(schema.one_hot(codes)), codes)


def test_logits_and_probabilities_are_inverses():
    probabilities = schema.from_logits(np.random.default_rng(0).normal(0, 2, (50, 40)))
    assert np.allclose(schema.from_logits(schema.to_logits(probabilities)), probabilities)
    assert np.allclose(probabilities[:, ~schema.IS_BINARY].sum(1), 4)


def test_macro_weighs_groups_and_micro_weighs_attributes():
    true = random_codes(10)
    wrong_effects = true ^ np.array([attribute.group == "effect" for attribute in ATTRIBUTES])
    figures = schema.accuracies(wrong_effects, true)
    assert (figures["macro"], figures["micro"]) == pytest.approx((600 / 7, 50))


def test_a_group_of_binary_attributes_lists_those_that_hold():
    chances = {("body", "arms"): 0.9, ("body", "legs"): 0.7, ("body", "head"): 0.4}
    body = schema.describe(np.array([chances.get(value, 0.1) for value in VALUES]))["body"]
    assert (body["value"], body["probability"]) == (["arms", "legs"], pytest.approx(0.6))
