"""From frames' scores to segments, and from segments to measures."""

from itertools import pairwise, product

import numpy as np
import pytest
from conftest import results_of

from gerund.answering.deciding import Rules
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.answering.smoothing import best_path
from gerund.evaluation.timelines import Agreement
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Footage, Observations
from gerund.model.result import Segment
from gerund.model.spans import Span, shares
from gerund.recognizers.base import Scores

ACTIONS = (Action("Walking"), Action("waving"))


def video(track, end, scorer, actions, **rules):
    pipeline = Pipeline({"": Question(tuple(actions), scorer)}, Rules(**rules))
    return pipeline.video(Footage(track, end), 5)


def describe(walking, edges=None, scenes=None, fits=None, end=None, **rules):
    """A video with the given chance of walking in each stretch, one second each by default."""
    count = len(walking)
    edges = np.array(list(pairwise(range(count + 1))) if edges is None else edges, float)
    vectors = np.eye(8, dtype=np.float32)[[0] * count if scenes is None else scenes]
    track = Observations.of(vectors, starts=edges[:, 0], stops=edges[:, 1])
    probabilities = np.c_[walking, 1 - np.array(walking)]
    scores = Scores(probabilities, fits if fits is None else np.array(fits), probabilities)
    return video(track, end or edges[-1, 1], lambda _: scores, ACTIONS, **rules)


def outline(result):
    return [(segment.start, segment.end, segment.action) for segment in result.segments]


def test_doubtful_frames_do_not_flicker():
    result = describe([0.7, 0.45, 0.7, 0.4, 0.7, 0.45, 0.6])
    assert outline(result) == [(0, 7, "Walking")]
    assert result.segments[0].score == pytest.approx(4 / 7)


def test_a_short_clear_action_survives_in_a_long_one():
    result = describe([0.95] * 20 + [0.15] + [0.95] * 20)
    assert [segment.action for segment in result.segments] == ["Walking", "waving", "Walking"]
    assert outline(result)[1][:2] == pytest.approx((20.12, 20.88), abs=0.01)
    assert result.action == result.actions[0].name == "Walking"


def test_a_switch_lies_nearer_the_more_doubtful_frame_unless_there_is_a_cut():
    def switch(middle, **settings):
        return describe([0.95, 0.95, *middle, 0.05, 0.05], **settings).segments[0].end

    assert switch([0.9, 0.1]) == 3
    assert switch([0.51, 0.1]) == pytest.approx(2.5, abs=0.03)
    assert switch([0.9, 0.49]) == pytest.approx(3.5, abs=0.03)
    assert switch([0.9, 0.49], scenes=[0, 0, 0, 1, 1, 1]) == 3


def test_nothing_is_smoothed_across_a_cut():
    assert len(describe([0.9, 0.45, 0.9], scenes=[0, 1, 2]).segments) == 3


def test_an_empty_room_is_none_of_these_and_does_not_decide_the_answer():
    result = describe([0.99] * 8 + [0.1] * 2, fits=[0.05] * 8 + [0.9] * 2)
    assert outline(result) == [(0, 8, None), (8, 10, "waving")]
    assert result.segments[0].score == pytest.approx(0.95)
    assert result.action == "waving"


def test_a_doubtful_moment_in_the_middle_of_a_shot_is_not_none_of_these():
    result = describe([0.9, 0.9, 0.1, 0.9], fits=[0.9, 0.9, 0.35, 0.9])
    assert [segment.action for segment in result.segments] == ["Walking", "waving", "Walking"]
    assert result.action == "Walking"


def test_a_short_action_survives_in_an_empty_room():
    result = describe([0.9] * 5, fits=[0.05, 0.05, 0.8, 0.05, 0.05])
    assert outline(result) == [(0, 2, None), (2, 3, "Walking"), (3, 5, None)]


