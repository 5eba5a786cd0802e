"""The store of corrections, and how they win over predictions."""

import random
from itertools import pairwise

import numpy as np
import pytest

from gerund.answering.correcting import Corrector
from gerund.answering.deciding import Rules
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.observations import Footage, Observations
from gerund.model.result import Segment
from gerund.recognizers.base import Scores

ASKED = frozenset({"reading", "cooking", "riding a bike"})


def said(action, start=None, end=None):
    return Annotation(action=action, start=start, end=end, content=b"photo", among=ASKED)


def pipeline(names, history, predicted, present=(), open=False):
    """It is 80% sure of each of `predicted`, where None is none of these."""
    chosen = np.array([[name == each for name in names] for each in predicted])
    own = np.array([[0.1 + 0.6 * (name in present) for name in names]])
    scores = Scores(np.where(chosen, 0.8, 0.2 / len(names)), chosen.any(axis=1) * 1.0, own)
    question = Question(tuple(map(Action, names)), lambda _: scores, open=open)
    return Pipeline({"": question}, Rules(multi=bool(present)), Corrector(history))


def photo(names, history, predicted, **options):
    seen = Observations.of(np.ones((1, 1)), contents=b"photo")
    return pipeline(names, history, [predicted], **options).photos(seen, 5)[0]


def video(history, stops, predicted):
    seen = Observations.of(
        np.eye(len(stops)), contents=b"photo", starts=[0, *stops[:-1]], stops=stops
    )
    return pipeline(sorted(ASKED), history, predicted).video(Footage(seen, stops[-1]), 5)


@pytest.mark.parametrize(
    ("history", "names", "predicted", "answer", "corrected"),
    [
        ([], ["reading", "cooking"], "cooking", "cooking", None),
        (["reading"], ["reading", "cooking"], "cooking", "reading", True),
        (["reading", "cooking"], ["reading", "cooking"], None, "cooking", True),
        (["reading", None], ["reading", "cooking"], "cooking", None, True),
        (["riding a bike"], ["RidingABike", "cooking"], "cooking", "RidingABike", True),
        (["reading"], ["sitting", "standing"], "sitting", "sitting", None),
        ([None], ["reading", "swimming"], "swimming", "swimming", None),
        ([None], ["sitting", "standing"], None, None, None),
        (["reading", None], ["reading", "swimming"], "swimming", "swimming", None),
    ],
)
def test_a_correction_answers_the_question_that_was_asked(
    history, names, predicted, answer, corrected
):
    result = photo(names, map(said, history), predicted)
    assert (result.action, result.corrected) == (answer, corrected)


def test_the_users_action_wins_over_the_built_in_vocabulary():
    assert photo(["cooking"], [said("my own")], "cooking", open=True).action == "my own"


def test_none_of_the_built_in_list_holds_when_that_list_gains_an_entry():
    assert photo([*ASKED, "dancing"], [said(None)], "dancing", open=True).action is None


@pytest.mark.parametrize(
    ("history", "present"),
    [
        (["reading"], ("reading", "cooking")),
        (["cooking"], ("cooking", "reading")),
        (["riding a bike"], ("riding a bike", "cooking")),
        (["riding a bike", "cooking"], ("cooking",)),
        ([None], ()),
    ],
)
def test_confirming_one_of_several_actions_leaves_the_others(history, present):
    result = photo(sorted(ASKED), map(said, history), "reading", present=["reading", "cooking"])
    assert result.present == present


def test_a_corrected_stretch_is_painted_over_the_timeline():
    result = video([said("cooking", 1, 5)], [4, 6], ["reading", None])
    assert result.action == "cooking"
    assert result.segments == (
        Segment(0, 1, "reading", pytest.approx(0.8)),
        Segment(1, 5, "cooking", 1.0),
        Segment(5, 6, None, pytest.approx(1)),
    )


@pytest.mark.parametrize("seed", range(20))
def test_each_moment_takes_the_latest_correction_over_it(seed):
    chance = random.Random(seed)
    choices = [*sorted(ASKED), None]
    history = [said(chance.choice(choices), *sorted(chance.sample(range(21), 2))) for _ in range(4)]
    segments = video(history, [20], ["reading"]).segments
    for before, after in pairwise(segments):
        assert before.end == after.start and before.action != after.action
    for second in range(20):
        over = ["reading", *(one.action for one in history if one.start <= second < one.end)]
        assert [one.action for one in segments if one.start <= second < one.end] == over[-1:]
