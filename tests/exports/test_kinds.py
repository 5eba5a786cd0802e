"""Each kind of export, read back by a tool that is not Gerund."""

import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pandas as pd
import pympi
import pytest
from exports.samples import AWKWARD, photo, run, study, two_people, video

from gerund.api.exporting import KINDS, export_results
from gerund.errors import GerundError
from gerund.exports.destinations import below_top
from gerund.model.actions import Action
from gerund.model.result import Result, Scored, Segment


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
    assert (
        document.get_linked_files()[0]["MEDIA_URL"] == f"file://{Path(awkward[-1].path).resolve()}"
    )


def test_videos_of_one_name_get_a_timeline_each(tmp_path):
    names = ["a/x.mp4", "a/x.mov", "b/x.mp4"]
    results = [video(tmp_path / "in" / name, (0, 1, "run")) for name in names]
    export_results(results, "vtt", tmp_path / "out")
    made = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.rglob("*.vtt")}
    assert made == {"a/x.mp4.vtt", "a/x.mov.vtt", "b/x.vtt"}


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"xmp", "lightroom"}))
def test_nothing_is_overwritten_unasked(kind, tmp_path):
    results = [two_people(tmp_path / "a.jpg"), study(tmp_path / "b.mp4")]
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


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_written_inside_another_programs_library(kind, tmp_path):
    results = [two_people(tmp_path / "a.jpg"), study(tmp_path / "b.mp4")]
    (library := tmp_path / "Photos Library.photoslibrary").mkdir()
    (tmp_path / "shortcut").symlink_to(library)
    for folder in (library, tmp_path / "shortcut"):
        with pytest.raises(GerundError, match="another program"):
            export_results(results, kind, folder / "out")
    assert not list(library.iterdir())


@pytest.mark.parametrize("kind", [name for name in KINDS if KINDS[name].opens_files])
def test_a_file_that_has_gone_is_named_and_the_rest_are_exported(kind, tmp_path):
    results = [study(tmp_path / "in" / name) for name in ("gone.mp4", "kept.mp4")]
    os.remove(results[0].path)
    done = export_results(results, kind, tmp_path / "out")
    assert (done.items, [x.path for x in done.summary.errors]) == (1, [results[0].path])
    made = list((tmp_path / "out").rglob("*"))
    assert done.files and all(x.exists() and "gone" not in x.name for x in made)


def test_a_video_with_no_answer_gives_a_coder_a_blank_tier(tmp_path):
    (path := tmp_path / "a.mp4").write_bytes(b"video")
    video = Result(
        str(path), actions=(Scored("reading", 0.1),), segments=(Segment(0, 4, None, 0.9),)
    )
    [file] = export_results([video], "elan", tmp_path / "out").files
    assert pympi.Eaf(str(file)).get_annotation_data_for_tier("action") == []
    with pytest.raises(GerundError, match="No listed action"):
        export_results([video], "vtt", tmp_path / "out")
