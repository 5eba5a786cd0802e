"""One coding, as each tool and program would hand it over, gives the same labels."""

import csv
import datetime
import io
import json
import tracemalloc
from dataclasses import replace

import openpyxl
import pandas
import pytest

from gerund import GerundError, Result
from gerund.model.annotations import Annotation
from gerund.readers.actions import to_actions
from gerund.readers.boxes import read_boxes
from gerund.readers.labels import read_labels
from gerund.readers.links import Links

TRUTH = [("standing", 0, 3), ("falling", 3, 7.5)]
PAIRED = ["Observation id", "Time offset (s)", "Subject", "Behavior", "Behavior type"]
PAIRED += ["Start (s)", "Stop (s)", "Media file name"]
LENGTHS = {"first.mp4": 10.0, "a.mp4": 8.0}


@pytest.fixture
def folder(tmp_path):
    for name in ("a.mp4", "first.mp4", "p.jpg", "q.jpg"):
        (tmp_path / name).touch()
    return tmp_path


@pytest.fixture
def truth(folder):
    return [Annotation(folder / "a.mp4", *row) for row in TRUTH]


def read(folder, *rows, name="labels.csv", separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    (folder / name).write_text(text.getvalue(), encoding="utf-8")
    return read_labels(folder / name, Links(lambda video: LENGTHS[video.name]))


def paired(shift=0, offset=0, video="a.mp4", subject="No focal subject"):
    return [("one", offset, subject, x, "STATE", s + shift, e + shift, video) for x, s, e in TRUTH]


@pytest.mark.parametrize(
    ("start", "end", "per_second"),
    [
        ("Begin Time - ss.msec", "End Time - ss.msec", 1),
        ("Begin Time - msec", "End Time - msec", 1000),
        ("time_start", "time_end", 1),
        ("start_sec", "end_sec", 1),
        ("startTime", "ENDTIME", 1),
        ("From", "To", 1),
        ("Onset", "Offset", 1),
        ("Start (min)", "End (min)", 1 / 60),
        ("start [ms]", "stop_ms", 1000),
        ("start_frame", "end_frame", 30),
    ],
)
def test_time_columns_are_read_in_their_unit(folder, truth, start, end, per_second):
    rows = [("a.mp4", x, s * per_second, e * per_second, 30) for x, s, e in TRUTH]
    assert read(folder, ("path", "action", start, end, "fps"), *rows) == truth


def test_a_duration_gives_the_end(folder, truth):
    rows = [("a.mp4", x, s, e - s) for x, s, e in TRUTH]
    assert read(folder, ("path", "action", "start", "duration"), *rows) == truth


@pytest.mark.parametrize(
    ("titles", "cells", "cause"),
    [
        (("Anfang", "Ende"), (1, 3), '"Anfang" and "Ende" may hold times'),
        (("start (beats)", "end (beats)"), (1, 3), "may hold times"),
        (("start", "Ende"), (1, 3), "may hold times"),
        (("time",), (1,), "may hold times"),
        (("when",), ("0:05",), "may hold times"),
        (("segment",), ("2-5",), "may hold times"),
        (("start_frame", "end_frame"), (1, 30), "frame rate"),
    ],
)
def test_times_that_are_not_understood_are_refused(folder, titles, cells, cause):
    header = ("path", "action", *titles)
    with pytest.raises(GerundError, match=cause):
        read(folder, header, ("a.mp4", "sitting", *cells))
    photo = read(folder, header, ("p.jpg", "sitting", *cells))
    assert photo == [Annotation(folder / "p.jpg", "sitting")]


def test_other_columns_leave_a_whole_videos_label_alone(folder):
    header = ("", "path", "action", "duration", "width", "height", "split", "room")
    labels = read(folder, header, (0, "a.mp4", "sitting", 8.5, 640, 480, "test", 2))
    assert labels == [Annotation(folder / "a.mp4", "sitting")]


def test_boris_events_are_paired_for_each_subject(folder, truth):
    header = ("Observation id", "Subject", "Behavior", "Behavior type", "Time", "Media file name")
    rows = [
        ("one", subject, action, status, time, "C:/Users/ada/a.mp4")
        for action, *times in TRUTH
        for status, time in zip(("START", "STOP"), times, strict=True)
        for subject in ("Ada", "person 2")
    ]
    labels = read(folder, header, *rows, ("one", "", "calling", "POINT", 4, "a.mp4"))
    point = Annotation(folder / "a.mp4", "calling", 4, 4)
    assert {*labels} == {point, *(replace(x, person=who) for x in truth for who in ("Ada", 2))}
    with pytest.raises(GerundError, match=r'line 7: "falling" never stops'):
        read(folder, header, *rows[:-1])


def test_an_older_boris_workbook_gives_its_offset_and_videos_above_the_header(folder, truth):
    book = openpyxl.Workbook()
    above = [("Observation id", "one"), ("Player #1", "first.mp4"), ("Player #1", "a.mp4")]
    header = ("Time", "Media file path", "Subject", "Behavior", "Status")
    for row in [*above, ("Time offset (s)", 2.0), (), header]:
        book.active.append(row)
    for action, *times in TRUTH:
        for status, time in zip(("START", "STOP"), times, strict=True):
            book.active.append((f"{time + 12:.3f}", "a.mp4", "", action, status))
    book.save(folder / "events.xlsx")
    assert read_labels(folder / "events.xlsx", Links(lambda video: LENGTHS[video.name])) == truth


@pytest.mark.parametrize("offset", [2, -2])
def test_boris_offsets_are_taken_off(folder, truth, offset):
    assert read(folder, PAIRED, *paired(offset, offset)) == truth


def test_a_point_event_starts_where_it_ends(folder, truth):
    point = ("one", 0, "", "calling", "POINT", 3, "NA", "a.mp4")
    expected = [*truth, Annotation(folder / "a.mp4", "calling", 3, 3)]
    assert read(folder, PAIRED, *paired(), point) == expected


@pytest.mark.parametrize("shift", [0, 10])
def test_a_clock_may_run_on_across_videos_or_start_again(folder, truth, shift):
    first = ("one", 0, "", "playing", "STATE", 0, 3, "first.mp4")
    expected = [Annotation(folder / "first.mp4", "playing", 0, 3), *truth]
    assert read(folder, PAIRED, first, *paired(shift)) == expected


def test_an_event_that_runs_into_the_next_video_is_split(folder):
    header = (*PAIRED, "Source", "Media duration (s)")
    listed = ("player #1:empty.mp4;first.mp4;a.mp4", "5.000;10.000;8.000")
    assert read(
        folder, header, ("one", 0, "", "playing", "STATE", 12, 17, "first.mp4", *listed)
    ) == [
        Annotation(folder / "first.mp4", "playing", 7, 10),
        Annotation(folder / "a.mp4", "playing", 0, 2),
    ]


def test_a_clock_with_an_unnamed_video_in_it_is_refused(folder):
    rows = [("one", 0, "", "playing", "STATE", 0, 3, "first.mp4"), *paired(15)]
    with pytest.raises(GerundError, match="not clear where each starts"):
        read(folder, (*PAIRED, "Total length"), *((*row, 23) for row in rows))


def test_the_sheet_that_boris_imports_is_about_the_video_of_its_name(folder, truth):
    rows = [(time, "", action, "", "") for action, *times in TRUTH for time in times]
    header = ("time", "subject", "code", "modifier", "comment")
    assert read(folder, header, *rows, name="a.csv") == truth
    with pytest.raises(GerundError, match="which video"):
        read(folder, header, *rows)


def test_a_workbooks_clock_cells_are_times(folder, truth):
    book = openpyxl.Workbook()
    book.active.append(("Video", "Behaviour", "Start", "End"))
    book.active.append(("a.mp4", "standing", 0, datetime.time(0, 0, 3)))
    book.active.append(("a.mp4", "falling", "0:03", datetime.timedelta(seconds=7.5)))
    book.save(folder / "labels.xlsx")
    assert read_labels(folder / "labels.xlsx") == truth


def test_boxes_people_and_groups(folder):
    header = ("path", "action", "group", "person", "time", "left", "top", "right", "bottom")
    box = (0.1, 0.2, 0.5, 1.0)
    rows = [("a.mp4", x, "posture", "Ada", t, *box) for t, x in enumerate(["up", "up", "down"])]
    labels = read(folder, header, *rows, ("p.jpg", "up", "", 1, "", *box))
    assert [(x.action, x.start, x.end, x.group, x.person, x.box, x.time) for x in labels] == [
        ("up", 0, 1, "posture", "Ada", box, 0),
        ("up", 1, 2, "posture", "Ada", box, 1),
        ("down", 2, 3, "posture", "Ada", box, 2),
        ("up", None, None, "", 1, box, None),
    ]
    bare = [replace(x, action=None, start=None, end=None, group="") for x in labels]
    assert read_boxes(folder / "labels.csv") == bare
    frame = pandas.read_csv(folder / "labels.csv")
    assert read_boxes(frame.assign(path=[folder / name for name in frame.path])) == bare
    with pytest.raises(GerundError, match=r"line 2: .* not as pixels"):
        read(folder, header, ("p.jpg", "up", "", 1, "", 10, 20, 200, 300))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,left,top,right,bottom\nx.jpg,0,0,1,1", 'line 2: there is no file "x.jpg"'),
        ("path,left,top,right\np.jpg,0,0,1", 'no column "bottom"'),
        ("path,frame,left,top,right,bottom\na.mp4,7,0,0,1,1", '"frame" may say when'),
    ],
)
def test_a_wrong_table_of_boxes_names_its_fault(folder, text, cause):
    (folder / "boxes.csv").write_text(text)
    with pytest.raises(GerundError, match=cause):
        read_boxes(folder / "boxes.csv")


