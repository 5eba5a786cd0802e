"""Video through the real command and the real model."""

import csv

import numpy as np
import pytest
from conftest import EXAMPLES
from media.footage import shots, write_sound, write_video
from PIL import Image

import gerund
from gerund.readers.labels import read_labels

PHOTOS = {
    "taking a photo": "photographer.jpg",
    "launching a rocket": "rocket.jpg",
    "wearing a spacesuit": "astronaut.jpg",
}


def test_tag_finds_the_cuts_and_reports_what_it_cannot_read(gerund_cli, tmp_path):
    photos = [Image.open(EXAMPLES / name).convert("RGB") for name in PHOTOS.values()]
    first, second, third = (np.rot90(photo.resize((320, 240)), -1) for photo in photos)
    frames = [
        *((time, (first * min(time, 1)).astype(np.uint8)) for time in np.arange(0, 3.1, 0.1)),
        *shots([second], [3.1, 3.9], rate=30),
        *shots([third], [3.9, 7], rate=3),
    ]
    write_video(tmp_path / "a.mkv", frames, setup=lambda stream: stream.set_display_rotation(90))
    whole = (tmp_path / "a.mkv").read_bytes()
    (tmp_path / "b.mkv").write_bytes(whole[: len(whole) * 9 // 10])
    write_sound(tmp_path / "c.mp4")

    listed = ["--actions", ", ".join(PHOTOS), "--strictness", 0]
    video, cut_off, sound = gerund_cli(
        "tag", tmp_path, *listed, "--format", "jsonl", status=1
    ).records
    assert [segment["action"] for segment in video["segments"]] == list(PHOTOS)
    assert [s["start"] for s in video["segments"]] == pytest.approx([0, 3.1, 3.9], abs=0.3)
    assert video["action"] == video["actions"][0]["name"]
    assert cut_off["segments"][0]["action"] == "taking a photo"
    assert "cut off" in cut_off["warning"]
    assert "only sound" in sound["error"]


def test_accuracy_on_real_footage_before_and_after_learning(gerund_cli, shared_data, tmp_path):
    table = shared_data / "video" / "gmdcsa24" / "segments.csv"
    (by_name,) = gerund_cli("eval", table, "--format", "jsonl").records
    assert by_name["frame_accuracy"] >= 0.6

    def write(name, person, wanted):
        with (tmp_path / name).open("w", newline="") as file:
            rows = [x for x in read_labels(table) if x.path.name.startswith(person) == wanted]
            csv.writer(file).writerows(
                [("path", "action", "start", "end")]
                + [(x.path, x.action, x.start, x.end) for x in rows]
            )
        return tmp_path / name

    actions = list(dict.fromkeys(label.action for label in read_labels(table)))
    right = 0.0
    for person in ("s1", "s4", "s2"):
        training, test = write("train.csv", person, False), write("test.csv", person, True)
        recognizer = gerund.learn(training).recognizer
        found = gerund.evaluate(test, actions, recognizer=recognizer)
        right += found["frame_accuracy"] * found["labelled_seconds"]
    assert right / by_name["labelled_seconds"] >= 0.65

    gerund_cli("learn", training, "--out", tmp_path / "r")
    asking = ["--recognizer", tmp_path / "r", "--actions", ", ".join(actions)]
    (learned,) = gerund_cli("eval", test, *asking, "--format", "jsonl").records
    assert learned["frame_accuracy"] == pytest.approx(found["frame_accuracy"], abs=0.005)


def test_activities_are_found_beside_postures(gerund_cli, shared_data):
    table = shared_data / "video" / "gmdcsa24" / "segments.csv"
    postures = "posture: standing, walking, sitting, falling, sleeping"
    groups = ["--actions", postures, "--actions", "activity: reading, eating, drinking"]
    (found,) = gerund_cli("eval", table, *groups, "--format", "jsonl").records
    rows = found["groups"]["activity"]["per_action"]
    right = sum(row["recall"] * row["seconds"] for row in rows)
    assert right >= 0.5 * sum(row["seconds"] for row in rows)
    assert found["groups"]["posture"]["frame_accuracy"] >= 0.6


def test_with_no_list_a_bedroom_is_not_taken_for_making_a_bed(shared_data):
    (video,) = gerund.tag(shared_data / "video" / "gmdcsa24" / "s2-adl-23.mp4")
    assert video.action.startswith("sitting")
