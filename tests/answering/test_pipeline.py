"""Properties of the whole pipeline, on random scores."""

from dataclasses import replace

import numpy as np
import pytest

from gerund.answering.correcting import Corrector
from gerund.answering.deciding import Rules
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.arrays import unit
from gerund.model.observations import Footage, Observations
from gerund.model.odds import sigmoid, softmax
from gerund.model.people import People, Track
from gerund.model.trees import Node
from gerund.recognizers.base import Scores

GROUPS = {"posture": ["sit", "stand", "lie"], "task": ["read", "write"]}
TREE = Node("all", children=(Node("upright", children=(Node("sit"), Node("stand"))), Node("lie")))
LEFT, RIGHT = (0, 0, 0.4, 1), (0.6, 0, 1, 1)


def make_pipeline(random, multi=False):
    def question(group, names):
        weights = 3 * random.normal(size=(6, 2 * len(names) + 1))

        def score(seen):
            choice, own, fit = np.split(seen.vectors @ weights, [len(names), -1], axis=1)
            return Scores(softmax(choice), sigmoid(fit[:, 0] + 1), sigmoid(own))

        return Question(tuple(Action(name, group=group) for name in names), score, TREE)

    return Pipeline({group: question(group, x) for group, x in GROUPS.items()}, Rules(multi=multi))


def make_video(random, boxes=(LEFT, RIGHT)):
    def track(subject):
        edges = np.c_[random.choice([0, 0, 0, 2], 8), random.uniform(0.2, 2, 8)].cumsum()
        vectors = unit(random.normal(size=(8, 6)))
        times = {"starts": edges[::2].round(2), "stops": edges[1::2].round(2)}
        return Observations.of(vectors, contents=b"v", subjects=subject, **times)

    scene, *each = map(track, range(3))
    tracks = [Track(n, np.array([0.0, 40]), np.array([box] * 2)) for n, box in enumerate(boxes, 1)]
    return Footage(scene, 40, None, b"v"), People(tuple(tracks), Observations.joined(each))


def said(action, group, start=None, end=None, **about):
    among = frozenset(GROUPS[group])
    return Annotation(action=action, start=start, end=end, among=among, **about)


def story(result):
    """Every answer in a result, without the scores."""
    return [
        (x.action, set(x.present or ()), [(s.start, s.end, s.action) for s in x.segments or ()])
        for subject in (result, *(result.people or ()))
        for x in subject.groups.values()
    ]


@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_confirming_a_segment_changes_no_answer(seed, multi):
    random = np.random.default_rng(seed)
    pipeline, (footage, people) = make_pipeline(random, multi), make_video(random)
    before, confirmed = pipeline.video(footage, 5, people), []
    for subject, box in zip((before, *before.people), (None, LEFT, RIGHT), strict=True):
        for group, answer in subject.groups.items():
            part = answer.segments[random.integers(len(answer.segments))]
            confirmed.append(said(part.action, group, part.start, part.end, content=b"v", box=box))
            after = replace(pipeline, corrector=Corrector(confirmed)).video(footage, 5, people)
            assert story(after) == story(before)
    assert all(x.corrected for person in after.people for x in person.groups.values())


@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_confirming_a_photo_changes_no_answer(seed, multi):
    random = np.random.default_rng(seed)
    pipeline, contents = make_pipeline(random, multi), [bytes([n, 0]) for n in range(20)]
    seen = Observations.of(unit(random.normal(size=(20, 6))), contents=contents)
    before = pipeline.photos(seen, 5)
    confirmed = [
        said(result.groups["posture"].action, "posture", content=content)
        for result, content in zip(before[::2], contents[::2], strict=True)
    ]
    after = replace(pipeline, corrector=Corrector(confirmed)).photos(seen, 5)
    assert list(map(story, after)) == list(map(story, before))
    assert [x.corrected for x in after] == [True, None] * 10
    assert not any(x.groups["task"].corrected for x in after)


@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_a_video_tells_one_story(seed, multi):
    random = np.random.default_rng(seed)
    footage, people = make_video(random)
    result = make_pipeline(random, multi).video(footage, 5, people)
    assert replace(result, groups=None, people=None) == result.groups["posture"]
    for action, present, segments in story(result):
        named = {name for _, _, name in segments} - {None}
        assert action in (named or {None})
        assert not multi or named <= present


@pytest.mark.parametrize("seed", range(10))
def test_a_still_video_gets_its_photos_answer(seed):
    random = np.random.default_rng(seed)
    pipeline, vector = make_pipeline(random), unit(random.normal(size=(1, 6)))
    [photo] = pipeline.photos(Observations.of(vector), 5)
    video = pipeline.video(Footage(Observations.of(vector, stops=3), 3), 5)
    for group, answer in photo.groups.items():
        assert (video.groups[group].action, video.groups[group].lineage) == (
            answer.action,
            answer.lineage,
        )
        assert video.groups[group].scores == pytest.approx(answer.scores, abs=1e-6)


def test_a_persons_correction_follows_their_box_when_the_numbers_change():
    correction = said("lie", "posture", 0, 40, content=b"v", person=1, box=LEFT, time=3)
    for boxes, corrected in (((LEFT, RIGHT), [True, None]), ((RIGHT, LEFT), [None, True])):
        random = np.random.default_rng(0)
        pipeline = replace(make_pipeline(random), corrector=Corrector([correction]))
        footage, people = make_video(random, boxes)
        result = pipeline.video(footage, 5, people)
        assert [person.corrected for person in result.people] == corrected
        assert not result.corrected
