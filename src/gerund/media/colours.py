"""A picture's own colours to sRGB, in which viewers show them and encoders were trained."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from gerund.media.tones import HDR_TRANSFERS
from gerund.model.arrays import Matrix

# By their codes in ITU-T H.273: BT.2020's and P3's primaries, in linear sRGB.
_P3 = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
_BT2020 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
_PRIMARIES = {9: _BT2020, 11: _P3, 12: _P3}
LINEAR = 8
_PAPER_WHITE = 203  # nits
_STEPS = 52  # Five levels of 255 apart.


def coded(primaries: int, transfer: int) -> dict[str, Any]:
    """H.273's codes as an entry of an image's `info`, in the form that pillow-heif gives them."""
    return {"nclx_profile": {"color_primaries": primaries, "transfer_characteristics": transfer}}


def to_srgb(image: Image.Image, info: dict[Any, Any]) -> Image.Image:
    """An RGB or CMYK image, by the profile or the codes in its file's `info`, as RGB."""
    profile, (primaries, transfer) = _profile(info), codes_of(info)
    if profile and transfer not in HDR_TRANSFERS:
        if transform := _transform(profile, image.mode):
            image = transform.apply(image.convert(transform.input_mode))
            image.info.clear()
    elif primaries in _PRIMARIES or transfer in (*HDR_TRANSFERS, LINEAR):
        image = image.convert("RGB").filter(_table(primaries, transfer))
    return image if image.mode == "RGB" else image.convert("RGB")


def codes_of(info: dict[Any, Any]) -> tuple[int, int]:
    """H.273's primaries and transfer. Without any, they are sRGB's."""
    codes = info.get("nclx_profile") or {}
    stated = codes.get("color_primaries", 1), codes.get("transfer_characteristics", 13)
    return _codes_in(_profile(info)) or stated


def signal_to_srgb(signal: Matrix, primaries: int, transfer: int) -> Matrix:
    """(..., 3) values from 0 to 1, and the same."""
    if transfer in HDR_TRANSFERS:
        light = HDR_TRANSFERS[transfer](signal) / _PAPER_WHITE
    elif transfer == LINEAR:
        light = signal
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    light = np.maximum(light @ np.array(_PRIMARIES.get(primaries, np.eye(3)), np.float32).T, 0)
    # HDR's highlights roll off towards white, and its mid-tones stay.
    light = light / np.cbrt(1 + light**3) if transfer in HDR_TRANSFERS else np.minimum(light, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _profile(info: dict[Any, Any]) -> bytes:
    return profile if isinstance(profile := info.get("icc_profile"), bytes) else b""


def _codes_in(profile: bytes) -> tuple[int, int] | None:
    """An HDR profile names its curve in a tag, and its own tables only approximate it."""
    for at in range(132, 132 + 12 * min(int.from_bytes(profile[128:132]), 100), 12):
        if profile[at : at + 4] == b"cicp":
            codes = profile[int.from_bytes(profile[at + 4 : at + 8]) + 8 :][:2]
            return (codes[0], codes[1]) if len(codes) == 2 else None
    return None


@lru_cache(16)
def _transform(profile: bytes, mode: str) -> Any:
    """None where the profile changes nothing, is damaged, or is for other channels."""
    from PIL import ImageCms

    mode = "L" if profile[16:20] == b"GRAY" else mode
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # LittleCMS's cache is not safe between threads.
        )
    except ImageCms.PyCMSError:
        return None
    probe = Image.fromarray(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))
    probe = probe.convert(mode)
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).mean() > 1 else None


@lru_cache(8)
def _table(primaries: int, transfer: int) -> ImageFilter.Color3DLUT:
    steps = np.linspace(0, 1, _STEPS)
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], -1).reshape(1, -1, 3)
    shown = signal_to_srgb(signal, primaries, transfer)
    return ImageFilter.Color3DLUT(_STEPS, shown.astype(np.float32).ravel())
