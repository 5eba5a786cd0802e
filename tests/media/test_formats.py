"""What phones and cameras write, against the picture that they were given."""

import io
import struct
import threading
from inspect import signature

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from media.pictures import OTHER, SCENE, difference, dng, encoded, heic, linear
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from gerund.errors import UnreadableFile
from gerund.media.photos import open_frames, open_photo, photo_size, upright_rgb

TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
PROPHOTO = np.array([[0.7977, 0.1352, 0.0313], [0.2880, 0.7119, 0.0001], [0, 0, 0.8249]])
JPEGS = [{}, {"progressive": True}, {"restart_marker_blocks": 3}]


def read(content, size=None):
    return open_photo(io.BytesIO(content), size)


def turned(image, orientation):
    image = image.copy()
    image.getexif()[274] = orientation
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("options", JPEGS)
@pytest.mark.parametrize(
    "trailer",
    [b"", b"\0\0\1\nPanorama" + bytes(60), bytes(8) + np.random.default_rng(0).bytes(9000)],
    ids=["nothing", "text", "video"],
)
def test_a_whole_jpeg_needs_no_end_mark(options, trailer):
    whole = encoded(SCENE, **options)
    assert difference(read(whole[:-2] + trailer), read(whole)) == 0
    assert difference(read(whole[:-2] + trailer, 16), read(whole, 16)) == 0


@pytest.mark.parametrize("options", JPEGS)
@pytest.mark.parametrize("filled", [0, 50_000])
@pytest.mark.parametrize("share", [0.3, 0.62, 0.9])
def test_a_jpeg_that_is_cut_off_is_still_refused(options, filled, share):
    whole = encoded(SCENE, **options)
    with pytest.raises(UnreadableFile, match="truncated"):
        read(whole[: int(share * len(whole))] + bytes(filled))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("options", JPEGS)
def test_a_jpeg_past_pillows_limit_is_read_at_a_quarter(monkeypatch, mode, options):
    content = encoded(SCENE.convert(mode), **options)
    expected = read(content, 16)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5000)
    assert difference(read(content), expected) == 0


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_pillows_limit_holds_for_other_threads_meanwhile(monkeypatch):
    content = encoded(SCENE)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5000)
    reader = threading.Thread(target=lambda: [read(content) for _ in range(100)])
    reader.start()
    while reader.is_alive():
        with pytest.raises(Image.DecompressionBombError):
            Image.open(io.BytesIO(content))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_raw_file_is_upright_from_its_preview_and_from_its_sensor(orientation):
    expected = turned(SCENE, orientation)
    assert difference(read(dng(OTHER, SCENE, orientation)), expected) < 4
    assert difference(read(dng(SCENE, None, orientation)), expected) < 12
    assert photo_size(io.BytesIO(dng(SCENE, None, orientation))) == expected.size


@pytest.mark.parametrize("preview", [OTHER.resize((48, 32)), OTHER.resize((192, 108))])
def test_a_small_or_cropped_preview_does_not_stand_for_a_raw_file(preview):
    assert difference(read(dng(SCENE, preview), 32), SCENE.reduce(2)) < 12


def test_a_damaged_raw_file_says_so_and_a_cameras_tiff_is_no_raw_file():
    with pytest.raises(UnreadableFile, match="camera raw file that is damaged"):
        read(b"\0\0\0\x18ftypcrx " + bytes(4000))
    assert difference(read(encoded(SCENE, "TIFF", tiffinfo={271: "Canon", 272: "EOS"})), SCENE) == 0


# The encoder marks deep pixels as linear light: by itself, or in later versions when asked.
AS_LINEAR = {"transfer": 8} if "transfer" in signature(imagecodecs.jpegxl_encode).parameters else {}


@pytest.mark.parametrize(
    ("pixels", "options", "expected"),
    [
        (np.asarray(SCENE), {"level": 95}, SCENE),
        (np.asarray(SCENE), {"usecontainer": True}, SCENE),
        ((linear(SCENE) * 65535).astype(np.uint16), AS_LINEAR, SCENE),
        ((linear(SCENE) * 1023).astype(np.uint16), {"bitspersample": 10} | AS_LINEAR, SCENE),
        (linear(SCENE).astype(np.float32), {}, SCENE),
        (np.asarray(SCENE.convert("L")), {}, SCENE.convert("L")),
        (np.zeros((9, 20, 4), np.uint16), {}, Image.new("RGB", (20, 9), "white")),
    ],
)
def test_jpeg_xl(pixels, options, expected):
    assert difference(read(imagecodecs.jpegxl_encode(pixels, effort=2, **options)), expected) < 4


