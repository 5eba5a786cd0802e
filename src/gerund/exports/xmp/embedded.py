"""What a photo or video says of itself in XMP, IPTC and EXIF, all as XMP."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from PIL import ExifTags, Image, IptcImagePlugin, TiffTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from gerund.errors import UnreadableFile
from gerund.exports.xmp.packet import MALFORMED, Packet, Value, key
from gerund.media.photos import opened_photo
from gerund.readers.filenames import kind_by_name

_ENDS = 4 * 2**20
"""Bytes at each end of a file in which to look for a packet, where no reader gives one."""
_PACKET = re.compile(rb"<(x:x[am]pmeta)\b.*?</\1>", re.DOTALL)
_DATASET = re.compile(rb"\x1c\x02(.)(..)", re.DOTALL)
_EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
_OF_THE_BYTES = re.compile(  # these describe how this one file is stored, and would soon be wrong
    r"http://ns\.google\.com/photos/(1\.0/(container|image|depthmap|audio)|dd)/"
    r"|http://ns\.adobe\.com/(hdr-gain-map/|xmp/note/|tiff/1\.0/Orientation$)"
    r"|http://ns\.apple\.com/HDRGainMap/"
)
_IPTC = {
    5: "dc:title",
    10: "photoshop:Urgency",
    15: "photoshop:Category",
    20: "photoshop:SupplementalCategories",
    25: "dc:subject",
    40: "photoshop:Instructions",
    80: "dc:creator",
    85: "photoshop:AuthorsPosition",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    103: "photoshop:TransmissionReference",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
    122: "photoshop:CaptionWriter",
}
_EXIF = {
    ExifTags.Base.ImageDescription: "dc:description",
    ExifTags.Base.Artist: "dc:creator",
    ExifTags.Base.Copyright: "dc:rights",
    ExifTags.Base.Rating: "xmp:Rating",
    ExifTags.Base.RatingPercent: "MicrosoftPhoto:Rating",
    ExifTags.Base.XPTitle: "dc:title",
    ExifTags.Base.XPComment: "exif:UserComment",
    ExifTags.Base.XPAuthor: "dc:creator",
    ExifTags.Base.XPKeywords: "dc:subject",
    ExifTags.Base.XPSubject: "dc:description",
}
_LISTS = ("dc:subject", "dc:creator", "photoshop:SupplementalCategories")

Said = Iterator[tuple[str, list[str]]]


def read_embedded(path: Path) -> Packet:
    """Where the three disagree XMP wins, and then IPTC. Keywords are gathered from all."""
    with path.open("rb") as file:
        packets, older = _of_video(path) if kind_by_name(path.name) == "video" else _of_photo(file)
        packets = packets if packets is not None else _scanned(file)
    own = Packet()
    for data in reversed(packets):
        with suppress(*MALFORMED):  # no other program can read it either
            for name, value in Packet(data.strip(b"\0 \r\n")).properties.items():
                if not _OF_THE_BYTES.match(name):
                    own.adopt(value)
    for name, texts in older:
        if not (texts := [text for x in texts if (text := x.strip("\0 \r\n"))]):
            continue
        if name == "dc:subject":
            own.set(name, list(dict.fromkeys([*own.values(name), *texts])))
        elif key(name) not in own.properties or not own.values(name):
            said: Value = texts if name in _LISTS else " ".join(texts)
            own.set(name, said)
    return own


def _of_photo(file: IO[bytes]) -> tuple[list[bytes] | None, list[tuple[str, list[str]]]]:
    """Its packets, or None if they must be searched for, and its older metadata."""
    packets, older, exif = None, list[tuple[str, list[str]]](), Image.Exif()
    with suppress(UnreadableFile), opened_photo(file) as image:
        packet = image.info.get("xmp") or b""
        packet = packet.encode() if isinstance(packet, str) else packet
        if packet or image.format in ("JPEG", "MPO"):
            packets = [packet, _extended(getattr(image, "applist", ()))]
        exif.load(image.info.get("exif") or _raw_profile(image, "exif"))
        older += _iptc(_datasets(_raw_profile(image, "iptc")))
        older += _iptc(IptcImagePlugin.getiptcinfo(image) or {})  # type: ignore[arg-type]
    # Pillow's errors for damaged EXIF are of many kinds, and what was read before them is kept.
    with suppress(Exception):
        file.seek(0)
        if (head := file.read(8)).startswith((b"II*\0", b"MM\0*")):  # TIFF, and most raw files
            older += _iptc(_datasets(_tiff_iptc(file, head)))
            file.seek(0)
            exif = Image.Exif()
            exif.load_from_fp(file)  # type: ignore[arg-type]
        for said in _exif(exif):
            older.append(said)
    return packets, older


def _of_video(path: Path) -> tuple[None, list[tuple[str, list[str]]]]:
    from gerund.media.containers import open_container  # loads FFmpeg

    tags = {}
    with suppress(UnreadableFile), open_container(path) as container:
        tags = {name.lower().rpartition(".")[2]: x for name, x in container.metadata.items()}
    texts = [(f"dc:{name}", [tags.get(name, "")]) for name in ("title", "description")]
    return None, [*texts, ("dc:subject", re.split("[,;]", tags.get("keywords", "")))]


def _extended(segments: Any) -> bytes:
    """The rest of a packet that is too long for one segment of a JPEG."""
    parts = [data[len(_EXTENSION) :] for _, data in segments if data.startswith(_EXTENSION)]
    # Each part has a digest, the whole length and its own offset before its text.
    return b"".join(part[40:] for part in sorted(parts, key=lambda part: part[:40]))


def _tiff_iptc(file: IO[bytes], head: bytes) -> bytes:
    tags = ImageFileDirectory_v2(head)
    file.seek(tags.next)
    tags.load(file)
    tags.tagtype[ExifTags.Base.IPTCNAA] = TiffTags.UNDEFINED  # by custom it claims to be numbers
    return tags.get(ExifTags.Base.IPTCNAA, b"")


def _raw_profile(image: Image.Image, kind: str) -> bytes:
    """In a PNG: a blank line, a name, a length, and then hexadecimal digits."""
    return bytes.fromhex("".join(image.info.get(f"Raw profile type {kind}", "").split("\n")[3:]))


def _datasets(data: bytes) -> dict[tuple[int, int], list[bytes]]:
    """IPTC's fields, which Pillow reads from no PNG or raw file."""
    fields, at = defaultdict(list), 0
    while found := _DATASET.search(data, at):
        at = found.end() + int.from_bytes(found[2])
        fields[2, found[1][0]].append(data[found.end() : at])
    return fields


