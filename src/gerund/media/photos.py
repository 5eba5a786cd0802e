"""A photo file to upright RGB."""

import io
import math
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import IO, Any

import numpy as np
import pillow_heif
from PIL import Image

from gerund.media import animations, jpegs, jpegxl, raw
from gerund.media.colours import coded, codes_of
from gerund.media.heif_items import primary_item
from gerund.media.opening import (
    FORMATS,
    PhotoFile,
    bytes_of,
    identify,
    is_photo,
    most_pixels,
    opened_photo,
    photo_size,
    reading,
)
from gerund.media.pixels import from_array, from_deep, shown, upright_rgb
from gerund.media.tones import HDR_TRANSFERS

__all__ = [
    "FORMATS",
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

_LARGE = 20_000_000
_one_large_photo = threading.Lock()


def open_photo(source: PhotoFile, size: int | None = None) -> Image.Image:
    """Decode a photo. With `size`, a large one shrinks, but not below twice that a side."""
    with reading(source) as file:
        return _decode(file, 2 * size if size else None)[0]


def open_frames(source: PhotoFile, size: int) -> list[Image.Image]:
    """As little as an encoder of that size needs: one picture, or several of an animation."""
    with reading(source) as file:
        return _decode(file, 2 * size, size)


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
        return [shown(raw.decode(bytes_of(file), lean, most_pixels(), _one_large_photo), least)]
    if bytes_of(file, 12).startswith(jpegxl.SIGNATURES):
        return [_decode_jpegxl(bytes_of(file), least)]
    image, size = identify(file)
    if image.format in ("JPEG", "MPO"):
        return [_decode_jpeg(file, image, size, lean if min(size) >= 8 * (lean or 0) else least)]
    image.info.update(_colour_codes(file, image))
    if image.format == "HEIF" and (photo := _decode_heic(bytes_of(file), image, lean, encoder)):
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
        if not (giant or jpegs.ends_in_zeros(bytes_of(file))):
            image.draft(None, (size[0] // scale, size[1] // scale))
            with suppress(OSError):
                return _finished(image, least)
        return shown(jpegs.decode(bytes_of(file), image, size, scale), least)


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
        if least and min(item.size) >= 2 * least and math.prod(item.size) <= most_pixels():
            from gerund.media.heic import reduced  # loads FFmpeg

            if small := reduced(item, least, encoder):
                small.info = image.info
                return shown(small, least)
    return None


def _decode_jpegxl(data: bytes, least: int | None) -> Image.Image:
    if (pixels := math.prod(jpegxl.header(data).size)) > most_pixels():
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
            if codes := primary_item(bytes_of(file)).colour_codes:
                return coded(*codes[:2])
    elif image.format == "PNG":
        before_pixels = bytes_of(file, 2**16).partition(b"IDAT")[0]
        if len(chunk := before_pixels.partition(b"\0\0\0\4cICP")[2]) >= 2:
            return coded(chunk[0], chunk[1])
    return {}


def _room_for(pixels: int) -> AbstractContextManager[Any]:
    return _one_large_photo if pixels > _LARGE else nullcontext()
