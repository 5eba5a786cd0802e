"""A sidecar's next state: the user's part as it was, the photo's own, and Gerund's afresh.

Photo managers read a sidecar's properties in place of the photo's. So it must repeat what the photo
says, and it records what was added or copied, to tell that from the user's later edits.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gerund.exports.names import legible
from gerund.exports.xmp.packet import NAMESPACES, Packet, fingerprint, key
from gerund.exports.xmp.regions import REGIONS, Region, add_regions, remove_regions

VERSION = "2"
_FLAT, _BRANCH = "dc:subject", "Gerund"
_TREES = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
_LOOKALIKES = {"|": "¦", "/": "∕"}
_WRITTEN = frozenset(map(key, [_FLAT, REGIONS, *_TREES]))

Keyword = tuple[str, ...]
"""The broadest word first."""


@dataclass(slots=True)
class Additions:
    keywords: list[Keyword] = field(default_factory=list)
    size: Region = field(default_factory=dict)
    regions: list[Region] = field(default_factory=list)


def merged(old: bytes, photo: Packet, additions: Additions) -> bytes:
    sidecar = Packet(old)
    before = _state(sidecar)
    if sidecar.values("gerund:Version") not in ([], [VERSION]):
        raise ValueError("it was written by a newer Gerund")
    copied = dict(entry.split(" ", 1) for entry in sidecar.values("gerund:Copied"))
    created = bool(sidecar.values("gerund:Created"))
    # The user may have copied an earlier sidecar into the photo.
    remove_regions(photo, sidecar.values("gerund:AddedRegions"))
    _withdraw(photo, whole_branch=True)
    _withdraw(sidecar)
    created = created or not sidecar.properties

    _repeat(photo, sidecar, copied, everything=created)
    _add(sidecar, additions)
    sidecar.set("gerund:Copied", [f"{name} {mark}" for name, mark in copied.items() if mark])
    sidecar.set("gerund:Created", "True" if created else "")
    sidecar.set("gerund:Version", VERSION)
    return old if _state(sidecar) == before else sidecar.to_bytes()


def _state(packet: Packet) -> dict[str, str]:
    return {name: fingerprint(value) for name, value in packet.properties.items()}


def _withdraw(packet: Packet, whole_branch: bool = False) -> None:
    """Take out what an earlier export added, and its record."""
    added, branches = set(packet.values("gerund:Added")), set(packet.values("gerund:AddedBranches"))
    first_version = bool(packet.get("gerund:Added") and not packet.get("gerund:Version"))
    flat = packet.values(_FLAT)
    for tree, separator in _TREES.items():
        if whole_branch:  # tools that copy a sidecar leave its record behind
            ours = [path for path in _paths(packet, tree) if path[0] == _BRANCH and path[1:]]
            branches |= {_joined(path, separator) for path in ours}
            added |= {path[-1] for path in ours}
        if first_version:
            branches |= {_joined((_BRANCH, word), separator) for word in added}
        _drop(packet, tree, branches)
        copy_of_flat = [_joined((word,), separator) for word in flat if word not in added]
        if first_version and packet.values(tree) == copy_of_flat:
            packet.remove(tree)
    _drop(packet, _FLAT, added)
    remove_regions(packet, packet.values("gerund:AddedRegions"))
    for name in [name for name in packet.properties if name.startswith(NAMESPACES["gerund"])]:
        packet.remove(name)


def _drop(packet: Packet, name: str, unwanted: set[str]) -> None:
    packet.set(name, [value for value in packet.values(name) if value not in unwanted])


def _repeat(photo: Packet, sidecar: Packet, copied: dict[str, str], everything: bool) -> None:
    """Bring the photo's own values over, but never onto one that the user set or removed.

    Another program's sidecar gets only the properties that Gerund itself is about to write.
    """

    def untouched(name: str) -> bool:
        return fingerprint(sidecar.get(name)) == copied.get(key(name), "")

    open_trees = [tree for tree in _TREES if untouched(tree) or not sidecar.values(tree)]
    for tree in filter(untouched, _TREES):
        sidecar.remove(tree)
        copied.pop(key(tree), None)
    users_tree = len(open_trees) < len(_TREES)
    for name, value in photo.properties.items():
        superseded = users_tree and name in map(key, _TREES)
        if (everything or name in _WRITTEN) and untouched(name) and not superseded:
            sidecar.adopt(value)
            copied[name] = fingerprint(value)

    # A program that finds its own tree ignores the other lists, so that must hold them all.
    paths = [path for tree in _TREES for path in _paths(sidecar, tree)]
    placed = {word for path in paths for word in path}
    paths += [(word,) for word in sidecar.values(_FLAT) if word not in placed]
    for tree in open_trees:
        if paths:
            _extend(sidecar, tree, (_joined(path, _TREES[tree]) for path in paths))
            copied[key(tree)] = fingerprint(sidecar.get(tree))


def _add(sidecar: Packet, additions: Additions) -> None:
    keywords = [tuple(legible(word).strip() for word in path) for path in additions.keywords]
    sidecar.set("gerund:Added", _extend(sidecar, _FLAT, (path[-1] for path in keywords)))
    branches = [
        branch
        for tree, separator in _TREES.items()
        for branch in _extend(sidecar, tree, (_joined((_BRANCH, *x), separator) for x in keywords))
    ]
    sidecar.set("gerund:AddedBranches", branches)
    sidecar.set("gerund:AddedRegions", add_regions(sidecar, additions.size, additions.regions))


def _extend(packet: Packet, name: str, values: Iterable[str]) -> list[str]:
    """Add the values that are not there, and return those."""
    there = dict.fromkeys(packet.values(name))
    new = [value for value in dict.fromkeys(values) if value not in there]
    packet.set(name, [*there, *new])
    return new


def _paths(packet: Packet, tree: str) -> list[Keyword]:
    separator = _TREES[tree]
    return [
        tuple(word.replace(_LOOKALIKES[separator], separator) for word in value.split(separator))
        for value in packet.values(tree)
    ]


def _joined(path: Keyword, separator: str) -> str:
    return separator.join(word.replace(separator, _LOOKALIKES[separator]) for word in path)
