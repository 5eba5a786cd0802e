"""A large HEIC photo, small and quickly: by FFmpeg's decoder, or from its own thumbnail."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image

from gerund.media.boxes import Fields
from gerund.media.heif_items import Item

_MATRICES = {1: Colorspace.ITU709, 9: Colorspace.BT2020} | dict.fromkeys(
    (2, 5, 6), Colorspace.ITU601
)
_TURNS = {
    1: Image.Transpose.ROTATE_90,
    2: Image.Transpose.ROTATE_180,
    3: Image.Transpose.ROTATE_270,
}
_MANY_TILES = 16
_LEAST_BITS = 0.2  # for each pixel of a thumbnail
_CELLS = 48
_MOST_DIFFERENCE, _MOST_IN_A_CELL, _LEAST_DETAIL = 3.0, 24.0, 6.0  # of 255


class _Unusual(Exception):
    """Something that is left to libheif, which also has the better words for damage."""


def reduced(item: Item, least: int, thumbnail_side: int | None = None) -> Image.Image | None:
    """The upright photo with at least `least` pixels a side, or None where libheif must read it.

    With `thumbnail_side`, a thumbnail of that many will do, if it shows what the photo shows.
    """
    with suppress(_Unusual, av.FFmpegError, ValueError, ZeroDivisionError):
        factor = next((x for x in (16, 8, 4, 2) if min(item.size) >= x * least), None)
        if factor and not item.transparent:
            for thumbnail in item.thumbnails[:4] if thumbnail_side else ():
                with suppress(_Unusual, av.FFmpegError, ValueError):
                    if thumbnail.size < item.size and _good_enough(thumbnail, thumbnail_side or 0):
                        small = _picture(thumbnail, 1).convert("RGB")
                        if _shows(small, _picture(item, factor, sample=True)):
                            return small
            photo = _picture(item, factor).convert("RGB")
            return photo if min(photo.size) >= least else None
    return None


def _good_enough(thumbnail: Item, side: int) -> bool:
    width, height = thumbnail.size
    return side <= min(width, height) and 8 * len(thumbnail.data) >= _LEAST_BITS * width * height


def _shows(thumbnail: Image.Image, sample: Image.Image) -> bool:
    """Whether it agrees with the parts that were decoded, and they hold enough to tell."""
    if abs(thumbnail.width * sample.height / (thumbnail.height * sample.width) - 1) > 0.015:
        return False
    cells = (_CELLS, _CELLS)
    known = np.asarray(sample.getchannel("A").resize(cells, Image.Resampling.BILINEAR)) == 255
    ours, theirs = (
        np.asarray(x.convert("RGB").resize(cells, Image.Resampling.BILINEAR), np.float32)[known]
        for x in (sample, thumbnail)
    )
    if known.mean() < 0.03 or ours.std(axis=0).max() < _LEAST_DETAIL:
        return False
    difference = np.abs(ours - theirs)
    return bool(difference.mean() < _MOST_DIFFERENCE and difference.max() < _MOST_IN_A_CELL)


def _picture(item: Item, factor: int, sample: bool = False) -> Image.Image:
    """Upright RGBA. With `sample`, only a part is decoded, and the rest is transparent."""
    width, height = item.size
    tiles, columns = (item.tiles, item.data[3:4]) if item.kind == b"grid" else ([item], b"\0")
    across = int.from_bytes(columns) + 1
    if not tiles or len(tiles) % across or any(tile.kind != b"hvc1" for tile in tiles):
        raise _Unusual
    wide, high = tiles[0].size
    spare = (across * wide - width, len(tiles) // across * high - height)
    if not (0 <= spare[0] < wide and 0 <= spare[1] < high) or wide * high > 4 * width * height:
        raise _Unusual
    if len(tiles) > 1 and (wide % factor or high % factor):
        raise _Unusual
    places = [divmod(number, across) for number in range(len(tiles))]
    # A sixth of the tiles, spread over the photo, or else the top 400 rows or so of each.
    by_tiles = sample and len(tiles) >= _MANY_TILES
    if by_tiles:
        places = [(r, c) for r, c in places if r % 2 and (c + r // 2) % 3 == 1]
    share = max(high // 370, 2) if sample and not by_tiles else 1
    canvas = Image.new("RGBA", (-(-width // factor), -(-height // factor)))
    frames = _frames([tiles[row * across + column] for row, column in places], share, factor >= 8)
    small, reformatter = (-(-wide // factor), -(-high // factor)), VideoReformatter()
    for (row, column), frame in zip(places, frames, strict=True):
        if (frame.width, frame.height) != (wide, high):
            raise _Unusual
        part = _rgb(frame, small, item, reformatter)
        if share > 1:
            part = part.crop((0, 0, part.width, _decoded_rows(frame) // factor))
        canvas.paste(part, (column * small[0], row * small[1]))
    return _as_shown(canvas, item, factor)


def _frames(tiles: list[Item], share: int, rough: bool) -> Iterator[av.VideoFrame]:
    """Each tile's picture. With a `share` over 1, only the start of its data is decoded."""
    decoder: Any = None
    settings = b""
    for tile in tiles:
        if decoder is None or tile.get(b"hvcC") != settings or share > 1:
            decoder = av.CodecContext.create("hevc", "r")
            decoder.extradata = settings = bytes(tile.get(b"hvcC"))
            decoder.thread_count = 1
            decoder.options = {"max_pixels": str(2 * tile.size[0] * tile.size[1] + 2**16)}
            if rough:  # These filters smooth single pixels, which shrinking averages anyway.
                decoder.options["skip_loop_filter"] = "all"
        data = tile.data if share == 1 else _start_of(tile.data, share)
        frames = [*decoder.decode(av.Packet(data)), *decoder.decode(None)]
        decoder.flush_buffers()
        if len(frames) != 1:
            raise _Unusual
        yield frames[0]


