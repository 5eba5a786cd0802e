"""Searching for a person."""

import numpy as np
import pytest
from people.figures import BLUE, GREEN, RED, BlockDetector, at, drawn, filmed

import gerund
from gerund.api import upkeep
from gerund.errors import GerundError
from gerund.library.store import Library
from gerund.retrieval import blocks

LEFT, RIGHT = (0.1, 0.25, 0.3, 0.75), (0.6, 0.25, 0.8, 0.75)


@pytest.fixture
def folder(tmp_path):
    drawn((GREEN, LEFT), (BLUE, RIGHT)).save(tmp_path / "a.png")
    drawn((RED, RIGHT)).save(tmp_path / "b.png")
    return tmp_path


def test_a_search_finds_the_person_and_then_detects_and_encodes_nothing(folder, fake_encoder):
    detector = BlockDetector()
    options = {"people": True, "encoder": fake_encoder}
    first = gerund.search("blue", folder, detector=detector, **options)
    assert (first[0].path, first[0].person) == (str(folder / "a.png"), 2)
    assert first[0].box == RIGHT and len(first) == 3
    work = len(detector.seen), fake_encoder.photos_seen
    assert gerund.search("blue", **options) == first
    assert gerund.search("green", folder, detector=detector, **options)[0].box == LEFT
    assert (len(detector.seen), fake_encoder.photos_seen) == work
    assert all(hit.box is None for hit in gerund.search("blue", encoder=fake_encoder))


def test_in_video_a_hit_is_one_persons_time(tmp_path, fake_encoder):
    filmed(
        tmp_path / "a.mp4", 6, lambda t: [(RED, at(0.1)), (GREEN if 2 < t < 4 else BLUE, at(0.7))]
    )
    boxes = {tmp_path / "a.mp4": [at(0.1), at(0.7)]}
    hit = gerund.search("green", boxes=boxes, encoder=fake_encoder)[0]
    assert (hit.person, hit.box) == (2, at(0.7))
    assert (hit.start, hit.end) == pytest.approx((2, 4), abs=0.51)


def test_a_person_who_was_found_in_two_ways_comes_once(folder, fake_encoder):
    gerund.index(folder, people=True, detector=BlockDetector(), encoder=fake_encoder)
    boxes = {folder / "a.png": [np.add(LEFT, 0.01)]}
    assert len(gerund.search("green", boxes=boxes, encoder=fake_encoder)) == 1
    assert len(gerund.search("green", people=True, encoder=fake_encoder)) == 3


def test_forgotten_people_leave_the_index_too(folder, fake_encoder, home, monkeypatch):
    monkeypatch.setattr(blocks, "SPAN", 32)
    boxes = {folder / "b.png": [(x, 0.2, x + 0.1, 0.9) for x in np.linspace(0, 0.9, 40)]}
    gerund.index(folder, boxes=boxes, encoder=fake_encoder)
    assert list(home.glob("search/*people_vectors*/*.npy"))
    assert len(gerund.search("red", people=True, top=50, encoder=fake_encoder)) == 40
    upkeep.forget([folder / "b.png"])
    assert not list(home.glob("search/*people_vectors*/*.npy"))
    with Library() as library:
        assert library.query("SELECT count(*) FROM people_tracks") == [(0,)]
    with pytest.raises(GerundError, match="holds no people"):
        gerund.search("red", people=True, encoder=fake_encoder)
