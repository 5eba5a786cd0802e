"""The store of corrections, and how they win over predictions."""

import random
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from gerund.errors import GerundError
from gerund.library.corrections import Corrections, Corrector
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.result import Result, Segment

ASKED = frozenset({"reading", "cooking", "riding a bike"})


def said(action, start=None, end=None):
    return Annotation(action=action, start=start, end=end, content=b"photo", among=ASKED)


def corrector(names, history, **options):
    return Corrector([Action(name) for name in names], history, **options)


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
    result = corrector(names, map(said, history))(Result(action=predicted), b"photo")
    assert (result.action, result.corrected) == (answer, corrected)


def test_the_users_action_wins_over_the_built_in_vocabulary():
    correct = corrector(["cooking"], [said("my own")], open_list=True)
    assert correct(Result(action="cooking"), b"photo").action == "my own"


def test_a_corrected_stretch_is_painted_over_the_timeline():
    video = Result(
        action="reading", segments=(Segment(0, 4, "reading", 0.8), Segment(4, 6, None, 0.6))
    )
    result = corrector(ASKED, [said("cooking", 1, 5)])(video, b"photo")
    assert result.action == "cooking"
    assert result.segments == (
        Segment(0, 1, "reading", 0.8),
        Segment(1, 5, "cooking", 1.0),
        Segment(5, 6, None, 0.6),
    )


@pytest.mark.parametrize("seed", range(20))
def test_each_moment_takes_the_latest_correction_over_it(seed):
    chance = random.Random(seed)
    choices = [*sorted(ASKED), None]
    history = [said(chance.choice(choices), *sorted(chance.sample(range(21), 2))) for _ in range(4)]
    video = Result(segments=(Segment(0, 20, "reading", 0.5),))
    segments = corrector(ASKED, history)(video, b"photo").segments
    for before, after in pairwise(segments):
        assert before.end == after.start and before.action != after.action
    for second in range(20):
        over = ["reading", *(one.action for one in history if one.start <= second < one.end)]
        assert [one.action for one in segments if one.start <= second < one.end] == over[-1:]


def test_undo_brings_back_the_correction_before(tmp_path):
    store = Corrections(tmp_path / "corrections.sqlite")
    first, second = store.record([said("reading"), said("cooking")])
    store.undo(second.id)
    assert Corrections(store.path).read() == [first]


def test_tagging_makes_no_file(home):
    assert not Corrector([Action("reading")]).histories
    assert not list(home.iterdir())


def test_a_damaged_store_is_reported_and_left_alone(tmp_path):
    path = tmp_path / "corrections.sqlite"
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(GerundError, match="backup"):
        Corrections(path).record([said("reading")])
    assert path.read_bytes() == b"not a database" * 100


def test_a_store_from_a_newer_version_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "corrections.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(GerundError, match="newer"):
        Corrections(tmp_path / "corrections.sqlite").read()
