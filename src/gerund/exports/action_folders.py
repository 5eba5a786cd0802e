"""A folder for each action, holding links to the files or copies of them."""

import json
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from gerund.errors import GerundError
from gerund.exports.destinations import (
    NONE_OF_THESE,
    Destination,
    FreshNames,
    answers,
    folder_name,
    sources,
)
from gerund.media.files import content_digest
from gerund.model.result import Result
from gerund.system.atomic import replacing

COPIES_MADE = ".gerund-copies.json"
"""Lists the copies that Gerund made, which tells them from files that the user sorted by hand."""


def write_links(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _fill(results, destination, copies=False)


def write_copies(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _fill(results, destination, copies=True)


def _fill(results: Sequence[Result], destination: Destination, copies: bool) -> list[Path]:
    root, digest = destination.path.resolve(), cache(_digest)
    files = dict(zip(sources(results), results, strict=True))
    made = _copies_made(root)
    spare = _spare(root, files, made, digest)
    # An earlier export may lie inside the folder that is exported, and is no part of this one.
    places = _places({path: x for path, x in files.items() if path not in spare}, root)
    if inside := next((path for path in places.values() if path in places), None):
        raise GerundError(
            f"{inside} is one of the files to export, and Gerund never replaces those. "
            "Choose an --out that lies outside the folders that you export."
        )
    destination.claim(places)
    for target, original in places.items():
        users_own = target not in spare and _is_plain(target)
        if users_own and (target.samefile(original) or digest(target) != digest(original)):
            raise GerundError(
                f"{target} is not a copy of {original}, and Gerund never replaces a photo or "
                "video with another. Move it away, or choose another --out."
            )
    if destination.overwrite:
        # First, as a file system that ignores case may know a new place by a stale one's name.
        _remove(stale := spare - places.keys())
        made -= stale
    if copies:
        names = sorted(path.relative_to(root).as_posix() for path in made.union(places))
        Destination(root, overwrite=True).write({root / COPIES_MADE: json.dumps(names, indent=0)})

    def put(target: Path) -> None:
        original = places[target]
        if not copies:
            _link(original.resolve() if original.is_symlink() else original, target)
        elif not (_is_plain(target) and digest(target) == digest(original)):
            _copy(original, target)

    return destination.make(places, put)


def _places(files: dict[Path, Result], root: Path) -> dict[Path, Path]:
    """The original for each file to make."""
    shown: dict[str | None, list[Path]] = defaultdict(list)
    # Sorted, so that names which collide get the same numbers each time.
    for path in sorted(files, key=lambda path: path.parts):
        under: Sequence[str | None] = answers(files[path])
        for action in under or [None]:
            shown[action].append(path)
    folders = FreshNames()
    places = {}
    for action in sorted(shown, key=lambda name: (name is None, name or "")):
        folder = root / folders.take(folder_name(NONE_OF_THESE if action is None else action))
        names = FreshNames()
        for path in shown[action]:
            places[folder / names.take(path.stem, path.suffix)] = path
    return places


def _copies_made(root: Path) -> set[Path]:
    try:
        return {root / name for name in json.loads((root / COPIES_MADE).read_bytes())}
    except (OSError, ValueError, TypeError):  # without the list, no copy is taken for Gerund's
        return set()


def _spare(
    root: Path, files: Iterable[Path], made: set[Path], digest: Callable[[Path], bytes]
) -> set[Path]:
    """The links and unedited copies that an earlier export made of these very files."""
    folders = [folder for folder in root.glob("*") if folder.is_dir() and not folder.is_symlink()]
    there = [path for folder in folders for path in folder.glob("*")]
    links = {path for path in there if path.is_symlink()}
    copies = {path for path in there if path in made and _is_plain(path)}
    if not (earlier := links | copies):
        return set()
    originals = {os.path.realpath(path) for path in files if path not in earlier}
    sizes = {path.stat().st_size for path in copies}
    contents = {digest(Path(x)) for x in originals if sizes and os.path.getsize(x) in sizes}
    return {link for link in links if os.path.realpath(link) in originals} | {
        copy for copy in copies if str(copy) not in originals and digest(copy) in contents
    }


def _remove(stale: set[Path]) -> None:
    for path in stale:
        path.unlink()
    for folder in {path.parent for path in stale}:
        with suppress(OSError):  # it is not empty
            folder.rmdir()


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return content_digest(file)


def _link(original: Path, target: Path) -> None:
    scratch = target.with_name(f".gerund-{secrets.token_hex(6)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.symlink_to(original)
        scratch.replace(target)
    except OSError as error:
        raise GerundError(
            f"Cannot make the link {target}: {error.strerror or error}. Check the folder's "
            "permissions, or export copies (--to copies) where links are not allowed."
        ) from error


def _copy(original: Path, target: Path) -> None:
    times = original.stat()
    with replacing(target) as scratch:
        # Not the permissions: a read-only original would give a copy that cannot be synced.
        shutil.copyfile(original, scratch)
        os.utime(scratch, ns=(times.st_atime_ns, times.st_mtime_ns))
