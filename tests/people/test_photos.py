import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from people.figures import BLUE, GREEN, RED, BlockDetector, colours_of, drawn, entries_of
from PIL import Image, ImageDraw

from gerund.errors import GerundError
from gerund.library.entries import Entry
from gerund.library.store import Library
from gerund.model.people import overlaps
from gerund.people.detecting import MOST_PEOPLE, detect
from gerund.people.finding import PeopleFinder
from gerund.people.panels import panels
from gerund.upkeep.vectors import clear_index, faults

LEFT, RIGHT = (0.1, 0.25, 0.3, 0.75), (0.6, 0.25, 0.8, 0.75)


@pytest.fixture
def pair(tmp_path):
    drawn((BLUE, RIGHT), (GREEN, LEFT)).save(path := tmp_path / "pair.png")
    return path


def test_each_person_has_their_own_box_and_vector_from_left_to_right(pair, fake_encoder):
    (entry,) = entries_of([pair], fake_encoder, detector=BlockDetector())
    assert [track.person for track in entry.people.tracks] == [1, 2]
    assert entry.people.seen.subjects.tolist() == [1, 2]
    assert np.allclose(entry.people.seen.boxes, [LEFT, RIGHT])
    assert colours_of(entry.people.seen, fake_encoder) == ["green", "blue"]


def test_a_second_run_on_a_renamed_photo_detects_and_encodes_nothing(pair, fake_encoder):
    detector = BlockDetector()
    (first,) = entries_of([pair], fake_encoder, detector=detector)
    work = len(detector.seen), fake_encoder.photos_seen
    (second,) = entries_of([pair.rename(pair.with_name("b.png"))], fake_encoder, detector=detector)
    assert (len(detector.seen), fake_encoder.photos_seen) == work
    assert not second.encoded
    with Library() as library:
        finder = PeopleFinder(library, fake_encoder, detector=detector)
        for people in (second.people, finder.stored(first.digest)):
            assert np.array_equal(people.seen.vectors, first.people.seen.vectors)
            assert np.array_equal(people.seen.boxes, first.people.seen.boxes)
        assert finder.stored(b"other") is None


def test_nobody_and_a_broken_file_keep_their_places(tmp_path, pair, fake_encoder):
    drawn().save(tmp_path / "a.png")
    (tmp_path / "b.png").write_bytes(b"not a photo")
    empty, broken, two = entries_of([tmp_path], fake_encoder, detector=BlockDetector())
    assert empty.people.tracks == () and len(empty.people.seen) == 0
    assert broken.error and broken.people is None
    assert len(two.people.tracks) == 2


def test_a_person_who_fills_the_photo_is_encoded_once(tmp_path, fake_encoder):
    drawn((RED, (0.03, 0.02, 0.97, 1))).save(tmp_path / "a.png")
    (entry,) = entries_of([tmp_path], fake_encoder, detector=BlockDetector())
    assert fake_encoder.photos_seen == 1
    assert colours_of(entry.people.seen, fake_encoder) == ["red"]


def test_a_picture_from_memory_gives_what_its_file_gives(pair, fake_encoder):
    (from_file,) = entries_of([pair], fake_encoder, detector=BlockDetector())
    entry = Entry("", picture=Image.open(pair).convert("RGB"), packed=from_file.packed)
    with Library() as library:
        list(PeopleFinder(library, fake_encoder, detector=BlockDetector()).batches([[entry]]))
    assert np.array_equal(entry.people.seen.vectors, from_file.people.seen.vectors)


