"""Video frames as a player would show them: upright, in proportion and in ordinary colours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from gerund.errors import UnreadableFile
from gerund.media.containers import open_container, picture_stream
from gerund.media.decoding import Decoder
from gerund.media.tones import HDR_TRANSFERS, to_standard_range

# The signs of a display matrix's (a, b, c, d), which sends (x, y) to (ax + cy, bx + dy).
_TURNS = {
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
}


class Video(Decoder):
    """An open video. Its frames can be read once, by one thread."""

    def __init__(
        self, container: InputContainer, every_frame: bool = False, rough: bool = False
    ) -> None:
        stream = picture_stream(container)
        super().__init__(container, stream, every_frame, rough)
        self._pixel_shape = float(stream.sample_aspect_ratio or 1)
        self._turn = _turn(self.first.frame)
        # A scaler keeps its tables from frame to frame, so each job has its own.
        self._for_glimpses, self._for_pictures = VideoReformatter(), VideoReformatter()

    def glimpse(self, frame: VideoFrame, side: int) -> NDArray[Any]:
        """(3, side, side) of luma and chroma, upright: enough to tell how the picture changes."""
        planes = _scale(self._for_glimpses, frame, side, side, "yuv444p")
        if self._turn is None:
            return planes
        return np.stack([np.asarray(Image.fromarray(x).transpose(self._turn)) for x in planes])

    def picture(self, frame: VideoFrame, size: tuple[int, int]) -> Image.Image:
        """The upright frame, stretched to (width, height)."""
        width, height = size[::-1] if self._sideways else size
        rows = frame.height if frame.interlaced_frame else height
        hdr = frame.color_trc in HDR_TRANSFERS
        pixels = _scale(self._for_pictures, frame, width, rows, "rgb48le" if hdr else "rgb24")
        if frame.interlaced_frame:
            pixels = pixels[::2]  # its two fields are two moments: keep one
        if hdr:
            pixels = to_standard_range(pixels, frame.color_trc)
        image = Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR)
        return image if self._turn is None else image.transpose(self._turn)

    def shown_size(self, frame: VideoFrame) -> tuple[float, float]:
        """Width and height on a screen of square pixels."""
        width, height = frame.width * self._pixel_shape, frame.height
        return (height, width) if self._sideways else (width, height)

    @property
    def _sideways(self) -> bool:
        return any(turn == self._turn for signs, turn in _TURNS.items() if signs[0] == 0)


def _turn(frame: VideoFrame) -> Image.Transpose | None:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return None
    corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].astype(float)
    a, b, c, d = (round(entry) for entry in corner / max(np.abs(corner).max(), 1))
    return _TURNS.get((a, b, c, d))


def _scale(
    scaler: VideoReformatter, frame: VideoFrame, width: int, height: int, layout: str
) -> NDArray[Any]:
    try:
        return scaler.reformat(frame, width, height, layout, threads=1).to_ndarray()
    except av.FFmpegError as error:
        raise UnreadableFile(
            f"its pixel format ({frame.format.name}) or colour space is not supported. "
            "Convert it to H.264 in BT.709 colour"
        ) from error


@contextmanager
def open_video(
    source: Path | BinaryIO, every_frame: bool = False, rough: bool = False
) -> Iterator[Video]:
    """Open a path or a seekable binary file, or raise UnreadableFile with the cause.

    With `every_frame`, `looks` leaves no frame out. With `rough`, the frames of a 4K video are
    good only for shrinking, and a look may be a few frames early.
    """
    with open_container(source) as container:
        yield Video(container, every_frame, rough)


def frame_at(source: Path | BinaryIO, seconds: float, size: int | None = None) -> Image.Image:
    """The picture within a quarter second of a time, at most `size` pixels on its longer side."""
    with open_video(source) as video:
        target = min(seconds, video.duration or seconds)
        # Joined recordings run on past the length that their clock shows.
        looks = video.looks(seek_to=0 if video.clock_may_restart and target < seconds else target)
        shown = next(looks)
        for look in looks:
            if look.time > seconds + 1e-6:
                break
            shown = look
        width, height = video.shown_size(shown.frame)
        longest = size or 2 * max(shown.frame.width, shown.frame.height)
        scale = min(longest / max(width, height), 1)
        return video.picture(
            shown.frame, (max(round(width * scale), 1), max(round(height * scale), 1))
        )
