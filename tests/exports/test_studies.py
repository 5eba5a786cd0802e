"""People and groups in the tables and timelines of a study."""

import pandas as pd
import pympi
import pytest
from exports.samples import AWKWARD, RIGHT, run, study, two_people, video

from gerund.api.exporting import export_results
from gerund.model.actions import Action
from gerund.readers.labels import read_labels

LISTED = [Action(name, group="posture") for name in ("standing", "sitting", "lying")]
LISTED += [Action("reading", "holding a book", "activity")]


def test_the_budget_has_rows_for_each_person_and_group(tmp_path):
    results = [study(tmp_path / "a.mp4"), study(tmp_path / "b.mp4"), two_people(tmp_path / "c.jpg")]
    export_results(results, "budget", tmp_path / "b.csv", actions=LISTED)
    table = pd.read_csv(tmp_path / "b.csv", dtype={"person": str}).fillna({"person": ""})
    table = table.set_index(["path", "person", "group", "action"]).sort_index()
    first = table.loc[results[0].path]
    assert first.seconds["1", "posture"].to_dict() == {
        "standing": 1.001,
        "sitting": 2.999,
        "lying": 0,
        "none of these": 0,
    }
    assert first.share["1", "activity", "reading"] == 0.5
    assert first.share["Ada", "posture", "standing"] == 1
    assert table.seconds["(all videos)", "(all people)", "posture", "standing"] == 6.002
    assert table.seconds["(all videos)", "", "posture", "standing"] == 8
    assert table.people["(all photos)", "(all people)", "activity", "reading"] == 1


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_table_has_rows_for_each_person_and_group(kind, tmp_path):
    results = [two_people(tmp_path / "a.jpg"), study(tmp_path / "b.mp4")]
    export_results(results, kind, out := tmp_path / f"a.{kind}")
    table = pd.read_csv(out, dtype={"person": str}) if kind == "csv" else pd.read_parquet(out)
    reading = table[table.action == "reading"]
    assert reading[["person", "group", "top"]].values.tolist() == [["1", "activity", 0.2]] * 2
    assert list(table.start[table.person == "Ada"]) == [2, 2]
    if kind == "parquet":
        assert reading.actions.iloc[0][0]["name"] == "reading"


def test_subtitles_say_whose_action_it_is(tmp_path):
    export_results([study(tmp_path / "a.mp4")], "vtt", tmp_path / "a.vtt")
    subtitles = run("ffmpeg", "-v", "error", "-i", tmp_path / "a.vtt", "-f", "ass", "-")
    assert [x.split(",", 9)[9] for x in subtitles.splitlines() if x.startswith("Dialogue")] == [
        "posture: standing",
        "person 1, posture: standing",
        "person 1, posture: sitting",
        "person 1, activity: reading",
        "Ada, posture: standing",
    ]


def test_an_elan_tier_for_each_person_and_group_reads_back_with_its_edits(tmp_path):
    export_results([study(tmp_path / "a.mp4")], "elan", out := tmp_path / "a.eaf")
    document = pympi.Elan.Eaf(str(out))
    assert document.get_tier_ids_for_linguistic_type("action") == [
        f"{group}{who}" for who in ("", "@1", "@Ada") for group in ("posture", "activity")
    ]
    assert document.get_annotation_data_for_tier("posture@1")[1] == (1001, 4000, "sitting")
    assert list(document.timeslots.values()) == sorted(document.timeslots.values())
    document.add_annotation("activity@Ada", 2503, 3007, "reading")
    document.to_file(str(out))
    labels = [x for x in read_labels(out) if (x.person, x.group) == ("Ada", "activity")]
    assert [(x.start, x.end, x.action, x.box) for x in labels] == [
        (2, 2.503, None, RIGHT),
        (2.503, 3.007, "reading", RIGHT),
        (3.007, 4, None, RIGHT),
    ]


@pytest.mark.parametrize(
    ("ending", "kind"), [("mp4", "mp4"), ("MOV", "quicktime"), ("mts", "*"), ("3gp", "*")]
)
def test_elan_finds_the_video_by_its_plain_path(ending, kind, tmp_path):
    result = video(tmp_path / "My Vidéos" / f"session 1 100%.{ending}", (0, 1, "run"))
    export_results([result], "elan", out := tmp_path / "coded" / "a.eaf")
    assert pympi.Elan.Eaf(str(out)).get_linked_files() == [
        {
            "MEDIA_URL": f"file://{result.path}",
            "RELATIVE_MEDIA_URL": f"../My Vidéos/session 1 100%.{ending}",
            "MIME_TYPE": f"video/{kind}",
        }
    ]


def test_boris_gets_paired_events_with_their_ethogram_and_subjects(tmp_path):
    result = study(tmp_path / "clips" / "a.mp4")
    export_results([result], "boris", out := tmp_path / "out", actions=LISTED)
    # As BORIS reads them.
    events, ethogram, subjects = (
        pd.read_excel(out / f"{name}.xlsx", engine="openpyxl", na_filter=False)
        for name in ("a", "boris.ethogram", "boris.subjects")
    )
    assert list(events.columns[:5]) == ["time", "subject", "code", "modifier", "comment"]
    assert events.groupby(["subject", "code"]).time.agg(list).to_dict() == {
        ("", "standing"): [0, 4],
        ("person 1", "standing"): [0, 1.001],
        ("person 1", "sitting"): [1.001, 4],
        ("person 1", "reading"): [2, 4],
        ("Ada", "standing"): [2, 4],
    }
    assert list(ethogram.iloc[1]) == ["sitting", "State event", "", "", "posture", "standing,lying"]
    assert list(subjects["Subject name"]) == ["person 1", "Ada"]
    own = {(x.action, x.start, x.end) for x in read_labels(out) if x.person == 1}
    assert own >= {("standing", 0, 1.001), ("sitting", 1.001, 4), ("reading", 2, 4)}


def test_no_cell_for_boris_is_a_formula(tmp_path):
    result = video(tmp_path / "a.mp4", (0, 1, AWKWARD[0]))
    export_results([result], "boris", tmp_path / "one.xlsx")
    assert list(pd.read_excel(tmp_path / "one.xlsx", engine="openpyxl").code) == [AWKWARD[0]] * 2
    assert (tmp_path / "one.ethogram.xlsx").exists()
