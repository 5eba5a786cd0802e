"""Which project belongs to some paths, by their names and by the pictures that they hold."""

import json
import os
import secrets
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path, PurePath
from typing import Self

from gerund.errors import GerundError
from gerund.library.project_files import fingerprint
from gerund.library.store import FILE_NAME, Library
from gerund.media.files import DIGEST_BYTES, content_digest, find_media
from gerund.media.identity import opening_of
from gerund.system.atomic import replacing

VERSION = 1
_NAME = "whereabouts.json"
_LISTED, _MARKED = 2000, 16
_MOST_GROWTH = 4
"""A folder with more times the files than this has only taken in the project's."""


@dataclass(frozen=True, slots=True)
class _Place:
    """What some paths held when they were last served."""

    paths: list[str]
    inodes: list[int]
    files: int
    """Counted up to `_LISTED`."""
    marks: dict[str, str]
    """For a sample of the files, by their name within a path: the picture's opening, in hex."""

    @classmethod
    def of(cls, paths: list[str]) -> Self:
        listed = list(islice(_files(paths), _LISTED))
        marks = {
            name: mark
            for name, path in sorted(listed, key=lambda file: _lot(file[0]))[:_MARKED]
            if (mark := _mark(path))
        }
        inodes = [os.stat(path).st_ino for path in paths if os.path.exists(path)]
        return cls(paths, inodes, len(listed), marks)

    def share_in(self, paths: Sequence[str], renamed: Sequence[str] = ()) -> float:
        """How much of the sample is there under the same names, or is among `renamed` marks."""
        found = sum(
            mark in renamed
            or any(
                _mark(_within(path, name), len(mark) == 2 * DIGEST_BYTES) == mark for path in paths
            )
            for name, mark in self.marks.items()
        )
        return found / max(len(self.marks), 1)


def project_folder(home: Path, paths: Sequence[str]) -> Path:
    """The folder of the paths' project, into which that of a moved folder is first brought."""
    own = home / "projects" / _name_for(paths)
    if not paths or not (here := _Place.of(sorted(paths))).marks:  # perhaps an unplugged drive
        return own
    before, marks = _read(own), list(here.marks.values())
    share = before.share_in(paths, marks) if before else 0
    # One that 0.2.0 made has only its name to go by.
    settled = share > 0.5 or before is None
    if not (settled and _holds_work(own)):
        moved = _moved_here(own, here)
        with suppress(FileNotFoundError):  # Another process is doing the same.
            if moved or (before and not share and before.inodes != here.inodes):
                _set_aside(own)  # It is for a folder that had this name, and may come back.
            if moved:
                moved.rename(own)
    if here != _read(own):
        with replacing(own / _NAME) as scratch:
            scratch.write_text(json.dumps({"version": VERSION} | asdict(here), indent=1))
    return own


def _moved_here(own: Path, here: _Place) -> Path | None:
    """The project with most of its sample here, and no longer where it was. A copy is no move."""
    others = {x: _read(x) for x in own.parent.glob("*") if x != own and _holds_work(x)}
    others |= _from_the_library([folder for folder, place in others.items() if place is None])
    names = [os.path.basename(path) for path in here.paths]
    ranked = [
        (share, names == list(map(os.path.basename, place.paths)), folder.stat().st_mtime, folder)
        for folder, place in others.items()
        if place and here.files <= _MOST_GROWTH * place.files
        if (share := place.share_in(here.paths, list(here.marks.values()))) > 0.5
        if place.paths == here.paths or place.share_in(place.paths) <= 0.5
    ]
    return max(ranked)[-1] if ranked else None


def _from_the_library(folders: list[Path]) -> dict[Path, _Place]:
    """0.2.0 kept only a hash of a project's path. The library has the path, and its digests."""
    if not folders or not ((home := folders[0].parent.parent) / FILE_NAME).exists():
        return {}
    places = {}
    with Library(home) as library:
        holders = {os.path.dirname(path) for (path,) in library.query("SELECT path FROM files")}
        tops = {str(top) for x in holders for top in (PurePath(os.fsdecode(x)) / "_").parents}
        by_name = {_name_for([top]): top for top in tops}
        for folder in folders:
            if top := by_name.get(folder.name):
                start = os.fsencode(os.path.join(top, ""))
                rows = library.query(
                    f"SELECT path, digest FROM files WHERE path > ? AND path < ? LIMIT {_LISTED}",
                    (start, start + b"\xff"),
                )
                marks = [(os.fsdecode(path[len(start) :]), digest.hex()) for path, digest in rows]
                sample = dict(sorted(marks, key=lambda mark: _lot(mark[0]))[:_MARKED])
                places[folder] = _Place([top], [], len(rows), sample)
    return places


def _name_for(paths: Sequence[str]) -> str:
    return fingerprint(ascii(sorted(paths)))


def _holds_work(folder: Path) -> bool:
    return (folder / "project.json").exists() or (folder / "tree.json").exists()


def _set_aside(folder: Path) -> None:
    if folder.exists():
        folder.rename(folder.with_name(f"{folder.name}-{secrets.token_hex(4)}"))


def _read(folder: Path) -> _Place | None:
    """None if it is missing or damaged: it is written again when its paths are next served."""
    try:
        fields = json.loads((folder / _NAME).read_text())
        paths = list(map(str, fields["paths"]))
        marks = {name: str(mark) for name, mark in fields["marks"].items()}
        place = _Place(paths, fields["inodes"], int(fields["files"]), marks)
        return place if fields["version"] == VERSION else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _files(paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each file's name within its path, and its own path."""
    for top in filter(os.path.exists, paths):
        for found in find_media([top]):
            if found.kind:
                yield found.path.removeprefix(top).lstrip(os.sep), found.path


def _within(top: str, name: str) -> str:
    return os.path.join(top, name) if name else top


def _lot(name: str) -> int:
    """Chooses a sample that is spread over the folder, and stays much the same as that grows."""
    return zlib.crc32(os.fsencode(name))


def _mark(path: str, whole: bool = False) -> str | None:
    if os.path.isfile(path):
        with suppress(OSError, GerundError), open(path, "rb") as file:
            return (content_digest(file) if whole else opening_of(file)).hex()
    return None
