"""The photos and videos that a user's paths hold, and what identifies each."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

from gerund.errors import GerundError
from gerund.readers.filenames import Found, kind_by_name, walk

DIGEST_BYTES = 16
# Endings that a saved photo gets by mistake. Others are trusted: raw files start as TIFFs do.
_VAGUE_SUFFIXES = frozenset({"", ".bin", ".dat", ".tmp", ".txt", ".img", ".file", ".download"})
_TRANSPORT_PACKET = 188


def find_media(paths: Iterable[str]) -> Iterator[Found]:
    """Every file at or below the paths. A file that is named outright is always tried."""
    seen: set[tuple[int, int] | str] = set()
    for path in paths:
        if os.path.isdir(path):
            for found in walk(path, seen):
                yield (
                    found
                    if found.kind or found.error or found.left_out
                    else Found(found.path, _sniff(found.path))
                )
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


def _sniff(path: str) -> str | None:
    suffix = os.path.splitext(path)[1].lower()
    vague = suffix in _VAGUE_SUFFIXES or not suffix[1:].isalpha() or len(suffix) > 5
    if not (vague or suffix == ".ts") or suffix in _RAW or not os.path.isfile(path):
        return None
    from gerund.media.photos import is_photo

    if suffix != ".ts":
        return "photo" if is_photo(path) else None
    try:  # A broadcast recording, or TypeScript.
        with open(path, "rb") as file:
            marks = file.read(3 * _TRANSPORT_PACKET)[::_TRANSPORT_PACKET]
    except OSError:
        return None
    return "video" if marks == b"GGG" else None


_RAW = frozenset({".cr2", ".cr3", ".rw2", ".sr2", ".3fr", ".x3f", ".k25"})
