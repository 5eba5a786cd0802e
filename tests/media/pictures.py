"""Photo files as cameras and phones write them, built small."""

import io
import struct

import numpy as np
import pillow_heif
from conftest import EXAMPLES
from PIL import Image

pillow_heif.register_heif_opener()
SCENE = Image.open(EXAMPLES / "astronaut.jpg").convert("RGB").resize((192, 128))
OTHER = Image.open(EXAMPLES / "cat.jpg").convert("RGB").resize((192, 128))
SCENE.info, OTHER.info = {}, {}


def difference(image, expected):
    assert (image.mode, image.size) == ("RGB", expected.size)
    return np.abs(np.asarray(image, float) - np.asarray(expected.convert("RGB"))).mean()


def encoded(image, kind="JPEG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def dated(when, tag=0x9003):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[tag] = when
    return exif.tobytes()


def linear(image):
    value = np.asarray(image, float) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def heic(image, **options):
    buffer = io.BytesIO()
    options = {"quality": 70, "enc_params": {"preset": "ultrafast"}} | options
    pillow_heif.from_pillow(image).save(buffer, **options)
    return buffer.getvalue()


def dng(image, preview=None, orientation=1, when="2016:06:15 12:00:00"):
    """A sensor's mosaic under a first picture that is a thumbnail, as cameras lay them out."""
    light = np.rint(linear(image) * 65535).astype("<u2")
    mosaic = light[:, :, 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    file = bytearray(b"II*\0\0\0\0\0")

    def add(content):
        file.extend(content + bytes(len(content) % 2))
        return len(file) - len(content) - len(content) % 2

    def directory(tags):
        entries = b""
        for tag, (kind, values) in sorted(tags.items()):
            letter = {1: "B", 2: "B", 3: "H", 4: "I", 5: "I", 10: "i"}[kind]
            packed = struct.pack(f"<{len(values)}{letter}", *values)
            stored = packed.ljust(4, b"\0") if len(packed) <= 4 else struct.pack("<I", add(packed))
            entries += (
                struct.pack("<HHI", tag, kind, len(values) // (1 + (kind in (5, 10)))) + stored
            )
        return add(struct.pack("<H", len(tags)) + entries + bytes(4))

    def picture(reduced, size, bits, compression, colours, content):
        numbers = {254: reduced, 256: size[0], 257: size[1], 273: add(content), 278: size[1]}
        numbers |= {279: len(content)}
        shorts = {258: bits, 259: [compression], 262: [colours], 277: [len(bits)]}
        return {t: (4, [n]) for t, n in numbers.items()} | {t: (3, n) for t, n in shorts.items()}

    sensor = picture(0, image.size, [16], 1, 32803, mosaic.tobytes())
    sensor |= {33421: (3, [2, 2]), 33422: (1, [0, 1, 1, 2])}
    shown = preview or image.resize((24, 16))
    first = picture(1, shown.size, [8] * 3, 7, 6, encoded(shown, quality=95))
    to_srgb = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057]
    first |= {
        271: (2, b"Test\0"),
        272: (2, b"Camera\0"),
        274: (3, [orientation]),
        330: (4, [directory(sensor)]),
        50728: (5, [1] * 6),
        50706: (1, [1, 4, 0, 0]),
        50721: (10, [n for x in to_srgb for n in (round(x * 10_000), 10_000)]),
    }
    if when:
        first[34665] = (4, [directory({36867: (2, when.encode() + b"\0")})])
    file[4:8] = struct.pack("<I", directory(first))
    return bytes(file)
