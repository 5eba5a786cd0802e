from importlib.util import find_spec
from pathlib import Path

import pytest
from conftest import need

from gerund.errors import GerundError
from gerund.model.result import Summary
from gerund.papers.zellers_choi.zero_shot import PAPER, zero_shot_table
from gerund.papers.zellers_choi.zero_shot_data import VerbPhoto, class_verb, random_split

need(find_spec("spacy"), "needs the captions extra")


@pytest.fixture
def imsitu(world):
    (world.verb_table("verbs/imsitu") / "imsitu_verbs.txt").write_text("\n".join(world.verbs))
    for part, numbers in (("train", (0, 1)), ("dev", (2,)), ("test", (3, 4))):
        lines = []
        for label, verb in enumerate(world.verbs):
            for number in numbers:
                name = f"{verb}ing_{number}.png"
                world.photo(verb, world.folder / "of500_images_resized" / name)
                lines.append(f"{name} {label}\n")
        (world.folder / f"{part}_set.txt").write_text("".join(lines))
    return world


def table(world, encoder, **options):
    rows = zero_shot_table(world.folder, encoders=[encoder], word_vectors=world.glove, **options)
    return {row.method: row.to_dict() for row in rows}


def test_imsitus_layout_runs_every_row_on_the_papers_split(imsitu, fake_encoder):
    rows = table(imsitu, fake_encoder)
    assert set(PAPER) | {"plain prompt"} < set(rows)
    assert (rows["embedding"]["seen"], rows["embedding"]["unseen"]) == (7, 3)
    assert rows["embedding"]["top1"] == pytest.approx(100)
    assert rows["joint (gold)"]["paper"] == {"top1": 18.10, "top5": 41.46}
    # Train and dev photos of the 9 seen and validation verbs, and test photos of the other 3.
    assert fake_encoder.photos_seen == 9 * 3 + 3 * 2


def test_the_command_trains_the_resnet_and_reports_a_broken_photo(imsitu, tiny_resnet, gerund_cli):
    (imsitu.folder / "of500_images_resized" / "runing_0.png").write_bytes(b"broken")
    run = gerund_cli(
        *("reproduce", "zero-shot", "--data", imsitu.folder, "--encoder", tiny_resnet),
        *("--word-vectors", imsitu.glove, "--method", "joint", "--method", "devise"),
        *("--train-encoder", 1, "--fine-tune", 1, "--format", "jsonl"),
        status=1,
    )
    assert [row["method"] for row in run.records][:3] == ["chance", "devise", "joint (gold)"]
    assert "runing_0.png" in run.stderr


def test_a_verb_without_a_vector_is_left_out_and_counted(imsitu, fake_encoder, caplog):
    imsitu.glove.write_text(imsitu.glove.read_text().split("\n", 1)[1])
    summary = Summary()
    assert table(imsitu, fake_encoder, methods=["devise"], summary=summary)["devise"]["seen"] == 6
    assert "1 of 12 verbs have no word vector, and are left out: run." in caplog.text
    assert not summary.errors


def test_a_malformed_list_names_its_line(imsitu, fake_encoder):
    (imsitu.folder / "dev_set.txt").write_text("runing_2.png 0\nruning_3.png 12\n")
    with pytest.raises(GerundError, match=r"dev_set.txt, line 2: .* from 0 to 11"):
        table(imsitu, fake_encoder)


def test_a_folder_with_no_photos_says_what_it_should_hold(world, fake_encoder):
    with pytest.raises(GerundError, match="imSitu's layout"):
        table(world, fake_encoder)


@pytest.mark.parametrize("seed", range(3))
def test_no_training_photo_shows_or_mentions_an_unseen_verb(seed):
    verbs = [f"verb{n}" for n in range(15)]
    photos = [
        VerbPhoto(Path(f"{verb}-{n}"), verb, n >= 15, frozenset([verbs[n % 15]]))
        for verb in verbs
        for n in range(20)
    ]
    split = random_split(photos, seed)
    unseen = set(split.unseen)
    assert (len(split.seen), len(unseen)) == (10, 5)
    assert not any(p.test or p.verb in unseen or p.mentioned & unseen for p in split.training)
    assert all(photo.test and photo.verb in unseen for photo in split.test)
    assert split == random_split(photos, seed) != random_split(photos, seed + 1)


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("PlayingViolin", "play"),
        ("rock_climbing_indoor", "climb"),
        ("golf swing", "swing"),
        ("throw discus", "throw"),
        ("field hockey", None),
        ("kayaking", None),
    ],
)
def test_a_class_is_known_by_its_verb(name, verb):
    assert class_verb(name, {"play", "climb", "rock", "swing", "throw", "field"}) == verb
