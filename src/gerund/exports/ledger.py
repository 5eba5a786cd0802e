"""The record of what exports made in a folder, which alone they may replace or remove."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from gerund.errors import GerundError
from gerund.system.atomic import writing

NAME, VERSION = ".gerund-made.json", 2
_VERSION_1 = ".gerund-copies.json"
COPY, FOLDER, UNFINISHED = "copy", "folder", "unfinished"


def link_stamp(target: Path | str) -> str:
    return f"link {target}"


def stamp(path: Path) -> str | None:
    """What tells a link, or a file as it was written, from another in its place."""
    try:
        if path.is_symlink():
            return link_stamp(os.readlink(path))
        return f"file {(status := path.stat()).st_size} {status.st_mtime_ns}"
    except OSError:
        return None


class Ledger:
    """Each path's stamp. A path is entered before it is made, so a kill leaves none unlisted."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.stamps = {
            root / name: mark
            for name, mark in self._read().items()
            if not (path := PurePosixPath(name)).is_absolute() and ".." not in path.parts
        }

    def _read(self) -> dict[str, str]:
        # Without a record that can be read, nothing is taken for Gerund's.
        with suppress(OSError, ValueError, TypeError, KeyError):
            record = json.loads((self.root / NAME).read_bytes())
            if record["version"] > VERSION:
                raise GerundError(
                    f"{self.root} was exported by a newer Gerund. Upgrade, or choose another --out."
                )
            return {str(name): str(mark) for name, mark in dict(record["made"]).items()}
        with suppress(OSError, ValueError, TypeError):
            copies = dict.fromkeys(json.loads((self.root / _VERSION_1).read_bytes()), COPY)
            return {os.path.dirname(name): FOLDER for name in copies} | copies
        return {}

    def unchanged(self, path: Path) -> bool:
        """Whether this is a link or file that an export made, and that no one has touched."""
        found = stamp(path) if path in self.stamps else None
        return found is not None and self.stamps[path] in (found, UNFINISHED)

    def enter(self, stamps: dict[Path, str]) -> None:
        """Record paths that are about to be made, and the folders that they will need."""
        folders = {path.parent for path in stamps}
        folders |= {above for folder in folders for above in folder.parents}
        new = (x for x in folders if self.root in x.parents and not os.path.lexists(x))
        self.stamps |= dict.fromkeys(new, FOLDER) | stamps
        made = {x.relative_to(self.root).as_posix(): self.stamps[x] for x in sorted(self.stamps)}
        with writing(self.root / NAME) as file:
            file.write(json.dumps({"version": VERSION, "made": made}, indent=0).encode())
        (self.root / _VERSION_1).unlink(missing_ok=True)

    def remove(self, paths: Iterable[Path]) -> None:
        """Delete these, and the folders of Gerund's that are then empty. Forget what is gone."""
        for path in paths:
            path.unlink(missing_ok=True)
        for path in sorted(self.stamps, reverse=True):
            if self.stamps[path] == FOLDER:
                with suppress(OSError):  # it is not empty
                    path.rmdir()
            if not os.path.lexists(path):
                del self.stamps[path]

    @contextmanager
    def making(self, targets: Collection[Path], stale: Iterable[Path] = ()) -> Iterator[None]:
        """Guard a block that writes these files, and remove stale ones that are unchanged."""
        for target in filter(os.path.lexists, targets):
            if not self.unchanged(target):
                raise GerundError(
                    f"{target} is not as an export left it, and Gerund never replaces your own "
                    "work. Move it away, or choose another --out."
                )
        self.remove([path for path in stale if self.unchanged(path)])
        self.enter(dict.fromkeys(targets, UNFINISHED))
        try:
            yield
        finally:
            self.enter({target: stamp(target) or "" for target in targets})
