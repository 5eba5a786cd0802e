"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gerund.errors import GerundError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write, which takes the place of `path` if the block succeeds."""
    scratch = path.parent / f".gerund-{secrets.token_hex(6)}{path.suffix}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise GerundError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space, or choose another place."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
