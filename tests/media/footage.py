"""Small videos, written as cameras and editors write them."""

from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 160, 96
MILLISECOND = Fraction(1, 1000)


def scene(seed, size=(WIDTH, HEIGHT)):
    """A smooth picture that is unlike any other seed's, and unlike itself when turned."""
    patches = np.random.default_rng(seed).integers(30, 226, (3, 4, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(patches).resize(size, Image.Resampling.BICUBIC))


def textured(seed, size=(WIDTH, HEIGHT)):
    """A scene with detail that movement can be followed by."""
    spots = np.random.default_rng(seed).integers(0, 256, (size[1] // 8, size[0] // 8), np.uint8)
    detail = np.asarray(Image.fromarray(spots).resize(size, Image.Resampling.BICUBIC))
    return (0.6 * scene(seed, size) + 0.4 * detail[..., None]).astype(np.uint8)


def shots(pictures, cuts, rate=20):
    """(time, picture) pairs at a steady rate, with each picture between two of `cuts`."""
    return [
        (time, picture)
        for picture, (start, end) in zip(pictures, pairwise(cuts), strict=True)
        for time in np.arange(start, end - 1e-6, 1 / rate)
    ]


def write_video(
    path, frames, codec="libx264", layout="yuv420p",
    options=None, muxing=None, setup=None, rate=None,
):  # fmt: skip
    """Write (time, picture) pairs. With `rate`, times are rounded to it, as older formats need."""
    quick = {"libx264": {"preset": "veryfast"}, "libx265": {"x265-params": "log-level=none"}}
    unit = Fraction(1, rate) if rate else MILLISECOND
    with av.open(str(path), "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, rate or 20, quick.get(codec, {}) | (options or {}))
        context = stream.codec_context
        context.height, context.width = frames[0][1].shape[:2]
        context.pix_fmt, context.time_base, context.thread_count = layout, unit, 1
        if setup:
            setup(stream)
        for time, picture in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts, frame.time_base = round(time / unit), unit
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_sound(path, codec="aac"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    return path


def difference(image, picture):
    """The mean difference of a decoded image from the picture that was written, of 255."""
    expected = Image.fromarray(np.ascontiguousarray(picture)).resize(image.size)
    return np.abs(np.asarray(image, float) - np.asarray(expected, float)).mean()
