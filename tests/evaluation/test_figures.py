"""`eval` of photos, video, groups and people, with an encoder that sees colours."""

import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from evaluation.conftest import LEFT, RIGHT
from hypothesis import given
from hypothesis import strategies as st
from people.figures import BlockDetector
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from gerund import GerundError
from gerund.evaluation.comparing import Comparison
from gerund.evaluation.timelines import Agreement
from gerund.model.actions import Action
from gerund.model.spans import Span

COLOURS = "red, green, blue"
TIMED = "path,action,start,end"
BOXED = "path,action,left,top,right,bottom"
ALWAYS = {"strictness": 0}


def near(value):
    return pytest.approx(value, abs=0.03)


def test_video_figures_are_those_of_the_timeline_that_tag_gives(engine, table):
    rows = [("a.mp4", "red", 0, 6), ("a.mp4", "blue", 6, 10), ("b.mp4", "green", 0, 3)]
    figures = engine.evaluate(table(TIMED, *rows), COLOURS, **ALWAYS).figures
    timelines = {x.path: x.segments for x in engine.tag(["a.mp4", "b.mp4"], COLOURS, **ALWAYS)}
    true, said = zip(
        *(
            (action, next(x.action for x in timelines[path] if x.start <= time < x.end))
            for path, action, start, end in rows
            for time in np.arange(start + 0.0005, end, 0.001)
        ),
        strict=True,
    )
    assert figures["frame_accuracy"] == near(10 / 13)
    assert figures["kappa"] == pytest.approx(cohen_kappa_score(true, said), abs=1e-3)
    matrix = figures["confusion_matrix"]
    expected = confusion_matrix(true, said, labels=matrix["actions"]) / 1000
    assert np.array(matrix["seconds"]) == pytest.approx(expected, abs=2e-3)
    red = figures["per_action"][0]
    assert (red["recall"], red["precision"]) == (near(4 / 6), near(4 / 5))
    assert red["unjudged_seconds"] == near(3)
    # A draw holds either video twice, or both.
    assert figures["frame_accuracy_interval"] == [near(2 / 3), near(0.8)]
    json.dumps(figures, allow_nan=False)


STEPS = st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 2)), min_size=1, max_size=12)


@given(st.lists(STEPS, min_size=1, max_size=3))
def test_kappa_over_time_is_kappa_over_its_moments(videos):
    comparisons = [
        Comparison(
            *([Span(t, t + 1, x) for t, x in enumerate(side)] for side in zip(*steps, strict=True)),
            actions=3,
            path=Path(str(number)),
        )
        for number, steps in enumerate(videos)
    ]
    figures = Agreement([Action(name) for name in "abc"], comparisons).measures()
    first, second = np.concatenate(videos).T
    assert figures["frame_accuracy"] == pytest.approx(np.mean(first == second))
    if len({*first, *second}) > 1:
        assert figures["kappa"] == pytest.approx(cohen_kappa_score(first, second))


def test_one_video_has_no_interval_and_point_events_take_no_time(engine, table):
    rows = [("a.mp4", "red", 0, 4), ("a.mp4", "blue", 7, 7), ("a.mp4", "green", 2, 2)]
    figures = engine.evaluate(table(TIMED, *rows), COLOURS, **ALWAYS).figures
    assert (figures["labelled_seconds"], figures["frame_accuracy"]) == (4, near(1))
    assert (figures["point_events"], figures["point_recall"]) == (2, 0.5)
    assert figures["frame_accuracy_interval"] == [None, None]


def test_a_label_that_the_list_lacks_is_none_of_these_in_photos_and_video(engine, table, caplog):
    rows = [("a.mp4", "red", 0, 4), ("a.mp4", "violet", 4, 10)]
    rows += [("red.png", "red", "", ""), ("blue.png", "violet", "", "")]
    figures = engine.evaluate(table(TIMED, *rows), COLOURS, **ALWAYS).figures
    assert 'counted as none of these: "violet"' in caplog.text
    assert (figures["frame_accuracy"], figures["top1"]) == (near(0.4), near(1))
    assert figures["confusions"][0]["action"] == "none of these"
    photos = figures["photo_figures"]
    assert (photos["negatives"], photos["precision"], photos["top1"]) == (1, 0.5, 1)


