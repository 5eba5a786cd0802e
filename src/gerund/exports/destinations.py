"""Where exported files go: safe names, the sources' layout, and no overwriting unasked."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from gerund.errors import GerundError
from gerund.model.result import Result
from gerund.system.atomic import replacing
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

NONE_OF_THESE = "none of these"

LONGEST_NAME = 255
"""In bytes, on the usual file systems."""
_FOLDER_BYTES = 200
_WRITERS, _FILES_EACH = 8, 16
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Destination:
    path: Path
    overwrite: bool = False
    actions: tuple[str, ...] = ()
    """The user's list, where it is known."""
    neighbours: tuple[str, ...] = ()
    """Folders of files that were left out, but that belong to the same tree."""
    progress: Progress = silent

    def claim(self, targets: Iterable[Path]) -> None:
        """Stop, before anything is written, if a target exists and may not be replaced."""
        for target in filter(os.path.lexists, targets):
            if target.is_dir() and not target.is_symlink():
                raise GerundError(
                    f"{target} is a folder, where a file must go. Choose another --out."
                )
            if not self.overwrite:
                raise GerundError(
                    f"{target} already exists. Pass --overwrite to replace an earlier export, "
                    "or choose another --out."
                )

    def write(self, files: dict[Path, str]) -> list[Path]:
        """A file that is already right keeps its date, which photo managers and backups watch."""
        self.claim(files)
        return self.make(files, lambda path: _write_text(path, files[path]))

    def make(self, targets: Collection[Path], one: Callable[[Path], None]) -> list[Path]:
        """Make files on several threads, so that they share their waits for the disk."""
        done = 0
        for some in map_in_order(lambda x: [*map(one, x)], batches(targets, _FILES_EACH), _WRITERS):
            self.progress("Writing files", done := done + len(some), len(targets))
        return list(targets)

    def mirror(self, results: Sequence[Result]) -> list[Path]:
        """The place of each result's file, were its tree of folders copied here.

        The tree starts at the deepest folder that holds every file. A file that is already inside
        the destination keeps its place.
        """
        here, as_given = self.path.resolve(), os.path.abspath(self.path)
        names = [os.path.split(str(result.path)) for result in results]
        written = {*self.neighbours, *(folder for folder, _ in names)}
        real = {folder: Path(folder).resolve() for folder in written}
        below = below_top(set(real.values()))
        places = {
            folder: path
            if path.is_relative_to(here) or Path(os.path.abspath(folder)).is_relative_to(as_given)
            else here / below[path]
            for folder, path in real.items()
        }
        return [places[folder] / name for folder, name in names]


def _write_text(path: Path, text: str) -> None:
    data = text.encode()
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        with replacing(path) as scratch:
            scratch.write_bytes(data)


def below_top(folders: Collection[PurePath]) -> dict[PurePath, PurePath]:
    """Each folder's path from the deepest one that holds them all. Windows' drives have none."""
    if len({folder.anchor for folder in folders}) > 1:
        return {x: Path(folder_name(x.drive.strip(":\\")), *x.parts[1:]) for x in folders}
    top = os.path.commonpath(list(folders))
    return {folder: folder.relative_to(top) for folder in folders}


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


def sources(results: Iterable[Result]) -> list[Path]:
    """The absolute path of each result's file. A link keeps its own name."""
    resolved = cache(lambda folder: Path(folder).resolve())
    names = (os.path.split(str(result.path)) for result in results)
    return [resolved(folder) / name for folder, name in names]


def answers(result: Result) -> list[str]:
    """Every action that a file is said to show: its answer first, then any other."""
    timeline = [segment.action for segment in result.segments or ()]
    named = [result.action, *(result.present or ()), *timeline]
    return [name for name in dict.fromkeys(named) if name is not None]


def folder_name(action: str) -> str:
    """One visible path component, valid on every platform, as close to the action as can be."""
    return _WINDOWS_DEVICE.sub("_", _UNSAFE.sub("_", _cut(action, _FOLDER_BYTES))) or "_"


def legible(text: str) -> str:
    """Text without the control characters and undecodable bytes that XML and UTF-8 cannot hold."""
    return _NOT_TEXT.sub("\ufffd", text)


def _cut(name: str, size: int) -> str:
    """At most `size` bytes of a name, in whole characters."""
    return name.encode(errors="ignore")[:size].decode(errors="ignore")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
