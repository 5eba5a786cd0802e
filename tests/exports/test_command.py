"""From files to an export, with the real model."""

import json
import shutil

import pandas as pd
import pympi
import pytest
from conftest import EXAMPLES
from exports.samples import xmp_tags
from people.figures import BLUE, RED, BlockDetector, drawn
from PIL import Image
from web.serving import write_video

import gerund
from gerund.library.corrections import Corrections
from gerund.library.workspace import Workspace
from gerund.model.annotations import Annotation

ACTIONS = "aiming a camera on a tripod, launching a rocket"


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
    Corrections().record(
        [Annotation(action="aiming a camera on a tripod", content=rocket.digest, among=among)]
    )
    gerund.export(photos, "folders", tmp_path / "sorted", ACTIONS, overwrite=True)
    assert [path.parent.name for path in tmp_path.glob("sorted/*/*")] == [
        "aiming a camera on a tripod"
    ] * 2

    (photos / "broken.jpg").write_text("no photo")
    command = ("export", photos, "--to", "csv", "--out", table, "--actions", ACTIONS)
    assert "broken.jpg" in gerund_cli(*command, status=1).stderr
    rows = pd.read_csv(table)
    assert list(rows.action[1:]) == ["aiming a camera on a tripod"] * 2
    assert list(rows.corrected) == [False, False, True]
    assert "--overwrite" in gerund_cli(*command, status=2).stderr


def test_timelines_keep_the_tree_of_folders_and_encode_no_photo(fake_encoder, tmp_path):
    (clips := tmp_path / "study" / "clips").mkdir(parents=True)
    Image.new("RGB", (8, 8), "blue").save(tmp_path / "study" / "still.png")
    write_video(clips / "a.mp4", [Image.new("RGB", (8, 8), "red")], seconds=1)
    done = gerund.export(clips.parent, "vtt", tmp_path / "out", "red, blue", encoder=fake_encoder)
    assert done.files == [tmp_path / "out" / "clips" / "a.vtt"]
    assert (done.summary.photos, done.summary.encoded) == (0, 1)


def test_edits_in_elan_come_back_to_the_millisecond(fake_encoder, tmp_path):
    scene = drawn((RED, (0.05, 0.1, 0.4, 0.9)), (BLUE, (0.6, 0.1, 0.95, 0.9)))
    write_video(clip := tmp_path / "my clip.mp4", [scene], seconds=4)
    listed = {"warm": ["red", "green"], "cold": ["blue", "teal"]}
    looking = {"encoder": fake_encoder, "people": True, "detector": BlockDetector()}

    def exported(name):
        gerund.export(clip, "elan", tmp_path / name, listed, strictness=0, **looking)
        return pympi.Elan.Eaf(str(tmp_path / name))

    def coding(document):
        names = document.get_tier_ids_for_linguistic_type("action")
        return {name: sorted(document.get_annotation_data_for_tier(name)) for name in names}

    document = exported("first.eaf")
    edits = {
        "warm": [(1, 3999, "green")],
        "warm@1": [(0, 1237, "green"), (1237, 2001, "red"), (3333, 4000, "red")],
        "cold@1": [],
        "cold@2": [(503, 511, "teal"), (511, 4000, "blue")],
    }
    for tier, spans in edits.items():
        document.remove_all_annotations_from_tier(f"{tier} score")
        document.remove_all_annotations_from_tier(tier)
        for span in spans:
            document.add_annotation(tier, *span)
    document.to_file(str(tmp_path / "edited.eaf"))
    gerund.correct(tmp_path / "edited.eaf", **looking)
    assert coding(exported("second.eaf")) == coding(document)


def test_the_command_takes_the_users_boxes(gerund_cli, tmp_path):
    shutil.copy(EXAMPLES / "photographer.jpg", tmp_path)
    (boxes := tmp_path / "boxes.csv").write_text(
        "path,left,top,right,bottom\nphotographer.jpg,0,0,0.8,1\n"
    )
    options = ("--boxes", boxes, "--actions", ACTIONS, "--out", tmp_path / "out")
    gerund_cli("export", tmp_path / "photographer.jpg", "--to", "yolo", *options)
    label = (tmp_path / "out" / "labels" / "photographer.txt").read_text()
    assert label == "0 0.400000 0.500000 0.800000 1.000000\n"


