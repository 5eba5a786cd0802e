"""Finding the photos and videos under the paths that a user gives."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

PHOTO_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .webp .heic .heif .hif .avif .tif .tiff .gif .bmp".split()
)
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .mts .m2ts .mpg .mpeg .3gp .wmv .flv .ogv .mxf .dv".split()
)
# What operating systems, photo managers and storage boxes keep beside people's own files.
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})


@dataclass(frozen=True, slots=True)
class Found:
    path: str
    kind: str | None
    """"photo" or "video" by the name's ending, else None."""
    error: str | None = None


def kind_by_name(name: str) -> str | None:
    suffix = os.path.splitext(name)[1].lower()
    return "photo" if suffix in PHOTO_SUFFIXES else "video" if suffix in VIDEO_SUFFIXES else None


def is_hidden(name: str) -> bool:
    """Dot folders hold thumbnails and rubbish bins, and `._` files are macOS's metadata."""
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def walk(folder: str, seen: set[tuple[int, int] | str] | None = None) -> Iterator[Found]:
    """Every file below `folder` in name order, following links, and entering no folder twice."""
    seen = set() if seen is None else seen
    folders, links = [folder], list[str]()
    while folders or links:
        # Links wait, so that a folder reached both ways goes under its real name.
        current = folders.pop() if folders else links.pop()
        try:
            status = os.stat(current)
            key = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(current)
            if key in seen:
                continue
            seen.add(key)
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Found(current, None, f"cannot list this folder: {error.strerror}")
            continue
        below = []
        for entry in entries:
            if not _is_folder(entry):
                yield Found(
                    entry.path, None if entry.name[:2] == "._" else kind_by_name(entry.name)
                )
            elif not is_hidden(entry.name):
                below.append(entry)
        for entry in reversed(below):
            (links if entry.is_symlink() else folders).append(entry.path)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that points at itself.
        return False
