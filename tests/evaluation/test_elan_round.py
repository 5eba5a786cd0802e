"""Export to ELAN, edit with pympi, correct, and export again."""

import shutil
from functools import partial
from itertools import pairwise
from pathlib import Path

import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from people.figures import BlockDetector

GROUPS = {"hue": ["red", "green", "blue"], "coat": ["red coat", "blue coat"]}
PEOPLE = {"people": True, "strictness": 0}


def coding(file):
    eaf = pympi.Eaf(file)
    aligned = eaf.get_tier_ids_for_linguistic_type("action")
    return {tier: sorted(eaf.get_annotation_data_for_tier(tier)) for tier in aligned}


def edit(file, tiers):
    eaf = pympi.Eaf(file)
    for tier, annotations in tiers.items():
        for name in (*eaf.get_child_tiers_for(tier), tier):
            eaf.remove_all_annotations_from_tier(name)
        for annotation in annotations:
            eaf.add_annotation(tier, *annotation)
    eaf.to_file(file)


@st.composite
def timelines(draw, names):
    """Annotations with blanks between some, and no two of one action that touch."""
    cuts = sorted({0, 6000, *draw(st.sets(st.integers(1, 5999), max_size=4))})
    annotations, name = [], None
    for start, end in pairwise(cuts):
        name = draw(st.sampled_from([x for x in (None, *names) if x != name or x is None]))
        annotations += [(start, end, name)] if name else []
    return annotations


EDITS = st.fixed_dictionaries(
    {},
    optional={
        group + whom: timelines(names)
        for group, names in GROUPS.items()
        for whom in ("", "@1", "@2")
    },
)


@settings(max_examples=15)
@given(EDITS)
def test_edits_come_back_to_the_millisecond_for_each_group_and_person(engine, edits):
    """Each round starts from the corrections of the last, as a coder's second pass does."""

    def export():
        options = PEOPLE | {"detector": BlockDetector(), "overwrite": True}
        engine.export("pair.mp4", "elan", "pair.eaf", GROUPS, **options)
        return coding("pair.eaf")

    before = export()
    assert len(before) == 6
    edit("pair.eaf", edits)
    engine.correct("pair.eaf")
    if any((before | edits).values()):
        assert export() == before | edits


def test_an_actions_last_annotation_stays_deleted(engine):
    engine.export("a.mp4", "elan", "study", GROUPS["hue"])
    (red, _) = coding("study/a.eaf")["action"]
    edit("study/a.eaf", {"action": [(123, red[1] - 457, "red")]})
    engine.correct("study")
    (video,) = engine.tag("a.mp4", GROUPS["hue"])
    assert [(x.start, x.action) for x in video.segments] == [
        (0, None),
        (0.123, "red"),
        (pytest.approx((red[1] - 457) / 1000), None),
    ]


def test_an_action_that_the_coder_adds_overrules_and_shows_once_listed(engine, caplog):
    engine.export("a.mp4", "elan", "a.eaf", GROUPS["hue"])
    edit("a.eaf", {"action": [(0, 2000, "red"), (2000, 10_000, "violet")]})
    engine.correct("a.eaf")
    assert '"violet"' in caplog.text
    for added, answer in (([], None), (["violet"], "violet")):
        (video,) = engine.tag("a.mp4", GROUPS["hue"] + added)
        assert [x.action for x in video.segments] == ["red", answer]


def test_a_study_that_moved_is_evaluated_and_learned_from(engine):
    found = {"people": True, "detector": BlockDetector()}
    Path("old/videos").mkdir(parents=True)
    shutil.move("pair.mp4", "old/videos/my pair.mp4")
    engine.export("old/videos", "elan", "old/study", GROUPS, **found, strictness=0)
    shutil.move("old", "new")
    recognizer = engine.learn("new/study", **found).recognizer
    assert {action.name for action in recognizer.actions} == {*GROUPS["hue"], *GROUPS["coat"]}
    figures = engine.evaluate("new/study", **found, strictness=0).figures
    for group in figures["groups"].values():
        assert [row["person"] for row in group["per_person"]] == [None, 1, 2]
        assert (group["frame_accuracy"], group["confusions"]) == (1, [])


def test_blank_time_in_a_file_from_before_groups_is_none_of_these(engine):
    eaf = pympi.Eaf(author="Gerund")
    eaf.add_linked_file("a.mp4", mimetype="video/mp4")
    eaf.add_tier("action")
    eaf.add_annotation("action", 1000, 2000, "red")
    eaf.to_file("old.eaf")
    engine.correct("old.eaf", GROUPS["hue"])
    (video,) = engine.tag("a.mp4", GROUPS["hue"])
    assert [(x.end, x.action) for x in video.segments] == [(1, None), (2, "red"), (10, None)]


def test_a_tier_with_no_listed_action_is_left_out(engine, caplog):
    eaf = pympi.Eaf()
    for tier, annotation in {"colour": (0, 3000, "red"), "speech": (2000, 9000, "hello")}.items():
        eaf.add_tier(tier)
        eaf.add_annotation(tier, *annotation)
    eaf.to_file("a.eaf")
    assert engine.evaluate("a.eaf", GROUPS["hue"])["labelled_seconds"] == 3
    assert 'left out: "speech"' in caplog.text


def test_overwriting_keeps_a_coders_edits_aside(engine):
    export = partial(engine.export, "a.mp4", "elan", "coded", GROUPS, overwrite=True, strictness=0)
    (file,) = export().files
    export()
    assert list(file.parent.iterdir()) == [file]
    for end in (1000, 2000):
        edit(file, {"hue": [(0, end, "green")]})
        export()
    kept = [coding(x)["hue"] for x in sorted(file.parent.glob("*.edited-*"))]
    assert kept == [[(0, 1000, "green")], [(0, 2000, "green")]]


def test_a_coders_spelling_gives_way_to_the_lists(engine):
    (file,) = engine.export("a.mp4", "elan", "coded", GROUPS, strictness=0).files
    edit(file, {"coat": [(0, 4000, "Red_Coat")]})
    assert {x.name for x in engine.learn(file).recognizer.actions} >= set(GROUPS["coat"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_coder_without_groups_is_compared_with_one_who_has_them(engine, order):
    engine.export("a.mp4", "elan", "coded", GROUPS, strictness=0)
    edit("coded/a.eaf", {"hue": [(0, 10_000, "red")], "coat": [(0, 10_000, "red coat")]})
    rows = [("a.mp4", "Red", 0, 10), ("a.mp4", "red coat", 0, 5), ("a.mp4", "blue coat", 5, 10)]
    first, second = [rows, "coded"][::order]
    groups = engine.evaluate(first, against=second)["groups"]
    accuracies = {name: group["frame_accuracy"] for name, group in groups.items()}
    assert accuracies == pytest.approx({"hue": 1, "coat": 0.5})
