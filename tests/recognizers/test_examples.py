import shutil

import numpy as np
import pytest
from conftest import EXAMPLES
from PIL import Image

import gerund
from gerund.model.arrays import unit
from gerund.model.labelled import Labelled
from gerund.model.observations import Observations
from gerund.recognizers.examples import kernel_ridge
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.groups import GroupRecognizer
from gerund.recognizers.provenance import own_examples

COLOURS = {"red": (250, 5, 5), "green": (5, 250, 5), "blue": (5, 5, 250)}


def paint(path, colour, shade=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40, 40), tuple(x + shade for x in COLOURS[colour])).save(path)
    return path


@pytest.fixture
def labelled(tmp_path):
    def make(**folders):
        for folder, colours in folders.items():
            for shade, colour in enumerate(colours):
                paint(tmp_path / "labelled" / folder / f"{shade}.png", colour, shade)
        return tmp_path / "labelled"

    return make


def answers(recognizer, encoder, colours, actions=None):
    images = [Image.new("RGB", (40, 40), COLOURS[colour]) for colour in colours]
    return [x.action for x in gerund.tag(images, actions, recognizer=recognizer, encoder=encoder)]


def test_a_saved_recognizer_needs_no_list_and_takes_another(labelled, fake_encoder, tmp_path):
    folder, out = labelled(Alpha=["red"] * 3, Beta=["green"] * 3), tmp_path / "mine.gerund"
    learned = gerund.learn(folder, out, actions="blue", encoder=fake_encoder)
    assert (learned.examples, learned.accuracy) == (6, 1)
    assert answers(out, fake_encoder, ["red", "green", "blue"]) == ["Alpha", "Beta", "blue"]
    assert answers(out, fake_encoder, ["green", "blue"], "beta, blue") == ["beta", "blue"]


def test_negative_examples_take_away_a_wrong_answer(labelled, encoder, tmp_path):
    photo = EXAMPLES / "photographer.jpg"
    folder = labelled()
    (folder / "posing for a photo").mkdir(parents=True)
    shutil.copy(EXAMPLES / "astronaut.jpg", folder / "posing for a photo")
    (tmp_path / "others").mkdir()
    shutil.copy(photo, tmp_path / "others")
    before = gerund.learn(folder, actions="aiming a camera on a tripod")
    after = gerund.learn(
        folder, actions="aiming a camera on a tripod", negatives=tmp_path / "others"
    )
    assert (
        gerund.tag(photo, recognizer=before.recognizer)[0].action == "aiming a camera on a tripod"
    )
    assert gerund.tag(photo, recognizer=after.recognizer)[0].action is None
    assert after.negatives == 1


def test_copies_of_an_example_do_not_vouch_for_each_other(labelled, fake_encoder):
    folder = labelled(red=["green"], green=["red"])
    for name in ("red", "green"):
        for copy in range(5):
            shutil.copy(folder / name / "0.png", folder / name / f"copy{copy}.png")
    assert gerund.learn(folder, encoder=fake_encoder).accuracy < 1


def test_many_examples_fit_as_well_through_fewer_centres(monkeypatch):
    random = np.random.default_rng(0)
    groups = np.arange(300) % 3
    photos = unit(np.eye(12)[groups] + 0.1 * random.normal(size=(300, 12)))
    monkeypatch.setattr(kernel_ridge, "MOST_CENTRES", 60)
    ridge = kernel_ridge.KernelRidge.fit(photos, groups, np.eye(3)[groups])
    assert len(ridge.centres) == 60
    assert (ridge(photos).argmax(axis=1) == groups).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"steps": 3}, "--steps does not apply"),
        ({"captions": "captions.csv"}, "not both"),
        ({"images": "photos"}, "as --captions"),
        ({"negatives": "nowhere"}, "no photos in nowhere"),
    ],
)
def test_a_wrong_call_names_its_cause(labelled, fake_encoder, options, message):
    with pytest.raises(gerund.GerundError, match=message):
        gerund.learn(labelled(red=["red"]), encoder=fake_encoder, **options)


def test_an_output_never_replaces_a_photo(labelled, fake_encoder):
    folder = labelled(red=["red"])
    photo = folder / "red" / "0.png"
    original = photo.read_bytes()
    with pytest.raises(gerund.GerundError, match="not a recognizer"):
        gerund.learn(folder, photo, encoder=fake_encoder)
    with pytest.raises(gerund.GerundError, match=r"\.html"):
        gerund.evaluate(folder, report=photo, encoder=fake_encoder)
    assert photo.read_bytes() == original


