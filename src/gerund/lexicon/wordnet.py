"""WordNet's data, which NLTK downloads and keeps."""

import io
import logging
import os
import sys
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from gerund.errors import GerundError, require_extra
from gerund.system.memo import Memo

log = logging.getLogger("gerund")


def wordnet_file(name: str) -> bytes:
    place = wordnet_place()
    try:
        if place.is_dir():
            return (place / name).read_bytes()
        with zipfile.ZipFile(place) as archive:
            return archive.read(f"wordnet/{name}")
    except Exception as error:  # A damaged archive has errors of many kinds.
        raise GerundError(
            f"Cannot read WordNet in {place}: {error}. Delete it, and it is downloaded again."
        ) from error


@cache
def wordnet_place() -> Path:
    """WordNet's folder or archive. NLTK takes two seconds to import, so its answer is kept."""
    memo, search = Memo("captions-1", "wordnet"), f"{sys.prefix} {os.environ.get('NLTK_DATA')}"
    if (kept := memo.find([search])) and os.path.exists(kept[search]):
        return Path(os.fsdecode(kept[search]))
    data = _data()
    place = data.zipfile.filename if hasattr(data, "zipfile") else data.path
    memo.keep({search: os.fsencode(place)})
    return Path(place)


def _data() -> Any:
    """NLTK's pointer to the data, which is downloaded on first use."""
    require_extra("captions", "Reading WordNet")
    import nltk

    complaints = io.StringIO()
    if not installed_data():
        log.info("Downloading WordNet, once.")
        nltk.download("wordnet", quiet=True, print_error_to=complaints)
    if not (data := installed_data()):
        reason = " ".join(complaints.getvalue().replace("[nltk_data]", "").split())
        raise GerundError(
            f"WordNet is not installed, and NLTK could not download it: {reason}\n"
            f"Mend that, or put NLTK's wordnet.zip in {Path(nltk.data.path[0], 'corpora')}."
        )
    return data


def installed_data() -> Any:
    import nltk

    # NLTK's downloader leaves WordNet zipped, and conda-forge's package unzips it.
    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
        except (OSError, zipfile.BadZipFile):  # A download that was cut short is made again.
            return None
    return None
