"""Photos and folders as people have them."""

import os
import struct
import zlib

import numpy as np
import pytest
from conftest import EXAMPLES
from media.pictures import difference
from PIL import Image, ImageOps

import gerund
from gerund.errors import UnreadableFile
from gerund.media.photos import from_array, open_photo, photo_size

SCENE = Image.open(EXAMPLES / "astronaut.jpg").resize((96, 64))
GREY = SCENE.convert("L")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP"])
def test_every_format_is_read_whatever_it_is_called(tmp_path, kind):
    SCENE.save(tmp_path / "wrong.JPG", kind, quality=95)
    assert difference(open_photo(tmp_path / "wrong.JPG"), SCENE) < 8


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(tmp_path, kind, orientation):
    undoing = SCENE.copy()
    undoing.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(undoing)))
    (exif := Image.Exif())[274] = orientation
    stored.save(tmp_path / "photo", kind, exif=exif.tobytes(), quality=95)
    assert difference(open_photo(tmp_path / "photo"), SCENE) < 8
    assert photo_size(tmp_path / "photo") == SCENE.size
    with (tmp_path / "photo").open("rb") as file:
        assert difference(open_photo(file, 224), SCENE) < 8


@pytest.mark.parametrize(
    ("image", "kind", "expected"),
    [
        (SCENE.convert("CMYK"), "JPEG", SCENE),
        (SCENE.convert("CMYK"), "TIFF", SCENE),
        (SCENE.convert("LAB"), "TIFF", SCENE),
        (SCENE.quantize(), "PNG", SCENE),
        (Image.fromarray(np.asarray(GREY, np.uint16) * 257), "PNG", GREY),
        (Image.fromarray(np.asarray(GREY, np.uint16) * 16), "TIFF", GREY),
        (Image.fromarray(np.asarray(GREY, np.float32) / 255), "TIFF", GREY),
        (GREY.convert("LA"), "PNG", GREY),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", Image.new("RGB", (9, 9), "white")),
    ],
)
def test_every_colour_mode_looks_right(tmp_path, image, kind, expected):
    image.save(tmp_path / "photo", kind, quality=95) if kind == "JPEG" else image.save(
        tmp_path / "photo", kind
    )
    assert difference(open_photo(tmp_path / "photo"), expected) < 6


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "1", "LA"])
def test_shrinking_in_bands_equals_shrinking_at_once(tmp_path, mode):
    SCENE.resize((211, 157)).convert(mode).save(tmp_path / "photo.png")
    whole = open_photo(tmp_path / "photo.png")
    assert difference(open_photo(tmp_path / "photo.png", 24), whole.reduce(3)) == 0


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_hundred_megapixel_photo_is_decoded_small(tmp_path):
    Image.new("L", (12_000, 8_400), 200).save(tmp_path / "large.jpg")
    image = open_photo(tmp_path / "large.jpg", 224)
    assert 448 <= image.height < 896
    assert image.getpixel((5, 5)) == (200, 200, 200)


def test_a_phones_two_hundred_megapixels_are_read(tmp_path, fake_encoder):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (16_320, 12_240), 200).save(tmp_path / "phone.jpg", exif=exif)
    assert open_photo(tmp_path / "phone.jpg").size == (3_060, 4_080)
    assert photo_size(tmp_path / "phone.jpg") == (12_240, 16_320)
    assert gerund.index(tmp_path, encoder=fake_encoder).encoded == 1


def test_a_photo_over_the_limit_is_refused_from_its_header(tmp_path):
    SCENE.save(tmp_path / "bomb.png")
    data = bytearray((tmp_path / "bomb.png").read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "bomb.png").write_bytes(data)
    with pytest.raises(UnreadableFile, match="178 megapixels"):
        open_photo(tmp_path / "bomb.png")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP"])
def test_damage_anywhere_gives_a_photo_or_a_one_line_cause(tmp_path, kind):
    SCENE.save(tmp_path / "photo", kind)
    whole, random = (tmp_path / "photo").read_bytes(), np.random.default_rng(0)
    refused = 0
    for _ in range(15):
        data = bytearray(whole[: random.integers(20, len(whole))])
        data[random.integers(len(data))] ^= 0xFF
        (tmp_path / "photo").write_bytes(data)
        try:
            assert open_photo(tmp_path / "photo", 32).mode == "RGB"
        except UnreadableFile as error:
            refused += 1
            assert len(str(error).splitlines()) == 1
    assert refused


@pytest.mark.parametrize(
    "scale", [lambda x: x, lambda x: x / 255, lambda x: x.astype(np.uint16) * 257]
)
def test_arrays_of_bytes_words_and_fractions_agree(scale):
    assert difference(from_array(scale(np.asarray(SCENE))), SCENE) == 0


def test_pictures_in_memory_mix_with_paths_in_order(fake_encoder):
    blue = np.asarray(Image.new("RGB", (40, 40), "blue"))
    sources = [Image.new("P", (40, 40), "red"), EXAMPLES / "cat.jpg", blue.transpose(2, 0, 1), blue]
    results = gerund.tag(sources, "red, blue", encoder=fake_encoder)
    assert [x.path for x in results] == [None, str(EXAMPLES / "cat.jpg"), None, None]
    assert (results[0].actions[0].name, results[3].actions[0].name) == ("red", "blue")
    assert "(3, 40, 40)" in results[2].error


def test_a_messy_folder(tmp_path, fake_encoder):
    good = ["a/same.jpg", "b/same.jpg", "UPPER.JPEG", "no ending", "été 写真 #1.png", "-x.mp4"]
    for number, name in enumerate([*good, ".thumbnails/x.jpg"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        SCENE.rotate(number).save(tmp_path / name, "JPEG")
    (tmp_path / "._UPPER.JPEG").write_bytes(b"\0\5\26\7")
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "code.ts").write_text("let a = 1")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "cut.jpg").write_bytes((EXAMPLES / "cat.jpg").read_bytes()[:3000])
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "0 alias").symlink_to(tmp_path / "b")
    (tmp_path / "dangling.jpg").symlink_to(tmp_path / "nowhere")
    (tmp_path / "itself.jpg").symlink_to(tmp_path / "itself.jpg")

    results = gerund.tag(tmp_path, ["red"], encoder=fake_encoder)
    errors = {os.path.relpath(x.path, tmp_path).replace(os.sep, "/"): x.error for x in results}
    assert sorted(name for name, error in errors.items() if not error) == sorted(good)
    assert errors["empty.jpg"] == "the file is empty"
    assert "truncated" in errors["cut.jpg"]
    summary = results.summary
    assert (len(summary.errors), summary.other_files, summary.left_out) == (4, 3, 2)
    assert summary.skipped == {".jpeg": 1, ".ts": 1, ".txt": 1}


def test_a_folder_without_photos_is_an_error(tmp_path, fake_encoder):
    (tmp_path / "notes.txt").write_text("notes")
    with pytest.raises(gerund.GerundError, match=r"No photos or videos in .*1 file of other.*txt"):
        gerund.tag(tmp_path, encoder=fake_encoder)
