"""The captions that travel with a photo: in a text file beside it, or inside it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from PIL import Image, IptcImagePlugin

from gerund.errors import UnreadableFile
from gerund.readers.text import read_text

_MAX_BYTES = 2**20
_DESCRIPTION = "{http://purl.org/dc/elements/1.1/}description"
_ITEM = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CAPTION, _CHARACTER_SET, _UTF8 = (2, 120), (1, 90), b"\x1b%G"


def photo_captions(photo: Path, opening: Callable[[Path], Any] = Image.open) -> list[str]:
    """The lines of `photo.txt` or `photo.jpg.txt`, else the XMP caption, else the IPTC one."""
    for beside in (photo.with_suffix(".txt"), Path(f"{photo}.txt"), photo.with_suffix(".TXT")):
        if beside.is_file():
            if beside.stat().st_size > _MAX_BYTES:
                raise UnreadableFile(f"{beside.name} is over 1 MB, too long for captions")
            if (text := read_text(beside)).strip():
                return text.splitlines()
    try:
        with opening(photo) as image:
            return [_xmp_caption(image.info.get("xmp") or b"") or _iptc_caption(image)]
    except (
        OSError,
        SyntaxError,
        ValueError,
        Image.DecompressionBombError,
        UnreadableFile,
    ) as error:
        raise UnreadableFile(f"its caption cannot be read: {error}") from error


def _xmp_caption(packet: bytes) -> str:
    # XMP has no use for a document type, and refusing one rules out entity expansion.
    if not packet or b"<!DOCTYPE" in packet.replace(b"\0", b""):
        return ""
    for element in ElementTree.fromstring(packet.rstrip(b"\0 \r\n")).iter():
        if element.tag == _DESCRIPTION:
            items = list(element.iter(_ITEM)) or [element]
            english = [item for item in items if item.get(_LANGUAGE, "").startswith("en")]
            return ((english or items)[0].text or "").strip()
        if _DESCRIPTION in element.attrib:
            return element.attrib[_DESCRIPTION]
    return ""


def _iptc_caption(image: Image.Image) -> str:
    fields = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
    caption = fields.get(_CAPTION) or b""
    text = b" ".join(caption) if isinstance(caption, list) else caption
    return text.decode("utf-8" if fields.get(_CHARACTER_SET) == _UTF8 else "cp1252", "replace")
