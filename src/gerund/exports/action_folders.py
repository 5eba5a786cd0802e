"""A folder for each action, holding links to the files or copies of them."""

import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from gerund.errors import GerundError
from gerund.exports.destinations import Destination, companions, sources
from gerund.exports.ledger import COPY, Ledger, link_stamp
from gerund.exports.names import NONE_OF_THESE, FreshNames, folder_name
from gerund.exports.tiers import answers, tiers
from gerund.media.files import content_digest
from gerund.model.result import Result
from gerund.system import atomic

Digest = Callable[[Path], bytes]

logger = logging.getLogger("gerund")


def write_links(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _fill(results, destination, copies=False)


def write_copies(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _fill(results, destination, copies=True)


def _fill(results: Sequence[Result], destination: Destination, copies: bool) -> list[Path]:
    root, digest = destination.path.resolve(), cache(_digest)
    files = dict(zip(sources(results), results, strict=True))
    ledger, others = Ledger(root), companions(files)
    doubles = _doubles(root, chain(files, *others.values()), ledger, digest)
    spare = {path for path in doubles if not path.is_symlink() or ledger.unchanged(path)}
    spare |= {x for x in ledger.stamps if x.is_symlink() and not x.exists() and ledger.unchanged(x)}
    # An earlier export may lie inside the folder that is exported, and is no part of this one.
    originals = {path: result for path, result in files.items() if path not in doubles}
    places = _places(originals, others, root, destination.least_score)
    if inside := next((path for path in places.values() if path in places), None):
        raise GerundError(
            f"{inside} is one of the files to export, and Gerund never replaces those. "
            "Choose an --out that lies outside the folders that you export."
        )
    destination.claim(places)
    users_own = {
        x for x in places if os.path.lexists(x) and not (x in spare or ledger.unchanged(x))
    }
    for target in users_own:
        _check_stands_in(target, places[target], copies, digest)
    folders = {path.parent for path in places}
    for folder in folders | {path.parent for path in ledger.stamps}:
        atomic.sweep(folder)
    if destination.overwrite:
        # Version 0.2.0 recorded no links, so any in a folder without a record may be its.
        others_links = doubles - spare - users_own
        kept = sorted(x for x in others_links if x.parent in folders or not ledger.stamps)
        # First, as a file system that ignores case may know a new place by a stale one's name.
        ledger.remove(spare - places.keys())
        if kept:
            logger.warning(
                "%d of the links in these folders, such as %s, are not among the answers. "
                "They stay, as Gerund has no record of making them.",
                len(kept),
                kept[0],
            )
    wanted = {x: _real(original) for x, original in places.items() if x not in users_own}
    ledger.enter({x: COPY if copies else link_stamp(real) for x, real in wanted.items()})

    def put(target: Path) -> None:
        if (original := wanted.get(target)) is None:
            return
        if not copies:
            _link(original, target)
        elif not (_is_plain(target) and digest(target) == digest(original)):
            copy(original, target)

    return destination.make(places, put)


def _places(
    files: dict[Path, Result], others: dict[Path, list[Path]], root: Path, least_score: float
) -> dict[Path, Path]:
    """The original for each file to make."""
    shown: dict[str | None, list[Path]] = defaultdict(list)
    # Sorted, so that names which collide get the same numbers each time.
    for path in sorted(files, key=lambda path: path.parts):
        under: Sequence[str | None] = answers(tiers(files[path]), least_score)
        for action in under or [None]:
            shown[action].append(path)
    folders = FreshNames()
    places = {}
    for action in sorted(shown, key=lambda name: (name is None, name or "")):
        folder = root / folders.take(folder_name(NONE_OF_THESE if action is None else action))
        names = FreshNames()
        for path in shown[action]:
            places[place := folder / names.take(path.stem, path.suffix)] = path
            places |= {folder / names.take(place.stem, x.suffix): x for x in others.get(path, ())}
    return places


def _doubles(root: Path, files: Iterable[Path], ledger: Ledger, digest: Digest) -> set[Path]:
    """Anyone's links to these very files, and the unedited copies that an export made of them."""
    links = {path for path in root.glob("*/*") if path.is_symlink()}
    copies = {path for path, mark in ledger.stamps.items() if mark == COPY and _is_plain(path)}
    if not (earlier := links | copies):
        return set()
    originals = {os.path.realpath(path) for path in files if path not in earlier}
    sizes = {path.stat().st_size for path in copies}
    contents = {digest(Path(x)) for x in originals if sizes and os.path.getsize(x) in sizes}
    return {link for link in links if os.path.realpath(link) in originals} | {
        x for x in copies if os.path.realpath(x) not in originals and digest(x) in contents
    }


def _check_stands_in(target: Path, original: Path, copies: bool, digest: Digest) -> None:
    """What the user put in a file's place stays, and must do as well as what would be made."""
    if target.is_symlink():
        if not copies and target.exists() and target.samefile(original):
            return
    elif _is_plain(target) and digest(target) == digest(original):
        return
    raise GerundError(
        f"{target} is not a {'copy of' if copies else 'link to'} {original}, and Gerund never "
        "replaces what it has no record of making. Move it away, or choose another --out."
    )


def _real(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return content_digest(file)


def _link(original: Path, target: Path) -> None:
    try:
        atomic.link(target, original)
    except GerundError as error:
        raise GerundError(f"{error} Where links are not allowed, use --to copies.") from error


def copy(original: Path, target: Path) -> None:
    with original.open("rb") as source, atomic.writing(target) as file:
        shutil.copyfileobj(source, file, 1 << 20)
        times = os.fstat(source.fileno())
    os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