def test_each_group_is_judged_on_its_own_labels(engine, table):
    listed = "hue: red, blue; coat: blue coat, red coat"
    rows = [("a.mp4", "red", 0, 4), ("a.mp4", "blue", 4, 10), ("a.mp4", "blue coat", 2, 6)]
    rows += [("b.mp4", "red", 2, 6)]
    figures = engine.evaluate(table(TIMED, *rows), listed, **ALWAYS).figures
    hue, coat = figures.pop("groups").values()
    assert figures == hue
    assert (hue["frame_accuracy"], coat["frame_accuracy"]) == (near(1), near(0.5))
    assert (coat["labelled_seconds"], coat["videos"]) == (4, 1)
    assert sum(row["unjudged_seconds"] for row in coat["per_action"]) == near(6 + 6)

    rows = [("red.png", "red", "hue"), ("blue.png", "blue", "hue")]
    rows += [("red.png", "blue coat", "coat"), ("green.png", "red coat", "coat")]
    hue, coat = engine.evaluate(table("path,action,group", *rows))["groups"].values()
    assert (hue["photos"], hue["top1"], coat["photos"]) == (2, 1, 2)
    assert coat["per_action"][0]["recall"] == 0


def test_two_subjects_are_not_merged(engine, table, caplog):
    rows = [("a.mp4", "red", 0, 4, "Ada"), ("a.mp4", "green", 0, 4, "Ben")]
    labels = table(f"{TIMED},subject", *rows)
    figures = engine.evaluate(labels, **ALWAYS).figures
    assert "several subjects" in caplog.text
    assert figures["frame_accuracy"] == near(0.5)
    people = {row["person"]: row["frame_accuracy"] for row in figures["per_person"]}
    assert people == {"Ada": near(1), "Ben": near(0)}
    rows = [("pair.mp4", *row[1:]) for row in rows]
    with pytest.raises(GerundError, match='which person is "Ada"'):
        engine.evaluate(table(f"{TIMED},subject", *rows), people=True, detector=BlockDetector())


def test_subjects_are_matched_to_given_tracks_by_name(engine, table):
    rows = [("pair.mp4", "Ben", *RIGHT), ("pair.mp4", "Ada", *LEFT)]
    boxes = table("path,person,left,top,right,bottom", *rows, name="boxes.csv")
    rows = [("pair.mp4", x, 0, 6, who) for x, who in zip(COLOURS.split(", "), "ACB", strict=True)]
    names = {"A": "Ada", "B": "Ben", "C": "Cy"}
    labels = table(f"{TIMED},subject", *((*row[:4], names[row[4]]) for row in rows))
    figures = engine.evaluate(labels, boxes=boxes, **ALWAYS).figures
    people = {row["person"]: row["frame_accuracy"] for row in figures["per_person"]}
    assert people == {"Ada": 1, "Ben": 1, "Cy": 0}
    assert (figures["people_missed"], figures["frame_accuracy"]) == (1, near(2 / 3))


@pytest.mark.parametrize("file", ["pair.png", "pair.mp4"])
@pytest.mark.parametrize("detect", [False, True])
def test_labels_with_boxes_are_about_the_people_in_them(engine, table, file, detect):
    labels = table(BOXED, (file, "blue", *RIGHT), (file, "red", *LEFT))
    options = {"people": True, "detector": BlockDetector()} if detect else {}
    figures = engine.evaluate(labels, COLOURS, **options, **ALWAYS).figures
    assert (figures["top1"], figures["kappa"], figures["people_missed"]) == (1, 1, 0)
    recognizer = engine.learn(labels, **options).recognizer
    assert engine.evaluate(labels, recognizer=recognizer, **options)["top1"] == 1


