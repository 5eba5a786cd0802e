"""When a photo or video was taken, from wherever its file and its sidecars say so."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate
from typing import Any, BinaryIO

from PIL import ExifTags, Image, IptcImagePlugin

from gerund.errors import UnreadableFile
from gerund.media.photos import opened_photo
from gerund.readers.filenames import kind_by_name, suffix_of

MOST_SIDECAR_BYTES = 2**22
_TAG = ExifTags.Base
_EPOCH = datetime(1970, 1, 1)
# From the most trusted. A sidecar comes first, as that is where programs put a corrected date.
_ORDER = ("sidecar", "original", "takeout", "digitised", "name", "edited")
_WRITTEN = re.compile(
    r"\s*(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?)?)?"
)
# IMG_20160615_120000, IMG-20160615-WA0001, Screenshot 2016-06-15 at 12.00.00
_IN_NAME = re.compile(
    r"(?<![^\W_])(?:IMG|VID)?(199\d|20\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:(?:[-_ T]| at )?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)(?:\d{3})?)?(?![^\W_])"
)

_Dates = Iterator[tuple[str, float | None]]


def taken(path: str, kind: str, file: BinaryIO, sidecars: Sequence[str] = ()) -> float | None:
    """In Unix time. A clock's reading counts as local time, wherever the photo was taken."""
    dates = [*(_in_photo(file) if kind == "photo" else _in_video(file))]
    for sidecar in sidecars:
        with suppress(OSError, ValueError, TypeError, LookupError, RecursionError):
            dates += _in_sidecar(sidecar, path)
    if named := _IN_NAME.search(os.path.basename(path)):
        when = _moment(named.group(1, 3, 4, 5, 6, 7))
        dates += [("name", when)] if when and when < time.time() + 86_400 else []
    known = [(source, when) for source, when in dates if when is not None]
    return min(known, key=lambda date: _ORDER.index(date[0]))[1] if known else None


def _in_photo(file: BinaryIO) -> _Dates:
    with suppress(UnreadableFile), opened_photo(file) as image:
        info = image.info
        if image.format == "PNG":
            info = _after_pixels(file) | info
        tags: dict[int, Any] = {}
        with suppress(SyntaxError, ValueError, OSError):
            if image.format == "PNG":  # Its `getexif` would decode the pixels.
                (exif := Image.Exif()).load(info.get("exif", b""))
            else:
                exif = image.getexif()
            tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        yield "original", _read(tags.get(_TAG.DateTimeOriginal))
        yield from _in_xmp(info.get("xmp") or b"", "original")
        yield "digitised", _read(tags.get(_TAG.DateTimeDigitized))
        yield "digitised", _read(info.get("Creation Time"))
        yield "edited", _read(tags.get(_TAG.DateTime))
        iptc = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
        yield "original", _read(b" ".join(iptc.get((2, tag)) or b"" for tag in (55, 60)))  # type: ignore[misc]


def _after_pixels(file: BinaryIO) -> dict[str, bytes]:
    """A PNG's EXIF may follow its pixels, where Pillow finds it only by decoding them."""
    file.seek(8)
    while len(head := file.read(8)) == 8 and head[4:] != b"IEND":
        if head[4:] == b"eXIf":
            return {"exif": file.read(min(int.from_bytes(head[:4]), MOST_SIDECAR_BYTES))}
        file.seek(int.from_bytes(head[:4]) + 4, os.SEEK_CUR)
    return {}


def _in_video(file: BinaryIO) -> _Dates:
    from gerund.media.containers import video_taken  # loads FFmpeg

    # Takeout's date comes first, as Google rewrites the header of a video that it converts.
    yield "digitised", video_taken(file)


def _in_sidecar(sidecar: str, path: str) -> _Dates:
    if not os.path.isfile(sidecar):
        return
    with open(sidecar, "rb") as file:
        content = file.read(MOST_SIDECAR_BYTES)
    if suffix_of(sidecar) == ".json":
        seconds = int(json.loads(content)["photoTakenTime"]["timestamp"])
        yield "takeout", seconds if seconds and abs(seconds) < 2**35 else None
    else:
        content = content.replace(b"\0", b"")  # UTF-16
        owner = _property(content, b"SidecarForExtension").decode("latin-1").lower()
        # Beside a video, `IMG_1.xmp` may well be about a photo of that name.
        doubtful = kind_by_name(path) == "video" and len(sidecar) < len(os.path.abspath(path)) + 4
        if owner in ("", suffix_of(path)[1:]):
            yield from _in_xmp(content, "digitised" if doubtful and not owner else "sidecar")


def _in_xmp(packet: bytes | str, source: str) -> _Dates:
    packet = packet.encode() if isinstance(packet, str) else packet
    for name in (b"DateTimeOriginal", b"DateCreated"):
        yield source, _read(_property(packet, name))
    for name in (b"CreateDate", b"DateTimeDigitized"):
        yield "digitised", _read(_property(packet, name))


def _property(packet: bytes, name: bytes) -> bytes:
    """As an attribute or as an element, under any prefix."""
    found = re.search(rb":%b\s*(?:=\s*[\"']|>)\s*([^\"'<\s][^\"'<]{0,40})" % name, packet)
    return found[1].strip() if found else b""


def _read(written: object) -> float | None:
    text = written.decode("latin-1") if isinstance(written, bytes) else written
    if not isinstance(text, str):
        return None
    found = _WRITTEN.match(text)
    parts = found.groups() if found else parsedate(text)  # PNG suggests the form of e-mail.
    return _moment(parts[:6]) if parts else None


def _moment(parts: Sequence[Any]) -> float | None:
    """None for the zeros, or the start of Unix time, of a camera whose clock was never set."""
    year, month, day, *clock = (int(part or 0) for part in parts)
    with suppress(ValueError, OverflowError):
        when = datetime(year, month or 1, day or 1, *clock)  # type: ignore[arg-type]
        if year > 1800 and when not in (_EPOCH, datetime(1904, 1, 1)):
            # Windows has no local time before 1970.
            return when.timestamp() if year > 1970 else (when - _EPOCH).total_seconds()
    return None
