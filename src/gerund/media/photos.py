"""A photo file to upright RGB."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from gerund.errors import UnreadableFile
from gerund.media import jpegs

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels and refuses from 179, a limit that Gerund keeps.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")  # Damaged EXIF is harmless.

# Pillow knows other formats, and some of them start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_LARGE = 20_000_000
_BAND = 16
_one_large_photo = threading.Lock()
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

PhotoFile = str | PathLike[str] | IO[bytes]


def open_photo(source: PhotoFile, size: int | None = None) -> Image.Image:
    """Decode a photo. With `size`, a large one shrinks, but not below twice that a side."""
    with opened_photo(source) as image:
        if size:
            image.draft(None, (2 * size, 2 * size))
        with _one_large_photo if image.width * image.height > _LARGE else nullcontext():
            upright = upright_rgb(image, size)
            if upright is image:
                return image.copy()
            image.close()  # Frees the full-size pixels before the next large photo starts.
            return upright


def upright_rgb(image: Image.Image, size: int | None = None) -> Image.Image:
    """Any Pillow image as a viewer shows it, with transparent parts on white."""
    image.load()  # The TIFF reader turns the image here, and removes the tag.
    turn = _TURNS.get(_exif(image).get(ExifTags.Base.Orientation))
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        image = _eight_bits(image, size)
    factor = min(image.size) // (2 * size) if size else 1
    image = _shrunk(image, factor) if factor > 1 else _on_white(image)
    return image if turn is None else image.transpose(turn)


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


def is_photo(source: PhotoFile) -> bool:
    """Whether the content starts as a photo does, whatever the file is called."""
    try:
        with opened_photo(source):
            return True
    except UnreadableFile:
        return False


def photo_taken(source: PhotoFile) -> float | None:
    """The capture time in the EXIF data, read as local time."""
    try:
        with opened_photo(source) as image:
            if image.format == "PNG" and "exif" not in image.info:
                return None  # Looking further would decode the pixels.
            written = image.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
            return datetime.strptime(written[:19], "%Y:%m:%d %H:%M:%S").timestamp()
    except UnreadableFile:
        return None


def jpeg_bytes(image: Image.Image, size: int) -> bytes:
    """A JPEG of at most `size` a side, with no metadata."""
    small = image.copy()
    small.thumbnail((size, size))
    small.info.clear()
    small.save(buffer := io.BytesIO(), "JPEG", quality=82)
    return buffer.getvalue()


def thumbnail_jpeg(source: PhotoFile, size: int) -> bytes:
    return jpeg_bytes(open_photo(source, (size + 1) // 2), size)


@contextmanager
def opened_photo(source: PhotoFile) -> Iterator[Image.Image]:
    try:
        with _open(source) as image:
            yield image
    except UnidentifiedImageError as error:
        raise UnreadableFile("not a photo in a format that Gerund reads, or damaged") from error
    except Image.DecompressionBombError as error:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6
        raise UnreadableFile(
            f"over the limit of {limit} megapixels, or {jpegs.MOST_PIXELS // 10**6} for a JPEG"
        ) from error
    except Exception as error:  # Each decoder has its own errors for damaged data.
        cause = getattr(error, "strerror", None) or f"damaged photo: {error}"
        raise UnreadableFile(" ".join(cause.split())) from error


def _open(source: PhotoFile) -> Image.Image:
    try:
        return Image.open(source, formats=FORMATS)
    except Image.DecompressionBombError:
        if isinstance(source, str | PathLike):
            data = Path(source).read_bytes()
        else:
            source.seek(0)
            data = source.read()
        if data.startswith(jpegs.START) and (giant := jpegs.giant_header(data)):
            return jpegs.decode(data, *giant, scale=4)
        raise


def _exif(image: Image.Image) -> Any:
    try:
        return image.getexif()
    except (SyntaxError, ValueError, OSError):  # Viewers show a photo whose EXIF is damaged.
        return {}


def _eight_bits(image: Image.Image, size: int | None) -> Image.Image:
    """Pillow's own conversion clips deep grey at 255, which makes a photo white."""
    values = np.asarray(image)
    step = max(1, min(image.size) // (8 * size)) if size else 1
    values = np.nan_to_num(values[::step, ::step].astype(np.float32))
    # Cameras put 10 to 14 bits in a 16-bit file, so white is the depth that the data uses.
    peak = values.max()
    white = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if peak <= top), peak)
    return Image.fromarray(np.rint(np.clip(values / white, 0, 1) * 255).astype(np.uint8))