def test_tag_draws_a_timeline_too(gerund_cli, tmp_path):
    with Image.open(EXAMPLES / "photographer.jpg") as photo:
        write_video(clip := tmp_path / "a.mp4", [photo], seconds=1)
    gerund_cli("tag", clip, "--actions", ACTIONS, "--timeline", tmp_path / "drawn")
    with Image.open(tmp_path / "drawn" / "a.timeline.png") as picture:
        assert picture.width == 1600


def test_every_keyword_of_a_video_has_its_place_in_the_tree(fake_encoder, tmp_path):
    write_video(tmp_path / "a.mp4", [Image.new("RGB", (8, 8), name) for name in ("red", "blue")])
    branches = [{"name": "warm", "children": [{"name": "red"}]}]
    branches += [{"name": "cold", "children": [{"name": "blue"}]}]
    (tree := tmp_path / "tree.json").write_text(json.dumps({"name": "all", "children": branches}))
    (sidecar,) = gerund.export(tmp_path, "xmp", tmp_path, tree, encoder=fake_encoder).files
    assert sorted(xmp_tags(sidecar)["TagsList"]) == ["Gerund/cold/blue", "Gerund/warm/red"]


def test_a_fiftyone_dataset_counts_a_videos_frames(shared_data, tmp_path):
    clip = shared_data / "video" / "clips" / "v_Basketball_g01_c01.avi"
    results = gerund.tag(
        [clip, EXAMPLES / "photographer.jpg"], "playing basketball, aiming a camera on a tripod"
    )
    gerund.export(results, "fiftyone", tmp_path)
    (video,), (photo,) = (
        json.loads((tmp_path / kind / "samples.json").read_text())["samples"]
        for kind in ("videos", "photos")
    )
    assert (photo["action"]["label"], video["filepath"]) == (
        "aiming a camera on a tripod",
        str(clip.resolve()),
    )
    (segment,) = video["segments"]["detections"]
    assert segment["label"] == "playing basketball"
    assert segment["support"] == [1, round(segment["end"] * 30000 / 1001)]


@pytest.mark.parametrize("tag", [gerund.tag, gerund.iter_tags])
def test_results_are_exported_with_their_list(fake_encoder, tmp_path, tag):
    photo, listed = EXAMPLES / "rocket.jpg", "red, juggling, blue"
    options = {"boxes": [{"path": photo, "left": 0, "top": 0, "right": 1, "bottom": 1}]}
    options["encoder"] = fake_encoder
    gerund.export(photo, "coco", tmp_path / "direct", listed, **options)
    gerund.export(tag(photo, listed, **options), "coco", tmp_path / "tagged")
    direct, tagged = (tmp_path / name / "annotations.json" for name in ("direct", "tagged"))
    assert "juggling" in tagged.read_text()
    assert tagged.read_text() == direct.read_text()


def test_export_takes_what_tag_takes_and_gives(fake_encoder, tmp_path):
    with gerund.Gerund(fake_encoder) as session:
        photo, table = EXAMPLES / "rocket.jpg", tmp_path / "a.csv"
        (result,) = session.tag(photo, "red, blue", strictness=0)
        session.export(result, "csv", table)
        expected = table.read_text()
        session.export(
            session.embed(photo), "csv", table, "red, blue", strictness=0, overwrite=True
        )
        assert table.read_text() == expected
        for option in ("top", "attributes"):
            with pytest.raises(gerund.GerundError, match=option):
                session.export(photo, "csv", tmp_path / "b.csv", **{option: 1})


def test_a_budget_counts_each_present_action_of_photos_and_refuses_multi_for_video(
    fake_encoder, tmp_path
):
    options = {"multi": True, "strictness": 0, "encoder": fake_encoder}
    gerund.export(EXAMPLES / "rocket.jpg", "budget", tmp_path / "a.csv", "red, blue", **options)
    rows = pd.read_csv(tmp_path / "a.csv")
    assert (list(rows.photos), list(rows.share)) == ([1, 1, 0], [1, 1, 0])
    (tmp_path / "a.mp4").touch()
    for kind, out in (("budget", "b.csv"), ("elan", "coded")):
        with pytest.raises(gerund.GerundError, match="use groups"):
            gerund.export(tmp_path / "a.mp4", kind, tmp_path / out, "red, blue", **options)
