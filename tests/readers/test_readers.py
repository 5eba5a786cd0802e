"""Action lists and label tables as people save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gerund import GerundError
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.readers.actions import MOST_ACTIONS, to_actions
from gerund.readers.labels import read_labels
from gerund.readers.table import read_table


def saved(folder, content, name="file.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("riding_a_bike", "riding a bike"),
        ("RidingABike", "riding a bike"),
        ("ridingABike", "riding a bike"),
        ("riding-a-bike", "riding a bike"),
        ("WatchingTV", "watching tv"),
        ("YoYo", "yo yo"),
        ("using an iPhone", "using an iphone"),
        ("fixing TVs", "fixing tvs"),
        ("doing push-ups", "doing push-ups"),
        ("  Reading   BOOKS ", "reading books"),
        ("读书", "读书"),
        ("Ｒeading\xa0books.", "reading books"),
    ],
)
def test_names_read_as_words(name, words):
    assert Action(name).words == words


@pytest.mark.parametrize(
    "content",
    [
        "Reading\nriding_a_bike\n",
        "\ufeffReading\r\n\r\n# outdoors\r\n riding_a_bike \r\n",
        "```csv\naction\nReading\nriding_a_bike\n```\n",
        "action\nReading\nriding_a_bike",
        '"Reading",\n"riding_a_bike",\n',
        "My list;\n;\nID;Action \n1;Reading\n;\n2;riding_a_bike\n",
        "description\taction\r\tReading\r\triding_a_bike\r",
        "label\nReading\nriding_a_bike\n",
        "Ethogram,\nKey,Behaviour\nr,Reading\nb,riding_a_bike\n",
        "My actions:\n\n- Reading\n* riding_a_bike\n",
        "sep=,\naction,description\nReading,\naction,description\nriding_a_bike\n",
    ],
)
def test_action_files_give_the_same_list(tmp_path, content):
    assert to_actions(saved(tmp_path, content)) == (Action("Reading"), Action("riding_a_bike"))


def test_a_heading_down_a_plain_list_is_an_action(tmp_path):
    listed = to_actions(saved(tmp_path, "cooking\nclass\nreading\n", "list.txt"))
    assert [action.name for action in listed] == ["cooking", "class", "reading"]


@pytest.mark.parametrize("text", ["a b; c", "a b，c", "a b、c", "a b\nc"])
def test_other_marks_split_a_list_that_has_no_comma(text):
    assert to_actions(text) == (Action("a b"), Action("c"))


def test_a_file_name_is_not_taken_for_an_action():
    with pytest.raises(GerundError, match="--actions-file"):
        to_actions("lists/my actions.TXT")


def test_an_observation_tools_table_reads_as_segments(tmp_path):
    table = saved(tmp_path, "Media file name;Behavior;Start (s);Stop (s)\na.mp4;Sitting;1,5;3\n")
    assert read_labels(table) == [Annotation(tmp_path / "a.mp4", "Sitting", 1.5, 3)]
    with pytest.raises(GerundError, match='no column "action"'):
        read_labels(saved(tmp_path, "File;What\na.mp4;Sitting\n"))


def test_a_data_sets_parts_are_not_taken_for_actions(tmp_path):
    for part in ("train", "test"):
        (tmp_path / part / "reading").mkdir(parents=True)
        (tmp_path / part / "reading" / "a.jpg").touch()
    with pytest.raises(GerundError, match=r"such as .*train"):
        read_labels(tmp_path)
    assert [label.action for label in read_labels(tmp_path / "train")] == ["reading"]


def test_a_photo_outside_the_actions_folders_is_mentioned(tmp_path, caplog):
    (tmp_path / "reading").mkdir()
    for name in ("reading/a.jpg", "b.jpg"):
        (tmp_path / name).touch()
    assert [label.path.name for label in read_labels(tmp_path)] == ["a.jpg"]
    assert "left out (1)" in caplog.text
    with pytest.raises(GerundError, match="a folder for each action"):
        read_labels(tmp_path / "b.jpg")


def test_commas_split_a_list_unless_quoted():
    assert to_actions('a b,  "c, d", ') == (Action("a b"), Action("c, d"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("running\nwalking\nRunning\n", 'line 3: "Running" is listed twice'),
        ("action,description\n,on foot\n", "line 2: an action has no name"),
        ("action,description\nrunning,fast, on foot\n", "line 2: more cells"),
        ('action,description\nrunning,"fast\nwalking,slow\n', "line 2: .*double quotes"),
        ("action,action\na,b\n", "two columns"),
        ("name,notes\nrunning,fast\n", "no column is named"),
        ("label,name\n0,running\n", "no column is named"),
        ("\n\n", "no actions"),
        ("x" * 3000, "2,000 characters"),
        ("running".encode("utf-16"), "not UTF-8"),
        ("running".encode("utf-16-le"), "not UTF-8"),
        ("\n".join(map(str, range(MOST_ACTIONS + 1))), "more than 20,000"),
    ],
    ids=range(12),
)
def test_a_wrong_action_file_names_its_fault(tmp_path, content, cause):
    with pytest.raises(GerundError, match=cause):
        to_actions(saved(tmp_path, content))


CELLS = st.text('ab ,;|\t"\né', max_size=8).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_table_that_csv_writes_is_read_back(tmp_path, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("Path", "ACTION"), *rows])
    read = read_table(saved(tmp_path, text.getvalue()), ["path", "action"])
    assert [(row["path"], row["action"]) for row in read] == rows


def test_labels_join_spellings_and_read_times(tmp_path):
    (tmp_path / "clips").mkdir()
    clip = saved(tmp_path / "clips", "x", "a.mp4")
    table = (
        "File;Label;Start (s);End (s)\nclips\\a.mp4;Sit down;0,5;1:02.5\nclips/a.mp4;sit_down;;\n"
    )
    expected = [Annotation(clip, "Sit down", 0.5, 62.5), Annotation(clip, "Sit down")]
    assert read_labels(saved(tmp_path, table)) == expected


@pytest.mark.parametrize("end", ["1,203.25", "1.203,25", "1\xa0203,25", "0:20:03.25", "1203.25 s"])
def test_times_in_any_clear_spelling_agree(tmp_path, end):
    (label,) = read_labels(saved(tmp_path, f"path;action;start;end\na.mp4;sitting;0;{end}\n"))
    assert label.end == 1203.25


@pytest.mark.parametrize("times", ["3;2", "1,250;2000", "nan;3", "-1;3", "1;"])
def test_unclear_times_are_refused_with_their_line(tmp_path, times):
    with pytest.raises(GerundError, match="line 2"):
        read_labels(saved(tmp_path, f"path;action;start;end\na.mp4;sitting;{times}\n"))


def test_a_folder_per_action_gives_labels(tmp_path):
    for name in ("reading/deep/a.JPG", "reading/._a.JPG", "reading/notes.txt", "loose.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert read_labels(tmp_path) == [Annotation(tmp_path / "reading/deep/a.JPG", "reading")]