def _scanned(file: IO[bytes]) -> list[bytes]:
    """XMP is plain text in any container, so that it can be found this way."""
    size = file.seek(0, os.SEEK_END)
    for start in dict.fromkeys([0, max(size - _ENDS, 0)]):
        file.seek(start)
        data = file.read(_ENDS)
        if (at := data.find(b"<x:x")) >= 0 and (found := _PACKET.match(data, at)):
            return [found[0]]
    return []


def _iptc(fields: dict[tuple[int, int], Any]) -> Said:
    for number, name in _IPTC.items():
        value = fields.get((2, number)) or []
        yield name, [_decoded(x) for x in (value if isinstance(value, list) else [value]) if x]


def _decoded(data: bytes) -> str:
    try:  # many programs write UTF-8 without saying so
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _exif(exif: Image.Exif) -> Said:
    for tag, name in _EXIF.items():
        if (value := exif.get(tag)) is None:
            continue
        if tag.name.startswith("XP"):
            text = bytes(value).decode("utf-16-le", "replace")
        else:  # Pillow reads text as Latin-1
            text = _decoded(value if isinstance(value, bytes) else str(value).encode("latin-1"))
        yield name, text.split(";") if name in _LISTS else [text]
    shot, tags = exif.get_ifd(ExifTags.IFD.Exif), ExifTags.Base
    if isinstance(comment := shot.get(tags.UserComment), bytes):
        wide = "utf-16-be" if exif.endian == ">" else "utf-16-le"
        text = comment[8:].decode(wide, "replace") if comment[:1] == b"U" else _decoded(comment[8:])
        yield "exif:UserComment", [text]
    with suppress(KeyError, ValueError):
        taken = datetime.strptime(shot[tags.DateTimeOriginal][:19], "%Y:%m:%d %H:%M:%S")
        fraction = re.match(r"\d+", str(shot.get(tags.SubsecTimeOriginal)))
        zone = re.match(r"[+-]\d\d:\d\d", str(shot.get(tags.OffsetTimeOriginal)))
        rest = (f".{fraction[0]}" if fraction else "") + (zone[0] if zone else "")
        yield "exif:DateTimeOriginal", [taken.isoformat() + rest]
    place = exif.get_ifd(ExifTags.IFD.GPSInfo)
    for name in ("GPSLatitude", "GPSLongitude"):
        with suppress(KeyError, ValueError):
            degrees, minutes, seconds = map(float, place[ExifTags.GPS[name]])
            whole, rest_minutes = divmod(60 * degrees + minutes + seconds / 60, 60)
            side = place[ExifTags.GPS[name + "Ref"]][:1]
            yield f"exif:{name}", [f"{int(whole)},{rest_minutes:.8f}{side}"]
