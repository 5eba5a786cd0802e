"""Every shot of an archive, once."""

import builtins
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import EXAMPLES, FakeEncoder
from media.footage import scene, shots, write_video
from media.pictures import OTHER, SCENE, dated, dng, encoded, put
from PIL import Image

import gerund
from gerund.library.indexing import Indexer
from gerund.library.store import Library
from gerund.media.files import find_media
from gerund.media.shots import companions_of
from gerund.readers.filenames import foreign_library

UUID = "A0000000-0000-4000-8000-00000000000"
JPEG = encoded(SCENE)


def items(folder):
    found = [x for x in find_media([str(folder)]) if x.kind]
    return {
        Path(x.path).relative_to(folder).as_posix(): [Path(c).name for c in x.companions]
        for x in found
    }


def noted(folder):
    with Library() as library:
        paths = [Path(os.fsdecode(path)) for (path,) in library.query("SELECT path FROM files")]
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def film(path, picture=SCENE, identifier=None):
    def setup(stream):
        if identifier:
            stream.container.metadata["com.apple.quicktime.content.identifier"] = identifier

    frames = shots([np.asarray(picture)], [0, 3], rate=4)
    return write_video(path, frames, muxing={"movflags": "use_metadata_tags"}, setup=setup)


@pytest.mark.parametrize(
    ("jpeg", "one"),
    [
        (encoded(SCENE.convert("L").crop((0, 0, 90, 90)), exif=dated("2016:06:15 12:00:00")), True),
        (encoded(SCENE.point(lambda x: x * 0.7)), True),
        (encoded(OTHER, exif=dated("2019:01:01 09:00:00")), False),
        (encoded(OTHER), False),
        (b"damaged", False),
    ],
    ids=["same second", "same picture", "another year", "another picture", "damaged"],
)
def test_a_raw_file_joins_its_own_jpeg_only(tmp_path, jpeg, one):
    photo, raw = put(tmp_path / "IMG_1.JPG", jpeg), put(tmp_path / "img_1.dng", dng(SCENE))
    joined, apart = {"IMG_1.JPG": ["img_1.dng"]}, {"IMG_1.JPG": [], "img_1.dng": []}
    assert items(tmp_path) == items(tmp_path) == (joined if one else apart)
    assert companions_of([str(photo)]) == ({str(photo): (str(raw),)} if one else {})


@pytest.mark.parametrize(
    ("still", "identifier", "one"),
    [
        (encoded(OTHER, exif=dated(f"Apple iOS {UUID}1".encode(), 0x927C)), f"{UUID}1", True),
        (JPEG, f"{UUID}1", True),
        (encoded(OTHER, exif=dated(f"Apple iOS {UUID}2".encode(), 0x927C)), f"{UUID}1", False),
        (JPEG, None, False),
    ],
    ids=["same identifier", "stripped still", "another shot", "a film and its poster"],
)
def test_a_live_photo_is_one_item(tmp_path, fake_encoder, still, identifier, one):
    put(tmp_path / "IMG_1.JPG", still)
    film(tmp_path / "IMG_1.MOV", identifier=identifier)
    summary = gerund.index(tmp_path, encoder=fake_encoder)
    assert (summary.photos, summary.videos) == (1, 0 if one else 1)


def test_a_companion_that_was_indexed_alone_gives_way(tmp_path, fake_encoder):
    film(tmp_path / "a.mov", identifier=f"{UUID}1")
    assert gerund.index(tmp_path, encoder=fake_encoder).videos == 1
    put(tmp_path / "a.jpg", JPEG)
    hits = gerund.search("red", tmp_path, encoder=fake_encoder)
    assert [Path(hit.path).name for hit in hits] == ["a.jpg"]
    assert gerund.index(tmp_path / "a.mov", encoder=fake_encoder).encoded == 0


