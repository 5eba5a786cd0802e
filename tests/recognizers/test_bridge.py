"""From movement to names."""

import numpy as np
import pytest

from gerund.media.movement import WIDTH, Movement
from gerund.model.actions import Action
from gerund.model.observations import Observations
from gerund.recognizers.base import Scores
from gerund.recognizers.movement.priors import over_time
from gerund.recognizers.movement.traits import TRAITS, traits_of
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

STILL = Movement(*np.zeros(WIDTH))
UPRIGHT = STILL._replace(area=0.05, speed=0.02, height=0.2, width=0.06)
RUNNING = UPRIGHT._replace(speed=0.4, right=0.2, camera=0.5)
FALLING = UPRIGHT._replace(speed=0.35, down=0.25, fastest_drop=0.4, height=0.12, width=0.12)
RISING = UPRIGHT._replace(speed=0.25, down=-0.25, fastest_rise=0.3)


def track(*movement, scenes=None):
    """A second for each."""
    starts = np.arange(len(movement))
    vectors = np.eye(4, dtype=np.float32)[scenes or [0] * len(movement)]
    return Observations.of(vectors, starts=starts, stops=starts + 1, movement=np.float32(movement))


def answers(names, seen, encoder=None, chances=None):
    """When the frames alone say nothing."""
    actions = tuple(Action(name) for name in names)
    meanings = encoder and ZeroShotRecognizer(actions).scorer(actions, encoder).meanings
    scores = Scores(np.tile(chances or [1 / len(names)] * len(names), (len(seen), 1)))
    found = over_time(scores, seen, actions, meanings=meanings).probabilities
    assert found.sum(axis=1) == pytest.approx(1)
    return [names[place] for place in found.argmax(axis=1)]


@pytest.mark.parametrize(
    "names",
    [("standing", "falling", "lying down"), ("staying put", "keeling over", "sprawled on the rug")],
)
def test_a_fall_is_brief_and_lying_lasts_until_the_person_rises(encoder, names):
    seen = track(UPRIGHT, FALLING, STILL, STILL, STILL, RISING, UPRIGHT)
    found = answers(names, seen, encoder)
    assert found[:5] + found[6:] == [names[place] for place in (0, 1, 2, 2, 2, 0)]


@pytest.mark.parametrize("with_text", [False, True])
def test_pace_tells_running_from_reading(encoder, with_text):
    found = answers(["reading", "running"], track(UPRIGHT, RUNNING), encoder if with_text else None)
    assert found == ["reading", "running"]


def test_a_name_in_another_language_has_its_traits(encoder):
    actions = (Action("correr"), Action("dormir"))
    running, sleeping = traits_of(
        actions, ZeroShotRecognizer(actions).scorer(actions, encoder).meanings
    )
    assert (running - sleeping)[TRAITS.index("pace")] > 0.4


def test_a_slide_keeps_its_photo_s_scores_and_a_cut_ends_what_went_before():
    actions = (Action("running"), Action("lying down"))
    scores = Scores(np.tile([0.6, 0.4], (3, 1)), np.full(3, 0.3))
    found = over_time(scores, track(FALLING, STILL, STILL, scenes=[0, 0, 1]), actions)
    assert found.probabilities[1, 1] > 0.9
    assert found.probabilities[2] == pytest.approx([0.6, 0.4])
    assert found.fits[2] == pytest.approx(0.3)


def test_a_plain_sight_outweighs_movement():
    found = answers(["reading", "running"], track(RUNNING), chances=[0.9999, 0.0001])
    assert found == ["reading"]


@pytest.mark.parametrize(("turn", "expected"), [(0.0, "sleeping"), (0.25, "running")])
def test_without_stored_movement_a_changing_vector_favours_verbs_of_motion(turn, expected):
    angles, starts = turn * np.arange(4), np.arange(4.0)
    seen = Observations.of(np.c_[np.cos(angles), np.sin(angles)], starts=starts, stops=starts + 1)
    assert answers(["sleeping", "running"], seen, chances=[0.6, 0.4])[1:3] == [expected] * 2
