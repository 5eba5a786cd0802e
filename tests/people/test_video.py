import numpy as np
import pytest
from people.figures import (
    BLUE,
    GREEN,
    RED,
    BlockDetector,
    at,
    colours_of,
    crossing,
    entries_of,
    filmed,
)

from gerund.people import following


def of(people, subject):
    return people.seen[people.seen.subjects == subject]


def test_two_people_keep_their_tracks_through_a_crossing(tmp_path, fake_encoder):
    video = filmed(tmp_path / "a.mp4", 6, crossing)
    people = entries_of([video], fake_encoder, detector=BlockDetector())[0].people
    assert [track.person for track in people.tracks] == [1, 2]
    for time in (0.5, 5.5):
        for track, (_, box) in zip(people.tracks, crossing(time), strict=True):
            assert np.allclose(track.box_at(time), box, atol=0.03)
    for subject, colour in ((1, "red"), (2, "blue")):
        seen = of(people, subject)
        assert colours_of(seen[[0, -1]], fake_encoder) == [colour] * 2
        assert np.array_equal(seen.starts[1:], seen.stops[:-1])
        assert (seen.starts[0], seen.stops[-1]) == pytest.approx((0, 6), abs=0.13)


@pytest.mark.parametrize(("away", "tracks"), [(1.5, 1), (12, 2)])
def test_only_a_short_absence_keeps_a_track(tmp_path, fake_encoder, away, tracks):
    video = filmed(
        tmp_path / "a.mp4", 4 + away, lambda t: [] if 2 < t < 2 + away else [(RED, at(0.4))]
    )
    people = entries_of([video], fake_encoder, detector=BlockDetector())[0].people
    assert len(people.tracks) == tracks
    assert people.seen.seconds.sum() == pytest.approx(4 + away if tracks == 1 else 4, abs=0.7)


def test_a_still_person_is_detected_and_encoded_once(tmp_path, fake_encoder):
    video, detector = filmed(tmp_path / "a.mp4", 10, lambda _: [(RED, at(0.4))]), BlockDetector()
    (entry,) = entries_of([video], fake_encoder, detector=detector)
    assert len(detector.seen) == len(entry.people.seen) == 1
    encoded = fake_encoder.photos_seen
    (again,) = entries_of([video], fake_encoder, detector=detector)
    assert (len(detector.seen), fake_encoder.photos_seen) == (1, encoded)
    assert np.array_equal(again.people.tracks[0].times, entry.people.tracks[0].times)


def test_a_flicker_is_no_person_but_a_very_short_clip_has_its_people(tmp_path, fake_encoder):
    filmed(tmp_path / "a.mp4", 4, lambda time: [(RED, at(0.4))] if 1.8 < time < 2.2 else [])
    filmed(tmp_path / "b.mp4", 0.25, lambda _: [(RED, at(0.4))])
    flicker, short = entries_of([tmp_path], fake_encoder, detector=BlockDetector())
    assert (len(flicker.people.tracks), len(short.people.tracks)) == (0, 1)


def test_a_run_that_was_killed_goes_on_and_ends_the_same(tmp_path, fake_encoder, monkeypatch):
    monkeypatch.setattr(following, "CHAPTER", 2.0)
    video, steady, killed = (
        filmed(tmp_path / "a.mp4", 6, crossing),
        BlockDetector(),
        BlockDetector(),
    )
    killed.identity = "another"
    whole = entries_of([video], fake_encoder, detector=steady)[0].people

    def kill(stage, done, total):
        if done >= 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        entries_of([video], fake_encoder, detector=killed, progress=kill)
    killed.seen.clear()
    resumed = entries_of([video], fake_encoder, detector=killed)[0].people
    assert 0 < len(killed.seen) < len(steady.seen) / 2
    for column in ("vectors", "subjects", "starts", "stops", "boxes"):
        assert np.array_equal(getattr(resumed.seen, column), getattr(whole.seen, column))
    for one, other in zip(resumed.tracks, whole.tracks, strict=True):
        assert np.array_equal(np.c_[one.times, one.boxes], np.c_[other.times, other.boxes])


def test_given_tracks_keep_their_names_and_rows(tmp_path, fake_encoder):
    video = filmed(
        tmp_path / "a.mp4", 6, lambda t: [(RED if t < 3 else GREEN, at(0.1)), (BLUE, at(0.7))]
    )
    table = tmp_path / "boxes.csv"
    rows = [("", "Ada", *at(0.1)), (2, 7, *at(0.7)), (4, 7, *at(0.7)), (5.3, "brief", *at(0.7))]
    lines = [",".join(map(str, ["a.mp4", *row])) for row in rows]
    table.write_text("\n".join(["path,time,person,left,top,right,bottom", *lines]))
    people = entries_of([video], fake_encoder, boxes=table)[0].people
    assert [track.person for track in people.tracks] == ["Ada", 7, "brief"]
    assert people.tracks[0].times == pytest.approx([0, 6], abs=0.13)
    assert people.tracks[1].times.tolist() == [2, 4]
    assert colours_of(of(people, 1), fake_encoder) == ["red", "green"]
    assert (of(people, 2).starts[0], of(people, 2).stops[-1]) == pytest.approx((2, 4), abs=0.51)


def test_a_row_past_the_end_is_an_error(tmp_path, fake_encoder):
    video = filmed(tmp_path / "a.mp4", 1, crossing)
    (entry,) = entries_of([video], fake_encoder, boxes={0: [at(0.1)], 25: [at(0.2)]})
    assert "person 1 at 25 s is past its end" in entry.error
