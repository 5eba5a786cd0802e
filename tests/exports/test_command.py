"""From files to an export, with the real model."""

import json
import shutil

import pandas as pd
from conftest import EXAMPLES
from PIL import Image
from web.serving import write_video

import gerund
from gerund.library.corrections import Corrections
from gerund.library.workspace import Workspace
from gerund.model.annotations import Annotation

ACTIONS = "taking a photo, launching a rocket"


def test_the_command_exports_corrections_and_guards_its_output(gerund_cli, tmp_path):
    photos, table = tmp_path / "photos", tmp_path / "out.csv"
    photos.mkdir()
    for name in ("photographer.jpg", "rocket.jpg"):
        shutil.copy(EXAMPLES / name, photos)
    gerund.export(photos, "folders", tmp_path / "sorted", ACTIONS, strictness=0)  # No one is in it.
    assert (tmp_path / "sorted" / "launching a rocket" / "rocket.jpg").is_symlink()

    with Workspace() as workspace:
        (rocket,) = workspace.entries(photos / "rocket.jpg")
    among = frozenset(ACTIONS.split(", "))
    Corrections().record([Annotation(action="taking a photo", content=rocket.digest, among=among)])
    gerund.export(photos, "folders", tmp_path / "sorted", ACTIONS, overwrite=True)
    assert [path.parent.name for path in tmp_path.glob("sorted/*/*")] == ["taking a photo"] * 2

    (photos / "broken.jpg").write_text("no photo")
    command = ("export", photos, "--to", "csv", "--out", table, "--actions", ACTIONS)
    assert "broken.jpg" in gerund_cli(*command, status=1).stderr
    rows = pd.read_csv(table)
    assert list(rows.action[1:]) == ["taking a photo"] * 2
    assert list(rows.corrected) == [False, False, True]
    assert "--overwrite" in gerund_cli(*command, status=2).stderr


def test_timelines_keep_the_tree_of_folders_and_encode_no_photo(fake_encoder, tmp_path):
    (clips := tmp_path / "study" / "clips").mkdir(parents=True)
    Image.new("RGB", (8, 8), "blue").save(tmp_path / "study" / "still.png")
    write_video(clips / "a.mp4", [Image.new("RGB", (8, 8), "red")], seconds=1)
    done = gerund.export(clips.parent, "vtt", tmp_path / "out", "red, blue", encoder=fake_encoder)
    assert done.files == [tmp_path / "out" / "clips" / "a.vtt"]
    assert (done.summary.photos, done.summary.encoded) == (0, 1)


def test_a_fiftyone_dataset_counts_a_videos_frames(shared_data, tmp_path):
    clip = shared_data / "video" / "clips" / "v_Basketball_g01_c01.avi"
    results = gerund.tag(
        [clip, EXAMPLES / "photographer.jpg"], "playing basketball, taking a photo"
    )
    gerund.export(results, "fiftyone", tmp_path)
    (video,), (photo,) = (
        json.loads((tmp_path / kind / "samples.json").read_text())["samples"]
        for kind in ("videos", "photos")
    )
    assert (photo["action"]["label"], video["filepath"]) == ("taking a photo", str(clip.resolve()))
    (segment,) = video["segments"]["detections"]
    assert segment["label"] == "playing basketball"
    assert segment["support"] == [1, round(segment["end"] * 30000 / 1001)]