def test_strictness_decides_whether_a_poor_fit_is_answered():
    refused = describe([0.9, 0.9], fits=[0.2, 0.2])
    assert (refused.action, outline(refused)) == (None, [(0, 2, None)])
    assert refused.actions[0].name == "Walking"
    assert outline(describe([0.9, 0.9], fits=[0.2, 0.0], strictness=0)) == [(0, 2, "Walking")]


def test_several_actions_may_be_present_in_one_video():
    assert set(describe([0.9] * 9 + [0.1], multi=True).present) == {"Walking", "waving"}


def test_a_still_video_scores_as_its_photo_does_with_a_long_list():
    actions = [Action(f"action {number}") for number in range(200)]
    scores = Scores(np.full((1, 200), 1 / 200), np.ones(1), np.linspace(0.1, 0.9, 200)[None])
    track = Observations.of(np.eye(8, dtype=np.float32)[:1], stops=1)
    still = video(track, 1, lambda _: scores, actions, multi=True)
    assert still.actions[0].score == pytest.approx(
        results_of(scores, actions, multi=True)[0].actions[0].score
    )


def test_a_fade_joins_its_neighbour_and_a_long_black_stretch_is_none():
    result = describe([0.9, 0.9, 0.9], edges=[(0.5, 2), (2.5, 4), (9, 10)], end=15)
    assert outline(result) == [(0, 4, "Walking"), (4, 9, None), (9, 10, "Walking"), (10, 15, None)]
    assert outline(describe([0.9], edges=[(3, 4)])) == [(0, 3, None), (3, 4, "Walking")]


@pytest.mark.parametrize("seed", range(20))
def test_segments_always_cover_the_video_once(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 12))
    steps = np.c_[random.choice([0, 0, 0.5, 3], count), random.uniform(0.1, 3, count)]
    edges = steps.cumsum().reshape(-1, 2)
    end = edges[-1, 1] + random.choice([0, 0.5, 3])
    walking, fits = random.random((2, count))
    segments = describe(walking, edges, random.integers(0, 2, count), fits, end).segments
    assert (segments[0].start, segments[-1].end) == (0, end)
    assert all(a.end == b.start and a.action != b.action for a, b in pairwise(segments))
    assert all(s.start < s.end and 0 <= s.score <= 1 for s in segments)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_path_is_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    evidence, costs = random.normal(size=(5, 3)), 2 * random.random(4)

    def worth(path):
        return evidence[range(5), path].sum() - costs @ (np.diff(path) != 0)

    assert tuple(best_path(evidence, costs)) == max(product(range(3), repeat=5), key=worth)


def test_frame_accuracy_accepts_any_true_label_and_skips_unlabelled_time():
    agreement = Agreement(ACTIONS)
    agreement.add_segments(
        [Segment(0, 3, "Walking", 1), Segment(3, 5, None, 1), Segment(5, 20, "waving", 1)],
        [Span(0, 4, 0), Span(2, 10, 1)],
    )
    assert agreement.right_seconds == 3 + 5
    assert agreement.overlaps == [3 / 4, 5 / 8]
    assert agreement.segment_f1(50) == 1


def test_a_broken_up_segment_is_found_once_and_its_other_parts_count_against_it():
    agreement = Agreement(ACTIONS)
    parts = [(0, 4, "Walking"), (4, 5, "waving"), (5, 10, "Walking")]
    agreement.add_segments([Segment(*part, 1) for part in parts], [Span(0, 6, 0), Span(6, 10, 0)])
    assert agreement.overlaps == [0.5]
    assert agreement.segment_f1(25) == 2 * 1 / (3 + 1)


def test_overlapping_labels_share_a_stretch():
    frames = Observations.of(unit(np.ones((3, 2))), starts=[0, 2, 6], stops=[2, 4, 8])
    found = shares(frames, [Span(0, 3, 0), Span(1, 7, 1)], 2)
    assert found.tolist() == [[0.75, 0.25], [0.25, 0.75], [0, 0.5]]