BINS = [
    "#recycle/a.jpg",
    "@Recycle/a.jpg",
    "$Recycle.Bin/a.jpg",
    "#snapshot/day/a.jpg",
    "@Recently-Snapshot/a.jpg",
    ".trashed-1700000000-a.jpg",
    ".gerund-a.jpg",
    "Catalog Previews.lrdata/0/a.jpg",
    "CaptureOne/Cache/a.jpg",
    "PRIVATE/M4ROOT/THMBNL/a.jpg",
    "iPhoto Library.photolibrary/Thumbnails/a.jpg",
]


def test_bins_snapshots_and_caches_are_left_out(tmp_path):
    kept = ["a.jpg", "Previews/a.jpg", "private/a.jpg", "Old.photolibrary/Masters/Data/a.jpg"]
    for name in BINS + kept:
        put(tmp_path / name, JPEG)
    assert sorted(items(tmp_path)) == sorted(kept)
    assert items(tmp_path / "#recycle") == {"a.jpg": []}


def test_apple_photos_gives_each_photo_once_also_where_only_icloud_has_it(tmp_path):
    package = tmp_path / "Photos [2].photoslibrary"
    wanted = [
        f"originals/A/{UUID}1.jpeg",
        f"resources/derivatives/A/{UUID}2_1_105_c.jpeg",
        f"resources/derivatives/masters/A/{UUID}3_4_5005_c.jpeg",
    ]
    copies = [
        f"resources/derivatives/A/{UUID}1_1_105_c.jpeg",
        f"resources/derivatives/masters/A/{UUID}1_4_5005_c.jpeg",
        f"resources/derivatives/masters/A/{UUID}2_4_5005_c.jpeg",
        f"resources/renders/A/{UUID}1_1_201_a.jpeg",
        "private/com.apple.photoanalysisd/a.jpg",
    ]
    for name in wanted + copies:
        put(package / name, JPEG)
    film(package / f"originals/A/{UUID}1_3.mov", identifier=f"{UUID}1")
    assert sorted(items(package)) == wanted
    (tmp_path / "link").symlink_to(package / "originals")
    assert foreign_library(tmp_path / "link" / "new" / "a.xmp") == package.resolve()
    assert foreign_library(tmp_path / "a.xmp") is None


def test_a_scan_drops_what_was_noted_in_a_bin_or_under_a_folders_old_name(tmp_path, fake_encoder):
    put(tmp_path / "Town/a.jpg", JPEG)
    put(tmp_path / "Town hall/a.jpg", JPEG)
    put(tmp_path / "#recycle/b.jpg", encoded(OTHER))
    gerund.index([tmp_path / "#recycle", tmp_path], encoder=fake_encoder)
    assert len(noted(tmp_path)) == 3
    (tmp_path / "Town").rename(tmp_path / "City")
    (tmp_path / "Town").symlink_to("City")
    assert gerund.index(tmp_path, encoder=fake_encoder).encoded == 0
    assert noted(tmp_path) == ["City/a.jpg", "Town hall/a.jpg"]


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("a.INSV", "mp4", "libx264"),
        ("a.360", "mp4", "libx264"),
        ("a.3g2", "3g2", "libx264"),
        ("a.m2t", "mpegts", "libx264"),
        ("a.tod", "mpegts", "mpeg2video"),
        ("a.asf", "asf", "wmv2"),
        ("a.MOD", "vob", "mpeg2video"),
        ("a.vob", "vob", "mpeg2video"),
        ("a.h264", "h264", "libx264"),
    ],
)
def test_camcorders_files_are_read(tmp_path, fake_encoder, name, container, codec):
    with av.open(str(tmp_path / name), "w", container) as file:
        stream = file.add_stream(codec, 25, width=160, height=96)
        for _ in range(25):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(scene(0), "rgb24")))
        file.mux(stream.encode())
    put(tmp_path / "go.mod", "module example")
    summary = gerund.index(tmp_path, encoder=fake_encoder)
    assert (summary.videos, summary.other_files, summary.errors) == (1, 1, [])


