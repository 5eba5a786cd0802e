"""A photo file to upright RGB."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from os import PathLike
from typing import IO, Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from gerund.errors import UnreadableFile
from gerund.media import animations, jpegs, jpegxl, raw
from gerund.media.colours import coded, codes_of
from gerund.media.heif_items import primary_item
from gerund.media.pixels import exif_of, from_array, from_deep, shown, upright_rgb
from gerund.media.tones import HDR_TRANSFERS

__all__ = [
    "from_array",
    "is_photo",
    "jpeg_bytes",
    "open_frames",
    "open_photo",
    "opened_photo",
    "photo_size",
    "thumbnail_jpeg",
    "upright_rgb",
]

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels and refuses from 179, a limit that Gerund keeps.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")  # Damaged EXIF is harmless.

# Pillow knows other formats, and some of them start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_LARGE = 20_000_000
_one_large_photo = threading.Lock()

PhotoFile = str | PathLike[str] | IO[bytes]


def open_photo(source: PhotoFile, size: int | None = None) -> Image.Image:
    """Decode a photo. With `size`, a large one shrinks, but not below twice that a side."""
    with _reading(source) as file:
        return _decode(file, 2 * size if size else None)[0]


def open_frames(source: PhotoFile, size: int) -> list[Image.Image]:
    """As little as an encoder of that size needs: one picture, or several of an animation."""
    with _reading(source) as file:
        return _decode(file, 2 * size, size)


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
    with _reading(source) as file:
        if raw.is_raw(file):
            yield _holding(raw.raw_metadata(_bytes(file)))
        elif _bytes(file, 12).startswith(jpegxl.SIGNATURES):
            yield _holding(jpegxl.jxl_metadata(_bytes(file)))
        else:
            yield _open(file)[0]


def photo_size(source: PhotoFile) -> tuple[int, int]:
    """The width and height of the upright photo."""
    with _reading(source) as file:
        if raw.is_raw(file):
            return raw.raw_layout(_bytes(file))[0]
        if _bytes(file, 12).startswith(jpegxl.SIGNATURES):
            return jpegxl.header(_bytes(file)).size
        image, size = _open(file)
        sideways = exif_of(image).get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return size[::-1] if sideways and image.format != "TIFF" else size  # It turns its own.


def jpeg_bytes(image: Image.Image, size: int) -> bytes:
    """A JPEG of at most `size` a side, with no metadata."""
    small = image.copy()
    small.thumbnail((size, size))
    small.info.clear()
    small.save(buffer := io.BytesIO(), "JPEG", quality=82)
    return buffer.getvalue()


def thumbnail_jpeg(source: PhotoFile, size: int) -> bytes:
    return jpeg_bytes(open_photo(source, (size + 1) // 2), size)


def _decode(file: IO[bytes], least: int | None, encoder: int | None = None) -> list[Image.Image]:
    # A phone's 12 megapixels, at an eighth of their width, are a little short of twice 224.
    lean = encoder * 3 // 2 if encoder else least
    if raw.is_raw(file):
        return [shown(raw.decode(_bytes(file), lean, _most_pixels(), _one_large_photo), least)]
    if _bytes(file, 12).startswith(jpegxl.SIGNATURES):
        return [_decode_jpegxl(_bytes(file), least)]
    image, size = _open(file)
    if image.format in ("JPEG", "MPO"):
        return [_decode_jpeg(file, image, size, lean if min(size) >= 8 * (lean or 0) else least)]
    image.info.update(_colour_codes(file, image))
    if image.format == "HEIF" and (photo := _decode_heic(_bytes(file), image, lean, encoder)):
        return [photo]
    with _room_for(image.width * image.height):
        if image.format in animations.FORMATS and getattr(image, "is_animated", False):
            moments = animations.MOMENTS if encoder else 1
            return animations.main_frames(image, lambda frame: shown(frame, least), moments)
        return [_finished(image, least)]


def _decode_jpeg(
    file: IO[bytes], image: Image.Image, size: tuple[int, int], least: int | None
) -> Image.Image:
    scale = next(x for x in (8, 4, 2, 1) if x == 1 or min(size) >= x * (least or math.inf))
    giant = size != image.size
    scale = max(scale, 4) if giant else scale
    with _room_for(size[0] * size[1] // (1 if "progressive" in image.info else scale**2)):
        if not (giant or jpegs.ends_in_zeros(_bytes(file))):
            image.draft(None, (size[0] // scale, size[1] // scale))
            with suppress(OSError):
                return _finished(image, least)
        return shown(jpegs.decode(_bytes(file), image, size, scale), least)


def _decode_heic(
    data: bytes, image: Image.Image, least: int | None, encoder: int | None
) -> Image.Image | None:
    """None where Pillow's plain decoding is as good."""
    with suppress(ValueError):
        item = primary_item(data)
        if any(part.cut_off for part in (item, *item.tiles)):  # libheif leaves those tiles black.
            raise OSError("image file is truncated")
        if codes_of(image.info)[1] in HDR_TRANSFERS and image.info["bit_depth"] > 8:
            with _room_for(image.width * image.height):
                deep = np.asarray(pillow_heif.open_heif(data, convert_hdr_to_8bit=False))
                return from_deep(deep, 65535, image.info, least) if image.mode == "RGB" else None
        if least and min(item.size) >= 2 * least:
            from gerund.media.heic import reduced  # loads FFmpeg

            if small := reduced(item, least, encoder):
                small.info = image.info
                return shown(small, least)
    return None


