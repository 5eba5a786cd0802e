"""People's boxes and actions, drawn on a picture."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from PIL import Image, ImageDraw

from gerund.exports.crowd import Boxed, Label
from gerund.exports.drawing.canvas import Canvas, text_width
from gerund.exports.drawing.style import DARK, Colour, Palette, ink_on
from gerund.exports.names import NONE_OF_THESE

Place = tuple[int, int, int, int]
Cell = tuple[str, Colour]


def letter_size(size: tuple[int, int]) -> int:
    return max(round((size[0] * size[1]) ** 0.5 / 52), 12)


def overlay(
    picture: Image.Image, scene: Sequence[Label], people: Sequence[Boxed], palette: Palette
) -> None:
    """`scene` is the whole picture's answer, which goes in a corner."""
    em, draw = letter_size(picture.size), ImageDraw.Draw(picture)
    line = max(round(em / 5), 2)
    boxes = []
    for each in people:
        sides = zip(each.box, picture.size * 2, strict=True)
        left, top, right, bottom = (round(side * (extent - 1)) for side, extent in sides)
        colour = palette(next((x.action for x in each.labels if x.action), None))
        # A dark edge keeps the line in sight against its own colour.
        around = (left - 1, top - 1, right + 1, bottom + 1)
        draw.rounded_rectangle(around, em // 4 + 1, outline=DARK.page, width=2)
        draw.rounded_rectangle((left, top, right, bottom), em // 4, outline=colour, width=line)
        boxes.append((left, top, right, bottom))
    taken: list[Place] = []
    if scene:
        tag = _tag(_cells(scene, palette), em, picture.width)
        picture.paste(tag, corner := (em // 2, em // 2), tag)
        taken.append((*corner, corner[0] + tag.width, corner[1] + tag.height))
    for each, box in zip(people, boxes, strict=True):
        cells = ((str(each.person), DARK.page), *_cells(each.labels, palette))
        tag = _tag(cells, em, picture.width)
        # The first place that hides least of the other tags.
        place = min(_places(box, tag, picture), key=lambda x: sum(_shared(x, y) for y in taken))
        picture.paste(tag, place[:2], tag)
        taken.append(place)


def _cells(labels: Sequence[Label], palette: Palette) -> tuple[Cell, ...]:
    said = [(label.action, palette(label.action)) for label in labels if label.action]
    return tuple(said or [(NONE_OF_THESE, palette(None))])


@lru_cache(maxsize=512)
def _tag(cells: tuple[Cell, ...], em: int, room: int) -> Image.Image:
    """Words side by side, each on its colour."""
    widths = [text_width(words, em) + 0.9 * em for words, _ in cells]
    widest = float(room)
    while sum(min(width, widest) for width in widths) > room - em and widest > em:
        widest *= 0.95
    widths = [min(width, widest) for width in widths]
    canvas, left = Canvas(round(sum(widths)), height := round(1.6 * em)), 0.0
    for n, ((words, colour), width) in enumerate(zip(cells, widths, strict=True)):
        # Each cell runs to the end, and the next covers it: only the outer corners are round.
        canvas.bar((left, 0, sum(widths), height), colour, em / 4)
        if n:
            canvas.bar((left, 0, left + em / 2, height), colour)
        canvas.text((left + 0.45 * em, height / 2), words, em, ink_on(colour), width - 0.8 * em)
        left += width
    return canvas.finished()


def _places(box: Place, tag: Image.Image, picture: Image.Image) -> Iterator[Place]:
    """Above the box, and then lower and lower inside it."""
    left = max(min(box[0], picture.width - tag.width), 0)
    step = tag.height + 2
    for top in range(box[1] - step, max(box[3] - step, box[1]) + 1, step):
        top = max(min(top, picture.height - tag.height), 0)
        yield left, top, left + tag.width, top + tag.height


def _shared(first: Place, second: Place) -> int:
    width = min(first[2], second[2]) - max(first[0], second[0])
    return max(width, 0) * max(min(first[3], second[3]) - max(first[1], second[1]), 0)
