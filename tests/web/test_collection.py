"""Listing, searching and following the files, through the JSON API."""

import csv
import io
import os
import shutil
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pyarrow.parquet
import pytest
from conftest import FakeEncoder
from PIL import Image
from web.serving import by_name, correct, set_list, settled, wait_for

import gerund
from gerund.api.upkeep import forget
from gerund.collection.live import Collection


@pytest.mark.parametrize("strictness", [0, 0.5, 0.99])
def test_the_answers_are_those_of_tag(client, folder, fake_encoder, strictness):
    Image.new("RGB", (9, 9), (200, 190, 0)).save(folder / "doubtful.png")
    client.post("/api/scan")
    client.put("/api/actions/strictness", json={"strictness": strictness})
    set_list(client, "red", "green")
    tagged = gerund.tag(folder, "red, green", strictness=strictness, encoder=fake_encoder)
    shown = {item["path"]: item["action"] for item in by_name(client).values()}
    assert shown == {result.path: result.action for result in tagged}


def test_search_gives_what_the_library_call_gives(client, folder, fake_encoder):
    found = client.get("/api/search", params={"q": "blue", "top": 3}).json()
    expected = gerund.search("blue", folder, top=3, encoder=fake_encoder)
    assert len(found) == 3
    for hit, result in zip(found, expected, strict=True):
        assert hit.items() >= result.to_dict().items()


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"action": "red"}, {"red0.png", "red1.png", "clip.mp4"}),
        ({"action": "blue", "kind": "video"}, {"clip.mp4"}),
        ({"folder": "day"}, {"red0.png", "green0.png", "blue0.png"}),
        ({"folder": "day two", "action": "green"}, {"green1.png"}),
        ({"action": "unlisted"}, set()),
        ({"corrected": True}, set()),
    ],
)
def test_filters_narrow_both_the_list_and_a_search(viewer, colours, filters, names):
    filters = {key: str(colours / x) if key == "folder" else x for key, x in filters.items()}
    found = viewer.get("/api/search", params={"q": "red", **filters}).json()
    assert set(by_name(viewer, **filters)) == {hit["name"] for hit in found} == names


def test_a_video_counts_for_each_action_in_its_timeline(viewer):
    listed = viewer.get("/api/actions").json()["actions"]
    assert {pile["name"]: pile["count"] for pile in listed} == {"red": 3, "green": 2, "blue": 3}
    assert by_name(viewer, action="blue")["clip.mp4"]["start"] == pytest.approx(3, abs=0.6)


def test_results_and_search_come_while_indexing_goes_on(start, folder):
    class Held(FakeEncoder):
        workers, may_go_on = 1, threading.Semaphore(2)

        def encode_pixels(self, pixels):
            self.may_go_on.acquire()
            return super().encode_pixels(pixels)

    with start(folder / "day", "red, green, blue", Held(), wait=False) as client:
        try:
            wait_for(lambda: len(by_name(client)) == 2)
            assert len(client.get("/api/search", params={"q": "red"}).json()) == 2
            assert 3 in [job["total"] for job in client.get("/api/status").json()["jobs"]]
        finally:
            Held.may_go_on.release()
        assert settled(client)["photos"] == 3


def test_a_rescan_follows_new_changed_broken_and_removed_files(client, folder):
    old = by_name(client)["red0.png"]
    Image.new("RGB", (9, 9), "lime").save(folder / "day" / "red0.png")
    assert client.get(f"/api/items/{old['id']}/picture").status_code == 404
    (folder / "day" / "blue0.png").rename(folder / "day" / "moved.png")
    (folder / "day" / "green0.png").write_bytes(b"broken")
    client.post("/api/scan")
    settled(client)
    shown = by_name(client, folder=str(folder / "day"))
    assert {name: x["action"] for name, x in shown.items()} == {
        "red0.png": "green",
        "moved.png": "blue",
    }
    [problem] = client.get("/api/unreadable").json()
    assert problem["path"].endswith("green0.png")


