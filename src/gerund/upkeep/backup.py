"""A copy of the library, the corrections and the projects, which works as GERUND_HOME."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from gerund.errors import GerundError
from gerund.library import corrections, store
from gerund.media.files import content_digest
from gerund.system.atomic import replacing
from gerund.system.progress import Progress, silent
from gerund.upkeep.work import work_faults

VERSION = 1
_RECORD = "gerund-backup.json"
_SCRATCH = ".gerund-backup-"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
_CHANGING = 100


def back_up(home: Path, folder: Path, progress: Progress = silent) -> None:
    """Fill a new or empty folder, or renew a backup that has not been changed since it was made.

    The copy is made and checked in a scratch folder, so a failure leaves the last backup whole.
    """
    if folder.resolve().is_relative_to(home.resolve()):
        raise GerundError(f"{folder} is inside the library. Choose a folder outside {home}.")
    if not any((home / x).exists() for x in (store.FILE_NAME, corrections.FILE_NAME, "projects")):
        raise GerundError(f"There is no library in {home} to back up. Check GERUND_HOME.")
    if fault := next(work_faults(home), None):
        raise GerundError(f"No backup was made. {fault}")
    scratch = folder / f"{_SCRATCH}{secrets.token_hex(6)}"
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        earlier = _own_files(folder)
        for unfinished in folder.glob(f"{_SCRATCH}*"):
            shutil.rmtree(unfinished)
        scratch.mkdir(mode=0o700)
        _copy(home, scratch, progress)
        _move_in(scratch, folder, earlier)
    except OSError as error:
        raise GerundError(
            f"Cannot back up to {folder}: {error.strerror or error}. "
            "Check the folder's permissions and free space, or choose another place."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _copy(home: Path, target: Path, progress: Progress) -> None:
    # The library goes first. It may then lag the corrections, but never count a file as compared
    # with them when they do not hold the outcome.
    progress("Backing up", 0, 3)
    if (home / store.FILE_NAME).exists():
        with store.Library(home) as library:
            library.copy_to(target / store.FILE_NAME)
        with store.Library(target) as copy:
            if copy.query("PRAGMA quick_check(1)") != [("ok",)]:
                raise GerundError(f"No backup was made, as {library.path} is damaged.")
    progress("Backing up", 1, 3)
    with corrections.Corrections(home / corrections.FILE_NAME) as said:
        if said.exists():
            said.copy_to(target / corrections.FILE_NAME)
    progress("Backing up", 2, 3)
    for name, content in _projects(home).items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    progress("Backing up", 3, 3)


def _projects(home: Path) -> dict[Path, bytes]:
    """Read until two readings agree, as a retraining writes two files."""
    before = None
    for _ in range(_CHANGING):
        try:
            now = {x.relative_to(home): x.read_bytes() for x in home.glob("projects/*/[!.]*")}
        except FileNotFoundError:
            continue
        if now == before:
            return now
        before = now
    raise GerundError("The projects keep changing. Run the backup again.")


def _own_files(folder: Path) -> dict[str, str]:
    """The files of an earlier backup, with their hashes. Anything else in the folder is refused."""
    try:
        recorded = dict(json.loads((folder / _RECORD).read_text())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        recorded = None
    own = {}
    for name in _files(folder):
        if name == _RECORD and recorded is not None:
            continue
        hashes = (recorded or {}).get(name)
        if (
            not hashes
            or (folder / name).is_symlink()
            or (mark := _hash(folder / name)) not in hashes
        ):
            cause = "has changed since the backup" if hashes else "is not part of a backup"
            raise GerundError(
                f"{folder / name} {cause}, so nothing was replaced. Choose a new or empty folder."
            )
        own[name] = mark
    return own


def _move_in(scratch: Path, folder: Path, earlier: dict[str, str]) -> None:
    """Each file is old or new at any moment, and the record owns both until all are new."""
    new = {name: _hash(scratch / name) for name in _files(scratch)}
    for name in new:
        with (scratch / name).open("rb+") as written:
            os.fsync(written.fileno())
    _record(scratch, folder, earlier, new)
    # A project's recognizer goes before the project.json that names it, and the library last.
    for name in sorted(new, key=lambda x: (x == store.FILE_NAME, x.endswith("project.json"))):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).replace(folder / name)
    for name in sorted(earlier.keys() - new.keys()):
        (folder / name).unlink()
    _record(scratch, folder, new)


def _record(scratch: Path, folder: Path, *states: dict[str, str]) -> None:
    files: dict[str, list[str]] = {}
    for state in states:
        for name, mark in state.items():
            files.setdefault(name, []).append(mark)
    with replacing(scratch / _RECORD) as draft:
        draft.write_text(json.dumps({"version": VERSION, "files": files}, indent=1))
    (scratch / _RECORD).replace(folder / _RECORD)


def _files(folder: Path) -> Iterator[str]:
    for top, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(_SCRATCH)]
        for name in (*names, *(x for x in folders if os.path.islink(os.path.join(top, x)))):
            if name not in _LITTER and not name.startswith("._"):
                yield Path(top, name).relative_to(folder).as_posix()


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return content_digest(file).hex()
