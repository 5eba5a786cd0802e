"""What stays the same in a photo or a video when only its metadata is edited."""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

from PIL import ExifTags, Image

from gerund.errors import UnreadableFile
from gerund.media import jpegxl, payloads, raw
from gerund.media.files import DIGEST_BYTES
from gerund.media.payloads import Pieces

_OPENING = 1 << 16
_MOST_VIDEO = 1 << 28
"""Bytes of a video's frames that are hashed. Past these, its length stands for the rest."""


class Identity(NamedTuple):
    opening: bytes
    """A hash of the coded picture's start: a cheap way to rule out nearly all other pictures."""
    picture: bytes
    """A hash of the coded picture."""
    turn: int
    """EXIF's orientation, from 1 to 8. In a HEIC or a video, a negative number for its rotation."""


def opening_of(file: BinaryIO) -> bytes:
    with _blaming_the_file():
        start = bytearray()
        for piece in _payload_reader(file)(file):
            start += piece
            if len(start) >= _OPENING:
                break
        if not start:
            raise UnreadableFile("it holds no picture")
        return hashlib.sha256(start[:_OPENING]).digest()[:8]


def identity_of(file: BinaryIO) -> Identity:
    opening = opening_of(file)
    with _blaming_the_file():
        read, whole = _payload_reader(file), hashlib.sha256()
        for piece in read(file):
            whole.update(piece)
        turns: dict[object, Callable[[BinaryIO], int]] = {
            payloads.heif_payload: _heif_turn,
            payloads.raw_payload: _raw_turn,
            _video_payload: _video_turn,
        }
        return Identity(opening, whole.digest()[:DIGEST_BYTES], turns.get(read, _exif_turn)(file))


def _payload_reader(file: BinaryIO) -> Callable[[BinaryIO], Pieces]:
    if raw.is_raw(file):
        return payloads.raw_payload
    file.seek(0)
    head = file.read(12)
    if head.startswith(jpegxl.SIGNATURES):
        return payloads.jpegxl_payload
    if head.startswith(b"\xff\xd8"):
        return payloads.jpeg_payload
    if head.startswith(b"\x89PNG"):
        return payloads.png_payload
    if head[8:] == b"WEBP":
        return payloads.webp_payload
    if head.startswith((b"II", b"MM")):
        return payloads.tiff_payload
    if head.startswith((b"GIF", b"BM")):
        return payloads.pixel_payload
    if head[4:11] in (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf", b"ftypavi"):
        return payloads.heif_payload
    return _video_payload


def _video_payload(file: BinaryIO) -> Pieces:
    """Each coded frame with its time, as a correction's times must still fit."""
    from gerund.media.containers import open_container, picture_stream

    with open_container(file) as container:
        stream, size = picture_stream(container), 0
        for packet in container.demux(stream):
            ticks = 0 if packet.pts is None else packet.pts - (stream.start_time or 0)
            yield b"%.2f" % float(ticks * (stream.time_base or 0)) + bytes(packet)
            if (size := size + packet.size) > _MOST_VIDEO:
                yield b"%d %d" % (stream.frames, (container.duration or 0) // 10_000)
                return


def _exif_turn(file: BinaryIO) -> int:
    file.seek(0)
    try:
        exif = Image.open(file, formats=("JPEG", "PNG", "WEBP", "TIFF")).getexif()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return 1
    turn = exif.get(ExifTags.Base.Orientation, 1)
    return int(turn) if turn in range(1, 9) else 1


def _raw_turn(file: BinaryIO) -> int:
    file.seek(0)
    return raw.raw_layout(file.read())[1]


def _heif_turn(file: BinaryIO) -> int:
    return -1 - zlib.crc32(payloads.heif_turn(file))


def _video_turn(file: BinaryIO) -> int:
    from gerund.media.containers import open_container, picture_stream

    with open_container(file) as container:
        return -1 - round(next(container.decode(picture_stream(container))).rotation) % 360


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except UnreadableFile:
        raise
    except Exception as error:  # Each parser has its own errors for damaged data.
        raise UnreadableFile(f"its picture cannot be told from its metadata: {error}") from error
