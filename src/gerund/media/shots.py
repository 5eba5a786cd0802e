"""The files that a camera makes of one shot: a JPEG with its raw file, or a Live Photo's two."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from gerund.errors import UnreadableFile
from gerund.media.boxes import box
from gerund.readers.filenames import RAW_SUFFIXES, Found, suffix_of, walk_folders
from gerund.system.memo import Memo

_STILLS = frozenset(".jpg .jpeg .heic .heif .hif".split())
_COMPANIONS = RAW_SUFFIXES | {".mov", ".mp4"}
# Pixel phones number a shot's files, and so does Apple Photos after its identifier.
_PART = re.compile(r"\.raw-\d\d\b.*|(?<=-[0-9a-f]{12})_\d$")
_CLOCK = re.compile(rb"[12]\d{3}:\d\d:\d\d \d\d:\d\d:\d\d")
_IDENTIFIER = re.compile(rb"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}")
_LIVE_KEY = b"com.apple.quicktime.content.identifier"
_HEAD, _MOST_LIVE_BYTES = 2**18, 2**25
_LEAST_LIKENESS = 0.7


def as_shots(files: list[Found]) -> list[Found]:
    """One folder's files, without those that become the `companions` of a photo.

    Cameras reuse names, so a shared name is not enough: the contents must agree too.
    """
    if not (pairs := list(_namesakes(files))):
        return files
    # Remembered, so that a scan of known files opens none.
    memo, keys = Memo("shots", "1"), {pair: _key(pair) for pair in pairs}
    known = memo.find(keys.values())
    companions: dict[str, tuple[str, ...]] = defaultdict(tuple)
    joined, new = set(), {}
    for (still, other), key in keys.items():
        if key not in known:
            with suppress(OSError, UnreadableFile):  # Each is then read, and reported, by itself.
                new[key] = bytes([_same_shot(still, other)])
        if other not in joined and known.get(key, new.get(key)) == b"\1":
            companions[still] += (other,)
            joined.add(other)
    if new:
        memo.keep(new)
    return [
        x._replace(companions=companions[x.path]) if x.path in companions else x
        for x in files
        if x.path not in joined
    ]


def companions_of(paths: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """For those of the photos that have any, as a scan of their folders finds them."""
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        folder, name = os.path.split(path)
        by_folder[folder][name] = path
    return {
        wanted[name]: found.companions
        for folder, wanted in by_folder.items()
        for found in as_shots(next(walk_folders(folder or os.curdir, set())))
        if found.companions and (name := os.path.basename(found.path)) in wanted
    }


def _namesakes(files: list[Found]) -> Iterator[tuple[str, str]]:
    others = defaultdict(list)
    for found in files:
        if found.kind and found.path[-4:].lower() in _COMPANIONS:
            others[_shot_name(found.path)].append(found.path)
    for found in files if others else ():
        if found.kind and suffix_of(found.path) in _STILLS:
            yield from ((found.path, other) for other in others.get(_shot_name(found.path), ()))


def _shot_name(path: str) -> str:
    return _PART.sub("", os.path.splitext(os.path.basename(path))[0].lower())


def _key(pair: tuple[str, str]) -> str:
    with suppress(OSError):
        states = map(os.stat, pair)
        stamps = [(x.st_size, x.st_mtime_ns, x.st_ctime_ns) for x in states]
        return repr([*map(os.path.abspath, pair), stamps])
    return ""


def _same_shot(still: str, other: str) -> bool:
    from gerund.media.photos import open_photo

    head = _start(still, _HEAD)
    if suffix_of(other) in RAW_SUFFIXES:
        ours, theirs = (set(_CLOCK.findall(x)) for x in (head, _start(other, _HEAD)))
        return bool(ours & theirs) or _alike(open_photo(still, 32), [open_photo(other, 32)])
    if os.path.getsize(other) > _MOST_LIVE_BYTES:
        return False
    header = bytes(box(_start(other, _MOST_LIVE_BYTES), b"moov"))
    if _LIVE_KEY not in header:
        return False
    if any(identifier in head for identifier in _IDENTIFIER.findall(header)):
        return True
    from gerund.media.video import frame_at  # loads FFmpeg

    # Sharing and editing strip the still of its identifier. It is from about the middle.
    frames = (frame_at(Path(other), seconds, 64) for seconds in (1.5, 1, 2, 0.5, 2.5, 0, 3))
    return _alike(open_photo(still, 32), frames)


def _start(path: str, length: int) -> bytes:
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        raise UnreadableFile("not an ordinary file")
    with open(path, "rb") as file:
        return file.read(length)


def _alike(picture: Image.Image, others: Iterable[Image.Image]) -> bool:
    """By where they are light and dark, which survives another exposure or white balance."""

    def pattern(image: Image.Image) -> np.ndarray:
        light = np.asarray(image.convert("L").resize((16, 16), Image.Resampling.BOX), float)
        # Without each row's mean, as sky above ground is common to many pictures.
        light = (light - light.mean(axis=1, keepdims=True)).ravel()
        return light / (np.linalg.norm(light) + 1e-6)

    ours = pattern(picture)
    return any(ours @ pattern(other) >= _LEAST_LIKENESS for other in others)
