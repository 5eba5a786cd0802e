"""Two coders' labels, set against each other."""

import csv

import pytest
from evaluation.conftest import LEFT, RIGHT
from sklearn.metrics import cohen_kappa_score

import gerund
from gerund import GerundError

TIMED = "path,action,start,end,group,person"
FIRST = [("a.mp4", "up", 0, 4, "posture", "Ada"), ("a.mp4", "down", 4, 8, "posture", "Ada")]
SECOND = [("a.mp4", "up", 0, 5, "posture", "Ada"), ("a.mp4", "down", 5, 10, "posture", "Ada")]
BOTH = [("a.mp4", "down", 0, 10, "posture", "Ben"), ("a.mp4", "reading", 1, 3, "activity", "Ben")]


def test_the_command_compares_two_coders_with_no_model(table, gerund_cli, tmp_path, home):
    first = table(TIMED, *FIRST, *BOTH, ("b.mp4", "up", 0, 1, "posture"), name="first.csv")
    second = table(TIMED, *BOTH, *SECOND, name="second.csv")
    command = ("eval", first, "--against", second)
    run = gerund_cli(*command, "--format", "jsonl", "--report", "report.html")
    (figures,) = run.records
    assert "one coder only" in run.stderr
    assert not list(home.iterdir())
    assert figures["kappa"] == pytest.approx(
        cohen_kappa_score([*"uuuudddd--", *"d" * 10], [*"uuuuuddddd", *"d" * 10])
    )
    people = {row["person"]: row["frame_accuracy"] for row in figures["per_person"]}
    assert people == {"Ada": pytest.approx(0.7), "Ben": 1}
    assert figures["groups"]["activity"]["frame_accuracy"] == 1
    assert "Second coder" in (tmp_path / "report.html").read_text("utf-8")
    assert gerund.evaluate(second, against=first)["kappa"] == pytest.approx(figures["kappa"])

    rows = list(csv.DictReader(gerund_cli(*command, "--format", "csv").stdout.splitlines()))
    assert [(x["group"], x["frame_accuracy"]) for x in rows] == [
        ("posture", "0.85"),
        ("activity", "1.0"),
    ]
    assert "Ada" in gerund_cli(*command).stdout
    assert "reading" in gerund_cli(*command, "--per-action").stdout


def test_overlapping_labels_agree_with_themselves():
    labels = [("a.mp4", "up", 0, 6), ("a.mp4", "reading", 2, 10)]
    figures = gerund.evaluate(labels, against=labels[::-1]).figures
    assert (figures["kappa"], figures["segment_f1_50"], figures["segment_iou"]) == (1, 1, 1)


def test_photos_agree_by_kappa():
    first, second = "aabbcc", "abbbc-"
    labels = [
        {f"{n}.jpg": x.replace("-", "none") for n, x in enumerate(y)} for y in (first, second)
    ]
    figures = gerund.evaluate(labels[0], against=labels[1], report="report.html").figures
    assert figures["kappa"] == pytest.approx(cohen_kappa_score([*first], [*second]))
    assert figures["agreement"] == pytest.approx(4 / 6)
    with pytest.raises(GerundError, match="share no file"):
        gerund.evaluate(labels[0], against={"other.jpg": "a"})


def test_people_in_photos_are_matched_by_their_boxes(table):
    columns = "path,action,left,top,right,bottom"
    first = table(columns, ("pair.png", "up", *LEFT), ("pair.png", "down", *RIGHT))
    shifted = [
        ("pair.png", x, *(side + 0.01 for side in y)) for x, y in (("down", RIGHT), ("up", LEFT))
    ]
    figures = gerund.evaluate(first, against=table(columns, *shifted, name="second.csv")).figures
    assert (figures["photos"], figures["kappa"]) == (2, 1)
