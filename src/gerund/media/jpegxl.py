"""JPEG XL, through libjxl. Its binding gives only pixels, so the header is read here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from gerund.media.boxes import box, boxes
from gerund.media.colours import LINEAR, coded
from gerund.media.pixels import from_deep, shown

_BARE, _BOXED = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
SIGNATURES = (_BARE, _BOXED)
_SHAPES = (0, 180, 216, 240, 270, 320, 225, 360)  # Widths, for a height of 180.
_Choices = tuple[tuple[int, int], ...]
"""Four ways to write a number, each as an offset and a count of bits."""
_SIDE = ((1, 9), (1, 13), (1, 18), (1, 30))
_ENUM = ((0, 0), (1, 0), (2, 4), (18, 6))
_COORDINATE = ((0, 19), (0, 19), (0, 20), (0, 21))
_CUSTOM = 2


def codestream(data: bytes) -> bytes:
    if not data.startswith(_BOXED):
        return data
    starts = {b"jxlc": 0, b"jxlp": 4}  # It may be in numbered parts.
    return b"".join(content[starts[name] :] for name, content in boxes(data) if name in starts)


def original_jpeg(data: bytes) -> bytes | None:
    """Most JPEG XL files in archives are JPEGs, repacked without loss."""
    if not (data.startswith(_BOXED) and box(data, b"jbrd")):
        return None
    import imagecodecs

    try:
        return bytes(imagecodecs.jpegxl_decode_jpeg(data, numthreads=1))
    except (imagecodecs.JpegxlError, RuntimeError, ValueError):
        return None  # An edit of its metadata spoils the recipe, and not the picture.


def jxl_metadata(data: bytes) -> dict[str, Any]:
    """`exif` and `xmp`, as Pillow would give them."""
    import imagecodecs

    info = {}
    for name, content in boxes(data if data.startswith(_BOXED) else b""):
        stored = bytes(content) if name in (b"brob", b"Exif", b"xml ") else b""
        if name == b"brob" and (name := stored[:4]) in (b"Exif", b"xml "):
            stored = bytes(imagecodecs.brotli_decode(stored[4:], out=2**22))
        if name == b"Exif":
            info["exif"] = stored[4 + int.from_bytes(stored[:4]) :]
        elif name == b"xml ":
            info["xmp"] = stored
    return info


def decode(data: bytes, least: int | None) -> Image.Image:
    """The first frame, as a viewer shows it."""
    import imagecodecs

    pixels, described = imagecodecs.jpegxl_decode(data, index=0), header(data)
    if pixels.ndim == 3 and pixels.shape[2] > 4:
        pixels = pixels[:, :, :3]
    white = (
        1 if pixels.dtype.kind == "f" else 255 if pixels.itemsize == 1 else 2**described.depth - 1
    )
    if white != 255 and pixels.shape[2:] == (3,):
        return from_deep(pixels, white, described.info, least)
    if white != 255:
        pixels = np.rint(np.clip(np.nan_to_num(pixels.astype(np.float32)) / white, 0, 1) * 255)
    image = Image.fromarray(pixels.astype(np.uint8))
    image.info.update(described.info.items())
    return shown(image, least)


@dataclass(frozen=True, slots=True)
class Header:
    size: tuple[int, int]
    """Upright."""
    depth: int
    info: dict[str, Any]
    """The colours in which libjxl gives the pixels."""


def header(data: bytes) -> Header:
    """ISO/IEC 18181-1's SizeHeader, and its ImageMetadata as far as the colours."""
    bits = _Bits(codestream(data)[2:4096])
    size = _size(bits)
    if bits.take(1):
        return Header(size, 8, {})
    if bits.take(1):
        size = size[::-1] if bits.take(3) > 3 else size
        _skip_extras(bits)
    depth = _depth(bits)
    bits.take(1)
    for _ in range(bits.number(((0, 0), (1, 0), (2, 4), (1, 12)))):
        _skip_channel(bits)
    lossy = bits.take(1)
    if bits.take(1):
        return Header(size, depth, {})
    has_profile, space = bits.take(1), bits.number(_ENUM)
    if has_profile:  # Lossy data is not converted back to its profile.
        return Header(size, depth, coded(1, LINEAR) if lossy else {})
    _point(bits, 2)
    primaries = _point(bits, 6) if space == 0 else 1
    gamma = bits.take(24) / 1e7 if bits.take(1) else None
    transfer = bits.number(_ENUM) if gamma is None else LINEAR if gamma > 0.9 else 13
    return Header(size, depth, coded(primaries, transfer))


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        taken, self._rest = self._rest & ((1 << count) - 1), self._rest >> count
        return taken

    def number(self, choices: _Choices) -> int:
        offset, count = choices[self.take(2)]
        return offset + self.take(count)


def _size(bits: _Bits) -> tuple[int, int]:
    small = bits.take(1)

    def side() -> int:
        return 8 * (bits.take(5) + 1) if small else bits.number(_SIDE)

    height = side()
    return height * _SHAPES[bits.take(3)] // 180 or side(), height


def _depth(bits: _Bits) -> int:
    if not bits.take(1):
        return bits.number(((8, 0), (10, 0), (12, 0), (1, 6)))
    depth = bits.number(((32, 0), (16, 0), (24, 0), (1, 6)))
    bits.take(4)
    return depth


def _point(bits: _Bits, coordinates: int) -> int:
    code = bits.number(_ENUM)
    for _ in range(coordinates if code == _CUSTOM else 0):
        bits.number(_COORDINATE)
    return code


def _skip_extras(bits: _Bits) -> None:
    """A size to show it at, a preview's size, and an animation's clock."""
    if bits.take(1):
        _size(bits)
    if bits.take(1):
        widths = (0, 0, 5, 9) if bits.take(1) else (6, 8, 10, 12)
        bits.take(widths[bits.take(2)])
        if not bits.take(3):
            bits.take(widths[bits.take(2)])
    if bits.take(1):
        for widths in ((0, 0, 10, 30), (0, 0, 8, 10), (0, 3, 16, 32)):
            bits.take(widths[bits.take(2)])
        bits.take(1)


def _skip_channel(bits: _Bits) -> None:
    if bits.take(1):
        return
    kind = bits.number(_ENUM)
    _depth(bits)
    bits.take((0, 0, 0, 3)[bits.take(2)])
    bits.take(8 * bits.number(((0, 0), (0, 4), (16, 5), (48, 10))))
    bits.take((0, 2, 4, 8)[bits.take(2)] if kind == 5 else {0: 1, 2: 64}.get(kind, 0))