def test_a_file_with_a_new_date_is_tagged_once(start, folder, fake_encoder):
    gerund.tag(folder, "red, blue", encoder=fake_encoder)
    for photo in folder.rglob("*.png"):
        os.utime(photo, (1e9, 1e9))
    with Collection(folder, encoder=fake_encoder) as collection:
        wait_for(lambda: not collection.busy)
        collection.ask_again(collection.project)
        collection.settle(everything=True)
        assert len(collection.files.catalogue) == 13
        assert len(collection.predictions.still_rows) == 6


def test_files_that_the_library_forgot_are_indexed_again(client, folder):
    forget([folder])
    client.post("/api/scan")
    settled(client)
    assert len(client.get("/api/search", params={"q": "red", "kind": "photo"}).json()) == 6


def test_with_no_path_the_whole_library_is_shown(start, folder, fake_encoder):
    gerund.index(folder / "day", encoder=fake_encoder)
    with start((), "red, blue") as client:
        assert len(by_name(client)) == 3
        forget([folder])
        client.post("/api/scan")
        assert settled(client)["photos"] == 0


def test_an_empty_folder_is_served_and_has_nothing_to_export(start, tmp_path):
    with start(tmp_path, "red") as client:
        assert client.get("/api/search", params={"q": "red"}).json() == []
        assert client.get("/api/review").json() == {"total": 0, "items": []}
        assert client.get("/api/filters").json()["folders"] == []
        assert "no photos" in client.post("/api/exports", json={"kind": "csv"}).json()["detail"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_can_be_shown_and_filtered(start, folder):
    shutil.move(folder / "day", folder / os.fsdecode(b"caf\xe9"))
    with start(folder, "red, blue") as client:
        choice = client.get("/api/filters").json()["folders"][0]
        assert choice["label"] == "caf\ufffd"
        assert len(by_name(client, folder=choice["value"])) == 3


def test_a_video_gives_frames_and_ranges(viewer, colours):
    address = f"/api/items/{by_name(viewer)['clip.mp4']['id']}"
    frame = Image.open(io.BytesIO(viewer.get(f"{address}/picture", params={"at": 4}).content))
    assert frame.getpixel((9, 9)) == pytest.approx((0, 0, 255), abs=12)
    part = viewer.get(f"{address}/file", headers={"Range": "bytes=4-11"})
    assert (part.status_code, part.content) == (206, (colours / "clip.mp4").read_bytes()[4:12])


def test_exports_never_overwrite_and_copies_stay_out_of_the_collection(start, folder, tmp_path):
    with start(tmp_path, "red, green, blue") as client:
        done = [client.post("/api/exports", json={"kind": "copies"}).json() for _ in range(2)]
        assert done[0]["path"] != done[1]["path"]
        client.post("/api/scan")
        assert settled(client)["photos"] == 6


@pytest.mark.parametrize("kind", ["csv", "budget", "parquet"])
def test_the_apps_tables_are_the_commands(client, folder, fake_encoder, tmp_path, kind):
    Image.new("RGB", (9, 9), (200, 190, 0)).save(folder / "doubtful.png")
    client.post("/api/scan")
    client.put("/api/actions/strictness", json={"strictness": 0.99})
    settled(client)
    correct(client, "red0.png", "green")
    correct(client, "blue0.png", None)
    correct(client, "clip.mp4", "green", start=1, end=2)
    options = {"strictness": 0.99, "encoder": fake_encoder}
    paths = [
        client.post("/api/exports", json={"kind": kind}).json()["path"],
        gerund.export(folder, kind, tmp_path / "table", "red, green, blue", **options).path,
    ]
    app, command = (
        (pd.read_parquet if kind == "parquet" else pd.read_csv)(path).sort_values(
            "path", kind="stable", ignore_index=True
        )
        for path in paths
    )
    pd.testing.assert_frame_equal(app, command, atol=1e-5)


def test_keywords_can_go_beside_the_photos(client, folder):
    correct(client, "red0.png", "green")
    client.post("/api/exports", json={"kind": "xmp", "beside": True}).raise_for_status()
    assert ">green<" in (folder / "day" / "red0.png.xmp").read_text()
    assert client.post("/api/exports", json={"kind": "copies", "beside": True}).status_code == 400


def test_every_kind_of_export_is_on_the_page_and_keeps_odd_names_as_text(client, folder, tmp_path):
    odd = "=1+1 ../../../<b>&'\""
    set_list(client, odd, "red")
    for name in ("red0.png", "clip.mp4"):
        correct(client, name, odd)
    before, script = set(tmp_path.rglob("*")), client.get("/static/screens/export.js").text
    for kind in client.get("/api/exports").json()["kinds"]:
        assert f"  {kind['name']}: [" in script
        done = client.post("/api/exports", json={"kind": kind["name"]}).json()
        assert "--people" in done["detail"] if kind["needs_people"] else done["items"]
    written = set(tmp_path.rglob("*")) - before
    assert all(path.is_relative_to(tmp_path / "exports") for path in written)

    def files(*endings):
        found = [path for path in written if path.name.endswith(endings)]
        assert found
        return found

    for path in files("red0.png.xmp", "red0.xmp", ".eaf"):
        assert odd in ElementTree.parse(path).getroot().itertext()
    for path in files(".csv"):
        assert f"'{odd}" in {
            cell for row in csv.reader(path.read_text().splitlines()) for cell in row
        }
    assert "<b>" not in files(".vtt")[0].read_text()
    assert odd in pyarrow.parquet.read_table(files(".parquet")[0])["action"].to_pylist()


def test_a_folder_that_leaves_a_link_under_its_old_name_shows_once(client, folder):
    before = settled(client) and len(client.get("/api/items").json()["items"])
    (folder / "day").rename(folder / "city")
    (folder / "day").symlink_to("city")
    client.post("/api/scan")
    settled(client)
    assert len(client.get("/api/items").json()["items"]) == before == 7


@pytest.mark.parametrize("kind", ["copies", "folders"])
def test_an_export_names_a_file_that_has_gone_and_holds_the_rest(client, folder, kind):
    (folder / "day" / "red0.png").unlink()
    done = client.post("/api/exports", json={"kind": kind}).json()
    assert (done["items"], [Path(x["path"]).name for x in done["left_out"]]) == (6, ["red0.png"])
    written = list(Path(done["path"]).rglob("*.png"))
    assert len(written) == 5 and all(path.exists() for path in written)


def test_a_search_under_an_action_shows_only_that_actions_moments(viewer):
    hits = viewer.get("/api/search", params={"q": "red", "action": "blue", "kind": "video"}).json()
    assert [(hit["action"], hit["start"] > 2) for hit in hits] == [("blue", True)]


def test_closed_always_answers(start, folder):
    with start(folder / "day", "first, second", closed=True) as client:
        assert all(item["action"] for item in by_name(client).values())


@pytest.mark.parametrize(
    ("options", "cause"), [({"best": True}, "default encoder"), ({"detector": "x"}, "--people")]
)
def test_options_that_cannot_apply_are_refused_at_the_start(start, folder, options, cause):
    with pytest.raises(gerund.GerundError, match=cause), start(folder, "red", **options):
        pass


def test_each_group_has_its_answers_counts_and_questions(start, folder):
    with start(folder / "day", "colour: red, green, blue; mood: calm, tense") as client:
        correct(client, "red0.png", None, group="mood")
        assert by_name(client)["red0.png"]["groups"] == {"colour": "red", "mood": None}
        assert "red0.png" in by_name(client, none=True, group="mood")
        assert not by_name(client, none=True)
        assert client.get("/api/review").json()["total"] == 5
