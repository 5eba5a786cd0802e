"""A user's text file, as a string."""

import re
from pathlib import Path

from gerund.errors import GerundError

MOST_BYTES = 1024**3
_FENCE = re.compile(r"^```\w*$", re.M)  # Comes along when a list is copied from a chat or a README.


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """The UTF-8 text, with every kind of line ending as "\\n"."""
    try:
        if path.stat().st_size > most_bytes:
            raise GerundError(f"{path} is over the limit of {most_bytes // 2**20} MB. Split it.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise GerundError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise GerundError(
            f'{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'
        )
    return _FENCE.sub("", text)
