"""Opening a video file, and what its header says."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from gerund.errors import UnreadableFile
from gerund.media.clocks import recording_time

MAX_PIXELS = 8192 * 8192

# FFmpeg picks a format by content, not by name, and playlists and concat lists would have it open
# other files or the network. These hold their own data. Sound is let in to be refused as such.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,gif,h264,hevc,mpegvideo,m4v,dhav,wtv,"
    "mp3,aac,wav,flac,ac3"
)
_OPTIONS = {
    "format_whitelist": _FORMATS,
    "protocol_whitelist": "",
    "max_pixels": str(MAX_PIXELS),
    "export_xmp": "1",
}
# PyAV 18, the last for Python 3.11, would stop at tags that are not UTF-8. 19 has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


@contextmanager
def open_container(source: Path | BinaryIO) -> Iterator[InputContainer]:
    """Open a path or a seekable binary file. FFmpeg gets its bytes and may open nothing else."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            file.seek(0)
            head = file.read(12)
            file.seek(0)
        except OSError as error:
            raise UnreadableFile(f"cannot be opened: {error.strerror or error}") from error
        try:
            container = av.open(file, "r", options=_OPTIONS, buffer_size=1 << 17, **_ANY_TAGS)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise UnreadableFile(_why_unopened(head)) from error
        yield stack.enter_context(container)


def _why_unopened(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if head[4:8] == b"ftyp":
        return (
            "the video's index is missing or damaged, as when a recording or a copy is cut off. "
            "Copy it again, or repair it with a tool such as untrunc"
        )
    return (
        "not a video that Gerund reads (MP4, MOV, MKV, WebM, AVI, MTS and the like), or its header "
        "is damaged. For a playlist, give the files that it lists"
    )


def picture_stream(container: InputContainer) -> VideoStream:
    """The main moving picture. Cover art does not count."""
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        held = "only sound" if container.streams.audio else "no video"
        raise UnreadableFile(f"the file holds {held}, and Gerund needs a picture")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise UnreadableFile("the video's codec is not supported. Convert it to H.264")
    stream = max(
        streams, key=lambda s: (bool(s.disposition & Disposition.default), s.codec_context.width)
    )
    width, height = stream.codec_context.width, stream.codec_context.height
    if width * height > MAX_PIXELS:
        raise UnreadableFile(
            f"its frames are {width}×{height}, over the limit of {MAX_PIXELS:,} pixels. "
            "Scale it down"
        )
    return stream


def declared_end(container: InputContainer, stream: VideoStream) -> float | None:
    """Where the header says that the file ends, in seconds on the file's own clock."""
    name = container.format.name
    if name == "avi" and stream.frames and stream.time_base:
        # FFmpeg shortens a cut-off AVI's duration to fit; the count of frames is the header's.
        return float(stream.frames * stream.time_base)
    if container.duration is None:
        return None
    counts_from_zero = name in ("matroska,webm", "flv", "asf")
    start = 0 if counts_from_zero else container.start_time or 0
    return (start + container.duration) / av.time_base


def sound_start(container: InputContainer) -> float:
    """When the first sound plays, in seconds on the file's own clock. Never, if there is none."""
    starts = [
        float(stream.start_time * stream.time_base)
        for stream in container.streams.audio
        if stream.start_time is not None and stream.time_base
    ]
    return min(starts, default=math.inf)


def ends_inside_a_packet(container: InputContainer) -> bool:
    """A transport stream declares no length, but is made of packets of one size."""
    size = container.size if container.format.name == "mpegts" else None
    return size is not None and all(size % packet for packet in (188, 192, 204))


def video_taken(source: Path | BinaryIO) -> float | None:
    """When the video was recorded, in Unix time, if the file says."""
    with suppress(UnreadableFile, av.FFmpegError, OSError), open_container(source) as container:
        return recording_time(container)
    return None
