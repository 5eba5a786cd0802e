"""The photos and videos that a user's paths hold, and what identifies each."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from gerund.errors import GerundError
from gerund.media.shots import as_shots
from gerund.readers.filenames import Found, kind_by_name, suffix_of, walk_folders

DIGEST_BYTES = 16
# Endings that a saved photo gets by mistake.
_VAGUE_SUFFIXES = frozenset({"", ".bin", ".dat", ".tmp", ".txt", ".img", ".file", ".download"})
# Endings that recordings share with program code and music.
_SHARED_SUFFIXES = frozenset({".ts", ".mod", ".trp", ".tp"})
_TRANSPORT_PACKET, _PROGRAM_STREAM = 188, b"\0\0\1\xba"


def find_media(paths: Iterable[str]) -> Iterator[Found]:
    """Every shot and other file at or below the paths. One that is named outright is tried."""
    seen: set[tuple[int, int] | str] = set()
    paths = list(paths)
    for path in paths:
        if os.path.isdir(path):
            for found in chain.from_iterable(map(as_shots, walk_folders(path, seen))):
                if found.kind or found.error:
                    yield found
                elif not found.left_out:
                    yield Found(found.path, _sniff(found.path))
                elif not _holds_any(found.path, paths):
                    yield found
        elif os.path.basename(path).startswith("._"):
            yield Found(path, None)
        else:
            yield Found(path, kind_by_name(path) or _sniff(path) or "photo")


def require_paths(paths: Iterable[str]) -> None:
    for path in paths:
        if not os.path.lexists(path):
            if "://" in path:
                advice = "Gerund reads local files, so download it first."
            elif "*" in path:
                advice = "Give the folder, which is searched to any depth."
            else:
                advice = "Check the path and its drive, and put quotes around text with spaces."
            raise GerundError(f"{path} does not exist. {advice}")


def content_digest(file: Any) -> bytes:
    """The identity of an open binary file's content."""
    return hashlib.file_digest(file, "sha256").digest()[:DIGEST_BYTES]


def _holds_any(place: str, paths: list[str]) -> bool:
    inside = os.path.join(os.path.abspath(place), "")
    return any((os.path.abspath(path) + os.sep).startswith(inside) for path in paths)


def _sniff(path: str) -> str | None:
    suffix = suffix_of(path)
    vague = suffix in _VAGUE_SUFFIXES or not suffix[1:].isalpha() or len(suffix) > 5
    if not (vague or suffix in _SHARED_SUFFIXES) or not os.path.isfile(path):
        return None
    if vague:
        from gerund.media.photos import is_photo

        return "photo" if is_photo(path) else None
    try:
        with open(path, "rb") as file:
            head = file.read(3 * _TRANSPORT_PACKET)
    except OSError:
        return "video"  # Trying it reports the cause.
    is_video = head[::_TRANSPORT_PACKET] == b"GGG" or head.startswith(_PROGRAM_STREAM)
    return "video" if is_video else None