def test_a_small_person_is_cropped_from_the_full_size_photo(tmp_path, fake_encoder):
    pixels = np.full((1500, 2000, 3), 110, np.uint8)
    pixels[700:724, 1000:1024] = np.where(np.arange(24) // 3 % 2, 255, 0)[:, None]
    Image.fromarray(pixels).save(tmp_path / "a.png")
    shown, encode = [], fake_encoder.encode_pixels
    fake_encoder.encode_pixels = lambda batch: shown.extend(batch) or encode(batch)
    entries_of([tmp_path], fake_encoder, boxes=[0.5, 700 / 1500, 0.512, 724 / 1500])
    assert np.ptp(shown[-1][16, 8:24]) > 200  # Shrunk first, the stripes would be grey.


def test_past_the_limit_the_largest_are_kept_and_the_rest_counted(tmp_path, fake_encoder):
    drawn().save(tmp_path / "a.png")
    widths = np.random.default_rng(0).permutation(np.linspace(0.1, 0.9, MOST_PEOPLE + 3))
    (entry,) = entries_of([tmp_path], fake_encoder, boxes=[[0, 0, x, 0.5] for x in widths])
    assert entry.people.left_out == 3
    assert sorted(entry.people.seen.boxes[:, 2]) == sorted(widths)[3:]
    assert [track.boxes[0, 2] for track in entry.people.tracks] == [*entry.people.seen.boxes[:, 2]]


@given(st.integers(2, 14), st.floats(0, 1), st.floats(0.1, 0.6), st.booleans())
def test_a_person_anywhere_in_a_panorama_is_found_once_and_whole(length, place, breadth, tall):
    width = breadth / length
    box, size = (place * (1 - width), 0.2, place * (1 - width) + width, 0.9), (50 * length, 50)
    if tall:
        box, size = (box[1], box[0], box[3], box[2]), size[::-1]
    detector = BlockDetector()
    found = detect(detector, drawn((RED, box), size=size), 0.5)
    assert len(found.boxes) == 1
    assert np.allclose(found.boxes[0], box, atol=0.02)
    assert all(max(part) <= 2.4 * min(part) for part in detector.seen)


def textured(colour, size, seed):
    noise = np.random.default_rng(seed).integers(-30, 30, (size[1] // 10, size[0] // 10, 3))
    small = Image.fromarray(np.clip(np.add(colour, noise), 0, 255).astype(np.uint8))
    return small.resize(size, Image.Resampling.BICUBIC)


@given(st.integers(100, 300), st.integers(0, 12), st.booleans())
def test_a_collage_is_cut_at_its_seams_and_a_photo_is_not(width, gutter, tall):
    places = [(0, 0, width, 300), (width + gutter, 0, 400, 150), (width + gutter, 150, 400, 300)]
    image = Image.new("RGB", (400, 300), "white")
    for seed, (left, top, right, bottom) in enumerate(places):
        colour = np.roll((150, 90, 40), seed)
        image.paste(textured(colour, (right - left, bottom - top), seed), (left, top))
    expected = np.divide(places, (400, 300) * 2)
    if tall:
        image, expected = image.transpose(Image.Transpose.TRANSPOSE), expected[:, [1, 0, 3, 2]]
    found = panels(image, np.empty((0, 4)))
    assert len(found) == 3 and overlaps(expected, found).max(axis=1).min() > 0.9
    assert panels(textured(RED, (400, 300), 0), np.empty((0, 4))).tolist() == [[0, 0, 1, 1]]


def test_an_edge_that_passes_behind_a_person_is_no_seam():
    image = textured((150, 150, 200), (400, 300), 0)
    image.paste(textured((60, 90, 40), (400, 150), 1), (0, 150))
    ImageDraw.Draw(image).ellipse((170, 60, 230, 240), RED)
    assert len(panels(image, np.array([[0.425, 0.2, 0.575, 0.8]]))) == 1


def test_nothing_across_a_seam_reaches_a_persons_vector(tmp_path, fake_encoder):
    for name, colour in (("a", RED), ("b", BLUE)):
        image = textured(colour, (400, 200), 0)
        image.paste(textured(GREEN, (200, 200), 1))
        image.save(tmp_path / f"{name}.png")
    beside_red, beside_blue = entries_of(
        [tmp_path], fake_encoder, boxes=[[(0.3, 0.1, 0.49, 0.9)]] * 2
    )
    assert beside_red.people.seen.vectors[0] @ beside_blue.people.seen.vectors[0] > 0.9999


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE people_vectors SET box = substr(box, 2) WHERE subject = 1",
        "UPDATE people_vectors SET vector = zeroblob(length(vector)) WHERE subject = 1",
        "UPDATE people_tracks SET sightings = zeroblob(40) WHERE subject = 2",
        "DELETE FROM people_tracks",
        "DELETE FROM people_vectors WHERE subject = 2",
    ],
)
def test_damaged_people_are_reported_and_found_again_after_a_rebuild(pair, fake_encoder, harm):
    def find():
        return entries_of([pair], fake_encoder, detector=BlockDetector())[0].people.seen.vectors

    before = find()
    with Library() as library:
        assert not list(faults(library))
        library.query(harm)
        assert list(faults(library))
        with pytest.raises(GerundError, match="library rebuild"):
            find()
        clear_index(library)
    assert np.array_equal(find(), before)
