"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import re
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gerund.errors import GerundError

_SCRATCH = re.compile(r"\.gerund-[0-9a-f]{12}(\.[^.]*)?")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write, which takes the place of `path` if the block succeeds."""
    with _in_place_of(path, path.suffix) as scratch:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        _keep_access(path, scratch)


@contextmanager
def writing(path: Path, like: Path | None = None) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path`, with its permissions or else those of `like`.

    On Linux it has no name until it is whole, so that a kill leaves nothing behind.
    """
    with _in_place_of(path, ".part") as scratch:
        nameless = _nameless(path.parent)
        with scratch.open("xb+") if nameless is None else open(nameless, "rb+") as file:
            own = scratch if nameless is None else Path(f"/proc/self/fd/{nameless}")
            _keep_access(like.resolve() if like and not path.exists() else path, own)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Python follows the link only when it is given a descriptor, which goes unused.
                os.link(own, scratch, src_dir_fd=nameless)


def link(path: Path, target: Path) -> None:
    """Put a symbolic link to `target` in the place of `path`."""
    with _in_place_of(path, ".part") as scratch:
        scratch.symlink_to(target)


def sweep(folder: Path, ending: str = "") -> None:
    """Remove the scratch files that killed writes left in a folder."""
    with suppress(OSError):
        for name in filter(_SCRATCH.fullmatch, os.listdir(folder)):
            if name.endswith(ending):
                (folder / name).unlink()


@contextmanager
def _in_place_of(path: Path, suffix: str) -> Iterator[Path]:
    scratch = path.parent / f".gerund-{secrets.token_hex(6)}{suffix}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise GerundError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space, or choose another place."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _nameless(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # FAT and most network file systems have no such files
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    return None


def _keep_access(old: Path, new: Path) -> None:
    # There may be no old file, no permissions on this drive, or no right to give a file away.
    with suppress(OSError):
        status = old.lstat()
        if stat.S_ISREG(status.st_mode) and os.name == "posix":
            new.chmod(stat.S_IMODE(status.st_mode))
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