def test_a_new_photo_is_read_once_and_a_known_one_not_at_all(tmp_path, fake_encoder, monkeypatch):
    photo, opened, real = put(tmp_path / "a.jpg", JPEG), [], builtins.open
    monkeypatch.setattr(builtins, "open", lambda x, *a, **k: opened.append(x) or real(x, *a, **k))
    for _ in range(2):
        gerund.index(tmp_path, encoder=fake_encoder)
        assert opened.count(str(photo)) == 1


@pytest.mark.parametrize(("size", "place"), [((1800, 300), (1130, 0)), ((300, 1800), (0, 0))])
def test_a_panorama_is_known_by_its_person(tmp_path, encoder, size, place):
    person = Image.open(EXAMPLES / "astronaut.jpg").resize((300, 300))
    wide = Image.open(EXAMPLES / "cat.jpg").crop((0, 0, 60, 60)).resize(size)
    wide.paste(person, place)
    wide.save(tmp_path / "wide.jpg")
    with Library() as library:
        (entry,) = Indexer(library, encoder).entries(find_media([str(tmp_path)]))
    stored = entry.vector
    alone, squashed = encoder.encode_images([person, wide])
    assert stored @ alone > max(0.8, squashed @ alone + 0.05)


@pytest.mark.parametrize("batch", [1, 3])
def test_panoramas_among_photos_get_their_own_vectors(tmp_path, batch):
    for number, colour in enumerate(["red", "green", "blue", "red", "blue"]):
        Image.new("RGB", (40 + 9000 * (number % 2) + number, 40), colour).save(
            tmp_path / f"{number}.png"
        )
    (encoder := FakeEncoder()).batch_size = batch
    results = gerund.tag(tmp_path, "red, green, blue", encoder=encoder)
    assert [x.actions[0].name for x in results] == ["red", "green", "blue", "red", "blue"]
    assert max(encoder.seen) <= batch
    assert encoder.photos_seen == 3 + 2 * 16


UNPRIVILEGED = """
import sys
sys.path.insert(0, sys.argv[2])
import gerund
from conftest import FakeEncoder
for result in gerund.tag(sys.argv[1], "red", encoder=FakeEncoder()):
    print(result.path.removeprefix(sys.argv[1]), result.error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permission bits")
def test_files_that_the_user_may_not_read_are_reported_as_that(tmp_path):
    for name in ("a.jpg", "b.jpg", "closed/c.jpg", "d.jpg"):
        put(tmp_path / name, JPEG)
    closed = [tmp_path / "b.jpg", tmp_path / "closed", film(tmp_path / "e.mov")]
    closed += [put(tmp_path / "d.dng", dng(SCENE)), put(tmp_path / "a.xmp", "")]
    command = [sys.executable, "-c", UNPRIVILEGED, tmp_path, Path(__file__).parent.parent]
    if os.geteuid() == 0:
        assert shutil.which("setpriv"), "root reads everything, unless it gives that up"
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
    try:
        for path in closed:
            path.chmod(0)
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    finally:
        for path in closed:
            path.chmod(0o700)
    assert said.splitlines() == [
        "/a.jpg None",
        "/b.jpg Permission denied",
        "/d.dng Permission denied",
        "/d.jpg None",
        "/e.mov Permission denied",
        "/closed cannot list this folder: Permission denied",
    ]


def test_labels_count_a_shot_once_and_correct_each_of_its_files(tmp_path, fake_encoder):
    labelled = tmp_path / "labelled"
    put(labelled / "red" / "a.jpg", JPEG)
    raw = put(labelled / "red" / "a.dng", dng(SCENE))
    put(labelled / "red" / "b.jpg", encoded(OTHER))
    put(labelled / "red" / "b.dng", dng(SCENE))  # another shot, of the same name
    put(labelled / "blue" / "c.jpg", encoded(SCENE, quality=60))
    film(labelled / "blue" / "c.mov", identifier=f"{UUID}1")
    with gerund.Gerund(fake_encoder) as session:
        assert session.evaluate(labelled)["photos"] == 4
        assert session.evaluate(labelled, against=labelled)["photos"] == 4
        assert session.learn(labelled).examples == 4
        session.correct(labelled)
        assert session.tag(raw, "red, blue")[0].corrected
