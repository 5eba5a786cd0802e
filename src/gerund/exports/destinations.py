"""Where exported files go: the sources' layout, and no overwriting unasked."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePath

from gerund.errors import GerundError
from gerund.exports.names import folder_name
from gerund.exports.tiers import PROBABLY_TRUE
from gerund.media.shots import companions_of
from gerund.model.actions import Action
from gerund.model.result import Result
from gerund.readers.filenames import foreign_library
from gerund.system.atomic import sweep, writing
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

_WRITERS, _FILES_EACH = 8, 16


@dataclass(frozen=True, slots=True)
class Destination:
    path: Path
    overwrite: bool = False
    actions: tuple[Action, ...] = ()
    """The user's list, where it is known."""
    neighbours: tuple[str, ...] = ()
    """Folders of files that were left out, but that belong to the same tree."""
    progress: Progress = silent
    least_score: float = PROBABLY_TRUE
    """What a prediction needs to become a keyword or a folder, where no score stands beside it."""
    lineages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """With a tree, the broader actions above each action."""
    left_out: list[Result] = field(default_factory=list)
    """The files that could not be exported, each with its cause unless that has been logged."""

    def leave_out(self, result: Result, cause: object) -> None:
        self.left_out.append(Result(path=result.path, error=str(cause)))

    def claim(self, targets: Collection[Path]) -> None:
        """Stop, before anything is written, if a target may not be made or replaced."""
        for folder in {target.parent for target in targets}:
            refuse_foreign(folder)
        for target in filter(os.path.lexists, targets):
            if target.is_dir() and not target.is_symlink():
                raise GerundError(
                    f"{target} is a folder, where a file must go. Choose another --out."
                )
            if not self.overwrite:
                raise GerundError(
                    f"{target} already exists. Pass --overwrite to replace an earlier export, "
                    "or choose another --out."
                )

    def write(self, files: Mapping[Path, str | bytes]) -> list[Path]:
        self.claim(files)
        return self.make(files, lambda path: write_if_changed(path, files[path]))

    def make(self, targets: Collection[Path], one: Callable[[Path], None]) -> list[Path]:
        """Make files on several threads, so that they share their waits for the disk."""
        for folder in {target.parent for target in targets}:
            sweep(folder, ".part")
        done = 0
        for some in map_in_order(lambda x: [*map(one, x)], batches(targets, _FILES_EACH), _WRITERS):
            self.progress("Writing files", done := done + len(some), len(targets))
        return list(targets)

    def mirror(self, results: Sequence[Result]) -> list[Path]:
        """The place of each result's file, were its tree of folders copied here.

        The tree starts at the deepest folder that holds every file. A file that is already inside
        the destination keeps its place.
        """
        here, as_given = self.path.resolve(), os.path.abspath(self.path)
        names = [os.path.split(str(result.path)) for result in results]
        written = {*self.neighbours, *(folder for folder, _ in names)}
        real = {folder: Path(folder).resolve() for folder in written}
        below = below_top(set(real.values()))
        places = {
            folder: path
            if path.is_relative_to(here) or Path(os.path.abspath(folder)).is_relative_to(as_given)
            else here / below[path]
            for folder, path in real.items()
        }
        places = {folder: _outside_libraries(place) for folder, place in places.items()}
        return [places[folder] / name for folder, name in names]

    def named_after(self, results: Sequence[Result], endings: Sequence[str | None]) -> list[Path]:
        """A mirrored place for each result that has an ending, such as clip.vtt for clip.mp4."""
        pairs = zip(self.mirror(results), endings, strict=True)
        places = [(x, x.with_name(x.stem + ending), ending) for x, ending in pairs if ending]
        # Players look for clip.vtt beside clip.mp4; beside a clip.mov too, the names stay whole.
        counts = Counter(str(short).casefold() for _, short, _ in places)
        return [
            short if counts[str(short).casefold()] == 1 else place.with_name(place.name + ending)
            for place, short, ending in places
        ]


def _outside_libraries(place: Path) -> Path:
    """What would go in `Photos.photoslibrary` goes in a plain folder, `Photos_photoslibrary`."""
    while (library := foreign_library(place)) and place.is_relative_to(library):
        place = library.with_name(library.name.replace(".", "_")) / place.relative_to(library)
    return place


def refuse_foreign(place: Path) -> None:
    if library := foreign_library(place):
        raise GerundError(
            f"{library} is another program's library, and Gerund writes nothing inside it. "
            "Choose another --out."
        )


def write_if_changed(path: Path, content: str | bytes, like: Path | None = None) -> None:
    """A file that is already right keeps its date, which photo managers and backups watch."""
    data = content.encode() if isinstance(content, str) else content
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        with writing(path, like) as file:
            file.write(data)


def below_top(folders: Collection[PurePath]) -> dict[PurePath, PurePath]:
    """Each folder's path from the deepest one that holds them all. Windows' drives have none."""
    if len({folder.anchor for folder in folders}) > 1:
        return {x: Path(folder_name(x.drive.strip(":\\")), *x.parts[1:]) for x in folders}
    top = os.path.commonpath(list(folders))
    return {folder: folder.relative_to(top) for folder in folders}


def companions(files: Collection[Path]) -> dict[Path, list[Path]]:
    """The raw file or Live Photo video of each photo that has one, unless it is among `files`."""
    found = companions_of(map(str, files)).items()
    return {Path(x): [path for path in map(Path, own) if path not in files] for x, own in found}


def sources(results: Iterable[Result]) -> list[Path]:
    """The absolute path of each result's file. A link keeps its own name."""
    resolved = cache(lambda folder: Path(folder).resolve())
    names = (os.path.split(str(result.path)) for result in results)
    return [resolved(folder) / name for folder, name in names]
