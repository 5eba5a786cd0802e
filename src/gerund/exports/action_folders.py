"""A folder for each action, holding links to the files or copies of them."""

import filecmp
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from gerund.atomic import replacing
from gerund.errors import GerundError
from gerund.exports.destinations import (
    NONE_OF_THESE,
    Destination,
    FreshNames,
    answers,
    folder_name,
    source,
)
from gerund.results import Result


def write_links(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _fill(results, destination, _link)


def write_copies(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _fill(results, destination, _copy)


def _fill(
    results: Sequence[Result], destination: Destination, put: Callable[[Path, Path], None]
) -> list[Path]:
    places = _places(results, destination.path.resolve())
    if inside := next((path for path in places.values() if path in places), None):
        raise GerundError(
            f"{inside} is one of the files to export, and Gerund never replaces those. "
            "Choose an --out that lies outside the folders that you export."
        )
    destination.claim(places)
    for target, original in places.items():
        if target.is_file() and not target.is_symlink() and not _same_bytes(target, original):
            raise GerundError(
                f"{target} is not a copy of {original}, and Gerund never replaces a photo or "
                "video with another. Move it away, or choose another --out."
            )
    for target, original in places.items():
        put(original.resolve(), target)
    if destination.overwrite:
        _drop_stale_links(destination.path.resolve(), places)
    return list(places)


def _drop_stale_links(root: Path, places: dict[Path, Path]) -> None:
    """A file whose answer has changed must not stay under its old one."""
    given = set(places.values())
    originals = {path.resolve() for path in given}
    for link in list(root.glob("*/*")):
        made_here = link.is_symlink() and not link.parent.is_symlink() and link not in given
        if made_here and link not in places and link.resolve() in originals:
            link.unlink()


def _places(results: Sequence[Result], root: Path) -> dict[Path, Path]:
    """The original for each file to make."""
    shown: dict[str | None, list[Path]] = defaultdict(list)
    for result in results:
        under: Sequence[str | None] = answers(result)
        for action in under or [None]:
            shown[action].append(source(result))
    folders = FreshNames()
    places = {}
    # Sorted, so that names which collide get the same numbers each time.
    for action in sorted(shown, key=lambda name: (name is None, name or "")):
        folder = root / folders.take(folder_name(NONE_OF_THESE if action is None else action))
        names = FreshNames()
        for path in sorted(set(shown[action])):
            places[folder / names.take(path.stem, path.suffix)] = path
    return places


def _same_bytes(first: Path, second: Path) -> bool:
    """Whether `first` is a spare copy of `second`, and not the file that `second` links to."""
    return first != second.resolve() and filecmp.cmp(first, second, shallow=False)


def _link(original: Path, target: Path) -> None:
    scratch = target.with_name(f".gerund-{secrets.token_hex(6)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.symlink_to(original)
        scratch.replace(target)
    except OSError as error:
        raise GerundError(
            f"Cannot make the link {target}: {error.strerror or error}. Check the folder's "
            "permissions, or use --to copies where links are not allowed."
        ) from error


def _copy(original: Path, target: Path) -> None:
    with replacing(target) as scratch:
        # Not the permissions: a read-only original would give a copy that cannot be synced.
        shutil.copyfile(original, scratch)
        times = original.stat()
        os.utime(scratch, ns=(times.st_atime_ns, times.st_mtime_ns))
