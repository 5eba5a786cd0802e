"""Opening a photo file: its format, its header, and the words for what is wrong with it."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from typing import IO, Any

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from gerund.errors import UnreadableFile
from gerund.media import jpegs, jpegxl, raw
from gerund.media.pixels import exif_of

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels and refuses from 179, a limit that Gerund keeps.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")  # Damaged EXIF is harmless.

# Pillow knows other formats, and some of them start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")

PhotoFile = str | PathLike[str] | IO[bytes]


def is_photo(source: PhotoFile) -> bool:
    """Whether the content starts as a photo does, whatever the file is called."""
    try:
        with opened_photo(source):
            return True
    except UnreadableFile:
        return False


@contextmanager
def opened_photo(source: PhotoFile) -> Iterator[Image.Image]:
    """An image to read the metadata from. Its size and its pixels may not be the photo's."""
    with reading(source) as file:
        if raw.is_raw(file):
            yield _holding(raw.raw_metadata(bytes_of(file)))
        elif bytes_of(file, 12).startswith(jpegxl.SIGNATURES):
            yield _holding(jpegxl.jxl_metadata(bytes_of(file)))
        else:
            yield identify(file)[0]


def photo_size(source: PhotoFile) -> tuple[int, int]:
    """The width and height of the upright photo."""
    with reading(source) as file:
        if raw.is_raw(file):
            return raw.raw_layout(bytes_of(file))[0]
        if bytes_of(file, 12).startswith(jpegxl.SIGNATURES):
            return jpegxl.header(bytes_of(file)).size
        image, size = identify(file)
        sideways = exif_of(image).get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return size[::-1] if sideways and image.format != "TIFF" else size  # It turns its own.


@contextmanager
def reading(source: PhotoFile) -> Iterator[IO[bytes]]:
    try:
        is_path = isinstance(source, str | PathLike)
        with open(source, "rb") if is_path else nullcontext(source) as file:  # type: ignore[arg-type]
            yield file  # type: ignore[misc]
    except UnreadableFile:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableFile("not a photo in a format that Gerund reads, or damaged") from error
    except Image.DecompressionBombError as error:
        raise UnreadableFile(
            f"over the limit of {most_pixels() // 10**6:.0f} megapixels, "
            f"or {jpegs.MOST_PIXELS // 10**6} for a JPEG"
        ) from error
    except Exception as error:  # Each decoder has its own errors for damaged data.
        cause = getattr(error, "strerror", None) or f"damaged photo: {error}"
        raise UnreadableFile(" ".join(cause.split())) from error


def identify(file: IO[bytes]) -> tuple[Image.Image, tuple[int, int]]:
    """Pillow's image, and the photo's size, which differs from it for a giant JPEG."""
    try:
        image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError:
        if bytes_of(file, 3) == jpegs.START and (giant := jpegs.giant_header(bytes_of(file))):
            return giant
        raise
    return image, image.size


def bytes_of(file: IO[bytes], count: int = -1) -> bytes:
    file.seek(0)
    return file.read(count)


def _holding(info: dict[str, Any]) -> Image.Image:
    image = Image.new("L", (1, 1))
    image.info.update(info)
    return image


def most_pixels() -> float:
    return 2 * (Image.MAX_IMAGE_PIXELS or math.inf)
