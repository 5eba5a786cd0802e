"""What the library encodes, keeps and refuses."""

import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import FakeEncoder
from PIL import Image

import gerund
from gerund.library import indexing
from gerund.library.importing import read_vectors
from gerund.library.store import FileRecord, Library, Stamp

COLOURS = ["red", "green", "blue"]
CHILD = """
import os, sys
sys.path.insert(0, {tests!r})
import gerund
from conftest import FakeEncoder
def progress(stage, done, total):
    if done >= int(sys.argv[2]):
        os._exit(9)
print(gerund.index(sys.argv[1], encoder=FakeEncoder(), progress=progress).photos)
"""


def paint(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 256, (2, 2, 3), np.uint8)
    Image.fromarray(pixels).resize((32, 32), Image.Resampling.NEAREST).save(path, "PNG")
    return path


@pytest.fixture
def photos(tmp_path):
    for number in range(30):
        paint(tmp_path / "photos" / f"{number:02}.png", number)
    return tmp_path / "photos"


def child(folder, dies_at):
    code = CHILD.format(tests=str(Path(__file__).parent.parent))
    command = [sys.executable, "-c", code, str(folder), str(dies_at)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_a_second_run_a_new_list_a_rename_and_a_copy_encode_nothing(photos, fake_encoder):
    first = gerund.tag(photos, COLOURS, encoder=fake_encoder)
    second = gerund.tag(photos, COLOURS, encoder=fake_encoder)
    assert [x.action for x in first] == [x.action for x in second]
    (photos / "00.png").rename(photos / "renamed.png")
    shutil.copy(photos / "01.png", photos / "copy.png")
    assert len(gerund.tag(photos, ["swimming"], encoder=fake_encoder)) == 31
    assert fake_encoder.photos_seen == 30


@pytest.mark.parametrize("batch", [1, 4])
def test_copies_in_one_run_are_encoded_once(tmp_path, fake_encoder, batch):
    fake_encoder.batch_size = batch
    for number in range(40):
        paint(tmp_path / f"{number:02}.png", number % 3)
    results = gerund.tag(tmp_path, COLOURS, encoder=fake_encoder)
    assert fake_encoder.photos_seen == 3
    assert [x.actions[0].name for x in results] == [
        results[n % 3].actions[0].name for n in range(40)
    ]


def test_an_edit_that_keeps_size_and_date_is_noticed(tmp_path, fake_encoder):
    photo = tmp_path / "a.bmp"
    Image.new("RGB", (32, 32), "red").save(photo)
    before = photo.stat()
    assert gerund.tag(photo, COLOURS, encoder=fake_encoder)[0].actions[0].name == "red"
    Image.new("RGB", (32, 32), "blue").save(photo)
    os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert gerund.tag(photo, COLOURS, encoder=fake_encoder)[0].actions[0].name == "blue"


def test_vectors_of_two_encoders_never_mix(photos, fake_encoder):
    gerund.index(photos, encoder=fake_encoder)
    assert gerund.index(photos, encoder=FakeEncoder("other")).encoded == 30


def test_an_unplugged_drive_is_no_deletion(photos, fake_encoder, tmp_path):
    gerund.index(photos, encoder=fake_encoder)
    away = photos.rename(tmp_path.parent / f"{tmp_path.name}-away")
    with pytest.raises(gerund.GerundError, match="does not exist"):
        gerund.index(photos, encoder=fake_encoder)
    gerund.index(paint(tmp_path / "new.png", 99), encoder=fake_encoder)
    assert gerund.index(away.rename(photos), encoder=fake_encoder).encoded == 0


def test_a_killed_run_resumes(photos, fake_encoder):
    with child(photos, dies_at=12) as killed:
        assert killed.wait() == 9
    assert gerund.index(photos, encoder=fake_encoder).encoded == 18


def test_two_processes_share_a_new_library(photos):
    with child(photos, 99) as one, child(photos, 99) as other:
        assert [one.communicate()[0], other.communicate()[0]] == ["30\n", "30\n"]
    assert Library().query("SELECT count(*) FROM vectors") == [(30,)]


@pytest.mark.parametrize(
    ("meddle", "cause"), [(Path.unlink, "No such file"), (lambda path: paint(path, 77), "changed")]
)
def test_a_file_that_changes_or_vanishes_mid_run_is_reported_and_not_stored(
    photos, fake_encoder, monkeypatch, meddle, cause
):
    describe = indexing.describe_file

    def then_meddle(path, *others):
        record = describe(path, *others)
        if path.endswith("05.png"):
            meddle(Path(path))
        return record

    monkeypatch.setattr(indexing, "describe_file", then_meddle)
    summary = gerund.index(photos, encoder=fake_encoder)
    assert [(Path(x.path).name, cause in x.error) for x in summary.errors] == [("05.png", True)]
    assert Library().query("SELECT count(*) FROM vectors") == [(29,)]


def test_a_damaged_store_is_reported_and_left_alone(photos, fake_encoder, home):
    (home / "library.sqlite").write_bytes(rubbish := b"not a database" * 500)
    with pytest.raises(gerund.GerundError, match="damaged"):
        gerund.index(photos, encoder=fake_encoder)
    assert (home / "library.sqlite").read_bytes() == rubbish


def test_a_store_from_a_newer_version_is_refused(photos, fake_encoder):
    with Library() as library:
        library.query("PRAGMA user_version = 99")
    with pytest.raises(gerund.GerundError, match="newer Gerund"):
        gerund.index(photos, encoder=fake_encoder)


@pytest.mark.parametrize(
    ("pragma", "advice"), [("max_page_count = 1", "Free some disk"), ("query_only = 1", "writable")]
)
def test_a_full_disk_or_a_read_only_library_loses_nothing(
    photos, fake_encoder, monkeypatch, pragma, advice
):
    gerund.index(photos, encoder=fake_encoder)
    for number in range(200):
        paint(photos / "more" / f"{number}.png", 100 + number)
    connect = sqlite3.connect

    def limited(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", limited)
        assert gerund.tag(photos / "00.png", COLOURS, encoder=fake_encoder)[0].actions
        with pytest.raises(gerund.GerundError, match=advice):
            gerund.index(photos, encoder=fake_encoder)
    summary = gerund.index(photos, encoder=fake_encoder)
    assert summary.photos == 230
    assert summary.encoded <= 200


def ready_vectors(photos):
    paths = sorted(photos.iterdir())
    vectors = FakeEncoder().encode_images(Image.open(path) for path in paths)
    return [f"photos/{path.name}" for path in paths], vectors


@pytest.mark.parametrize("kind", ["npz", "parquet"])
def test_ready_vectors_are_taken_in_after_a_sample_is_checked(photos, fake_encoder, tmp_path, kind):
    names, vectors = ready_vectors(photos)
    file = tmp_path / f"ready.{kind}"
    if kind == "npz":
        np.savez(file, paths=names, vectors=vectors)
    else:
        pq.write_table(pa.table({"path": names, "vector": list(vectors)}), file)
    assert gerund.index(photos, vectors=file, encoder=fake_encoder).encoded == 0
    assert fake_encoder.photos_seen == 8


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda names, vectors: (names, vectors[::-1]), "cosine"),
        (lambda names, vectors: (names, vectors[:, :6]), "6 numbers"),
        (lambda names, vectors: (names, vectors * np.nan), "not a number"),
        (lambda names, vectors: (names[1:], vectors), "29 paths"),
        (lambda names, vectors: (np.array(names, object), vectors), "allow_pickle"),
        (lambda names, vectors: ([f"x{name}" for name in names], vectors), "none of these"),
    ],
)
def test_wrong_vectors_are_refused_whole(photos, fake_encoder, tmp_path, spoil, cause):
    names, vectors = spoil(*ready_vectors(photos))
    np.savez(tmp_path / "ready.npz", paths=names, vectors=vectors)
    with pytest.raises(gerund.GerundError, match=cause):
        gerund.index(photos, vectors=tmp_path / "ready.npz", encoder=fake_encoder)
    assert Library().query("SELECT count(*) FROM vectors") == [(0,)]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_damage_anywhere_in_ready_vectors_is_a_clear_error(photos, tmp_path, save):
    names, vectors = ready_vectors(photos)
    save(file := tmp_path / "ready.npz", paths=names, vectors=vectors)
    whole, refused = file.read_bytes(), 0
    for place in range(0, len(whole), 13):
        flipped = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        for content in (flipped, whole[:place]):
            file.write_bytes(content)
            try:
                assert np.array_equal(read_vectors(file)[1], vectors)
            except gerund.GerundError as error:
                refused += "Cannot read vectors from" in str(error)
    assert refused > len(whole) / 13


def test_a_date_outside_sixty_four_bits_is_stored():
    lost = SimpleNamespace(st_size=1, st_mtime_ns=-11_644_473_600 * 10**9, st_ctime_ns=-5)
    stamp = Stamp.of(lost)
    assert stamp.changed == -5
    with Library() as library:
        library.keep(1, [FileRecord("a.jpg", stamp, b"digest", "photo", 0)])
        assert library.recall(1, {"a.jpg": stamp}) == {"a.jpg": (b"digest", "photo", None, 0)}
