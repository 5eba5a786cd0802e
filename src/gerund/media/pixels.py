"""A decoded picture, in any mode and any way up, to the RGB that a viewer shows."""

from typing import Any

import numpy as np
from PIL import ExifTags, Image

from gerund.errors import UnreadableFile
from gerund.media.colours import codes_of, signal_to_srgb, to_srgb

_BAND = 16
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def upright_rgb(image: Image.Image, size: int | None = None) -> Image.Image:
    """Any Pillow image as a viewer shows it, with transparent parts on white.

    With `size`, a large one shrinks, but not below twice that a side.
    """
    return shown(image, 2 * size if size else None)


def shown(image: Image.Image, least: int | None) -> Image.Image:
    """The same, shrunk to no fewer than `least` pixels a side."""
    image.load()  # The TIFF reader turns the image here, and removes the tag.
    turn, info = _TURNS.get(exif_of(image).get(ExifTags.Base.Orientation)), image.info
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        image = _eight_bits(image, least)
    factor = min(image.size) // least if least else 1
    if image.mode == "CMYK":  # Its profile needs the four inks.
        image = image.reduce(max(factor, 1))
    else:
        image = _shrunk(image, factor) if factor > 1 else _on_white(image)
    srgb = to_srgb(image, info)
    upright = srgb if turn is None else srgb.transpose(turn)
    if upright is not image:
        upright.info = {}  # Or it would be turned and converted again.
    return upright


def from_deep(
    values: np.ndarray, white: float, info: dict[Any, Any], least: int | None
) -> Image.Image:
    """(height, width, 3) of over 8 bits. HDR that was cut to 8 first would show bands."""
    factor = max(min(values.shape[:2]) // least, 1) if least else 1
    height, width = (side // factor for side in values.shape[:2])
    srgb = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, _BAND):
        band = values[top * factor : min(top + _BAND, height) * factor, : width * factor]
        rows = band.reshape(-1, factor, width * factor, 3).sum(axis=1, dtype=np.float32)
        signal = sum(rows[:, start::factor] for start in range(factor)) / (white * factor**2)
        signal = np.clip(np.nan_to_num(signal), 0, 1)
        srgb[top : top + _BAND] = np.rint(255 * signal_to_srgb(signal, *codes_of(info)))
    return Image.fromarray(srgb)


def _shrunk(image: Image.Image, factor: int) -> Image.Image:
    """A band at a time, as a change of mode would copy all of a large photo's pixels."""
    small = Image.new("RGB", (-(-image.width // factor), -(-image.height // factor)))
    for top in range(0, image.height, _BAND * factor):
        band = image.crop((0, top, image.width, min(top + _BAND * factor, image.height)))
        small.paste(_on_white(band).reduce(factor), (0, top // factor))
    return small


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def from_array(array: np.ndarray) -> Image.Image:
    """(height, width) or (height, width, 1, 3 or 4) values: bytes, 16-bit, or floats in 0..1."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise UnreadableFile(f"an array of shape {array.shape} is not (height, width, channels)")
    if array.dtype == np.uint16:
        array = array >> 8
    elif array.dtype.kind in "fb" and array.max() <= 1:
        array = np.rint(array * 255)
    if not (array.min() >= 0 and array.max() <= 255):
        raise UnreadableFile("the array's values are neither from 0 to 1 nor from 0 to 255")
    return upright_rgb(Image.fromarray(array.astype(np.uint8)))


def exif_of(image: Image.Image) -> Any:
    try:
        return image.getexif()
    except (SyntaxError, ValueError, OSError):  # Viewers show a photo whose EXIF is damaged.
        return {}


def _eight_bits(image: Image.Image, least: int | None) -> Image.Image:
    """Pillow's own conversion clips deep grey at 255, which makes a photo white."""
    values = np.asarray(image)
    step = max(1, min(image.size) // (4 * least)) if least else 1
    values = np.nan_to_num(values[::step, ::step].astype(np.float32))
    # Cameras put 10 to 14 bits in a 16-bit file, so white is the depth that the data uses.
    peak = values.max()
    white = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if peak <= top), peak)
    return Image.fromarray(np.rint(np.clip(values / white, 0, 1) * 255).astype(np.uint8))
