import numpy as np
import pytest
from conftest import results_of
from hypothesis import given
from hypothesis import strategies as st

from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.trees import Node
from gerund.recognizers.base import Scores

ACTIONS = [Action("RideBike"), Action("ride horse"), Action("read book")]
TREE = Node(
    "everything",
    children=(Node("ride", children=(Node("ride bike"), Node("ride horse"))), Node("read book")),
)


def decided(row, fits=1.0, independent=None, **options):
    scores = Scores(np.array([row]), np.array([fits]), independent and np.array([independent]))
    return results_of(scores, ACTIONS, **options)[0]


def test_a_photo_that_fits_nothing_gets_no_answer_but_keeps_its_ranking():
    result = decided([0.2, 0.7, 0.1], fits=0.05, top=2)
    assert result.action is None
    assert [x.name for x in result.actions] == ["ride horse", "RideBike"]
    assert result.actions[0].score < 0.1
    assert decided([0.2, 0.7, 0.1], fits=0.05, strictness=0).action == "ride horse"


@given(st.floats(0, 1), st.floats(0.34, 1), st.floats(0, 1), st.floats(0, 1))
def test_more_strictness_never_adds_an_answer(fits, best, first, second):
    row = [best, (1 - best) / 2, (1 - best) / 2]
    lax, strict = (decided(row, fits, strictness=x).action for x in sorted([first, second]))
    assert strict in (None, lax)


def test_several_actions_can_be_present():
    result = decided([0.6, 0.3, 0.1], independent=[0.8, 0.1, 0.9], multi=True, top=1)
    assert (result.action, result.present) == ("read book", ("read book", "RideBike"))
    unlikely = {"independent": [0.3, 0.1, 0.2], "multi": True}
    assert decided([0.6, 0.3, 0.1], fits=0.1, **unlikely).action is None
    assert decided([0.6, 0.3, 0.1], **unlikely).present == ("RideBike",)


@pytest.mark.parametrize(
    ("row", "answer", "score"),
    [
        ([0.9, 0.05, 0.05], "RideBike", 0.9),
        ([0.5, 0.45, 0.05], "ride", 0.95),
        ([0.5, 0.05, 0.45], "RideBike", 0.5),  # Only the root holds both, and it says nothing.
    ],
)
def test_a_parent_answers_when_its_children_are_too_close_to_call(row, answer, score):
    result = decided(row, tree=TREE)
    assert (result.action, result.answer_score) == (answer, pytest.approx(score))


@pytest.mark.parametrize("options", [{"strictness": 1.5}, {"strictness": np.nan}])
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(GerundError):
        decided([1.0, 0, 0], **options)
