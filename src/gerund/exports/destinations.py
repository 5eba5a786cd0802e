"""Where exported files go: safe names, the sources' layout, and no overwriting unasked."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gerund.atomic import replacing
from gerund.errors import GerundError
from gerund.results import Result

NONE_OF_THESE = "none of these"

_NAME_BYTES = 200  # file systems allow 255; the rest is for a number and a suffix
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Destination:
    path: Path
    overwrite: bool = False

    def claim(self, targets: Iterable[Path]) -> None:
        """Stop, before anything is written, if a target exists and may not be replaced."""
        for target in targets:
            if target.is_dir() and not target.is_symlink():
                raise GerundError(
                    f"{target} is a folder, where a file must go. Choose another --out."
                )
            if not self.overwrite and os.path.lexists(target):
                raise GerundError(
                    f"{target} already exists. Pass --overwrite to replace it, "
                    "or choose another --out."
                )

    def write(self, files: dict[Path, str]) -> list[Path]:
        self.claim(files)
        for path, text in files.items():
            with replacing(path) as scratch:
                scratch.write_bytes(text.encode())
        return list(files)

    def mirror(self, results: Sequence[Result], among: Sequence[Result] = ()) -> list[Path]:
        """The place of each result's file, were its tree of folders copied here.

        The tree starts at the deepest folder that holds all of `among`, the results by default.
        A file that is already inside the destination keeps its place.
        """
        here = self.path.resolve()
        root = Path(os.path.commonpath([source(result).parent for result in among or results]))

        def place(result: Result) -> Path:
            path, as_written = source(result), Path(os.path.abspath(str(result.path)))
            inside = path.is_relative_to(here) or as_written.is_relative_to(self.path.absolute())
            return path if inside else here / path.relative_to(root)

        return [place(result) for result in results]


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
            name = f"{stem} ({number}){suffix}"
        self._taken.add(_folded(name))
        self._last_number[wanted] = number
        return name


def source(result: Result) -> Path:
    """The absolute path of a result's file. A link keeps its own name."""
    path = Path(str(result.path))
    return path.parent.resolve() / path.name


def answers(result: Result) -> list[str]:
    """Every action that a file is said to show: its answer first, then any other."""
    timeline = [segment.action for segment in result.segments or ()]
    named = [result.action, *(result.present or ()), *timeline]
    return [name for name in dict.fromkeys(named) if name is not None]


def folder_name(action: str) -> str:
    """One visible path component, valid on every platform, as close to the action as can be."""
    short = action.encode(errors="replace")[:_NAME_BYTES].decode(errors="ignore")
    return _WINDOWS_DEVICE.sub("_", _UNSAFE.sub("_", short)) or "_"


def legible(text: str) -> str:
    """Text without the control characters and undecodable bytes that XML and UTF-8 cannot hold."""
    return _NOT_TEXT.sub("\ufffd", text)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