def test_eval_counts_mistakes_and_shows_them_safely(labelled, fake_encoder, tmp_path):
    folder = labelled(**{"red": ["red", "red", "blue"], "blue & co": ["blue"]})
    found = gerund.evaluate(folder, report=tmp_path / "report.html", encoder=fake_encoder)
    assert (found["top1"], found["top5"], found["kappa"]) == (0.75, 1, pytest.approx(0.5))
    assert found["top1_interval"][0] < 0.75 < found["top1_interval"][1]
    assert found["confusions"] == [{"action": "red", "taken_for": "blue & co", "photos": 1}]
    assert {x["action"]: x["precision"] for x in found["per_action"]} == {
        "red": 1,
        "blue & co": 0.5,
    }
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("data:image/jpeg") == 1
    assert "blue &amp; co" in page
    assert "blue & co" not in page


def test_eval_takes_several_labels_and_counts_unlisted_ones_as_none(fake_encoder, tmp_path):
    for colour in ("red", "green"):
        paint(tmp_path / f"{colour}.png", colour)
    table = tmp_path / "labels.csv"
    table.write_text("path,action\nred.png,red\nred.png,blue\ngreen.png,green\ngone.png,red\n")
    found = gerund.evaluate(table, "red, blue", encoder=fake_encoder)
    assert (found["photos"], found["negatives"], found["refused"]) == (2, 1, 1)
    assert (found["top1"], found["recall_at_1"], found["recall_at_5"]) == (1, 0.5, 1)
    assert found["kappa"] is None
    assert [error.path for error in found.summary.errors] == [str(tmp_path / "gone.png")]


def test_learn_then_eval_through_the_commands(gerund_cli, tmp_path):
    folder, out = tmp_path / "labelled", tmp_path / "mine.gerund"
    for action, photo in [("TakingAPhotograph", "photographer"), ("smiling", "astronaut")]:
        (folder / action).mkdir(parents=True)
        shutil.copy(EXAMPLES / f"{photo}.jpg", folder / action)
    (folder / "smiling" / "broken.jpg").write_bytes(b"not a photo")
    learned = gerund_cli("learn", folder, "--out", out, "--format", "jsonl", status=1)
    assert (learned.records[0]["examples"], learned.records[0]["actions"]) == (2, 2)
    assert "broken.jpg" in learned.stderr
    (figures,) = gerund_cli(
        "eval", folder, "--recognizer", out, "--format", "jsonl", status=1
    ).records
    assert [figures[x] for x in ("top1", "top5", "map", "recall_at_1", "recall_at_5")] == [1] * 5


def test_the_same_photos_under_two_labels_get_a_message_and_no_accuracy(
    labelled, fake_encoder, caplog
):
    learned = gerund.learn(
        labelled(one=["red", "green"], two=["red", "green"]), encoder=fake_encoder
    )
    assert learned.accuracy is None
    assert '2 photos are under two or more actions, such as "one" and "two"' in caplog.text


def test_a_photo_that_is_also_under_none_gets_a_message(labelled, fake_encoder, caplog):
    gerund.learn(labelled(red=["red"], green=["green"], none=["red"]), encoder=fake_encoder)
    assert '1 photo is under an action, such as "red", and also under none' in caplog.text


def test_a_rare_action_counts_as_much_in_the_accuracy(labelled, fake_encoder, caplog):
    folder = labelled(red=["red"] * 5)
    (folder / "green").mkdir()
    Image.new("RGB", (40, 40), (200, 40, 40)).save(folder / "green" / "reddish.png")
    learned = gerund.learn(folder, encoder=fake_encoder)
    assert learned.accuracy <= learned.name_accuracy == 0.5  # It would be 5/6 by photos.
    assert 'fewer examples of "green" (1) than of "red" (5)' in caplog.text


def test_a_negated_action_can_be_taught_but_not_only_named(labelled, fake_encoder, caplog):
    folder = labelled(**{"red": ["red"] * 3, "not red": ["green", "blue"] * 2})
    learned = gerund.learn(folder, encoder=fake_encoder).recognizer
    assert answers(learned, fake_encoder, ["red", "blue"]) == ["red", "not red"]
    assert "Never given" not in caplog.text
    assert answers(learned, fake_encoder, ["red", "blue"], "red, not blue") == ["red", None]
    assert 'Never given as an answer: "not blue"' in caplog.text


def test_a_recognizer_knows_its_own_examples(fake_encoder):
    photos = unit(np.random.default_rng(0).normal(size=(30, 12)))
    learned = ExampleRecognizer.fit(photos[:20], ["one", "two"] * 10, encoder=fake_encoder)
    grouped = GroupRecognizer(learned.actions, (learned,))
    for recognizer in (learned, grouped):
        assert own_examples(recognizer, Labelled(Observations.of(photos[15:]))) == 5
    assert own_examples(learned, Labelled()) == 0
