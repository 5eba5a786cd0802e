"""Each kind of export, read back by a tool that is not Gerund."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pandas as pd
import pympi
import pytest
from conftest import need
from hypothesis import given, settings
from hypothesis import strategies as st

from gerund.api.exporting import KINDS, export_results
from gerund.errors import GerundError
from gerund.exports.destinations import below_top, folder_name
from gerund.model.actions import Action
from gerund.model.result import Result, Scored, Segment

AWKWARD = ['=cmd|" /C calc"!A0', "../../up", "<b>bold</b> & 'so' --> on", "läuft 走る", "CON"]
LIGHTROOM_SIDECAR = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"/>
 <rdf:Description rdf:about="" xmlns:d="http://purl.org/dc/elements/1.1/">
  <d:subject><rdf:Bag><rdf:li>Zoë</rdf:li><rdf:li>running</rdf:li></rdf:Bag></d:subject>
 </rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def photo(path: Path, action: str | None, **more) -> Result:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(path))
    return Result(path=str(path), action=action, actions=(Scored(action or "other", 0.75),), **more)


def video(path: Path, *parts: tuple[float, float, str | None]) -> Result:
    return photo(path, parts[0][2], segments=tuple(Segment(*part, 0.5) for part in parts))


def run(tool: str, *arguments) -> str:
    need(shutil.which(tool), f"{tool} is not installed")
    done = subprocess.run([tool, *map(str, arguments)], capture_output=True, check=True)
    return done.stdout.decode()


def xmp_tags(path: Path) -> dict:
    return json.loads(run("exiftool", "-json", "-struct", path))[0]


@pytest.fixture
def awkward(tmp_path) -> list[Result]:
    photos = [photo(tmp_path / "in" / f"={n} 'a'&.jpg", name) for n, name in enumerate(AWKWARD)]
    parts = [(n, n + 0.5, name) for n, name in enumerate(AWKWARD)]
    return [
        *photos,
        video(tmp_path / "in" / "a & b.mp4", *parts, (5, 3700, None), (3700, 3701, "z")),
    ]


def test_pandas_reads_the_parquet_exactly(awkward, tmp_path):
    broken = Result(path="bad.jpg", error="the file is empty.")
    export_results([*awkward, broken], "parquet", tmp_path / "a.parquet")
    table = pd.read_parquet(tmp_path / "a.parquet")
    assert list(table.action[:10]) == AWKWARD * 2
    assert list(table.score[:6]) == [0.75] * 5 + [0.5]
    assert list(table.end[5:7]) == [0.5, 1.5]
    assert table.actions[1][0] == {"name": "../../up", "score": 0.75}
    assert table.error.iloc[-1] == "the file is empty."


def test_no_cell_of_a_csv_is_a_formula(awkward, tmp_path):
    export_results(awkward, "csv", tmp_path / "a.csv")
    table = pd.read_csv(tmp_path / "a.csv")
    assert list(table.action[:5]) == ["'" + AWKWARD[0], *AWKWARD[1:]]
    assert list(table.path[:5]) == [result.path for result in awkward[:5]]


def test_the_budget_adds_up_time_and_bouts(tmp_path):
    results = [
        video(tmp_path / "a.mp4", (0, 2, "=sit"), (2, 3, None), (3, 7, "=sit"), (7, 10, "walk")),
        video(tmp_path / "b.mp4", (0, 4, "walk"), (4, 10, "walk")),
        *(
            photo(tmp_path / f"{n}.jpg", name)
            for n, name in enumerate(["walk", "walk", "walk", None])
        ),
    ]
    export_results(results, "budget", tmp_path / "b.csv")
    table = pd.read_csv(tmp_path / "b.csv").set_index(["path", "action"])
    columns = ["seconds", "share", "bouts", "mean_bout_seconds"]
    assert list(table.loc[(results[0].path, "'=sit"), columns]) == [6, 0.6, 2, 3]
    assert list(table.loc[("(all videos)", "walk"), columns]) == [13, 0.65, 2, 6.5]
    assert list(table.loc[("(all photos)", "none of these"), ["photos", "share"]]) == [1, 0.25]


def test_the_budget_gives_every_video_the_lists_rows_and_its_warning(tmp_path):
    cut = replace(video(tmp_path / "a.mp4", (0, 2, "sit")), warning="it is cut off")
    results = [cut, video(tmp_path / "b.mp4", (0, 4, "walk"))]
    listed = map(Action, ["walk", "run", "sit"])
    export_results(results, "budget", tmp_path / "b.csv", actions=listed)
    table = pd.read_csv(tmp_path / "b.csv")
    assert list(table.action) == ["walk", "run", "sit", "none of these"] * 3
    assert list(table.seconds) == [0, 0, 2, 0, 4, 0, 0, 0, 4, 0, 2, 0]
    assert list(table.warning.fillna("")) == ["it is cut off"] * 4 + [""] * 8


@pytest.mark.parametrize("kind", ["folders", "copies"])
def test_each_action_gets_its_own_folder_inside_the_destination(kind, tmp_path):
    names = [*AWKWARD, "a/b", "a:b", "A_B", "..", None]
    results = [photo(tmp_path / "in" / f"{n}" / "x.jpg", name) for n, name in enumerate(names)]
    results.append(photo(tmp_path / "in" / "X.JPG", "a/b"))
    export_results(results, kind, tmp_path / "deep" / "out")
    made = list((tmp_path / "deep" / "out").glob("*/*"))
    assert {path.read_text() for path in made} == {result.path for result in results}
    assert len({path.parent.name.casefold() for path in made}) == len(names)
    assert len({str(path).casefold() for path in made}) == len(results)
    assert all(path.is_symlink() == (kind == "folders") for path in made)
    assert sorted(path.name for path in tmp_path.iterdir() if path.name in ("up", "deep")) == [
        "deep"
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(max_size=300))
def test_any_name_makes_one_visible_path_component(action):
    name = folder_name(action)
    assert Path(name).parts == (name,) and "\\" not in name and "\0" not in name
    assert not name.startswith(".") and len(name.encode()) <= 255


def test_overwriting_never_costs_a_photo(tmp_path):
    sorted_already = photo(tmp_path / "out" / "run" / "a.jpg", "run")
    namesake = photo(tmp_path / "in" / "a.jpg", "run")
    for results in ([sorted_already], [namesake]):
        with pytest.raises(GerundError, match="never replaces"):
            export_results(results, "folders", tmp_path / "out", overwrite=True)
    with pytest.raises(GerundError, match="photo or video"):
        export_results([namesake], "csv", namesake.path, overwrite=True)
    assert [Path(each.path).read_text() for each in (sorted_already, namesake)] == [
        sorted_already.path,
        namesake.path,
    ]


def sorted_into(folder: Path) -> dict[str, str]:
    return {x.relative_to(folder).as_posix(): x.read_text() for x in folder.glob("*/*")}


@pytest.mark.parametrize("kind", ["folders", "copies"])
def test_a_rerun_inside_the_exported_folder_sorts_afresh(kind, tmp_path):
    moving, staying = photo(tmp_path / "a.jpg", "sit"), photo(tmp_path / "c" / "b.jpg", "run")
    first = export_results([moving, staying], kind, out := tmp_path / "sorted").files
    (out / "mine").mkdir()
    shutil.copy2(moving.path, out / "mine")
    namesake = photo(tmp_path / "b.jpg", "run")  # it takes the name that `staying` had
    found_again = [replace(staying, path=str(path)) for path in first]
    again = [replace(moving, action="run"), staying, namesake, *found_again]
    export_results(again, kind, out, overwrite=True)
    assert sorted_into(out) == {
        "mine/a.jpg": moving.path,
        "run/a.jpg": moving.path,
        "run/b.jpg": namesake.path,
        "run/b (2).jpg": staying.path,
    }
    assert not (out / "sit").exists()


def test_a_copy_that_was_edited_or_is_the_last_one_stays(tmp_path):
    edited, deleted = photo(tmp_path / "a.jpg", "sit"), photo(tmp_path / "b.jpg", "sit")
    export_results([edited, deleted], "copies", out := tmp_path / "sorted")
    (out / "sit" / "a.jpg").write_text("retouched")
    os.remove(deleted.path)
    export_results([replace(edited, action="run")], "copies", out, overwrite=True)
    assert sorted_into(out) == {
        "sit/a.jpg": "retouched",
        "sit/b.jpg": deleted.path,
        "run/a.jpg": edited.path,
    }


@pytest.mark.parametrize("kind", ["xmp", "lightroom", "folders"])
def test_the_longest_names_can_be_exported(kind, tmp_path):
    results = [photo(tmp_path / folder / f"{'é' * 125}.jpg", "run") for folder in "ab"]
    assert [x.is_file() for x in export_results(results, kind, tmp_path / "out").files] == [
        True
    ] * 2


def test_folders_on_several_drives_keep_apart():
    folders = {PureWindowsPath(x) for x in ("C:/day/1", "D:/day/1", "//box/share/day")}
    below = {path.as_posix() for path in below_top(folders).values()}
    assert below == {"C/day/1", "D/day/1", "box_share/day"}


@pytest.mark.parametrize(
    ("kind", "out", "advice"),
    [
        ("csv", "a.xlsx", "ends in .csv"),
        ("parquet", "a.CSV", "ends in .parquet"),
        ("vtt", "a.eaf", "Give a folder"),
        ("budget", ".", "answers.csv"),
        ("csv", "-", "answers.csv"),
    ],
)
def test_a_misleading_destination_is_refused(kind, out, advice, awkward, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GerundError, match=advice):
        export_results(awkward, kind, out, overwrite=True)
    assert os.listdir() == ["in"]


def test_a_sidecar_that_is_already_right_is_not_touched(tmp_path):
    (sidecar := tmp_path / "a.xmp").write_text(LIGHTROOM_SIDECAR, "utf-8")
    results = [photo(tmp_path / "a.jpg", "jumping")]
    export_results(results, "xmp", tmp_path)
    os.utime(sidecar, (1e9, 1e9))
    export_results(results, "xmp", tmp_path)
    assert sidecar.stat().st_mtime == 1e9


def test_exiftool_reads_the_keywords(awkward, tmp_path):
    export_results(awkward, "xmp", tmp_path / "out")
    tags = xmp_tags(tmp_path / "out" / "a & b.mp4.xmp")
    assert tags["Subject"] == [*AWKWARD, "z"]
    assert "Gerund|läuft 走る" in tags["HierarchicalSubject"]
    assert all(tag.count("/") == 1 for tag in tags["TagsList"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_merge_keeps_the_users_metadata_and_replaces_only_its_own(encoding, tmp_path):
    sidecar = tmp_path / "a.xmp"
    sidecar.write_text(LIGHTROOM_SIDECAR, encoding)
    export_results([photo(tmp_path / "a.jpg", "running", present=("waving",))], "xmp", tmp_path)
    export_results([photo(tmp_path / "a.jpg", "jumping")], "xmp", tmp_path)
    tags = xmp_tags(sidecar)
    assert (tags["Rating"], tags["Subject"]) == (4, ["Zoë", "running", "jumping"])
    assert tags["HierarchicalSubject"] == ["Zoë", "running", "Gerund|jumping"]
    assert not (tmp_path / "a.jpg.xmp").exists()


def test_a_sidecar_that_exiftool_wrote_is_carried_into_another_folder(tmp_path):
    result = photo(tmp_path / "in" / "a.jpg", "running")
    original = tmp_path / "in" / "a.xmp"
    run("exiftool", "-Subject=Anna", "-Title=Race", "-HierarchicalSubject=People|Anna", original)
    before = original.read_bytes()
    export_results([result], "lightroom", tmp_path / "out")
    tags = xmp_tags(tmp_path / "out" / "a.xmp")
    assert (tags["Title"], tags["Subject"]) == ("Race", ["Anna", "running"])
    assert tags["HierarchicalSubject"] == ["People|Anna", "Gerund|running"]
    assert original.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LIGHTROOM_SIDECAR[:200], "line"),
        ("<html/>", "not an XMP file"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        ("<a>" * 5000 + "</a>" * 5000, "too deeply"),
    ],
    ids=["cut off", "other XML", "entities", "deep"],
)
def test_a_bad_sidecar_stops_the_export_before_anything_is_written(text, cause, tmp_path):
    results = [photo(tmp_path / "a.jpg", "running"), photo(tmp_path / "b.jpg", "running")]
    (tmp_path / "b.xmp").write_text(text, "utf-8")
    with pytest.raises(GerundError, match=rf"b\.xmp.*{cause}"):
        export_results(results, "xmp", tmp_path)
    assert [path.read_text("utf-8") for path in tmp_path.glob("*.xmp")] == [text]


def test_ffmpeg_reads_the_subtitles(awkward, tmp_path):
    export_results(awkward, "vtt", tmp_path / "out")
    subtitles = run("ffmpeg", "-v", "error", "-i", tmp_path / "out" / "a & b.vtt", "-f", "ass", "-")
    cues = [line.split(",", 9) for line in subtitles.splitlines() if line.startswith("Dialogue")]
    assert [cue[9] for cue in cues] == [*AWKWARD, "z"]
    assert cues[-1][1:3] == ["1:01:40.00", "1:01:41.00"]


def test_pympi_reads_the_elan_file(awkward, tmp_path):
    export_results(awkward, "elan", tmp_path / "one.eaf")
    document = pympi.Elan.Eaf(str(tmp_path / "one.eaf"))
    expected = [(1000 * n, 1000 * n + 500, name) for n, name in enumerate(AWKWARD)]
    assert document.get_annotation_data_for_tier("action")[:5] == expected
    assert document.get_annotation_data_for_tier("score")[0][:3] == (0, 500, "0.500")
    assert document.get_linked_files()[0]["MEDIA_URL"] == Path(awkward[-1].path).resolve().as_uri()


def test_videos_of_one_name_get_a_timeline_each(tmp_path):
    names = ["a/x.mp4", "a/x.mov", "b/x.mp4"]
    results = [video(tmp_path / "in" / name, (0, 1, "run")) for name in names]
    export_results(results, "vtt", tmp_path / "out")
    made = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.rglob("*.vtt")}
    assert made == {"a/x.mp4.vtt", "a/x.mov.vtt", "b/x.vtt"}


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"xmp", "lightroom"}))
def test_nothing_is_overwritten_unasked(kind, awkward, tmp_path):
    results = awkward[:5] if kind == "fiftyone" else awkward
    export_results(results, kind, tmp_path / "out")
    with pytest.raises(GerundError, match="--overwrite"):
        export_results(results, kind, tmp_path / "out")
    assert export_results(results, kind, tmp_path / "out", overwrite=True).files


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_export_is_an_error(kind, tmp_path):
    for results in ([], [Result(path="bad.jpg", error="the file is empty.")]):
        with pytest.raises(GerundError, match="nothing to export"):
            export_results(results, kind, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_photos_have_no_timeline(tmp_path):
    with pytest.raises(GerundError, match="no video"):
        export_results([photo(tmp_path / "a.jpg", "run")], "vtt", tmp_path / "out")
