"""Photos and videos wherever a cluster can reach them: on shared disks, or in object storage."""

import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import fsspec

from gerund.errors import GerundError
from gerund.library.store import Stamp
from gerund.media.files import find_media, require_paths
from gerund.readers.filenames import is_hidden, kind_by_name
from gerund.retrieval.scope import is_remote

# Each store has its own names for these.
_TIMES = ("mtime", "LastModified", "last_modified", "updated")
_VERSIONS = ("ETag", "etag", "generation")


@dataclass(frozen=True, slots=True)
class Listed:
    path: str
    """An absolute path, or a URL."""
    kind: str | None
    stamp: Stamp | None = None
    error: str | None = None
    unwanted: tuple[str, ...] = ()
    """What the library should not hold: a bin or a cache, or the other files of this shot."""


def open_storage(place: str) -> tuple[Any, str]:
    """The fsspec file system of a path or URL, and the place's name within it."""
    try:
        return fsspec.core.url_to_fs(place)
    except (ImportError, ValueError) as error:
        raise GerundError(f"Cannot open {place}: {error}. Check the address.") from error


def list_files(sources: Iterable[str]) -> Iterator[Listed]:
    local = []
    for source in sources:
        if source.startswith("file://"):
            local.append(url2pathname(source.removeprefix("file://")))
        elif is_remote(source):
            yield from _list_objects(source)
        else:
            local.append(os.path.abspath(Path(source).expanduser()))
    require_paths(local)
    for found in find_media(local):
        try:
            stamp = Stamp.of(Path(found.path).stat()) if found.kind else None
            unwanted = (found.path,) if found.left_out else found.companions
            yield Listed(found.path, found.kind, stamp, found.error, unwanted)
        except OSError as error:
            yield Listed(found.path, found.kind, error=error.strerror)


def download(file: Listed, target: Path) -> None:
    """Copy an object to a local file that bears its date."""
    storage, name = open_storage(file.path)
    storage.get_file(name, str(target))
    if file.stamp and file.stamp.modified:
        os.utime(target, ns=(file.stamp.modified,) * 2)


def _list_objects(source: str) -> Iterator[Listed]:
    if urlsplit(source).password:
        raise GerundError(
            "The address holds a password, which would be stored with every file's path. "
            "Give it through the store's own settings, such as its environment variables."
        )
    storage, root = open_storage(source)
    storage.invalidate_cache()  # fsspec remembers listings for as long as the process lives
    try:
        objects = storage.find(root, detail=True)
    except Exception as error:  # Every store's client has exceptions of its own.
        raise GerundError(
            f"Cannot list {source}: {error}. Check the address and your credentials."
        ) from error
    for name, details in sorted(objects.items()):
        below = name.removeprefix(root.rstrip("/"))
        *folders, last = below.split("/")
        if not any(map(is_hidden, folders)):
            kind = None if last.startswith("._") else kind_by_name(name)
            details = details or storage.info(name)
            yield Listed(source.rstrip("/") + below, kind, _stamp(details))


def _stamp(details: dict[str, Any]) -> Stamp:
    time = next((details[key] for key in _TIMES if details.get(key)), 0)
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    seconds = time.timestamp() if isinstance(time, datetime) else time
    version = repr([details.get(key) for key in _VERSIONS])
    return Stamp(details["size"], round(seconds * 1e9), zlib.crc32(version.encode()))
