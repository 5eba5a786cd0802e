"""The files beside a photo or video in which other programs keep its details."""

import os
import re
from contextlib import suppress

_TAKEOUT_SUFFIX, _TAKEOUT_LONGEST = ".supplemental-metadata", 46
_NUMBERED = re.compile(r"(.*?)(?:-edited)?(\(\d+\))?(\.[^.]*)?", re.DOTALL)


class Sidecars:
    """Lists each folder once, so that a file without any costs no call to the disk."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, str]] = {}

    def of(self, path: str) -> tuple[str, ...]:
        """An absolute path's XMP sidecars, and then Google Takeout's."""
        folder, _, name = path.rpartition(os.sep)
        if (present := self._folders.get(folder)) is None:
            present = self._folders[folder] = _listed(folder + os.sep)
        if not present:
            return ()
        return tuple(present[x] for x in dict.fromkeys(_names(name.lower())) if x in present)


def _listed(folder: str) -> dict[str, str]:
    with suppress(OSError):
        names = os.listdir(folder)
        return {x.lower(): folder + x for x in names if x.lower().endswith((".xmp", ".json"))}
    return {}


def _names(name: str) -> list[str]:
    # Takeout cuts long names, and `a(1).jpg`'s sidecar is `a.jpg(1).json`.
    stem, number, ending = _NUMBERED.fullmatch(name).groups("")  # type: ignore[union-attr]
    takeout = [(name, ""), (stem + ending, number)]
    return [
        f"{name}.xmp",
        f"{os.path.splitext(name)[0]}.xmp",
        *(
            f"{(original + suffix)[:_TAKEOUT_LONGEST]}{copy}.json"
            for original, copy in takeout
            for suffix in (_TAKEOUT_SUFFIX, "")
        ),
        f"{name}{_TAKEOUT_SUFFIX}.json",
        f"{name}.json",
        f"{stem}{number}.json",
    ]
