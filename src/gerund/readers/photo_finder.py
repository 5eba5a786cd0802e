"""Finding the photo that a caption names, however much of its path is given."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path

from gerund.readers.filenames import walk


class PhotoFinder:
    """Only photos under the folder are ever found, so a caption file cannot pull in other files."""

    def __init__(self, folder: Path) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_folders: dict[str, dict[tuple[str, ...], list[str]]] = {}
        self._found: dict[str, str | None] = {}
        top = os.path.join(folder, "")
        for found in walk(top):
            if found.kind == "photo":
                photo = found.path.removeprefix(top).replace(os.sep, "/")
                name = _plain(photo.rpartition("/")[2])
                for each in (name, os.path.splitext(name)[0]):
                    self._by_name[each].append(photo)

    def find(self, written: str) -> str | None:
        """The photo whose path ends most like this one. None if there is none, or a tie."""
        if written not in self._found:
            self._found[written] = self._find(written.strip().replace("\\", "/"))
        return self._found[written]

    def _find(self, written: str) -> str | None:
        *parts, name = _plain(written).split("/")
        folders = tuple(part for part in parts if part not in ("", "."))
        endings = self._endings(name)
        # 2019/IMG_1.jpg is not 2020/IMG_1.jpg: one path must be the other's ending.
        whole = [("", *folders[start:]) for start in range(len(folders) + 1)]
        keys = (whole[0], folders, *whole[1:])
        photos = next((endings[key] for key in keys if key in endings), [])
        # Of paths that differ only in letter case, the one spelt as written.
        for ending in (written.rpartition("/")[2], written):
            if len(photos) > 1:
                photos = [photo for photo in photos if f"/{photo}".endswith(f"/{ending}")]
        return photos[0] if len(photos) == 1 else None

    def _endings(self, name: str) -> dict[tuple[str, ...], list[str]]:
        """The photos of a name, under each ending of their folders. A whole path starts with ""."""
        if name not in self._by_folders:
            endings = self._by_folders[name] = {}
            for photo in self._by_name.get(name, ()):
                folders = tuple(_plain(f"/{photo}").split("/")[:-1])
                for start in range(len(folders) + 1):
                    endings.setdefault(folders[start:], []).append(photo)
        return self._by_folders[name]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
