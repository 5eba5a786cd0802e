"""Finding the photos and videos under the paths that a user gives."""

import os
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple

RAW_SUFFIXES = frozenset(
    ".dng .cr2 .cr3 .crw .nef .nrw .arw .sr2 .srf .raf .orf .ori .rw2 .rwl .pef .srw .x3f .3fr "
    ".fff .iiq .mos .mef .mrw .erf .dcr .kdc .k25".split()
)
PHOTO_SUFFIXES = RAW_SUFFIXES | frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .jps .insp .png .apng .webp .heic .heif .hif .avif .jxl .tif .tiff "
    ".gif .bmp".split()
)
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .qt .mqv .mkv .webm .avi .divx .mts .m2ts .m2t .tod .mpg .mpeg .mpe .m2v .vob "
    ".vro .3gp .3gpp .3g2 .wmv .asf .wtv .flv .f4v .ogv .mxf .dv .insv .360 .dav .h264 .264 .h265 "
    ".265 .hevc".split()
)
# Bins, snapshots and caches, which systems, storage boxes and cameras keep beside people's files.
_NOT_PEOPLES = frozenset(
    "__macosx|$recycle.bin|recycler|system volume information|lost+found|network trash folder|"
    "#recycle|@recycle|#snapshot|@recently-snapshot|~snapshot|@sharesnap|@eadir|@__thumb|"
    "@transcode|backups.backupdb|thmbnl|avchdtn".split("|")
)
_CACHE_ENDINGS = (".lrdata", ".lrcat-data")
# Android's deleted and half-written files, and what a killed export of Gerund 0.2.0 left.
_DELETED_FILES = (".trashed-", ".pending-", ".gerund-")
_LIBRARY_ENDINGS = (
    *_CACHE_ENDINGS,
    *".photoslibrary .photolibrary .migratedphotolibrary .aplibrary .migratedaplibrary .lrlibrary "
    ".cocatalog .fcpbundle .imovielibrary".split(),
)
# The folders of those libraries that hold only reduced or rendered copies of the originals.
_COPIES = frozenset(
    "resources private previews thumbnails proxies data data.noindex modified cache".split()
)
_RENDERS = ("ipod photo cache", "render files", "transcoded media", "analysis files", "derivatives")


class Found(NamedTuple):
    path: str
    kind: str | None
    """"photo" or "video" by the name's ending, else None."""
    error: str | None = None
    left_out: bool = False
    """A bin, a cache, a deleted file, or a second name for a folder. It has no kind."""
    companions: tuple[str, ...] = ()
    """The other files of the same shot: a JPEG's raw file, or a Live Photo's video."""


def suffix_of(name: str) -> str:
    """As `os.path.splitext` gives it, which a scan of known files would wait on."""
    stem, dot, ending = name.rpartition(os.sep)[2].lstrip(".").rpartition(".")
    return (dot + ending).lower() if stem and "/" not in ending else ""


def kind_by_name(name: str) -> str | None:
    suffix = suffix_of(name)
    return "photo" if suffix in PHOTO_SUFFIXES else "video" if suffix in VIDEO_SUFFIXES else None


def is_hidden(name: str) -> bool:
    """Whether a folder of this name is entered only when the user names it."""
    return name.startswith(".") or _is_bin_or_cache(name)


def foreign_library(path: str | os.PathLike[str]) -> Path | None:
    """The package of Apple Photos, Lightroom or the like that a path, present or not, lies in."""
    real = Path(os.path.realpath(path))
    packages = (x for x in (real, *real.parents) if x.name.lower().endswith(_LIBRARY_ENDINGS))
    return next(packages, None)


def walk(folder: str, seen: set[tuple[int, int] | str] | None = None) -> Iterator[Found]:
    """Every file below `folder` in name order, following links, and entering no folder twice."""
    for files in walk_folders(folder, set() if seen is None else seen):
        yield from files


def walk_folders(folder: str, seen: set[tuple[int, int] | str]) -> Iterator[list[Found]]:
    """The same, a folder's files at a time."""
    folders, links = [folder], list[str]()
    while folders or links:
        # Links wait, so that a folder reached both ways goes under its real name.
        linked = not folders
        current = links.pop() if linked else folders.pop()
        try:
            status = os.stat(current)
            key = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(current)
            if key in seen:
                if linked:
                    yield [Found(current, None, left_out=True)]
                continue
            seen.add(key)
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield [Found(current, None, f"cannot list this folder: {error.strerror}")]
            continue
        files, below = [], []
        for entry in entries:
            if not _is_folder(entry):
                files.append(_file(entry))
            elif entry.name == "resources" and current.rstrip(os.sep).endswith(".photoslibrary"):
                files += _stand_ins(current)
            elif _is_bin_or_cache(entry.name) or _holds_copies(entry):
                files.append(Found(entry.path, None, left_out=True))
            elif not entry.name.startswith("."):
                below.append(entry)
        yield files
        for entry in reversed(below):
            (links if entry.is_symlink() else folders).append(entry.path)


def _file(entry: os.DirEntry[str]) -> Found:
    if entry.name.startswith(_DELETED_FILES):
        return Found(entry.path, None, left_out=True)
    return Found(entry.path, None if entry.name[:2] == "._" else kind_by_name(entry.name))


def _stand_ins(package: str) -> Iterator[Found]:
    """Apple Photos' reduced copies. The best is kept of each photo that is whole only in iCloud."""

    def named(pattern: str) -> Iterator[tuple[str, str]]:
        for path in sorted(glob(os.path.join(escape(package), *pattern.split("/")))):
            yield os.path.basename(path)[:36], path  # Names start with the photo's UUID.

    held = {shot for shot, _ in named("originals/?/*")}
    for pattern in ("renders/?/*", "derivatives/cvt", "derivatives/?/*", "derivatives/masters/?/*"):
        for shot, path in named(f"resources/{pattern}"):
            wanted = shot not in held and kind_by_name(path) == "photo"
            held |= {shot} if wanted else set()
            yield Found(path, "photo" if wanted else None, left_out=not wanted)


def _is_bin_or_cache(name: str) -> bool:
    return name.lower() in _NOT_PEOPLES or name.lower().endswith(_CACHE_ENDINGS)


def _holds_copies(folder: os.DirEntry[str]) -> bool:
    name = folder.name.lower()
    if name in _RENDERS:
        return foreign_library(folder.path) is not None
    if name not in _COPIES:
        return False
    # Only at the top: below it, the originals may be in folders that their owner named.
    parent = os.path.basename(os.path.realpath(os.path.dirname(folder.path))).lower()
    return parent.endswith(_LIBRARY_ENDINGS) or parent == "captureone"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that points at itself.
        return False