def test_gerunds_own_table_has_none_of_these_and_errors(folder):
    header = ("path", "action", "score", "start", "end", "corrected", "warning", "error")
    rows = [("a.mp4", "", 0.9, 0, 2, False, "", ""), ("q.jpg", "", "", "", "", False, "", "cut")]
    assert read(folder, header, *rows) == [Annotation(folder / "a.mp4", None, 0, 2)]
    with pytest.raises(GerundError, match="the action is empty"):
        read(folder, header[:2], ("a.mp4", ""))


def test_labels_in_memory(folder, truth):
    p, q = folder / "p.jpg", folder / "q.jpg"
    expected = [Annotation(p, "reading"), Annotation(q, "reading")]
    rows = [{"path": x.path, "action": x.action} for x in expected]
    for given in (
        expected,
        rows,
        pandas.DataFrame(rows),
        pandas.DataFrame(rows).set_index("path"),
        pandas.Series({p: "reading", q: "reading"}),
        [Result(str(x.path), action=x.action) for x in expected],
        {"path": [p, q], "action": ["reading"] * 2},
        [(str(p), "reading"), [q, "reading"]],
        {str(p): "reading", q: ["reading"]},
        {"reading": [p, str(q)]},
    ):
        assert read_labels(given) == expected
    assert read_labels((folder / "a.mp4", *row) for row in TRUTH) == truth