def test_a_jpeg_repacked_as_jpeg_xl_reads_as_the_jpeg():
    (exif := Image.Exif())[274] = 6
    jpeg = encoded(SCENE, exif=exif)
    packed = imagecodecs.jpegxl_encode_jpeg(jpeg)
    assert difference(read(packed), read(jpeg)) == 0
    assert photo_size(io.BytesIO(packed)) == (128, 192)


def test_jpeg_xl_and_raw_files_over_the_limit_are_refused(monkeypatch):
    files = [imagecodecs.jpegxl_encode(np.asarray(SCENE), effort=1), dng(SCENE)]
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 192 * 64 - 1)
    for content in files:
        with pytest.raises(UnreadableFile, match="over the limit"):
            read(content)


def profile(primaries, gamma):
    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    tags = {b"wtpt": xyz((0.9642, 1, 0.8249))}
    for column, colour in zip(primaries.T, (b"r", b"g", b"b"), strict=True):
        tags[colour + b"XYZ"] = xyz(column)
        tags[colour + b"TRC"] = b"curv" + struct.pack(">4xIH6x", 1, round(gamma * 256))
    start = 132 + 12 * len(tags)
    index = b"".join(struct.pack(">4sII", name, start + 20 * n, 20) for n, name in enumerate(tags))
    head = struct.pack(">I4xI12s12x4s28x", start + 140, 0x2100000, b"mntrRGB XYZ ", b"acsp")
    head = (head + tags[b"wtpt"][8:]).ljust(128, b"\0")
    return head + struct.pack(">I", len(tags)) + index + b"".join(tags.values())


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF"])
def test_a_colour_profile_is_followed_once(kind):
    icc = profile(PROPHOTO, 1.8)
    stored = ImageCms.profileToProfile(SCENE, ImageCms.createProfile("sRGB"), io.BytesIO(icc))
    content = encoded(stored, kind, icc_profile=icc, **({} if kind == "TIFF" else {"quality": 98}))
    assert difference(stored, SCENE) > 10
    assert difference(read(content), SCENE) < 4.5
    assert difference(read(content, 16), SCENE.reduce(4)) < 4.5
    assert difference(upright_rgb(read(content)), read(content)) == 0
    assert difference(upright_rgb(Image.open(io.BytesIO(content))), read(content)) == 0


@pytest.mark.parametrize(
    "icc",
    [ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), b"rubbish" * 40],
    ids=["srgb", "damaged"],
)
def test_an_srgb_or_a_damaged_profile_changes_nothing(icc):
    assert difference(read(encoded(SCENE, "PNG", icc_profile=icc)), SCENE) == 0


