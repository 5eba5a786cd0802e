"""What is stored of how a picture moves."""

import numpy as np
import pytest
from media.footage import HEIGHT, WIDTH, difference, shots, textured, write_video
from PIL import Image

from gerund.media.movement import Movement, describe, measure
from gerund.media.night import cleaned
from gerund.media.sampling import sample_frames
from gerund.media.video import open_video
from gerund.media.watching import watch

SIDE = (WIDTH * HEIGHT) ** 0.5
ROOM, FIGURE = textured(0, (640, HEIGHT)), 255 - textured(1, (32, 40))


def filmed(places, pan=0.0, seconds=2.0, rate=20):
    """Figures at `places(time)` in a room, as a camera that pans so many pixels a second sees."""
    frames = []
    for time in np.arange(0, seconds, 1 / rate):
        room = ROOM.copy()
        for left, top in places(time):
            room[round(top) :, round(left) :][:40, :32] = FIGURE
        frames.append((time, room[:, round(pan * time) :][:, :WIDTH]))
    return frames


def sinking(time):
    return [(70, 5 + 24 * time)]


def samples(path):
    with open_video(path) as video:
        return list(sample_frames(video, 32))


def movement(path):
    return Movement(*np.mean([sample.movement for sample in samples(path)], axis=0))


@pytest.mark.parametrize("pan", [0, 16])
def test_a_figure_s_speed_is_told_from_the_camera_s(tmp_path, pan):
    found = movement(write_video(tmp_path / "a.mp4", filmed(sinking, pan)))
    assert found.down == pytest.approx(24 / SIDE, rel=0.3)
    assert found.right == pytest.approx(0, abs=0.04)
    assert found.pan == pytest.approx(-pan / SIDE, abs=0.02)


@pytest.mark.parametrize(
    ("name", "rate", "settings"),
    [
        ("a.avi", 12, {"codec": "mjpeg", "layout": "yuvj420p"}),
        ("a.webm", 30, {"codec": "libvpx", "options": {"deadline": "realtime", "b": "300k"}}),
        ("a.mts", 50, {}),
    ],
)
def test_movement_does_not_depend_on_the_codec_or_the_frame_rate(tmp_path, name, rate, settings):
    usual = movement(write_video(tmp_path / "usual.mp4", filmed(sinking)))
    other = write_video(tmp_path / name, filmed(sinking, rate=rate), rate=rate, **settings)
    assert movement(other) == pytest.approx(usual, abs=0.04)


def test_down_is_down_in_a_video_from_a_turned_phone(tmp_path):
    frames = [(time, np.rot90(picture, -1)) for time, picture in filmed(sinking)]
    path = write_video(tmp_path / "a.mp4", frames, setup=lambda s: s.set_display_rotation(90))
    assert movement(path).down == pytest.approx(24 / SIDE, rel=0.3)


def at_night(frames):
    random = np.random.default_rng(0)
    for time, picture in frames:
        grey = 0.07 * picture.mean(axis=2, keepdims=True) + random.normal(0, 1, (HEIGHT, WIDTH, 1))
        yield time, np.repeat(grey.clip(0, 255).astype(np.uint8), 3, axis=2)


def test_a_night_camera_shows_movement_and_its_grain_shows_none(tmp_path):
    fine = {"options": {"crf": "10"}}
    moving = write_video(tmp_path / "a.mp4", list(at_night(filmed(sinking))), **fine)
    assert movement(moving).down == pytest.approx(24 / SIDE, rel=0.45)
    still = write_video(
        tmp_path / "b.mp4", list(at_night(shots([ROOM[:, :WIDTH]], [0, 4]))), **fine
    )
    (only,) = samples(still)
    assert Movement(*only.movement).speed < 0.005
    assert np.mean(only.image) > 40


def test_grain_is_smoothed_and_a_clean_picture_is_left_alone():
    clean = Image.fromarray(textured(0, (224, 224)))
    assert cleaned(clean) is clean
    grainy = np.asarray(clean) + np.random.default_rng(0).normal(0, 12, (224, 224, 1))
    grainy = Image.fromarray(grainy.clip(0, 255).astype(np.uint8))
    assert (
        difference(cleaned(grainy), np.asarray(clean)) < difference(grainy, np.asarray(clean)) / 2
    )


def test_each_box_has_its_own_movement(tmp_path):
    frames = filmed(lambda time: [(20, 5 + 24 * time), (110, 55 - 24 * time)])
    with open_video(write_video(tmp_path / "a.mp4", frames)) as video:
        flows = [moment.flow for moment in watch(video) if moment.goes_on]
    left, right = (
        Movement(*describe([measure(flow, box) for flow in flows]))
        for box in [(0, 0, 0.5, 1), (0.5, 0, 1, 1)]
    )
    assert left.down > 0.1 and right.down < -0.1


def test_a_quick_drop_gets_a_stretch_of_its_own(tmp_path):
    def falling(time):
        return [(20 + 15 * time, np.interp(time, [1.5, 2.25], [5, 50]))]

    found = samples(write_video(tmp_path / "a.mp4", filmed(falling, seconds=4)))
    dropping = [x for x in found if Movement(*x.movement).down > 0.1]
    assert (dropping[0].start, dropping[-1].stop) == (1.5, 2.25)


def test_a_cut_is_no_movement(tmp_path):
    path = write_video(tmp_path / "a.mp4", shots([textured(1), textured(2)], [0, 1, 2]))
    assert [sample.movement.any() for sample in samples(path)] == [False, False]