@pytest.mark.parametrize("given", [3, None, b"a", [1], ["a.jpg"], {}, [], {"reading": [3]}])
def test_what_is_no_labels_is_refused(given):
    with pytest.raises(GerundError):
        read_labels(given)


def test_a_large_table_is_not_held_in_memory(folder):
    rows = (f"p.jpg,reading,{'x' * 1000}{number}\n" for number in range(30_000))
    (folder / "large.csv").write_text("path,action,notes\n" + "".join(rows))
    tracemalloc.start()
    labels = read_labels(folder / "large.csv")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert labels == [Annotation(folder / "p.jpg", "reading")]
    assert peak < 5 * 2**20


def test_one_decimal_comma_makes_the_others_clear(folder):
    rows = [("path", "action", "start", "end"), ("a.mp4", "sitting", "0,500", "1,250")]
    assert read(folder, *rows, separator=";") == [
        Annotation(folder / "a.mp4", "sitting", 0.5, 1.25)
    ]


def test_a_boris_project_is_both_labels_and_a_list(folder, truth):
    kinds = {"standing": "State event", "falling": "State event", "calling": "Point event"}
    events = [[time + 12, "", action, "", ""] for action, *times in TRUTH for time in times]
    observation = {"type": "MEDIA", "time offset": 2, "file": {"1": [*LENGTHS], "2": []}}
    observation |= {"media_info": {"length": LENGTHS}}
    observation |= {"events": [[3.0, "Ada", "calling", "", "", 25], *events]}
    behaviours = {code: {"code": code, "type": kind} for code, kind in kinds.items()}
    project = {"behaviors_conf": behaviours, "observations": {"one": observation}}
    (folder / "study.boris").write_text(json.dumps(project))
    point = Annotation(folder / "first.mp4", "calling", 1, 1, person="Ada")
    assert read_labels(folder / "study.boris") == [point, *truth]
    assert [action.name for action in to_actions(folder / "study.boris")] == [*kinds]
    (folder / "study.boris").write_text("[]")
    with pytest.raises(GerundError, match="as a BORIS project"):
        read_labels(folder / "study.boris")


def test_two_coders_of_one_video_are_never_merged(tmp_path):
    table, head = tmp_path / "labels.csv", "path,action,start,end,Rater\na.mp4,sitting,0,1,A\n"
    table.write_text(head + "b.mp4,sitting,0,1,B\n")
    assert len(read_labels(table)) == 2
    table.write_text(head + "a.mp4,standing,0,1,B\n")
    with pytest.raises(GerundError, match=r"line 3.*both coded a\.mp4"):
        read_labels(table)