def _decode_jpegxl(data: bytes, least: int | None) -> Image.Image:
    if (pixels := math.prod(jpegxl.header(data).size)) > _most_pixels():
        raise Image.DecompressionBombError
    if jpeg := jpegxl.original_jpeg(data):
        return _decode(io.BytesIO(jpeg), least)[0]
    with _room_for(pixels):
        return jpegxl.decode(data, least)


def _finished(image: Image.Image, least: int | None) -> Image.Image:
    upright = shown(image, least)
    if upright is image:
        return image.copy()
    image.close()  # Frees the full-size pixels before the next large photo starts.
    return upright


def _colour_codes(file: IO[bytes], image: Image.Image) -> dict[str, Any]:
    """Those that Pillow does not pass on."""
    if image.format == "AVIF":
        with suppress(ValueError):
            if codes := primary_item(_bytes(file)).colour_codes:
                return coded(*codes[:2])
    elif image.format == "PNG":
        before_pixels = _bytes(file, 2**16).partition(b"IDAT")[0]
        if len(chunk := before_pixels.partition(b"\0\0\0\4cICP")[2]) >= 2:
            return coded(chunk[0], chunk[1])
    return {}


@contextmanager
def _reading(source: PhotoFile) -> Iterator[IO[bytes]]:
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
            f"over the limit of {_most_pixels() // 10**6:.0f} megapixels, "
            f"or {jpegs.MOST_PIXELS // 10**6} for a JPEG"
        ) from error
    except Exception as error:  # Each decoder has its own errors for damaged data.
        cause = getattr(error, "strerror", None) or f"damaged photo: {error}"
        raise UnreadableFile(" ".join(cause.split())) from error


def _open(file: IO[bytes]) -> tuple[Image.Image, tuple[int, int]]:
    """Pillow's image, and the photo's size, which differs from it for a giant JPEG."""
    try:
        image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError:
        if _bytes(file, 3) == jpegs.START and (giant := jpegs.giant_header(_bytes(file))):
            return giant
        raise
    return image, image.size


def _bytes(file: IO[bytes], count: int = -1) -> bytes:
    file.seek(0)
    return file.read(count)


def _holding(info: dict[str, Any]) -> Image.Image:
    image = Image.new("L", (1, 1))
    image.info.update(info)
    return image


def _most_pixels() -> float:
    return 2 * (Image.MAX_IMAGE_PIXELS or math.inf)


def _room_for(pixels: int) -> AbstractContextManager[Any]:
    return _one_large_photo if pixels > _LARGE else nullcontext()
