"""`--fast` and `--best`: a second encoder for the rows that the first leaves in doubt."""

import logging
import shutil

import numpy as np
import pytest
from conftest import EXAMPLES, FakeEncoder
from hypothesis import given
from hypothesis import strategies as st
from media.footage import shots, write_video
from PIL import Image

import gerund
from gerund import GerundError
from gerund.answering import recognising
from gerund.answering.second_look import Doubt, moved
from gerund.library.store import Library
from gerund.model.arrays import unit
from gerund.model.odds import sigmoid, softmax
from gerund.recognizers.base import Scores
from gerund.recognizers.zero_shot.vocabulary import subtrees

COLOURS = ["red", "green", "blue"]
RED, PURPLE = (255, 0, 0), (200, 0, 201)


class ReddishEncoder(FakeEncoder):
    """Sees purple as red, where `FakeEncoder` can hardly choose, and leans to blue."""

    def encode_pixels(self, pixels):
        return super().encode_pixels(pixels * np.array([1, 1, 0.7]))


@pytest.fixture(params=["fast", "best"])
def looks(request, monkeypatch):
    """The options that ask for a second look, and its encoder."""
    first, second = FakeEncoder(), ReddishEncoder("second")
    first.fast = request.param == "fast"
    monkeypatch.setattr(recognising, "load_encoder", lambda name: second)
    monkeypatch.setattr(recognising, "load_large", lambda first: second)
    return {"encoder": first, "best": not first.fast}, second


@pytest.fixture
def folder(tmp_path):
    for name, colour in (("clear", RED), ("doubtful", PURPLE)):
        Image.new("RGB", (64, 64), colour).save(tmp_path / f"{name}.png")
    return tmp_path


def answers(results):
    return [result.action for result in results]


def test_only_a_doubtful_photo_is_seen_again_and_only_once(looks, folder):
    options, second = looks
    plain = gerund.tag(folder, COLOURS, encoder=FakeEncoder(), strictness=0)
    assert answers(plain) == ["red", "blue"]
    shutil.copy(folder / "doubtful.png", folder.parent / "copy.png")

    results = gerund.tag(folder, COLOURS, strictness=0, **options)
    assert answers(results) == ["red", "red"]
    assert results[0].actions[0].score == pytest.approx(plain[0].actions[0].score)
    [copy] = gerund.tag(folder.parent / "copy.png", COLOURS, strictness=0, **options)
    assert copy.actions[0].score == pytest.approx(results[1].actions[0].score)
    assert second.photos_seen == 1
    assert gerund.tag(folder, COLOURS, encoder=second).summary.encoded == 1


def test_a_picture_in_memory_gets_the_answer_of_its_file(looks, folder):
    options, _ = looks
    sources = [folder / "doubtful.png", Image.new("RGB", (64, 64), PURPLE)]
    on_disk, in_memory = gerund.tag(sources, COLOURS, strictness=0, **options)
    assert answers([in_memory]) == answers([on_disk]) == ["red"]


def test_a_doubtful_person_is_cropped_again_once(looks, tmp_path):
    options, second = looks
    picture = Image.new("RGB", (256, 128), (0, 255, 0))
    picture.paste(PURPLE, (0, 0, 90, 128))
    picture.save(photo := tmp_path / "two.png")
    rows = ["path,left,top,right,bottom", f"{photo},.05,.3,.25,.7", f"{photo},.7,.3,.9,.7"]
    (boxes := tmp_path / "boxes.csv").write_text("\n".join(rows))
    for _ in range(2):
        [result] = gerund.tag(photo, COLOURS, boxes=boxes, strictness=0, **options)
        assert answers(result.people) == ["red", "green"]
    assert second.photos_seen == 1


def test_best_looks_again_at_doubtful_moments_of_a_video_and_fast_does_not(looks, tmp_path):
    options, second = looks
    pictures = [np.full((64, 64, 3), x, np.uint8) for x in ((0, 255, 0), PURPLE)]
    write_video(clip := tmp_path / "clip.mp4", shots(pictures, [0, 3, 6]))
    [result] = gerund.tag(clip, COLOURS, strictness=0, **options)
    seen = second.photos_seen
    assert gerund.tag(clip, COLOURS, strictness=0, **options)[0].segments == result.segments
    assert second.photos_seen == seen
    if options["best"]:
        assert answers(result.segments) == ["green", "red"]
    else:
        assert not seen


