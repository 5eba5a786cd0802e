"""A correction belongs to the picture: it outlives edits of metadata, and passes to no other."""

import io
import os
import shutil
import subprocess

import av
import imagecodecs
import numpy as np
import pytest
from conftest import SHARED, need
from hypothesis import given
from hypothesis import strategies as st
from media.pictures import OTHER, SCENE, dated, dng, encoded, put
from PIL import Image, ImageOps

import gerund
from gerund.api import upkeep
from gerund.errors import UnreadableFile
from gerund.library.corrections import Corrections
from gerund.library.store import Library, pack
from gerund.library.workspace import Workspace
from gerund.media import identity, payloads
from gerund.media.files import content_digest
from gerund.media.photos import open_photo
from gerund.media.video import open_video
from gerund.model.annotations import Annotation

need(shutil.which("exiftool") and shutil.which("exiv2"), "needs exiftool and exiv2")

PHOTOS = ["jpg", "png", "heic", "avif", "tif", "webp", "gif", "dng", "jxl"]
EDITS = {
    "exiftool": [
        "exiftool",
        "-q",
        "-m",
        "-overwrite_original",
        "-Rating=4",
        "-Subject=Ada",
        "-Make=X",
    ],
    "exiv2": ["exiv2", "-M", "set Xmp.xmp.Rating 4", "-M", "set Exif.Image.Artist Ada"],
}


def write(path, mark=0):
    """A noisy red picture. Two marks differ in the last rows alone, far from the file's start."""
    pixels = np.random.default_rng(0).integers(0, 99, (320, 320, 3), np.uint8)
    pixels[..., 0] += 150
    pixels[-4:, -4:] = mark
    if path.suffix == ".dng":
        return put(path, dng(Image.fromarray(pixels)))
    if path.suffix == ".jxl":
        return put(path, imagecodecs.jpegxl_encode(pixels, effort=1))
    if path.suffix not in (".mp4", ".mov"):
        Image.fromarray(pixels).save(path, quality=95, speed=10, enc_params={"preset": "ultrafast"})
        return path
    with av.open(path, "w") as container:
        options = {"preset": "ultrafast", "qp": "10"}
        stream = container.add_stream("libx264", 2, options, width=320, height=320)
        for frame in (255 - pixels[:160].repeat(2, 0), pixels):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        container.mux(stream.encode())
    return path


def digest(path):
    with path.open("rb") as file:
        return content_digest(file)


def correct(path, **more):
    among = frozenset({"red", "blue"})
    said = Annotation(path, "blue", content=digest(path), among=among, **more)
    return Corrections().record([said])[0]


def corrected(folder, encoder):
    results = gerund.tag(folder, "red, blue", encoder=encoder)
    assert not any(result.error for result in results)
    return [os.path.basename(result.path) for result in results if result.corrected]


def edit(path, command):
    before = digest(path)
    subprocess.run([*command, path], check=True)
    assert digest(path) != before


@pytest.mark.parametrize(
    ("ending", "tool"),
    [(ending, "exiftool") for ending in [*PHOTOS, "mp4", "mov"]]
    + [(ending, "exiv2") for ending in ("jpg", "png", "tif", "webp")],
)
def test_a_correction_outlives_an_edit_and_a_move_and_skips_the_next_of_a_burst(
    tmp_path, fake_encoder, ending, tool
):
    first = write(tmp_path / f"first.{ending}")
    correct(first)
    edit(first, EDITS[tool])
    (tmp_path / "rated").mkdir()
    first.rename(tmp_path / "rated" / f"moved.{ending}")
    write(first, mark=255)
    assert corrected(tmp_path, fake_encoder) == [f"moved.{ending}"]


@pytest.mark.parametrize("name", ["iphone-7.heic", "iphone-15.heic", "canon.dng", "photo.jxl"])
def test_a_real_cameras_photo_keeps_its_identity(tmp_path, name):
    need((real := SHARED.parent / "faults" / "real" / name).exists(), "needs the real photos")
    edit(copy := shutil.copyfile(real, tmp_path / name), EDITS["exiftool"])
    assert identity.identity_of(io.BytesIO(copy.read_bytes())) == identity.identity_of(
        io.BytesIO(real.read_bytes())
    )


def test_a_raw_file_is_its_sensors_data_whatever_its_preview():
    first, turned, other = (
        identity.identity_of(io.BytesIO(content))
        for content in (dng(SCENE, SCENE), dng(SCENE, OTHER, 6), dng(OTHER, SCENE))
    )
    assert first.picture == turned.picture != other.picture
    assert (first.turn, turned.turn) == (1, 6)


def test_a_repacked_jpeg_is_still_read_and_corrected_after_an_edit(tmp_path, fake_encoder):
    jpeg = encoded(SCENE, exif=dated("2016:06:15 12:00:00"))
    correct(photo := put(tmp_path / "a.jxl", imagecodecs.jpegxl_encode_jpeg(jpeg)))
    edit(photo, EDITS["exiftool"])
    assert corrected(tmp_path, fake_encoder) == ["a.jxl"]


