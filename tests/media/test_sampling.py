"""Which frames are encoded."""

import numpy as np
import pytest
from media.footage import difference, scene, shots, textured, write_video

from gerund.media.sampling import sample_frames
from gerund.media.video import open_video


def read(path, start=0.0):
    with open_video(path) as video:
        return list(sample_frames(video, 64, start))


def starts(path):
    return [sample.start for sample in read(path)]


def test_a_still_scene_with_sensor_noise_is_encoded_once(tmp_path):
    noise = np.random.default_rng(0).normal(0, 6, (12, 180, 320, 3))
    pictures = np.clip(scene(0, (320, 180)) + noise, 0, 255).astype(np.uint8)
    path = write_video(tmp_path / "a.mp4", [(i / 4, p) for i, p in enumerate(pictures)])
    assert starts(path) == [0]


def test_a_distant_person_who_moves_in_a_still_scene_is_noticed(tmp_path):
    room = scene(0, (640, 360))

    def with_person(time):
        picture, left = room.copy(), 100 + int(30 * np.clip(time - 3, 0, 3))
        picture[200:218, left : left + 6] //= 2  # a twentieth of the height, 0.05% of the picture
        return picture

    path = write_video(tmp_path / "a.mp4", [(t, with_person(t)) for t in np.arange(0, 10, 0.25)])
    found = starts(path)
    assert found[1] == pytest.approx(3.25, abs=0.3)
    assert len(found) >= 4 and found[-1] < 7


def test_a_moving_camera_costs_one_frame_a_second_and_its_cuts_are_still_found(tmp_path):
    landscapes = [textured(seed, (640, 96)) for seed in (0, 1)]
    frames = [
        (step / 20, landscapes[step >= 70][:, 3 * step : 3 * step + 160]) for step in range(120)
    ]
    found = starts(write_video(tmp_path / "a.mp4", frames))
    assert found[:6] == [0, 1, 2, 3, 3.5, 4.5] and len(found) <= 7


def test_a_shot_of_half_a_second_gets_its_own_sample(tmp_path):
    frames = shots([scene(0), scene(1), scene(0)], [0, 2, 2.5, 4])
    assert starts(write_video(tmp_path / "a.mp4", frames)) == [0, 2, 2.5]


def test_black_is_skipped_and_a_fade_ends_on_the_full_picture(tmp_path):
    frames = [(t, (scene(0) * np.clip(t - 2, 0, 1)).astype(np.uint8)) for t in np.arange(0, 6, 0.1)]
    samples = read(write_video(tmp_path / "a.mp4", frames))
    assert 2 < samples[0].start < 2.6
    assert difference(samples[-1].image, scene(0)) < 6
    assert len(samples) <= 3


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mts", "a.avi"])
def test_starting_part_way_gives_the_rest_of_the_same_samples(tmp_path, name):
    landscapes = [textured(seed, (640, 96)) for seed in (0, 1)]
    frames = [(i / 20, landscapes[i >= 70][:, 2 * i : 2 * i + 160]) for i in range(160)]
    path = write_video(tmp_path / name, frames, options={"g": "25"}, rate=20)
    whole = read(path)
    assert len(whole) > 6
    for done in (1, 4, 5, len(whole)):
        rest = read(path, whole[done - 1].stop)
        assert rest == whole[done:]
        assert np.array_equal([x.movement for x in rest], [x.movement for x in whole[done:]])
