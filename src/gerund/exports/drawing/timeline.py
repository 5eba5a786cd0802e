"""A picture of a video's timeline, under a strip of its frames."""

import os
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from gerund.errors import GerundError, UnreadableFile
from gerund.exports.destinations import Destination
from gerund.exports.drawing.canvas import Canvas, text_width
from gerund.exports.drawing.chart import Chart, clock
from gerund.exports.drawing.style import LIGHT, Palette, palette_for
from gerund.exports.tiers import tiers
from gerund.exports.videos import video_places
from gerund.model.result import Result
from gerund.system.atomic import writing

MOST_ROWS = 200
_WIDTH, _EM, _TITLE, _STRIP = 1600, 18, 68, 112
_MARK = "gerund timeline"


def write_timelines(results: Sequence[Result], destination: Destination) -> list[Path]:
    places = video_places(results, destination, ".timeline.png")
    destination.claim(places)
    if other := next((x for x in places if os.path.lexists(x) and not _is_timeline(x)), None):
        raise GerundError(
            f"{other} is not a timeline from Gerund, which never replaces a photo. "
            "Move it away, or choose another name."
        )
    (mark := PngInfo()).add_text("Software", _MARK)
    written = []
    for done, (target, (video, file)) in enumerate(places.items(), 1):
        try:
            picture = draw_timeline(video, file, palette_for(video, destination.actions))
        except UnreadableFile as error:
            destination.leave_out(video, error)
        else:
            with writing(target) as png:
                picture.save(png, "PNG", pnginfo=mark)
            written.append(target)
        destination.progress("Drawing timelines", done, len(places))
    return written


def draw_timeline(video: Result, file: Path, palette: Palette) -> Image.Image:
    chart = Chart(video, _WIDTH, _EM, MOST_ROWS)
    title = Canvas(_WIDTH, _TITLE, LIGHT.page)
    place = (chart.margin, 0.55 * _TITLE)
    used = title.text(place, file.name, 1.35 * _EM, LIGHT.text, _WIDTH / 2) + _EM
    about = "; ".join(filter(None, [clock(chart.seconds), video.warning]))
    title.text((place[0] + used, place[1] + 1), about, _EM, LIGHT.muted, _WIDTH - used - 3 * _EM)
    parts = [title.finished(), _strip(file, chart), chart.draw(palette, LIGHT)]
    parts.append(_legend(video, palette, chart))
    sheet, top = Image.new("RGB", (_WIDTH, sum(part.height for part in parts))), 0
    for part in parts:
        sheet.paste(part, (0, top))
        top += part.height
    return sheet


def _strip(file: Path, chart: Chart) -> Image.Image:
    """Each frame stands over the time that it is the middle of."""
    from gerund.media.video import frame_at  # loads FFmpeg

    shape = frame_at(file, 0, 2 * _STRIP)
    count = round((chart.right - chart.left) / (_STRIP * max(shape.width / shape.height, 0.7)))
    step = chart.seconds / max(count, 1)
    strip = Image.new("RGB", (_WIDTH, _STRIP), LIGHT.page)
    for n in range(max(count, 1)):
        left, right = round(chart.x(n * step)) + 1, round(chart.x((n + 1) * step)) - 1
        frame = ImageOps.fit(frame_at(file, (n + 0.5) * step, 4 * _STRIP), (right - left, _STRIP))
        corners = Canvas(*frame.size)
        corners.bar((0, 0, *frame.size), LIGHT.page, 0.3 * _EM)
        strip.paste(frame, (left, 0), corners.finished())
    return strip


def _legend(video: Result, palette: Palette, chart: Chart) -> Image.Image:
    """It names the bars that are too short for their words."""
    shown = {part.action for tier in tiers(video) for part in tier.spans}
    places, x, y = {}, chart.left, 1.2 * _EM
    for name in (name for name in palette.colours if name in shown):
        width = min(text_width(name, _EM), _WIDTH / 2) + 1.3 * _EM
        x, y = (x, y) if x + width <= chart.right else (chart.left, y + 1.7 * _EM)
        places[name], x = (x, y), x + width + 1.4 * _EM
    canvas = Canvas(_WIDTH, round(y + 1.8 * _EM), LIGHT.page)
    for name, (x, y) in places.items():
        canvas.bar((x, y - 0.42 * _EM, x + 0.84 * _EM, y + 0.42 * _EM), palette(name), 0.2 * _EM)
        canvas.text((x + 1.3 * _EM, y), name, _EM, LIGHT.text, _WIDTH / 2)
    return canvas.finished()


def _is_timeline(path: Path) -> bool:
    try:
        with Image.open(path, formats=["PNG"]) as picture:
            return picture.info.get("Software") == _MARK
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