def test_a_learned_recognizer_gets_a_second_look_too(looks, folder):
    options, second = looks
    for name, colour in (("red", RED), ("blue", (0, 0, 255))):
        (folder / "taught" / name).mkdir(parents=True)
        for shade in range(3):
            path = folder / "taught" / name / f"{shade}.png"
            Image.new("RGB", (64, 64), (colour[0], shade, colour[2])).save(path)
    gerund.learn(folder / "taught", file := folder / "own.gerund", encoder=FakeEncoder())
    [result] = gerund.tag(folder / "doubtful.png", recognizer=file, strictness=0, **options)
    assert (result.action, second.photos_seen) == ("red", 1)


@pytest.mark.parametrize("fate", ["changed", "gone"])
def test_a_file_that_is_no_longer_the_same_keeps_its_first_look(looks, folder, caplog, fate):
    options, second = looks
    vectors = gerund.Gerund(FakeEncoder()).embed(photo := folder / "doubtful.png")
    Image.new("RGB", (64, 64), RED).save(photo) if fate == "changed" else photo.unlink()
    with caplog.at_level(logging.WARNING, "gerund"):
        assert answers(gerund.tag(vectors, COLOURS, strictness=0, **options)) == ["blue"]
    assert "gets no second look" in caplog.text
    Image.new("RGB", (64, 64), PURPLE).save(photo)
    assert gerund.tag(photo, COLOURS, encoder=second).summary.encoded == 1


def test_best_is_refused_where_it_cannot_work(encoder, monkeypatch, tmp_path):
    cat = EXAMPLES / "cat.jpg"
    with pytest.raises(GerundError, match="--best and --fast"):
        gerund.tag(cat, COLOURS, best=True, fast=True)
    with pytest.raises(GerundError, match="builds on the default encoder"):
        gerund.tag(cat, COLOURS, best=True, encoder=FakeEncoder())
    monkeypatch.setenv("GERUND_BEST_ENCODER", encoder.name)
    with pytest.raises(GerundError, match="more than vectors"):
        gerund.tag(unit(np.arange(768.0) - 300), ["reading"], best=True)
    with pytest.raises(GerundError, match="Leave out --best"):
        gerund.explain(cat, COLOURS, best=True)


def test_the_real_large_model_sees_a_doubtful_photo_with_its_own_tables(gerund_cli):
    # These names are in the shipped phrase banks, so neither text model runs.
    names = "taking a photograph, filming with a video camera, swimming"
    command = "tag", EXAMPLES / "photographer.jpg", "--actions", names, "--format", "jsonl"
    int8 = {"GERUND_PRECISION": "int8"}
    done, plain = gerund_cli(*command, "--best", env=int8), gerund_cli(*command, env=int8)
    assert "not calibrated" not in done.stderr
    [own], [first] = done.records, plain.records
    assert own["actions"] != first["actions"]
    assert own["actions"][-1]["name"] == "swimming"
    with Library() as library:
        sizes = library.query("SELECT length(vector) / 2 FROM vectors ORDER BY id")
    assert sizes == [(768,), (1024,)]


def test_doubt_within_a_branch_of_the_built_in_tree_is_left_to_the_parent():
    under = subtrees()
    first, second = [np.flatnonzero(x) for x in under[under.sum(axis=0) == 1] if x.sum() > 1][:2]
    chances = np.zeros((2, len(under)))
    chances[0, first[:2]] = chances[1, [first[0], second[0]]] = 0.5
    assert Doubt(lead=1, margin=0, built_in=True).rows(Scores(chances)).tolist() == [1]


@pytest.mark.parametrize(
    ("chances", "fit", "doubted"),
    [
        ([0.5, 0.4, 0.1], 0.9, True),
        ([0.9, 0.1, 0.0], 0.9, False),
        ([0.5, 0.4, 0.1], 0.001, False),
        ([1.0], 0.52, True),
        ([1.0], 0.9, False),
    ],
)
def test_doubt_is_about_which_action_or_whether_any(chances, fit, doubted):
    scores = Scores(np.array([chances]), np.array([fit]))
    assert bool(len(Doubt(lead=1, margin=0.3).rows(scores))) is doubted


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_moved_scores_are_the_weighted_mean_of_both_models_logits(seed, actions):
    first, second = 3 * np.random.default_rng(seed).normal(size=(2, 4, actions))
    before, after, mean = (
        Scores(softmax(x), sigmoid(x[:, 0]), sigmoid(x))
        for x in (first, second, 0.25 * first + 0.75 * second)
    )
    got = moved(before, before, after, share=0.75)
    for column in ("probabilities", "fits", "independent"):
        assert np.allclose(getattr(got, column), getattr(mean, column), atol=1e-4)


def test_names_that_a_recognizer_overrules_do_not_move_it():
    own, before, after = (Scores(np.array([x])) for x in ([0.6, 0.4, 0], [0, 0, 1.0], [0, 1.0, 0]))
    assert np.allclose(moved(own, before, after).probabilities, own.probabilities)
