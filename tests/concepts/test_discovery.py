"""Trees from captioned photos."""

import json
import shutil

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import gerund
from gerund.cli.commands.discover import discover
from gerund.concepts.captioned import read_captioned
from gerund.concepts.clustering import cluster
from gerund.errors import GerundError
from gerund.model.arrays import unit
from gerund.readers.trees import read_tree


def flat(group):
    return [group] if isinstance(group, int) else [row for each in group for row in flat(each)]


@given(st.integers(1, 80), st.integers(0, 99), st.booleans())
def test_clustering_places_every_concept_once(count, seed, ties):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    assert sorted(flat(cluster(unit(points.round() if ties else points)))) == list(range(count))


def test_clusters_split_again_inside():
    angles = np.array([a + b + c for a in (0, 2) for b in (0, 0.3) for c in (0, 0.01, 0.02)])
    groups = cluster(np.c_[np.cos(angles), np.sin(angles)])
    assert groups == (((0, 1, 2), (3, 4, 5)), ((6, 7, 8), (9, 10, 11)))


def test_discovery_groups_names_and_drops(world, fake_encoder, tmp_path):
    found = gerund.discover(world, out=tmp_path / "tree.json", encoder=fake_encoder)
    nodes = {node.name: node for node in found.tree.walk()}
    assert set(nodes["ride bike"].images) == {f"{number}.png" for number in range(8)}
    assert {leaf.name for leaf in nodes["hold container"].leaves} == {"hold dish", "hold pan"}
    assert [(each.name, each.reason) for each in found.dropped] == [("look", "not visual")]
    for node in nodes.values():
        assert not node.children or {*node.images} == {x for c in node.children for x in c.images}
    assert read_tree(tmp_path / "tree.json") == found.tree
    page = (tmp_path / "tree.html").read_text(encoding="utf-8")
    assert "data:image/jpeg" in page
    assert "Not visual: 1" in page


def test_the_page_shows_the_matched_parents_and_what_they_add(world, fake_encoder, tmp_path):
    # The encoder knows "red", which no caption says, and the photos of cycling are red.
    actions = {"red": "red", "<b>knitting": "grey"}
    fake_encoder.encode_new_phrases = lambda phrases: unit(
        np.array([[1, -1, -1] * 4 if "red" in x else [-1] * 12 for x in phrases], np.float32)
    )
    found = gerund.discover(world, html=tmp_path / "t.html", actions=actions, encoder=fake_encoder)
    page = (tmp_path / "t.html").read_text(encoding="utf-8")
    (parent,) = (x for x in found.parents["red"] if "ride bike" in x.concepts)
    assert "0.png" in parent.photos
    assert f"adds {len(parent.photos)} photos from {'; '.join(parent.concepts)}" in page
    assert "matched by red" in page
    assert "&lt;b&gt;knitting" in page


def test_missing_and_broken_photos_are_reported_and_names_stay_text(
    world, fake_encoder, tmp_path, caplog
):
    folder = shutil.copytree(world.parent, tmp_path / "photos")
    (folder / "0.png").unlink()
    (folder / "1.png").write_text("broken")
    shutil.copy(folder / "2.png", folder / "a&b'.png")
    with (folder / world.name).open("a") as captions:
        captions.write("a&b'.png#0\tA man juggles a torch .\n")
    found = gerund.discover(
        folder / world.name, out=tmp_path / "t.json", min_photos=1, encoder=fake_encoder
    )
    assert found.missing == json.loads((tmp_path / "t.json").read_text())["missing"] == 3
    assert '"0.png"' in caplog.text
    assert [error.path for error in found.summary.errors] == [str(folder / "1.png")]
    assert "a&amp;b&#x27;.png" in (tmp_path / "t.html").read_text(encoding="utf-8")


def test_a_folder_of_photos_brings_its_own_captions(world, fake_encoder, tmp_path):
    for number in (0, 1):
        shutil.copy(world.parent / f"{number}.png", tmp_path)
        (tmp_path / f"{number}.txt").write_text("A man rides a bike.")
    assert gerund.discover(tmp_path, encoder=fake_encoder).tree.leaves[0].name == "ride bike"


