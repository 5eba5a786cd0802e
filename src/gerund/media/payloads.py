"""The coded picture in a photo file, without the metadata around it.

Nothing is decoded where the format allows, so the bytes do not depend on a decoder's version.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image, ImageSequence

Pieces = Iterator[bytes]

_PIECE = 1 << 16
_PNG_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"fdAT")
_WEBP_CHUNKS = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
_HEIF_METADATA = (b"Exif", b"mime", b"uri ")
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
    """Every item of a HEIC or AVIF file but Exif and XMP, then which is shown, and its crop."""
    meta = _heif_meta(file)
    entries = meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]
    pictures = set()
    for _, entry in _boxes(entries):
        end = 8 if entry[0] > 2 else 6  # of the item's number
        if entry[end + 2 : end + 6] not in _HEIF_METADATA:
            pictures.add(int.from_bytes(entry[4:end]))
    for item, inline, offset, size in sorted(_extents(meta[b"iloc"]), key=lambda x: x[0]):
        if item in pictures and inline:
            yield meta[b"idat"][offset : offset + size]
        elif item in pictures:
            yield from _span(file, offset, size)
    yield meta[b"pitm"] + _properties(meta, b"clap")


def heif_turn(file: BinaryIO) -> bytes:
    """The rotations and mirrorings that a viewer applies."""
    meta = _heif_meta(file)
    return _properties(meta, b"irot") + b"/" + _properties(meta, b"imir")


def _properties(meta: dict[bytes, bytes], kind: bytes) -> bytes:
    listed = _boxes(dict(_boxes(meta[b"iprp"]))[b"ipco"])
    return b"".join(body for name, body in listed if name == kind)


def _heif_meta(file: BinaryIO) -> dict[bytes, bytes]:
    file.seek(0)
    while True:
        start = file.tell()
        size, kind = struct.unpack(">I4s", _exactly(file, 8))
        size = int.from_bytes(_exactly(file, 8)) if size == 1 else size
        if size < 8:
            raise ValueError("no meta box")
        if kind == b"meta":
            return dict(_boxes(b"".join(_span(file, file.tell(), start + size - file.tell()))[4:]))
        file.seek(start + size)


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = 0
    while (size := int.from_bytes(data[start : start + 4])) >= 8:
        yield data[start + 4 : start + 8], data[start + 8 : start + size]
        start += size


def _extents(locations: bytes) -> Iterator[tuple[int, bool, int, int]]:
    """From an `iloc` box: item, whether it lies in the `idat` box, offset and size."""
    version, at = locations[0], 6
    offset_width, size_width = divmod(locations[4], 16)
    base_width, index_width = divmod(locations[5], 16)

    def take(width: int) -> int:
        nonlocal at
        if (at := at + width) > len(locations):
            raise ValueError("the iloc box is cut off")
        return int.from_bytes(locations[at - width : at])

    if not size_width:
        raise ValueError("the items have no sizes")
    for _ in range(take(4 if version > 1 else 2)):
        item = take(4 if version > 1 else 2)
        inline = bool(version and take(2) & 15 == 1)
        take(2)
        base = take(base_width)
        for _ in range(take(2)):
            take(index_width if version else 0)
            yield item, inline, base + take(offset_width), take(size_width)


def _span(file: BinaryIO, start: int, size: int) -> Pieces:
    file.seek(start)
    for done in range(0, size, _PIECE):
        yield _exactly(file, min(_PIECE, size - done))


def _exactly(file: BinaryIO, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise ValueError("the file is cut off")
    return data