def signal(primaries, transfer):
    light = linear(SCENE) @ (TO_P3 if primaries == 12 else TO_BT2020).T
    if transfer == 16:
        power = (light * 203 / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    if transfer == 18:
        scene = (light * 203 / 1000) ** (1 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("kind", ["HEIF", "PNG", "AVIF"])
@pytest.mark.parametrize(("primaries", "transfer"), [(9, 16), (9, 18), (12, 13)])
def test_high_dynamic_range_and_wide_colour_look_ordinary(kind, primaries, transfer):
    deep = np.rint(signal(primaries, transfer) * 65535).astype("<u2")
    stored = Image.fromarray((deep >> 8).astype(np.uint8))
    if kind == "HEIF":
        pillow_heif.from_bytes("RGB;16", SCENE.size, deep.tobytes()).save(
            buffer := io.BytesIO(), quality=95, chroma=444, color_primaries=primaries,
            transfer_characteristics=transfer, matrix_coefficients=9, full_range_flag=1,
        )  # fmt: skip
        content = buffer.getvalue()
    elif kind == "PNG":
        (chunks := PngImagePlugin.PngInfo()).add(b"cICP", bytes([primaries, transfer, 0, 1]))
        content = encoded(stored, "PNG", pnginfo=chunks)
    else:
        content = encoded(stored, "AVIF", quality=98, subsampling="4:4:4", speed=10)
        at = content.index(b"nclx") + 4
        content = content[:at] + struct.pack(">HH", primaries, transfer) + content[at + 4 :]
    most = 0.6 * difference(stored, SCENE)
    assert difference(read(content), SCENE) < most
    assert difference(read(content, 16), SCENE.reduce(4)) < most


LARGE = SCENE.resize((1024, 768))


@pytest.mark.parametrize("tile", [0, 64])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_ffmpeg_and_libheif_read_a_heic_alike(orientation, tile):
    (exif := Image.Exif())[274] = orientation
    content = encoded(SCENE.resize((200, 136)), "HEIF", exif=exif.tobytes(), tile_size=tile)
    assert difference(read(content, 16), read(content).reduce(4)) < 2.5


def with_thumbnail_of(photo, other, **options):
    """The file that an editor leaves when it changes the photo, and keeps the old thumbnail."""
    from gerund.media.heif_items import primary_item

    content, donor = (heic(x, thumbnails=[256], **options) for x in (photo, other))
    own, stale = (primary_item(x).thumbnails[0].data for x in (content, donor))
    at = content.index(own)
    place = struct.pack(">III", at, 0, len(own))[:4] + b"\0\1" + struct.pack(">II", 0, len(own))
    assert content.count(place) == 1
    moved = struct.pack(">IHII", len(content) + 8, 1, 0, len(stale))
    return content.replace(place, moved) + struct.pack(">I4s", 8 + len(stale), b"mdat") + stale


@pytest.mark.parametrize("tile", [0, 128])
def test_a_heics_own_thumbnail_serves_the_encoder_and_nobody_else(tile):
    content = with_thumbnail_of(LARGE, LARGE, tile_size=tile)
    assert [x.size for x in open_frames(io.BytesIO(content), 160)] == [(256, 192)]
    assert [x.size for x in open_frames(io.BytesIO(content), 224)] == [(512, 384)]
    assert read(content, 160).size == (512, 384)


@pytest.mark.parametrize("tile", [0, 128])
@pytest.mark.parametrize(
    "before",
    [
        OTHER.resize(LARGE.size),
        LARGE.crop((40, 30, 984, 738)).resize(LARGE.size),
        ImageOps.mirror(LARGE),
        LARGE.convert("L").convert("RGB"),
    ],
    ids=["another", "cropped", "mirrored", "grey"],
)
def test_a_stale_thumbnail_never_stands_for_a_heic(tile, before):
    content = with_thumbnail_of(LARGE, before, tile_size=tile)
    thumbnail = pillow_heif.open_heif(content)[0].get_thumbnail(0).to_pillow()
    assert difference(thumbnail, before.reduce(4)) < 6
    (shown,) = open_frames(io.BytesIO(content), 160)
    assert difference(shown, LARGE.reduce(2)) < 3


def test_a_coarse_thumbnail_is_passed_over():
    content = heic(LARGE, thumbnails=[256], quality=3, tile_size=128)
    assert [x.size for x in open_frames(io.BytesIO(content), 160)] == [(512, 384)]


@pytest.mark.parametrize("tile", [0, 128])
def test_a_heic_that_is_cut_off_is_refused_though_its_thumbnail_is_whole(tile):
    content = heic(LARGE, thumbnails=[256], tile_size=tile)
    with pytest.raises(UnreadableFile):
        open_frames(io.BytesIO(content[: len(content) // 2]), 160)


@pytest.mark.parametrize(
    "build",
    [
        lambda: heic(SCENE.resize((256, 256)), tile_size=64, thumbnails=[64]),
        lambda: dng(SCENE, SCENE),
        lambda: imagecodecs.jpegxl_encode(np.asarray(SCENE), effort=1, usecontainer=True),
    ],
    ids=["heic", "raw", "jxl"],
)
def test_damage_to_a_header_gives_a_photo_or_a_one_line_cause(build):
    whole, random, refused = build(), np.random.default_rng(0), 0
    for _ in range(40):
        content = bytearray(whole)
        for place in random.integers(-400, 900, 4):  # The raw file's directories are at its end.
            content[place] = random.integers(256)
        try:
            assert open_frames(io.BytesIO(content), 32)[0].mode == "RGB"
        except UnreadableFile as error:
            refused += 1
            assert len(str(error).splitlines()) == 1
    assert refused


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_is_read_by_what_it_shows_longest(kind):
    black = Image.new("RGB", SCENE.size)
    frames, times = [Image.blend(black, SCENE, 0.5), SCENE, OTHER], [5000, 100, 2000, 1000]
    content = encoded(black, kind, save_all=True, append_images=frames, duration=times, quality=90)
    assert difference(read(content), SCENE) < 8
    first, second = open_frames(io.BytesIO(content), 224)
    assert difference(first, SCENE) < 8
    assert difference(second, OTHER) < 8