def test_a_caption_stays_with_its_photo_under_a_folder_of_the_same_name(
    language, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos/photos").mkdir(parents=True)
    said = {"a": "A man rides a bike .", "photos/a": "A girl holds a dish ."}
    for name, text in said.items():
        (tmp_path / f"photos/{name}.png").touch()
        (tmp_path / f"photos/{name}.txt").write_text(text)
    found = read_captioned("photos").captions
    assert {photo[:-4]: text for photo, ((text, _),) in found.items()} == said


def test_a_captions_spaces_and_accents_have_one_spelling(world, tmp_path):
    rows = "path,caption\n0.png,A man\xa0sits in a  cafe\u0301\n0.png,\xa0\n"
    (tmp_path / "mac.csv").write_text(rows, "utf-8")
    ((text, _),) = read_captioned(tmp_path / "mac.csv", world.parent).captions["0.png"]
    assert text == "A man sits in a caf\xe9"


def test_half_a_character_in_a_caption_is_passed_over(world, tmp_path):
    (tmp_path / "cut.jsonl").write_text(r'{"path": "0.png", "caption": "A man swims \ud83c"}')
    ((text, (mention,)),) = read_captioned(tmp_path / "cut.jsonl", world.parent).captions["0.png"]
    assert (text, mention.concept.name) == ("A man swims", "swim")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,caption\n0.png,\n", "holds no captions"),
        ("path,caption\nelsewhere.png,A man runs\n", "--images"),
        ("path,caption\n0.png,A dog runs\n", "what a person is doing"),
        ("path,caption\n0.png,A man runs\n", "--min-photos"),
    ],
)
def test_no_usable_caption_is_a_clear_error(world, fake_encoder, tmp_path, content, message):
    (tmp_path / "captions.csv").write_text(content)
    with pytest.raises(GerundError, match=message):
        gerund.discover(tmp_path / "captions.csv", images=world.parent, encoder=fake_encoder)


def test_the_tree_never_replaces_the_captions(tmp_path):
    (tmp_path / "captions.json").write_text("[]")
    with pytest.raises(GerundError, match="holds the captions"):
        gerund.discover(tmp_path / "captions.json", out=tmp_path / "captions.json")


def test_real_captions_give_a_tree_and_a_recognizer(
    gerund_cli, encoder, shared_data, language, tmp_path
):
    flickr = shared_data / "captions/flickr8k"
    lines = (flickr / "train.token.txt").read_text().splitlines(keepends=True)
    bikes, waves = (
        list(dict.fromkeys(line.split("#")[0] for line in lines if words in line))[:6]
        for words in ("riding a bike", "surfing")
    )
    captions = tmp_path / "captions.txt"
    captions.write_text("".join(x for x in lines if x.split("#")[0] in bikes[1:] + waves[1:]))
    images, out = ("--images", flickr / "images"), tmp_path / "learned.safetensors"

    # In this process, which has the parser loaded.
    arguments = [captions, *images, "--out", tmp_path / "tree.json"]
    command = typer.Typer()
    command.command()(discover)
    assert "ride bike" in CliRunner().invoke(command, list(map(str, arguments))).stdout
    learned = gerund_cli(
        *("learn", "--captions", captions, *images, "--out", out, "--format", "jsonl"),
        *("--actions", "riding a bike, surfing, knitting"),
    )
    photos = {record["action"]: set(record["photos"]) for record in learned.records}
    assert photos == {"riding a bike": {*bikes[1:]}, "surfing": {*waves[1:]}, "knitting": set()}
    unseen = [flickr / "images" / name for name in (bikes[0], waves[0])]
    tagged = gerund.tag(unseen, recognizer=out, encoder=encoder)
    assert [result.actions[0].name for result in tagged] == ["riding a bike", "surfing"]
