"""Finding the photo or video that a label file means."""

import os
import unicodedata
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from gerund.errors import GerundError
from gerund.readers.filenames import kind_by_name


def resolve_path(written: str, folder: Path) -> Path:
    """A path in a user's file: from that file's `folder`, or else from the working folder."""
    return _existing(written, folder) or _moved(written, folder) or folder / written


def resolve_media(urls: list[str], labels: Path) -> Path:
    """The video of an ELAN file, from its links, best first. They may be percent-encoded."""
    paths = [_without_scheme(url) for url in urls if url]
    paths += [unquote(path, errors="surrogateescape") for path in paths]
    for find in (_existing, _moved):
        for path in paths:
            if found := find(path, labels.parent):
                return Path(os.path.normpath(found)) if not labels.parent.is_symlink() else found
    return labels.parent / paths[0] if paths else video_named_like(labels)


def video_named_like(labels: Path) -> Path:
    """For a file that names no video: clip.mp4, beside clip.txt or clip.mp4.txt."""
    videos = [
        path
        for path in labels.parent.iterdir()
        if labels.stem in (path.stem, path.name) and kind_by_name(path.name) == "video"
    ]
    if len(videos) != 1:
        raise GerundError(
            f'{labels} does not say which video it is about. Add a column "path", '
            f"or put it beside one video of the same name, such as {labels.stem}.mp4."
        )
    return videos[0]


def _existing(written: str, folder: Path) -> Path | None:
    spellings = [written, written.replace("\\", "/")]
    if not written.isascii():
        spellings += [unicodedata.normalize(form, spellings[1]) for form in ("NFC", "NFD")]
    for base in (folder, Path()):
        for spelling in dict.fromkeys(spellings):
            if os.path.exists(path := base / os.path.expanduser(spelling)):
                return path
    return None


def _moved(written: str, folder: Path) -> Path | None:
    """A whole path from another computer: the longest ending of it that is under `folder`."""
    path = PureWindowsPath(written)
    endings = (folder.joinpath(*path.parts[start:]) for start in range(1, len(path.parts)))
    return next(filter(os.path.isfile, endings), None) if path.root else None


def _without_scheme(url: str) -> str:
    path = url.removeprefix("file:").removeprefix("//" if url.startswith("file:///") else "")
    return path[1:] if path[:1] == "/" and path[2:3] == ":" else path
