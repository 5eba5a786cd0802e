from importlib.util import find_spec

import numpy as np
import pytest
from conftest import need
from people.figures import BLUE, GREEN, NAMES, RED, at, drawn, filmed

import gerund
from gerund.errors import GerundError

LEFT, RIGHT = (0.1, 0.25, 0.3, 0.75), (0.6, 0.25, 0.8, 0.75)
PAIR = drawn((GREEN, LEFT), (BLUE, RIGHT))


@pytest.fixture
def tag(fake_encoder):
    def said(sources, boxes):
        results = gerund.tag(sources, NAMES, boxes=boxes, encoder=fake_encoder, strictness=0)
        return [[(x.person, x.action, x.box) for x in result.people] for result in results]

    return said


@pytest.fixture
def pair(tmp_path):
    PAIR.save(path := tmp_path / "pair.png")
    return path


@pytest.fixture(scope="module")
def detections():
    need(find_spec("supervision"), "needs the 'test' extra")
    from supervision import Detections

    def made(*boxes, **columns):
        return Detections(np.reshape(boxes, (-1, 4)) * (PAIR.size * 2), **columns)

    return made


def test_every_way_to_give_boxes_gives_the_same(pair, tag, detections):
    rows = [
        dict(zip(["path", "left", "top", "right", "bottom"], [str(pair), *box], strict=True))
        for box in (RIGHT, LEFT)
    ]
    lines = [",".join(map(str, line)) for line in (rows[0], rows[0].values(), rows[1].values())]
    (table := pair.with_name("boxes.csv")).write_text("\n".join(lines))
    values = [[RIGHT, LEFT], np.array([RIGHT, LEFT]), detections(RIGHT, LEFT)]
    expected = [[(1, "blue", RIGHT), (2, "green", LEFT)]]
    for boxes in (table, rows, iter(rows), *values, *({pair: value} for value in values)):
        assert tag(pair, boxes) == expected
    for boxes in (*values, *([value] for value in values)):
        assert tag(PAIR, boxes) == tag(np.asarray(PAIR), boxes) == expected


def test_boxes_go_with_pictures_in_order_and_none_is_nobody(tag, detections):
    said = tag([PAIR] * 4, [[LEFT], [], detections(), np.array([RIGHT])])
    assert said == [[(1, "green", LEFT)], [], [], [(1, "blue", RIGHT)]]


def test_other_boxes_for_one_photo_are_not_answered_from_the_library(pair, tag):
    assert [tag(pair, [box])[0][0][1] for box in (LEFT, RIGHT, LEFT)] == ["green", "blue", "green"]


def test_detections_keep_their_people_and_their_track_numbers(pair, tag, detections):
    classes = {"class_name": np.array(["dog", "person"])}
    boxes = detections(LEFT, RIGHT, tracker_id=np.array([4, 9]), data=classes)
    assert tag(pair, boxes) == [[(9, "blue", RIGHT)]]


def test_a_video_takes_detections_by_time(tmp_path, fake_encoder, detections):
    video = filmed(tmp_path / "a.mp4", 2, lambda _: [(RED, at(0.1)), (BLUE, at(0.7))])
    boxes = {time: detections(at(0.7), at(0.1), tracker_id=np.array([5, 2])) for time in (0, 1.9)}
    (result,) = gerund.tag(video, NAMES, boxes=boxes, encoder=fake_encoder, strictness=0)
    assert [(x.person, x.action) for x in result.people] == [(5, "blue"), (2, "red")]
    with pytest.raises(GerundError, match="names no person"):
        gerund.tag(video, NAMES, boxes={0: [LEFT, RIGHT]}, encoder=fake_encoder)


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        ([LEFT, (16, 24, 48, 72)], "box 2.*not as pixels"),
        ([(0.5, 0.2, 0.4, 0.9)], "box 1"),
        ([(0.1, 0.2, np.nan, 0.9)], "box 1"),
        ([(0.1, 0.2, 0.3)], "not rows of left, top, right and bottom"),
        ([[LEFT], [RIGHT]], "2 items, for 1 file"),
        ({"no such.png": [LEFT]}, "not a file"),
        ({2.5: [LEFT]}, "is a photo, but its box has a time"),
        (7, "not rows of"),
    ],
)
def test_bad_boxes_are_refused_with_their_cause(pair, tag, boxes, cause):
    with pytest.raises(GerundError, match=cause):
        tag(pair, boxes)
