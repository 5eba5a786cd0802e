"""Which contents show the same picture, and so share their corrections."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from gerund.errors import UnreadableFile
from gerund.library.ledger import Row
from gerund.library.store import FILE_NAME, Library, Stamp, current_stamp
from gerund.media.files import content_digest
from gerund.model.annotations import Annotation
from gerund.model.people import Box
from gerund.model.track_fixes import TrackFix
from gerund.system.threads import batches, map_in_order, usable_cores

if TYPE_CHECKING:
    from gerund.media.identity import Identity

Said = TypeVar("Said", Annotation, TrackFix)
Copy = tuple[str | Path, Stamp | None]
"""Where some content was seen, and the file's stamp then."""

# For each EXIF orientation: whether x is mirrored, y is mirrored, and the two are then swapped.
_TURNS = {
    1: (0, 0, 0), 2: (1, 0, 0), 3: (1, 1, 0), 4: (0, 1, 0),
    5: (0, 0, 1), 6: (0, 1, 1), 7: (1, 1, 1), 8: (1, 0, 1),
}  # fmt: skip


def identify(home: Path, contents: Mapping[bytes, Path]) -> dict[bytes, "Identity"]:
    """The identity of each content that is still in one of the library's files, or at its path."""
    copies: dict[bytes, list[Copy]] = {digest: [] for digest in contents}
    if contents and (home / FILE_NAME).exists():
        with Library(home) as library:
            for some in batches(contents, 500):
                for digest, path, *stamp in library.query(
                    "SELECT digest, path, size, modified, changed FROM files"
                    f" WHERE digest IN ({','.join('?' * len(some))})",
                    some,
                ):
                    copies[digest].append((os.fsdecode(path), Stamp(*stamp)))
    for digest, given in contents.items():
        if given.name:
            copies[digest].append((given, None))

    def read(digests: list[bytes]) -> list[tuple[bytes, "Identity | None"]]:
        return [(digest, identity_among(digest, copies[digest])) for digest in digests]

    found = map_in_order(read, batches(filter(copies.get, copies), 32), usable_cores())
    return {digest: identity for some in found for digest, identity in some if identity}


def identity_among(digest: bytes, copies: Iterable[Copy]) -> "Identity | None":
    """From the first file that still holds this content."""
    for path, stamp in copies:
        with suppress(OSError, UnreadableFile):
            now = current_stamp(path)
            if not os.path.isfile(path) or (stamp and stamp.size != now.size):
                continue
            with open(path, "rb") as file:
                if now == stamp or content_digest(file) == digest:
                    identity = _identity(file, digest)
                    if current_stamp(path) == now:
                        return identity
    return None


def _identity(file: BinaryIO, digest: bytes) -> "Identity":
    from gerund.media.identity import Identity, identity_of

    try:
        return identity_of(file)
    except UnreadableFile:  # Only these very bytes are then known to be this picture.
        return Identity(digest, digest, 1)


def shared_between(corrections: list[Said], pictures: Sequence[Row]) -> list[Said]:
    """Each correction, followed by its copies for the other contents of its picture."""
    turns: dict[bytes, dict[bytes, int]] = {}
    for digest, _, picture, turn in pictures:
        if picture:
            turns.setdefault(picture, {})[digest] = turn
    kin = {digest: same for same in turns.values() if len(same) > 1 for digest in same}
    if not kin:
        return corrections
    shared = []
    for said in corrections:
        shared.append(said)
        for digest, turn in kin.get(said.content, {}).items():
            own = kin[said.content][said.content]
            if digest == said.content:
                continue
            if turn == own or not said.about_a_person:
                shared.append(replace(said, content=digest))
            elif said.box is not None and min(turn, own) > 0:
                shared.append(replace(said, content=digest, box=_turned(said.box, own, turn)))
    return shared


def _turned(box: Box, before: int, after: int) -> Box:
    """A box in the upright picture, once the file's orientation has been changed."""
    xs, ys = (box[0], box[2]), (box[1], box[3])
    (x_was, y_was, swapped), (x_is, y_is, swap) = _TURNS[before], _TURNS[after]
    xs, ys = (ys, xs) if swapped else (xs, ys)
    xs = (1 - xs[1], 1 - xs[0]) if x_was != x_is else xs
    ys = (1 - ys[1], 1 - ys[0]) if y_was != y_is else ys
    xs, ys = (ys, xs) if swap else (xs, ys)
    return xs[0], ys[0], xs[1], ys[1]
