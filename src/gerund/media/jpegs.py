"""JPEGs that phones write and Pillow refuses: very large ones, and those with no end mark."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image

MOST_PIXELS = 500_000_000
"""Phones take 200 megapixels. A JPEG past Pillow's limit is decoded at a quarter of its width."""
START, _END = b"\xff\xd8\xff", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_SCAN, _SEQUENTIAL, _PROGRESSIVE = 0xDA, (0xC0, 0xC1, 0xC9), (0xC2, 0xCA)
# Made-up picture data, under each of the eight restart markers in turn.
_NOISE = b"".join(bytes(range(17, 250, 3)) + bytes([0xFF, 0xD0 + n % 8]) for n in range(9))


def giant_header(data: bytes) -> tuple[Image.Image, tuple[int, int]] | None:
    """The metadata, on a picture of one pixel, and the true size. None past Gerund's own limit.

    Pillow's limit is one setting for the whole process, so lifting it would expose other threads.
    """
    frames = (at for code, at in _segments(data) if code in _SEQUENTIAL + _PROGRESSIVE)
    if (at := next(frames, None)) is None:
        return None
    height, width = struct.unpack_from(">HH", data, at + 5)
    if width * height > MOST_PIXELS:
        return None
    scan = next(at for code, at in _segments(data) if code == _SCAN)
    header = data[: at + 5] + struct.pack(">HH", 1, 1) + data[at + 9 : scan + 32]
    return Image.open(io.BytesIO(header), formats=["JPEG"]), (width, height)


def decode(data: bytes, header: Image.Image, size: tuple[int, int], scale: int) -> Image.Image:
    """The picture of that full size at 1, 2, 4 or 8 times less, with the header's metadata."""
    small = (-(-size[0] // scale), -(-size[1] // scale))
    stored = "CMYK;I" if header.mode == "CMYK" else header.mode

    def pixels(stream: bytes) -> Image.Image:
        return Image.frombytes(header.mode, small, stream, "jpeg", stored, "", scale, 0)

    image = None
    if not ends_in_zeros(data):
        with suppress(ValueError):
            image = pixels(data)
    if image is None:
        # An end mark makes the decoder fill what is missing with grey. If nothing is missing,
        # it makes no difference what comes before the mark.
        scans, coefficients = _scans(data)
        if coefficients < 64 * len(header.getbands()):
            raise OSError("image file is truncated")
        image = pixels(scans + _END)
        if image.tobytes() != pixels(scans + _NOISE + _END).tobytes():
            raise OSError("image file is truncated")
    image.info = header.info
    return image


def ends_in_zeros(data: bytes) -> bool:
    """As a download that stopped does. The decoder would make a picture of them."""
    return data.endswith(bytes(8)) and not data.rstrip(b"\0").endswith(_END)


def _scans(data: bytes) -> tuple[bytes, int]:
    """The file to the end of its picture data, and how many of a block's numbers that completes."""
    coefficients, end, in_scan, wanted = 0, len(data), False, 0
    for code, at in _segments(data):
        if in_scan and (coefficients >= wanted or code == _END[1]):
            end = at
            break
        in_scan = code == _SCAN
        if code in _SEQUENTIAL + _PROGRESSIVE:
            wanted, progressive = 64 * data[at + 9], code in _PROGRESSIVE
        elif in_scan and wanted and at + 16 < len(data):
            channels = data[at + 4]
            first, last, precision = struct.unpack_from("3B", data, at + 5 + 2 * channels)
            coefficients += channels * (
                (last - first + 1) * (precision % 16 == 0) if progressive else 64
            )
    return data[: min(end, len(data[:end].rstrip(b"\0")) + 4)].rstrip(b"\xff"), coefficients


def _segments(data: bytes) -> Iterator[tuple[int, int]]:
    """Each marker's code and place."""
    place = 2
    while found := _MARKER.search(data, place):
        yield data[found.end() - 1], found.start()
        place = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
