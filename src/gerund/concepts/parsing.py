"""spaCy's English parser."""

import logging
import subprocess
import sys
from functools import cache
from importlib import invalidate_caches
from importlib.util import find_spec
from typing import Any

from gerund.errors import GerundError, require_extra

MODEL = "en_core_web_sm"

log = logging.getLogger("gerund")


@cache
def parser() -> Any:
    """The pipeline, downloaded on first use if it is not installed."""
    require_extra("captions", "Reading captions")
    download = [sys.executable, "-m", "spacy", "download", MODEL]
    if not find_spec(MODEL):
        log.info("Downloading spaCy's English parser, once.")
        # In a process of its own, as spaCy's downloader prints and exits.
        subprocess.run(download, capture_output=True, check=False)
        invalidate_caches()
    if not find_spec(MODEL):
        raise GerundError(
            "spaCy's English parser is not installed, and could not be downloaded. With a "
            f"connection, run: {' '.join(download)} && {sys.executable} -m nltk.downloader wordnet"
        )
    import spacy

    return spacy.load(MODEL, exclude=["ner", "senter", "lemmatizer"])
