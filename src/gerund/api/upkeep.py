"""Looking after the library."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from gerund.api.searching import Searcher
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.library.database import Damaged
from gerund.library.store import Library
from gerund.library.workspace import Workspace
from gerund.retrieval.filters import Place, spellings, verb_traits
from gerund.system.folders import home_folder
from gerund.system.progress import Progress, silent
from gerund.upkeep import vectors as upkeep
from gerund.upkeep.backup import back_up
from gerund.upkeep.work import work_faults

log = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True)
class Contents:
    home: str
    bytes: int
    """The size of the library itself, with its search index."""
    encoders: list[tuple[str, int]]
    """Each encoder's identity and number of vectors."""
    folders: list[upkeep.Holding]
    names: dict[str, str]
    """For each identity, the name that `--encoder` was given."""


@dataclass(frozen=True, slots=True)
class Checkup:
    faults: list[str]
    files: int
    missing: int
    """Files that are not on disk now. That is no fault: their drive may be unplugged."""
    needs_rebuild: bool = False
    """Whether `rebuild` mends any of the faults. Each of the others says what to do."""


def contents(paths: Sequence[Place] = ()) -> Contents:
    """What the library holds, everywhere or below `paths`."""
    with Library() as library:
        folders = upkeep.holdings(library, _outermost(spellings(paths)))
        encoders = upkeep.encoders(library)
    counts = [(identity, count) for identity, _, count in encoders if count]
    names = {identity: name for identity, name, _ in encoders}
    size = sum(path.stat().st_size for path in library.folder.rglob("*") if path.is_file())
    return Contents(str(library.folder), size, counts, folders, names)


def forget(
    paths: Sequence[Place] = (),
    *,
    missing: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> list[str]:
    """Take files and folders out of the library, and give the paths of the files taken out.

    With `missing`, only files that are no longer on disk go. The files themselves, and the user's
    corrections, are never touched.
    """
    if not paths and not missing:
        raise GerundError("Say what to forget: a PATH, or --missing for files that are gone.")
    with Library() as library:
        for path in paths:
            if not upkeep.holds(library, spellings([path])):
                raise GerundError(
                    f"The library holds nothing under {path}. See what it has: gerund library show"
                )
        chosen = {
            number: path
            for number, path, _, _ in upkeep.files_under(library, spellings(paths))
            if not missing or upkeep.is_missing(path)
        }
        if not dry_run:
            upkeep.forget_files(library, list(chosen))
            _save_blocks(library, progress)
    return list(chosen.values())


def check(*, encoder: EncoderChoice = None, progress: Progress = silent) -> Checkup:
    """Check the corrections, the projects, the vectors and the search index. Nothing is mended."""
    lasting = list(work_faults(home_folder()))
    try:
        with Workspace(encoder, progress=progress) as workspace:
            library = workspace.library
            faults = list(upkeep.faults(library, progress))
            searchable = not faults and upkeep.holds(library, ())
            if searchable and (index := Searcher(workspace).index).dimensions():
                traits = index.traits(verb_traits(workspace.encoder))
                faults += upkeep.block_faults(traits, progress)
            absent = [upkeep.is_missing(path) for _, path, _, _ in upkeep.files_under(library, ())]
    except Damaged as damage:
        return Checkup([*lasting, str(damage)], 0, 0)
    return Checkup(lasting + faults, len(absent), sum(absent), bool(faults))


def backup(folder: Place, *, progress: Progress = silent) -> Path:
    """Copy the library, corrections and projects, even while they are in use.

    `folder` then works as GERUND_HOME. It must be new, empty, or an unchanged earlier backup.
    """
    target = Path(folder).expanduser().absolute()
    back_up(home_folder(), target, progress)
    return target


def rebuild(*, encoder: EncoderChoice = None, progress: Progress = silent) -> None:
    """Make the search index again from the stored vectors, and give back the free space."""
    with Workspace(encoder, progress=progress) as workspace:
        if damaged := upkeep.clear_index(workspace.library, progress):
            log.warning("Dropped %s damaged vectors. Index their folders again.", f"{damaged:,}")
        workspace.library.query("VACUUM")
        # VACUUM writes it all to the log, which keeps that size while another process is open.
        workspace.library.query("PRAGMA wal_checkpoint(TRUNCATE)")
        _save_blocks(workspace.library, progress)
        Searcher(workspace).refresh()


def _save_blocks(library: Library, progress: Progress) -> None:
    for index in upkeep.search_indexes(library):
        index.vectors.save(progress)
        index.files.save(progress)


def _outermost(places: Sequence[str]) -> list[str]:
    """Without the places that lie inside others, whose files would be counted twice."""
    return [
        place
        for place in places
        if not any(place != other and PurePath(place).is_relative_to(other) for other in places)
    ]
