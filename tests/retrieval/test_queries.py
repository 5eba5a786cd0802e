"""Queries and filters, with the real model and the real command."""

import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import EXAMPLES
from PIL import Image

import gerund
from gerund.api.searching import NO_MATCH
from gerund.errors import GerundError
from gerund.retrieval.filters import attribute_masks
from gerund.verbs.schema import VALUES


@pytest.fixture(scope="module")
def stanford_home(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stanford")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GERUND_HOME", str(folder))
        vectors = shared_data / "embeddings" / "stanford40-test.npz"
        gerund.index(shared_data / "photos" / "stanford40" / "test", vectors=vectors)
    return folder


@pytest.fixture
def classes(stanford_home, monkeypatch):
    """The true actions of a search's top ten, in Stanford40's test photos."""
    monkeypatch.setenv("GERUND_HOME", str(stanford_home))
    return lambda query, **options: [
        Path(result.path).parent.name for result in gerund.search(query, top=10, **options)
    ]


@pytest.mark.parametrize("words", ["Riding a horse", "montar a caballo", "骑马"])
def test_words_in_any_language(classes, words):
    assert classes(words).count("riding_a_horse") >= 9


def test_but_not_drives_out_what_it_names(classes):
    assert classes("riding but not a horse").count("riding_a_bike") >= 9
    assert classes("riding", but_not="a bike").count("riding_a_horse") >= 9


def test_an_example_photo_finds_its_like(classes, shared_data):
    example = min((shared_data / "photos" / "stanford40" / "train" / "rowing_a_boat").iterdir())
    assert classes(str(example)).count("rowing_a_boat") >= 8
    assert classes(f"{example} but not a dog").count("rowing_a_boat") >= 8
    assert classes(np.asarray(Image.open(example))).count("rowing_a_boat") >= 8


def test_attributes_filter_by_what_the_photo_shows(classes):
    lively = {"running", "jumping", "climbing", "riding_a_bike", "throwing_frisby", "rowing_a_boat"}
    lively |= {"riding_a_horse", "cutting_trees", "pushing_a_cart"}
    moving = classes("a person", attributes=["high motion", "uses legs"])
    resting = classes("a person", attributes="motion=none,low")
    assert sum(name in lively for name in moving) >= 7
    assert sum(name in lively for name in resting) <= 1


def test_only_a_query_that_nothing_matches_is_marked(classes):
    assert {result.warning for result in gerund.search("a plate of sushi")} == {NO_MATCH}
    assert {result.warning for result in gerund.search("riding a horse")} == {None}


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("High motion", [("motion", "high")]),
        ("social", [("social", "likely social"), ("social", "social")]),
        ("uses legs", [("body", "legs")]),
        ("motion=unclear,high", [("motion", "unclear"), ("motion", "high")]),
    ],
)
def test_attributes_as_people_write_them(written, values):
    assert attribute_masks([written]) == (sum(1 << VALUES.index(value) for value in values),)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" ", {}, "empty"),
        ("but not red", {}, "empty"),
        ("red" * 400, {}, "1,000 characters"),
        ("lost.jpg", {}, "lost.jpg does not exist"),
        ("red", {"since": "01/02/2024"}, "year first"),
        ("red", {"since": "2024", "until": "2023"}, "Swap"),
        ("red", {"attributes": "unclear"}, "motion=unclear"),
        ("red", {"within": "no such folder"}, "does not exist"),
        (str(EXAMPLES), {}, "is a folder. The query comes first"),
        ("~nobody-here.jpg", {}, "does not exist"),
        ("red", {"top": 0}, "at least 1"),
    ],
)
def test_a_wrong_call_stops_before_any_indexing(query, options, message, fake_encoder):
    with pytest.raises(GerundError, match=message):
        gerund.search(query, EXAMPLES, encoder=fake_encoder, **options)
    assert fake_encoder.photos_seen == 0


def test_mixed_up_arguments_get_the_way_out(tmp_path, fake_encoder, caplog):
    with pytest.raises(GerundError, match="holds nothing"):
        gerund.search("a cat", encoder=fake_encoder)
    with pytest.raises(GerundError, match=r"a does not exist\. The query comes first, in quotes"):
        gerund.search("riding", ["a", "horse"], encoder=fake_encoder)
    (tmp_path / "a.mp4").touch()
    with pytest.raises(GerundError, match="is a video, and an example must be a photo"):
        gerund.search(tmp_path / "a.mp4", encoder=fake_encoder)
    gerund.index(EXAMPLES / "cat.jpg", encoder=fake_encoder)
    assert not gerund.search("red", within=tmp_path, encoder=fake_encoder)
    assert f"{tmp_path} is not in the library" in caplog.text


def test_two_spellings_of_a_path_are_one_hit_and_a_copy_is_another(tmp_path, fake_encoder):
    (folder := tmp_path / "photos").mkdir()
    for name in ("a.png", "copy.png"):
        Image.new("RGB", (40, 40), "red").save(folder / name)
    (tmp_path / "shortcut").symlink_to(folder)
    gerund.index(folder, encoder=fake_encoder)
    results = gerund.search("red", tmp_path / "shortcut", encoder=fake_encoder)
    assert sorted(Path(result.path).name for result in results) == ["a.png", "copy.png"]


def test_a_moved_photo_is_found_once_at_its_new_place(tmp_path, fake_encoder, caplog):
    Image.new("RGB", (40, 40), "red").save(tmp_path / "old.png")
    gerund.index(tmp_path, encoder=fake_encoder)
    (tmp_path / "old.png").rename(tmp_path / "new.png")
    results = gerund.search("red", tmp_path, encoder=fake_encoder)
    assert [Path(result.path).name for result in results] == ["new.png"]
    assert not caplog.text


def test_the_command_indexes_finds_scenes_and_forgets(gerund_cli, tmp_path):
    shutil.copy(EXAMPLES / "astronaut.jpg", tmp_path)
    (tmp_path / "broken.jpg").write_text("no photo")
    with av.open(tmp_path / "joined.mp4", "w") as file:
        stream = file.add_stream("mpeg4", rate=5, width=224, height=224, bit_rate=2_000_000)
        for name in ("coffee", "cat", "rocket"):
            picture = Image.open(EXAMPLES / f"{name}.jpg").resize((224, 224))
            for _ in range(15):
                file.mux(stream.encode(av.VideoFrame.from_image(picture)))
        file.mux(stream.encode())

    hits = gerund_cli("search", "a cat", tmp_path, "--format", "jsonl", status=1).records
    assert hits[0]["path"] == str(tmp_path / "joined.mp4")
    assert (hits[0]["start"], hits[0]["end"]) == pytest.approx((3, 6), abs=0.6)
    assert sorted(len(hit) for hit in hits) == [2, 4, 4, 4]
    table = gerund_cli("search", "a plate of sushi", "--kind", "video")
    assert "Nothing matches" in table.stderr
    assert "0:03.0  0:06.0" in table.stdout and "astronaut" not in table.stdout

    (held,) = gerund_cli("library", "show", "--format", "jsonl").records
    assert (held["folder"], held["photos"], held["videos"]) == (str(tmp_path), 1, 1)
    assert "Forgot 1 file" in gerund_cli("library", "forget", tmp_path / "joined.mp4").stderr
    assert "sound" in gerund_cli("library", "check").stderr
    assert [hit.start for hit in gerund.search("a cat")] == [None]
