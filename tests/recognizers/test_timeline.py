"""Learning from labelled video."""

from dataclasses import replace

import numpy as np
import pytest
from media.footage import HEIGHT, WIDTH, scene, write_video
from PIL import Image

import gerund
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.errors import GerundError
from gerund.evaluation.labelled import gather
from gerund.evaluation.videos import judge
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.model.observations import Observations
from gerund.readers.labels import read_labels
from gerund.recognizers.learning import learn_from
from gerund.recognizers.saving import load_recognizer
from gerund.recognizers.temporal import timeline
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer


def up_and_down(folder, seed):
    """A bright block in its own room, and labels that no single frame could tell apart."""
    random = np.random.default_rng(seed)
    actions = ["rising", "up", "sinking", "down"] * 2
    heights = np.roll([0, 1, 1, 0], -seed)[np.arange(9) % 4]
    actions = np.roll(actions, -seed)
    room = np.full((HEIGHT, WIDTH, 3), random.integers(170, 200, 3), np.uint8)
    frames = []
    for time in np.arange(0, 24, 0.25):
        top = int((1 - np.interp(time, range(0, 25, 3), heights)) * HEIGHT / 2)
        picture = room.copy()
        picture[top : top + HEIGHT // 2, 50:110] = 60
        frames.append((time, picture))
    path = write_video(folder / f"{seed}.mp4", frames)
    return [Annotation(path, str(name), 3 * i, 3 * i + 3) for i, name in enumerate(actions)]


@pytest.fixture(scope="module")
def four_rooms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    return [up_and_down(folder, seed) for seed in range(4)]


def table(labels, path):
    rows = (f"{x.path},{x.action},{x.start},{x.end}" for x in labels)
    path.write_text("\n".join(["path,action,start,end", *rows]).replace("None", ""))
    return path


def test_learning_tells_actions_apart_by_how_the_frames_change(four_rooms, tmp_path, fake_encoder):
    *training, held_out = four_rooms
    labels = table([label for video in training for label in video], tmp_path / "train.csv")
    held_out, session = table(held_out, tmp_path / "test.csv"), gerund.Gerund(fake_encoder)
    assert session.learn(labels, tmp_path / "r").accuracy > 0.75
    assert session.learn(held_out).accuracy is None
    recognizer = load_recognizer(tmp_path / "r").recognizer

    class AsStills:
        state = recognizer.state

        def scorer(self, *asked):
            return lambda seen: recognizer.scorer(*asked)(Observations.of(seen.vectors))

    actions = recognizer.actions[::-1]
    in_order = session.evaluate(held_out, actions, recognizer=recognizer)
    assert in_order["frame_accuracy"] > 0.8 and in_order["segment_f1_50"] > 0.8
    assert session.evaluate(held_out, actions, recognizer=AsStills())["frame_accuracy"] < 0.7


def test_time_left_unlabelled_is_learned_as_none_of_these(four_rooms, tmp_path, fake_encoder):
    labels = [x for room in four_rooms[:3] for x in room if x.action == "up"]
    learned = gerund.learn(table(labels, tmp_path / "up.csv"), encoder=fake_encoder)
    [result] = gerund.tag(labels[0].path, recognizer=learned.recognizer, encoder=fake_encoder)
    answers = [next(s.action for s in result.segments if s.end > time) for time in (4.5, 10.5)]
    assert answers == ["up", None]


def test_bad_labels_name_the_cause(four_rooms, fake_encoder, tmp_path):
    clip = four_rooms[0][0].path

    def learn(*labels):
        return gerund.learn(table(labels, tmp_path / "labels.csv"), encoder=fake_encoder)

    for start in (4000, 1):
        with pytest.raises(GerundError, match=f"runs from {start} to 9000 s"):
            learn(Annotation(clip, "up", start, 9000))
    learned = learn(Annotation(clip, "up"), Annotation(tmp_path / "gone.mp4", "up"))
    assert [error.error for error in learned.summary.errors] == ["No such file or directory"]


def answers_at(times, path, recognizer, encoder):
    [result] = gerund.tag(path, recognizer=recognizer, encoder=encoder)
    return [next(s.action for s in result.segments if s.end > time) for time in times]


def test_a_correction_says_nothing_of_the_time_around_it_unless_that_is_labelled_none(
    four_rooms, fake_encoder
):
    up, down = (Annotation(four_rooms[0][0].path, *x) for x in [("up", 3, 6), (None, 9, 12)])
    actions = (Action("up"),)

    def fits_while_down(labels, whole):
        with Workspace(fake_encoder) as workspace:
            [track] = gather(workspace, labels).tracks
        learned = learn_from(Labelled(tracks=[replace(track, whole=whole)]), actions, fake_encoder)
        seen = track.footage.seen
        return [
            each.scorer(actions, fake_encoder)(seen).fits[np.searchsorted(seen.starts, 22.5) - 1]
            for each in (learned, ZeroShotRecognizer(actions))
        ]

    corrected, by_name = fits_while_down([up], whole=False)
    assert corrected >= by_name - 0.02
    assert fits_while_down([up, down], whole=False)[0] < corrected
    assert fits_while_down([up], whole=True)[0] < corrected


def test_photos_among_video_labels_are_answered_as_if_they_were_alone(
    four_rooms, fake_encoder, tmp_path
):
    for seed in range(8):
        Image.fromarray(scene(seed)).save(tmp_path / f"{seed}.png")
    names = ["up", "down", "rising", "sinking"]
    photos = [Annotation(tmp_path / f"{seed}.png", names[seed % 4]) for seed in range(6)]
    scores = []
    for labels in (photos, [*photos, *four_rooms[1], *four_rooms[2]]):
        gerund.learn(table(labels, tmp_path / "a.csv"), out=tmp_path / "r", encoder=fake_encoder)
        found = gerund.tag(
            sorted(tmp_path.glob("*.png")), names, recognizer=tmp_path / "r", encoder=fake_encoder
        )
        scores.append([result.scores for result in found])
    assert np.allclose(*scores, atol=1e-4)
    times, path = (1.5, 4.5, 7.5, 10.5), four_rooms[0][0].path
    assert answers_at(times, path, tmp_path / "r", fake_encoder) == [
        "rising",
        "up",
        "sinking",
        "down",
    ]


def test_more_stretches_than_centres_and_videos_without_movement_are_learned(
    four_rooms, fake_encoder, monkeypatch
):
    monkeypatch.setattr(timeline, "MOST_CENTRES", 24)
    with Workspace(fake_encoder) as workspace:
        old, *tracks, held_out = gather(workspace, [x for room in four_rooms for x in room]).tracks
    seen = old.footage.seen
    old = replace(
        old, footage=replace(old.footage, seen=replace(seen, movement=seen.movement[:, :0]))
    )
    actions = tuple(Action(name) for name in ("rising", "up", "sinking", "down"))
    learned = learn_from(Labelled(tracks=[old, *tracks]), actions, fake_encoder)
    assert len(learned.centres) == 24
    assert accuracy(learned, actions, [held_out], fake_encoder) > 0.8
    assert (
        accuracy(
            learn_from(Labelled(tracks=[old]), actions, fake_encoder), actions, [old], fake_encoder
        )
        > 0.6
    )


def accuracy(recognizer, actions, tracks, encoder):
    pipeline = Pipeline({"": Question(actions, recognizer.scorer(actions, encoder))})
    total = judge(pipeline, tracks)[""]
    return total.right_seconds / total.labelled_seconds


def test_retraining_on_confirmed_answers_costs_under_two_points(shared_data, encoder):
    labels = read_labels(shared_data / "video" / "gmdcsa24" / "segments.csv")
    actions = tuple(Action(name) for name in sorted({label.action for label in labels}))
    with Workspace(encoder) as workspace:
        tracks = gather(workspace, labels).tracks
    names = ZeroShotRecognizer(actions)
    pipeline = Pipeline({"": Question(actions, names.scorer(actions, encoder))})
    right = [
        LabelledTrack(track.footage, [Annotation(action=x.action, start=x.start, end=x.end)], False)
        for track in tracks
        for x in pipeline.video(track.footage, 1).segments
        if any(
            y.action == x.action and y.start <= (x.start + x.end) / 2 <= y.end for y in track.labels
        )
    ]
    before = accuracy(names, actions, tracks, encoder)
    assert len(right) > 10
    for confirmed in [*([one] for one in right), right[::5], right[1::3], right]:
        learned = learn_from(Labelled(tracks=confirmed), actions, encoder)
        assert accuracy(learned, actions, tracks, encoder) > before - 0.02
