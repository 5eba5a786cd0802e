"""A video's tiers as rows of coloured bars, over an axis of time."""

from collections.abc import Iterator

from PIL import Image

from gerund.exports.drawing.canvas import Canvas, text_width
from gerund.exports.drawing.style import Palette, Theme, ink_on
from gerund.exports.tiers import Tier, tiers
from gerund.exports.videos import length
from gerund.model.result import Result

_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


class Chart:
    """Its measures are in ems, the size of its letters in pixels."""

    def __init__(self, video: Result, width: int, em: float, most_rows: int) -> None:
        every = tiers(video)
        self._rows, self._left_out = every[:most_rows], len(every[most_rows:])
        self._width, self._em, self.seconds = width, em, max(length(video), 1e-3)
        self._titles = [_title(tier, bool(video.people)) for tier in self._rows]
        widest = min(max(text_width(title, em) for title in self._titles), width / 4)
        self.margin = 1.5 * em
        self.left, self.right = self.margin + (widest and widest + em), width - self.margin
        self.top = 0.7 * em
        self.bottom = self.top + 2.3 * em * len(self._rows) - 0.4 * em
        self.height = round(self.bottom + (4 if self._left_out else 2.4) * em)

    def x(self, time: float) -> float:
        return self.left + (self.right - self.left) * min(max(time / self.seconds, 0), 1)

    def draw(self, palette: Palette, theme: Theme) -> Image.Image:
        canvas, em = Canvas(self._width, self.height, theme.page), self._em
        for row, (tier, title) in enumerate(zip(self._rows, self._titles, strict=True)):
            top = self.top + 2.3 * em * row
            middle, bottom = top + 0.95 * em, top + 1.9 * em
            canvas.text((self.margin, middle), title, em, theme.text, self._width / 4)
            canvas.bar((self.left, middle - 0.5, self.right, middle + 0.5), theme.sunken)
            for part in tier.answer.segments or ():
                left, right = self.x(part.start), self.x(part.end)
                gap = 0.75 if right - left > em / 2 else 0
                colour = theme.sunken if part.action is None else palette(part.action)
                canvas.bar((left + gap, top, right - gap, bottom), colour, 0.3 * em)
                if part.action and (room := right - left - em) > min(
                    4 * em, text_width(part.action, em)
                ):
                    canvas.text((left + em / 2, middle), part.action, em, ink_on(colour), room)
        for time in self._ticks():
            x, y = self.x(time), self.bottom + 0.3 * em
            canvas.bar((x - 0.5, y, x + 0.5, y + 0.35 * em), theme.muted)
            canvas.text((x, y + 1.1 * em), clock(time), 0.85 * em, theme.muted, align="m")
        if self._left_out:
            note = f"{self._left_out:,} more {'row is' if self._left_out == 1 else 'rows are'}"
            canvas.text((self.left, self.height - em), f"{note} not shown", 0.85 * em, theme.muted)
        return canvas.finished()

    def _ticks(self) -> Iterator[int]:
        most = (self.right - self.left) / (7 * self._em)
        step = next((step for step in _STEPS if self.seconds / step <= most), _STEPS[-1])
        yield from range(0, int(self.seconds) + 1, step)


def _title(tier: Tier, among_people: bool) -> str:
    scene = "scene" if among_people and tier.person is None else ""
    return ", ".join(filter(None, [scene, tier.title]))


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"
