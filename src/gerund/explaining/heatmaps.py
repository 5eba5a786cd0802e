"""Pictures of a photo under a grid of numbers."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from PIL.PngImagePlugin import PngInfo

from gerund.errors import GerundError
from gerund.model.arrays import Matrix
from gerund.system.atomic import replacing

PANEL = 448
_MARK = "gerund explain"
_GAP, _CAPTION = 12, 44
# Orange and blue stay apart for most colour-blind eyes.
_FOR, _AGAINST = (255, 128, 0), (0, 114, 255)


def spotlight(photo: Image.Image, weights: Matrix) -> Image.Image:
    """The photo, darkened where `weights` are small."""
    # A few patches take most of a transformer's attention, and would leave the rest black.
    light = np.sqrt(np.minimum(weights / max(float(np.quantile(weights, 0.9)), 1e-12), 1))
    mask = _mask(0.1 + 0.9 * light, photo, Image.Resampling.BICUBIC)
    return Image.composite(photo, Image.new("RGB", photo.size), mask)


def tinted(photo: Image.Image, effects: Matrix, full: float) -> Image.Image:
    """The photo in grey, with orange cells for positive effects and blue for negative ones.

    An effect of size `full` gets the strongest colour.
    """
    picture = ImageOps.grayscale(photo).convert("RGB")
    for colour, signed in ((_FOR, effects), (_AGAINST, -effects)):
        # Cells keep their edges: smoothing would claim more detail than was measured.
        mask = _mask(0.7 * np.clip(signed / full, 0, 1), photo, Image.Resampling.NEAREST)
        picture = Image.composite(Image.new("RGB", photo.size, colour), picture, mask)
    return picture


def save_panels(panels: Sequence[tuple[str, Image.Image]], path: Path) -> None:
    """Write pictures of at most `PANEL` pixels a side in a row, each above its caption."""
    width = max(320, *(picture.width for _, picture in panels))
    height = max(picture.height for _, picture in panels)
    size = (len(panels) * (width + _GAP) + _GAP, height + _CAPTION + 2 * _GAP)
    sheet = Image.new("RGB", size, "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for place, (caption, picture) in enumerate(panels):
        left = _GAP + place * (width + _GAP)
        sheet.paste(picture, (left, _GAP))
        lines = textwrap.fill(caption, width // 8, max_lines=2, placeholder="...")
        draw.multiline_text((left, height + 2 * _GAP), lines, "black", font)
    mark = PngInfo()
    mark.add_text("Software", _MARK)
    with replacing(path) as scratch:
        sheet.save(scratch, "PNG", pnginfo=mark)


def check_destination(path: Path) -> Path:
    """Refuse a place that `save_panels` must not write to: above all, one of the user's photos."""
    if path.suffix.lower() != ".png":
        raise GerundError(f"The picture is a PNG, so {path} should end in .png.")
    if path.exists() and not _is_ours(path):
        raise GerundError(f"{path} exists, and is not from `gerund explain`. Choose another name.")
    return path


def _is_ours(path: Path) -> bool:
    try:
        with Image.open(path, formats=["PNG"]) as picture:
            return picture.info.get("Software") == _MARK
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _mask(shares: Matrix, photo: Image.Image, resample: Image.Resampling) -> Image.Image:
    return Image.fromarray((255 * shares).astype(np.uint8)).resize(photo.size, resample)
