"""Copies of photos and videos with the answers drawn on them."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageDraw

from gerund.errors import UnreadableFile
from gerund.exports.crowd import Crowd, labels
from gerund.exports.destinations import Destination, sources
from gerund.exports.drawing.chart import Chart
from gerund.exports.drawing.overlay import letter_size, overlay
from gerund.exports.drawing.style import DARK, Palette, palette_for
from gerund.exports.ledger import Ledger
from gerund.exports.tiers import milliseconds, own_tiers
from gerund.media.photos import open_photo
from gerund.model.result import Result
from gerund.system.atomic import writing

PHOTO_SIDES, VIDEO_SIDES = (960, 2048), (640, 1280)
"""The least and the most pixels of the longer side: room for the words, and a file to send."""
MOST_ROWS = 8
_TICK = Fraction(1, 1000)


def write_drawn(results: Sequence[Result], destination: Destination) -> list[Path]:
    ledger = Ledger(destination.path.resolve())
    # An earlier export may lie inside the folder that is exported, and is no part of this one.
    earlier = {path for path in ledger.stamps if path.stem.endswith(".drawn")}
    files = {x: y for x, y in zip(sources(results), results, strict=True) if x not in earlier}
    originals = list(files.values())
    endings = [".drawn.jpg" if x.segments is None else ".drawn.mp4" for x in originals]
    targets = destination.named_after(originals, endings) if files else []
    destination.claim(targets)
    written = []
    with ledger.making(targets):
        for done, (target, (file, result)) in enumerate(zip(targets, files.items(), strict=True)):
            destination.progress("Drawing", done, len(targets))
            palette = palette_for(result, destination.actions)
            try:
                with writing(target) as out:
                    (_photo if result.segments is None else _video)(result, file, out, palette)
                written.append(target)
            except UnreadableFile as error:
                destination.leave_out(result, error)
    destination.progress("Drawing", len(targets), len(targets))
    return written


def _photo(result: Result, file: Path, out: BinaryIO, palette: Palette) -> None:
    photo = open_photo(file, PHOTO_SIDES[1] // 2)
    picture = photo.resize(_fitted(photo.size, *PHOTO_SIDES), Image.Resampling.LANCZOS)
    scene = [] if result.people else labels(own_tiers(result))
    overlay(picture, scene, Crowd(result).at(), palette)
    picture.info.clear()
    picture.save(out, "JPEG", quality=90, subsampling=0)


def _video(result: Result, file: Path, out: BinaryIO, palette: Palette) -> None:
    import av

    from gerund.media.video import open_video

    crowd, scene = Crowd(result), [] if result.people else own_tiers(result)
    with open_video(file, every_frame=True) as video, av.open(out, "w", "mp4") as container:
        size = width, height = _fitted(video.shown_size(video.first.frame), *VIDEO_SIDES)
        chart = Chart(result, width, max(0.85 * letter_size(size), 12), MOST_ROWS)
        ground = Image.new("RGB", (width, height + chart.height // 2 * 2))
        ground.paste(chart.draw(palette, DARK), (0, height))
        stream = container.add_stream("libx264", options={"crf": "21", "preset": "veryfast"})
        codec = stream.codec_context
        codec.width, codec.height = ground.size
        stream.time_base = codec.time_base = _TICK
        last = -1
        for look in video.looks():
            if (stamp := milliseconds(look.time)) <= last:
                continue
            picture, sheet = video.picture(look.frame, size), ground.copy()
            overlay(picture, labels(scene, look.time), crowd.at(look.time), palette)
            sheet.paste(picture)
            x, top, bottom = chart.x(look.time), height + chart.top, height + chart.bottom
            ImageDraw.Draw(sheet).line((x, top - 4, x, bottom + 3), DARK.text, 2)
            frame = av.VideoFrame.from_image(sheet)
            frame.pts, frame.time_base, last = stamp, _TICK, stamp
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _fitted(size: tuple[float, float], least: int, most: int) -> tuple[int, int]:
    """Even numbers, which H.264 needs."""
    scale = min(max(max(size), least), most) / max(size)
    width, height = (max(2 * round(side * scale / 2), 2) for side in size)
    return width, height
