"""Camera raw files, through LibRaw."""

import io
import math
import re
import struct
from contextlib import AbstractContextManager, suppress
from typing import IO, Any

from PIL import ExifTags, Image

from gerund.errors import UnreadableFile
from gerund.media.boxes import box

# Canon's CR3, CRW and CR2; Fujifilm; Olympus; Panasonic; Minolta; Sigma.
_SIGNATURES = re.compile(
    rb"....ftypcrx |II....HEAPCCDR|II\*\0....CR|FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb", re.DOTALL
)
_TIFF = (b"II*\0", b"MM\0*")
_TAG = ExifTags.Base
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # EXIF's, for each of LibRaw's


def is_raw(file: IO[bytes]) -> bool:
    """Most are TIFFs, whose first picture is only a thumbnail or holds the sensor's mosaic."""
    file.seek(0)
    head = file.read(16)
    if not head.startswith(_TIFF):
        return bool(_SIGNATURES.match(head))
    tags = Image.Exif()
    with suppress(SyntaxError, ValueError, OSError, struct.error):
        file.seek(0)
        tags.load_from_fp(file)
        if head[8:10] == b"CR" or _TAG.DNGVersion in tags:
            return True
        mosaic = tags.get(_TAG.PhotometricInterpretation) in (None, 32803)
        return _TAG.Make in tags and (mosaic or tags.get(_TAG.NewSubfileType) == 1)
    return False


def raw_metadata(data: bytes) -> dict[str, Any]:
    """`exif` and `xmp`, as Pillow would give them."""
    info: dict[str, Any] = {}
    if packet := re.search(rb"<x:xmpmeta.*?</x:xmpmeta>", data[: 2**20], re.DOTALL):
        info["xmp"] = packet[0]
    if data[4:8] == b"ftyp":  # The second of Canon's TIFFs holds the capture's own tags.
        info["exif"] = bytes(box(box(box(data, b"moov"), b"uuid")[16:], b"CMT2"))
    elif data.startswith(b"FUJIFILM"):  # Its preview holds them.
        info["exif"] = data[data.find(b"Exif\0\0") :][: 2**16]
    elif data[:2] in (b"II", b"MM"):  # Olympus and Panasonic change only TIFF's signature.
        info["exif"] = _TIFF[data[:2] == b"MM"] + data[4:]
    return info


def raw_layout(data: bytes) -> tuple[tuple[int, int], int]:
    """The upright size, and EXIF's orientation."""
    import rawpy

    with rawpy.imread(io.BytesIO(data)) as raw:
        sizes = raw.sizes
    size = (sizes.height, sizes.width) if sizes.flip & 4 else (sizes.width, sizes.height)
    return size, _ORIENTATIONS[sizes.flip & 7]


def sensor_values(data: bytes) -> bytes:
    import rawpy

    with rawpy.imread(io.BytesIO(data)) as raw:
        return raw.raw_image.tobytes()


def decode(
    data: bytes, least: int | None, most_pixels: float, room: AbstractContextManager[Any]
) -> Image.Image:
    """The camera's own preview if it has `least` pixels a side, or else the developed picture.

    Developing takes much memory, and so waits for `room`.
    """
    import rawpy

    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            sizes = raw.sizes
            if sizes.raw_width * sizes.raw_height > most_pixels:
                raise Image.DecompressionBombError
            side = min(sizes.width, sizes.height)
            with suppress(rawpy.LibRawError, OSError):
                shape = sizes.width * sizes.pixel_aspect / sizes.height
                if preview := _preview(raw.extract_thumb().data, least, side, shape):
                    preview.getexif()[_TAG.Orientation] = _ORIENTATIONS[sizes.flip & 7]
                    return preview
            halved = least is not None and side >= 2 * least
            with room:
                pixels = raw.postprocess(
                    half_size=halved, use_camera_wb=True, gamma=(2.4, 12.92), auto_bright_thr=0.001
                )
    except rawpy.LibRawError as error:
        raise UnreadableFile(
            "a camera raw file that is damaged, or from a camera that LibRaw does not know. "
            "Upgrade rawpy, or convert it to DNG"
        ) from error
    return Image.fromarray(pixels[:, :, 0] if pixels.shape[2] == 1 else pixels)


def _preview(stored: Any, least: int | None, side: int, shape: float) -> Image.Image | None:
    """None if it is small, or has another shape than the sensor, being cropped or padded."""
    is_jpeg = isinstance(stored, bytes)
    image = Image.open(io.BytesIO(stored), formats=["JPEG"]) if is_jpeg else Image.fromarray(stored)
    if min(image.size) < min(least or side / 2, 0.95 * side) or not math.isclose(
        image.width / image.height, shape, rel_tol=0.03
    ):
        return None
    if least:
        image.draft(None, (least, least))
    image.load()
    return image