def _start_of(data: bytes, share: int) -> bytes:
    """HEVC's units, each after its length in four bytes, up to a share of all their bytes."""
    fields, left, units = Fields(data), len(data) // share, []
    while left > 0:
        length = min(fields.take(4), left)
        units += [length.to_bytes(4), bytes(fields.rest[:length])]
        fields.rest, left = fields.rest[length:], left - length - 4
    return b"".join(units)


def _decoded_rows(frame: av.VideoFrame) -> int:
    """FFmpeg leaves at zero what it did not reach. Two rows of blocks before that are made up."""
    plane = frame.planes[min(1, len(frame.planes) - 1)]
    left_edge = np.frombuffer(cast(bytes, plane), np.uint8)[
        : plane.height * plane.line_size : plane.line_size
    ]
    reached = len(np.trim_zeros(left_edge, "b")) * frame.height // plane.height
    return max(reached - 136, 0)


def _rgb(
    frame: av.VideoFrame, size: tuple[int, int], item: Item, reformatter: VideoReformatter
) -> Image.Image:
    in_stream = (0, 0, frame.colorspace, frame.color_range == ColorRange.JPEG)
    *_, matrix, full = item.colour_codes or in_stream
    if matrix not in _MATRICES:
        raise _Unusual
    rgb = reformatter.reformat(
        frame,
        *size,
        "rgb24",
        src_colorspace=_MATRICES[matrix],
        interpolation="AREA",
        src_color_range=ColorRange.JPEG if full else ColorRange.MPEG,
        dst_color_range=ColorRange.JPEG,
        threads=1,
    )
    return Image.fromarray(rgb.to_ndarray())


def _as_shown(image: Image.Image, item: Item, factor: int) -> Image.Image:
    for name, content in item.properties:
        fields = Fields(content)
        if name == b"clap":  # A size, and its centre's offset from the picture's, as fractions.
            width, height, x, y = (fields.take(4, True) / fields.take(4) / factor for _ in range(4))
            left, top = x + (image.width - width) / 2, y + (image.height - height) / 2
            if not (0 < width <= image.width and 0 < height <= image.height):
                raise _Unusual
            image = image.crop((max(left, 0), max(top, 0), left + width, top + height))
        elif name == b"irot" and (quarters := fields.take(1) & 3):
            image = image.transpose(_TURNS[quarters])
        elif name == b"imir":
            sideways = fields.take(1) & 1
            flip = Image.Transpose.FLIP_LEFT_RIGHT if sideways else Image.Transpose.FLIP_TOP_BOTTOM
            image = image.transpose(flip)
    return image
