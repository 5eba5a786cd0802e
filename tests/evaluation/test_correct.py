"""Labels that become corrections."""

import pytest
from evaluation.conftest import LEFT, RIGHT
from people.figures import BlockDetector

COLOURS = "red, green, blue"
ALWAYS = {"strictness": 0}


def timeline(result):
    return [(x.action, round(x.start, 3), round(x.end, 3)) for x in result.segments]


def test_a_short_label_or_a_point_shows_inside_a_long_one(engine):
    rows = [("a.mp4", "blue", 2, 3), ("a.mp4", "green", 0, 10), ("a.mp4", "red", 7, 7)]
    engine.correct([*rows, ("a.mp4", "green", 5, 5)])
    assert timeline(engine.tag("a.mp4", COLOURS)[0]) == [
        ("green", 0, 2),
        ("blue", 2, 3),
        ("green", 3, 6.5),
        ("red", 6.5, 7.5),
        ("green", 7.5, 10),
    ]


def test_none_of_one_group_leaves_the_others(engine, table):
    listed = "hue: red, blue; coat: blue coat, red coat"
    engine.correct(table("path,action,group", ("red.png", "none", "coat")), listed)
    (result,) = engine.tag("red.png", listed, **ALWAYS)
    assert [group.action for group in result.groups.values()] == ["red", None]


def test_a_videos_only_subject_is_the_whole_picture(engine, table):
    engine.correct(table("path,action,start,end,subject", ("a.mp4", "green", 0, 10, "Ada")))
    assert timeline(engine.tag("a.mp4", COLOURS)[0]) == [("green", 0, 10)]


@pytest.mark.parametrize("file", ["pair.png", "pair.mp4"])
def test_a_persons_correction_follows_their_box_and_not_their_number(engine, table, file):
    found = {"people": True, "detector": BlockDetector()}
    blue = next(x for x in engine.tag(file, COLOURS, **found)[0].people if x.action == "blue")
    engine.correct(table("path,action,person", (file, "green", blue.person)), **found)
    rows = [(file, 7, *RIGHT), (file, blue.person, *LEFT)]
    boxes = table("path,person,left,top,right,bottom", *rows, name="boxes.csv")
    (result,) = engine.tag(file, COLOURS, boxes=boxes, **ALWAYS)
    assert {x.person: x.action for x in result.people} == {7: "green", blue.person: "red"}
    assert not result.corrected


def test_eval_measures_gerund_and_not_the_corrections(engine):
    labels = {"red.png": "blue", "blue.png": "red"}
    engine.correct(labels)
    assert engine.tag("red.png", COLOURS)[0].action == "blue"
    assert engine.evaluate(labels)["top1"] == 0


def test_an_exported_table_reads_back_as_it_was(engine):
    listed = "hue: red, blue; coat: blue coat, red coat"
    files, options = (
        ["a.mp4", "pair.mp4", "pair.png"],
        {"people": True, "detector": BlockDetector()},
    )
    engine.export(files, "csv", "answers.csv", listed, **options)
    figures = engine.evaluate("answers.csv", listed, **options).figures
    assert [group["frame_accuracy"] for group in figures["groups"].values()] == pytest.approx(
        [1, 1]
    )
    assert (figures["photo_figures"]["precision"], figures["photo_figures"]["photos"]) == (1, 3)
    assert figures["people_missed"] == 0


@pytest.mark.parametrize("others", [{}, {"blue.png": "green"}])
@pytest.mark.parametrize("multi", [False, True])
def test_none_with_no_list_overrules_the_built_in_list_and_no_other(engine, others, multi):
    engine.correct({"red.png": "none", **others})
    (result,) = engine.tag("red.png", multi=multi, **ALWAYS)
    assert (result.action, result.corrected, bool(result.present)) == (None, True, False)
    assert engine.tag("red.png", "sitting, running", **ALWAYS)[0].action
