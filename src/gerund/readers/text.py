"""A user's text file, whole or a line at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gerund.errors import GerundError

MOST_BYTES = 1024**3
_FENCE = re.compile(r"^```\w*$", re.M)  # Comes along when a list is copied from a chat or a README.


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """The UTF-8 text, with every kind of line ending as "\\n"."""
    with _opened(path, most_bytes) as file:
        return _cleaned(file.read(), path)


def read_lines(path: Path, most_bytes: int = MOST_BYTES) -> Iterator[str]:
    """The lines of `read_text`, each with its ending, without holding them all."""
    with _opened(path, most_bytes) as file:
        for line in file:
            yield _cleaned(line, path) if "\0" in line or line[0] == "`" else line


@contextmanager
def reading(path: Path, most_bytes: int) -> Iterator[None]:
    """Refuse a file that is too large, and name the cause if it cannot be read."""
    try:
        if path.stat().st_size > most_bytes:
            raise GerundError(f"{path} is over the limit of {most_bytes // 2**20} MB. Split it.")
        yield
    except OSError as error:
        raise GerundError(
            f"Cannot read {path}: {error.strerror or error}. Check the path."
        ) from error


@contextmanager
def _opened(path: Path, most_bytes: int) -> Iterator[TextIO]:
    try:
        with reading(path, most_bytes), path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise _not_utf8(path) from None


def _cleaned(text: str, path: Path) -> str:
    if "\0" in text:
        raise _not_utf8(path)
    return _FENCE.sub("", text)


def _not_utf8(path: Path) -> GerundError:
    return GerundError(
        f'{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'
    )
