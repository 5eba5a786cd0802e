"""Every way to write a list with groups gives the same list."""

import tracemalloc

import openpyxl
import pandas
import pytest

from gerund import GerundError
from gerund.model.actions import Action, by_group
from gerund.readers.actions import to_actions

GROUPS = {"posture": ["sitting", "standing"], "activity": ["reading", "eating"]}
EXPECTED = tuple(Action(name, group=group) for group, names in GROUPS.items() for name in names)
ROWS = [("Action", "Group"), *((action.name, action.group) for action in EXPECTED)]
ETHOGRAM = "Behavior code;Behavior type;Description;Key;Behavioral category;Excluded behaviors\n"


def from_file(folder, text, name="list.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return to_actions(folder / name)


def names_by_group(actions):
    return {group: [x.name for x in members] for group, members in by_group(actions).items()}


@pytest.mark.parametrize(
    "written",
    [
        "posture: sitting, standing; activity: reading, eating",
        "posture:sitting,standing;activity:reading,eating;",
        "posture: sitting, standing\nactivity: reading, eating",
        "posture: sitting\nPosture: standing\nactivity: reading, eating",
        GROUPS,
        {"posture": ("sitting", "standing"), "activity": {"reading": "", "eating": None}},
        pandas.DataFrame(ROWS[1:], columns=ROWS[0]),
    ],
)
def test_typed_groups(written):
    assert to_actions(written) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(",".join(row) for row in ROWS),
        "\n".join(",".join(row) for row in [("name", "group"), *ROWS[1:]]),
        "posture: sitting, standing\nactivity: reading, eating\n",
        "My list:\nposture:\n- sitting\n- standing\n\nactivity:\n- reading\n- eating\n",
        ETHOGRAM + "".join(f"{x.name};State event;;k;{x.group};\n" for x in EXPECTED),
    ],
)
def test_groups_in_a_file(tmp_path, text):
    assert from_file(tmp_path, text, "list.txt") == EXPECTED


def test_groups_in_a_workbooks_second_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet()
    for row in [("Our list",), (), *ROWS]:
        sheet.append([None, *row])
    book.save(tmp_path / "list.xlsx")
    assert to_actions(tmp_path / "list.xlsx") == EXPECTED
    with pytest.raises(GerundError, match="cannot be read as a workbook"):
        from_file(tmp_path, "action\nreading\n", "text.xlsx")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sport: tennis, sport: golf", ["sport: tennis", "sport: golf"]),
        ("reading, sport: golf", ["reading", "sport: golf"]),
        ("waking at 6:30, eating", ["waking at 6:30", "eating"]),
        ('"sport: golf", reading', ["sport: golf", "reading"]),
        ("sport: golf", ["sport: golf"]),
        ("a; b, c", ["a; b", "c"]),
    ],
)
def test_a_colon_in_a_name_makes_no_group(text, names):
    assert names_by_group(to_actions(text)) == {"": names}


def test_a_group_called_activity_is_no_header(tmp_path):
    with pytest.raises(GerundError, match="no column is named"):
        from_file(tmp_path, "what,kind\nreading,activity\nsitting,posture\n")


def test_a_column_of_notes_makes_no_group(tmp_path):
    listed = from_file(tmp_path, "action,category\nreading,calm\nrunning,sport\n")
    assert names_by_group(listed) == {"": ["reading", "running"]}


def test_an_ethograms_exclusions_come_before_its_categories(tmp_path):
    rows = [
        "walking;State event;;w;Moving;sitting",
        "sitting;State event;;s;Still;walking",
        "reading;State event;;r;;eating",
        "eating;State event;;e;;reading",
        "falling;Point event;;f;Moving;walking,reading",
    ]
    assert names_by_group(from_file(tmp_path, ETHOGRAM + "\n".join(rows))) == {
        "Moving + Still": ["walking", "sitting"],
        "behaviour": ["reading", "eating"],
        "Moving": ["falling"],
    }
    plain = from_file(tmp_path, ETHOGRAM + "cooking;State event;prepares food;c;;\n")
    assert plain == (Action("cooking", "prepares food"),)


def test_a_mapping_gives_descriptions():
    assert to_actions({"a": "sitting on a chair"}) == (Action("a", "sitting on a chair"),)
    assert to_actions({"a": "saute\u0301ing"}) == (Action("a", "saut\xe9ing"),)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("posture: sitting, standing\nreading, eating", '"reading, eating" is in no group'),
        ("posture: sitting, standing, activity: reading, eating", "where the group"),
        ("posture: sitting, lying; sleep: lying", "listed twice"),
        ({"posture": ["sitting"], "reading": "a book"}, '"reading" is in no group'),
        ({"posture": []}, "cannot hold"),
        ({0: "sitting"}, "cannot hold"),
        ({"sitting": 1}, "cannot hold"),
        ([["sitting"]], "cannot hold"),
        (["sitting", None], "cannot hold"),
        (b"sitting", "cannot hold"),
        (3, "cannot hold"),
    ],
)
def test_what_is_no_list_is_refused(written, cause):
    with pytest.raises(GerundError, match=cause):
        to_actions(written)


@pytest.mark.parametrize("header", ["", "action\n"])
def test_a_huge_list_is_refused_without_being_held(tmp_path, header):
    (tmp_path / "huge.txt").write_text(header + "a\n" * 31_000_000)
    tracemalloc.start()
    with pytest.raises(GerundError, match="more than 20,000"):
        to_actions(tmp_path / "huge.txt")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * 2**20
