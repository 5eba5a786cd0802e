"""Names and text that every file system and format can hold."""

import os
import re
import unicodedata
from xml.etree.ElementTree import Element, indent, tostring

NONE_OF_THESE = "none of these"

LONGEST_NAME = 255
"""In bytes, on the usual file systems."""
_FOLDER_BYTES = 200
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class FreshNames:
    """Numbers the names that would collide, also on a file system that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last_number: dict[str, int] = {}

    def take(self, stem: str, suffix: str = "") -> str:
        wanted = _folded(stem + suffix)
        name, number = stem + suffix, self._last_number.get(wanted, 1)
        while _folded(name) in self._taken:
            number += 1
            ending = f" ({number}){suffix}"
            name = _cut(stem, LONGEST_NAME - len(os.fsencode(ending))) + ending
        self._taken.add(_folded(name))
        self._last_number[wanted] = number
        return name


def folder_name(action: str) -> str:
    """One visible path component, valid on every platform, as close to the action as can be."""
    return _WINDOWS_DEVICE.sub("_", _UNSAFE.sub("_", _cut(action, _FOLDER_BYTES))) or "_"


def legible(text: str) -> str:
    """Text without the control characters and undecodable bytes that XML and UTF-8 cannot hold."""
    return _NOT_TEXT.sub("\ufffd", text)


def xml_text(document: Element) -> str:
    indent(document)
    return legible(f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n')


def _cut(name: str, size: int) -> str:
    """At most `size` bytes of a name, in whole characters."""
    return name.encode(errors="ignore")[:size].decode(errors="ignore")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
