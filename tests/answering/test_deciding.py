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


ROWS = st.lists(st.floats(0.001, 1), min_size=3, max_size=3).map(lambda x: np.divide(x, sum(x)))
SHAPES = st.sampled_from([{}, {"multi": True}, {"tree": TREE}, {"tree": TREE, "multi": True}])


@given(ROWS, st.floats(0, 1), st.floats(0, 1), SHAPES)
def test_no_null_stands_beside_a_score_that_reaches_the_strictness(row, fits, strictness, shape):
    result = decided(row, fits, strictness=strictness, **shape)
    assert result.action is not None or result.actions[0].score < strictness
    assert decided(row, fits, strictness=0, **shape).action is not None


@given(ROWS, st.floats(0, 1), st.sampled_from([None, TREE]))
def test_a_closed_list_always_answers(row, fits, tree):
    assert decided(row, fits, closed=True, tree=tree).action is not None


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
        ([0.5, 0.05, 0.45], "RideBike", 0.5),  # It has nearly all of its own branch.
    ],
)
def test_a_parent_answers_when_its_children_are_too_close_to_call(row, answer, score):
    result = decided(row, tree=TREE)
    assert (result.action, result.answer_score) == (answer, pytest.approx(score))


def test_a_tree_climbs_to_what_is_probably_true_or_gives_no_answer():
    assert decided([0.7, 0.25, 0.05], fits=0.6, tree=TREE).action == "ride"
    assert decided([0.8, 0.15, 0.05], strictness=0.9, tree=TREE).action == "ride"
    assert decided([0.3, 0.25, 0.45], fits=0.8, tree=TREE).action is None


def test_a_listed_parent_has_its_childrens_score_and_gives_way_to_them():
    actions, scores = [*ACTIONS, Action("ride")], Scores(np.array([[0.7, 0.1, 0.1, 0.1]]))
    [result] = results_of(scores, actions, tree=TREE)
    assert (result.actions[0].name, result.actions[0].score) == ("ride", pytest.approx(0.9))
    assert (result.action, result.answer_score, result.lineage) == ("RideBike", 0.7, ("ride",))
    assert results_of(scores, actions, tree=TREE, multi=True)[0].present == ("RideBike",)


@pytest.mark.parametrize("options", [{"strictness": 1.5}, {"strictness": np.nan}])
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(GerundError):
        decided([1.0, 0, 0], **options)
