"""When a video was recorded, from the places where cameras and editors note it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from av.container import InputContainer

# Apple's tag survives an export, which sets `creation_time` to the time of the export.
_TAGS = (
    *("com.apple.quicktime.creationdate", "date_recorded", "xmp"),
    *("creation_time", "date", "modification_date"),
)
_IN_XMP = re.compile(r":DateTimeOriginal\s*(?:=\s*[\"']|>)\s*([^\"'<]+)")
# AVCHD camcorders put numbered fields of four bytes in each key frame. 0x18 holds the time zone,
# year and month, and 0x19 the day and time, in decimal digits.
_AVCHD = re.compile(rb"MDPM.(?:.{5})*?\x18.(...)\x19(....)", re.DOTALL)
_DV_BLOCK, _DV_DATE, _DV_TIME = 80, 0x62, 0x63


def recording_time(container: InputContainer) -> float | None:
    """In Unix time. A clock that names no zone counts as local time."""
    for written in _written(container):
        with suppress(ValueError, OverflowError, OSError):
            when = datetime.fromisoformat(written.strip())
            if when.year > 1970:  # A camera whose clock was never set writes 1904 or 1970.
                return when.timestamp()
    return None


def _written(container: InputContainer) -> Iterator[str]:
    """From the most trusted."""
    streams = container.streams.video
    if container.format.name == "dhav" and container.start_time:  # Its frames carry the date.
        yield f"{datetime.fromtimestamp(container.start_time / 1e6, UTC):%Y-%m-%d %H:%M:%S}"
    codec = streams[0].codec_context if streams else None
    if codec and (codec.name == "dvvideo" or container.format.name == "mpegts"):
        frame = next((bytes(packet) for packet in container.demux(streams[0])), b"")
        yield _on_tape(frame) if codec.name == "dvvideo" else _in_avchd(frame)
    for metadata in (container.metadata, *(stream.metadata for stream in streams)):
        tags = {name.lower(): value for name, value in metadata.items()}
        tags["xmp"] = "".join(_IN_XMP.findall(tags.get("xmp", ""))[:1])
        yield from (tags[name] for name in _TAGS if name in tags)


def _in_avchd(frame: bytes) -> str:
    found = _AVCHD.search(frame[:4096].replace(b"\0\0\3", b"\0\0"))  # H.264's escape
    digits = (found[1] + found[2]).hex() if found else ""
    return f"{digits[:8]}T{digits[8:]}"


def _on_tape(frame: bytes) -> str:
    """DV's fourth to sixth blocks hold fields of five bytes, with flags above the digits."""
    fields = {
        frame[start]: frame[start + 1 : start + 5]
        for block in range(3 * _DV_BLOCK, min(6 * _DV_BLOCK, len(frame) - _DV_BLOCK), _DV_BLOCK)
        for start in range(block + 3, block + 78, 5)
    }
    if _DV_DATE not in fields or _DV_TIME not in fields:
        return ""
    (_, day, month, year), (_, second, minute, hour) = fields[_DV_DATE], fields[_DV_TIME]
    date = bytes([0x19 if year >= 0x90 else 0x20, year, month & 0x1F, day & 0x3F])
    return f"{date.hex()}T{bytes([hour & 0x3F, minute & 0x7F, second & 0x7F]).hex()}"
