"""The coded picture in a photo file, without the metadata around it.

Nothing is decoded where the format allows, so the bytes do not depend on a decoder's version.
"""

import io
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from PIL import Image, ImageSequence

from gerund.media.boxes import box
from gerund.media.heif_items import primary_item
from gerund.media.jpegxl import codestream
from gerund.media.raw import sensor_values

Pieces = Iterator[bytes]

_PIECE = 1 << 16
_PNG_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"fdAT")
_WEBP_CHUNKS = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
_MOST_DIRECTORIES = 32
# Width, height, bits, compression, colour model and palette.
_TIFF_LAYOUT = (256, 257, 258, 259, 262, 320)


def jpeg_payload(file: BinaryIO) -> Pieces:
    """Tables and scans. What follows the image, such as a preview or a maker's notes, is left."""
    file.seek(2)
    while (byte := _exactly(file, 1)[0]) != 0xDA:  # the start of the first scan
        if byte < 0xC0 or byte == 0xFF:  # a marker's first byte, or padding
            continue
        size = max(int.from_bytes(_exactly(file, 2)) - 2, 0)
        if byte >= 0xE0:  # APP segments and comments
            file.seek(size, 1)
        else:
            yield _exactly(file, size)
    held = b""
    while piece := file.read(_PIECE):
        piece, end, _ = (held + piece).partition(b"\xff\xd9")
        if end:
            yield piece
            return
        yield piece[:-1]
        held = piece[-1:]  # may be the first half of the end marker
    yield held


def png_payload(file: BinaryIO) -> Pieces:
    file.seek(8)
    while len(head := file.read(8)) == 8 and head[4:] != b"IEND":
        start, size = file.tell(), int.from_bytes(head[:4])
        if head[4:] in _PNG_CHUNKS:
            yield from _span(file, start, size)
        file.seek(start + size + 4)


def webp_payload(file: BinaryIO) -> Pieces:
    file.seek(12)
    while len(head := file.read(8)) == 8:
        start, size = file.tell(), int.from_bytes(head[4:], "little")
        if head[:4] in _WEBP_CHUNKS:
            yield from _span(file, start, size)
        file.seek(start + size + size % 2)


def tiff_payload(file: BinaryIO) -> Pieces:
    from PIL.TiffImagePlugin import TiffImageFile

    file.seek(0)
    tags = TiffImageFile(file).tag_v2
    yield ascii([tags.get(tag) for tag in _TIFF_LAYOUT]).encode()
    offsets, sizes = (tags[324], tags[325]) if 324 in tags else (tags[273], tags[279])
    for offset, size in zip(offsets, sizes, strict=True):
        yield from _span(file, offset, size)


def pixel_payload(file: BinaryIO) -> Pieces:
    """For GIF and BMP, which every decoder reads alike."""
    file.seek(0)
    for frame in ImageSequence.Iterator(Image.open(file, formats=("GIF", "BMP"))):
        yield ascii(frame.size).encode() + frame.convert("RGBA").tobytes()


def heif_payload(file: BinaryIO) -> Pieces:
    """The tiles of the picture that a HEIC or AVIF file shows, and its crop."""
    item = primary_item(_whole(file))
    if any(part.cut_off for part in (item, *item.tiles)) or not item.parts:
        raise ValueError("the file is cut off")
    yield from (part.data for part in (item, *item.tiles))
    yield bytes(item.get(b"clap"))


def heif_turn(file: BinaryIO) -> bytes:
    """The rotations and mirrorings that a viewer applies."""
    properties = primary_item(_whole(file)).properties
    return b"".join(name + body for name, body in properties if name in (b"irot", b"imir"))


def jpegxl_payload(file: BinaryIO) -> Pieces:
    """The codestream, which an editor puts into boxes when it adds metadata to a bare one."""
    yield codestream(_whole(file))


def raw_payload(file: BinaryIO) -> Pieces:
    """The sensor's data. Previews are left, as editors make them anew."""
    data = _whole(file)
    if data[4:8] == b"ftyp":  # Canon's CR3
        yield bytes(box(data, b"mdat"))
    elif data.startswith(b"FUJIFILM"):
        yield from _span(file, *struct.unpack_from(">II", data, 100))
    elif spans := data.startswith((b"II*", b"MM\0*", b"IIR", b"MMO")) and _sensor_spans(data):
        for offset, size in spans:
            yield from _span(file, offset, size)
    else:
        yield sensor_values(data)


def _sensor_spans(data: bytes) -> list[tuple[int, int]]:
    """The strips or tiles of a TIFF's largest picture that is not marked as a reduced one."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    head = (b"II*\0" if data[:2] == b"II" else b"MM\0*") + data[4:8]
    file, waiting = io.BytesIO(data), [ImageFileDirectory_v2(head).next]
    pictures: list[list[tuple[int, int]]] = [[]]
    for place in islice(waiting, _MOST_DIRECTORIES):
        file.seek(place)
        (tags := ImageFileDirectory_v2(head)).load(file)
        waiting += [x for x in (tags.next, *_numbers(tags.get(330))) if x]
        offsets, sizes = (
            _numbers(tags.get(tag)) for tag in ((324, 325) if 324 in tags else (273, 279))
        )
        if not tags.get(254):
            pictures.append(list(zip(offsets, sizes, strict=False)))
    return max(pictures, key=lambda spans: sum(size for _, size in spans))


def _numbers(value: Any) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _whole(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _span(file: BinaryIO, start: int, size: int) -> Pieces:
    file.seek(start)
    for done in range(0, size, _PIECE):
        yield _exactly(file, min(_PIECE, size - done))


def _exactly(file: BinaryIO, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise ValueError("the file is cut off")
    return data