def test_a_person_whom_the_detector_misses_counts_as_wrong(engine, table):
    labels = table(BOXED, ("pair.png", "blue", *RIGHT), ("pair.png", "red", 0.4, 0, 0.5, 0.2))
    figures = engine.evaluate(labels, COLOURS, people=True, detector=BlockDetector()).figures
    assert (figures["top1"], figures["top5"], figures["people_missed"]) == (0.5, 0.5, 1)


def test_the_report_marks_the_person_of_a_mistake(engine, table):
    engine.evaluate(table(BOXED, ("pair.png", "blue", *LEFT)), COLOURS, report="report.html")
    assert "inset:10.0% 65.0% 10.0% 5.0%" in Path("report.html").read_text("utf-8")


def test_with_people_a_label_of_nobody_is_about_the_largest(engine):
    options = {"people": True, "detector": BlockDetector()}
    assert engine.evaluate({"pair.png": "red"}, "blue, red", **options)["top1"] == 1


def test_labels_in_memory_are_evaluated_and_learned(engine, table):
    labels = table("path,action", ("red.png", "red"), ("blue.png", "green"))
    frame = pandas.read_csv(labels)
    assert engine.evaluate(frame).figures == engine.evaluate(labels).figures
    answers = engine.tag(frame, "red, blue", **ALWAYS)
    assert [result.path for result in answers] == list(frame.path)
    assert engine.evaluate(frame, against=answers)["agreement"] == 0.5
    learned = engine.learn({"warm": ["red.png"], "cold": ["blue.png"]})
    assert engine.tag("blue.png", recognizer=learned.recognizer, **ALWAYS)[0].action == "cold"


@pytest.mark.parametrize(
    ("taught", "other"),
    [
        ({"red.png": "red", "blue.png": "blue"}, {"pair.png": "red"}),
        ([("a.mp4", "red", 0, 4), ("a.mp4", "blue", 4, 10)], [("b.mp4", "red", 2, 6)]),
    ],
)
def test_a_recognizers_own_examples_are_pointed_out(engine, caplog, taught, other):
    engine.learn(taught, "mine.gerund")
    engine.evaluate(other, recognizer="mine.gerund")
    assert "figures are too high" not in caplog.text
    engine.evaluate(taught, recognizer="mine.gerund")
    assert "figures are too high" in caplog.text


def test_a_boris_clock_is_set_by_the_videos_real_lengths(engine, table):
    rows = [("one", "green", 0, 2, "b.mp4"), ("one", "red", 2, 10, "b.mp4")]
    rows += [("one", "blue", 10, 16, "a.mp4")]
    labels = table("Observation id,Behavior,Start (s),Stop (s),Media file name", *rows)
    figures = engine.evaluate(labels, **ALWAYS).figures
    assert (figures["frame_accuracy"], figures["labelled_seconds"]) == (near(1), near(16))


def test_options_that_cannot_apply_are_refused(engine, table):
    labels = table(TIMED, ("a.mp4", "red", 0, 4))
    with pytest.raises(GerundError, match="--multi"):
        engine.evaluate(labels, multi=True)
    for option in ({"people": True}, {"strictness": 0}, {"recognizer": "x"}, {"negatives": "x"}):
        with pytest.raises(GerundError, match=f"Leave out --{next(iter(option))}"):
            engine.evaluate(labels, against=labels, **option)


def test_the_report_draws_both_timelines_and_keeps_names_as_text(engine, table):
    rows = [("a.mp4", "<b>red", 0, 4, "<u>Ada"), ("a.mp4", "blue", 4, 10, "<u>Ada")]
    engine.evaluate(table(f"{TIMED},person", *rows, ("red.png", "blue")), report="report.html")
    page = Path("report.html").read_text("utf-8")
    assert page.count('class="lane"') == 2
    assert page.count("data:image/jpeg") >= 8
    assert "<b>red" not in page and "<u>" not in page and "&lt;u&gt;Ada" in page