def test_it_needs_neither_the_library_nor_the_same_encoder(tmp_path, fake_encoder):
    photo = write(tmp_path / "a.jpg")
    corrected(tmp_path, fake_encoder)
    Corrections().record([Annotation(action="blue", content=digest(photo))])
    upkeep.forget([tmp_path])
    edit(photo, EDITS["exiv2"])
    assert corrected(tmp_path, type(fake_encoder)("another")) == ["a.jpg"]


def test_an_undo_reaches_every_version_of_the_file(tmp_path, fake_encoder):
    said = correct(photo := write(tmp_path / "a.jpg"))
    shutil.copy(photo, tmp_path / "b.jpg")
    edit(photo, EDITS["exiv2"])
    assert corrected(tmp_path, fake_encoder) == ["a.jpg", "b.jpg"]
    Corrections().undo(said.id)
    assert corrected(tmp_path, fake_encoder) == []


def test_a_run_that_ends_before_it_compares_is_made_up_for(tmp_path, fake_encoder, monkeypatch):
    correct(photo := write(tmp_path / "a.jpg"))
    edit(photo, EDITS["exiv2"])
    with monkeypatch.context() as patch:
        patch.setattr(Corrections, "note", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            corrected(tmp_path, fake_encoder)
    assert corrected(tmp_path, fake_encoder) == ["a.jpg"]
    assert fake_encoder.photos_seen == 1


def test_only_a_candidate_is_read_to_its_end(tmp_path, fake_encoder, monkeypatch):
    correct(write(tmp_path / "a.jpg"))
    Image.new("RGB", (9, 9), "red").save(tmp_path / "b.jpg")
    monkeypatch.setattr(identity, "identity_of", None)
    assert corrected(tmp_path, fake_encoder) == ["a.jpg"]


@pytest.mark.parametrize(("before", "after"), [(1, 6), (6, 3), (2, 7), (8, 5), (4, 1)])
def test_a_persons_box_turns_with_the_photo(tmp_path, fake_encoder, before, after):
    def white_box():
        upright = open_photo(photo)
        return tuple(np.divide(ImageOps.grayscale(upright).getbbox(), 2 * upright.size))

    def save(turn):
        exif[0x0112] = turn
        picture.save(photo, exif=exif)

    photo, picture, exif = tmp_path / "a.png", Image.new("RGB", (32, 16)), Image.Exif()
    picture.paste("white", (2, 1, 10, 6))
    save(before)
    correct(photo, box=white_box())
    save(after)
    with Workspace(fake_encoder) as workspace:
        [entry] = workspace.entries(photo)
    assert [said.box for said in Corrections().by_content()[entry.digest]] == [white_box()]


@pytest.mark.parametrize("piece", [1, 2, 7])
def test_what_follows_a_jpeg_is_not_its_picture(monkeypatch, piece):
    Image.effect_noise((16, 16), 50).save(file := io.BytesIO(), "JPEG")
    expected = identity.identity_of(file)
    monkeypatch.setattr(payloads, "_PIECE", piece)
    assert identity.identity_of(io.BytesIO(file.getvalue() + b"a maker's notes")) == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF"])
@given(place=st.integers(0, 400), byte=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_file_gets_an_identity_or_a_clear_error(form, place, byte, cut):
    Image.new("RGB", (8, 8), "red").save(file := io.BytesIO(), form)
    data = file.getvalue()
    data = data[:place] + bytes([byte]) + (b"" if cut else data[place + 1 :])
    try:
        assert len(identity.identity_of(io.BytesIO(data)).picture) == 16
    except UnreadableFile as error:
        assert str(error)


@pytest.mark.parametrize("ending", ["jpg", "mp4"])
def test_a_picture_known_only_by_the_vectors_of_an_older_decoding_is_found(
    tmp_path, fake_encoder, ending
):
    def encoded(image):
        return pack(fake_encoder.encode_images([image])[0])

    old = write(tmp_path / f"rated.{ending}")
    key = ((library := Library()).encoder_id(fake_encoder), b"before the edit.")
    if ending == "jpg":
        Image.open(old).resize((400, 400)).save(old)
        (before := Image.open(old)).draft(None, (64, 64))
        library.keep(key[0], [], [(key[1], encoded(before))])
    else:
        with open_video(old) as video:
            *_, last = video.looks()
            row = (*key, last.time, video.end, encoded(video.picture(last.frame, (32, 32))))
        library.query(
            "INSERT INTO vectors (encoder, digest, start, stop, vector) VALUES (?,?,?,?,?)", row
        )
        library.query("INSERT INTO videos VALUES (?, ?, ?, 1, NULL)", (*key, row[3]))
    Corrections().record([Annotation(action="blue", content=key[1])])
    write(tmp_path / f"next.{ending}", mark=255)
    assert corrected(tmp_path, fake_encoder) == [old.name]
